-- Kinds of object and their shapes. A shape is the list of numbers that the `test` primitive takes:
-- kind and form, id, then four coordinates.
local host, use = ...
local strict, color = use "strict", use "native.color"

local BOX, TILE, POINT, LINE, CIRCLE, POLYGON = 0, 1, 2, 3, 4, 5
local KIND_FIELDS = strict.set("name color layer category mask group world wrap move")
local BOX_FIELDS = strict.set("id x y w h left top right bottom cx cy rx ry")
local FORM_FIELDS = {
  [BOX] = BOX_FIELDS,
  [TILE] = BOX_FIELDS,
  [POINT] = strict.set("id x y"),
  [LINE] = strict.set("id x y x2 y2"),
  [CIRCLE] = strict.set("id x y r"),
  [POLYGON] = strict.set("id points"),
}
-- Checking field names is slow, and a typo shows at once.
local CHECKED_SHAPES = 64

local kinds = {}
local methods = {}
local declared = {}
local Kind = { __index = strict.library(methods, "a kind") }

---@type fun(): integer, integer?
kinds.camera = function() return 0, 0 end

function methods:set(changes)
  strict.fields(changes, KIND_FIELDS, "hs.kind")
  local spec = self.spec
  for name, value in pairs(changes) do
    spec[name] = value
  end
  self.placed = spec.world or spec.wrap or false
  host.set_kind(
    self.code // 8,
    color.parse(spec.color),
    spec.layer or 0,
    spec.category or 1,
    spec.mask or 0xFFFF,
    spec.group or 0,
    spec.move ~= nil
  )
  return self
end

function kinds.new(spec)
  strict.fields(spec, KIND_FIELDS, "hs.kind")
  if type(spec.name) ~= "string" then error("hs.kind needs a `name`", 0) end
  local code = host.intern(spec.name) * 8
  local kind = { name = spec.name, code = code, spec = {}, placed = false, unchecked = CHECKED_SHAPES }
  host.on_event("drag", function(name, id, dx, dy)
    if name == spec.name and kind.spec.move then kind.spec.move(id, dx, dy) end
  end)
  setmetatable(kind, Kind)
  local is_name_alone = next(spec, (next(spec))) == nil
  if declared[spec.name] and is_name_alone then return kind end
  declared[spec.name] = true
  return kind:set(spec)
end

---@return number, number
local function to_screen(kind, x, y)
  if not kind.placed then return x, y end
  if kind.spec.world then
    local left, top = kinds.camera()
    x, y = (x - left + 0x8000) % 0x10000 - 0x8000, (y - (top or 0) + 0x8000) % 0x10000 - 0x8000
  end
  if kind.spec.wrap then return x % 256, y % 256 end
  return x, y
end

local function check(kind, form, fields, complete, wanted)
  if type(kind) ~= "table" or not fields then error("call a kind's shapes with a colon: kind:box { ... }", 0) end
  kind.unchecked = kind.unchecked - 1
  strict.fields(fields, FORM_FIELDS[form], "this shape")
  if not complete then error(("a shape of `%s` needs %s"):format(kind.name, wanted), 0) end
end

local function corner_and_size(kind, form, fields)
  local x, y, w, h = fields.x or fields.left, fields.y or fields.top, fields.w, fields.h
  if not (x and y and w and h) then
    w = w or fields.rx and fields.rx * 2 or x and fields.right and fields.right - x + 1
    h = h or fields.ry and fields.ry * 2 or y and fields.bottom and fields.bottom - y + 1
    x, y = x or w and fields.cx and fields.cx - w // 2, y or h and fields.cy and fields.cy - h // 2
    if w and h and kind.spec.wrap then
      w, h = w % 256, h % 256
    end
  end
  if kind.unchecked > 0 or not (x and y and w and h) then
    check(kind, form, fields, x and y and w and h, "x, y, w, h; or left, top, right, bottom; or cx, cy and a size")
  end
  return x, y, w, h
end

local function rectangle(form)
  return function(kind, fields)
    if not fields then check(kind, form) end
    local x, y, w, h = fields.x, fields.y, fields.w, fields.h
    if not (x and y and w and h and kind.unchecked <= 0) then
      x, y, w, h = corner_and_size(kind, form, fields)
    end
    if kind.placed then
      x, y = to_screen(kind, x, y)
    end
    return { kind.code + form, fields.id, x, y, w, h }
  end
end

methods.box, methods.tile = rectangle(BOX), rectangle(TILE)

function methods:point(fields)
  if not fields or self.unchecked > 0 or not (fields.x and fields.y) then
    check(self, POINT, fields, fields and fields.x and fields.y, "x and y")
  end
  local x, y = to_screen(self, fields.x, fields.y)
  return { self.code + POINT, fields.id, x, y, 0, 0 }
end

function methods:line(fields)
  check(self, LINE, fields, fields and fields.x and fields.y and fields.x2 and fields.y2, "x, y, x2 and y2")
  local x, y = to_screen(self, fields.x, fields.y)
  return { self.code + LINE, fields.id, x, y, x + fields.x2 - fields.x, y + fields.y2 - fields.y }
end

function methods:circle(fields)
  check(self, CIRCLE, fields, fields and fields.x and fields.y and fields.r, "x, y and r")
  local x, y = to_screen(self, fields.x, fields.y)
  return { self.code + CIRCLE, fields.id, x, y, fields.r, 0 }
end

function methods:polygon(fields)
  check(self, POLYGON, fields, fields and fields.points, "points = { {x, y}, ... }")
  local flat = {}
  for index, point in ipairs(fields.points) do
    flat[index * 2 - 1], flat[index * 2] = to_screen(self, point[1], point[2])
  end
  return { self.code + POLYGON, fields.id, flat, 0, 0, 0 }
end

function methods:sprite(index)
  local function byte(offset) return host.read(host.memories.oam, index * 4 + offset) end
  return { self.code + BOX, index, byte(3), byte(0) + 1, 8, host.ppu().control & 0x20 ~= 0 and 16 or 8 }
end

return kinds
