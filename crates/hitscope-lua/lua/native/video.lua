-- Hooks on the PPU's memory, as the CPU reaches it through $2007.
local host, use = ...
local hooks = use "native.hooks"

local PPU_DATA = 7

local video = {}

---@param watch integer
---@param first integer
---@param last integer
---@param callback fun(address: integer, value: integer): integer?
function video.watch(watch, first, last, callback)
  return hooks.watch(watch, { 0x2000, 0x3FFF }, function(register, value)
    local address = register & 7 == PPU_DATA and host.accessed_ppu_address()
    if not address or address < first or address > last then return end
    if watch == hooks.READ then
      -- The CPU gets this byte only with its next read.
      callback(address, host.read(host.memories.ppu, address))
      return
    end
    local replacement = tonumber(callback(address, value) or nil)
    if replacement then host.write(host.memories.ppu, address, replacement) end
  end)
end

---@param watch integer
local function hook(watch)
  return function(at, callback)
    if type(callback) ~= "function" then error("a hook needs a function, not " .. type(callback), 0) end
    local range = type(at) == "table" and at or { at, at }
    return video.watch(watch, range[1], range[2] or range[1], callback)
  end
end

video.on_read, video.on_write = hook(hooks.READ), hook(hooks.WRITE)

return video
