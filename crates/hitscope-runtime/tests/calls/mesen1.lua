-- What only Mesen 0.9 has. The checks that both versions share follow.
CPU, CALLBACKS = emu.memType.cpuDebug, { write = emu.memCallbackType.cpuWrite, exec = emu.memCallbackType.cpuExec }
FIRST_PIXEL = 0

function add_cheat(code) emu.addCheat(code) end
function save_state() return emu.saveSavestate() end
function set_input(buttons) emu.setInput(0, buttons) end
function nmi_count() return emu.getAccessCounters(emu.counterMemType.prgRom, emu.counterOpType.exec)[NMI - 0xC000] end

function check_own_calls(advance)
  same({ emu.getLabelAddress("ready"), emu.getPrgRomOffset(NMI), emu.getPrgRomOffset(0) }, { READY, NMI - 0xC000, -1 })
  same({ emu.getState().ppu.scanline, emu.executeCountType.cpuInstructions }, { 240, 2 })
  emu.write(SPARE, 5, CPU)
  emu.saveSavestateAsync(3)
  advance(2)
  emu.write(SPARE, 6, CPU)
  same({ emu.loadSavestateAsync(3), emu.read(SPARE, CPU), type(emu.getSavestateData(3)) }, { true, 5, "string" })
  emu.clearSavestateData(3)
  same(emu.loadSavestateAsync(3), false)
end
