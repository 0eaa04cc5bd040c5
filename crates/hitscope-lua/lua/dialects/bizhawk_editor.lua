-- BizHawk's `movie` and `tastudio`.
local host, use = ...
local common, editor = use "dialects.common", use "dialects.editor"
local int = common.int

local BITS = { A = 1, B = 2, Select = 4, Start = 8, Up = 16, Down = 32, Left = 64, Right = 128 }
local COLUMNS = { "Up", "Down", "Left", "Right", "Start", "Select", "B", "A" }
local LETTERS = "UDLRSsBA"

---@param frame number
---@param player integer?
---@return table<string, boolean>?
local function get_input(frame, player)
  local row = { host.input_at(int(frame)) }
  if not row[1] then return nil end
  local buttons = not player and { Reset = row[1] & 1 ~= 0, Power = row[1] & 2 ~= 0 } or {}
  for each = player or 1, player or 2 do
    for name, bit in pairs(BITS) do
      buttons[player and name or ("P%d %s"):format(each, name)] = row[each + 1] & bit ~= 0
    end
  end
  return buttons
end

---@param frame number
---@return string
local function get_mnemonic(frame)
  local buttons = get_input(frame)
  if not buttons then return "" end
  local text = ("|%s%s|"):format(buttons.Power and "P" or ".", buttons.Reset and "r" or ".")
  for player = 1, 2 do
    for column, name in ipairs(COLUMNS) do
      text = text .. (buttons[("P%d %s"):format(player, name)] and LETTERS:sub(column, column) or ".")
    end
    text = text .. "|"
  end
  return text
end

common.library("movie", {
  isloaded = function() return host.movie() ~= nil or host.editor_is_open() end,
  filename = function() return host.movie() or "" end,
  length = function() return select(2, host.movie()) or 0 end,
  mode = function() return host.movie() and "PLAY" or "INACTIVE" end,
  getfps = function() return host.game().region == "ntsc" and 60.0988138974405 or 50.006977968268 end,
  getrerecordcount = function() return 0 end,
  getreadonly = function() return true end,
  getinput = get_input,
  getinputasmnemonic = get_mnemonic,
}, "getheader getcomments getsubtitles save stop play_from_start", "setreadonly setrerecordcount setrerecordcounting")

local tastudio = { engaged = host.editor_is_open, clearinputchanges = editor.discard, islag = host.lag_at }

function tastudio.applyinputchanges() editor.apply() end
function tastudio.getmarker(frame) return editor.note_at(int(frame)) end
function tastudio.setmarker(frame, note) host.set_marker(int(frame), tostring(note or "")) end
function tastudio.removemarker(frame) host.set_marker(int(frame), nil) end
function tastudio.find_marker_on_or_before(frame) return (editor.marker_up_to(int(frame)) or { frame = 0 }).frame end
function tastudio.hasstate(frame) return host.lag_at(frame) ~= nil end

function tastudio.getselection()
  local frames = editor.selection()
  return table.move(frames, 1, #frames, 0, {})
end

function tastudio.get_frames_with_markers()
  local frames = {}
  for index, marker in ipairs(host.markers()) do
    frames[index] = marker.frame
  end
  return frames
end

-- BizHawk names the frame that runs next, and we the one on screen.
function tastudio.setplayback(target)
  if type(target) ~= "string" then return host.seek(int(target) - 1) end
  for _, marker in ipairs(host.markers()) do
    if marker.note == target then return host.seek(marker.frame - 1) end
  end
end

function tastudio.submitinputchange(frame, button, is_down)
  local player, name = tostring(button):match("^P([1-4]) (%a+)$")
  if not BITS[name] then error(("tastudio.submitinputchange: `%s` is no button of a pad"):format(button), 2) end
  editor.submit {
    sort = is_down and "press" or "release",
    frame = int(frame),
    pad = int(player) - 1,
    buttons = BITS[name],
  }
end

for _, sort in ipairs { "insert", "delete", "clear" } do
  tastudio["submit" .. sort .. "frames"] = function(frame, count)
    editor.submit { sort = sort, frame = int(frame), count = int(count) }
  end
end

common.library(
  "tastudio",
  tastudio,
  [[getbranches getbranchinput get_branch_index_by_id loadbranch setbranchtext getrecording setrecording togglerecording
    getseekframe setlag submitanalogchange]],
  [[addcolumn clearIconCache onqueryitembg onqueryitemicon onqueryitemtext onbranchload onbranchsave onbranchremove
    ongreenzoneinvalidated]]
)

return { COLUMNS = COLUMNS }
