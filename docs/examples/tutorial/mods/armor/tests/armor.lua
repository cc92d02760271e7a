evecs.test("armor soaks a blow, and keeps the dent", function(t)
  local knight = evecs.spawn { Armor = { rating = 5 } }
  local outcome = evecs.fire { target = knight, Damage = { amount = 12 } }
  assert(outcome.Damage.amount == 7)
  t:restart()
  assert(evecs.get(knight, "Armor").dents == 1)
end)
