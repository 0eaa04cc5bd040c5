-- BizHawk's `bizstring`.
local _, use = ...
local common = use "dialects.common"

local strings = {}

--- Defines a call that gives `for_nothing` when its text is nil or empty.
---@param name string
---@param for_nothing false|nil
---@param call fun(text: string, ...): string|boolean
local function define(name, for_nothing, call)
  strings[name] = function(text, ...)
    if text == nil or text == "" then return for_nothing end
    return call(tostring(text), ...)
  end
end

---@param text string
---@return string
local function as_pattern(text) return (text:gsub("%p", "%%%0")) end

define("trim", nil, function(text) return text:match("^%s*(.-)%s*$") end)
define("toupper", nil, string.upper)
define("tolower", nil, string.lower)
define("substring", nil, function(text, position, length) return text:sub(position + 1, position + length) end)
define("remove", nil, function(text, at, count) return text:sub(1, at) .. text:sub(at + count + 1) end)
define("replace", nil, function(text, old, new)
  return (text:gsub(as_pattern(old), function() return new end))
end)
define("contains", false, function(text, part) return text:find(part, 1, true) ~= nil end)
define("startswith", false, function(text, part) return text:sub(1, #part) == part end)
define("endswith", false, function(text, part) return part == "" or text:sub(-#part) == part end)

function strings.hex(value) return ("%02X"):format(value) end
function strings.octal(value) return ("%02o"):format(value) end

function strings.binary(value)
  local digits = ""
  while value ~= 0 do
    digits, value = (value & 1) .. digits, value >> 1
  end
  return digits
end

---@param count integer
---@param filler string of which only the first character counts
---@return string
local function padding(count, filler) return (filler .. " "):sub(1, 1):rep(count) end

function strings.pad_start(text, length, filler) return padding(length - #text, filler) .. text end
function strings.pad_end(text, length, filler) return text .. padding(length - #text, filler) end

--- A separator that is not one character stands for a comma.
function strings.split(text, separator)
  if #(separator or "") ~= 1 then separator = "," end
  local parts = {}
  for part in (text or ""):gmatch("[^" .. as_pattern(separator) .. "]+") do
    parts[#parts + 1] = part
  end
  return parts
end

return common.library("bizstring", strings)
