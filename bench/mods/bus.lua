-- The peer: a plain Lua event bus, run by an unguarded Lua. An entity is a table of components, a
-- kind has a list of handlers, and each handler tests its own conditions and no others.
local input, entities = ...
local rules, shots = input.rules, input.shots

local function handler_for(rule, number)
  local lines = {
    "return function(event, source, target)",
    ("local from = source.%s if not from then return end"):format(rule.source),
    ("local to = target.%s if not to then return end"):format(rule.target),
  }
  if rule.with then lines[#lines + 1] = ("if not target.%s then return end"):format(rule.with) end
  if rule.without then lines[#lines + 1] = ("if target.%s then return end"):format(rule.without) end
  if rule.tag then lines[#lines + 1] = ("if not event.%s then return end"):format(rule.tag) end
  lines[#lines + 1] = ("event.amount = event.amount + (from.value ~ to.value) + %d"):format(number)
  return assert(load(table.concat(lines, "\n") .. " end"))()
end

local handlers = {}
for _, kind in ipairs(shots.kinds) do handlers[kind] = handlers[kind] or {} end
for i, rule in ipairs(rules) do
  if handlers[rule.kind] then table.insert(handlers[rule.kind], handler_for(rule, i - 1)) end
end

local function emit(kind, event, source, target)
  local list = handlers[kind]
  for i = 1, #list do list[i](event, source, target) end
end

return function()
  local kinds, tags, sources, targets = shots.kinds, shots.tags, shots.sources, shots.targets
  local sum = 0
  for i = 1, #kinds do
    local event, tag = { amount = 0 }, tags[i]
    if tag then event[tag] = true end
    emit(kinds[i], event, entities[sources[i]], entities[targets[i]])
    sum = sum + event.amount
  end
  return sum
end
