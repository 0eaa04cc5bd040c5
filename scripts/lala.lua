-- Lala the Magical, a scrolling platformer in compiled C.
-- crc32: FD6C31AF
local hs = require "hitscope"
local ram, word = hs.ram, hs.word

local PLAYER_X, PLAYER_Y, CAMERA = 0x86, 0x8A, 0x48
local ENEMY_X, ENEMY_YS, ENEMY_INDEX = 0x3F, 0x52, 0x32 -- The x is that of the enemy whose turn it is.

local player = hs.kind { name = "player", color = "blue", layer = 1, world = true }
local enemy = hs.kind { name = "enemy", color = "red", world = true }

hs.camera(function() return word(CAMERA), 0 end)

hs.routine {
  name = "player_vs_enemies",
  effect = "hurts",
  at = { prg = 0xB38B },
  hit_at = { prg = 0xB3E3 },
  miss_at = { prg = 0xB3E7 },
  shapes = function()
    local slot = ram[ENEMY_INDEX]
    return player:box { id = 0, x = word(PLAYER_X), y = ram[PLAYER_Y], w = 5, h = 13 },
      enemy:box { id = slot, x = word(ENEMY_X), y = ram[ENEMY_YS + slot], w = 13, h = 13 }
  end,
}

-- The map is a ring of 32 columns, below the status bar. A table in ROM gives each tile's flags.
local MAP, MAP_TOP_ROW, MAP_ROWS, FLAGS_BY_TILE = 0x3B4, 2, 12, 0xD8A2
local KILLS, QUICKSAND, PLATFORM, SOLID = 1, 2, 4, 8

hs.terrain {
  active_at = { prg = 0x9A34 },
  at = function(x, y)
    local row = y // 16 - MAP_TOP_ROW
    if row < 0 or row >= MAP_ROWS then return nil end
    local flags = ram[FLAGS_BY_TILE + ram[MAP + row * 32 + x // 16 % 32]]
    if flags & SOLID ~= 0 then return "solid" end
    if flags & KILLS ~= 0 then return "hazard" end
    if flags & QUICKSAND ~= 0 then return "quicksand" end
    return flags & PLATFORM ~= 0 and "platform"
  end,
}
