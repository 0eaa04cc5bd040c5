-- FCEUX's `gui`.
local host, use = ...
local common, env = use "dialects.common", use("sandbox").env
local int = common.int

local NAMES = {
  white = 0xFFFFFFFF,
  black = 0x000000FF,
  clear = 0,
  gray = 0x7F7F7FFF,
  grey = 0x7F7F7FFF,
  red = 0xFF0000FF,
  orange = 0xFF7F00FF,
  yellow = 0xFFFF00FF,
  chartreuse = 0x7FFF00FF,
  green = 0x00FF00FF,
  teal = 0x00FF7FFF,
  cyan = 0x00FFFFFF,
  blue = 0x0000FFFF,
  purple = 0x7F00FFFF,
  magenta = 0xFF00FFFF,
}
local GD_HEADER = 11

local gui, opacity = {}, 1

local function parse(value, default)
  if type(value) == "number" then return int(value) & 0xFFFFFFFF end
  if type(value) == "table" then
    local rgba = 0
    for index, name in ipairs { "r", "g", "b", "a" } do
      rgba = rgba << 8 | math.max(0, math.min(255, int(value[name] or value[index] or (name == "a" and 255 or 0))))
    end
    return rgba
  end
  if type(value) ~= "string" then return default end
  local index = value:match("^[Pp](%x%x)$")
  if index then return host.color(tonumber(index, 16)) end
  if value == "rand" then return math.random(0, 0xFFFFFF) << 8 | 0xFF end
  return NAMES[value:lower()]
    or use("native.color").from_hex(value)
    or tonumber(value) and parse(tonumber(value))
    or default
    or error("unknown colour " .. value, 0)
end

local function color(value, default)
  local rgba = parse(value, default)
  return rgba & ~0xFF | math.min(255, int((rgba & 0xFF) * opacity))
end

local function channels(rgba) return rgba >> 24, rgba >> 16 & 0xFF, rgba >> 8 & 0xFF, rgba & 0xFF end

function gui.parsecolor(value) return channels(parse(value, 0)) end
function gui.opacity(value) opacity = math.max(0, value) end
function gui.transparency(value) gui.opacity((4 - value) / 4) end
function gui.pixel(x, y, value) host.draw(common.POINT, int(x), int(y), 0, 0, color(value, NAMES.white), 0) end

-- Where a line passes exactly between two pixels, FCEUX draws both.
function gui.line(x1, y1, x2, y2, value)
  local from, to, rgba = { int(x1), int(y1) }, { int(x2), int(y2) }, color(value, NAMES.white)
  host.draw(common.LINE, from[1], from[2], to[1], to[2], rgba, 0)
  local long = math.abs(to[2] - from[2]) > math.abs(to[1] - from[1]) and 2 or 1
  local run, rise = to[long] - from[long], to[3 - long] - from[3 - long]
  local steps = math.abs(run)
  for step = 1, steps % 2 == 0 and math.min(steps, 1024) or 0 do
    local doubled = 2 * step * math.abs(rise)
    if doubled % (2 * steps) == steps then
      local at = {}
      at[long] = from[long] + (run < 0 and -step or step)
      at[3 - long] = from[3 - long] + (doubled + steps) // (2 * steps) * (rise < 0 and -1 or 1)
      host.draw(common.POINT, at[1], at[2], 0, 0, rgba, 0)
    end
  end
end

function gui.box(x1, y1, x2, y2, fill, outline)
  common.box(x1, y1, x2, y2, color(outline, parse(fill, 0xFFFFFF3F) | 0xFF), color(fill, 0xFFFFFF3F))
end

function gui.text(x, y, text, foreground, background)
  host.draw_text(int(x), int(y), env.tostring(text), color(foreground, NAMES.white), color(background, 0x1B1269FF))
end

function gui.getpixel(x, y) return channels((host.pixel(x, y))) end
function gui.popup(text)
  host.say(1, tostring(text))
  return "ok"
end
function gui.savescreenshotas(name) assert(env.io.open(name, "wb")):write(host.screenshot()):close() end

function gui.gdscreenshot()
  local header = (">I2I2I2Bi4"):pack(0xFFFE, 256, 240, 1, -1)
  return header .. host.screen():gsub("(...).", "\0%1")
end

-- ([x, y,] image [, source x, y, width, height] [, opacity]), in the GD library's format: alpha 0 is opaque, 127 clear.
function gui.gdoverlay(...)
  local arguments = { ... }
  if type(arguments[1]) == "string" then arguments = { 0, 0, ... } end
  local x, y, image = arguments[1], arguments[2], tostring(arguments[3])
  local magic, width, height = (">I2I2I2"):unpack(image)
  local left, top, w, h = 0, 0, width, height
  if #arguments >= 7 then
    left, top, w, h = table.unpack(arguments, 4)
  end
  local strength, pixels = (arguments[#arguments >= 7 and 8 or 4] or 1) * opacity, {}
  for row = int(top), math.min(top + h, height) - 1 do
    for column = int(left), left + w - 1 do
      local index = row * width + column
      local at = magic == 0xFFFE and GD_HEADER + index * 4 or 13 + (image:byte(13 + 1024 + index + 1) or 0) * 4
      local alpha, red, green, blue = image:byte(at + 1, at + 4)
      if magic ~= 0xFFFE then
        red, green, blue, alpha = alpha, red, green, blue
      end
      pixels[#pixels + 1] = blue
        and string.char(red, green, blue, math.min(255, (127 - (alpha & 127)) * 2.01 * strength))
    end
  end
  host.draw_image(int(x), int(y), int(w), table.concat(pixels))
end

gui.clearuncommitted = host.clear_drawings
common.alias(
  gui,
  [[drawpixel=pixel setpixel=pixel writepixel=pixel drawline=line drawbox=box rect=box drawrect=box
  drawtext=text readpixel=getpixel image=gdoverlay drawimage=gdoverlay]]
)
return common.library("gui", gui, "savescreenshot")
