-- Mesen 0.9.
local host, use = ...
local common, mesen, hooks, pad = use "dialects.common", use "dialects.mesen", use "native.hooks", use "native.pad"
local emu, memories = mesen.emu, host.memories

local event_names
emu.eventType, event_names =
  mesen.enum("reset nmi irq startFrame endFrame codeBreak stateLoaded stateSaved inputPolled spriteZeroHit scriptEnded")
emu.memCallbackType = mesen.enum("cpuRead cpuWrite cpuExec ppuRead ppuWrite")
emu.executeCountType = mesen.enum("cpuCycles ppuCycles cpuInstructions")
emu.memType = mesen.enum("cpu ppu palette oam secondaryOam prgRom chrRom chrRam workRam saveRam")
emu.memType.cpuDebug, emu.memType.ppuDebug = 256, 257

mesen.events(event_names)
mesen.screen_buffer(0)
mesen.memory_access({
  [0] = memories.cpu,
  memories.ppu,
  memories.palette,
  memories.oam,
  [5] = memories.prg_rom,
  [6] = memories.chr_rom,
  [7] = memories.chr_ram,
  [8] = memories.prg_ram,
  [9] = memories.prg_ram,
  [256] = memories.cpu,
  [257] = memories.ppu,
}, { [""] = 1, Word = 2 })

function emu.addMemoryCallback(callback, callback_type, first, last)
  local watch = ({ [0] = hooks.READ, hooks.WRITE, hooks.EXEC, hooks.READ, hooks.WRITE })[callback_type]
  if not watch then error("that is no callback type", 2) end
  if callback_type >= emu.memCallbackType.ppuRead then
    return mesen.add_ppu_callback(watch, first, last or first, callback)
  end
  return mesen.add_memory_callback(watch, { first, last or first }, callback)
end

function emu.execute(count, count_type)
  local unit = ({ [0] = "cycles", "dots", "instructions" })[count_type] or error("that is no count type", 2)
  mesen.run_for(count, unit)
end

function emu.setState(state)
  for _, name in ipairs { "pc", "a", "x", "y", "sp", "status" } do
    common.set_register(name, state.cpu[name])
  end
end

function emu.setInput(port, buttons) pad.set(port, pad.LOWER_CASE, buttons) end
function emu.getPrgRomOffset(address) return host.prg_offset(address) or -1 end
function emu.getLabelAddress(label) return (host.label(label)) end

local slots = {}
function emu.saveSavestateAsync(slot) slots[slot] = host.save_state() end
function emu.loadSavestateAsync(slot) return slots[slot] ~= nil and emu.loadSavestate(slots[slot]) end
function emu.getSavestateData(slot) return slots[slot] end
function emu.clearSavestateData(slot) slots[slot] = nil end

emu.counterMemType = mesen.enum("nesRam prgRom workRam saveRam")
emu.counterOpType = mesen.enum("read write exec")
function emu.getAccessCounters(memory_type, operation)
  local memory = ({ [0] = memories.ram, memories.prg_rom, memories.prg_ram, memories.prg_ram })[memory_type]
  return use("dialects.mesen_counters").get(memory, operation)
end

function emu.getState()
  local state = mesen.state()
  return mesen.with_lazy_apu(state, function() state.apu = mesen.apu() end)
end

emu.drawString, emu.saveSavestate, emu.addCheat = mesen.draw_string, host.save_state, mesen.add_cheat
common.library("emu", emu, "rewind revertPrgChrChanges getChrRomOffset getLogWindowLog")

return { prepare = mesen.prepare }
