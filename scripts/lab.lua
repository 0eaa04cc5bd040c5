-- The collision lab. Its labels come from roms-test/lab/lab.lbl, and its true values are in rooms.s there.
-- crc32: E86F30DE
local hs = require "hitscope"
local ram, bytes = hs.ram, hs.bytes

local BOX_A, BOX_B = hs.address "a_x", hs.address "b_x" -- x, y, width, height, kind, id
local ROOM, SCROLL = hs.address "room", hs.address "scroll"
local ROOMS = {
  [0] = "fair",
  "tiny_box",
  "whip",
  "sequence",
  "interleaved",
  "line",
  "pools",
  "tunnel",
  "wrong_box",
  "unavoidable",
  "stances",
  "crowd",
  "bricks",
  "pixels",
}

local function mover(xs, ys)
  return function(id, dx, dy)
    local x, y = hs.address(xs) + id, hs.address(ys) + id
    ram[x], ram[y] = ram[x] + dx, ram[y] + dy
  end
end

local move_enemy = mover("enemy_x", "enemy_y")
local player = hs.kind { name = "player", color = "blue", layer = 1, move = mover("player_x", "player_y") }
local shot = hs.kind { name = "shot", color = "white", move = mover("shot_x", "shot_y") }
local brick = hs.kind { name = "brick", color = "orange" }
local KINDS = { [0] = player, shot }
for _, name in ipairs { "whip", "slash", "grenade", "blade", "magic" } do
  KINDS[#KINDS + 1] = hs.kind { name = name, color = "green" }
end
for _, name in ipairs { "enemy", "hazard", "stone", "laser" } do
  KINDS[#KINDS + 1] = hs.kind { name = name, color = "red", move = move_enemy }
end

---@param at integer
---@return hitscope.Shape
local function box(at)
  local x, y, w, h, kind, id = bytes(at, 6)
  if w == 1 and h == 1 then return KINDS[kind]:point { id = id, x = x, y = y } end
  return KINDS[kind]:box { id = id, x = x, y = y, w = w, h = h }
end

---@param at integer
---@return hitscope.DeclaredSide
local function side(at)
  local kind = { by = at + 4, choices = KINDS }
  return { x = at, y = at + 1, w = { at + 2 }, h = { at + 3 }, kind = kind, id = { at + 5 } }
end

-- The rooms share two routines. Naming each test after its room keeps their findings apart.
for _, direction in ipairs { "attack", "damage" } do
  local names = {}
  for index = 0, #ROOMS do
    names[index] = ROOMS[index] .. "_" .. direction
  end
  hs.declare {
    name = { by = ROOM, choices = names },
    effect = direction == "damage" and "hurts" or "hurts_other",
    at = "test_" .. direction,
    a = side(BOX_A),
    b = side(BOX_B),
    hit = "carry",
  }
end

hs.routine {
  name = "line_attack",
  at = "test_line",
  effect = "hurts_other",
  shapes = function()
    local x, y = ram[BOX_A], ram[BOX_A + 1]
    return KINDS[ram[BOX_A + 4]]:line { id = 0, x = x, y = y, x2 = x + ram[BOX_A + 2] - 1, y2 = y }, box(BOX_B)
  end,
  hit = "carry",
}

hs.routine {
  name = "bricks_attack",
  at = "test_tile",
  effect = "hurts_other",
  shapes = function()
    local x, y = ram[BOX_A], ram[BOX_A + 1]
    local column, row = (x + ram[SCROLL]) // 8, y // 8
    return shot:point { id = ram[BOX_A + 5], x = x, y = y },
      brick:tile { id = row * 32 + column, x = column * 8 - ram[SCROLL], y = row * 8, w = 8, h = 8 }
  end,
  hit = "carry",
}

local WALL, WALL_COLUMN, WALL_COLUMNS, WALL_TOP, WALL_BOTTOM = hs.address "wall", 20, 4, 8, 23
hs.terrain {
  size = 8,
  active = function() return ROOMS[ram[ROOM]] == "bricks" end,
  camera = function() return ram[SCROLL], 0 end,
  at = function(x, y)
    local column, row = x % 256 // 8 - WALL_COLUMN, y // 8
    local is_in_wall = column >= 0 and column < WALL_COLUMNS and row >= WALL_TOP and row <= WALL_BOTTOM
    return is_in_wall and ram[WALL + row * WALL_COLUMNS + column] ~= 0
  end,
}

local function in_pixel_room() return ROOMS[ram[ROOM]] == "pixels" end
hs.sprite_zero(player, brick, in_pixel_room)
hs.effect("sprite_zero", "hurts")
hs.on_frame(function()
  if in_pixel_room() then hs.show(player:sprite(0), 0) end
end)
