-- Super Tilt Bro., a fighting game.
-- crc32: 269C7DBA
local hs = require "hitscope"
local ram = hs.ram

-- One routine serves all. Each box is left, right, top, bottom, with right and bottom left out.
local FIRST, SECOND = 0xF0, 0xF4
local ATTACKER, DEFENDER = 0xF9, 0xFA

local fighter = hs.kind { name = "fighter", color = "blue", layer = 1 }
local attack = hs.kind { name = "attack", color = "red" }
local sense = hs.kind { name = "computer_range", color = "green" }

---@param kind hitscope.Kind
---@param at integer
---@param id integer
local function box(kind, at, id)
  local left, right, top, bottom = hs.bytes(at, 4)
  return kind:box { id = id, left = left, right = right - 1, top = top, bottom = bottom - 1 }
end

-- By the return address of the call.
local CALLERS = {
  [0x8796] = function() return box(attack, FIRST, ram[ATTACKER]), box(attack, SECOND, ram[DEFENDER]), "parry" end,
  [0x87CE] = function() return box(attack, FIRST, ram[ATTACKER]), box(fighter, SECOND, ram[DEFENDER]), "strike" end,
  -- The computer player chooses the attack whose range holds its opponent.
  [0xAB45] = function(cpu) return box(sense, FIRST, cpu.y), box(fighter, SECOND, 0), "choose_attack" end,
}

hs.routine {
  at = { prg = 0x1BA6 },
  hit_at = { prg = 0x1BBE },
  miss_at = { prg = 0x1BC5 },
  shapes = function(cpu)
    local shapes = CALLERS[hs.word(0x101 + cpu.s)]
    if shapes then return shapes(cpu) end
  end,
}
