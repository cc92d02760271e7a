std = "lua54"
read_globals = { "evecs", "host" }
max_line_length = 100
