-- Blade Buster.
-- crc32: 3F9524EC
--
-- The game compares centres, and keeps one reach per pair: the sum of two half-sizes. How much of it is the
-- shot's or the player's is this script's choice; the gaps are the game's.
local hs = require "hitscope"
local ram = hs.ram

local REACH_X, REACH_Y, TARGET_X, TARGET_Y = 0xA0, 0xA1, 0xA2, 0xA3
local SHOT_X, SHOT_Y = 0x61A7, 0x61E3
local PLAYER_X, PLAYER_Y = 0x610A, 0x610D
local ENEMY_X, ENEMY_Y = 0x6372, 0x63D2
local SCROLL, TILES = 0x049F, 0x0600
local SHOT_HALF, PLAYER_HALF = 4, 1

local function mover(xs, ys)
  return function(id, dx, dy)
    ram[xs + id], ram[ys + id] = ram[xs + id] + dx, ram[ys + id] + dy
  end
end

local player = hs.kind { name = "player", color = "blue", layer = 1, move = mover(PLAYER_X, PLAYER_Y) }
local shot = hs.kind { name = "shot", color = "white", move = mover(SHOT_X, SHOT_Y) }
local enemy = hs.kind { name = "enemy", color = "red", move = mover(ENEMY_X, ENEMY_Y) }
local scenery = hs.kind { name = "scenery", color = "orange" }

-- The mover is the object in slot Y, and the target the enemy or bullet in slot X.
local function pair(kind, xs, ys, half)
  return function(cpu)
    local rx, ry = math.min(half, ram[REACH_X] // 2), math.min(half, ram[REACH_Y] // 2)
    return kind:box { id = cpu.y, cx = ram[xs + cpu.y], cy = ram[ys + cpu.y], w = 2 * rx + 1, h = 2 * ry + 1 },
      enemy:box { id = cpu.x, cx = ram[TARGET_X], cy = ram[TARGET_Y], rx = ram[REACH_X] - rx, ry = ram[REACH_Y] - ry }
  end
end

hs.routine {
  name = "shots_vs_enemies",
  effect = "hurts_other",
  at = { prg = 0x604F },
  hit_at = { prg = 0x6078 },
  miss_at = { prg = 0x6088 },
  shapes = pair(shot, SHOT_X, SHOT_Y, SHOT_HALF),
}

-- Two copies of one loop. Each takes odd slots on one frame and even slots on the next.
-- Only the first marks the player.
hs.routine {
  name = "player_vs_enemies",
  effect = "hurts",
  at = { prg = 0x60B9 },
  hit_at = { prg = 0x60E2 },
  miss_at = { prg = 0x60F2 },
  shapes = pair(player, PLAYER_X, PLAYER_Y, PLAYER_HALF),
}

hs.routine {
  name = "player_vs_items",
  effect = "collects",
  at = { prg = 0x6123 },
  hit_at = { prg = 0x614C },
  miss_at = { prg = 0x6154 },
  shapes = pair(player, PLAYER_X, PLAYER_Y, PLAYER_HALF),
}

-- Y is the shot's cell in a scrolling map of 16×16 tiles. Anything but 0 there is hit.
hs.on_exec({ prg = 0x0855 }, function(cpu)
  local x, y = ram[SHOT_X + cpu.x], ram[SHOT_Y + cpu.x]
  local top = y - (y - ram[SCROLL]) % 16
  hs.test(
    shot:point { id = cpu.x, x = x, y = y },
    scenery:tile { id = cpu.y, x = x & 0xF0, y = top, w = 16, h = 16 },
    ram[TILES + cpu.y] ~= 0,
    "shots_vs_scenery"
  )
end)

local MAP_TOP, MAP_BOTTOM = 8, 199

hs.terrain {
  active_at = { prg = 0x0855 },
  camera = function() return 0, -ram[SCROLL] end,
  at = function(x, y)
    local screen_y = y + ram[SCROLL]
    if screen_y < MAP_TOP or screen_y > MAP_BOTTOM then return nil end
    return ram[TILES + y % 256 // 16 * 16 + x // 16] ~= 0 and "target"
  end,
}
