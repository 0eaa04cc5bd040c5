-- BizHawk's API, for its NES cores.
local host, use = ...
local common, hooks, pad = use "dialects.common", use "native.hooks", use "native.pad"
local env, int, library, memories = use("sandbox").env, common.int, common.library, host.memories

use("dialects.lua51").restore_library()
local drawing, editor = use "dialects.bizhawk_gui", use "dialects.bizhawk_editor"
use "dialects.bizhawk_forms"

local DOMAINS = {
  ["RAM"] = memories.ram,
  ["System Bus"] = memories.cpu,
  ["PPU Bus"] = memories.ppu,
  ["PRG ROM"] = memories.prg_rom,
  ["CHR VROM"] = memories.chr_rom,
  ["CHR"] = memories.chr_rom,
  ["VRAM"] = memories.chr_ram,
  ["WRAM"] = memories.prg_ram,
  ["Battery RAM"] = memories.prg_ram,
  ["CIRAM (nametables)"] = memories.nametables,
  ["OAM"] = memories.oam,
  ["PALRAM"] = memories.palette,
}
-- As NESHawk lists them.
local DOMAIN_ORDER = {
  "RAM",
  "System Bus",
  "PPU Bus",
  "CIRAM (nametables)",
  "PALRAM",
  "OAM",
  "Battery RAM",
  "PRG ROM",
  "CHR VROM",
  "VRAM",
  "WRAM",
}
local BUTTONS = { "A", "B", "Select", "Start", "Up", "Down", "Left", "Right" }

local current_domain = "System Bus"

---@param chosen fun(name: string?): integer
local function memory_functions(chosen)
  local functions = {}
  for suffix, bytes in pairs {
    ["8"] = 1,
    ["16_le"] = 2,
    ["16_be"] = 2,
    ["24_le"] = 3,
    ["24_be"] = 3,
    ["32_le"] = 4,
    ["32_be"] = 4,
  } do
    local big = suffix:find("be") ~= nil
    local function read(address, domain) return common.read(chosen(domain), address, bytes, big) end
    local function write(address, value, domain) common.write(chosen(domain), address, value, bytes, big) end
    functions["read_u" .. suffix], functions["write_u" .. suffix], functions["write_s" .. suffix] = read, write, write
    functions["read_s" .. suffix] = function(...) return common.signed(read(...), bytes) end
  end
  local function range_reader(first_key)
    return function(address, length, domain)
      local bytes = {}
      for index = 0, length - 1 do
        bytes[first_key(address) + index] = functions.read_u8(address + index, domain)
      end
      return bytes
    end
  end
  functions.readbyterange = range_reader(function() return 0 end)
  functions.read_bytes_as_array = range_reader(function() return 1 end)
  functions.read_bytes_as_dict = range_reader(int)
  function functions.write_bytes_as_array(address, bytes, domain)
    for index, value in ipairs(bytes) do
      functions.write_u8(address + index - 1, value, domain)
    end
  end
  function functions.write_bytes_as_dict(bytes, domain)
    for address, value in pairs(bytes) do
      functions.write_u8(address, value, domain)
    end
  end
  function functions.read_bytes_as_binary_string(address, length, domain)
    local characters = functions.read_bytes_as_array(address, length, domain)
    for index, byte in ipairs(characters) do
      characters[index] = string.char(byte)
    end
    return table.concat(characters)
  end
  function functions.write_bytes_as_binary_string(address, bytes, domain)
    for index = 1, #bytes do
      functions.write_u8(address + index - 1, bytes:byte(index), domain)
    end
  end
  function functions.readfloat(address, big, domain)
    return (("<f"):unpack(("<I4"):pack(common.read(chosen(domain), address, 4, big))))
  end
  function functions.writefloat(address, value, big, domain)
    common.write(chosen(domain), address, ("<I4"):unpack(("<f"):pack(value)), 4, big)
  end
  function functions.getcurrentmemorydomainsize() return host.size(chosen()) end
  common.alias(functions, "readbyte=read_u8 writebyte=write_u8 writebyterange=write_bytes_as_dict")
  return functions
end

