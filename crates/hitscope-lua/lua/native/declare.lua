-- What a script declares as data: checks each description, and hands it on as a part of a profile.
local host, use = ...
local strict, hooks, memory = use "strict", use "native.hooks", use "native.memory"
local routine = use "native.routine"

local ROUTINE_FIELDS = strict.set("name at a b hit hit_at miss_at delay effect when where roles")
local SIDE_FIELDS = strict.set("kind index stride id x y w h dx dy shape r")
local ROLE_FIELDS = strict.set("when name effect a b")
local CHOICE_FIELDS = strict.set("by choices")
local LOOKUP_FIELDS = strict.set("name at register w h solid screen_x screen_y x y")
local HARM_FIELDS = strict.set("falls blinks taken not_taken")
local REGISTERS = strict.set("a x y")

local declare = {}

-- The script's own names for addresses.
local names = use("heap").constant({})

---@param at any
---@return integer
local function address_of(at)
  local address, in_prg = memory.locate(names[at] or at)
  if in_prg or math.type(address) ~= "integer" or address < 0 or address > 0xFFFF then
    error("hs.declare reads only CPU addresses; hs.routine can do more", 0)
  end
  return address
end

---@param at any an address, a label, or `{ prg = offset }` with the CPU's address as `pc` if that is known
---@return string?
local function site(at)
  if at == nil then return nil end
  local place, in_prg = memory.locate(at)
  if not in_prg then return tostring(place) end
  return ("%d P%X"):format(type(at) == "table" and at.pc or 0, place)
end

---@param at any
---@param index string? a register
---@return string formula
local function byte_at(at, index) return ("ram[%d%s]"):format(address_of(at), index and " + cpu." .. index or "") end

--- A text is a label if it is one word, and otherwise a formula.
---@param text string
---@param index string?
---@param values table<string, boolean> the names in the routine's `where`
---@return string formula
local function label_or_formula(text, index, values)
  local is_label = text:find("^[%a_@.][%w_@.:]*$") and not text:find("^cpu%.") and not values[text]
  return is_label and byte_at(text, index) or text
end

---@param value any a number, a label, `{ address }` or a formula
---@param index string?
---@param values table<string, boolean>
---@return string? formula
local function size(value, index, values)
  if value == nil then return nil end
  if type(value) == "string" then return label_or_formula(value, index, values) end
  if type(value) == "table" then return byte_at(value[1], index) end
  if math.type(value) ~= "integer" or math.abs(value) > 0x7FFF then
    error("in hs.declare a size is a small whole number, a label or { address }; hs.routine can do more", 0)
  end
  return tostring(value)
end

---@param value any
---@return boolean
local function is_choice(value) return type(value) == "table" and not getmetatable(value) end

---@param value any one thing, or `{ by = address, choices = things }`
---@param name_of fun(thing: any): string
---@param index string?
---@return string name
---@return table? choice
local function one_or_choice(value, name_of, index)
  if not is_choice(value) then return name_of(value) end
  strict.fields(value, CHOICE_FIELDS, "a choice")
  if not (value.by and type(value.choices) == "table") then error("a choice needs `by` and a table of `choices`", 0) end
  local chosen = {}
  for byte, thing in pairs(value.choices) do
    if math.type(byte) ~= "integer" or byte < 0 or byte > 0xFF then
      error(("the keys of `choices` are bytes from 0 to 255, not %s"):format(byte), 0)
    end
    chosen[byte] = name_of(thing)
  end
  return "", { by = byte_at(value.by, index), names = chosen }
end

---@param kind any
---@return string
local function name_of_kind(kind)
  if type(kind) ~= "table" or not rawget(kind, "code") then error("`kind` must come from hs.kind", 0) end
  if kind.placed then error("hs.declare takes no kind with `world` or `wrap`; hs.routine can do more", 0) end
  return kind.name
end

---@param name any
---@return string
local function name_of_routine(name)
  if type(name) ~= "string" then error("a routine's name is a string", 0) end
  return name
end

---@param spec any
---@param values table<string, boolean>
---@return table
local function side(spec, values)
  if type(spec) ~= "table" then error("hs.declare needs the tables `a` and `b`", 0) end
  strict.fields(spec, SIDE_FIELDS, "a side of hs.declare")
  if not (spec.kind and spec.x and spec.y) then error("a side of hs.declare needs `kind`, `x` and `y`", 0) end
  local index = spec.index
  if index and not REGISTERS[index] then error('`index` is "a", "x" or "y"', 0) end
  local function place(at, offset)
    local formula = type(at) == "string" and label_or_formula(at, index, values) or byte_at(at, index)
    return offset and ("(%s) + (%s)"):format(formula, size(offset, index, values)) or formula
  end
  return {
    shape = spec.shape,
    id = size(spec.id, index, values) or index and ("cpu.%s // %d"):format(index, math.max(spec.stride or 1, 1)),
    x = place(spec.x, spec.dx),
    y = place(spec.y, spec.dy),
    w = size(spec.w, index, values),
    h = size(spec.h, index, values),
    r = size(spec.r, index, values),
  }
