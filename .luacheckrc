std = "lua54"
read_globals = { "evecs", "host" }
globals = { "evecs.storage" }
max_line_length = 100
files["tests/addons/example_mods"] = { max_line_length = 120 }
