-- What both versions of Mesen share. Each of them adds its own names and numbering.
local host, use = ...
local common, hooks, pad = use "dialects.common", use "native.hooks", use "native.pad"
local env, int, memories = use("sandbox").env, common.int, host.memories

local FOREVER = 0xFFFFFFFF
local EVENTS = {
  reset = "reset",
  nmi = "nmi",
  irq = "irq",
  startFrame = "frame_start",
  endFrame = "frame",
  inputPolled = "frame_start",
  stateLoaded = "state_loaded",
  stateSaved = "state_saved",
  scriptEnded = "exit",
  spriteZeroHit = "frame",
}

local emu = {}
local mesen = { emu = emu }

---@param names string in order from 0
---@return table<string, integer>, string[]
function mesen.enum(names)
  local values, by_value, count = {}, {}, 0
  for name in names:gmatch("%S+") do
    values[name], by_value[count], count = count, name, count + 1
  end
  return values, by_value
end

-- Alpha 0 is opaque.
local function color(value, default)
  local argb = int(value or default)
  return (argb & 0xFFFFFF) << 8 | ~argb >> 24 & 0xFF
end

local function lifetime(frames, delay) return frames and frames <= 0 and FOREVER or frames, delay end
local function flag(value) return value and value ~= 0 end

function emu.drawPixel(x, y, value, ...)
  host.draw(common.POINT, int(x), int(y), 0, 0, color(value, 0), 0, lifetime(...))
end

function emu.drawLine(x, y, x2, y2, value, ...)
  host.draw(common.LINE, int(x), int(y), int(x2), int(y2), color(value, 0xFFFFFF), 0, lifetime(...))
end

function emu.drawRectangle(x, y, width, height, value, fill, ...)
  x, y, width, height = int(x), int(y), int(width), int(height)
  if width < 0 then
    x, width = x + width + 1, -width
  end
  if height < 0 then
    y, height = y + height + 1, -height
  end
  local rgba = color(value, 0xFFFFFF)
  host.draw(common.BOX, x, y, width, height, rgba, flag(fill) and rgba or 0, lifetime(...))
end

function mesen.draw_string(x, y, text, foreground, background, ...)
  host.draw_text(int(x), int(y), tostring(text), color(foreground, 0xFFFFFF), color(background, 0), lifetime(...))
end

function mesen.draw_pixels(x, y, width, count, pixels, first, ...)
  local bytes = {}
  for index = 1, count do
    bytes[index] = (">I4"):pack(color(pixels[first + index - 1], 0xFF000000))
  end
  host.draw_image(int(x), int(y), width, table.concat(bytes), lifetime(...))
end

--- Defines the screen buffer functions for a table that starts at index `first`.
function mesen.screen_buffer(first)
  function emu.getScreenBuffer()
    local screen, buffer = host.screen(), use("heap").constant({})
    for index = 0, 256 * 240 - 1 do
      buffer[first + index] = (">I3"):unpack(screen, index * 4 + 1)
    end
    return buffer
  end
  function emu.setScreenBuffer(buffer) mesen.draw_pixels(0, 0, 256, 256 * 240, buffer, first) end
end

function emu.getPixel(x, y) return host.pixel(x, y) >> 8 end
function emu.log(text) env.print(text) end
function emu.displayMessage(category, text) host.say(1, ("[%s] %s"):format(category, text)) end
function emu.getInput(port) return port < host.pad_count() and pad.get(port, pad.LOWER_CASE) or {} end
function emu.isKeyPressed(name) return common.keys()[name] == true end
function emu.reset() host.reset(false) end

function emu.resume() host.pause(false) end
function emu.getScriptDataFolder() return "." end
emu.clearScreen, emu.takeScreenshot, emu.stop = host.clear_drawings, host.screenshot, host.exit

function emu.getMouseState()
  local x, y, left, right, middle = host.mouse()
  return { x = x, y = y, relativeX = x / 256, relativeY = y / 240, left = left, right = right, middle = middle }
end

function emu.getRomInfo()
  local game = host.game()
  return {
    name = game.name .. ".nes",
    path = game.name .. ".nes",
    fileSha1Hash = game.sha1:upper(),
    mapperId = game.mapper,
  }
