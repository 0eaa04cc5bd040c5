-- `math.random` with its state in variables, so that it goes back in time with a script. The generator is xoshiro256**,
-- and it is seeded and scaled so as to give the numbers that Lua 5.4 gives.
local random = {}

local first, second, third, fourth = 0, 0, 0, 0

---@param value integer
---@param by integer
---@return integer
local function rotate(value, by) return value << by | value >> 64 - by end

---@return integer
local function next_bits()
  local result, shifted = rotate(second * 5, 7) * 9, second << 17
  third = third ~ first
  fourth = fourth ~ second
  second = second ~ third
  first = first ~ fourth
  third = third ~ shifted
  fourth = rotate(fourth, 45)
  return result
end

---@param value any
---@return integer
local function whole(value)
  return math.tointeger(tonumber(value)) or error("bad argument to 'random' (number has no integer representation)", 3)
end

---@param seed number? without one it is 0, as runs are repeatable
---@param more integer?
---@return integer, integer
function random.seed(seed, more)
  first, second, third, fourth = math.tointeger(math.floor(seed or 0)) or 0, 0xFF, more or 0, 0
  local seeds = { first, third }
  for _ = 1, 16 do
    next_bits()
  end
  return seeds[1], seeds[2]
end

---@param least integer?
---@param most integer?
---@return number
function random.random(least, most)
  local bits = next_bits()
  if not least then return (bits >> 11) * 0x1p-53 end
  if not most then
    if least == 0 then return bits end
    least, most = 1, least
  end
  least, most = whole(least), whole(most)
  if least > most then error("bad argument to 'random' (interval is empty)", 2) end
  local span = most - least
  local mask = span
  for power = 0, 5 do
    mask = mask | mask >> (1 << power)
  end
  while math.ult(span, bits & mask) do
    bits = next_bits()
  end
  return least + (bits & mask)
end

random.seed(0)

return random
