evecs.component("Wallet", "coins: i32, gems: Gem[]")
evecs.tag("Client")
evecs.link("banker")

local vault = evecs.prefab { name = "Vault", Part = { name = "vault" } }
local drawer = evecs.prefab { parent = vault, Part = { name = "drawer" } }

evecs.setup {
  name = "accounts",
  run = function()
    print("accounts")
    local knight = evecs.lookup("knight")
    evecs.set(knight, "Wallet", { coins = 500, gems = { { cut = "star", carats = 9 } } })
    evecs.add(knight, "Client")
    evecs.set(knight, "banker", evecs.lookup("squire"))
    local ids = { vault, evecs.lookup("Wallet") }
    evecs.spawn { name = "key", recipe = drawer, Picks = { ids = ids } }
  end,
}
