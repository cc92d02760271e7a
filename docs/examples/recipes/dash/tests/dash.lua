evecs.test("a cooldown runs on across a restart", function(t)
  local dash = { source = evecs.spawn {}, Dash = true }
  assert(not evecs.fire(dash).cancelled)
  t:step(5)
  t:restart()
  assert(evecs.fire(dash).reason == "wait 15 ticks")
  t:step(15)
  assert(not evecs.fire(dash).cancelled)
end)

evecs.test("asking starts no cooldown", function()
  local ann = evecs.spawn {}
  evecs.fire { source = ann, Dash = true, dry_run = true }
  assert(not evecs.fire { source = ann, Dash = true }.cancelled)
end)
