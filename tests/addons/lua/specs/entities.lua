local check = require("check")
local case, equal, fails = check.case, check.equal, check.fails

local health_id = evecs.component("Health", "points: i32", { default = { points = 10 } })
evecs.component("Depth", "level: i32")
evecs.component("Fire", "heat: i32")
evecs.component("Ice", "cold: f32")
for _, name in ipairs { "Shield", "Queried", "Doomed", "Passing" } do evecs.tag(name) end
evecs.link("Owner")
evecs.link("Host", { cleanup = "despawn_holder" })
local orc = evecs.prefab { name = "Orc", Health = { points = 30 }, Shield = true }
evecs.prefab { parent = orc, Fire = { heat = 2 } }
evecs.get(orc, "Health").points = 35

fails(function() evecs.spawn() end, "setup")

case("components come and go at once", function()
  local entity = evecs.spawn { Shield = false }
  equal(evecs.components(entity), {})
  evecs.add(entity, health_id)
  evecs.set(entity, "Shield", true)
  equal({ evecs.get(entity, "Health").points, evecs.get(entity, "Shield") }, { 10, true })
  equal(evecs.components(entity), { "Health", "Shield" })
  evecs.set(entity, "Health", { points = 4 })
  evecs.add(entity, "Health")
  equal(evecs.get(entity, "Health").points, 4)
  evecs.remove(entity, "Health")
  equal({ evecs.has(entity, "Health"), evecs.has(entity, "Shield") }, { false, true })
  equal(evecs.get(entity, "Health"), nil)
  fails(function() evecs.add(entity, "Health", { points = 1 }) end, "use evecs.set")
  for _, call in ipairs { "has", "get", "remove" } do
    fails(function() evecs[call](entity, "Shield", "Health") end, call .. " takes one component")
  end
  fails(function() evecs.schedule { Shield = true, after = 5 } end, "the event and its timing")
  fails(function() evecs.set(entity, "Shield", { size = 1 }) end, "Shield has no members")
  fails(function() evecs.spawn { "Shield" } end, "go by name")
end)

case("a missing entity has nothing, and cannot be changed", function()
  local gone = evecs.spawn { Health = true }
  evecs.despawn(gone)
  equal({ evecs.alive(gone), evecs.alive(nil), evecs.has(nil, "Health") }, { false, false, false })
  equal({ evecs.get(gone, "Health"), evecs.name(gone) }, {})
  equal({ evecs.components(gone), evecs.holders(gone, "Owner") }, { {}, {} })
  fails(function() evecs.add(gone, "Shield") end, "cannot add")
  fails(function() evecs.despawn(nil) end, "entity id expected, got nil")
  fails(function() evecs.get("knight", "Health") end, "entity id expected, got string")
end)

case("names are unique, and a refused spawn leaves nothing", function()
  local ann = evecs.spawn { name = "Ann" }
  equal({ evecs.lookup("Ann"), evecs.name(ann) }, { ann, "Ann" })
  local before = evecs.count("")
  fails(function() evecs.spawn { name = "Ann" } end, "'Ann' is taken")
  fails(function() evecs.spawn { name = "" } end)
  fails(function() evecs.spawn { Shield = true, Health = { points = 0.5 } } end, "Health.points")
  equal(evecs.count(""), before)
  evecs.set_name(ann, "Anne")
  equal({ evecs.lookup("Ann"), evecs.lookup("Anne") }, { nil, ann })
  evecs.set_name(ann, nil)
  equal(evecs.name(ann), nil)
end)

case("links list their holders and clean up", function()
  local ann = evecs.spawn()
  local dog, flea = evecs.spawn { Owner = ann }, evecs.spawn()
  evecs.set(flea, "Owner", ann)
  evecs.set(flea, "Host", dog)
  equal({ evecs.get(dog, "Owner"), evecs.holders(ann, "Owner") }, { ann, { dog, flea } })
  evecs.set(flea, "Owner", nil)
  equal(evecs.holders(ann, "Owner"), { dog })
  evecs.despawn(ann)
  equal({ evecs.alive(dog), evecs.has(dog, "Owner") }, { true, false })
  evecs.despawn(dog)
  equal(evecs.alive(flea), false)
  fails(function() evecs.holders(dog, "Health") end, "Health is not a link")
end)

case("prefabs are copied with their children", function()
  local grunt = evecs.spawn { prefab = "Orc" }
  local chief = evecs.spawn { prefab = orc, name = "chief", Health = { points = 99 } }
  equal({ evecs.get(grunt, "Health").points, evecs.get(chief, "Health").points }, { 35, 99 })
  equal({ evecs.lookup("chief"), evecs.has(chief, "Shield") }, { chief, true })
  equal(evecs.get(evecs.holders(chief, "parent")[1], "Fire").heat, 2)
  fails(function() evecs.spawn { prefab = "Ork" } end, "'Ork'")
end)

evecs.component("Stats", "speed: i32, title: string, ranks: i32[], health: Health")
evecs.prefab {
  name = "Imp",
  Stats = { speed = 3, title = "imp", ranks = { 1, 2 }, health = { points = 4 } },
}

