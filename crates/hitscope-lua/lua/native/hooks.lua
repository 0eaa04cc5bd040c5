-- Hooks on code, memory and events.
local host, use = ...
local memory = use "native.memory"
local new_cpu = memory.new_cpu

-- `late` is true in the handlers of a frame's end, whose records still belong to that frame.
local hooks = { EXEC = 1, READ = 2, WRITE = 4, late = false }

local Hook = { __index = { remove = function(hook) host.remove_hook(hook.id) end } }

---@param id integer
local function handle(id) return setmetatable({ id = id }, Hook) end

---@param callback any
local function need_function(callback)
  if type(callback) ~= "function" then error("a hook needs a function, not " .. type(callback), 0) end
end

--- The file and line of the script's own call.
---@return string?
function hooks.origin()
  for level = 2, 12 do
    local info = debug.getinfo(level, "Sl")
    if info and info.source:sub(1, 1) == "@" then return info.source:sub(2) .. ":" .. info.currentline end
  end
end

---@param watch integer
---@param at any an address, or `{ first, last }`, or `{ prg = first, last = last }`
---@param callback function
---@param origin string? where to say that it never fired
function hooks.watch(watch, at, callback, origin)
  local ranged = type(at) == "table"
  local first, in_prg = memory.locate(ranged and at[1] or at)
  local last = ranged and (at[2] or at.last)
  return handle(host.on_memory(watch, in_prg, first, last and memory.locate(last) or first, callback, origin))
end

function hooks.on_exec(at, callback)
  need_function(callback)
  return hooks.watch(hooks.EXEC, at, function(...) callback(new_cpu(...)) end, hooks.origin())
end

local function access_hook(watch)
  return function(at, callback)
    need_function(callback)
    return hooks.watch(
      watch,
      at,
      function(address, value, previous, pc) return tonumber(callback(address, value, previous, pc) or nil) end,
      hooks.origin()
    )
  end
end

hooks.on_read, hooks.on_write = access_hook(hooks.READ), access_hook(hooks.WRITE)

function hooks.on_return(callback)
  need_function(callback)
  return handle(host.on_return(select(5, host.registers()), function(...) callback(new_cpu(...)) end))
end

function hooks.on(event, callback)
  need_function(callback)
  return handle(host.on_event(event, function(...)
    hooks.late = event == "frame" or event == "contact"
    if event == "frame" then
      callback(host.frame() - 1)
    else
      callback(...)
    end
    hooks.late = false
  end))
end

return hooks
