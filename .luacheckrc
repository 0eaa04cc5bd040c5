std = "lua54"
exclude_files = { "target" }
-- Definitions have parameters and no bodies.
files["scripts/library"] = { unused_args = false, ignore = { "241" } }
