local function advance(frames)
  for _ = 1, frames or 1 do
    emu.frameadvance()
  end
end
advance(10)

same({ bit.band(6, 3), bit.bor(6, 3), bit.bxor(6, 3), bit.bnot(0), bit.tobit(-1) }, { 2, 7, 5, 0xFFFFFFFF, 0xFFFFFFFF })
same({ bit.lshift(1, 33), bit.rshift(-1, 28), bit.arshift(-16, 2), bit.rol(2 ^ 31, 1), bit.ror(4, 1) }, { 2, 15, -4, 1, 2 })
same({ bit.check(4, 2), bit.check(4, 1), bit.set(0, 35), bit.clear(7, 1), bit.tohex(255, 2) }, { true, false, 8, 5, "ff" })
same({ bit.byteswap_16(0x0102), bit.byteswap_32(1), bit.byteswap_64(1), bit.bswap(1) }, { 0x0201, 1 << 24, 1 << 56, 1 << 24 })

same({ bizstring.hex(10), bizstring.octal(8), bizstring.binary(5), bizstring.binary(0) }, { "0A", "10", "101", "" })
same({ bizstring.trim(" a "), bizstring.toupper("a"), bizstring.tolower("A"), bizstring.trim("") }, { "a", "A", "a" })
same({ bizstring.substring("abcd", 1, 2), bizstring.remove("abcd", 1, 2) }, { "bc", "ad" })
same({ bizstring.replace("a.b", ".", "%1"), bizstring.contains("a.b", "."), bizstring.contains("", "") }, { "a%1b", true, false })
same({ bizstring.startswith("ab", "a"), bizstring.endswith("ab", "a") }, { true, false })
same({ bizstring.pad_start("a", 3, "xy"), bizstring.pad_end("a", 3, "") }, { "xxa", "a  " })
same({ bizstring.split("a;;b", ";"), bizstring.split("a, b", ", ") }, { { "a", "b" }, { "a", " b" } })

