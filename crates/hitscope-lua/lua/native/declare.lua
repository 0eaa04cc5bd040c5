-- `hs.declare`: checks a description, and hands it on as addresses and numbers.
local host, use = ...
local strict, hooks, memory = use "strict", use "native.hooks", use "native.memory"
local routine = use "native.routine"

local ROUTINE_FIELDS = strict.set("name at a b hit delay effect")
local SIDE_FIELDS = strict.set("kind index stride id x y w h dx dy")
local CHOICE_FIELDS = strict.set("by choices")
local REGISTERS = { a = 0, x = 1, y = 2 }

---@param at any
---@return { address: integer }
local function byte_at(at)
  local address, in_prg = memory.locate(at)
  if in_prg or math.type(address) ~= "integer" or address < 0 or address > 0xFFFF then
    error("hs.declare reads only CPU addresses; hs.routine can do more", 0)
  end
  return { address = address }
end

---@param value any a number, a label or `{ address }`
---@return table?
local function number(value)
  if value == nil then return nil end
  if type(value) == "string" then return byte_at(value) end
  if type(value) == "table" then return byte_at(value[1]) end
  if math.type(value) ~= "integer" or math.abs(value) > 0x7FFF then
    error("in hs.declare a size is a small whole number, a label or { address }; hs.routine can do more", 0)
  end
  return { constant = value }
end

---@param value any one thing, or `{ by = address, choices = things }`
---@param name_of fun(thing: any): string
---@return table
local function choice(value, name_of)
  if type(value) ~= "table" or getmetatable(value) then return { names = { [0] = host.intern(name_of(value)) } } end
  strict.fields(value, CHOICE_FIELDS, "a choice")
  if not (value.by and type(value.choices) == "table") then error("a choice needs `by` and a table of `choices`", 0) end
  local names = {}
  for byte, thing in pairs(value.choices) do
    if math.type(byte) ~= "integer" or byte < 0 or byte > 0xFF then
      error(("the keys of `choices` are bytes from 0 to 255, not %s"):format(byte), 0)
    end
    names[byte] = host.intern(name_of(thing))
  end
  return { by = byte_at(value.by), names = names }
end

---@param kind any
---@return string
local function name_of_kind(kind)
  if type(kind) ~= "table" or not rawget(kind, "code") then error("`kind` must come from hs.kind", 0) end
  if kind.placed then error("hs.declare takes no kind with `world` or `wrap`; hs.routine can do more", 0) end
  return kind.name
end

---@param spec any
---@return table
local function side(spec)
  if type(spec) ~= "table" then error("hs.declare needs the tables `a` and `b`", 0) end
  strict.fields(spec, SIDE_FIELDS, "a side of hs.declare")
  if not (spec.kind and spec.x and spec.y) then error("a side of hs.declare needs `kind`, `x` and `y`", 0) end
  if spec.index and not REGISTERS[spec.index] then error('`index` is "a", "x" or "y"', 0) end
  return {
    kind = choice(spec.kind, name_of_kind),
    index = REGISTERS[spec.index],
    stride = spec.stride or 1,
    id = number(spec.id),
    x = byte_at(spec.x),
    y = byte_at(spec.y),
    dx = number(spec.dx),
    dy = number(spec.dy),
    w = number(spec.w or 1),
    h = number(spec.h or 1),
  }
end

---@param spec hitscope.Declaration
return function(spec)
  strict.fields(spec, ROUTINE_FIELDS, "hs.declare")
  if not spec.at then error("hs.declare needs `at`, the address where the test begins", 0) end
  local reading = routine.verdict_reading(spec.hit)
  if spec.hit and not reading then error("in hs.declare `hit` is a flag or a register; hs.routine can do more", 0) end
  local function name_of_routine(name)
    if type(name) ~= "string" then error("a routine's name is a string", 0) end
    if spec.effect then routine.effect(name, spec.effect) end
    return name
  end
  local declared = {
    name = choice(spec.name or "routine", name_of_routine),
    a = side(spec.a),
    b = side(spec.b),
    delay = spec.delay or routine.delay,
    reading = reading,
  }
  local hook = hooks.watch(hooks.EXEC, spec.at, function() end, hooks.origin())
  host.declare(hook.id, declared)
end
