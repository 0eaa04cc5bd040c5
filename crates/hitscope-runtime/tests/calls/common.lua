-- What the checks of every dialect use. It is in the Lua that 5.1 and 5.4 share. The game is the lab, playing its demo.

-- A byte that the lab leaves alone, one that it sets and clears in each frame, and its NMI handler, which begins with PHA.
SPARE, READY, NMI, PHA = 0x700, 0x06, 0xC089, 0x48
-- It puts $00 at $FFF0, which is $FF in the ROM.
GENIE_CODE, GENIE_ADDRESS = "AEYYEY", 0xFFF0

local tried = {}

function watch_libraries(names)
  for name in names:gmatch("%S+") do
    local library = _G[name]
    local function index(_, field)
      tried[name .. "." .. field] = true
      return library[field]
    end
    _G[name] = setmetatable({}, { __index = index })
  end
end

local function spell(value)
  if type(value) ~= "table" then return type(value) .. " " .. tostring(value) end
  local fields = {}
  for key, field in pairs(value) do
    fields[#fields + 1] = tostring(key) .. " = " .. spell(field)
  end
  table.sort(fields)
  return "{ " .. table.concat(fields, ", ") .. " }"
end

function same(found, expected)
  if spell(found) ~= spell(expected) then error(spell(found) .. ", and not " .. spell(expected), 2) end
end

function refused(call, ...)
  if pcall(call, ...) then error("the call was accepted", 2) end
end

--- Each pair is `alias=name`.
function aliases(library, names)
  for alias, name in names:gmatch("(%S+)=(%S+)") do
    if not rawequal(library[alias], library[name]) then error(alias .. " is not " .. name, 2) end
  end
end

--- A callback, and a table with its number of `calls` and its `last` arguments.
function counter()
  local seen = { calls = 0 }
  return function(...)
    seen.calls, seen.last = seen.calls + 1, { ... }
  end, seen
end

function claim(...) print(table.concat({ ... }, " ")) end

function is_png(bytes) return bytes:sub(2, 4) == "PNG" end

function read_file(name)
  local file = assert(io.open(name, "rb"))
  local bytes = file:read("*a")
  file:close()
  return bytes
end

function finish()
  local calls = {}
  for call in pairs(tried) do
    calls[#calls + 1] = call
  end
  claim("tried", table.concat(calls, " "))
end
