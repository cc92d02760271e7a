evecs.listen {
  name = "limit",
  match = "Damage(amount > 15)",
  order = 100,
  run = function(ctx) ctx:cancel("too hard") end,
}
