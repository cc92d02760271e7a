evecs.component("Mana", "points: i32, spells: string[]")

local ticks_seen = 0
rawset(_G, "secret", true)

evecs.setup { run = function() evecs.spawn { name = "ann", Mana = true } end }

evecs.system {
  match = "Mana",
  run = function(_, mana)
    ticks_seen = ticks_seen + 1
    mana.points = mana.points + 1
    evecs.storage.seen = ticks_seen
  end,
}
