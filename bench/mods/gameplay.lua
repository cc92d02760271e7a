-- The gameplay workload as a mod would write it. Statuses are tags and the weapon is a link.
local input = host.input()
local fire, has, add, remove = evecs.fire, evecs.has, evecs.add, evecs.remove
local nesting = false

local function listener_for(rule, number)
  local tag, status, kind = rule.adds, rule.toggles, rule.fires
  if rule.cancels then
    return function(ctx, event, source, target)
      event.amount = event.amount + (source.value ~ target.value) + number
      ctx:cancel("the target is warded")
    end
  elseif tag then
    return function(ctx, event, source, target)
      event.amount = event.amount + (source.value ~ target.value) + number
      add(ctx.event, tag)
    end
  elseif status then
    return function(ctx, event, source, target)
      event.amount = event.amount + (source.value ~ target.value) + number
      local entity = ctx.target
      if has(entity, status) then remove(entity, status) else add(entity, status) end
    end
  elseif kind then
    return function(ctx, event, source, target)
      event.amount = event.amount + (source.value ~ target.value) + number
      if nesting then return end
      nesting = true
      local outcome = fire { source = ctx.target, target = ctx.source, [kind] = { amount = 0 } }
      nesting = false
      if not outcome.cancelled then event.amount = event.amount + outcome[kind].amount end
    end
  end
  return function(_, event, source, target)
    event.amount = event.amount + (source.value ~ target.value) + number
  end
end

for i, rule in ipairs(input.rules) do
  evecs.listen { match = rule.pattern, run = listener_for(rule, i - 1) }
end

local function afflicted()
  local sum = 0
  evecs.each("Trait0, Status0", function(_, trait) sum = sum + trait.value end)
  return sum
end

evecs.system {
  run = function()
    local shots, per_tick, sum = input.shots, input.events_per_tick, 0
    local kinds, tags, weapons = shots.kinds, shots.tags, shots.weapons
    local sources, targets = shots.sources, shots.targets
    for i = 1, #kinds do
      local kind, tag = kinds[i], tags[i]
      local event = {
        source = sources[i], target = targets[i], weapon = weapons[i], [kind] = { amount = 0 },
      }
      if tag then event[tag] = true end
      local outcome = fire(event)
      if not outcome.cancelled then sum = sum + outcome[kind].amount end
      if i % per_tick == 0 then sum = sum + afflicted() end
    end
    host.finish(sum)
  end,
}
