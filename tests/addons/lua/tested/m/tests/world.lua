local fails = require("tests.helper")
local runs = 0

for _, name in ipairs { "has a new world and a state of its own", "and so has the next" } do
  evecs.test(name, function(t)
    runs = runs + 1
    assert(runs == 1 and rawget(_G, "secret") == nil)
    assert(evecs.tick() == 0 and evecs.count("Mana") == 1)
    evecs.spawn { Mana = { points = 1 } }
    t:step()
    assert(evecs.tick() == 1)
  end)
end

evecs.test("has the mod's names, settings and libraries", function(t)
  local mana = evecs.lookup("Mana")
  for _ = 1, 2 do
    assert(evecs.has(evecs.lookup("ann"), mana))
    assert(evecs.mod == "m" and evecs.settings.greeting == "yo")
    assert(evecs.lookup("Mana") == evecs.lookup("m:Mana") and evecs.count("Mana") == 1)
    t:restart()
  end
  assert(require("base:words") == "of base")
end)

evecs.test("reads the mod's storage, and loses its variables in a restart", function(t)
  t:step(3)
  t:restart()
  assert(evecs.tick() == 3 and evecs.storage.seen == 3)
  t:step(1)
  assert(evecs.storage.seen == 1)
end)

evecs.test("rolls the world back, but not the mod's variables", function(t)
  t:step(2)
  local copy, ann = t:capture(), evecs.lookup("ann")
  local mana = evecs.get(ann, "Mana")
  local points = mana.points
  t:step(3)
  evecs.despawn(ann)
  t:restore(copy)
  assert(evecs.tick() == 2 and evecs.storage.seen == 2 and mana.points == points)
  t:step(1)
  assert(evecs.storage.seen == 6)
  t:restart()
  t:restore(copy)
  assert(evecs.tick() == 2 and evecs.storage.seen == 2)
  fails(function() t:restore({}) end, "takes what t:capture returned")
end)

evecs.test("has handles that follow their entities", function(t)
  local ann = evecs.lookup("ann")
  local mana = evecs.get(ann, "Mana")
  for _ = 1, 1000 do evecs.spawn { Mana = true } end
  evecs.add(ann, "Hit")
  t:step(2)
  mana.spells:append("fire")
  assert(mana.points == 2 and evecs.get(ann, "Mana").spells[1] == "fire")
  t:restart()
  fails(function() return mana.points end, "this handle was kept")
  mana = evecs.get(ann, "Mana")
  evecs.despawn(ann)
  fails(function() return mana.points end, "no longer has that component")
end)

evecs.test("keeps an outcome, but no queued events", function(t)
  local outcome = evecs.fire { Mana = { points = 4 } }
  evecs.send("Mana", { points = 5 })
  local queued = evecs.peek("Mana")
  local first = queued[1]
  for _ = 1, 1000 do evecs.send("Mana") end
  assert(first.points == 5)
  t:step(1)
  fails(function() return first.points end, "this handle was kept")
  t:restart()
  assert(outcome.Mana.points == 4)
end)

evecs.test("may listen until a restart", function(t)
  local heard = 0
  evecs.listen { match = "Hit", run = function() heard = heard + math.random(1) end }
  evecs.fire { Hit = true }
  t:restart()
  evecs.fire { Hit = true }
  assert(heard == 1)
end)

evecs.test("schedules events", function(t)
  local ann, heard = evecs.lookup("ann"), {}
  local function at(points, timing)
    return evecs.schedule({ target = ann, Mana = { points = points } }, timing)
  end
  at(1)
  at(2, { after = 0, every = 4 })
  at(3, { every = 3 })
  at(4, { after = math.huge })
  local moved = at(5, { after = 1, key = "cast" })
  assert(at(6, { after = 2.0, key = "cast" }) == moved)
  assert(evecs.scheduled("cast", ann) == moved and not evecs.scheduled("cast"))
  evecs.get(moved, "Mana").points = 7
  evecs.despawn(at(8))
  t:restart()
  assert(evecs.count("Scheduled") == 5 and evecs.get(moved, "Scheduled").due == 2)
  evecs.listen {
    match = "Mana",
    run = function(_, mana) heard[#heard + 1] = evecs.tick() .. ":" .. mana.points end,
  }
  t:step(5)
  assert(table.concat(heard, " ") == "1:1 1:2 2:7 3:3 5:2", table.concat(heard, " "))

  evecs.each("Scheduled", function(_, scheduled)
    fails(function() scheduled.due = scheduled.due - 1 end, "Scheduled is read-only")
  end)
  for _, after in ipairs { -1, 0.5, 0 / 0, -math.huge } do
    fails(function() at(0, { after = after }) end, "'after' must be a whole number from 0")
  end
  fails(function() at(0, { every = 0 }) end, "'every' must be a whole number from 1")
  fails(function() at(0, { aftr = 1 }) end, "did you mean 'after'")
  fails(function() at(0, 5) end, "{ after = 60 }")
  fails(function() evecs.schedule { Hit = true, after = 5 } end, "after")

  evecs.listen { match = "Hit", run = function() assert(at(9) == nil) end }
  assert(evecs.fire { Hit = true, dry_run = true }.ran == 1)
end)

evecs.test("outlasts its mod", function(t)
  assert(evecs.count("Hit") == 0)
  evecs.unload("m")
  t:step(1)
  collectgarbage()
  assert(evecs.count("Hit") == 0)
  fails(function() require("base:words") end, "mod m is not running")
end)

evecs.test("is told of its mistakes", function(t)
  fails(function() t.step() end, "with a colon")
  fails(function() t:step(-1) end, "from 0 up")
  fails(function() t:setp(1) end, "did you mean 'step'")
  fails(function() evecs.each("Mana", function() t:restart() end) end, "cannot run in a callback")
  fails(function() evecs.test("inner", print) end, "cannot add another")
  fails(function() evecs.storage = {} end, "cannot be replaced")
end)
