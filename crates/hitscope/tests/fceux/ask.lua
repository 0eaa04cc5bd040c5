-- Evaluates each line of questions.txt, and then seeded arithmetic, and writes the values to answers.txt.
-- It runs in FCEUX and in hitscope; `tools/fceux-answers` keeps what FCEUX says.
-- luacheck: read globals loadstring
local questions = {}
for line in io.lines("questions.txt") do
  questions[#questions + 1] = line
end

local seed = 1
local function pick(choices)
  seed = (seed * 1103 + 12345) % 65521
  return choices[seed % #choices + 1]
end

local NUMBERS = { "0", "1", "2", "3", "7", "16", "255", "(-5)", "0.5", "2.5", "(-1.25)", "65536", "'12'" }
local FORMS = {
  "(A + B)",
  "(A - B)",
  "(A * B)",
  "(A / 4)",
  "(A % 7)",
  "(A % B)",
  "math.floor(A)",
  "math.max(A, B)",
  "AND(A, B)",
  "bit.bxor(A, B)",
  "#(A .. '')",
}
local function expression(depth)
  if depth == 0 then return pick(NUMBERS) end
  return (pick(FORMS):gsub("%f[%w][AB]%f[%W]", function() return expression(depth - 1) end))
end
for _ = 1, 150 do
  questions[#questions + 1] = expression(2)
end

local function spell(succeeded, ...)
  if not succeeded then return "an error" end
  local words = {}
  for index = 1, select("#", ...) do
    local value = select(index, ...)
    -- The sign of a zero or of a NaN depends on the machine.
    if value == 0 then value = 0 end
    words[index] = value ~= value and "nan" or type(value) == "string" and "'" .. value .. "'" or tostring(value)
  end
  return (table.concat(words, ", "):gsub("\n", "\\n"))
end

local answers = assert(io.open("answers.txt", "w"))
for _, question in ipairs(questions) do
  answers:write(question, "  -->  ", spell(pcall(assert(loadstring("return " .. question)))), "\n")
end
answers:close()
os.exit(0)
