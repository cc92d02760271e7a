-- A workload's rules as listeners. Its amounts stay below 2^32, so nothing needs to wrap.
local input = host.input()

for i, rule in ipairs(input.rules) do
  local number = i - 1
  evecs.listen {
    match = rule.pattern,
    run = function(_, event, source, target)
      event.amount = event.amount + (source.value ~ target.value) + number
    end,
  }
end

-- For the contender that fires from Lua too.
evecs.system {
  run = function()
    local shots = input.shots
    local kinds, tags, sources, targets = shots.kinds, shots.tags, shots.sources, shots.targets
    local fire, sum = evecs.fire, 0
    for i = 1, #kinds do
      local kind, tag = kinds[i], tags[i]
      local event = { source = sources[i], target = targets[i], [kind] = { amount = 0 } }
      if tag then event[tag] = true end
      sum = sum + fire(event)[kind].amount
    end
    host.finish(sum)
  end,
}
