-- Arithmetic that every version of Lua has.
local floor, register = math.floor, machine.register

---@param address integer
local function byte(address) return machine.byte(address % 0x10000) end

---@param address integer
local function word(address) return byte(address) + 256 * byte(address + 1) end

---@param value integer
local function signed(value) return (value + 0x80) % 0x100 - 0x80 end

---@param value integer
local function signed_word(value) return (value + 0x8000) % 0x10000 - 0x8000 end

---@param value integer
local function root(value) return floor(math.sqrt(math.abs(value))) end

---@param value integer
local function on_screen(value) return (value + 4) % 256 - 4 end

---@param depth integer
local function caller(depth) return word(0x101 + register("s") + depth) end

---@param first integer
---@param second integer
local function band(first, second)
  local result, bit = 0, 1
  for _ = 1, 16 do
    if floor(first / bit) % 2 == 1 and floor(second / bit) % 2 == 1 then result = result + bit end
    bit = bit * 2
  end
  return result
end

-- Shapes.
---@param x integer
---@param y integer
---@param w integer
---@param h integer
local function box(x, y, w, h) return { x = x, y = y, w = w, h = h } end

---@param x integer
---@param y integer
---@param radius integer
---@param corners integer
local function round(x, y, radius, corners)
  return { x = x - radius, y = y - radius, w = 2 * radius + 1, h = 2 * radius + 1, radius = radius, corners = corners }
end

---@param shape table
local function middle(shape) return shape.x + floor(shape.w / 2), shape.y + floor(shape.h / 2) end

---@param a table
---@param b table
local function overlap(a, b) return a.x < b.x + b.w and b.x < a.x + a.w and a.y < b.y + b.h and b.y < a.y + a.h end

---@param shape table
---@param color integer
local function draw_shape(shape, color)
  if shape.w < 1 or shape.h < 1 then return end
  if not shape.radius then return machine.box(shape.x, shape.y, shape.w, shape.h, color, 50) end
  local x, y = middle(shape)
  local function corner(nth)
    local angle = 2 * math.pi * nth / shape.corners
    return x + floor(shape.radius * math.cos(angle) + 0.5), y + floor(shape.radius * math.sin(angle) + 0.5)
  end
  for nth = 1, shape.corners do
    local from_x, from_y = corner(nth - 1)
    local to_x, to_y = corner(nth)
    machine.line(from_x, from_y, to_x, to_y, color, 255)
  end
end

-- Hooks. A place is an address, and for code in a bank also the bytes that must be there.
local callbacks, unhooked = {}, {}

---@param place integer[]
local function is_at(place)
  for index = 2, #place do
    if byte(place[1] + index - 2) ~= place[index] then return false end
  end
  return true
end

---@param place integer[]
---@param callback function
local function hook(place, callback)
  local address = place[1]
  if not callbacks[address] then
    callbacks[address] = {}
    unhooked[#unhooked + 1] = address
  end
  table.insert(callbacks[address], { place = place, callback = callback })
end

-- An emulator may not like a new hook from within another, so they are set between frames.
local function set_hooks()
  for _, address in ipairs(unhooked) do
    machine.on_exec(address, function()
      for _, entry in ipairs(callbacks[address]) do
        if is_at(entry.place) then entry.callback() end
      end
    end)
  end
  unhooked = {}
end

-- A test belongs to the picture after the next upload of sprites.
local pending, shown, unprinted, frames_waited = {}, {}, {}, 0

---@param name string
---@param a table
---@param b table
---@param first_kind string
---@param second_kind string
---@param hit boolean
local function record(name, a, b, first_kind, second_kind, hit)
  local test = { name = name, a = a, b = b, kinds = { first_kind, second_kind }, hit = hit }
  pending[#pending + 1] = test
  if PRINT_TESTS then unprinted[#unprinted + 1] = test end
  return test
end

local function show_pending()
  shown, pending, frames_waited = pending, {}, 0
end

-- `test` gives the name, the two shapes and their kinds. The verdict is read at `hit_at` and `miss_at`, or else
-- by `is_hit` when the subroutine returns.
---@param spec table
local function routine(spec)
  local open, returns = nil, {}
  local function conclude(hit)
    if open then open.hit = hit end
    open = nil
  end
  if spec.hit_at then hook(spec.hit_at, function() conclude(true) end) end
  if spec.miss_at then hook(spec.miss_at, function() conclude(false) end) end
  hook(spec.at, function()
    local name, a, b, first_kind, second_kind = spec.test({})
    open = name and record(name, a, b, first_kind, second_kind, not spec.hit_at and (spec.miss_at or overlap(a, b)))
    local address = spec.is_hit and caller(0) + 1
    if address and not returns[address] then
      returns[address] = true
      hook({ address }, function() conclude(spec.is_hit()) end)
    end
  end)
end

-- A point against a tile. The point is caught just before the game drops its low bits, and two points take turns.
---@param spec table
local function lookup(spec)
  local points, turn = { { x = 0, y = 0 }, { x = 0, y = 0 } }, 1
  for _, axis in ipairs { "x", "y" } do
    for _, source in ipairs(spec[axis]) do
      hook(source.at, function()
        points[2][axis], turn = source.ram and byte(source.ram) or register("a"), 1
        if not source.second then points[1][axis] = points[2][axis] end
      end)
    end
  end
  hook(spec.at, function()
    local point, tile, is_solid = points[turn], register(spec.register), false
    turn = 3 - turn
    for _, run in ipairs(spec.solid) do
      is_solid = is_solid or tile >= run[1] and tile <= run[2]
    end
    local x, y = spec.on_screen(point)
    local cell = box(x - point.x % spec.w, y - point.y % spec.h, spec.w, spec.h)
    record(spec.name, box(x, y, 1, 1), cell, "feeler", "tile", is_solid)
  end)
end

local function print_tests()
  for _, test in ipairs(unprinted) do
    local a, b = test.a, test.b
    local shapes = ("%d,%d,%d,%d %d,%d,%d,%d"):format(a.x, a.y, a.w, a.h, b.x, b.y, b.w, b.h)
    machine.print(("%d %s %s %s"):format(machine.frame(), shapes, test.hit and "hit" or "miss", test.name))
  end
  unprinted = {}
end

---@param test table
local function draw_test(test)
  local x, y = middle(test.a)
  local x2, y2 = middle(test.b)
  local color = COLORS[test.kinds[1]]
  if SHOW_LINKS then machine.line(x, y, x2, y2, test.hit and HIT_COLOR or color, test.hit and 255 or 100) end
  for index, shape in ipairs { test.a, test.b } do
    draw_shape(shape, COLORS[test.kinds[index]])
    if test.hit then machine.box(shape.x - 2, shape.y - 2, shape.w + 4, shape.h + 4, HIT_COLOR, 0) end
  end
end

local function start()
  set_hooks()
  machine.on_write(0x4014, show_pending)
  machine.on_frame_end(function()
    set_hooks()
    print_tests()
    frames_waited = frames_waited + 1
    if frames_waited > 6 then show_pending() end
    for _, test in ipairs(shown) do
      draw_test(test)
    end
  end)
end
