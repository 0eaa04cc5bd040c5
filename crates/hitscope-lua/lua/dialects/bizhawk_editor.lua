-- BizHawk's `movie` and `tastudio`.
local host, use = ...
local common, editor, movies = use "dialects.common", use "dialects.editor", use "dialects.movies"
local int = common.int

local BITS = { A = 1, B = 2, Select = 4, Start = 8, Up = 16, Down = 32, Left = 64, Right = 128 }
local COLUMNS = { "Up", "Down", "Left", "Right", "Start", "Select", "B", "A" }
local LETTERS = "UDLRSsBA"

-- The same bits under names such as "P1 A".
local BITS_OF_PLAYER = { {}, {} }
for player, bits in ipairs(BITS_OF_PLAYER) do
  for name, bit in pairs(BITS) do
    bits[("P%d %s"):format(player, name)] = bit
  end
end

---@param frame number
---@param player integer?
---@return table<string, boolean>?
local function get_input(frame, player)
  local row = { host.input_at(int(frame)) }
  if not row[1] then return nil end
  local buttons = not player and { Reset = row[1] & 1 ~= 0, Power = row[1] & 2 ~= 0 } or {}
  for each = player or 1, player or 2 do
    local pressed = row[each + 1]
    for name, bit in pairs(player and BITS or BITS_OF_PLAYER[each]) do
      buttons[name] = pressed & bit ~= 0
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

---@param lines string[]
---@return table<integer, string>
local function from_zero(lines) return table.move(lines, 1, #lines, 0, {}) end

local function get_subtitles()
  local lines = {}
  for index, subtitle in ipairs(host.movie_credits().subtitles) do
    local style = type(subtitle.style) == "string" and subtitle.style or "0 0 120 FFFFFFFF"
    lines[index] = ("subtitle %d %s %s"):format(subtitle.frame, style, subtitle.text)
  end
  return from_zero(lines)
end

local function get_header()
  if not host.movie() then return {} end
  local credits, game = host.movie_credits(), host.game()
  return {
    Author = credits.author,
    rerecordCount = tostring(credits.rerecords),
    Platform = "NES",
    GameName = game.name,
    SHA1 = game.sha1:upper(),
  }
end

--- BizHawk adds the ending itself.
---@param name string?
local function save_movie(name)
  local playing = host.movie()
  if playing then movies.save((name or playing):gsub("%.bk2$", "") .. ".bk2") end
end

common.library("movie", {
  isloaded = function() return host.movie() ~= nil or host.editor_is_open() end,
  filename = function() return host.movie() or "" end,
  length = function() return select(2, host.movie()) or 0 end,
  mode = function() return host.movie() and (movies.is_playing() and "PLAY" or "FINISHED") or "INACTIVE" end,
  getfps = function() return host.game().region == "ntsc" and 60.0988138974405 or 50.006977968268 end,
  getrerecordcount = function() return host.movie_credits().rerecords end,
  getreadonly = function() return true end,
  getrerecordcounting = function() return false end,
  startsfromsavestate = function() return (host.movie_start()) end,
  startsfromsaveram = function() return (select(2, host.movie_start())) end,
  getinput = get_input,
  getinputasmnemonic = get_mnemonic,
  getheader = get_header,
  getcomments = function() return from_zero(host.movie_credits().comments) end,
  getsubtitles = get_subtitles,
  save = save_movie,
  stop = movies.stop,
  play_from_start = function(name)
    if name and name ~= "" then return movies.play(name) end
    return movies.restart()
  end,
}, nil, "setreadonly setrerecordcount setrerecordcounting")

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
