-- `hs.terrain`: the cells of the whole screen. They are asked for only when a picture is drawn with them.
local host, use = ...
local strict, kinds, hooks = use "strict", use "native.kind", use "native.hooks"

local FIELDS = strict.set("size width height camera at classes active active_at looks")
local SCREEN_WIDTH, SCREEN_HEIGHT = 256, 240
-- How long the terrain outlasts the code at `active_at`. Play stands still for a moment after a hit, or on lag frames.
local QUIET_FRAMES = 30

local terrain = {}
local layers = {}
-- All the looks of a script make one layer, in which the first class given to a look holds.
local by_looks

---@param layer table
local function watch_activity(layer)
  if not layer.spec.active_at then return end
  layer.frames_left = 0
  hooks.watch(hooks.EXEC, layer.spec.active_at, function() layer.frames_left = QUIET_FRAMES end)
  host.on_event("frame", function() layer.frames_left = math.max(layer.frames_left - 1, 0) end)
end

---@param layer table
---@return boolean
local function is_active(layer)
  if layer.frames_left == 0 then return false end
  return not layer.spec.active or layer.spec.active()
end

---@param layer table
---@return integer[]?
local function camera_of(layer)
  if not is_active(layer) then return nil end
  local x, y = (layer.spec.camera or kinds.camera)()
  return x and { math.floor(x), math.floor(y or 0) }
end

---@param classes table<integer, string>
---@param looks table<string, string> for each class, its looks in hexadecimal
local function add_looks(classes, looks)
  for class, list in pairs(looks) do
    for digits in list:gmatch("%S+") do
      local look = tonumber(digits, 16) or error(("hs.terrain: `%s` is no look"):format(digits), 0)
      classes[look] = classes[look] or class
    end
  end
end

---@param spec hitscope.Terrain
function terrain.declare(spec)
  strict.fields(spec, FIELDS, "hs.terrain")
  if spec.looks then
    if not by_looks then
      by_looks = { spec = spec, classes_by_look = use("heap").constant({}) }
      layers[#layers + 1] = by_looks
      watch_activity(by_looks)
    end
    add_looks(by_looks.classes_by_look, spec.looks)
    return
  end
  if type(spec.at) ~= "function" then error("hs.terrain needs `at`, a function of a point of the map", 0) end
  local layer = { spec = spec, width = spec.width or spec.size or 16, height = spec.height or spec.size or 16 }
  for _, side in ipairs { layer.width, layer.height } do
    if math.type(side) ~= "integer" or side < 4 or side > 256 then
      error("a cell of hs.terrain is 4 to 256 pixels each way", 0)
    end
  end
  layers[#layers + 1] = layer
  watch_activity(layer)

  -- The picture trails the game's logic, so it is drawn with the camera of one sprite upload before.
  host.on_event("frame", function()
    local camera, uploads = camera_of(layer), host.uploads()
    if uploads ~= layer.uploads or not camera then layer.shown = camera and layer.latest end
    layer.shown = layer.shown or camera
    layer.latest, layer.uploads, layer.cells = camera, uploads, nil
  end)
  host.on_event("state_loaded", function()
    layer.latest, layer.shown, layer.cells = nil, nil, nil
  end)
end

---@param layer table
---@return table[]
local function read_cells(layer)
  local spec, width, height = layer.spec, layer.width, layer.height
  local cells, camera = {}, layer.shown or camera_of(layer)
  if not camera then return cells end
  local left, top = camera[1], camera[2]
  for y = -(top % height), SCREEN_HEIGHT - 1, height do
    for x = -(left % width), SCREEN_WIDTH - 1, width do
      local class = spec.at(left + x + width // 2, top + y + height // 2)
      if spec.classes then class = spec.classes[class] end
      if class == true then class = "solid" end
      if class and type(class) ~= "string" then
        error("hs.terrain: a cell's class is a word, or nil if it is open", 0)
      end
      if class and class ~= "open" then cells[#cells + 1] = { x, y, width, height, class } end
    end
  end
  return cells
end

---@return table[] cells each x, y, width, height and class
function terrain.cells()
  local all = {}
  for _, layer in ipairs(layers) do
    if not layer.classes_by_look then layer.cells = layer.cells or use("heap").constant(read_cells(layer)) end
    local cells = layer.cells or is_active(layer) and host.recognise(layer.classes_by_look) or {}
    table.move(cells, 1, #cells, #all + 1, all)
  end
  return all
end

return terrain
