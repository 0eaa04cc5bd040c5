-- Thwaite, a missile defence game.
-- crc32: F7D8766D
local hs = require "hitscope"
local ram = hs.ram

local BLAST_X, BLAST_Y, BLAST_SLOT, RADIUS_SQUARED = 0x0D, 0x0E, 0x0F, 0x0C
local MISSILE_X, MISSILE_Y, MISSILE_TYPE = 0x3E3, 0x40B, 0x497
local HEIGHT_BY_TYPE = 0xE61A

local blast = hs.kind { name = "explosion", color = "white" }
local missile = hs.kind { name = "missile", color = "red" }

-- An explosion is tested on every other frame. A missile is a point, and a balloon a line down from it.
-- The game compares squares of distances. A circle has a whole radius, so a few pixels of the rim hit unseen.
hs.routine {
  name = "explosions_vs_missiles",
  effect = "hurts_other",
  at = { prg = 0x1255 },
  hit_at = { prg = 0x1294 },
  miss_at = { prg = 0x1297 },
  shapes = function(cpu)
    local x, y, height = ram[MISSILE_X + cpu.x], ram[MISSILE_Y + cpu.x], ram[HEIGHT_BY_TYPE + ram[MISSILE_TYPE + cpu.x]]
    local radius = math.floor(math.sqrt(ram[RADIUS_SQUARED]) - 0.25)
    return blast:circle { id = ram[BLAST_SLOT], x = ram[BLAST_X], y = ram[BLAST_Y], r = radius },
      height == 0 and missile:point { id = cpu.x, x = x, y = y } or missile:line {
        id = cpu.x,
        x = x,
        y = y,
        x2 = x,
        y2 = y + height,
      }
  end,
}
