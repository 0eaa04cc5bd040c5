-- A collision routine at $@ADDRESS@. hitscope loads this file again whenever it is saved.
local hs = require "hitscope"
local ram = hs.ram

local player = hs.kind { name = "player", color = "blue" }
local other = hs.kind { name = "other", color = "red" }

-- Say where each object's position is, and how large its box is. The code here reads:
-- @READS@
---@type { x: integer?, y: integer?, w: integer, h: integer }
local FIRST = { x = nil, y = nil, w = 16, h = 16 }
-- If the code reads the second from a table, as in `LDA $0300,X`, add `index = "x"` or `index = "y"`.
---@type { x: integer?, y: integer?, w: integer, h: integer, index: "x"|"y"|nil }
local SECOND = { x = nil, y = nil, w = 16, h = 16 }

hs.routine {
  name = "routine_@ADDRESS@",
  at = "@AT@",
  shapes = function(cpu)
    if not (FIRST.x and FIRST.y and SECOND.x and SECOND.y) then return end
    local index = SECOND.index and cpu[SECOND.index] or 0
    local id = cpu[SECOND.index or "x"]
    return player:box { x = ram[FIRST.x], y = ram[FIRST.y], w = FIRST.w, h = FIRST.h },
      other:box { id = id, x = ram[SECOND.x + index], y = ram[SECOND.y + index], w = SECOND.w, h = SECOND.h }
  end,
  -- If the routine returns its verdict, add `hit = "carry"`; if it branches, `hit_at` with the address of a hit.
}
