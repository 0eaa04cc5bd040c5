-- Expressions that the user gives to breakpoints, sweeps and searches.
-- They see `ram`, `cpu`, `hs` and the script's globals.
local _, use = ...
local heap, env, hs = use "heap", use("sandbox").env, use "native.init"

local conditions = {}

local scope = setmetatable({ hs = hs, ram = hs.ram }, {
  __index = function(_, name)
    if name == "cpu" then return hs.registers() end
    local value = env[name]
    -- A global of the script may be nil for now; any other name is a mistake.
    if value == nil and not heap.is_in_sources(name) then
      error(("`%s` is not defined; a byte is written as ram[0x40] or ram.label"):format(name), 0)
    end
    return value
  end,
})

local compiled = heap.constant({})

---@param code string
---@return any
local function value_of(code)
  if not compiled[code] then
    local chunk, problem = load("return (" .. code .. "\n)", "=condition", "t", scope)
    if not chunk then
      local hint = code:find("[^=~<>]=[^=]") and "; to compare, write =="
        or code:find("!=") and "; write ~= for !="
        or ""
      error(("`%s` is not a Lua expression (%s)%s"):format(code, (tostring(problem):gsub("^[^ ]* ", "")), hint), 0)
    end
    compiled[code] = chunk
  end
  return compiled[code]()
end

---@param code string
---@return boolean
function conditions.holds(code) return not not value_of(code) end

---@param code string
---@return boolean
function conditions.decide(code)
  local value = value_of(code)
  if value ~= nil and type(value) ~= "boolean" then
    error(("`%s` gives a %s, which Lua takes for true; compare it, as in `... ~= 0`"):format(code, type(value)), 0)
  end
  return value == true
end

---@param code string
---@return number
function conditions.measure(code)
  local value = value_of(code)
  if type(value) ~= "number" or value ~= value then error(("`%s` does not give a number"):format(code), 0) end
  return value
end

return conditions
