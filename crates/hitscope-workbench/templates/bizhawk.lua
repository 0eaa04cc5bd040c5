-- How BizHawk reads memory, sets hooks and draws. It needs the NESHawk core, as QuickNES has no hooks.
local machine = {}

local FLAGS = { C = 0x01, Z = 0x02, I = 0x04, D = 0x08, V = 0x40, N = 0x80 }

---@param address integer
function machine.byte(address) return memory.read_u8(address, "System Bus") end

---@param name string
function machine.register(name)
  if name ~= "p" then return emu.getregister(name:upper()) end
  local flags = 0
  for letter, bit in pairs(FLAGS) do
    if emu.getregister("Flag " .. letter) ~= 0 then flags = flags + bit end
  end
  return flags
end

machine.frame = emu.framecount

---@param address integer
---@param callback function
function machine.on_exec(address, callback) event.onmemoryexecute(callback, address) end

---@param address integer
---@param callback function
function machine.on_write(address, callback) event.onmemorywrite(callback, address) end
machine.print = console.log

---@param callback function
function machine.on_frame_end(callback)
  event.onframeend(function()
    gui.clearGraphics()
    callback()
  end)
end

---@param color integer 0xRRGGBB
---@param opacity integer
---@return integer
local function paint(color, opacity) return opacity * 0x1000000 + color end

-- The picture may begin below the console's first line.
local top = nes.gettopscanline()

---@param x integer
---@param y integer
---@param x2 integer
---@param y2 integer
---@param color integer
---@param opacity integer
function machine.line(x, y, x2, y2, color, opacity) gui.drawLine(x, y - top, x2, y2 - top, paint(color, opacity)) end

---@param x integer
---@param y integer
---@param w integer
---@param h integer
---@param color integer
---@param opacity integer
function machine.box(x, y, w, h, color, opacity)
  gui.drawRectangle(x, y - top, w - 1, h - 1, paint(color, 255), paint(color, opacity))
end
