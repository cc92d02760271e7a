evecs.component("Armor", "rating: i32")
evecs.tag("Shield")

evecs.setup { run = function() evecs.set(evecs.find_entity("knight"), "Armor", { rating = 4 }) end }

evecs.listen {
  name = "block",
  match = "Damage, target.Shield",
  run = function(ctx) ctx:cancel("blocked") end,
}

evecs.listen {
  name = "soak",
  match = "Damage, target.Armor",
  after = "crits",
  run = function(_, damage, armor) damage.amount = damage.amount - armor.rating end,
}

evecs.listen {
  name = "bandage",
  match = "Bleeding, target.Armor",
  run = function(ctx) ctx:cancel("it is only a scratch") end,
}
