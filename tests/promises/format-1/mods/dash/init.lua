evecs.component("Cooldown", "left: i32")
evecs.tag("Tired")
evecs.link("anchor")

evecs.setup {
  name = "tire",
  run = function()
    print("tire")
    local knight = evecs.lookup("knight")
    evecs.set(knight, "Cooldown", { left = 50 })
    evecs.add(knight, "Tired")
    evecs.set(knight, "anchor", evecs.lookup("squire"))
  end,
}

evecs.system {
  name = "cool",
  match = "Cooldown",
  run = function(_, cooldown) cooldown.left = cooldown.left - 1 end,
}
