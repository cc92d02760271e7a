evecs.tag("Player")
evecs.component("Wallet", "coins: i32", { default = { coins = 25 } })
evecs.component("Pay", "amount: i32")

local function open_wallet(player) evecs.add(player, "Wallet") end

-- New players, and those who joined while this mod was away.
evecs.listen { match = "Added(Player)", run = function(ctx) open_wallet(ctx.target) end }
evecs.start { match = "Player, !Wallet", run = function(ctx) open_wallet(ctx.entity) end }

evecs.listen {
  name = "check",
  match = "Pay, source.Wallet",
  order = 100, -- after other mods' discounts
  run = function(ctx, pay, wallet)
    if wallet.coins < pay.amount then ctx:cancel("too poor") end
  end,
}

evecs.listen {
  name = "debit",
  stage = "effect",
  match = "Pay, source.Wallet",
  run = function(_, pay, wallet) wallet.coins = wallet.coins - pay.amount end,
}
