-- FCEUX's `taseditor`. Its first row is the frame that FCEUX spends on power-on, so its numbers are one more than ours.
local host, use = ...
local common, editor = use "dialects.common", use "dialects.editor"
local int = common.int

local taseditor = { engaged = host.editor_is_open, clearinputchanges = editor.discard }

--- While the editor is closed, the call gives `otherwise`.
---@param name string
---@param otherwise any
---@param call function
local function define(name, otherwise, call)
  taseditor[name] = function(...)
    if host.editor_is_open() then return call(...) end
    return otherwise
  end
end

---@param row number
---@return integer
local function frame_of(row) return int(row) - 1 end

define("markedframe", false, function(row) return editor.note_at(frame_of(row)) ~= nil end)
define("getmarker", -1, function(row) return (select(2, editor.marker_up_to(frame_of(row)))) end)
define("removemarker", nil, function(row) host.set_marker(frame_of(row), nil) end)
define("getnote", nil, function(number) return (host.markers()[number] or { note = "" }).note end)
define("setplayback", nil, function(row) host.seek(frame_of(row) - 1) end)
define("getplaybacktarget", -1, function() return -1 end)

define("setmarker", -1, function(row)
  local frame = frame_of(row)
  if not editor.note_at(frame) then host.set_marker(frame, "") end
  return (select(2, editor.marker_up_to(frame)))
end)

define("setnote", nil, function(number, note)
  local marker = host.markers()[number]
  if marker then host.set_marker(marker.frame, tostring(note)) end
end)

define("getselection", nil, function()
  local rows = editor.selection()
  for index, frame in ipairs(rows) do
    rows[index] = frame + 1
  end
  return rows[1] and rows
end)

-- Pad 0 is the console's own buttons.
define("getinput", -1, function(row, pad)
  if row < 0 or pad < 0 or pad > 4 then return -1 end
  return (select(int(pad) + 1, host.input_at(frame_of(row)))) or 0
end)

function taseditor.submitinputchange(row, pad, buttons)
  local frame = frame_of(row)
  if pad == 0 then return editor.submit { sort = "restart", frame = frame, buttons = int(buttons) } end
  editor.submit { sort = "release", frame = frame, pad = int(pad) - 1, buttons = 0xFF }
  editor.submit { sort = "press", frame = frame, pad = int(pad) - 1, buttons = int(buttons) & 0xFF }
end

function taseditor.submitinsertframes(row, count)
  editor.submit { sort = "insert", frame = frame_of(row), count = int(count) }
end

function taseditor.submitdeleteframes(row, count)
  editor.submit { sort = "delete", frame = frame_of(row), count = int(count) }
end

function taseditor.applyinputchanges() return (editor.apply() or -2) + 1 end

local automatic, manual, button
function taseditor.registerauto(callback) automatic = callback end
function taseditor.registermanual(callback, caption)
  manual, button = callback, ("%s: %s"):format(host.name, caption or "Run function")
  host.declare_option(button, false, 0, 1, {})
end

host.on_event("frame", function()
  if automatic and host.editor_is_open() then automatic() end
  if manual and host.option(button) then
    host.set_switch(button, false)
    manual()
  end
end)

return common.library(
  "taseditor",
  taseditor,
  "getcurrentbranch getrecordermode getsuperimpose getlostplayback setselection",
  "stopseeking"
)
