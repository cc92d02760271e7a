-- `evecs test` runs each of these in a new world. t:step(n) runs ticks, and t:restart() saves and
-- starts afresh from the save.
evecs.test("a greeting gains an exclamation mark", function()
  local outcome = evecs.fire { Greeting = { text = "Hi" } }
  assert(outcome.Greeting.text:find("^Hi!"), outcome.Greeting.text)
end)

evecs.test("it greets once a second", function(t)
  local heard = 0
  evecs.listen { match = "Greeting", stage = "monitor", run = function() heard = heard + 1 end }
  t:step(120)
  assert(heard == 2, heard)
end)
