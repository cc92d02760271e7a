-- It loads before radio, so a save counts radio's children after its own.
local plate = evecs.prefab { parent = evecs.lookup("Tank"), Part = { name = "plate" } }

evecs.setup {
  name = "spare",
  run = function()
    print("spare")
    evecs.spawn { name = "spare", recipe = plate }
  end,
}
