evecs.setup { run = function() print("quest 1") evecs.spawn { name = "quest 1" } end }
evecs.setup {
  name = "second",
  formerly = "#setup2",
  run = function() print("quest 2") evecs.spawn { name = "quest 2" } end,
}
