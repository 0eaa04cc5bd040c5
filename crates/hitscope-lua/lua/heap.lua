-- Copies every variable that a script can reach, and puts them back in place, so that they go back with the game.
local _, use = ...
local frames = use "frames"

local heap = { note_source = frames.note_source, is_in_sources = frames.is_in_sources }

-- Tables and functions that never change, and so need no copy.
local constant = setmetatable({ [_G] = true }, { __mode = "k" })
-- Files that are open for reading, whose position is a variable too.
local readers = setmetatable({}, { __mode = "k" })

---@generic T
---@param object T
---@return T
function heap.constant(object)
  constant[object] = true
  return object
end

---@param file file*
function heap.note_reader(file) readers[file] = true end

---@alias Reach fun(value: any)

---@class Copier
---@field copy fun(object: any, reach: Reach): any
---@field restore fun(object: any, copy: any): boolean whether the object is exactly as it was

---@type table<string, Copier>
local copiers = { thread = frames }

copiers.table = {
  copy = function(object, reach)
    local fields, metatable = {}, debug.getmetatable(object)
    for key, value in next, object do
      fields[key] = value
      reach(key)
      reach(value)
    end
    reach(metatable)
    return { fields, metatable }
  end,
  restore = function(object, copy)
    local fields = copy[1]
    for key in next, object do
      if fields[key] == nil then rawset(object, key, nil) end
    end
    for key, value in next, fields do
      rawset(object, key, value)
    end
    if debug.getmetatable(object) ~= copy[2] then debug.setmetatable(object, copy[2]) end
    return true
  end,
}

-- What stands for a function whose state is in C, where it cannot be put back.
local OPAQUE = {}

copiers["function"] = {
  copy = function(object, reach)
    local info = debug.getinfo(object, "Su")
    if info.nups == 0 then return nil end
    if info.what == "C" then
      local _, first = debug.getupvalue(object, 1)
      if type(first) == "thread" then reach(first) end -- From `coroutine.wrap`.
      local keeps_position = type(first) == "string" or io.type(first) -- From `gmatch` or `lines`.
      return keeps_position and OPAQUE or nil
    end
    local upvalues = { n = info.nups }
    for index = 1, info.nups do
      upvalues[index] = select(2, debug.getupvalue(object, index))
      reach(upvalues[index])
    end
    return upvalues
  end,
  restore = function(object, upvalues)
    for index = 1, upvalues.n or 0 do
      debug.setupvalue(object, index, upvalues[index])
    end
    return upvalues ~= OPAQUE
  end,
}

copiers.userdata = {
  copy = function(object) return readers[object] and io.type(object) == "file" and object:seek() or nil end,
  restore = function(file, position) return io.type(file) == "file" and file:seek("set", position) ~= nil end,
}

---@param root table
---@param most_values integer
---@return table? copies by the object copied; nil if there are more values than `most_values`
function heap.capture(root, most_values)
  local copies, seen, queue, count = {}, {}, { root }, 0
  local function reach(value)
    count = count + 1
    if copiers[type(value)] and not seen[value] and not constant[value] then
      seen[value], queue[#queue + 1] = true, value
    end
  end
  while #queue > 0 do
    local object = table.remove(queue)
    copies[object] = copiers[type(object)].copy(object, reach)
    if count > most_values then return nil end
  end
  return copies
end

---@param copies table
---@return boolean is_exact
function heap.restore(copies)
  local is_exact = true
  for object, copy in next, copies do
    is_exact = copiers[type(object)].restore(object, copy) and is_exact
  end
  return is_exact
end

return heap
