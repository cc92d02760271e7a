evecs.component("Item", "price: i32")
evecs.component("Weapon", "damage: i32")
evecs.component("Stack", "kind: entity, count: i32")
evecs.tag("Stock")

evecs.prefab { name = "Apple", Item = { price = 2 } }
evecs.prefab { name = "Sword", Item = { price = 30 }, Weapon = { damage = 5 } }

evecs.listen {
  name = "stock",
  match = "Stock, target",
  stage = "effect",
  run = function(ctx)
    for _, kind in ipairs(evecs.entities("Prefab, Item(price <= 10)")) do
      evecs.spawn { parent = ctx.target, Stack = { kind = kind, count = 5 } }
    end
  end,
}
