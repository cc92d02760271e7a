-- Only one setup may be without a name today. See updates/quests.
evecs.setup { run = function() print("quest 1") evecs.spawn { name = "quest 1" } end }
evecs.setup { run = function() print("quest 2") evecs.spawn { name = "quest 2" } end }
