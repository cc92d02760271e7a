local function build(coins, dry_run)
  local bob = evecs.spawn { Wallet = coins and { coins = coins } }
  local outcome = evecs.fire { source = bob, Build = true, dry_run = dry_run }
  return outcome, coins and evecs.get(bob, "Wallet").coins
end

evecs.test("two mods' prices are paid together or not at all", function()
  for coins = 0, 30 do
    local outcome, left = build(coins)
    assert(outcome.reason == (coins < 20 and "too poor" or nil))
    assert(left == (coins < 20 and coins or coins - 20))
  end
end)

evecs.test("a dry run gives the price and takes nothing", function()
  local outcome, left = build(20, true)
  assert(not outcome.cancelled and outcome.Cost.amount == 20 and left == 20)
end)

evecs.test("nothing is free without a wallet", function()
  assert(build(false).reason == "nobody handles Cost")
end)

evecs.test("an effect cannot spend the coins that the build needs", function()
  evecs.listen {
    match = "Build",
    stage = "effect",
    order = -1000,
    run = function(ctx) evecs.fire { source = ctx.source, Cost = { amount = 5 } } end,
  }
  assert(select(2, build(20)) == 0)
end)
