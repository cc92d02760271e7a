-- Its data.
evecs.set(evecs.lookup("Sword"), "Item", { price = 10 })

-- Its events.
evecs.listen {
  name = "resist",
  match = "Poison(ticks > 100)",
  run = function(_, poison) poison.ticks = 100 end,
}

-- Its rules.
evecs.disable("poison:hurt")
evecs.system {
  name = "hurt",
  match = "Health(points > 1), Poisoned",
  run = function(_, health) health.points = health.points - 1 end,
}
