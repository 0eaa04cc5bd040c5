-- Makes the string library try each match that could be long on a bounded dry run first.
local host, use = ...

-- Below this many steps in the worst case there is no dry run.
local SAFE_STEPS = 1e7

local find, gsub = string.find, string.gsub

-- How many places each pattern has at which it can backtrack.
local choices = {}
local known_patterns = 0

---@param pattern string
---@return integer
local function count_choices(pattern)
  if known_patterns > 1000 then
    choices, known_patterns = {}, 0
  end
  local _, repeats = gsub(pattern, "[*+?-]", "")
  local _, scans = gsub(pattern, "%%[b%d]", "")
  choices[pattern], known_patterns = repeats + scans, known_patterns + 1
  return repeats + scans
end

---@param subject any
---@param pattern any
---@param init any
---@param goes_on boolean whether every match is looked for
local function check(subject, pattern, init, goes_on)
  if type(subject) ~= "string" or type(pattern) ~= "string" then return end
  local length = #subject
  if (length + 1) ^ ((choices[pattern] or count_choices(pattern)) + 1) * #pattern < SAFE_STEPS then return end
  local start = math.tointeger(init) or 1
  host.try_pattern(subject, pattern, math.max(0, start < 0 and length + start or start - 1), goes_on)
end

local bounded = {}
local match, gmatch = string.match, string.gmatch

function bounded.find(subject, pattern, init, plain)
  if not plain then check(subject, pattern, init, false) end
  return find(subject, pattern, init, plain)
end

function bounded.match(subject, pattern, init)
  check(subject, pattern, init, false)
  return match(subject, pattern, init)
end

function bounded.gmatch(subject, pattern, init)
  check(subject, pattern, init, true)
  return gmatch(subject, pattern, init)
end

function bounded.gsub(subject, pattern, replacement, most)
  check(subject, pattern, 1, most ~= 1)
  return gsub(subject, pattern, replacement, most)
end

for name, replacement in pairs(bounded) do
  rawset(string, name, use("heap").constant(replacement))
end

return bounded
