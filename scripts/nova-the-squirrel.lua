-- Nova the Squirrel, a platformer with projectiles.
-- crc32: 54FB2AE9
-- crc32: FB5F3C36
local hs = require "hitscope"
local ram = hs.ram

-- Of each revision: the PRG offsets of the test of two boxes and of the map's lookup, and the address that hurts Nova.
local REVISIONS = {
  [0x54FB2AE9] = { touch = 0x3D79F, lookup = 0x3D946, hurt_player = 0xD789 },
  [0xFB5F3C36] = { touch = 0x3D94F, lookup = 0x3DAF6, hurt_player = 0xD939 },
}
local revision = REVISIONS[hs.game().crc32] or REVISIONS[0x54FB2AE9]

-- The routine takes two boxes on screen. It runs only for objects that are within a few tiles of each other.
local TOP, LEFT, WIDTH, HEIGHT = 0xB5, 0xB7, 0xB9, 0xBB -- The second box's follow each.

local enemy = hs.kind { name = "enemy", color = "red" }
local ours = hs.kind { name = "player_or_shot", color = "blue", layer = 1 }

---@param kind hitscope.Kind
---@param side integer
---@param id integer
local function box(kind, side, id)
  return kind:box { id = id, x = ram[LEFT + side], y = ram[TOP + side], w = ram[WIDTH + side], h = ram[HEIGHT + side] }
end

--- Many objects call the test, and those that hurt go on with `bcc`, then `jsr` or `jmp` to the routine that hurts.
---@param cpu hitscope.Cpu
---@return string?
local function name_of_call(cpu)
  local BCC, JSR, JMP = 0x90, 0x20, 0x4C
  local PLAYER_WIDTH, PLAYER_HEIGHT = 8, 24

  if ram[WIDTH + 1] ~= PLAYER_WIDTH or ram[HEIGHT + 1] ~= PLAYER_HEIGHT then return "shot_vs_enemy" end
  local after_call = hs.word(0x101 + cpu.s) + 1
  local goes_on = ram[after_call] == BCC and (ram[after_call + 2] == JSR or ram[after_call + 2] == JMP)
  if goes_on and hs.word(after_call + 3) == revision.hurt_player then return "player_vs_enemy" end
end

hs.routine {
  name = "touch",
  at = { prg = revision.touch },
  hit = "carry",
  shapes = function(cpu) return box(ours, 1, 0), box(enemy, 0, cpu.x), name_of_call(cpu) end,
}
hs.effect("player_vs_enemy", "hurts")
hs.effect("shot_vs_enemy", "hurts_other")

-- The level is kept by columns of 16 blocks, and the scroll in sixteenths of a pixel.
local MAP, FLAGS_BY_BLOCK, SCROLL = 0x6000, 0x7000, 0x1F
local SOLID, PLATFORM, BEHAVIOUR = 0x80, 0x40, 0x1F
local CLASS_BY_BEHAVIOUR = { [2] = "water", [9] = "hazard" }
local SPIKES = 10

hs.terrain {
  active_at = { prg = revision.lookup },
  camera = function() return hs.word(SCROLL) // 16, 0 end,
  at = function(x, y)
    local block = ram[MAP + x // 16 % 256 * 16 + y // 16]
    local flags = ram[FLAGS_BY_BLOCK + block]
    if block == SPIKES then return "hazard" end
    if flags & SOLID ~= 0 then return "solid" end
    if flags & PLATFORM ~= 0 then return "platform" end
    return CLASS_BY_BEHAVIOUR[flags & BEHAVIOUR]
  end,
}
