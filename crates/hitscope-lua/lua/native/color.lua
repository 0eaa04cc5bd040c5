-- Colours, as 0xRRGGBBAA.
local _, use = ...

local color = {}

color.names = use("heap").constant {
  white = 0xFFFFFF,
  black = 0x000000,
  grey = 0x909090,
  gray = 0x909090,
  red = 0xFF4040,
  green = 0x40E060,
  blue = 0x40A0FF,
  yellow = 0xFFE040,
  orange = 0xFF9820,
  purple = 0xB070FF,
  cyan = 0x40E0E0,
  pink = 0xFF80C0,
}

---@param text string
---@return integer? rgba of `#rrggbb` or `#rrggbbaa`
function color.from_hex(text)
  local digits = text:match("^#(%x%x%x%x%x%x%x?%x?)$")
  return digits and tonumber((digits .. "FF"):sub(1, 8), 16)
end

---@param value hitscope.Color?
---@param default integer?
---@return integer?
function color.parse(value, default)
  if value == nil then return default end
  if type(value) == "number" then return (value & 0xFFFFFF) << 8 | 0xFF end
  if color.names[value] then return color.names[value] << 8 | 0xFF end
  return color.from_hex(tostring(value))
    or error(("`%s` is no colour%s"):format(value, use("strict").suggest(value, color.names)), 0)
end

return color
