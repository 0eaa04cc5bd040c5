-- FCEUX's `sound`.
local _, use = ...
local common = use "dialects.common"

-- FCEUX reports these two channels by their register's index, of which these are the NTSC periods.
local PERIODS = {
  noise = { 4, 8, 16, 32, 64, 96, 128, 160, 202, 254, 380, 508, 762, 1016, 2034, 4068 },
  dmc = { 428, 380, 340, 320, 286, 254, 226, 214, 190, 160, 142, 128, 106, 84, 72, 54 },
}

---@param name string
---@param period integer
local function register_value(name, period)
  local nearest = 1
  for index, known in ipairs(PERIODS[name] or {}) do
    if math.abs(known - period) < math.abs(PERIODS[name][nearest] - period) then nearest = index end
  end
  return PERIODS[name] and nearest - 1 or period
end

local function get()
  local chip = {}
  for name, channel in pairs(common.channels()) do
    chip[name == "dmc" and "dpcm" or name] = {
      volume = name == "dmc" and math.min(channel.length, 1) or channel.volume / 15,
      frequency = channel.frequency,
      midikey = 69 + 12 * math.log(channel.frequency / 440, 2),
      regs = { frequency = register_value(name, channel.period) },
      duty = channel.mode,
      short = channel.mode == 1,
      dmcloop = channel.mode == 1,
      dmcaddress = channel.address,
      dmcsize = channel.size,
      dmcseed = channel.volume,
    }
  end
  return { rp2a03 = chip }
end

return common.library("sound", { get = get })
