-- FCEUX's API, and the Lua 5.1 that its scripts are written in.
local host, use = ...
local common, sandbox = use "dialects.common", use "sandbox"
local hooks, pad, lua51 = use "native.hooks", use "native.pad", use "dialects.lua51"
local env, int, library, memories = sandbox.env, common.int, common.library, host.memories

lua51.restore_library()
lua51.restore_semantics()
use "dialects.fceux_text"

local BUTTONS = { "A", "B", "select", "start", "up", "down", "left", "right" }
local HEADER = 16

local frameadvance, start = common.frame_loop("frame_start")
local between_frames = true
for _, event in ipairs { "frame", "frame_start" } do
  host.on_event(event, function() between_frames = true end)
end

--- FCEUX keeps one function for each event; registering returns the one before.
local function registrar(event)
  local current
  host.on_event(event, function()
    if current then current(0) end
  end)
  return function(callback)
    local previous = current
    current = callback
    return previous
  end
end

local cheats = {}
local function set_cheat(code, on)
  cheats[code] = on or nil
  local codes = {}
  for each in pairs(cheats) do
    codes[#codes + 1] = each
  end
  host.set_cheats(codes)
  return true
end

local emu = library("emu", {
  frameadvance = frameadvance,
  -- FCEUX spends a frame at power-on, and counts a frame as it begins.
  framecount = function() return host.frame() + (between_frames and 1 or 2) end,
  lagged = function() return (host.lag()) end,
  lagcount = function() return (select(2, host.lag())) end,
  pause = function() host.pause(true) end,
  unpause = function() host.pause(false) end,
  paused = function() return false end,
  emulating = function() return true end,
  softreset = function() host.reset(false) end,
  poweron = function() host.reset(true) end,
  message = function(text) host.say(1, env.tostring(text)) end,
  print = env.print,
  exit = host.exit,
  readonly = function() return true end,
  getdir = function() return "." end,
  addgamegenie = function(code) return set_cheat(code, true) end,
  delgamegenie = function(code) return set_cheat(code, false) end,
  getscreenpixel = function(x, y)
    if x < 0 or x > 255 or y < 0 or y > 239 then error("bad coordinates. Use 0-255 x 0-239", 2) end
    local rgba, index = host.pixel(x, y)
    return rgba >> 24, rgba >> 16 & 0xFF, rgba >> 8 & 0xFF, index
  end,
  registerbefore = registrar("frame_start"),
  registerafter = registrar("frame"),
  registerexit = registrar("exit"),
}, "loadrom exec_count exec_time debuggerloop debuggerloopstep", "speedmode setrenderplanes setreadonly setlagflag")
env.FCEU = emu
use("dialects.fceux_gui").register = registrar("paint")

local READS_AND_WRITES = use("strict").set("Inc Dec Asl Lsr Rol Ror Slo Rla Sre Rra Dcp Isc")

local function hook_registrar(watch)
  local registered, first_write = {}, nil
  return function(address, size, callback)
    if type(size) ~= "number" then
      size, callback = 1, size
    end
    for at = int(address) & 0xFFFF, math.min(0xFFFF, (int(address) & 0xFFFF) + size - 1) do
      if registered[at] then registered[at]:remove() end
      registered[at] = callback
        and hooks.watch(watch, at, function(_, value, _, pc)
          -- A console writes twice in such an instruction, and FCEUX once.
          if watch == hooks.WRITE and READS_AND_WRITES[host.mnemonic(pc)] and first_write ~= host.cycle() then
            first_write = host.cycle()
            return
          end
          between_frames = false
          callback(at, 1, watch == hooks.EXEC and 0 or value)
        end, watch == hooks.EXEC and size == 1 and hooks.origin() or nil)
    end
  end
end

local function range_reader(memory, read)
  return function(address, length)
    local bytes = {}
    for index = 1, length do
      bytes[index] = string.char(read(memory, address + index - 1))
    end
    return table.concat(bytes)
  end
end

local function read_or_zero(memory, address) return host.read(memory, address) or 0 end
local function readword(low, high) return host.peek(low) | host.peek(high or low + 1) << 8 end

local memory = library("memory", {
  readbyte = host.peek,
  readbytesigned = function(address) return common.signed(host.peek(address), 1) end,
  readword = readword,
  readwordsigned = function(low, high) return common.signed(readword(low, high), 2) end,
  readbyterange = range_reader(memories.cpu, read_or_zero),
  writebyte = function(address, value) common.write(memories.cpu, address, value, 1) end,
  getregister = function(name) return common.register((name:gsub("^main%.", ""))) end,
  setregister = common.set_register,
  registerexec = hook_registrar(hooks.EXEC),
  registerread = hook_registrar(hooks.READ),
  registerwrite = hook_registrar(hooks.WRITE),
})
common.alias(
  memory,
  [[readbyteunsigned=readbyte readwordunsigned=readword legacywritebyte=writebyte
  register=registerwrite registerrun=registerexec registerexecute=registerexec]]
)

--- The chip and offset of a position in the ROM file.
local function in_file(offset)
  local prg_size = host.size(memories.prg_rom)
  if offset - HEADER < prg_size then return memories.prg_rom, offset - HEADER end
  return memories.chr_rom, offset - HEADER - prg_size
end

local function rom_byte(_, offset)
  return offset < HEADER and host.game().header:byte(offset + 1) or read_or_zero(in_file(offset))
end

common.alias(
  library("rom", {
    readbyte = function(offset) return rom_byte(nil, offset) end,
    readbytesigned = function(offset) return common.signed(rom_byte(nil, offset), 1) end,
    readbyterange = range_reader(nil, rom_byte),
    writebyte = function(offset, value)
      if offset < HEADER then error("rom.writebyte cannot change the header", 2) end
      local chip, address = in_file(offset)
      host.write(chip, address, value)
    end,
    getfilename = function() return host.game().name end,
    gethash = function(sort)
      local game = host.game()
      return ({ md5 = game.md5, base64 = "base64:" .. game.md5_base64 })[tostring(sort):lower()] or ""
    end,
  }),
  "readbyteunsigned=readbyte"
)

library("ppu", {
  readbyte = function(address) return read_or_zero(memories.ppu, int(address) & 0x3FFF) end,
  readbyterange = range_reader(memories.ppu, read_or_zero),
  writebyte = function(address, value) host.write(memories.ppu, address, value) end,
})

local function buttons_where(state)
  return function(player)
    if player < 1 or player > 4 then error("a pad's number is from 1 to 4", 2) end
    local buttons = pad.get(player - 1, BUTTONS)
    for name, held in pairs(buttons) do
      if state ~= nil and held ~= state then buttons[name] = nil end
    end
    return buttons
  end
end

common.alias(
  library("joypad", {
    get = buttons_where(nil),
    getimmediate = buttons_where(nil),
    getdown = buttons_where(true),
    getup = buttons_where(false),
    set = function(player, buttons) pad.set(player - 1, BUTTONS, buttons) end,
  }),
  "read=get readimmediate=getimmediate readdown=getdown readup=getup write=set"
)

common.alias(
  library("input", {
    get = function()
      local state = {}
      for name in pairs(common.keys()) do
        state[#name > 1 and name:lower() or name] = true
      end
      local x, y, left, right, middle = host.mouse()
      state.xmouse, state.ymouse, state.click = x, y, left and 1 or right and 2 or 0
      state.leftclick, state.rightclick, state.middleclick = left or nil, right or nil, middle or nil
      return state
    end,
    popup = env.gui.popup,
  }, "openfilepopup savefilepopup"),
  "read=get"
)

library("zapper", {
  read = function()
    local x, y, fire = (host.movie() and host.zapper or host.mouse)()
    return { x = x, y = y, fire = fire and 1 or 0 }
  end,
}, "set")

local states, movies, slots = use "dialects.states", use "dialects.movies", {}

-- What the function of `registersave` returns is kept in the state, and given to that of `registerload`.
local on_save, on_load
host.on_event("state_saved", function()
  if on_save then use("native.init").state.registered = table.pack(on_save(0)) end
end)
host.on_event("state_loaded", function()
  if not on_load then return end
  local values = use("native.init").state.registered or { n = 0 }
  on_load(0, table.unpack(values, 1, values.n))
end)

local function register_save(callback)
  local previous = on_save
  on_save = callback
  return previous
end

local function register_load(callback)
  local previous = on_load
  on_load = callback
  return previous
end

---@param which integer|string|table|nil a slot, a file's name, a state's object, or nothing for a new object
---@return table
local function state_object(which)
  if type(which) == "table" then return which end
  if not which then return {} end
  slots[which] = slots[which] or { name = tonumber(which) and ("%s-%d"):format(host.game().name, which) or which }
  return slots[which]
end

common.alias(
  library("savestate", {
    object = state_object,
    save = function(which) state_object(which).bytes = host.save_state() end,
    load = function(which)
      local state = state_object(which)
      host.load_state(state.bytes or state.name and states.find(state.name) or error("that savestate is empty", 2))
      movies.note_loaded_state()
    end,
    persist = function(which)
      local state = state_object(which)
      if state.name and state.bytes then states.keep(state.name, state.bytes) end
    end,
    registersave = register_save,
    registerload = register_load,
  }, "loadscriptdata"),
  "create=object"
)

local FROM_A_SAVESTATE = 1

local function has_movie() return host.movie() ~= nil or movies.recording() ~= nil end

local function movie_name() return movies.recording() or (host.movie()) end

local function movie_mode()
  if movies.recording() then return "record" end
  return has_movie() and (movies.is_playing() and "playback" or "finished") or nil
end

local function movie_length()
  if movies.recording() then return emu.framecount() end
  return has_movie() and select(2, host.movie()) + 1 or 0
end

common.alias(
  library("movie", {
    active = has_movie,
    playing = function() return host.movie() ~= nil end,
    framecount = emu.framecount,
    readonly = emu.readonly,
    ispoweron = function() return has_movie() and not host.movie_start() end,
    mode = movie_mode,
    name = movie_name,
    filename = function() return (movie_name() or ""):match("[^/\\]+$") end,
    length = movie_length,
    recording = function() return movies.recording() ~= nil end,
    isfromsavestate = function() return (host.movie_start()) end,
    rerecordcount = function() return host.movie_credits().rerecords end,
    play = movies.play,
    stop = movies.stop,
    playbeginning = function() movies.restart() end,
    record = function(name, from, author)
      if from == FROM_A_SAVESTATE then error("hitscope cannot write an FM2 that starts from a savestate", 2) end
      movies.record(name, author or "")
      return true
    end,
  }, nil, "rerecordcounting setreadonly"),
  [[getname=name getfilename=filename getreadonly=readonly playback=play load=play save=record
  replay=playbeginning close=stop]]
)

-- Counting slows every instruction, so it begins when a script first asks.
local instructions, counter = 0, nil
local function count_instructions()
  counter = counter or hooks.watch(hooks.EXEC, { 0, 0xFFFF }, function() instructions = instructions + 1 end)
  return instructions
end

local first_cycle = 0
library("debugger", {
  getcyclescount = function() return host.cycle() - first_cycle end,
  resetcyclescount = function() first_cycle = host.cycle() end,
  getinstructionscount = count_instructions,
  resetinstructionscount = function()
    count_instructions()
    instructions = 0
  end,
  hitbreakpoint = emu.pause,
  getsymboloffset = function(name)
    local is_known, address, in_prg = pcall(host.label, name)
    return is_known and not in_prg and address or -1
  end,
})
use "dialects.fceux_sound"
use "dialects.fceux_editor"
library(
  "cdlog",
  {},
  "docdlogger savecdlogfile savecdlogfileas loadfile loadcdlog resetcdlog startcdlogging pausecdlogging"
)

local bit = library("bit", common.bit_library(function(value) return common.signed(value, 4) end, common.nearest))
env.AND, env.OR, env.XOR = bit.band, bit.bor, bit.bxor
function env.SHIFT(value, by) return by < 0 and bit.lshift(value, -by) or bit.rshift(value, by) end

function env.BIT(...)
  local mask = 0
  for _, index in ipairs { ... } do
    mask = mask | 1 << int(index)
  end
  return bit.tobit(mask)
end

function env.tobitstring(value)
  local digits = ""
  for index = 7, 0, -1 do
    digits = digits .. (int(value) >> index & 1) .. (index == 4 and " " or "")
  end
  return digits
end

function env.addressof(value) return tonumber(("%p"):format(value)) or 0 end

function env.copytable(original)
  if original == nil then return nil end
  local copy = {}
  for key, value in pairs(original) do
    copy[key] = value
  end
  return copy
end

-- An IUP widget that is never shown: it keeps what it is given, and any other call yields another such widget.
local Widget = {}
local function widget(first) return setmetatable(type(first) == "table" and first or {}, Widget) end
function Widget.__index(_, name)
  if name == "value" then return "" end
  return type(name) == "string" and function(first) return widget(first) end or nil
end

for name in ("auxlib iuplua iupluacontrols iuplua_pplot"):gmatch("%S+") do
  sandbox.preloaded[name] = function()
    common.notice_once("its IUP dialog is not shown; the script runs with its defaults")
    env.iup, env.handles, env.dialogs = widget(), env.handles or {}, env.dialogs or 0
    return env.iup
  end
end

return { start = start }
