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
  for _ = 1, 2 do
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
