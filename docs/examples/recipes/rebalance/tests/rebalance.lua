evecs.test("the patches hold across a restart", function(t)
  local rat = evecs.spawn { Health = { points = 5 } }
  evecs.fire { target = rat, Poison = { ticks = 500 } }
  t:restart()
  t:step(100)
  assert(evecs.get(rat, "Health").points == 1 and not evecs.has(rat, "Poisoned"))
  assert(evecs.get(evecs.lookup("Sword"), "Item").price == 10)
end)
