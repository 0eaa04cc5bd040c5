-- FCEUX's own `tostring`, which spells out tables, and numbers to 12 digits.
local _, use = ...
local env = use("sandbox").env

local spell

---@param value any
---@param open table<table, boolean> the tables that are being spelt
---@return string
local function spell_inner(value, open) return type(value) == "string" and "'" .. value .. "'" or spell(value, open) end

---@param list table
---@param open table<table, boolean>
---@return string
local function spell_table(list, open)
  local words, in_order = {}, 0
  for key, value in next, list do
    local label = ""
    if key == in_order + 1 then
      in_order = key
    elseif type(key) == "string" then
      label = key .. "="
    else
      label = "[" .. spell(key, open) .. "]="
    end
    words[#words + 1] = label .. spell_inner(value, open)
  end
  return "{" .. table.concat(words, ", ") .. "}"
end

function spell(value, open)
  if type(value) == "number" then return ("%.12g"):format(value) end
  local metatable = debug.getmetatable(value)
  if type(value) ~= "table" or metatable and metatable.__tostring then return tostring(value) end
  open = open or {}
  if open[value] then return "table:parent" end
  open[value] = true
  local text = spell_table(value, open)
  open[value] = nil
  return text
end

function env.tostring(value) return spell(value, nil) end

return env.tostring
