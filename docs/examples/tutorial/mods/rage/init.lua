evecs.listen {
  name = "double",
  match = "Damage, source.Health(points < 75), !source.Player",
  before = "armor",
  run = function(_, damage) damage.amount = damage.amount * 2 end,
}
