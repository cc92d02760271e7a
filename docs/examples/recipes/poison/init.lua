evecs.component("Health", "points: i32")
evecs.component("Poison", "ticks: i32")
evecs.tag("Poisoned")
evecs.tag("WearOff")

evecs.listen {
  name = "apply",
  match = "Poison, target.Health",
  stage = "effect",
  run = function(ctx, poison)
    evecs.add(ctx.target, "Poisoned")
    evecs.schedule({ target = ctx.target, WearOff = true }, { after = poison.ticks, key = "cure" })
  end,
}

evecs.listen {
  name = "cure",
  match = "WearOff",
  stage = "effect",
  run = function(ctx) evecs.remove(ctx.target, "Poisoned") end,
}

evecs.system {
  name = "hurt",
  match = "Health, Poisoned",
  run = function(_, health) health.points = health.points - 1 end,
}
