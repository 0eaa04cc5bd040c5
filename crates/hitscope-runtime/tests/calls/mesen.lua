local function advance(frames)
  for _ = 1, frames or 1 do
    coroutine.yield()
  end
end

local function check_memory()
  emu.writeWord(SPARE, 0x80FE, CPU)
  same({ emu.read(SPARE, CPU), emu.read(SPARE, CPU, true), emu.readWord(SPARE, CPU) }, { 254, -2, 0x80FE })
  add_cheat(GENIE_CODE)
  same(emu.read(GENIE_ADDRESS, CPU), 0)
  emu.clearCheats()
  same(emu.read(GENIE_ADDRESS, CPU), 0xFF)
  local state = save_state()
  advance(2)
  emu.write(SPARE, 1, CPU)
  same({ emu.loadSavestate(state), emu.read(SPARE, CPU) }, { true, 254 })
  advance(3)
end

local function check_callbacks()
  local on_exec, runs = counter()
  local on_nmi, nmis = counter()
  local on_reset, resets = counter()
  local memory_reference = emu.addMemoryCallback(on_exec, CALLBACKS.exec, NMI)
  local event_reference = emu.addEventCallback(on_nmi, emu.eventType.nmi)
  emu.addEventCallback(on_reset, emu.eventType.reset)
  emu.resetAccessCounters()
  advance(2)
  emu.removeMemoryCallback(memory_reference, CALLBACKS.exec, NMI)
  emu.removeEventCallback(event_reference, emu.eventType.nmi)
  advance()
  same({ runs.calls, runs.last, nmis.calls, nmi_count() }, { 2, { NMI, PHA }, 2, 3 })
  emu.reset()
  advance(10)
  same(resets.calls, 1)
end

local function check_input()
  local reference = emu.addEventCallback(function() set_input({ a = true }) end, emu.eventType.inputPolled)
  advance()
  emu.removeEventCallback(reference, emu.eventType.inputPolled)
  same({ emu.getInput(0).a, emu.getInput(0).up, emu.getInput(3) }, { true, false, {} })
  same({ emu.isKeyPressed("Q"), emu.isKeyPressed("W"), emu.getMouseState().x }, { true, false, 12 })
end

local function check_pictures()
  emu.drawPixel(1, 100, 0xFF0000)
  emu.drawLine(2, 100, 2, 110, 0x00FF00)
  emu.drawRectangle(4, 100, 4, 4, 0x0000FF, true)
  for _, pixel in ipairs { "1 100 FF0000", "2 105 00FF00", "7 103 0000FF" } do
    claim("pixel", pixel)
  end
  claim("no-pixel 8 104 0000FF")
  advance()
  emu.drawPixel(1, 120, 0xFF0000, 0)
  emu.clearScreen()
  claim("no-pixel 1 120 FF0000")
  advance()
  local buffer = emu.getScreenBuffer()
  same(buffer[FIRST_PIXEL + 256 * 50 + 60], emu.getPixel(60, 50))
  buffer[FIRST_PIXEL + 257] = 0x123456
  emu.setScreenBuffer(buffer)
  claim("pixel 1 1 123456")
  assert(is_png(emu.takeScreenshot()))
  advance()
end

local function check_program()
  same({ emu.getRomInfo().name, #emu.getRomInfo().fileSha1Hash }, { "lab.nes", 40 })
  assert(io.open(emu.getScriptDataFolder() .. "/data.txt", "w")):close()
  emu.log("first-message")
  emu.displayMessage("Script", "second-message")
  claim("said first-message")
  claim("said second-message")
  for _, pause in ipairs { emu.breakExecution, emu.stop } do
    advance()
    pause()
    claim("paused true")
    advance()
    emu.resume()
    claim("paused false")
  end
  advance()
end

local checks = coroutine.wrap(function()
  advance(10)
  check_memory()
  check_callbacks()
  check_input()
  check_pictures()
  check_program()
  check_own_calls(advance)
  finish()
end)
emu.addEventCallback(function() checks() end, emu.eventType.endFrame)
