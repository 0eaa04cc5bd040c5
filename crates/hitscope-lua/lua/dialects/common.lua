-- What the dialects share.
local host, use = ...
local sandbox, heap = use "sandbox", use "heap"
local constant = heap.constant

local common = { BOX = 0, POINT = 2, LINE = 3, POLYGON = 5, ELLIPSE = 6, CHARACTER_WIDTH = 6, LINE_HEIGHT = 9 }

local TITLES = { fceux = "FCEUX", bizhawk = "BizHawk", mesen1 = "Mesen 0.9", mesen2 = "Mesen 2" }
local said = constant({})
-- The libraries by name, and what becomes of each call that does not simply work.
local libraries, fates = constant({}), constant({})

---@param name string
function common.lacking(name)
  return function() error(("%s is not available in hitscope's %s dialect"):format(name, TITLES[host.dialect]), 2) end
end

---@param text string
function common.notice_once(text)
  if not said[text] then host.say(1, host.name .. ": " .. text) end
  said[text] = true
end

--- For a call whose effect has no meaning here, and which a script can do without.
---@param name string
---@param result any
function common.ignored(name, result)
  return function()
    common.notice_once(name .. " has no effect in hitscope")
    return result
  end
end

--- Makes a global library. `lacking` names that emulator's other functions; any other name is nil, as it is there.
---@param name string
---@param functions table
---@param lacking string?
---@param ignored string?
---@return table
function common.library(name, functions, lacking, ignored)
  for field in (lacking or ""):gmatch("%S+") do
    functions[field] = common.lacking(name .. "." .. field)
    fates[name .. "." .. field] = "It is refused by name."
  end
  for field in (ignored or ""):gmatch("%S+") do
    functions[field] = common.ignored(name .. "." .. field)
    fates[name .. "." .. field] = "It has no effect, and says so once."
  end
  libraries[name] = functions
  sandbox.env[name] = functions
  return functions
end

---@param set table<string, any>
---@return string[]
local function sorted_keys(set)
  local keys = {}
  for key in pairs(set) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

