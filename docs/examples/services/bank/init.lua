evecs.tag("Player")
evecs.component("Wallet", "coins: i32", { default = { coins = 25 } })
evecs.component("Cost", "amount: i32", { request = true })

local function open_wallet(player) evecs.add(player, "Wallet") end

-- New players, and those who joined while this mod was away.
evecs.listen { match = "Added(Player)", run = function(ctx) open_wallet(ctx.target) end }
evecs.start { match = "Player, !Wallet", run = function(ctx) open_wallet(ctx.entity) end }

evecs.listen {
  name = "check",
  match = "Cost, source.Wallet",
  order = 0x7fffffff, -- last, when every price and discount is in
  run = function(ctx, cost, wallet)
    if wallet.coins < cost.amount then ctx:cancel("too poor") end
  end,
}

evecs.listen {
  name = "debit",
  stage = "effect",
  match = "Cost, source.Wallet",
  order = -0x80000000, -- first, before another effect can spend the same coins
  run = function(_, cost, wallet) wallet.coins = wallet.coins - cost.amount end,
}
