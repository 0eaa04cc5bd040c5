-- Turns a mistyped name into an error with a suggestion.
local host = ...

local strict = {}

---@param word any
---@param known table whose keys are the right names
---@return string
function strict.suggest(word, known)
  local names = {}
  for name in pairs(known) do
    if type(name) == "string" then names[#names + 1] = name end
  end
  return host.suggest(tostring(word), names)
end

---@param words string
---@return table<string, boolean>
function strict.set(words)
  local set = {}
  for word in words:gmatch("%S+") do
    set[word] = true
  end
  return set
end

---@param fields any
---@param known table<string, boolean>
---@param what string
function strict.fields(fields, known, what)
  if type(fields) ~= "table" then error(("%s takes a table: %s { ... }"):format(what, what), 0) end
  for name in pairs(fields) do
    if not known[name] then error(("%s has no field `%s`%s"):format(what, name, strict.suggest(name, known)), 0) end
  end
end

---@generic T: table
---@param library T
---@param name string
---@return T
function strict.library(library, name)
  return setmetatable(library, {
    __index = function(_, key) error(("%s has no `%s`%s"):format(name, key, strict.suggest(key, library)), 2) end,
  })
end

return strict
