-- The globals that a script sees. Without --trust: no processes, native code or bytecode, and files only beside it.
local host, use = ...
local heap = use "heap"

local env = {}
local sandbox = { env = env, preloaded = {} }

for name in
  ([[assert error getmetatable ipairs next pairs rawequal rawget rawlen rawset select tonumber tostring
    type collectgarbage _VERSION]]):gmatch("%S+")
do
  env[name] = _G[name]
end

---@param library table
---@param names string? those to take; all if absent
local function copy(library, names)
  local result = {}
  for name, value in pairs(library) do
    if not names or names:find("%f[%w]" .. name .. "%f[%W]") then result[name] = value end
  end
  return result
end

use "patterns"
env._G, env.string = env, string
env.math, env.table, env.utf8, env.coroutine = copy(math), copy(table), copy(utf8), copy(coroutine)
env.debug = copy(debug, "traceback")

--- Only where code is, which scripts ask to find their own folder. The function itself would lead out of the sandbox.
---@param target integer|function
---@return table?
function env.debug.getinfo(target)
  return debug.getinfo(type(target) == "number" and math.floor(target) + 1 or target, "Sln") or nil
end
env.math.random, env.math.randomseed = use("random").random, use("random").seed

---@param ... any
function env.print(...)
  local words = table.pack(...)
  for index = 1, words.n do
    words[index] = env.tostring(words[index])
  end
  host.say(0, table.concat(words, "\t", 1, words.n))
end

-- The error that ends an endless loop cannot be caught, and errors from Rust reach scripts as plain strings.
local function unless_timed_out(succeeded, ...)
  if succeeded then return succeeded, ... end
  if host.timed_out() then error((...), 0) end
  return succeeded, type((...)) == "userdata" and tostring((...)):match("^[%w ]-error: ([^\n]*)") or (...)
end

function env.pcall(...) return unless_timed_out(pcall(...)) end
function env.coroutine.resume(...) return unless_timed_out(coroutine.resume(...)) end
function env.coroutine.close(...) return unless_timed_out(coroutine.close(...)) end

for _, name in ipairs { "create", "wrap" } do
  env.coroutine[name] = function(body)
    host.wake_watchdog()
    return coroutine[name](body)
  end
end

function env.xpcall(body, handler, ...)
  local function guarded(problem)
    if host.timed_out() then return problem end
    return handler(problem)
  end
  return unless_timed_out(xpcall(body, guarded, ...))
end

-- Finalizers run where the time limit cannot reach them.
function env.setmetatable(object, metatable)
  if type(metatable) == "table" and rawget(metatable, "__gc") ~= nil and not host.trusted then
    error(host.needs_trust "a __gc metamethod", 2)
  end
  return setmetatable(object, metatable)
end

--- A dialect may replace this to rewrite source before it is compiled.
---@param code string
function sandbox.rewrite(code) return code end

---@param code string
---@param name string?
---@param scope table?
---@return function?, string?
function sandbox.compile(code, name, scope)
  if code:find("^\255\254") or code:find("^\254\255") then
    return nil, "the script is saved as UTF-16; save it as UTF-8"
  end
  code = code:gsub("^\239\187\191", ""):gsub("^#[^\n]*", "")
  heap.note_source(name, code)
  return load(sandbox.rewrite(code), name, "t", scope or env)
end

