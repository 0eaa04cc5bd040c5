-- Pattern matching as in Lua 5.1, where an empty match may directly follow another match.
local _, use = ...
local plain, bounded = use("dialects.common").plain, use "patterns"
local find, gmatch, gsub, sub = bounded.find, bounded.gmatch, bounded.gsub, string.sub

local patterns = {}

function patterns.find(subject, pattern, start, is_plain)
  return find(subject, pattern, start and math.min(start, #tostring(subject) + 1), is_plain)
end

---@param pattern any
---@return boolean
local function can_be_empty(pattern)
  return type(pattern) == "string" and sub(pattern, 1, 1) ~= "^" and find("", pattern) ~= nil
end

--- An iterator over the matches: the start and end of each, and then its captures, or else its text.
---@param subject string
---@param pattern string
---@return fun(): table?
local function matches(subject, pattern)
  local from = 1
  return function()
    local match = table.pack(find(subject, pattern, from))
    if not match[1] then return nil end
    if match.n == 2 then
      match[3], match.n = sub(subject, match[1], match[2]), 3
    end
    from = math.max(match[2] + 1, match[1] + 1)
    return match
  end
end

function patterns.gmatch(subject, pattern)
  if not can_be_empty(pattern) then return gmatch(subject, pattern) end
  local next_match = matches(tostring(subject), pattern)
  return function()
    local match = next_match()
    if match then return table.unpack(match, 3, match.n) end
  end
end

--- A replacement that gives numbers as 5.1 spells them. In a string, `%` before any other sign is that sign.
local function lenient(replacement)
  if type(replacement) == "table" then
    return function(key) return plain(replacement[key]) end
  elseif type(replacement) == "function" then
    return function(...) return plain((replacement(...))) end
  elseif type(replacement) == "string" then
    return (gsub(replacement, "%%(.)", function(sign) return not find(sign, "[%d%%]") and sign end))
  end
  return replacement
end

---@param subject string
---@param match table
---@param replacement string|integer|function
---@return string
local function replaced(subject, match, replacement)
  local text = sub(subject, match[1], match[2])
  if type(replacement) == "function" then return replacement(table.unpack(match, 3, match.n)) or text end
  local function expand(sign) return sign == "%" and sign or sign == "0" and text or match[2 + tonumber(sign)] end
  return (gsub(tostring(replacement), "%%(.)", expand))
end

function patterns.gsub(subject, pattern, replacement, most)
  replacement = lenient(replacement)
  if not can_be_empty(pattern) then return gsub(subject, pattern, replacement, most) end
  subject = tostring(subject)
  local pieces, count, kept_from = {}, 0, 1
  for match in matches(subject, pattern) do
    if count == most then break end
    pieces[#pieces + 1] = sub(subject, kept_from, match[1] - 1)
    pieces[#pieces + 1] = replaced(subject, match, replacement)
    count, kept_from = count + 1, match[2] + 1
  end
  return table.concat(pieces) .. sub(subject, kept_from), count
end

return patterns
