---@meta
-- For the linters alone: what the other emulators give a script, and what the parts of an exported script share.

---@type table
console, emu, event, gui, memory, nes = {}, {}, {}, {}, {}, {}
---@type table
machine, COLORS = {}, {}
SHOW_LINKS, PRINT_TESTS, HIT_COLOR = true, false, 0
