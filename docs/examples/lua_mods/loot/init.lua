evecs.component("Item", "name: string, count: u16", { default = { count = 1 } })
evecs.component("Health", "points: i32", { default = { points = 2 } })
evecs.component("Death", "drops: Item[]")
evecs.component("Found", "item: Item")
evecs.tag("Lucky")
evecs.link("weapon")
evecs.prefab { name = "Rat", Health = true }

evecs.setup {
  name = "populate",
  run = function()
    evecs.spawn { name = "charm", Lucky = true }
    evecs.spawn { prefab = "Rat", name = "old rat", Health = { points = 1 } }
  end,
}

evecs.listen {
  name = "luck",
  match = "Death, weapon.Lucky",
  run = function(_, death)
    death.drops:append { name = "gem" }
    death.drops[1].count = death.drops[1].count * 2
  end,
}

evecs.system {
  name = "poison",
  match = "Health",
  run = function(ctx, health)
    health.points = health.points - 1
    if health.points > 0 then return end
    local outcome = evecs.fire {
      target = ctx.entity,
      weapon = evecs.lookup("charm"),
      Death = { drops = { { name = "coin", count = 3 } } },
    }
    if outcome.cancelled then return end
    for _, item in ipairs(outcome.Death.drops) do evecs.send("Found", { item = item }) end
    evecs.despawn(ctx.entity)
  end,
}

evecs.storage.tally = evecs.storage.tally or {}
local tally = evecs.storage.tally

evecs.system {
  name = "tally",
  run = function(ctx)
    for each in ctx:read("Found") do tally[each.item.name] = (tally[each.item.name] or 0) + 1 end
  end,
}

evecs.system {
  name = "announce",
  run = function(ctx)
    for found in ctx:read("Found") do host.announce(found.item.count .. " " .. found.item.name) end
  end,
}
