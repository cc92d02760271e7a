-- It declares the component of its dependency again.
evecs.component("Health", "points: i32")

evecs.system {
  name = "prick",
  match = "Health",
  run = function(_, health) health.points = health.points - 3 end,
}
