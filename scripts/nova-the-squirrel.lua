-- Nova the Squirrel, a platformer with projectiles.
-- crc32: 54FB2AE9
local hs = require "hitscope"
local ram = hs.ram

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

hs.routine {
  name = "touch",
  at = { prg = 0x3D79F },
  hit = "carry",
  shapes = function(cpu) return box(ours, 1, 0), box(enemy, 0, cpu.x) end,
}
