-- Alter Ego, a puzzle platformer.
-- crc32: B84035A7
local hs = require "hitscope"
local ram = hs.ram

local PLAYER_X, PLAYER_Y = 0x619, 0x61A
local ENEMY_X, ENEMY_Y, ENEMY_INDEX = 0x63A, 0x642, 0x6AB

local player = hs.kind { name = "player", color = "blue", layer = 1 }
local enemy = hs.kind { name = "enemy", color = "red" }

-- Only an enemy's top left corner hurts, and only on every other frame.
hs.routine {
  name = "player_vs_enemies",
  effect = "hurts",
  at = { prg = 0x2401 },
  hit_at = { prg = 0x2445 },
  miss_at = { prg = 0x244A },
  a = hs.objects { kind = player, x = PLAYER_X, y = PLAYER_Y, w = 8, h = 8 },
  b = hs.objects { kind = enemy, x = ENEMY_X, y = ENEMY_Y, index = function() return ram[ENEMY_INDEX] end },
}

-- The map is 32×20 cells of 8 pixels, below the status bar. Each cell is a set of flags.
local MAP, MAP_TOP, MAP_ROWS = 0x399, 48, 20
local WALL, LADDER, WATER = 0x01, 0x02, 0x20

hs.terrain {
  size = 8,
  active_at = { prg = 0x0AB9 },
  at = function(x, y)
    local row = (y - MAP_TOP) // 8
    if row < 0 or row >= MAP_ROWS then return nil end
    local flags = ram[MAP + row * 32 + x // 8]
    if flags & WATER ~= 0 then return "hazard" end
    if flags & LADDER ~= 0 then return "ladder" end
    return flags & WALL ~= 0
  end,
}
