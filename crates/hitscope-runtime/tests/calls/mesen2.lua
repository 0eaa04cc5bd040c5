-- What only Mesen 2 has. The checks that both versions share follow.
CPU, CALLBACKS, FIRST_PIXEL = emu.memType.nesDebug, emu.callbackType, 1

function add_cheat(code) emu.addCheat(emu.cheatType.nesGameGenie, code) end
function save_state() return emu.createSavestate() end
function set_input(buttons) emu.setInput(buttons, 0) end
function nmi_count() return emu.getAccessCounters(emu.memType.nesPrgRom, emu.counterType.execCount)[NMI - 0xC000] end

function check_own_calls(advance)
  local types = emu.memType
  emu.write32(SPARE, -2, CPU)
  emu.write16(SPARE, 0x8001, CPU)
  same({ emu.read32(SPARE, CPU), emu.read16(SPARE, types.nesInternalRam, true) }, { 0xFFFF8001, -32767 })
  -- Mesen 0.9's names are nil here, and so stand for a memory of another console, which is empty.
  emu.write(SPARE, 9, types.cpuDebug)
  same({ emu.read(SPARE, types.cpuDebug), emu.read(SPARE, CPU) }, { 0, 1 })
  same(emu.getMemorySize(types.nesPrgRom), 0x4000)
  same(emu.getLabelAddress("ready"), { address = READY, memType = types.nesInternalRam })
  same(emu.convertAddress(NMI), { address = NMI - 0xC000, memType = types.nesPrgRom })
  same(emu.convertAddress(READY, types.nesInternalRam), { address = READY, memType = types.nesMemory })
  same({ emu.getScreenSize(), emu.getDrawSurfaceSize().visibleHeight }, { { width = 256, height = 240 }, 240 })
  same({ emu.drawSurface.scriptHud, emu.stepType.ppuFrame, type(emu.cpuType.nes) }, { 1, 6, "number" })
  same(emu.getPressedKeys(), { "Q" })
  local y = emu.getCpuState().y
  emu.setCpuState({ y = 77 })
  same(emu.getCpuState().y, 77)
  emu.setCpuState({ y = y })
  local cycle = emu.getCpuCycleCount()
  advance(2)
  same((emu.getMasterClock() - cycle) // 100, 595)
  emu.drawPixels(30, 100, 2, 1, { 0x010203, 0x040506 })
  claim("pixel 31 100 040506")
  emu.log({ { "nested-table" } })
  claim('said "nested-table"')
end
