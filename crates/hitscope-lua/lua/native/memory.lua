-- Memory, labels and registers.
local host, use = ...
local strict = use "strict"
local peek, read, write = host.peek, host.read, host.write
local PRG_MARK = host.PRG_MARK

local memory = { spaces = {} }

-- For each label: its address, and whether that is an offset in PRG ROM.
local labels = use("heap").constant({})

---@param at integer|string|{ prg: integer }
---@return integer address
---@return boolean in_prg
function memory.locate(at)
  if type(at) == "string" then
    labels[at] = labels[at] or { host.label(at) }
    return labels[at][1], labels[at][2]
  end
  if type(at) == "table" and at.prg then return at.prg % PRG_MARK, true end
  if type(at) ~= "number" then error("an address is a number, a label or { prg = offset }, not " .. type(at), 0) end
  if at >= PRG_MARK then return at - PRG_MARK, true end
  return at, false
end

--- One number that can be added to, and still says whether it is in PRG ROM.
---@param at integer|string|{ prg: integer }
---@return integer
function memory.address(at)
  local address, in_prg = memory.locate(at)
  return in_prg and address + PRG_MARK or address
end

---@param space string
---@param address any
---@return any
local function within(space, address)
  local is_marked = space == "prg_rom" and type(address) == "number" and address >= PRG_MARK
  return is_marked and address - PRG_MARK or address
end

---@param at integer|string|{ prg: integer }
---@param offset integer?
---@return integer
function memory.byte(at, offset)
  if type(at) == "number" then return peek(at + (offset or 0)) end
  local address, in_prg = memory.locate(at)
  return in_prg and read(host.memories.prg_rom, address + (offset or 0)) or peek(address + (offset or 0))
end

for name, index in pairs(host.memories) do
  memory.spaces[name] = setmetatable({}, {
    __index = function(_, address)
      local value = read(index, within(name, address))
      return value or error(("hs.%s has no address %s"):format(name, address), 2)
    end,
    __newindex = function(_, address, value) write(index, within(name, address), value) end,
    __len = function() return host.size(index) end,
  })
end

-- `hs.ram` is all that the CPU sees, as games keep objects in cartridge RAM too.
memory.spaces.cpu = nil
memory.spaces.ram = setmetatable({}, {
  __index = host.index_ram,
  __newindex = function(_, at, value)
    local address, in_prg = memory.locate(at)
    if in_prg then error("that address is in ROM; hs.prg_rom can change it", 2) end
    write(host.memories.cpu, address, value)
  end,
})

local FLAGS = { carry = 0x01, zero = 0x02, interrupt = 0x04, decimal = 0x08, overflow = 0x40, negative = 0x80 }
memory.FLAGS = FLAGS
local CPU_FIELDS = strict.set("pc a x y s p carry zero interrupt decimal overflow negative")

local Cpu = {
  __index = function(cpu, name)
    if not FLAGS[name] then error(("cpu has no `%s`%s"):format(name, strict.suggest(name, CPU_FIELDS)), 2) end
    return cpu.p & FLAGS[name] ~= 0
  end,
}

---@return hitscope.Cpu
function memory.new_cpu(pc, a, x, y, s, p) return setmetatable({ pc = pc, a = a, x = x, y = y, s = s, p = p }, Cpu) end

---@param changes table
function memory.set_registers(changes)
  strict.fields(changes, CPU_FIELDS, "hs.set_registers")
  local cpu = memory.new_cpu(host.registers())
  for name, value in pairs(changes) do
    if FLAGS[name] then
      cpu.p = cpu.p & ~FLAGS[name] | (value and FLAGS[name] or 0)
    else
      cpu[name] = value
    end
  end
  host.set_registers(cpu.pc, cpu.a, cpu.x, cpu.y, cpu.s, cpu.p)
end

return memory
