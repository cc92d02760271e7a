-- The bus of bus.lua on the gameplay workload. A handler cancels by returning true.
local input, entities = ...
local rules, shots = input.rules, input.shots

local handlers = {}

local function emit(kind, event, source, target)
  local list = handlers[kind]
  for i = 1, #list do
    if list[i](event, source, target) then return 0 end
  end
  return event.amount
end

local function handler_for(rule, number)
  local lines = { "local emit = ... return function(event, source, target)" }
  local function line(format, name)
    if name then lines[#lines + 1] = format:gsub("NAME", name) end
  end
  line("local from = source.NAME if not from then return end", rule.source)
  line("local to = target.NAME if not to then return end", rule.target)
  line("if not target.NAME then return end", rule.with)
  line("if target.NAME then return end", rule.without)
  line("if not event.NAME then return end", rule.tag)
  line("if not target.NAME then return end", rule.status)
  line("local weapon = event.weapon if not (weapon and weapon.NAME) then return end", rule.weapon)
  line("event.amount = event.amount + (from.value ~ to.value) + NAME", number)
  line("event.NAME = true", rule.adds)
  line("target.NAME = not target.NAME", rule.toggles)
  line([[if event.nested then return end
    event.amount = event.amount + emit("NAME", { amount = 0, nested = true }, target, source)]],
    rule.fires)
  if rule.cancels then lines[#lines + 1] = "return true" end
  return assert(load(table.concat(lines, "\n") .. " end"))(emit)
end

for _, kind in ipairs(shots.kinds) do handlers[kind] = handlers[kind] or {} end
for i, rule in ipairs(rules) do
  handlers[rule.kind] = handlers[rule.kind] or {}
  if rule.fires then handlers[rule.fires] = handlers[rule.fires] or {} end
  table.insert(handlers[rule.kind], handler_for(rule, i - 1))
end

local function afflicted()
  local sum = 0
  for i = 1, #entities do
    local entity = entities[i]
    local trait = entity.Status0 and entity.Trait0
    if trait then sum = sum + trait.value end
  end
  return sum
end

local function pass()
  local per_tick, sum = input.events_per_tick, 0
  local kinds, tags, weapons = shots.kinds, shots.tags, shots.weapons
  local sources, targets = shots.sources, shots.targets
  for i = 1, #kinds do
    local event, tag = { amount = 0, weapon = entities[weapons[i]] }, tags[i]
    if tag then event[tag] = true end
    sum = sum + emit(kinds[i], event, entities[sources[i]], entities[targets[i]])
    if i % per_tick == 0 then sum = sum + afflicted() end
  end
  return sum
end

local function clear_statuses()
  for _, entity in ipairs(entities) do
    entity.Status0, entity.Status1, entity.Status2, entity.Status3 = nil, nil, nil, nil
  end
end

return pass, clear_statuses
