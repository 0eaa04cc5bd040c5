-- The input editor as FCEUX's and BizHawk's calls share it. Changes wait in a queue until they are applied together.
local host = ...

local editor = {}
local queue = {}

---@class hitscope.EditorChange
---@field sort "press"|"release"|"insert"|"delete"|"clear"|"restart"
---@field frame integer
---@field count integer? of rows
---@field pad integer? from 0
---@field buttons integer?

---@param change hitscope.EditorChange
function editor.submit(change)
  if host.editor_is_open() and change.frame >= 0 then queue[#queue + 1] = change end
end

function editor.discard() queue = {} end

---@return integer? the first frame that was to be changed
function editor.apply()
  local first
  for _, change in ipairs(queue) do
    host.edit_rows(change.sort, change.frame, change.count or 1, change.pad or 0, change.buttons or 0)
    first = math.min(first or change.frame, change.frame)
  end
  editor.discard()
  return first
end

--- The selected frames, in order.
---@return integer[]
function editor.selection()
  local frames, first, after = {}, host.editor_selection()
  for frame = first, after - 1 do
    frames[#frames + 1] = frame
  end
  return frames
end

--- The last marker that is not after `frame`, and its number from 1.
---@param frame integer
---@return { frame: integer, note: string }?, integer
function editor.marker_up_to(frame)
  local markers, number = host.markers(), 0
  while markers[number + 1] and markers[number + 1].frame <= frame do
    number = number + 1
  end
  return markers[number], number
end

---@param frame integer
---@return string?
function editor.note_at(frame)
  local marker = editor.marker_up_to(frame)
  return marker and marker.frame == frame and marker.note or nil
end

return editor
