evecs.tag("Critical")
evecs.tag("Sneaking")

evecs.setup { run = function() evecs.add(evecs.find_entity("rogue"), "Sneaking") end }

evecs.listen {
  name = "backstab",
  match = "Damage, source.Sneaking",
  run = function(ctx) evecs.add(ctx.event, "Critical") end,
}

evecs.listen {
  name = "double",
  match = "Damage, Critical",
  run = function(_, damage) damage.amount = damage.amount * 2 end,
}
