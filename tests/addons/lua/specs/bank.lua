-- Version 2 of a mod whose first had `Purse`, with `coins`. The manual shows it.
evecs.component("Wallet", "cents: i32", { formerly = "Purse" })

evecs.migrate {
  component = "Wallet",
  below = "2.0.0",
  run = function(old) return { cents = old.coins * 100 } end,
}

-- For those who joined while this mod was away.
evecs.start {
  name = "wallets",
  match = "Player, !Wallet",
  run = function(ctx) evecs.add(ctx.entity, "Wallet") end,
}

evecs.listen {
  match = "Hit",
  run = function()
    for _, name in ipairs { "ann", "bob" } do
      print(evecs.get(evecs.find_entity(name), "Wallet").cents)
    end
  end,
}
