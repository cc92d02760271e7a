local function may(who, kind, x, y)
  return not evecs.fire { source = who, [kind] = { x = x, y = y } }.cancelled
end

evecs.test("a claim holds across a restart, and goes with its owner", function(t)
  local ann, bob = evecs.spawn {}, evecs.spawn {}
  assert(may(ann, "Claim", -1, 20) and may(ann, "Claim", -2, 21))
  t:restart()
  assert(may(ann, "Dig", -16, 31) and not may(bob, "Dig", -16, 31))
  assert(may(bob, "Dig", 0, 31) and may(bob, "Dig", -16, 32))
  assert(not may(bob, "Claim", -5, 16) and evecs.count("Plot") == 1)
  evecs.despawn(ann)
  assert(may(bob, "Claim", -5, 16))
end)
