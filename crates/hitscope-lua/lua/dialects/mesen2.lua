-- Mesen 2 and MesenCE.
local host, use = ...
local common, mesen, hooks, pad = use "dialects.common", use "dialects.mesen", use "native.hooks", use "native.pad"
local emu, memories = mesen.emu, host.memories

local MEMORIES = {
  { "nesMemory", "cpu" },
  { "nesDebug", "cpu" },
  { "nesPpuMemory", "ppu" },
  { "nesPpuDebug", "ppu" },
  { "nesPrgRom", "prg_rom" },
  { "nesInternalRam", "ram" },
  { "nesWorkRam", "prg_ram" },
  { "nesSaveRam", "prg_ram" },
  { "nesNametableRam", "nametables" },
  { "nesSpriteRam", "oam" },
  { "nesPaletteRam", "palette" },
  { "nesChrRam", "chr_ram" },
  { "nesChrRom", "chr_rom" },
  { "nesSecondarySpriteRam" },
  { "nesMapperRam" },
}

local types = {}
local event_names
emu.memType = {}
for value, entry in ipairs(MEMORIES) do
  emu.memType[entry[1]], types[value] = value, memories[entry[2]]
end
emu.eventType, event_names =
  mesen.enum("nmi irq startFrame endFrame reset scriptEnded inputPolled stateLoaded stateSaved codeBreak")
emu.callbackType = mesen.enum("read write exec")
emu.drawSurface = mesen.enum("consoleScreen scriptHud")
emu.cheatType = mesen.enum("nesGameGenie nesProActionRocky nesCustom")
emu.cpuType = mesen.enum("nes")
local step_names
emu.stepType, step_names = mesen.enum [[step stepOut stepOver cpuCycleStep ppuStep ppuScanline ppuFrame specificScanline
  runToNmi runToIrq stepBack]]

mesen.events(event_names)
mesen.screen_buffer(1)
mesen.memory_access(types, { [""] = 1, ["16"] = 2, Word = 2, ["32"] = 4 })

function emu.addMemoryCallback(callback, callback_type, first, last, _, memory_type)
  local watch = ({ [0] = hooks.READ, hooks.WRITE, hooks.EXEC })[callback_type] or error("that is no callback type", 2)
  local memory = types[memory_type or emu.memType.nesMemory]
  last = last or first
  if memory == memories.prg_rom then return mesen.add_memory_callback(watch, { prg = first, last = last }, callback) end
  local base = ({ [memories.cpu] = 0, [memories.ram] = 0, [memories.prg_ram] = 0x6000 })[memory]
  local ppu_base = ({ [memories.ppu] = 0, [memories.palette] = 0x3F00 })[memory]
  if ppu_base then return mesen.add_ppu_callback(watch, ppu_base + first, ppu_base + last, callback) end
  if not base then common.lacking("a callback on that memory")() end
  return mesen.add_memory_callback(watch, { base + first, base + last }, callback)
end

local STEP_UNITS =
  { step = "instructions", cpuCycleStep = "cycles", ppuStep = "dots", ppuScanline = "lines", ppuFrame = "frames" }

function emu.step(count, step_type)
  local name = step_names[step_type] or error("that is no step type", 2)
  if not STEP_UNITS[name] then common.lacking("emu.stepType." .. name)() end
  mesen.run_for(count, STEP_UNITS[name])
end

local function flatten(state, prefix, fields)
  for name, value in pairs(fields) do
    if type(value) == "table" then
      flatten(state, prefix .. name .. ".", value)
    else
      state[prefix .. name] = value
    end
  end
end

local function add_apu(state)
  for name, channel in pairs(mesen.apu()) do
    channel.realPeriod, channel.envelope.lengthCounter = channel.period, channel.lengthCounter
    channel.timer = { period = channel.period, lastOutput = channel.outputVolume }
    flatten(state, "apu." .. name .. ".", channel)
  end
end