--- Rows of a Markdown table: for each library, its calls by what becomes of them.
---@return string
function common.describe_calls()
  local differences, rows = use("dialects.differences")[host.dialect], {}
  for _, name in ipairs(sorted_keys(libraries)) do
    local by_fate = {}
    -- A call's other names differ as it does.
    local difference_of = {}
    for field, call in pairs(libraries[name]) do
      difference_of[call] = difference_of[call] or differences[name .. "." .. field]
    end
    for _, field in ipairs(sorted_keys(libraries[name])) do
      local difference = difference_of[libraries[name][field]]
      local fate = fates[name .. "." .. field] or difference and "It differs. " .. difference or "It works."
      by_fate[fate] = (by_fate[fate] and by_fate[fate] .. ", " or name .. ": ") .. "`" .. field .. "`"
    end
    local in_order = sorted_keys(by_fate)
    for index = #in_order, 1, -1 do
      rows[#rows + 1] = ("| %s | %s | %s |"):format(TITLES[host.dialect], by_fate[in_order[index]], in_order[index])
    end
  end
  return table.concat(rows, "\n")
end

---@param library table
---@param names string pairs of `alias=name`
function common.alias(library, names)
  for alias, name in names:gmatch("(%S+)=(%S+)") do
    library[alias] = library[name]
  end
end

--- A number as C's cast to int gives it.
---@param value any
---@return integer
function common.int(value)
  local number = tonumber(value) or error("number expected, got " .. type(value), 0)
  return math.tointeger(number >= 0 and math.floor(number) or math.ceil(number)) or 0
end

local int = common.int
local format = string.format

--- A float as Lua 5.1 spells it. Any other value stays as it is.
---@param value any
---@return any
function common.plain(value)
  if math.type(value) == "float" then return format("%.14g", value) end
  return value
end

--- The nearest whole number, and the even one of two, as the `bit` library rounds.
---@param value any
---@return integer
function common.nearest(value)
  local MAGIC = 2.0 ^ 52 + 2.0 ^ 51
  if math.type(value) == "integer" then return value end
  return int((tonumber(value) or int(value)) + MAGIC - MAGIC)
end

---@param value integer
---@param bytes integer
function common.signed(value, bytes)
  local half = 1 << bytes * 8 - 1
  return (value & 2 * half - 1 ~ half) - half
end

---@param memory integer
---@param big_endian boolean?
function common.read(memory, address, bytes, big_endian)
  local value = 0
  for index = 0, bytes - 1 do
    value = value | (host.read(memory, address + index) or 0) << 8 * (big_endian and bytes - 1 - index or index)
  end
  return value
end

--- Writes to the CPU's space reach registers and the mapper, as they do in those emulators.
function common.write(memory, address, value, bytes, big_endian)
  for index = 0, bytes - 1 do
    local byte = int(value) >> 8 * (big_endian and bytes - 1 - index or index) & 0xFF
    if memory == host.memories.cpu then
      host.write_bus(address + index, byte)
    else
      host.write(memory, address + index, byte)
    end
  end
end

local REGISTERS = { pc = 1, a = 2, x = 3, y = 4, s = 5, sp = 5, p = 6, ps = 6, status = 6 }

---@param name string
---@return integer?
function common.register(name)
  local index = REGISTERS[name:lower()]
  return index and (select(index, host.registers()))
end

function common.set_register(name, value)
  local registers = { host.registers() }
  registers[REGISTERS[name:lower()] or 7] = int(value)
  host.set_registers(table.unpack(registers, 1, 6))
end

--- A box by two corners in any order, both included.
function common.box(x1, y1, x2, y2, outline, fill)
  x1, y1, x2, y2 = int(x1), int(y1), int(x2), int(y2)
  host.draw(common.BOX, math.min(x1, x2), math.min(y1, y2), math.abs(x2 - x1) + 1, math.abs(y2 - y1) + 1, outline, fill)
end

common.CLOCK_RATES = constant { ntsc = 1789773, pal = 1662607, dendy = 1773448 }

--- The five sound channels under the names that FCEUX and Mesen share, the last as "dmc".
---@return table<string, table>
function common.channels()
  local channels, clock = {}, common.CLOCK_RATES[host.game().region]
  for index, name in ipairs { "square1", "square2", "triangle", "noise", "dmc" } do
    local period, volume, length, mode, address, size = host.channel(index - 1)
    local cycles = index <= 2 and 16 * (period + 1) or index == 3 and 32 * (period + 1) or period
    local channel = { period = period, volume = volume, length = length, mode = mode, address = address, size = size }
    channels[name], channel.frequency = channel, clock / cycles
  end
  return channels
end

---@return table<string, boolean>
function common.keys()
  local keys = {}
  for _, name in ipairs(host.keys()) do
    keys[name] = true
  end
  return keys
end

--- Runs a script's top level as a loop that `frameadvance` suspends until `event`.
---@param event string
---@return fun() frameadvance
---@return fun(chunk: function) start
function common.frame_loop(event)
  local main
  local function resume()
    if coroutine.status(main) ~= "suspended" then return end
    local succeeded, problem = coroutine.resume(main)
    if not succeeded then error(debug.traceback(main, (tostring(problem):gsub("stack traceback:.*", ""))), 0) end
  end
  local function frameadvance()
    if coroutine.running() ~= main then error("emu.frameadvance can be called only from the script's main loop", 2) end
    coroutine.yield()
  end
  return frameadvance,
    function(chunk)
      local loaded_at = host.cycle()
      main = coroutine.create(chunk)
      -- The first pass has already run for the frame that is about to start.
      host.on_event(event, function()
        if host.cycle() ~= loaded_at then resume() end
      end)
      resume()
    end
end

--- LuaJIT's `bit`, whose results are signed in FCEUX and unsigned in BizHawk.
---@param normal fun(value: integer): integer
---@param whole fun(value: any): integer what becomes of a fraction
function common.bit_library(normal, whole)
  local function word(value) return whole(value) & 0xFFFFFFFF end
  local function fold(operation)
    return function(first, ...)
      local result = word(first)
      for index = 1, select("#", ...) do
        result = operation(result, word((select(index, ...))))
      end
      return normal(result)
    end
  end
  local function shift(operation)
    return function(value, by) return normal(operation(word(value), whole(by) & 31) & 0xFFFFFFFF) end
  end
  return {
    band = fold(function(a, b) return a & b end),
    bor = fold(function(a, b) return a | b end),
    bxor = fold(function(a, b) return a ~ b end),
    tobit = fold(),
    bnot = function(value) return normal(word(~whole(value))) end,
    lshift = shift(function(value, by) return value << by end),
    rshift = shift(function(value, by) return value >> by end),
    arshift = shift(function(value, by) return common.signed(value, 4) // (1 << by) end),
    rol = shift(function(value, by) return value << by | value >> 32 - by end),
    ror = shift(function(value, by) return value >> by | value << 32 - by end),
    bswap = function(value) return normal((("<I4"):unpack((">I4"):pack(word(value))))) end,
    tohex = function(value, digits)
      digits = digits or 8
      return (digits < 0 and "%08X" or "%08x"):format(word(value)):sub(-math.abs(digits))
    end,
  }
end

return common
