evecs.component("Armor", "rating: i32, dents: i32")

evecs.start {
  name = "equip",
  match = "Player, !Armor",
  run = function(ctx) evecs.set(ctx.entity, "Armor", { rating = evecs.settings.rating }) end,
}

evecs.listen {
  name = "soak",
  match = "Damage, target.Armor",
  run = function(_, damage, armor) damage.amount = math.max(0, damage.amount - armor.rating) end,
}

evecs.listen {
  name = "dent",
  match = "Damage, target.Armor",
  stage = "effect",
  run = function(_, _, armor)
    armor.dents = armor.dents + 1
    print("dents in the armor: " .. armor.dents)
  end,
}
