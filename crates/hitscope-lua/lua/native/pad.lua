-- Controllers as tables of buttons, under each emulator's names.
local host = ...

local pad = {}

pad.LOWER_CASE = { "a", "b", "select", "start", "up", "down", "left", "right" }

---@param index integer from 0
---@param names string[] in the controller's order
---@return table<string, boolean>
function pad.get(index, names)
  local bits, buttons = host.buttons(index), {}
  for bit, name in ipairs(names) do
    buttons[name] = bits >> bit - 1 & 1 == 1
  end
  return buttons
end

--- True holds a button, false keeps it up, nil leaves it to the player, and a string inverts the player's.
---@param index integer
---@param names string[]
---@param buttons table<string, any>
function pad.set(index, names, buttons)
  local held, released, now = 0, 0, pad.get(index, names)
  for bit, name in ipairs(names) do
    local wanted = buttons[name]
    if type(wanted) == "string" and (wanted == "invert" or host.dialect == "fceux") then wanted = not now[name] end
    if wanted then
      held = held | 1 << bit - 1
    elseif wanted == false then
      released = released | 1 << bit - 1
    end
  end
  host.force_buttons(index, held, released)
end

return pad
