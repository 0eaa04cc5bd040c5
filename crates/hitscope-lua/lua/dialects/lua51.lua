-- Lua 5.1's library, and its one sort of number, over 5.4.
local host, use = ...
local sandbox, int = use "sandbox", use("dialects.common").int
local env = sandbox.env
local format, unpack, pack = string.format, table.unpack, table.pack

local lua51 = {}

local plain = use("dialects.common").plain

local function whole(value)
  if math.type(value) == "float" or type(value) == "string" then return int(value) end
  return value
end

local function number(value) return type(value) == "string" and tonumber(value) or value end
local function same(value) return value end

-- How 5.1 takes an argument: as a string, cut to a whole number, as a number, or as it is.
local CONVERSIONS = { s = plain, i = whole, n = number, ["."] = same }

--- Wraps a function so that it takes its arguments as 5.1 does, with a letter of `signature` for each.
---@param original function
---@param signature string
---@return function
local function converting(original, signature)
  local conversions = {}
  for index = 1, 4 do
    conversions[index] = CONVERSIONS[signature:sub(index, index)] or function() end
  end
  local first, second, third, fourth = unpack(conversions)
  return function(a, b, c, d) return original(first(a), second(b), third(c), fourth(d)) end
end

--- The same for a function that takes any number of arguments of one sort.
local function converting_all(original, convert)
  return function(...)
    local arguments = pack(...)
    for index = 1, arguments.n do
      arguments[index] = convert(arguments[index])
    end
    return original(unpack(arguments, 1, arguments.n))
  end
end

local MOST_FORMATS = 1000
local gsub = string.gsub
local formats, format_count = use("heap").constant({}), 0

--- A format as 5.4 takes it, and the conversion of each of its arguments.
---@param pattern string
---@return table
local function parse_format(pattern)
  local parsed = {}
  parsed.pattern = gsub(pattern, "%%([-+ #]*)([%d.]*)([%a%%])", function(flags, size, letter)
    if letter == "%" then return nil end
    local is_text = letter == "s" or letter == "q"
    parsed[#parsed + 1] = is_text and plain or ("cdiouxX"):find(letter, 1, true) and whole or same
    if letter == "q" then parsed[#parsed] = function(value) return tostring(plain(value)) end end
    -- C ignores the flags that mean nothing, and 5.4 refuses them.
    if is_text then size = gsub(size, "^0+", "") end
    if is_text or letter == "x" or letter == "X" then flags = gsub(flags, "[+ ]", "") end
    return "%" .. flags .. size .. (letter == "u" and "d" or letter)
  end)
  format_count = format_count + 1
  if format_count <= MOST_FORMATS then formats[pattern] = parsed end
  return parsed
end

local function lenient_format(pattern, ...)
  local parsed = formats[pattern] or parse_format(tostring(plain(pattern)))
  local count = select("#", ...)
  if count == 1 and parsed[1] then return format(parsed.pattern, parsed[1]((...))) end
  local arguments = { ... }
  for index = 1, math.min(count, #parsed) do
    arguments[index] = parsed[index](arguments[index])
  end
  return format(parsed.pattern, unpack(arguments, 1, count))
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
  for name, signature in pairs { rep = ".i.", sub = ".ii", byte = ".ii" } do
    strings[name] = converting(strings[name], signature)
  end
  strings.char = converting_all(strings.char, whole)
  env.unpack, env.loadstring = converting(unpack, ".ii"), env.load
  env.math.random, env.math.randomseed = converting_all(math.random, whole), converting_all(math.randomseed, whole)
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
    if select("#", ...) ~= 2 then return table.insert(list, ...) end
    local position, value = ...
    position = whole(position)
    if position < 1 or position > #list then
      list[position] = value
    else
      table.insert(list, position, value)
    end
  end
  function env.table.remove(list, position)
    position = whole(position)
    if not position or position >= 1 and position <= #list then return table.remove(list, position or #list) end
  end

  function env.getfenv(target) return target ~= 0 and select(3, environment_of(target)) or env end

  function env.setfenv(target, scope)
    local closure, index = environment_of(target)
    if index then debug.upvaluejoin(closure, index, function() return scope end, 1) end
    return closure
  end
end

local function restore_strings()
  local strings, patterns = env.string, use "dialects.patterns51"
  strings.find, strings.gmatch, strings.gsub = patterns.find, patterns.gmatch, patterns.gsub
  for name, signature in pairs {
    byte = "sii",
    find = "ssi.",
    gmatch = "ss",
    gsub = "sssi",
    len = "s",
    lower = "s",
    match = "ssi",
    rep = "si",
    reverse = "s",
    sub = "sii",
    upper = "s",
  } do
    strings[name] = converting(strings[name], signature)
  end
  strings.gfind = strings.gmatch
end

local function restore_base()
  function env.select(which, ...) return select(which == "#" and which or whole(which), ...) end
  function env.pairs(list) return next, assert(type(list) == "table" and list, "table expected"), nil end

  local function next_in_order(list, index)
    local value = rawget(list, index + 1)
    if value ~= nil then return index + 1, value end
  end
  function env.ipairs(list) return next_in_order, list, 0 end

  function env.tonumber(value, base)
    base = whole(base)
    if not base or base == 10 then return tonumber(value) end
    local digits = tostring(plain(value))
    if base == 16 then digits = gsub(digits, "^%s*0[xX]", "") end
    return tonumber(digits, base)
  end

  function env.os.difftime(later, earlier) return os.difftime(whole(later), whole(earlier or 0)) end
  env.os.date = converting(os.date, "si")
  function env.os.time(date)
    if not date then return os.time() end
    local fields = {}
    for name, value in pairs(date) do
      fields[name] = whole(value)
    end
    return os.time(fields)
  end
end

local function restore_math()
  local maths = env.math
  maths.min, maths.max = converting_all(math.min, number), converting_all(math.max, number)
  maths.log, maths.atan = converting(math.log, "n"), converting(math.atan, "n")
  function maths.fmod(value, divisor) return math.fmod(value * 1.0, divisor) end
  maths.mod = maths.fmod
end

--- All that 5.1 does otherwise. It has one sort of number, so whole floats print without ".0", also when concatenated.
function lua51.restore_semantics()
  restore_strings()
  restore_base()
  restore_math()

  function env.table.concat(list, separator, first, last)
    local words = {}
    first, last = whole(first or 1), whole(last or #list)
    for index = first, last do
      words[index] = plain(list[index])
    end
    return table.concat(words, plain(separator), first, last)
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
  env.string.__join51, env.string.__pack51 = join, pack
  function sandbox.rewrite(code) return "local __join51 = ('').__join51; " .. host.from_lua51(code) end
  env._VERSION = "Lua 5.1"
end

return lua51
