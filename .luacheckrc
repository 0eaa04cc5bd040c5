std = "lua54"
exclude_files = { "target", "web/node_modules", "crates/*/tests/fixtures" }
-- Definitions have parameters and no bodies.
files["scripts/library"] = { unused_args = false, ignore = { "241" } }
-- An exported script is one emulator's adapter, then the engine, then a game's routines, which share their locals.
local templates = "crates/hitscope-workbench/templates/"
files[templates] = {
  std = "max",
  read_globals = { "emu", "event", "gui", "memory", "console", "nes" },
  ignore = { "241/machine" },
}
files[templates .. "engine.lua"] = {
  read_globals = { "machine", "SHOW_LINKS", "PRINT_TESTS", "HIT_COLOR", "COLORS" },
  ignore = { "211" },
}
files[templates .. "globals.lua"] = { allow_defined = true, ignore = { "12", "13" } }
-- The checks of a dialect are joined to `common.lua`, and use its globals and their emulator's.
files["crates/hitscope-runtime/tests/calls"] = { ignore = { "11", "13" }, max_line_length = 132 }
