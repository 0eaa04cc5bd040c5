-- Copies every variable that a script can reach, and puts them back in place, so that they rewind with the game.
local heap = {}

-- A script with more values than this keeps them when time goes back.
local MOST_VALUES = 20000

-- Tables and functions that never change, and so need no copy.
local constant = setmetatable({ [_G] = true }, { __mode = "k" })

---@generic T: table
---@param library T
---@return T
function heap.constant(library)
  constant[library] = true
  return library
end

---@param thread thread
---@param visit fun(level: integer, index: integer, name: string, value: any)
local function each_local(thread, visit)
  local level = 0
  while debug.getinfo(thread, level, "") do
    for index = 1, 255 do
      local name, value = debug.getlocal(thread, level, index)
      if not name then break end
      if name ~= "(temporary)" and name ~= "(C temporary)" then visit(level, index, name, value) end
    end
    level = level + 1
  end
end

-- A coroutine's locals can be put back only while it waits at the same place.
---@param thread thread
local function place_of(thread) return debug.traceback(thread) end

local function copy_table(object, reach)
  local copy = {}
  for key, value in next, object do
    copy[key] = value
    reach(key)
    reach(value)
  end
  return copy
end

local function copy_function(object, reach)
  local info = debug.getinfo(object, "Su")
  if info.what == "C" or info.nups == 0 then return nil end
  local copy = { n = info.nups }
  for index = 1, info.nups do
    copy[index] = select(2, debug.getupvalue(object, index))
    reach(copy[index])
  end
  return copy
end

local function copy_thread(object, reach)
  if coroutine.status(object) ~= "suspended" then return nil end
  local copy = { place = place_of(object) }
  each_local(object, function(level, index, _, value)
    copy[#copy + 1] = { level, index, value }
    reach(value)
    reach(debug.getinfo(object, level, "f").func)
  end)
  return copy
end

local copiers = { table = copy_table, ["function"] = copy_function, thread = copy_thread }

---@param root table
---@return table? copies by the object copied
function heap.capture(root)
  local copies, seen, queue, count = {}, {}, { root }, 0
  local function reach(value)
    count = count + 1
    if copiers[type(value)] and not seen[value] and not constant[value] then
      seen[value], queue[#queue + 1] = true, value
    end
  end
  while #queue > 0 do
    local object = table.remove(queue)
    copies[object] = copiers[type(object)](object, reach)
    if count > MOST_VALUES then return nil end
  end
  return copies
end

---@param copies table
function heap.restore(copies)
  for object, copy in next, copies do
    if type(object) == "table" then
      for key in next, object do
        rawset(object, key, copy[key])
      end
      for key, value in next, copy do
        rawset(object, key, value)
      end
    elseif type(object) == "function" then
      for index = 1, copy.n do
        debug.setupvalue(object, index, copy[index])
      end
    elseif coroutine.status(object) == "suspended" and place_of(object) == copy.place then
      for _, slot in ipairs(copy) do
        debug.setlocal(object, slot[1], slot[2], slot[3])
      end
    end
  end
end

return heap
