-- How Mesen 2 reads memory, sets hooks and draws.
local machine = {}

local REGISTERS = { a = "cpu.a", x = "cpu.x", y = "cpu.y", s = "cpu.sp", p = "cpu.ps" }
-- Getting the state is slow, so it is kept until the next hook.
local state

---@param address integer
function machine.byte(address) return emu.read(address, emu.memType.nesDebug) end

---@param name string
function machine.register(name)
  state = state or emu.getState()
  return state[REGISTERS[name]]
end

function machine.frame() return emu.getState().frameCount end

---@param address integer
---@param callback function
function machine.on_exec(address, callback)
  emu.addMemoryCallback(function()
    state = nil
    callback()
  end, emu.callbackType.exec, address)
end

---@param address integer
---@param callback function
function machine.on_write(address, callback) emu.addMemoryCallback(callback, emu.callbackType.write, address) end

---@param callback function
function machine.on_frame_end(callback) emu.addEventCallback(callback, emu.eventType.endFrame) end
machine.print = emu.log

--- Mesen's top byte is how transparent a colour is.
---@param color integer 0xRRGGBB
---@param opacity integer
---@return integer
local function paint(color, opacity) return (255 - opacity) * 0x1000000 + color end

---@param x integer
---@param y integer
---@param x2 integer
---@param y2 integer
---@param color integer
---@param opacity integer
function machine.line(x, y, x2, y2, color, opacity) emu.drawLine(x, y, x2, y2, paint(color, opacity)) end

---@param x integer
---@param y integer
---@param w integer
---@param h integer
---@param color integer
---@param opacity integer
function machine.box(x, y, w, h, color, opacity)
  emu.drawRectangle(x, y, w, h, paint(color, opacity), true)
  emu.drawRectangle(x, y, w, h, paint(color, 255), false)
end
