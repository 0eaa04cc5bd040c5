-- Mesen's access counters. They hook every address, so they run only for a script that names them.
local host, use = ...
local hooks, memories = use "native.hooks", host.memories

local counters = {}
local WATCHES = { [0] = hooks.READ, hooks.WRITE, hooks.EXEC }
-- For each of hitscope's memories and each sort of access: counts, and the cycles of the last.
local tallies

function counters.reset()
  tallies = use("heap").constant({})
  for _, memory in ipairs { memories.cpu, memories.ram, memories.prg_rom, memories.prg_ram } do
    tallies[memory] = { [0] = {}, {}, {}, {}, {}, {} }
  end
end

---@param memory integer
---@param sort integer
---@param index integer
local function count(memory, sort, index)
  local counts = tallies[memory]
  counts[sort][index] = (counts[sort][index] or 0) + 1
  counts[sort + 3][index] = host.cycle()
end

function counters.start()
  counters.reset()
  for sort, watch in pairs(WATCHES) do
    hooks.watch(watch, { 0, 0xFFFF }, function(address)
      local offset = host.prg_offset(address)
      count(memories.cpu, sort, address)
      if offset then
        count(memories.prg_rom, sort, offset)
      elseif address < 0x2000 then
        count(memories.ram, sort, address & 0x7FF)
      elseif address >= 0x6000 then
        count(memories.prg_ram, sort, address - 0x6000)
      end
    end)
  end
end

--- A table from 0, with an entry for each byte of the memory.
---@param memory integer?
---@param sort integer read, write and execute from 0, and then the cycle of the last of each
---@return table<integer, integer>
function counters.get(memory, sort)
  if not tallies then error("the access counters run only for a script whose main file names them", 3) end
  local counts = (tallies[memory] or error("that memory has no access counters in hitscope", 3))[sort]
  if not counts then error("that is no counter type", 3) end
  local all = {}
  for index = 0, host.size(memory) - 1 do
    all[index] = counts[index] or 0
  end
  return all
end

return counters
