-- BizHawk's `gui`.
local host, use = ...
local common = use "dialects.common"
local int = common.int

local gui = {}
local defaults = { foreground = 0xFFFFFFFF, background = 0, text_background = 0x00000080 }

-- BizHawk hides the top and bottom eight lines by default, and a script's y may count from below them.
local CROP_OPTION, CROPPED_LINES = host.name .. ": allows for BizHawk's crop", 8
local drawing = {}

function drawing.top() return host.option(CROP_OPTION) and CROPPED_LINES or 0 end
function drawing.height() return 240 - 2 * drawing.top() end

---@param code string
function drawing.prepare(code)
  local crops = code:find("hitscope: crop", 1, true) ~= nil
  host.declare_option(CROP_OPTION, crops, 0, 1, {})
end

-- With a margin around the picture, a script's coordinates count from the margin's corner.
local margin = { left = 0, top = 0 }

function drawing.set_margin(left, top)
  margin.left, margin.top = int(left), int(top)
  common.notice_once("what it draws in the margin around the picture is not shown")
end

---@param x number
---@return integer
local function column(x) return int(x) - margin.left end

---@param y number
---@return integer
local function row(y) return int(y) + drawing.top() - margin.top end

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

function gui.drawBox(x, y, x2, y2, line, background)
  common.box(column(x), row(y), column(x2), row(y2), pen(line, background))
end

function gui.drawRectangle(x, y, w, h, ...) gui.drawBox(x, y, int(x) + int(w), int(y) + int(h), ...) end
function gui.drawLine(x, y, x2, y2, line) host.draw(common.LINE, column(x), row(y), column(x2), row(y2), pen(line)) end
function gui.drawPixel(x, y, line) host.draw(common.POINT, column(x), row(y), 0, 0, pen(line), 0) end

function gui.drawEllipse(x, y, width, height, line, background)
  host.draw(common.ELLIPSE, column(x), row(y), column(x + width), row(y + height), pen(line, background))
end

function gui.drawAxis(x, y, size, line)
  gui.drawLine(x - size, y, x + size, y, line)
  gui.drawLine(x, y - size, x, y + size, line)
end

function gui.drawPolygon(points, x, y, line, background)
  local flat = {}
  for index, point in ipairs(points) do
    flat[index * 2 - 1], flat[index * 2] = column(point[1] + (x or 0)), row(point[2] + (y or 0))
  end
  host.draw(common.POLYGON, flat, 0, 0, 0, pen(line, background))
end

local function write(x, y, text, foreground, background)
  host.draw_text(
    column(x),
    row(y),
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
  if anchor:find("bottom") then y = drawing.height() - y - common.LINE_HEIGHT end
  write(x + margin.left, y + margin.top, text, foreground)
end

function gui.drawBezier(points, line)
  local function along(axis, t)
    local u = 1 - t
    return u ^ 3 * points[1][axis] + 3 * u * t * (u * points[2][axis] + t * points[3][axis]) + t ^ 3 * points[4][axis]
  end
  for step = 0, 23 do
    local from, to = step / 24, (step + 1) / 24
    gui.drawLine(along(1, from), along(2, from), along(1, to), along(2, to), line)
  end
end

local images = use("heap").constant({})

---@param path string
---@return { width: integer, height: integer, pixels: string }
local function image_of(path)
  if not images[path] then
    local file = assert(use("sandbox").env.io.open(path, "rb"))
    local width, pixels = host.decode_png(path, file:read("a"))
    file:close()
    images[path] = { width = width, height = #pixels // 4 // width, pixels = pixels }
  end
  return images[path]
end

function gui.drawImageRegion(path, left, top, source_width, source_height, x, y, width, height)
  local image, pixels = image_of(path), {}
  width, height = int(width or source_width), int(height or source_height)
  local shown_width = math.min(width, 1024)
  for down = 0, math.min(height, 1024) - 1 do
    for across = 0, shown_width - 1 do
      local from_x, from_y = int(left + across * source_width / width), int(top + down * source_height / height)
      local at = (from_y * image.width + from_x) * 4
      local is_inside = from_x >= 0 and from_x < image.width and from_y >= 0 and from_y < image.height
      pixels[#pixels + 1] = is_inside and image.pixels:sub(at + 1, at + 4) or "\0\0\0\0"
    end
  end
  if pixels[1] then host.draw_image(column(x), row(y), shown_width, table.concat(pixels)) end
end

function gui.drawImage(path, x, y, width, height)
  local image = image_of(path)
  if not (width or height) then return host.draw_image(column(x), row(y), image.width, image.pixels) end
  gui.drawImageRegion(path, 0, 0, image.width, image.height, x, y, width, height)
end

function gui.clearImageCache() images = use("heap").constant({}) end
function gui.addmessage(text) host.say(1, tostring(text)) end
function gui.defaultForeground(value) defaults.foreground = color(value) end
function gui.defaultBackground(value) defaults.background = color(value) end
function gui.defaultTextBackground(value) defaults.text_background = color(value) end
gui.pixelText, gui.drawString, gui.clearGraphics = write, gui.drawText, host.clear_drawings

common.library(
  "gui",
  gui,
  "drawPie drawIcon createcanvas",
  "cleartext use_surface DrawNew DrawFinish drawNew drawFinish defaultPixelFont"
)

return drawing
