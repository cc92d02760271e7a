-- It loads before radio, so a save counts radio's children after its own.
evecs.prefab { parent = evecs.lookup("Tank"), Part = { name = "plate" } }
