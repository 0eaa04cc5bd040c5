-- Recording tests: one at a time, or by describing a routine.
local host, use = ...
local strict, hooks, memory = use "strict", use "native.hooks", use "native.memory"
local new_cpu, byte, record, verdict = memory.new_cpu, memory.byte, host.test, host.verdict

local ROUTINE_FIELDS = strict.set("name at shapes a b hit hit_at miss_at done_at delay effect")
local OBJECT_FIELDS = strict.set("kind index stride x y x_high y_high w h dx dy centred")
local REGISTER_READINGS = { a = 0x0FF, x = 0x1FF, y = 0x2FF }

-- `delay` is the sprite uploads between a test and the picture that it belongs to.
local routine = { delay = 1 }

local numbers = setmetatable(use("heap").constant({}), {
  __index = function(known, name)
    known[name] = host.intern(name)
    return known[name]
  end,
})

routine.gap = host.gap

---@param name string
---@param effect hitscope.Effect
function routine.effect(name, effect) host.set_effect(numbers[name], tostring(effect)) end

function routine.test(a, b, hit, name)
  if hit ~= nil then hit = not not hit end
  record(a, b, numbers[name or "test"], routine.delay, hooks.late, hit, nil)
end

function routine.show(shape, delay) host.show(shape, delay or routine.delay, hooks.late) end

---@param at any one address or a list of them
---@return any[]
local function list(at)
  if type(at) == "table" and not at.prg then return at end
  return { at }
end

--- Makes a function of the registers, as a hook gets them, that gives the verdict.
---@param hit string|function|nil
local function verdict_reader(hit)
  if type(hit) ~= "string" then return hit and function(...) return not not hit(new_cpu(...)) end end
  local negated, name = hit:find("^not ") ~= nil, hit:gsub("^not ", "")
  local flag, _ = memory.FLAGS[name], new_cpu(0, 0, 0, 0, 0, 0)[name]
  if flag then
    return function(_, _, _, _, _, p) return (p & flag == 0) == negated end
  end
  return function(...) return (new_cpu(...)[name] == 0) == negated end
end

--- The same as a number for the `test` primitive, which reads it without calling back.
---@param hit string|function|nil
---@return integer?
function routine.verdict_reading(hit)
  if type(hit) ~= "string" then return nil end
  local name, negations = hit:gsub("^not ", "")
  local reading = memory.FLAGS[name] and 0x300 | memory.FLAGS[name] or REGISTER_READINGS[name]
  return reading and reading | negations << 10
end

function routine.describe(spec)
  strict.fields(spec, ROUTINE_FIELDS, "hs.routine")
  if not spec.at then error("hs.routine needs `at`, the address where the test begins", 0) end
  if not (spec.shapes or spec.a and spec.b) then error("hs.routine needs `shapes`, or `a` and `b`", 0) end
  local shapes = spec.shapes or function(registers) return spec.a(registers), spec.b(registers) end
  local name, origin, read_verdict = host.intern(spec.name or "routine"), hooks.origin(), verdict_reader(spec.hit)
  if spec.effect then routine.effect(spec.name or "routine", spec.effect) end
  local assumed -- Until the game says otherwise. Nil leaves it to the geometry.
  if spec.hit_at then
    assumed = false
  elseif spec.miss_at then
    assumed = true
  end
  local reading = not spec.done_at and routine.verdict_reading(spec.hit) or nil
  local calls_back = read_verdict and not spec.done_at and not reading
  local serial
  local cpu = new_cpu(0, 0, 0, 0, 0, 0) -- One for all calls, as a table for each would cost more than the test.
  local signature = type(shapes) == "function" and debug.getinfo(shapes, "u")
  local wants_cpu = not signature or signature.nparams > 0 or signature.isvararg

  local function finish(hit)
    if serial then verdict(serial, hit) end
    serial = nil
  end
  local function finish_by_reading(...) finish(read_verdict and read_verdict(...)) end
  local function begin(pc, a, x, y, s, p)
    if wants_cpu then
      cpu.pc, cpu.a, cpu.x, cpu.y, cpu.s, cpu.p = pc, a, x, y, s, p
    end
    local first, second, own_name = shapes(cpu)
    local routine_name, delay = own_name and numbers[own_name] or name, spec.delay or routine.delay
    serial = first and record(first, second, routine_name, delay, false, assumed, reading)
    if calls_back and serial then host.on_return(s, finish_by_reading) end
  end

  -- An address may end one test and begin the next, so the endings are hooked first.
  for _, at in ipairs(list(spec.hit_at)) do
    hooks.watch(hooks.EXEC, at, function() finish(true) end)
  end
  for _, at in ipairs(list(spec.miss_at)) do
    hooks.watch(hooks.EXEC, at, function() finish(false) end)
  end
  for _, at in ipairs(list(spec.done_at)) do
    hooks.watch(hooks.EXEC, at, finish_by_reading)
  end
  for _, at in ipairs(list(spec.at)) do
    hooks.watch(hooks.EXEC, at, begin, origin)
  end
end

function routine.objects(spec)
  strict.fields(spec, OBJECT_FIELDS, "hs.objects")
  if not (spec.kind and spec.x and spec.y) then error("hs.objects needs `kind`, `x` and `y`", 0) end
  local kind, stride = spec.kind, spec.stride or 1
  local function position(low, high, offset) return byte(low, offset) + (high and byte(high, offset) * 256 or 0) end
  local function size(value, offset)
    if type(value) == "function" then return value(offset // stride) end
    return type(value) == "table" and byte(value[1], offset) or type(value) == "string" and byte(value, offset) or value
  end
  local function shift(low, high, offset, by)
    local moved = position(low, high, offset) + by
    memory.spaces.ram[memory.locate(low) + offset] = moved & 0xFF
    if high then memory.spaces.ram[memory.locate(high) + offset] = moved >> 8 & 0xFF end
  end
  if not kind.spec.move then
    kind:set {
      move = function(id, dx, dy)
        shift(spec.x, spec.x_high, (id or 0) * stride, dx)
        shift(spec.y, spec.y_high, (id or 0) * stride, dy)
      end,
    }
  end
  return function(cpu)
    local offset = spec.index and (type(spec.index) == "function" and spec.index(cpu) or cpu[spec.index]) or 0
    local x = position(spec.x, spec.x_high, offset) + (size(spec.dx, offset) or 0)
    local y = position(spec.y, spec.y_high, offset) + (size(spec.dy, offset) or 0)
    local id, w, h = offset // stride, size(spec.w, offset), size(spec.h, offset)
    if not w then return kind:point { id = id, x = x, y = y } end
    if spec.centred then return kind:box { id = id, cx = x, cy = y, w = w, h = h } end
    return kind:box { id = id, x = x, y = y, w = w, h = h }
  end
end

return routine
