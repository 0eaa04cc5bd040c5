-- Builds a script's environment and returns the controls that Rust calls.
-- Each module is a chunk that is given the primitives and `use`, which loads another module once.
local host, compile = ...

-- Nearly all garbage is the shapes of one test.
collectgarbage("generational")

local modules = {}

---@param name string
---@return any
local function use(name)
  if modules[name] == nil then modules[name] = compile(name)(host, use) end
  return modules[name]
end

local sandbox, heap, serialize = use "sandbox", use "heap", use "serialize"
heap.constant(host)
heap.constant(use)
heap.constant(heap)
local env = sandbox.env
local controls = {}

---@param code string
function controls.run(code)
  local dialect = host.dialect ~= "native" and use("dialects." .. host.dialect)
  if not dialect then env.hs = use "native.init" end
  if dialect and dialect.prepare then dialect.prepare(code) end
  local chunk, problem = sandbox.compile(code, "@" .. host.name)
  if not chunk then error(problem, 0) end
  if dialect and dialect.start then
    dialect.start(chunk)
  else
    chunk()
  end
end

---@param code string
---@return any ...
local function evaluate(code)
  local hs = use "native.init"
  local own = { hs = hs, ram = hs.ram, cpu = hs.registers() }
  if host.dialect ~= "native" and env.calls == nil then own.calls = use("dialects.common").describe_calls end
  local scope = setmetatable(own, { __index = env, __newindex = env })
  local chunk = load("return " .. code, "=prompt", "t", scope) or assert(load(code, "=prompt", "t", scope))
  return chunk()
end

---@param code string
---@return string
function controls.evaluate(code)
  local results = table.pack(evaluate(code))
  for index = 1, results.n do
    local value = results[index]
    results[index] = type(value) == "table" and serialize.spell(value, true) or tostring(value)
  end
  return table.concat(results, "  ", 1, results.n)
end

function controls.holds(code) return use("conditions").holds(code) end
function controls.decide(code) return use("conditions").decide(code) end
function controls.measure(code) return use("conditions").measure(code) end
function controls.terrain() return modules["native.terrain"] and modules["native.terrain"].cells() end

---@param roots function[]
---@param most_values integer
function controls.capture(roots, most_values)
  local state = modules["native.init"] and modules["native.init"].state
  return heap.capture({ roots, env, state }, most_values)
end

controls.restore = heap.restore

function controls.save_variables()
  return serialize.spell(modules["native.init"] and modules["native.init"].state or {})
end

---@param text string
function controls.load_variables(text)
  local saved = serialize.read(text)
  local state = use("native.init").state
  for key in pairs(state) do
    state[key] = nil
  end
  for key, value in pairs(saved) do
    state[key] = value
  end
end

return controls