case("an override keeps the prefab's other members", function()
  local function spawned(stats)
    return evecs.copy(evecs.get(evecs.spawn { prefab = "Imp", Stats = stats }, "Stats"))
  end
  equal(spawned { speed = 9, health = {} },
    { speed = 9, title = "imp", ranks = { 1, 2 }, health = { points = 4 } })
  equal(spawned { ranks = { 7 } },
    { speed = 3, title = "imp", ranks = { 7 }, health = { points = 4 } })
  equal(spawned(true), { speed = 0, title = "", ranks = {}, health = { points = 10 } })
  equal(evecs.get(evecs.spawn { prefab = "Imp", Health = {} }, "Health").points, 10)
end)

case("listeners see the finished entity, and their edits stay", function()
  local seen = {}
  local rule = evecs.listen {
    match = "Spawned, target.Health",
    run = function(ctx, _, health)
      seen[#seen + 1] = evecs.name(ctx.target) .. " " .. health.points
      health.points = health.points * 2
    end,
  }
  local boss = evecs.spawn { prefab = "Orc", name = "boss", Health = { points = 500 } }
  evecs.spawn { name = "loner", Health = true }
  evecs.unregister(rule)
  equal({ seen, evecs.get(boss, "Health").points }, { { "boss 500", "loner 10" }, 1000 })
end)

case("an entity may have the name of a prefab or a component", function()
  local player, other = evecs.spawn { name = "Orc" }, evecs.spawn { name = "Health" }
  equal({ evecs.lookup("Orc"), evecs.lookup("Health") }, { orc, health_id })
  equal({ evecs.find_entity("Orc"), evecs.find_entity("Health") }, { player, other })
  equal(evecs.find_entity("Shield"), nil)
  equal(evecs.get(evecs.spawn { prefab = "Orc" }, "Health").points, 35)
end)

case("a full name works wherever a name does", function()
  local entity = evecs.spawn { prefab = "m:Orc", ["m:Health"] = { points = 6 } }
  equal({ evecs.get(entity, "m:Health").points, evecs.lookup("m:Health") }, { 6, health_id })
  equal(evecs.fire { ["m:Health"] = true }["m:Health"], { points = 10 })
  equal(evecs.count("m:Health"), evecs.count("Health"))
  fails(function() evecs.spawn { Health = true, ["m:Health"] = true } end, "given twice")
end)

case("a query gives one field for each term", function()
  local boss = evecs.spawn { Health = { points = 50 } }
  local hot = evecs.spawn { Queried = true, Fire = { heat = 3 }, Owner = boss, Shield = true }
  local cold = evecs.spawn { Queried = true, Ice = { cold = 0.5 } }
  local rows = {}
  evecs.each("Queried, Fire|Ice, ?Shield, !Doomed, ?Owner, ?Owner.Health", function(ctx, ...)
    local row = table.pack(...)
    for i = 1, row.n do row[i] = evecs.copy(row[i]) end
    rows[ctx.entity] = row
  end)
  equal(rows[hot], { true, { heat = 3 }, true, nil, boss, { points = 50 }, n = 6 })
  equal(rows[cold], { true, { cold = 0.5 }, n = 6 })
  equal({ evecs.count("Queried"), evecs.entities("Queried, Ice") }, { 2, { cold } })
  fails(function() evecs.each("Qeuried", print) end, "Queried")
end)

case("a query can visit parents first, stop, and fail", function()
  local leaf, middle = evecs.spawn { Depth = true }, evecs.spawn { Depth = true }
  evecs.set(leaf, "parent", middle)
  evecs.set(middle, "parent", evecs.spawn { Depth = true })
  evecs.each {
    match = "Depth, parent.Depth",
    parents_first = true,
    run = function(_, depth, above) depth.level = above.level + 1 end,
  }
  equal(evecs.get(leaf, "Depth").level, 2)
  local rows, problem = 0, {}
  evecs.each("Depth", function(ctx)
    rows = rows + 1
    ctx:stop()
  end)
  equal(rows, 1)
  local function fail() evecs.each("Depth", function() error(problem) end) end
  equal(select(2, pcall(fail)) == problem, true)
  equal(select(2, coroutine.resume(coroutine.create(fail))) == problem, true)
end)

case("a pass skips rows that an earlier one ended", function()
  local ids, seen = {}, {}
  for i = 1, 4 do ids[i] = evecs.spawn { Passing = true, Fire = { heat = i } } end
  evecs.each("Passing, ?Fire", function(ctx, _, fire)
    seen[#seen + 1] = fire.heat
    if ctx.entity ~= ids[1] then return end
    evecs.despawn(ids[1])
    evecs.despawn(ids[2])
    evecs.remove(ids[3], "Passing")
  end)
  equal(seen, { 1, 4 })
end)

case("many patterns in turn do not disturb a running query", function()
  evecs.spawn { Doomed = true }
  evecs.spawn { Doomed = true, Shield = true }
  local total = 0
  evecs.each("Doomed", function()
    for i = 1, 600 do total = total + evecs.count((" "):rep(i) .. "Doomed") end
    collectgarbage()
  end)
  equal(total, 2400)
end)

local victim

case("despawn_later waits for the system's end", function()
  victim = evecs.spawn()
  evecs.despawn_later(victim)
  equal(evecs.alive(victim), true)
end)

case("and then despawns", function() equal(evecs.alive(victim), false) end)
