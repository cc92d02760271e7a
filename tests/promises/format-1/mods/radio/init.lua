local radio = evecs.prefab { parent = evecs.lookup("Tank"), Part = { name = "radio" } }
local aerial = evecs.prefab { parent = radio, Part = { name = "aerial" } }
local horn = evecs.prefab { parent = evecs.lookup("Flag"), Part = { name = "horn" } }

evecs.setup {
  name = "order",
  run = function()
    print("order")
    evecs.spawn { name = "order", recipe = radio, Picks = { ids = { aerial, horn } } }
  end,
}