local function domain(name)
  if name and name ~= "" and not DOMAINS[name] then
    common.notice_once(("there is no memory domain %s, so %s is used"):format(name, current_domain))
  end
  return DOMAINS[name] or DOMAINS[current_domain]
end
library("mainmemory", memory_functions(function() return memories.ram end)).getname = function() return "RAM" end
local memory = library("memory", memory_functions(domain), "hash_region")

function memory.getcurrentmemorydomain() return current_domain end
function memory.getmemorydomainsize(name) return host.size(domain(name)) end

function memory.usememorydomain(name)
  if DOMAINS[name] then
    current_domain = name
  else
    host.say(2, "there is no memory domain " .. tostring(name))
  end
  return DOMAINS[name] ~= nil
end

local function has_battery() return (host.game().header:byte(7) or 0) & 2 ~= 0 end

function memory.getmemorydomainlist()
  local names = {}
  for _, name in ipairs(DOMAIN_ORDER) do
    local is_absent = host.size(DOMAINS[name]) == 0 or name == "Battery RAM" and not has_battery()
    if not is_absent then names[#names + 1] = name end
  end
  return table.move(names, 1, #names, 0, {})
end

local frameadvance, start = common.frame_loop("paint")
local function constant(value)
  return function() return value end
end

local FLAG_BITS = { C = 0, Z = 1, I = 2, D = 3, B = 4, T = 5, V = 6, N = 7 }

--- NESHawk has each flag as a register of its own, such as "Flag C".
---@param name string
---@return integer?
local function get_register(name)
  local place = FLAG_BITS[name:match("^Flag (.)$")]
  if place then return common.register("p") >> place & 1 end
  return common.register(name)
end

library("emu", {
  frameadvance = frameadvance,
  yield = frameadvance,
  framecount = host.frame,
  totalexecutedcycles = host.cycle,
  islagged = function() return (host.lag()) end,
  lagcount = function() return (select(2, host.lag())) end,
  getregister = get_register,
  setregister = common.set_register,
  getsystemid = constant("NES"),
  getregisters = function()
    local pc, a, x, y, s, p = host.registers()
    local registers = { PC = pc, A = a, X = x, Y = y, S = s, P = p }
    for letter, place in pairs(FLAG_BITS) do
      registers["Flag " .. letter] = p >> place & 1
    end
    return registers
  end,
  getdisplaytype = function() return host.game().region:upper() end,
  disassemble = function(address)
    local text, length = host.disassemble(int(address) & 0xFFFF)
    return { disasm = text, length = length }
  end,
}, "getboardname", "limitframerate minimizeframeskip displayvsync setrenderplanes setislagged setlagcount")

-- The callbacks in the order of their registration, each with its `id` and `name`, and for a save its `on_save`.
local registered = {}
local function named(id, name)
  registered[#registered + 1] = { id = tostring(id), name = name or "Anonymous" }
  return tostring(id)
end

---@param field "id"|"name"
---@return fun(wanted: string): boolean
local function unregister_by(field)
  return function(wanted)
    for index, callback in ipairs(registered) do
      if callback[field] == wanted then
        host.remove_hook(int(callback.id))
        table.remove(registered, index)
        return true
      end
    end
    return false
  end
end

local function on_event(event)
  return function(callback, name)
    return named(host.on_event(event, function() callback() end), name)
  end
end

-- States in memory are the core's own, so loading one is no event.
local cycle_of_core_state

local function on_load_state(callback, name)
  return on_event("state_loaded")(function()
    if host.cycle() ~= cycle_of_core_state then callback() end
  end, name)
end

local function on_save_state(callback, name)
  local id = on_event("state_saved")(callback, name)
  registered[#registered].on_save = callback
  return id
end

local function on_memory(watch)
  return function(callback, address, name)
    local hook = hooks.watch(
      watch,
      tonumber(address) or { 0, 0xFFFF },
      function(at, value) callback(at, watch == hooks.EXEC and host.peek(at) or value, 0) end,
      watch == hooks.EXEC and hooks.origin() or nil
    )
    return named(hook.id, name)
  end
end

common.alias(
  library("event", {
    onframestart = on_event("frame_start"),
    onframeend = on_event("frame"),
    oninputpoll = on_event("frame_start"),
    onloadstate = on_load_state,
    onsavestate = on_save_state,
    onexit = on_event("exit"),
    onmemoryexecute = on_memory(hooks.EXEC),
    onmemoryread = on_memory(hooks.READ),
    onmemorywrite = on_memory(hooks.WRITE),
    onmemoryexecuteany = function(callback, name) return on_memory(hooks.EXEC)(callback, nil, name) end,
    unregisterbyid = unregister_by("id"),
    unregisterbyname = unregister_by("name"),
    availableScopes = constant({ [0] = "System Bus" }),
    can_use_callback_params = constant(true),
  }),
  [[on_bus_exec=onmemoryexecute on_bus_read=onmemoryread on_bus_write=onmemorywrite onconsoleclose=onexit
  on_bus_exec_any=onmemoryexecuteany]]
)

--- As .NET makes a boolean of a value: zero and "False" are not pressed.
---@param value any
---@return boolean
local function is_pressed(value) return value ~= false and value ~= 0 and tostring(value):lower() ~= "false" end

local function button_names(player, qualified)
  local list = {}
  for index, name in ipairs(BUTTONS) do
    list[index] = qualified and ("P%d %s"):format(player, name) or name
  end
  return list
end

common.alias(
  library("joypad", {
    get = function(player)
      local buttons = {}
      for each = player or 1, math.min(player or 4, host.pad_count()) do
        for name, held in pairs(pad.get(each - 1, button_names(each, not player))) do
          buttons[name] = held
        end
      end
      if not player then
        buttons["P2 Zapper X"], buttons["P2 Zapper Y"], buttons["P2 Fire"] = host.zapper()
      end
      return buttons
    end,
    set = function(buttons, player)
      local pressed = {}
      for name, value in pairs(buttons) do
        pressed[name] = is_pressed(value)
      end
      for each = player or 1, math.min(player or 4, host.pad_count()) do
        pad.set(each - 1, button_names(each, not player), pressed)
      end
      if not player and (pressed.Reset or pressed.Power) then host.reset(pressed.Power or false) end
    end,
    setfrommnemonicstr = function(row)
      local player = 0
      for letters in row:gmatch("[^|]+") do
        if #letters == #editor.COLUMNS then
          local buttons = {}
          for column, name in ipairs(editor.COLUMNS) do
            buttons[name] = letters:sub(column, column) ~= "."
          end
          pad.set(player, BUTTONS, buttons)
          player = player + 1
        end
      end
    end,
  }, "setanalog"),
  "getwithmovie=get"
)
function env.joypad.getimmediate(player) return env.joypad.get(player) end

library("input", {
  get = function()
    local keys = common.keys()
    for digit = 0, 9 do
      for _, prefix in ipairs { "Number", "NumberPad", "Keypad" } do
        keys[prefix .. digit] = keys[tostring(digit)]
      end
    end
    return keys
  end,
  getmouse = function()
    local x, y, left, right, middle = host.mouse()
    return { X = x, Y = y - drawing.top(), Left = left, Right = right, Middle = middle, Wheel = 0 }
  end,
})

local states, last_state = {}, 0
local function save(key)
  states[key] = host.save_state()
  return key
end
local function load(key)
  host.load_state(states[key] or error("no state was saved as " .. tostring(key), 2))
  cycle_of_core_state = host.cycle()
end

local lasting = use "dialects.states"
local function save_file(name)
  lasting.keep(tostring(name), host.save_state())
  for _, callback in ipairs(registered) do
    if callback.on_save then callback.on_save(name) end
  end
end
local function load_file(name)
  local advice = "no state was saved as %s in hitscope, which cannot load BizHawk's own"
  host.load_state(lasting.find(tostring(name)) or error(advice:format(name), 2))
  cycle_of_core_state = nil
  return true
end
local function slot_name(slot) return ("%s-%d"):format(host.game().name, int(slot)) end
library("savestate", {
  save = save_file,
  load = load_file,
  saveslot = function(slot) save_file(slot_name(slot)) end,
  loadslot = function(slot) return load_file(slot_name(slot)) end,
})
library("memorysavestate", {
  savecorestate = function()
    last_state = last_state + 1
    return save("core " .. last_state)
  end,
  loadcorestate = load,
  removestate = function(key) states[key] = nil end,
})

---@param name string?
local function save_screenshot(name)
  name = name or ("%s.%d.png"):format(host.game().name, host.frame())
  assert(env.io.open(name, "wb")):write(host.screenshot()):close()
end

library(
  "client",
  {
    pause = function() host.pause(true) end,
    unpause = function() host.pause(false) end,
    exit = function() host.exit(0) end,
    exitCode = host.exit,
    reboot_core = function() host.reset(true) end,
    screenshot = save_screenshot,
    bufferwidth = constant(256),
    bufferheight = drawing.height,
    screenwidth = constant(256),
    screenheight = drawing.height,
    SetGameExtraPadding = drawing.set_margin,
    borderwidth = constant(0),
    borderheight = constant(0),
    getwindowsize = constant(1),
    getversion = constant("2.9.1"),
    ispaused = constant(false),
    isturbo = constant(false),
    isseeking = constant(false),
    is_rewinding = constant(false),
    get_lua_engine = constant("NLua+Lua"),
    get_approx_framerate = constant(60),
    GetSoundOn = constant(true),
    xpos = constant(0),
    ypos = constant(0),
    transformPoint = function(x, y) return { x = x, y = y } end,
  },
  "openrom closerom togglepause seekframe getconfig show_future addcheat removecheat",
  [[speedmode SetClientExtraPadding setwindowsize sleep paint frameskip SetSoundOn enablerewind clearautohold pause_av
  unpause_av displaymessages invisibleemulation setscreenshotosd]]
)

library("console", { log = env.print, writeline = env.print, write = env.print }, nil, "clear")
library("gameinfo", {
  getromname = function() return host.game().name end,
  getromhash = function() return host.game().sha1:upper() end,
  indatabase = constant(false),
}, "getboardtype getoptions getstatus")

local codes = {}
local function set_code(code, is_on)
  local kept = { is_on and code or nil }
  for _, known in ipairs(codes) do
    if known ~= code then kept[#kept + 1] = known end
  end
  host.set_cheats(kept)
  codes = kept
end

library("nes", {
  gettopscanline = drawing.top,
  getbottomscanline = function() return 239 - drawing.top() end,
  addgamegenie = function(code) set_code(code, true) end,
  removegamegenie = function(code) set_code(code, false) end,
}, nil, "setscanlines setclipleftandright setallowmorethaneightsprites setdispbackground setdispsprites")

local data = {}
library("userdata", {
  get = function(key) return data[key] end,
  set = function(key, value) data[key] = value end,
  containskey = function(key) return data[key] ~= nil end,
  clear = function() data = {} end,
  remove = function(key)
    local had = data[key] ~= nil
    data[key] = nil
    return had
  end,
  get_keys = function()
    local keys = {}
    for key in pairs(data) do
      keys[#keys + 1] = key
    end
    table.sort(keys)
    return keys
  end,
})

use "dialects.bizhawk_strings"

local bit = library("bit", common.bit_library(function(value) return value end, int))
--- C# shifts an int by the low five bits of the count.
local function mask_of(index) return 1 << (int(index) & 31) end
function bit.arshift(value, by) return common.signed(int(value), 4) // mask_of(by) end
function bit.check(value, index) return int(value) & mask_of(index) ~= 0 end
function bit.set(value, index) return bit.bor(value, mask_of(index)) end
for _, bytes in ipairs { 2, 4, 8 } do
  local little, big = "<I" .. bytes, ">I" .. bytes
  bit["byteswap_" .. bytes * 8] = function(value) return (big:unpack(little:pack(value & (1 << bytes * 8) - 1))) end
end
function bit.clear(value, index) return bit.band(value, ~mask_of(index)) end

-- BizHawk ships this module, for scripts from before its move to Lua 5.4.
use("sandbox").preloaded.migration_helpers = function()
  return { EmuHawk_pre_2_9_bit = function() return bit end }
end

return { start = start, prepare = drawing.prepare }
