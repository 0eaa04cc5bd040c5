-- Starting, stopping and saving movies, as FCEUX's and BizHawk's calls share it. The console follows as the next frame
-- begins.
local host, use = ...
local io = use("sandbox").env.io

local movies = {}
---@type { name: string, author: string }?
local recording

---@param name string
---@param author string? of a recording, which ends at this frame
function movies.save(name, author)
  if host.is_copy then return end
  local bytes = host.movie_bytes(name, author)
  if not host.trusted then return host.save_movie(name, bytes) end
  assert(io.open(name, "wb")):write(bytes):close()
end

local function finish_recording()
  local finished = recording
  recording = nil
  if finished then movies.save(finished.name, finished.author) end
end

host.on_event("exit", finish_recording)

function movies.stop()
  finish_recording()
  host.control_movie("stop")
end

---@return boolean whether there is a movie
function movies.restart()
  if recording then return movies.play(recording.name) end
  if host.movie() then host.control_movie("restart") end
  return host.movie() ~= nil
end

---@param name string
---@return boolean whether the file is there
function movies.play(name)
  finish_recording()
  local file = io.open(name, "rb")
  if not file then return false end
  local bytes = file:read("a")
  file:close()
  host.play_movie(name, bytes)
  return true
end

--- From power-on. The file is written when the recording stops, or the script does.
---@param name string
---@param author string
function movies.record(name, author)
  finish_recording()
  recording = { name = name, author = author }
  host.control_movie("record")
end

--- A state that is loaded into a recording cuts it there.
function movies.note_loaded_state()
  if recording then host.control_movie("stop") end
end

---@return string?
function movies.recording() return recording and recording.name end

---@return boolean
function movies.is_playing()
  local name, length = host.movie()
  return name ~= nil and host.frame() < length
end

return movies
