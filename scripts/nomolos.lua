-- Nomolos: Storming the Catsle.
-- crc32: 222B13A0
local hs = require "hitscope"
local ram, word = hs.ram, hs.word

-- Both boxes arrive with the camera taken off, as signed 16-bit corners and 8-bit sizes.
local ENEMY_X, ENEMY_Y, ENEMY_W, ENEMY_H = 0x2A, 0x2C, 0x1E, 0x1F
local HERO_X, HERO_Y, HERO_W, HERO_H = 0x2E, 0x30, 0x20, 0x21

local player = hs.kind { name = "player", color = "blue", layer = 1, world = true }
local enemy = hs.kind { name = "enemy", color = "red", world = true }

-- Each kind of object calls one routine for Nomolos's own box, and that calls the test. These are return addresses.
local HERO_CALL = 0xC6BC
local NAME_BY_CALLER = { [0x94B4] = "player_vs_enemies", [0x96A6] = "player_vs_enemies", [0x8735] = "player_vs_items" }

hs.routine {
  name = "rectangles",
  at = { prg = 0x7CEB2 },
  -- The second box is Nomolos or his sword. The first includes its far edges, and the second does not.
  shapes = function(cpu)
    local w, h = ram[HERO_W], ram[HERO_H]
    local name = word(0x101 + cpu.s) == HERO_CALL and NAME_BY_CALLER[word(0x103 + cpu.s)] or nil
    return player:box { id = 0, x = word(HERO_X), y = word(HERO_Y), w = w, h = h },
      enemy:box { id = cpu.x, x = word(ENEMY_X), y = word(ENEMY_Y), w = ram[ENEMY_W] + 1, h = ram[ENEMY_H] + 1 },
      name
  end,
  hit = "zero",
}
hs.effect("player_vs_enemies", "hurts")
hs.effect("player_vs_items", "collects")
