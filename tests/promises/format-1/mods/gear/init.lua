evecs.component("Item", "count: i32, enchant: string")
evecs.component("Bag", "items: Item[], label: string")

evecs.setup {
  name = "pack",
  run = function()
    print("pack")
    local items = { { count = 5, enchant = "fire" }, { count = 6, enchant = "frost" } }
    evecs.set(evecs.lookup("knight"), "Bag", { items = items, label = "mine" })
  end,
}
