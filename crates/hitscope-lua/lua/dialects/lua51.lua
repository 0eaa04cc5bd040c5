-- Lua 5.1's library, and its one sort of number, over 5.4.
local host, use = ...
local sandbox, int = use "sandbox", use("dialects.common").int
local env = sandbox.env
local format, unpack, pack = string.format, table.unpack, table.pack

local lua51 = {}

local function plain(value)
  if math.type(value) == "float" then return format("%.14g", value) end
  return value
end

--- Wraps a function so that it truncates fractional arguments from the `first` on.
local function truncating(original, first)
  return function(...)
    local arguments = pack(...)
    for index = first, arguments.n do
      if math.type(arguments[index]) == "float" then arguments[index] = int(arguments[index]) end
    end
    return original(unpack(arguments, 1, arguments.n))
  end
end

local function lenient_format(pattern, ...)
  local arguments, index = pack(...), 0
  for letter in tostring(pattern):gmatch("%%[-+ #%d.]*([%a%%])") do
    if letter ~= "%" then index = index + 1 end
    local value = arguments[index]
    if letter:find("[cdiouxX]") and tonumber(value) then arguments[index] = int(value) end
    if letter == "s" then arguments[index] = plain(value) end
  end
  return format(
    (
      tostring(pattern):gsub(
        "(%%[-+ #%d.]*)([%a%%])",
        function(flags, letter) return flags .. (letter == "u" and "d" or letter) end
      )
    ),
    unpack(arguments, 1, arguments.n)
  )
end

---@param target function|integer|nil
---@return function, integer?, table?
local function environment_of(target)
  if type(target) ~= "function" then target = debug.getinfo((target or 1) + 2, "f").func end
  -- Only the script's own functions: those of this library hold the real globals.
  local source = debug.getinfo(target, "S").source
  if source:find("^=%[") then return target end
  for index = 1, 255 do
    local name, value = debug.getupvalue(target, index)
    if name == "_ENV" then return target, index, value end
  end
  return target
end

--- The names that 5.1 had, which scripts for old versions of BizHawk use too.
function lua51.restore_library()
  -- Strings' methods come from this table, so the script's `string` must be it.
  local strings = env.string
  strings.format, strings.gfind = lenient_format, string.gmatch
  for name, first in pairs { char = 1, rep = 2, sub = 2, byte = 2 } do
    strings[name] = truncating(strings[name], first)
  end
  env.unpack, env.loadstring = unpack, env.load
  env.math.random, env.math.randomseed = truncating(math.random, 1), truncating(math.randomseed, 1)
  env.math.mod, env.math.atan2 = math.fmod, math.atan
  function env.math.pow(base, power) return base ^ power end
  function env.math.log10(value) return math.log(value, 10) end
  function env.math.ldexp(value, power) return value * 2.0 ^ power end
  function env.table.getn(list) return #list end
  function env.gcinfo() return collectgarbage("count") // 1 end

  function env.table.maxn(list)
    local most = 0
    for key in pairs(list) do
      most = type(key) == "number" and math.max(most, key) or most
    end
    return most
  end

  for name, iterate in pairs { foreach = pairs, foreachi = ipairs } do
    env.table[name] = function(list, visit)
      for key, value in iterate(list) do
        local result = visit(key, value)
        if result ~= nil then return result end
      end
    end
  end

  -- 5.1 did not mind positions outside the list.
  function env.table.insert(list, ...)
    local position, value = ...
    if select("#", ...) == 2 and (position < 1 or position > #list) then
      list[position] = value
    else
      table.insert(list, ...)
    end
  end
  function env.table.remove(list, position)
    if not position or position >= 1 and position <= #list then return table.remove(list, position or #list) end
  end

  function env.getfenv(target) return target ~= 0 and select(3, environment_of(target)) or env end

  function env.setfenv(target, scope)
    local closure, index = environment_of(target)
    if index then debug.upvaluejoin(closure, index, function() return scope end, 1) end
    return closure
  end
end

--- Whole floats print without ".0", also when they are concatenated.
function lua51.restore_numbers()
  function env.tostring(value) return tostring(plain(value)) end

  function env.table.concat(list, separator, first, last)
    local words = {}
    for index = first or 1, last or #list do
      words[index] = plain(list[index])
    end
    return table.concat(words, separator, first or 1, last or #list)
  end

  -- The rewritten source has `a .. __join51 .. b`: this sees `b` first, then `a`.
  local join, right = {}, nil
  setmetatable(join, {
    __concat = function(left, other)
      local operand = left
      if left == join then operand = other end
      if type(operand) ~= "string" and type(operand) ~= "number" and not getmetatable(operand) then
        error(("attempt to concatenate a %s value"):format(type(operand)), 2)
      end
      if left ~= join then return plain(left) .. plain(right) end
      right = other
      return join
    end,
  })
  -- A local, so that `setfenv` does not hide it.
  env.string.__join51 = join
  function sandbox.rewrite(code) return "local __join51 = ('').__join51; " .. host.from_lua51(code) end
  env._VERSION = "Lua 5.1"
end

return lua51