end

function emu.loadSavestate(state)
  host.load_state(state)
  return true
end

local cheats = {}
function mesen.add_cheat(code)
  cheats[#cheats + 1] = code
  host.set_cheats(cheats)
end

function emu.clearCheats()
  cheats = {}
  host.set_cheats(cheats)
end

--- Mesen's frame starts on the pre-render line, where ours has run through the blanking already.
---@param callback function
local function on_pre_render_line(callback)
  local region, ppu = host.game().region, host.ppu()
  local line, dots_a_cycle = region == "ntsc" and 261 or 311, region == "pal" and 3.2 or 3
  -- At power-on the PPU is past that line.
  if ppu.line < 240 then return end
  host.on_cycle(host.cycle() + math.ceil(((line - ppu.line) * 341 - ppu.dot) / dots_a_cycle), callback)
end

-- The handlers of `codeBreak`, by their references. A break pauses the window unless one of them resumes.
local break_handlers = {}
local function break_execution()
  host.pause(true)
  local references = {}
  for reference in pairs(break_handlers) do
    references[#references + 1] = reference
  end
  table.sort(references)
  for _, reference in ipairs(references) do
    if break_handlers[reference] then break_handlers[reference]() end
  end
end
emu.breakExecution = break_execution

--- Lets the game go on, and breaks after `count` of a unit.
---@param count number
---@param unit "instructions"|"cycles"|"dots"|"lines"|"frames"
function mesen.run_for(count, unit)
  count = int(count)
  if count <= 0 then error("count must be greater than 0", 3) end
  local region = host.game().region
  local dots = ({ dots = 1, lines = 341, frames = 341 * (region == "ntsc" and 262 or 312) })[unit]
  local cycles = dots and math.ceil(count * dots / (region == "pal" and 3.2 or 3)) or count
  host.pause(false)
  if unit == "instructions" then
    host.on_steps(count, break_execution)
  else
    host.on_cycle(host.cycle() + cycles, break_execution)
  end
end

---@param names string[] the event's name for each value
function mesen.events(names)
  function emu.addEventCallback(callback, event)
    local name = names[event] or error("that is no event type", 2)
    if name == "codeBreak" then
      local reference = host.on_event("exit", function() end)
      break_handlers[reference] = callback
      return reference
    end
    return host.on_event(EVENTS[name], function()
      if name == "startFrame" then
        on_pre_render_line(function() callback() end)
      elseif name ~= "spriteZeroHit" or host.ppu().hit_x then
        callback()
      end
    end)
  end
end

function emu.removeEventCallback(reference)
  break_handlers[reference] = nil
  host.remove_hook(reference)
end
emu.removeMemoryCallback = emu.removeEventCallback

---@param watch integer
---@param first integer
---@param last integer
---@param callback function
---@return integer
function mesen.add_ppu_callback(watch, first, last, callback)
  if watch == hooks.EXEC then error("the PPU runs no code", 3) end
  if watch == hooks.READ then common.notice_once("a callback on the PPU's reads sees only those through $2007") end
  return use("native.video").watch(watch, first, last, callback).id
end

---@param watch integer
---@param at table a range
---@param callback function
---@return integer
function mesen.add_memory_callback(watch, at, callback)
  local single = watch == hooks.EXEC and (at.last or at[2]) == (at.prg or at[1])
  return hooks.watch(watch, at, function(address, value, previous)
    if watch == hooks.EXEC then return callback(address, host.peek(address)) and nil end
    -- Mesen calls before a write, so the old byte is put back for the call.
    if watch == hooks.WRITE then host.write(memories.cpu, address, previous) end
    local result = callback(address, value)
    if watch == hooks.WRITE then host.write(memories.cpu, address, value) end
    return tonumber(result or nil)
  end, single and hooks.origin() or nil).id
end

--- Defines reading and writing under the given names, for values of 1, 2 and 4 bytes.
---@param types table<integer, integer> hitscope's memory for each of Mesen's
---@param suffixes table<string, integer>
function mesen.memory_access(types, suffixes)
  local function memory(memory_type)
    -- Mesen takes nil for its first type, which in version 2 is an empty memory of another console.
    if memory_type == nil then
      common.notice_once("a memory type is nil, which Mesen takes for its first; is the name of another version?")
      return types[0]
    end
    return types[memory_type] or error("that memory type is not available in hitscope", 3)
  end
  for suffix, bytes in pairs(suffixes) do
    emu["read" .. suffix] = function(address, memory_type, signed)
      local chosen = memory(memory_type)
      local value = chosen and common.read(chosen, address, bytes) or 0
      return flag(signed) and common.signed(value, bytes) or value
    end
    emu["write" .. suffix] = function(address, value, memory_type)
      local chosen = memory(memory_type)
      if chosen then common.write(chosen, address, value, bytes) end
    end
  end
end

--- The sound channels under Mesen 0.9's names.
function mesen.apu()
  local apu = {}
  for name, channel in pairs(common.channels()) do
    local period = (name == "noise" or name == "dmc") and channel.period - 1 or channel.period
    apu[name] = {
      period = period,
      frequency = channel.frequency,
      enabled = channel.length > 0,
      outputVolume = channel.volume,
      duty = channel.mode,
      modeFlag = channel.mode == 1,
      envelope = { volume = channel.volume, counter = channel.volume, constantVolume = true },
      lengthCounter = { counter = channel.length, enabled = channel.length > 0 },
    }
    if name == "dmc" then
      apu.dmc.sampleAddr, apu.dmc.sampleLength, apu.dmc.sampleRate = channel.address, channel.size, channel.frequency
      apu.dmc.bytesRemaining, apu.dmc.loop = channel.length, channel.mode == 1
    end
  end
  return apu
end

--- Makes `state` fill itself with `add` when a key that starts with "apu" is first read, as few scripts want one.
---@param state table
---@param add fun()
function mesen.with_lazy_apu(state, add)
  return setmetatable(state, {
    __index = function(_, key)
      if not tostring(key):find("^apu") then return nil end
      setmetatable(state, nil)
      add()
      return state[key]
    end,
  })
end

---@param code string
function mesen.prepare(code)
  if code:find("AccessCounters", 1, true) then use("dialects.mesen_counters").start() end
end

function emu.resetAccessCounters() use("dialects.mesen_counters").reset() end

--- The console's state under Mesen's names, as nested tables.
function mesen.state()
  local pc, a, x, y, s, p = host.registers()
  local ppu = host.ppu()
  local function on(register, bit) return register >> bit & 1 == 1 end
  local control, mask = ppu.control, ppu.mask
  return {
    clockRate = common.CLOCK_RATES[host.game().region],
    cpu = { pc = pc, a = a, x = x, y = y, sp = s, ps = p, status = p, cycleCount = host.cycle() },
    ppu = {
      cycle = ppu.dot,
      scanline = ppu.line == (host.game().region == "ntsc" and 261 or 311) and -1 or ppu.line,
      frameCount = host.frame() + (ppu.line == 240 and 0 or 1),
      control = {
        verticalWrite = on(control, 2),
        spritePatternAddr = (control & 8) << 9,
        backgroundPatternAddr = (control & 16) << 8,
        largeSprites = on(control, 5),
        nmiOnVBlank = on(control, 7),
        grayscale = on(mask, 0),
        backgroundMask = on(mask, 1),
        spriteMask = on(mask, 2),
        backgroundEnabled = on(mask, 3),
        spritesEnabled = on(mask, 4),
        intensifyRed = on(mask, 5),
        intensifyGreen = on(mask, 6),
        intensifyBlue = on(mask, 7),
      },
      status = {
        spriteOverflow = on(ppu.status, 5),
        sprite0Hit = on(ppu.status, 6),
        verticalBlank = on(ppu.status, 7),
      },
      state = {
        control = control,
        mask = mask,
        status = ppu.status,
        videoRamAddr = ppu.v,
        tmpVideoRamAddr = ppu.t,
        xScroll = ppu.fine_x,
        spriteRamAddr = ppu.oam_address,
      },
    },
  }
end

return mesen
