return function(event, amount)
  evecs.add(event, "Cost")
  local cost = evecs.get(event, "Cost")
  cost.amount = cost.amount + amount
end
