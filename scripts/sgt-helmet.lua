-- Sgt. Helmet Training Day, a run-and-gun in compiled C.
-- crc32: BA1BEFD1
local hs = require "hitscope"
local ram, word = hs.ram, hs.word

-- Both routines take their arguments on the C stack, last one first.
local C_STACK = 0xB7
local INDEX, INNER_INDEX = 0x29, 0x2A
local ITEM_CALL = 0xB8D0 -- The return address that the test for an item leaves on the CPU's stack.
local SPRITE_DROP = 8 -- Sprites are drawn this far below their positions.

local player = hs.kind { name = "player", color = "blue", layer = 1 }
local shot = hs.kind { name = "shot", color = "white" }
local enemy = hs.kind { name = "enemy", color = "red" }
local item = hs.kind { name = "item", color = "green" }

-- Two corners within 8 pixels of each other: as boxes, the middles of two 16×16 sprites.
hs.routine {
  name = "player_vs_enemies",
  effect = "hurts",
  at = { prg = 0x18AF },
  hit = "a",
  shapes = function()
    local at = word(C_STACK)
    return player:box { id = 0, x = ram[at + 3] + 4, y = ram[at + 2] + 4 + SPRITE_DROP, w = 9, h = 9 },
      enemy:box { id = ram[INDEX], x = ram[at + 1] + 4, y = ram[at] + 4 + SPRITE_DROP, w = 9, h = 9 }
  end,
}

hs.routine {
  at = { prg = 0x1832 },
  hit = "a",
  shapes = function(cpu)
    local at = word(C_STACK)
    local x, y, left, top = word(at + 6), word(at + 4) + SPRITE_DROP, word(at + 2), word(at) + SPRITE_DROP
    if word(0x101 + cpu.s) == ITEM_CALL then
      return player:point { id = 0, x = x, y = y }, item:box { id = 0, x = left, y = top, w = 16, h = 16 }, "pick_up"
    end
    return shot:point { id = ram[INDEX], x = x, y = y },
      enemy:box { id = ram[INNER_INDEX], x = left, y = top, w = 16, h = 16 },
      "shots_vs_enemies"
  end,
}
hs.effect("pick_up", "collects")
hs.effect("shots_vs_enemies", "hurts_other")

-- The room is 16×12 cells, each a set of flags.
local MAP, MAP_TOP, MAP_ROWS = 0x3D0, SPRITE_DROP, 12
local KILLS, SOLID = 1, 8

hs.terrain {
  active_at = { prg = 0x178A },
  camera = function() return 0, -MAP_TOP end,
  at = function(x, y)
    local row = y // 16
    if row < 0 or row >= MAP_ROWS then return nil end
    local flags = ram[MAP + row * 16 + x // 16]
    if flags & SOLID ~= 0 then return "solid" end
    return flags & KILLS ~= 0 and "hazard"
  end,
}
