-- Savestates that outlast the script. They are files beside it, under names of our own, so that no state of the
-- script's own emulator, or of another game, is ever replaced.
local host, use = ...
local io = use("sandbox").env.io

local states = {}
local in_memory = {}

---@param name string|integer
---@return string
local function file_of(name) return ("%s.%08X.hitscope-state"):format(name, host.game().crc32) end

--- Version 0.1.0 left the game's checksum out of the name.
---@param name string|integer
---@return file*?
local function open_kept(name) return io.open(file_of(name), "rb") or io.open(name .. ".hitscope-state", "rb") end

---@param name string|integer
---@param bytes string
function states.keep(name, bytes)
  in_memory[name] = bytes
  local file = host.folder and io.open(file_of(name), "wb")
  if file then file:write(bytes):close() end
end

---@param name string|integer
---@return string?
function states.find(name)
  local file = not in_memory[name] and host.folder and open_kept(name)
  if file then
    in_memory[name] = file:read("a")
    file:close()
  end
  return in_memory[name]
end

return states