function emu.getState()
  local nested = mesen.state()
  local state =
    { consoleType = "Nes", region = host.game().region:gsub("^.", string.upper) .. "", clockRate = nested.clockRate }
  state.frameCount, state.masterClock = nested.ppu.frameCount, host.cycle()
  for prefix, fields in pairs {
    ["cpu."] = nested.cpu,
    ["ppu."] = nested.ppu.state,
    ["ppu.control."] = nested.ppu.control,
    ["ppu.mask."] = nested.ppu.control,
    ["ppu.statusFlags."] = nested.ppu.status,
  } do
    flatten(state, prefix, fields)
  end
  for _, name in ipairs { "cycle", "scanline", "frameCount" } do
    state["ppu." .. name] = nested.ppu[name]
  end
  return mesen.with_lazy_apu(state, function() add_apu(state) end)
end

local function set_registers(state, prefix)
  for _, name in ipairs { "pc", "a", "x", "y", "sp", "ps" } do
    if state[prefix .. name] then common.set_register(name, state[prefix .. name]) end
  end
end

function emu.setState(state) set_registers(state, "cpu.") end
function emu.setCpuState(state) set_registers(state, "") end
function emu.getCpuState() return mesen.state().cpu end
function emu.setInput(buttons, port) pad.set(port, pad.LOWER_CASE, buttons) end
function emu.getMemorySize(memory_type) return types[memory_type] and host.size(types[memory_type]) or 0 end
function emu.getScreenSize() return { width = 256, height = 240 } end
function emu.addCheat(_, code) mesen.add_cheat(code) end
function emu.drawPixels(x, y, w, h, pixels, ...) mesen.draw_pixels(x, y, w, w * h, pixels, 1, ...) end

function emu.drawString(x, y, text, foreground, background, _, ...)
  mesen.draw_string(x, y, text, foreground, background, ...)
end

function emu.measureString(text)
  local widest, lines = 0, 0
  for line in (tostring(text) .. "\n"):gmatch("([^\n]*)\n") do
    widest, lines = math.max(widest, #line), lines + 1
  end
  return { width = widest * common.CHARACTER_WIDTH, height = lines * common.LINE_HEIGHT }
end

emu.counterType = mesen.enum("readCount writeCount execCount lastReadClock lastWriteClock lastExecClock")
function emu.getAccessCounters(memory_type, sort)
  return use("dialects.mesen_counters").get(types[memory_type], sort)
end

function emu.getDrawSurfaceSize()
  local overscan = { top = 0, bottom = 0, left = 0, right = 0 }
  return { width = 256, height = 240, visibleWidth = 256, visibleHeight = 240, overscan = overscan }
end

function emu.convertAddress(address, memory_type)
  local names = emu.memType
  if memory_type == names.nesPrgRom then
    for page = 0xF000, 0x6000, -0x1000 do
      if host.prg_offset(page | address & 0xFFF) == address then
        return { address = page | address & 0xFFF, memType = names.nesMemory }
      end
    end
    return nil
  end
  if memory_type == names.nesInternalRam then return { address = address, memType = names.nesMemory } end
  if types[memory_type] == memories.prg_ram then return { address = 0x6000 + address, memType = names.nesMemory } end
  if address < 0x2000 then return { address = address & 0x7FF, memType = names.nesInternalRam } end
  if host.prg_offset(address) then return { address = host.prg_offset(address), memType = names.nesPrgRom } end
  return address >= 0x6000 and { address = address & 0x1FFF, memType = names.nesWorkRam } or nil
end

function emu.getLabelAddress(label)
  local found, address, in_prg = pcall(host.label, label)
  if not found then return nil end
  if in_prg then return { address = address, memType = emu.memType.nesPrgRom } end
  return emu.convertAddress(address) or { address = address, memType = emu.memType.nesMemory }
end

---@param value any
---@return string
local function spell(value)
  if type(value) ~= "table" then return tostring(value) end
  local fields = {}
  for key, field in pairs(value) do
    local spelt = type(field) == "string" and '"' .. field .. '"' or spell(field)
    fields[#fields + 1] = ("%s = %s"):format(key, spelt)
  end
  return fields[1] and "{ " .. table.concat(fields, ", ") .. " }" or "{}"
end

local log = emu.log
function emu.log(value) log(spell(value)) end

emu.createSavestate, emu.getPressedKeys = host.save_state, host.keys
emu.getCpuCycleCount, emu.getMasterClock = host.cycle, host.cycle
common.library("emu", emu, "rewind getCdlData getLogWindowLog", "selectDrawSurface")

return { prepare = mesen.prepare }
