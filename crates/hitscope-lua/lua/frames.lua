-- Copies the locals of a waiting coroutine, and puts them back if it waits at the very same place.
--
-- `debug.setlocal` could corrupt the interpreter, which trusts the types of a loop's hidden state and of temporaries.
-- Two rules make it sound whatever a script does. Only the frames of Lua functions are written. And a slot without a
-- name is only ever given a value of the type that it has now, while a named one can hold anything in any case.
local frames = {}

-- The lines of each of the script's files, by the name of its chunk.
local sources = {}

---@param name any
---@param code string
function frames.note_source(name, code)
  if type(name) == "string" and name:sub(1, 1) == "@" then sources[name] = code end
end

---@param word string
---@return boolean
function frames.is_in_sources(word)
  for _, code in next, sources do
    if code:find("%f[%w_]" .. word .. "%f[^%w_]") then return true end
  end
  return false
end

local ambiguous = {}

--- Lua tells the line of a call but not its place in the line, so two such calls on one line look the same.
---@param info debuginfo
---@param callee string?
---@return boolean
local function has_twin_on_line(info, callee)
  if info.source:find("=[hitscope]", 1, true) == 1 then return false end
  local key = ("%s:%d:%s"):format(info.source, info.currentline, callee)
  if ambiguous[key] == nil then
    local number, calls = 0, math.huge
    for line in ((sources[info.source] or "") .. "\n"):gmatch("([^\n]*)\n") do
      number = number + 1
      if number == info.currentline then
        local is_plain_name = callee and callee:find("^[%w_]+$")
        calls = select(2, line:gsub(is_plain_name and callee .. "%s*[({\"']" or "%(", ""))
        break
      end
    end
    ambiguous[key] = calls > 1
  end
  return ambiguous[key]
end

---@class Frame
---@field level integer
---@field func function
---@field line integer
---@field callee string?
---@field has_twin boolean
---@field names table<integer, string> by index; those of `...` are negative
---@field values table<integer, any>

---@param thread thread
---@return Frame[]
local function read_frames(thread)
  local list, callee = {}, nil
  for level = 0, math.huge do
    local info = debug.getinfo(thread, level, "Slfn")
    if not info then break end
    local frame = { level = level, func = info.func, line = info.currentline, callee = callee, names = {}, values = {} }
    frame.has_twin = info.what ~= "C" and has_twin_on_line(info, callee)
    for _, step in ipairs(info.what == "C" and {} or { 1, -1 }) do
      for index = step, step * 1000, step do
        frame.names[index], frame.values[index] = debug.getlocal(thread, level, index)
        if not frame.names[index] then break end
      end
    end
    list[#list + 1], callee = frame, info.name
  end
  return list
end

---@param saved Frame
---@param now Frame?
---@return boolean
local function is_same_place(saved, now)
  if not now or saved.func ~= now.func or saved.line ~= now.line or saved.callee ~= now.callee then return false end
  for index, name in next, now.names do
    if saved.names[index] ~= name then return false end
  end
  for index, name in next, saved.names do
    local old, new = saved.values[index], now.values[index]
    local is_hidden = name:sub(1, 1) == "(" and name ~= "(vararg)"
    if now.names[index] ~= name then return false end
    if is_hidden and (type(old) ~= type(new) or type(old) == "number" and math.type(old) ~= math.type(new)) then
      return false
    end
  end
  return true
end

---@param thread thread
---@param reach fun(value: any)
---@return table
function frames.copy(thread, reach)
  local copy = { status = coroutine.status(thread), frames = {} }
  if copy.status ~= "suspended" then return copy end
  copy.frames = read_frames(thread)
  for _, frame in ipairs(copy.frames) do
    reach(frame.func)
    for _, value in next, frame.values do
      reach(value)
    end
  end
  return copy
end

---@param thread thread
---@param copy table
---@return boolean is_exact
function frames.restore(thread, copy)
  if coroutine.status(thread) ~= copy.status then return false end
  if copy.status ~= "suspended" then return true end
  local now, is_exact = read_frames(thread), true
  if #now ~= #copy.frames then return false end
  for number, saved in ipairs(copy.frames) do
    if not is_same_place(saved, now[number]) then return false end
  end
  for _, saved in ipairs(copy.frames) do
    is_exact = is_exact and not saved.has_twin
    for index in next, saved.names do
      debug.setlocal(thread, saved.level, index, saved.values[index])
    end
  end
  return is_exact
end

return frames