end

---@param name string
---@param effect hitscope.Effect?
---@param kinds string[]
---@param when string?
---@return table
local function role(name, effect, kinds, when)
  if effect then routine.effect(name, effect) end
  return { name = name, effect = effect, kinds = kinds, when = when }
end

---@param spec hitscope.Declaration
function declare.routine(spec)
  strict.fields(spec, ROUTINE_FIELDS, "hs.declare")
  if not spec.at then error("hs.declare needs `at`, the address where the test begins", 0) end
  if spec.hit and not routine.verdict_reading(spec.hit) then
    error("in hs.declare `hit` is a flag or a register; hs.routine can do more", 0)
  end
  local values = {}
  for _, line in ipairs(spec.where or {}) do
    values[tostring(line):match("[%w_]+") or ""] = true
  end
  local a, b = side(spec.a, values), side(spec.b, values)

  local choices, kinds, roles = {}, {}, {}
  kinds[1], choices.a = one_or_choice(spec.a.kind, name_of_kind, spec.a.index)
  kinds[2], choices.b = one_or_choice(spec.b.kind, name_of_kind, spec.b.index)
  local name
  name, choices.name = one_or_choice(spec.name or "routine", name_of_routine)
  for _, other in ipairs(spec.roles or {}) do
    strict.fields(other, ROLE_FIELDS, "a role")
    local its_kinds = { name_of_kind(other.a or spec.a.kind), name_of_kind(other.b or spec.b.kind) }
    roles[#roles + 1] = role(name_of_routine(other.name), other.effect, its_kinds, other.when)
  end
  roles[#roles + 1] = role(name, spec.effect, kinds, spec.when)

  local described = {
    at = site(spec.at),
    hit = spec.hit,
    hit_at = site(spec.hit_at),
    miss_at = site(spec.miss_at),
    delay = spec.delay or routine.delay,
    where = spec.where and spec.where[1] and spec.where,
    a = a,
    b = b,
    roles = roles,
  }
  host.declare({ routines = { described } }, choices, hooks.origin())
end

---@param addresses table<string, integer>
function declare.names(addresses)
  host.declare({ names = addresses }, {})
  for name, address in pairs(addresses) do
    names[name] = address
  end
end

---@param spec hitscope.Lookup
function declare.lookup(spec)
  strict.fields(spec, LOOKUP_FIELDS, "hs.lookup")
  local function sources(list)
    local all = {}
    for index, source in ipairs(list or {}) do
      all[index] = { at = site(source.at), ram = source.ram and address_of(source.ram), second = source.second }
    end
    return all
  end
  local described = {
    name = spec.name or "lookup",
    at = site(spec.at),
    register = spec.register or "a",
    w = spec.w,
    h = spec.h,
    solid = spec.solid,
    screen_x = spec.screen_x or "x",
    screen_y = spec.screen_y or "y",
    x = sources(spec.x),
    y = sources(spec.y),
  }
  host.declare({ lookups = { described } }, {})
end

---@param given (integer|string|hitscope.Coordinate)?
---@return table?
local function coordinate(given)
  if type(given) ~= "table" then return given and { byte = address_of(given) } end
  strict.fields(given, strict.set("byte scale fraction high copies"), "a coordinate of hs.player")
  local copies
  for index, copy in ipairs(given.copies or {}) do
    copies = copies or {}
    copies[index] = address_of(copy)
  end
  return {
    byte = address_of(given.byte),
    scale = given.scale,
    fraction = given.fraction and address_of(given.fraction),
    high = given.high and address_of(given.high),
    copies = copies,
  }
end

---@param spec hitscope.Player
---@return table
local function subject(spec)
  strict.fields(spec, strict.set("x y"), "hs.player")
  return { x = coordinate(spec.x), y = coordinate(spec.y) }
end

---@param spec hitscope.Player
function declare.player(spec) host.declare({ player = subject(spec) }, {}) end

---@param spec hitscope.Map
function declare.map(spec)
  strict.fields(spec, strict.set("from at register size player classes"), "hs.map")
  if type(spec.from) ~= "table" or not spec.from[1] or not spec.at or not spec.player then
    error("hs.map needs `from`, a list of places in the code, `at` and `player`", 0)
  end
  local from = {}
  for index, place in ipairs(spec.from) do
    from[index] = site(place)
  end
  local described = {
    from = from,
    at = site(spec.at),
    register = spec.register or "a",
    size = spec.size or 16,
    player = subject(spec.player),
    classes = spec.classes,
  }
  host.declare({ map = described }, {})
end

---@param spec hitscope.Harm
function declare.harm(spec)
  strict.fields(spec, HARM_FIELDS, "hs.harm")
  for sign in ("falls blinks taken not_taken"):gmatch("%S+") do
    local locate = (sign == "falls" or sign == "blinks") and address_of or site
    if spec[sign] then host.declare({ harms = { { [sign] = locate(spec[sign]) } } }, {}) end
  end
end

return declare
