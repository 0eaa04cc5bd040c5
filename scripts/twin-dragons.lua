-- Twin Dragons.
-- crc32: 2CDC974C
local hs = require "hitscope"
local ram, word = hs.ram, hs.word

-- Each box is worked out beforehand: top, bottom, then 16-bit left and right, all included.
local OTHER, OURS = 0x5D, 0x63
local OUR_SLOT, CAMERA = 0x4E, 0x77

local player = hs.kind { name = "player", color = "blue", layer = 1, world = true }
local shot = hs.kind { name = "shot", color = "white", world = true }
local thing = hs.kind { name = "enemy_or_item", color = "red", world = true }

-- Only the camera's low byte is known, so its page is taken from the dragon or shot, which is always in view.
hs.camera(function()
  local left = word(OURS + 2)
  return left - ((left - ram[CAMERA] + 8) % 256 - 8), 0
end)

---@param kind hitscope.Kind
---@param at integer
---@param id integer
local function box(kind, at, id)
  return kind:box { id = id, top = ram[at], bottom = ram[at + 1], left = word(at + 2), right = word(at + 4) }
end

hs.routine {
  name = "boxes",
  at = { prg = 0x3EC4C },
  shapes = function(cpu)
    local slot = ram[OUR_SLOT]
    return box(slot == 0 and player or shot, OURS, slot), box(thing, OTHER, cpu.x)
  end,
  hit = "carry",
}
