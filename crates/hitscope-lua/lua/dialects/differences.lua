-- How calls that work differ from their originals. `hitscope dialects` lists these.
local TEXT = "It uses hitscope's font of 6×9 pixels."
local UNWRAPPED_TEXT = "It uses hitscope's font of 6×9 pixels, and does not wrap."
local STATE = "The state is in hitscope's format."
local LASTING = "The state is a file of hitscope's beside the script, not one of the window's slots."
local COUNTERS = "Operand fetches and dummy reads are not counted."
local MESEN_HOOKS = "A callback on the PPU's memory sees only what goes through $2007."
local POLLED = "`inputPolled` comes as the frame starts, and `spriteZeroHit` as it ends."

return {
  fceux = {
    ["debugger.getinstructionscount"] = "It counts from the script's first call of this or of its reset.",
    ["emu.paused"] = "It is always false.",
    ["emu.getscreenpixel"] = "It gives the game's own pixel, without drawings.",
    ["emu.getdir"] = "It is the script's own folder.",
    ["gui.text"] = TEXT,
    ["gui.getpixel"] = "It gives the game's pixel, and not what the script has drawn there.",
    ["gui.popup"] = 'It shows a message and returns "ok" at once.',
    ["input.popup"] = 'It shows a message and returns "ok" at once.',
    ["joypad.getimmediate"] = "It gives the buttons that the game gets, also during a movie.",
    ["movie.record"] = "It starts at power-on, and the file is written when the recording or the script stops.",
    ["savestate.persist"] = LASTING,
    ["memory.registerexec"] = "Scripts run between instructions, so a hook cannot stop one halfway.",
    ["taseditor.engaged"] = "It is true while the Input panel is on screen.",
    ["taseditor.registerauto"] = "The function runs after each frame.",
    ["taseditor.registermanual"] = "The button is a switch in the Scripts panel, read after the next frame.",
    ["taseditor.applyinputchanges"] = "The changes are made when the script's turn ends.",
  },
  mesen1 = {
    ["emu.drawString"] = TEXT,
    ["emu.saveSavestate"] = STATE,
    ["emu.saveSavestateAsync"] = "It saves at once.",
    ["emu.getAccessCounters"] = COUNTERS,
    ["emu.addMemoryCallback"] = MESEN_HOOKS,
    ["emu.addEventCallback"] = POLLED,
    ["emu.setState"] = "It sets only the CPU's registers.",
    ["emu.execute"] = "It breaks at the end of an instruction.",
  },
  mesen2 = {
    ["emu.drawString"] = UNWRAPPED_TEXT,
    ["emu.measureString"] = UNWRAPPED_TEXT,
    ["emu.createSavestate"] = STATE,
    ["emu.getAccessCounters"] = COUNTERS,
    ["emu.addMemoryCallback"] = MESEN_HOOKS,
    ["emu.addEventCallback"] = "`inputPolled` comes as the frame starts.",
    ["emu.getState"] = "It has the CPU, the PPU and the APU, and nothing of the mapper.",
    ["emu.setState"] = "It sets only the CPU's registers.",
    ["emu.step"] = "It steps by instructions, cycles, dots, lines or frames, and breaks at the end of an instruction.",
  },
  bizhawk = {
    ["gui.drawText"] = TEXT,
    ["gui.pixelText"] = TEXT,
    ["gui.text"] = "It draws in the game's pixels, not the window's.",
    ["gui.drawImage"] = "The file must be a PNG.",
    ["gui.drawImageRegion"] = "The file must be a PNG.",
    ["savestate.save"] = LASTING,
    ["savestate.saveslot"] = LASTING,
    ["movie.getheader"] = "It has the author, the rerecords, the platform, and the game's name and SHA-1.",
    ["event.oninputpoll"] = "It comes as the frame starts.",
    ["client.SetGameExtraPadding"] = "Drawings land where they should, but those in the margin are not shown.",
    ["client.ispaused"] = "It is always false.",
    ["client.get_approx_framerate"] = "It is always 60.",
    ["joypad.getimmediate"] = "It gives the buttons that the game gets, also during a movie.",
    ["client.bufferheight"] = "It is 240, or 224 for a script that is set to crop.",
    ["tastudio.engaged"] = "It is true while the Input panel is on screen.",
    ["tastudio.applyinputchanges"] = "The changes are made when the script's turn ends.",
  },
}
