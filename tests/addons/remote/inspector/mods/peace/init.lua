evecs.component("Vow", "words: string")

evecs.setup {
  run = function() evecs.set(evecs.find_entity("monk"), "Vow", { words = "holy ground" }) end,
}

evecs.listen {
  name = "protect",
  match = "Damage, target.Vow",
  run = function(ctx, _, vow) ctx:cancel(vow.words) end,
}

evecs.listen {
  name = "refuse",
  match = "Gift, target.Vow",
  run = function(_, _, vow) error(vow.words, 0) end,
}
