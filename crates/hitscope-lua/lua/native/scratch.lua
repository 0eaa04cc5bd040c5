-- `hs.call`: the game's own code, run on a scratch copy of the console.
local host, use = ...
local strict, memory = use "strict", use "native.memory"

local FIELDS = strict.set("at banks stop_at a x y carry ram")
local NOTHING = {}

local scratch = {}

local ram = setmetatable({}, {
  __index = function(_, at) return host.scratch_peek((memory.locate(at))) end,
})

---@param spec hitscope.Call
---@return hitscope.Cpu?, table<integer|string, integer>?
function scratch.call(spec)
  strict.fields(spec, FIELDS, "hs.call")
  local address, in_prg = memory.locate(spec.at or error("hs.call needs `at`, the routine's address", 0))
  if in_prg then error("hs.call needs a CPU address in `at`; give the routine's bank in `banks`", 0) end
  host.scratch_copy()
  for bank_address, offset in pairs(spec.banks or NOTHING) do
    host.scratch_map(bank_address, offset)
  end
  local stop_at = spec.stop_at and memory.locate(spec.stop_at)
  local a, x, y, p = (spec.a or 0) & 0xFF, (spec.x or 0) & 0xFF, (spec.y or 0) & 0xFF, spec.carry and 1 or 0
  local result = table.pack(host.scratch_run(address, stop_at, a, x, y, p, spec.ram or NOTHING))
  if not result[1] then return nil end
  return memory.new_cpu(table.unpack(result, 2, 7)), ram
end

return scratch
