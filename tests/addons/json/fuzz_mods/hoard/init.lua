evecs.component("Pile", "count: i32, labels: string[]")
evecs.system {
  name = "count",
  match = "Changed(Pile)",
  run = function(_, pile) evecs.storage.last = { pile.count, math.random(9) } end,
}
evecs.system {
  name = "read",
  every = 2,
  run = function(ctx) evecs.storage.read = #ctx:read("Pile") end,
}
evecs.listen { name = "hear", match = "Pile(count > 0)", run = function() evecs.send("Pile") end }
