evecs.test("a second dose moves the cure, across a restart", function(t)
  local rat = evecs.spawn { Health = { points = 20 } }
  evecs.fire { target = rat, Poison = { ticks = 5 } }
  t:step(3)
  evecs.fire { target = rat, Poison = { ticks = 5 } }
  t:restart()
  t:step(4)
  assert(evecs.has(rat, "Poisoned"))
  t:step(10)
  assert(not evecs.has(rat, "Poisoned") and evecs.get(rat, "Health").points == 13)
end)

evecs.test("the cure goes with its target", function()
  local rat = evecs.spawn { Health = true }
  evecs.fire { target = rat, Poison = { ticks = 5 } }
  assert(evecs.count("WearOff, Scheduled") == 1)
  evecs.despawn(rat)
  assert(evecs.count("WearOff, Scheduled") == 0)
end)

evecs.test("all is as it was once the patch is removed", function(t)
  evecs.unload("rebalance")
  local rat = evecs.spawn { Health = { points = 5 } }
  evecs.fire { target = rat, Poison = { ticks = 500 } }
  t:step(105)
  assert(evecs.get(rat, "Health").points == -100)
  assert(evecs.get(evecs.lookup("Sword"), "Item").price == 30)
end)
