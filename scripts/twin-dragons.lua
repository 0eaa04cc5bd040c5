-- Twin Dragons.
-- crc32: 2CDC974C
local hs = require "hitscope"
local ram, word = hs.ram, hs.word

-- Each box is worked out beforehand: top, bottom, then 16-bit left and right, all included.
local OTHER, OURS = 0x5D, 0x63
local OUR_SLOT, CAMERA = 0x4E, 0x77
local TYPES, FAMILY, ITEM = 0x300, 0xE0, 0x80
local PLAYER_CALL, SHOT_CALL = 0xEB6C, 0xEBEB -- The return addresses that they leave on the stack.

local player = hs.kind { name = "player", color = "blue", layer = 1, world = true }
local shot = hs.kind { name = "shot", color = "white", world = true }
local thing = hs.kind { name = "enemy_or_item", color = "red", world = true }

hs.camera(function() return word(CAMERA), 0 end)

---@param kind hitscope.Kind
---@param at integer
---@param id integer
local function box(kind, at, id)
  return kind:box { id = id, top = ram[at], bottom = ram[at + 1], left = word(at + 2), right = word(at + 4) }
end

---@param cpu hitscope.Cpu
---@return string?
local function name_of_call(cpu)
  local caller = word(0x101 + cpu.s)
  if caller == SHOT_CALL then return "shots_vs_enemies" end
  if caller ~= PLAYER_CALL then return nil end
  return ram[TYPES + cpu.x] & FAMILY == ITEM and "player_vs_items" or "player_vs_enemies"
end

hs.routine {
  name = "boxes",
  at = { prg = 0x3EC4C },
  shapes = function(cpu)
    local slot = ram[OUR_SLOT]
    return box(slot == 0 and player or shot, OURS, slot), box(thing, OTHER, cpu.x), name_of_call(cpu)
  end,
  hit = "carry",
}
hs.effect("player_vs_enemies", "hurts")
hs.effect("player_vs_items", "collects")
hs.effect("shots_vs_enemies", "hurts_other")

-- The map is packed in ROM, so the game's own lookup reads it.
local LOOKUP, LOOKUP_X, LOOKUP_PAGE, LOOKUP_Y = 0xE6FA, 0x5A, 0x5B, 0x5C

hs.terrain {
  active_at = { prg = 0x3E6FA },
  classes = { [1] = "solid", [2] = "platform", [3] = "hazard", [4] = "hazard", [7] = "solid" },
  at = function(x, y)
    local cpu = hs.call { at = LOOKUP, ram = { [LOOKUP_X] = x % 256, [LOOKUP_PAGE] = x // 256, [LOOKUP_Y] = y } }
    return cpu and cpu.a
  end,
}
