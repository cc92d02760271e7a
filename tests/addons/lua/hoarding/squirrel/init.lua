local hoard = {}
evecs.tag("Hoard")
evecs.storage.nuts = {"acorn", "hazel"}
evecs.listen {match = "Hoard", run = function() hoard[#hoard + 1] = ("n"):rep(4 << 20) end}
