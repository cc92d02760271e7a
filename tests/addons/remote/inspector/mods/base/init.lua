-- A castle, and three blows that are dealt again in every tick.
evecs.component("Health", "points: i32, most: i32", { default = { points = 20, most = 20 } })
evecs.component("Damage", "amount: i32, kind: enum(blunt, fire)")
evecs.component("Poison", "strength: u8")
evecs.component("Item", "name: string, count: u16", { default = { count = 1 } })
evecs.component("Gift", "items: Item[], wrapped: bool, at: f32[2], from: entity, worth: u64")
evecs.component("Noise", "loudness: u8")
evecs.tag("Bleeding")
evecs.link("weapon")

local find = evecs.find_entity

evecs.setup {
  run = function()
    local castle = evecs.spawn { name = "castle" }
    local knight = evecs.spawn {
      name = "knight",
      Health = true,
      parent = castle,
      weapon = evecs.spawn { name = "sword", Item = { name = "Dawn" } },
    }
    evecs.spawn { name = "monk", Health = { points = 5 }, parent = castle }
    evecs.spawn { name = "rogue", Health = true }
    local bite = { target = knight, Poison = { strength = 2 } }
    evecs.schedule(bite, { after = 900000, key = "venom" })
  end,
}

evecs.system {
  name = "brawl",
  run = function()
    evecs.fire { source = find("rogue"), target = find("knight"), Damage = { amount = 6 } }
    evecs.fire { source = find("knight"), target = find("monk"), Damage = { amount = 3 } }
    evecs.fire { source = find("monk"), Poison = { strength = 1 } }
    evecs.send("Noise", { loudness = 7 })
  end,
}

evecs.listen {
  name = "wound",
  stage = "effect",
  match = "Damage, target.Health",
  run = function(ctx, damage, health)
    -- Only what a user makes up hurts, so that values hold still.
    if damage.kind == "fire" then health.points = health.points - damage.amount end
    evecs.fire { target = ctx.target, Bleeding = true }
  end,
}
