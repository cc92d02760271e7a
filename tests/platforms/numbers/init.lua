-- Puts in the world what platforms tend to disagree about.
evecs.component("Mote", "mass: f64, spin: f32, charge: i8, tag: u64, label: string, path: f32[]")
evecs.component("Pulse", "strength: f64")
evecs.tag("Heavy")

evecs.setup {
  run = function()
    for i = 1, 40 do
      local mote = evecs.spawn {
        name = "möte " .. i,
        Mote = { mass = 10.0 ^ (i % 9) / 7, spin = math.random(), charge = -i, tag = i << 56 },
      }
      local pulse = { target = mote, Pulse = { strength = 1 / i } }
      evecs.schedule(pulse, { every = i % 5 + 1, key = "pulse" })
    end
  end,
}

evecs.listen {
  match = "Pulse, target.Mote",
  run = function(ctx, pulse, mote)
    mote.mass = mote.mass * 0.999 + pulse.strength * math.sqrt(mote.spin)
    mote.label = mote.mass .. " " .. string.format("%.3f %g %d", mote.spin, 2.0, mote.charge)
    if #mote.path < 4 then mote.path:append(mote.mass) end
    local change = math.random(3) == 1 and evecs.add or evecs.remove
    change(ctx.target, "Heavy")
  end,
}

evecs.system {
  match = "Mote, Heavy",
  run = function(ctx, mote)
    local storage = evecs.storage
    assert(tonumber("1.5") .. " " .. 2.0 == "1.5 2.0")
    storage[evecs.name(ctx.entity)] = { mote.spin / 3, math.random(1 << 62), 1e300, -0.0, "\255\0" }
    storage.order = ""
    for key in pairs(storage) do storage.order = storage.order .. key:sub(-1) end
  end,
}
