evecs.component("Health", "points: i32")
evecs.component("Gem", "cut: string, carats: u8")
evecs.component("Sample", table.concat({
  "flag: bool, i8: i8, i16: i16, i32: i32, i64: i64, u8: u8, u16: u16, u32: u32, u64: u64",
  "f32: f32, f64: f64, odd: f64[3], who: entity, nobody: entity, text: string, bytes: string",
  "element: enum(fire, ice), grid: i32[2][2], best: Gem, gems: Gem[], rows: i32[][]",
}, ", "))
evecs.component("Part", "name: string")
evecs.component("Picks", "ids: entity[]")
evecs.component("Scratch", "mark: i32", { transient = true })
evecs.tag("Brave")
evecs.link("friend")
evecs.link("recipe", { cleanup = "despawn_holder" })

local tank = evecs.prefab { name = "Tank", Part = { name = "tank" } }
local hatch = evecs.prefab { name = "Hatch", parent = tank, Part = { name = "hatch" } }
local turret = evecs.prefab { parent = tank, Part = { name = "turret" } }
local barrel = evecs.prefab { parent = turret, Part = { name = "barrel" } }
local track = evecs.prefab { parent = tank, Part = { name = "track" } }
local handle = evecs.prefab { parent = hatch, Part = { name = "handle" } }

evecs.setup {
  name = "people",
  run = function()
    print("people")
    local knight = evecs.spawn {
      name = "knight", Health = { points = 30 }, Brave = true, Scratch = true,
      Position = { x = 1.5, y = -2 },
    }
    evecs.spawn { name = "squire", parent = knight, friend = knight, recipe = barrel }
    evecs.set(knight, "Sample", {
      flag = true, i8 = -8, i16 = -16, i32 = -32, i64 = math.mininteger,
      u8 = 8, u16 = 16, u32 = 32, u64 = "18446744073709551615",
      f32 = 0.1, f64 = 1e-300, odd = { -math.huge, -0.0, 0 / 0 },
      who = evecs.lookup("squire"), text = "étoile", bytes = "a\xff", element = "ice",
      grid = { { 1, 2 }, { 3, 4 } }, best = { cut = "oval", carats = 2 },
      gems = { { cut = "pear", carats = 3 }, { cut = "rose", carats = 4 } },
      rows = { { 5 }, {}, { 6, 7 } },
    })
    evecs.spawn { name = "parts", Picks = { ids = { tank, hatch, turret, barrel, track, handle } } }
    evecs.spawn { name = "kinds", Picks = { ids = {
      evecs.lookup("Health"), evecs.lookup("friend"), evecs.lookup("Position"),
      evecs.lookup("parent"), evecs.lookup("Flag"),
    } } }
  end,
}

evecs.setup {
  run = function()
    print("first tank")
    evecs.spawn { prefab = "Tank", name = "first tank" }
  end,
}

evecs.system {
  name = "heal",
  match = "Health",
  run = function(_, health) health.points = health.points + 1 end,
}
