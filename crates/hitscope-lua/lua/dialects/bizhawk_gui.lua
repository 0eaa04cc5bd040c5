-- BizHawk's `gui`.
local host, use = ...
local common = use "dialects.common"
local int = common.int

local gui = {}
local defaults = { foreground = 0xFFFFFFFF, background = 0, text_background = 0x00000080 }

local function color(value, default)
  if type(value) == "string" then
    if value:lower() == "transparent" or value == "clear" then return 0 end
    local digits = value:match("^#(%x+)$")
    value = digits and tonumber(digits, 16) | (#digits <= 6 and 0xFF000000 or 0)
      or (host.named_color(value:lower()) or error("unknown colour " .. value, 0)) | 0xFF000000
  end
  if type(value) ~= "number" then return default end
  return (int(value) & 0xFFFFFF) << 8 | int(value) >> 24 & 0xFF
end

local function pen(line, background) return color(line, defaults.foreground), color(background, defaults.background) end

function gui.drawBox(x, y, x2, y2, line, background) common.box(x, y, x2, y2, pen(line, background)) end
function gui.drawRectangle(x, y, w, h, ...) gui.drawBox(x, y, int(x) + int(w), int(y) + int(h), ...) end
function gui.drawLine(x, y, x2, y2, line) host.draw(common.LINE, int(x), int(y), int(x2), int(y2), pen(line)) end
function gui.drawPixel(x, y, line) host.draw(common.POINT, int(x), int(y), 0, 0, pen(line), 0) end

function gui.drawEllipse(x, y, width, height, line, background)
  host.draw(common.ELLIPSE, int(x), int(y), int(x + width), int(y + height), pen(line, background))
end

function gui.drawAxis(x, y, size, line)
  gui.drawLine(x - size, y, x + size, y, line)
  gui.drawLine(x, y - size, x, y + size, line)
end

function gui.drawPolygon(points, x, y, line, background)
  local flat = {}
  for index, point in ipairs(points) do
    flat[index * 2 - 1], flat[index * 2] = point[1] + (x or 0), point[2] + (y or 0)
  end
  host.draw(common.POLYGON, flat, 0, 0, 0, pen(line, background))
end

local function write(x, y, text, foreground, background)
  host.draw_text(
    int(x),
    int(y),
    tostring(text),
    color(foreground, 0xFFFFFFFF),
    color(background, defaults.text_background)
  )
end

function gui.drawText(x, y, text, foreground, background, _, _, _, horizontal, vertical)
  local share = { center = 0.5, middle = 0.5, right = 1, bottom = 1 }
  local width = #tostring(text) * common.CHARACTER_WIDTH
  write(
    x - width * (share[horizontal] or 0),
    y - common.LINE_HEIGHT * (share[vertical] or 0),
    text,
    foreground,
    background
  )
end

-- The anchor is the fifth argument, or the sixth in versions that also took a background.
function gui.text(x, y, text, foreground, fifth, sixth)
  local anchor = tostring(sixth or fifth)
  if anchor:find("right") then x = 256 - x - #tostring(text) * common.CHARACTER_WIDTH end
  if anchor:find("bottom") then y = 240 - y - common.LINE_HEIGHT end
  write(x, y, text, foreground)
end

function gui.addmessage(text) host.say(1, tostring(text)) end
function gui.defaultForeground(value) defaults.foreground = color(value) end
function gui.defaultBackground(value) defaults.background = color(value) end
function gui.defaultTextBackground(value) defaults.text_background = color(value) end
gui.pixelText, gui.drawString, gui.clearGraphics = write, gui.drawText, host.clear_drawings

return common.library(
  "gui",
  gui,
  "drawBezier drawPie drawIcon drawImage drawImageRegion createcanvas",
  "cleartext use_surface DrawNew DrawFinish drawNew drawFinish defaultPixelFont clearImageCache"
)