for _, space in ipairs { memory, mainmemory } do
  for suffix, bytes in pairs {
    ["8"] = { 0xFE },
    ["16_le"] = { 0xFE, 0xFF },
    ["16_be"] = { 0xFF, 0xFE },
    ["24_le"] = { 0xFE, 0xFF, 0xFF },
    ["24_be"] = { 0xFF, 0xFF, 0xFE },
    ["32_le"] = { 0xFE, 0xFF, 0xFF, 0xFF },
    ["32_be"] = { 0xFF, 0xFF, 0xFF, 0xFE },
  } do
    space["write_u" .. suffix](SPARE, 1)
    same(space["read_u" .. suffix](SPARE), 1)
    space["write_s" .. suffix](SPARE, -2)
    same({ space["read_s" .. suffix](SPARE), space.read_bytes_as_array(SPARE, #bytes) }, { -2, bytes })
  end
  space.write_bytes_as_array(SPARE, { 1, 2 })
  same(space.read_bytes_as_dict(SPARE, 2), { [SPARE] = 1, [SPARE + 1] = 2 })
  space.write_bytes_as_dict({ [SPARE] = 3 })
  same(space.readbyterange(SPARE, 2), { [0] = 3, 2 })
  space.writefloat(SPARE, 1.5, true)
  same({ space.readfloat(SPARE, true), space.read_bytes_as_binary_string(SPARE, 2) }, { 1.5, "\x3F\xC0" })
  space.write_bytes_as_binary_string(SPARE, "\7")
  same(space.readbyte(SPARE), 7)
  aliases(space, "writebyte=write_u8 writebyterange=write_bytes_as_dict")
end
same({ mainmemory.getname(), mainmemory.getcurrentmemorydomainsize() }, { "RAM", 0x800 })
same({ memory.getcurrentmemorydomain(), memory.getmemorydomainlist()[0] }, { "System Bus", "RAM" })
same({ memory.usememorydomain("PRG ROM"), memory.readbyte(NMI - 0xC000) }, { true, PHA })
same({ memory.getcurrentmemorydomainsize(), memory.getmemorydomainsize("OAM") }, { 0x4000, 256 })
memory.usememorydomain("System Bus")

local y = emu.getregister("Y")
emu.setregister("Y", 77)
same(emu.getregisters().Y, 77)
emu.setregister("Y", y)
same({ emu.getsystemid(), emu.getdisplaytype(), emu.disassemble(NMI) }, { "NES", "NTSC", { disasm = "PHA", length = 1 } })
same({ emu.islagged(), emu.lagcount() > 0 }, { false, true })
same({ gameinfo.getromname(), #gameinfo.getromhash(), gameinfo.indatabase() }, { "lab", 40, false })
nes.addgamegenie(GENIE_CODE)
same(memory.readbyte(GENIE_ADDRESS), 0)
nes.removegamegenie(GENIE_CODE)
same({ memory.readbyte(GENIE_ADDRESS), nes.gettopscanline(), nes.getbottomscanline() }, { 0xFF, 0, 239 })

local seen = {}
for name, address in pairs {
  onframestart = false,
  onframeend = false,
  onmemoryexecuteany = false,
  onmemoryexecute = NMI,
  onmemoryread = READY,
  onmemorywrite = READY,
} do
  local callback
  callback, seen[name] = counter()
  if address then
    event[name](callback, address, name)
  else
    event[name](callback, name)
  end
end
local frame, cycle = emu.framecount(), emu.totalexecutedcycles()
advance(2)
same({ emu.framecount() - frame, (emu.totalexecutedcycles() - cycle) // 100 }, { 2, 595 })
for name in pairs(seen) do
  same({ event.unregisterbyname(name), event.unregisterbyname(name) }, { true, false })
end
emu.yield()
same({ seen.onframestart.calls, seen.onframeend.calls, seen.onmemoryexecute.calls }, { 2, 2, 2 })
same({ seen.onmemoryexecute.last[1], seen.onmemoryread.last[1], seen.onmemorywrite.last[2] }, { NMI, READY, 1 })
assert(seen.onmemoryexecuteany.calls > 1000)
local id = event.onexit(error)
same({ event.unregisterbyid(id), event.unregisterbyid(id), event.unregisterbyid("no-id") }, { true, false, false })
same({ event.availableScopes()[0], event.can_use_callback_params("memory") }, { "System Bus", true })
aliases(event, "on_bus_exec=onmemoryexecute on_bus_read=onmemoryread on_bus_write=onmemorywrite")
aliases(event, "on_bus_exec_any=onmemoryexecuteany onconsoleclose=onexit")

joypad.set({ A = true }, 1)
advance()
same({ joypad.get(1).A, joypad.get()["P1 A"], joypad.getwithmovie(1).Up }, { true, true, false })
joypad.setfrommnemonicstr("|..|U.......|")
advance()
same({ joypad.get(1).A, joypad.get(1).Up }, { false, true })
same({ input.get().Q, input.getmouse().X }, { true, 12 })

userdata.set("a", 1)
userdata.set("b", 2)
same({ userdata.get("a"), userdata.remove("a"), userdata.containskey("a"), userdata.get_keys() }, { 1, true, false, { "b" } })
userdata.clear()
same(userdata.get("b"), nil)

local form = forms.newform(100, 100, "title")
local box, text = forms.checkbox(form, "box"), forms.textbox(form, "typed")
forms.addclick(box, error)
forms.setproperty(box, "Checked", true)
same({ forms.ischecked(box), forms.getproperty(box, "Checked"), forms.gettext(text) }, { true, "True", "typed" })
forms.settext(text, "new")
same({ forms.gettext(text), forms.gettext(forms.label(form, "label")) }, { "new", "label" })
same({ forms.gettext(forms.dropdown(form, { "b", "a" })), forms.gettext(forms.button(form, "go", error)) }, { "a", "go" })

for index, say in ipairs { console.log, console.write, console.writeline, gui.addmessage } do
  say("message-" .. index)
  claim("said message-" .. index)
end
same({ client.bufferwidth(), client.screenwidth(), client.screenheight(), client.getwindowsize() }, { 256, 256, 240, 1 })
same({ client.borderwidth(), client.borderheight(), client.xpos(), client.ypos() }, { 0, 0, 0, 0 })
same({ client.isturbo(), client.isseeking(), client.is_rewinding(), client.GetSoundOn() }, { false, false, false, true })
same({ client.getversion(), client.get_lua_engine(), client.transformPoint(3, 4) }, { "2.9.1", "NLua+Lua", { x = 3, y = 4 } })
client.screenshot("shot.png")
assert(is_png(read_file("shot.png")))
client.screenshot()
assert(is_png(read_file("lab." .. emu.framecount() .. ".png")))

gui.defaultForeground("red")
gui.defaultBackground(0xFF0000FF)
gui.defaultTextBackground("#00FF00")
gui.drawPixel(1, 100)
gui.drawLine(2, 100, 2, 110, "yellow")
gui.drawBox(4, 100, 8, 104)
gui.drawRectangle(10, 100, 4, 4)
gui.drawEllipse(20, 100, 8, 8)
gui.drawAxis(40, 100, 3)
gui.drawPolygon({ { 0, 0 }, { 9, 0 }, { 0, 9 } }, 50, 100)
gui.drawBezier({ { 70, 100 }, { 72, 100 }, { 76, 100 }, { 80, 100 } })
gui.drawText(90, 100, " ")
gui.clearImageCache()
gui.drawImageRegion("shot.png", 0, 0, 1, 1, 100, 100)
for _, place in ipairs { "1 100", "8 104", "14 104", "40 97", "50 100", "75 100" } do
  claim("pixel", place, "FF0000")
end
for _, pixel in ipairs { "2 105 FFFF00", "6 102 0000FF", "24 104 0000FF", "52 102 0000FF", "92 104 00FF00" } do
  claim("pixel", pixel)
end
advance()
gui.drawPixel(1, 120)
gui.clearGraphics()
claim("no-pixel 1 120 FF0000")

for _, pause in ipairs { client.pause, client.exit, client.exitCode } do
  advance()
  pause(0)
  claim("paused true")
  advance()
  client.unpause()
  claim("paused false")
end
advance()

same({ movie.isloaded(), movie.mode(), movie.length(), math.floor(movie.getfps()) }, { true, "PLAY", 3360, 60 })
same({ movie.getreadonly(), movie.getrerecordcount(), movie.getrerecordcounting() }, { true, 0, false })
same({ movie.startsfromsavestate(), movie.startsfromsaveram(), movie.filename() ~= "" }, { false, false, true })
same({ movie.getcomments(), movie.getsubtitles() }, { {}, {} })
same({ movie.getinput(40)["P1 B"], movie.getinput(40, 1).A }, { true, false })
same(movie.getinputasmnemonic(40), "|..|......B.|........|")

same({ tastudio.getselection(), tastudio.hasstate(9), tastudio.islag(9) }, { { [0] = 50, 51 }, true, false })
tastudio.submitinputchange(310, "P1 Select", true)
tastudio.clearinputchanges()
tastudio.submitclearframes(40, 1)
tastudio.submitinputchange(300, "P1 Start", true)
tastudio.submitinsertframes(290, 3)
tastudio.submitdeleteframes(280, 1)
tastudio.applyinputchanges()
tastudio.setmarker(200, "here")
advance()
same({ movie.getinput(40, 1).B, movie.getinput(302, 1).Start, movie.getinput(312, 1).Select }, { false, true, false })
same({ tastudio.getmarker(200), tastudio.find_marker_on_or_before(250), tastudio.get_frames_with_markers() }, {
  "here",
  200,
  { 200 },
})
tastudio.removemarker(200)
same(tastudio.getmarker(200), nil)

local on_save, saves = counter()
local on_load, loads = counter()
event.onsavestate(on_save)
event.onloadstate(on_load)
local state = memorysavestate.savecorestate()
savestate.save("file")
savestate.saveslot(1)
for argument, load in pairs { [state] = memorysavestate.loadcorestate, file = savestate.load, savestate.loadslot } do
  advance(2)
  memory.writebyte(SPARE, 1)
  load(argument)
  same(memory.readbyte(SPARE), 7)
end
advance(3)
same({ saves.calls, loads.calls }, { 2, 2 })
memorysavestate.removestate(state)
refused(memorysavestate.loadcorestate, state)

local on_reset, resets = counter()
event.onmemoryexecute(on_reset, 0xC000)
client.reboot_core()
advance(2)
same(resets.calls, 1)

same(movie.play_from_start(), true)
advance(2)
assert(emu.framecount() < 5)
same(movie.play_from_start("absent.bk2"), false)
refused(movie.save, "../outside")
movie.stop()
same(movie.mode(), "INACTIVE")
advance(8)
tastudio.setplayback(5)
claim("seeking 4")
finish()
