-- Plain data as Lua source.
local serialize = {}
-- A dialect later replaces it with Lua 5.1's, which quotes numbers.
local format = string.format

---@param value any
---@param lenient boolean? name what is not plain data, instead of leaving it out
---@param open table? the tables being spelled, to cut cycles
---@return string
function serialize.spell(value, lenient, open)
  local sort = type(value)
  open = open or {}
  if sort == "number" and lenient then return tostring(value) end
  if sort == "string" or sort == "number" or sort == "boolean" then return format("%q", value) end
  if sort ~= "table" or open[value] then return lenient and tostring(value) or "nil" end
  open[value] = true
  local fields = {}
  for key, item in next, value do
    local name = serialize.spell(key, lenient, open)
    if name ~= "nil" then fields[#fields + 1] = "[" .. name .. "]=" .. serialize.spell(item, lenient, open) end
  end
  open[value] = nil
  table.sort(fields)
  return "{" .. table.concat(fields, ", ") .. "}"
end

--- The reverse. The text comes from a file, so anything that could make a call is refused.
---@param text string
---@return any
function serialize.read(text)
  local code = text:gsub("\\.", "_"):gsub('"[^"]*"', "_"):gsub("%(0/0%)", "_")
  if code:find("[^%w_%s%[%]{}=,.+-]") or code:find("%[=*%[") or code:find("%-%-") then
    error("the script's variables in the savestate are not plain data", 0)
  end
  return assert(load("return " .. text, "=savestate", "t", {}))()
end

return serialize
