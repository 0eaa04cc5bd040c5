-- How FCEUX reads memory, sets hooks and draws.
local machine = {}

machine.byte = memory.readbyte
machine.register = memory.getregister
machine.frame = emu.framecount
machine.on_exec = memory.registerexec
machine.on_write = memory.registerwrite
machine.on_frame_end = emu.registerafter
machine.print = print

---@param color integer 0xRRGGBB
---@param opacity integer
---@return string
local function paint(color, opacity) return ("#%06X%02X"):format(color, opacity) end

---@param x integer
---@param y integer
---@param x2 integer
---@param y2 integer
---@param color integer
---@param opacity integer
function machine.line(x, y, x2, y2, color, opacity) gui.line(x, y, x2, y2, paint(color, opacity)) end

---@param x integer
---@param y integer
---@param w integer
---@param h integer
---@param color integer
---@param opacity integer
function machine.box(x, y, w, h, color, opacity)
  gui.box(x, y, x + w - 1, y + h - 1, paint(color, opacity), paint(color, 255))
end
