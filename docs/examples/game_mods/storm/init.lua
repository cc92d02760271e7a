-- Blows units about, hurts them and takes their titles, mostly by writes that announce nothing.
evecs.system {
  name = "gust",
  match = "Position, Health, ?Title",
  every = 3,
  run = function(ctx, at, health, title)
    if math.random(4) > 1 then return end
    at.x = at.x + math.random(-15, 15)
    health.points = health.points - 1
    if title then title.text = title.text .. " the windswept" end
    if health.points == 1 then evecs.remove(ctx.entity, "Title") end
    if health.points == 0 then evecs.despawn(ctx.entity) end
  end,
}

evecs.system {
  name = "rain_frogs",
  match = "",
  every = 2,
  run = function()
    evecs.storage.frogs = (evecs.storage.frogs or 0) + 1
    evecs.spawn {
      Position = { x = math.random(100), y = math.random(100) },
      Health = { points = 2 },
      Title = { text = "frog " .. evecs.storage.frogs },
    }
  end,
}
