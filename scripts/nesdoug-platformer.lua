-- The platformer of nesdoug's tutorial (26_Full_Game).
-- crc32: DFD18439
local hs = require "hitscope"
local ram = hs.ram

-- check_collision takes two pointers, each to x, y, width, height on screen. Touching counts, so a box is 1 larger.
local FIRST, SECOND = 0x1E, 0x20
local LOOP_INDEX = 0x49

local player = hs.kind { name = "player", color = "blue", layer = 1 }
local thing = hs.kind { name = "enemy_or_coin", color = "red" }

---@param kind hitscope.Kind
---@param pointer integer
---@param id integer
local function box(kind, pointer, id)
  local at = hs.word(pointer)
  return kind:box { id = id, x = ram[at], y = ram[at + 1], w = ram[at + 2] + 1, h = ram[at + 3] + 1 }
end

hs.routine {
  name = "check_collision",
  at = { prg = 0x0780 },
  shapes = function() return box(player, SECOND, 0), box(thing, FIRST, ram[LOOP_INDEX]) end,
  hit = "a",
}
