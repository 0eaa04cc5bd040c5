-- The platformer of nesdoug's tutorial (26_Full_Game).
-- crc32: DFD18439
local hs = require "hitscope"
local ram = hs.ram

-- check_collision takes two pointers, each to x, y, width, height on screen. Touching counts, so a box is 1 larger.
local FIRST, SECOND = 0x1E, 0x20
local LOOP_INDEX = 0x49
local NAME_BY_CALLER = { [0x9CAA] = "player_vs_enemies", [0x9C4D] = "player_vs_coins" }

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
  shapes = function(cpu)
    local caller = hs.word(0x101 + cpu.s)
    return box(player, SECOND, 0), box(thing, FIRST, ram[LOOP_INDEX]), NAME_BY_CALLER[caller]
  end,
  hit = "a",
}
hs.effect("player_vs_enemies", "hurts")
hs.effect("player_vs_coins", "collects")

-- Even and odd rooms have a map each. A table in ROM gives each tile's flags.
local MAPS, FLAGS_BY_TILE = { [0] = 0x308, [1] = 0x3F8 }, 0xAB7D
local SOLID, PLATFORM = 0x40, 0x80
local SCROLL, MODE, PLAYING, PAUSED = 0x4D, 0x5A, 1, 2

hs.terrain {
  active = function() return ram[MODE] == PLAYING or ram[MODE] == PAUSED end,
  camera = function() return hs.word(SCROLL), 0 end,
  at = function(x, y)
    local map = MAPS[x // 256 % 2]
    local flags = ram[FLAGS_BY_TILE + ram[map + y // 16 * 16 + x % 256 // 16]]
    if flags & SOLID ~= 0 then return "solid" end
    return flags & PLATFORM ~= 0 and "platform"
  end,
}