function env.load(code, name, _, scope)
  if type(code) == "function" then
    local pieces = {}
    for piece in code do
      if piece == "" then break end
      pieces[#pieces + 1] = piece
    end
    code = table.concat(pieces)
  end
  return sandbox.compile(code, name, scope)
end

---@param name string
---@param mode string
---@return file*?, string?
local function open_real(name, mode)
  if host.trusted then return io.open(host.trusted_path(name), mode) end
  return host.open_file(name, mode)
end

--- A copy of a session writes to a nameless file, which starts as the real one would.
---@param name string
---@param mode string
---@return file*?, string?
local function open_scratch(name, mode)
  local original, problem = open_real(name, "rb")
  if not original and mode:find("r") then return nil, problem end
  local scratch = assert(io.tmpfile())
  if original and mode:find("^[ra]b?%+") then scratch:write(original:read("a") or "") end
  if original then original:close() end
  if mode:find("r") then scratch:seek("set") end
  return scratch
end

---@param name string
---@param mode string?
---@return file*?, string?
local function open(name, mode)
  mode = mode or "r"
  local writes = mode:find("[wa+]") ~= nil
  local allowed, refusal = env.pcall(host.trusted and host.trusted_path or host.check_file, name, writes)
  if not allowed then
    if writes then host.say(2, host.name .. ": " .. refusal) end
    return nil, refusal
  end
  if writes and host.is_copy then return open_scratch(name, mode) end
  local file, problem = open_real(name, mode)
  if file and not writes then heap.note_reader(file) end
  return file, problem
end

function env.loadfile(name, _, scope)
  local file, problem = open(name, "rb")
  if not file then return nil, problem end
  local code, unread = file:read("a")
  file:close()
  if not code then return nil, unread end
  return sandbox.compile(code, "@" .. name, scope)
end

function env.dofile(name) return assert(env.loadfile(name))() end

env.package = { loaded = {}, preload = {}, path = "?.lua;?/init.lua", cpath = "", config = "/\n;\n?\n!\n-\n" }

---@param name string
local function find_module(name)
  if name == "hitscope" then
    return function(_) return use "native.init" end
  end
  local loader = env.package.preload[name] or sandbox.preloaded[name]
  if loader then return loader end
  if type(env[name]) == "table" and (_G[name] or name == "bit") then
    return function(_) return env[name] end
  end
  for pattern in (env.package.path .. ";?.lua;?"):gmatch("[^;]+") do
    local path = pattern:gsub("%?", function() return pattern == "?" and name or (name:gsub("%.", "/")) end)
    -- Lua's usual path begins with "./", so the dots of "./a" and ".a" do not lead to the root.
    if pattern:find("^%?.") then path = "./" .. path end
    path = path:gsub("^%./+", "")
    local file = open(path, "rb")
    if file and file:close() then return assert(env.loadfile(path)) end
  end
  error(("module '%s' is not beside the script; native modules cannot be loaded"):format(name), 3)
end

function env.require(name)
  local loaded = env.package.loaded
  if loaded[name] == nil then
    local result = find_module(name)(name)
    loaded[name] = result or loaded[name] or true
  end
  return loaded[name]
end

env.io = copy(io, not host.trusted and "type" or nil)
env.os = copy(os, not host.trusted and "clock date difftime time" or nil)
env.io.open = open
env.os.exit = host.exit

if not host.trusted or host.is_copy then
  local pending, input, output = "", nil, nil
  local console = { flush = function() end, close = function() end, setvbuf = function() end }
  function console.write(self, ...)
    pending = (pending .. table.concat({ ... })):gsub("([^\n]*)\n", function(line)
      host.say(0, line)
      return ""
    end)
    return self
  end
  local function as_file(file, mode) return type(file) == "string" and assert(open(file, mode)) or file end
  env.io.stdout, env.io.stderr = console, console
  function env.io.output(file)
    output = as_file(file, "w") or output
    return output or console
  end
  function env.io.input(file)
    input = as_file(file, "r") or input
    return input
  end
  function env.io.write(...) return env.io.output():write(...) end
  function env.io.flush() return env.io.output():flush() end
  function env.io.close(file) return (file or env.io.output()):close() end
  function env.io.read(...)
    if not input then error(host.needs_trust "reading standard input", 2) end
    return input:read(...)
  end
  function env.io.lines(name, ...) return assert(open(name)):lines(...) end
  function env.os.remove(name)
    if host.is_copy then return true end
    return host.remove_file(name)
  end
  function env.os.rename(from, to)
    if host.is_copy then return true end
    return host.rename_file(from, to)
  end
end

if not host.trusted then
  function env.os.getenv() return nil end
  for library, names in pairs { os = { "execute", "tmpname", "setlocale" }, io = { "popen", "tmpfile" } } do
    for _, name in ipairs(names) do
      env[library][name] = function() error(host.needs_trust(library .. "." .. name), 2) end
    end
  end
elseif host.is_copy then
  function env.os.execute() return true, "exit", 0 end
  function env.io.popen() return io.tmpfile() end
end

return sandbox
