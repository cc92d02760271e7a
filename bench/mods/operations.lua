-- One operation of the Lua API, done once for each of `size` entities in each round. Each returns
-- how many times it saw the right result.
local size = evecs.settings.size

evecs.component("Point", "x: i32, y: i32", { default = { x = 1 } })
evecs.component("Body", "at: Point, name: string, items: i32[], path: Point[]")
evecs.component("Hit", "amount: i32", { default = { amount = 1 } })
evecs.component("Weather", "wind: i32", { default = { wind = 1 } })
evecs.tag("Mark")
evecs.tag("Unheard")
evecs.prefab { name = "Template", Point = true }

local ids, root, point_id = {}, nil, evecs.lookup("Point")

local function nothing() end

local function count(test)
  return function()
    local right = 0
    for i = 1, size do
      if test(ids[i], i) then right = right + 1 end
    end
    return right
  end
end

local function on_body(test)
  return function()
    local body = evecs.get(ids[1], "Body")
    body.items = {}
    return count(function(_, i) return test(body, i) end)()
  end
end

local function on_field(test)
  return function()
    local right
    evecs.each("Point, Unheard", function(_, point) right = test(point) end)
    return right
  end
end

-- `test` gets a list of `size` numbers in no order.
local function on_list(test)
  return function()
    local body, numbers = evecs.get(ids[1], "Body"), {}
    for i = 1, size do numbers[i] = i * 7919 % size + 1 end
    body.items = numbers
    return test(body.items)
  end
end

local function spawn_and_despawn(values)
  return count(function()
    local entity = evecs.spawn(values)
    evecs.despawn(entity)
    return entity
  end)
end

local function send_all()
  for _ = 1, size do evecs.send("Hit", { amount = 1 }) end
end

local function add_up(events)
  local sum = 0
  for hit in events do sum = sum + hit.amount end
  return sum
end

local rows = 0
local by_name = {}

local function toggle_mark(ctx)
  evecs.add(ctx.entity, "Mark")
  evecs.remove(ctx.entity, "Mark")
  rows = rows + 1
end

local function count_row() rows = rows + 1 end

local function count_and_move(_, point)
  point.y = point.y + 1
  rows = rows + 1
end

local operations = {
  loop = count(function(id) return id end),
  read = on_field(function(point)
    local sum = 0
    for _ = 1, size do sum = sum + point.x end
    return sum
  end),
  write = on_field(function(point)
    for i = 1, size do point.y = i end
    return point.y
  end),
  nested = on_body(function(body) return body.at.x == 1 end),
  string = on_body(function(body)
    body.name = "a name"
    return body.name == "a name"
  end),
  append = on_body(function(body, i)
    body.items:append(i)
    return body.items[i] == i
  end),
  alive = count(evecs.alive),
  has = count(function(id) return evecs.has(id, "Point") end),
  get = count(function(id) return evecs.get(id, "Point").x == 1 end),
  set = count(function(id, i) return not evecs.set(id, "Point", { y = i }) end),
  ["get-by-id"] = count(function(id) return evecs.get(id, point_id).x == 1 end),
  copy = count(function(id) return evecs.copy(evecs.get(id, "Point")).x == 1 end),
  components = count(function(id) return #evecs.components(id) >= 2 end),
  ["add-remove"] = count(function(id)
    evecs.add(id, "Mark")
    evecs.remove(id, "Mark")
    return true
  end),
  link = count(function(id)
    evecs.set(id, "parent", root)
    return evecs.get(id, "parent") == root
  end),
  names = count(function(id, i)
    evecs.set_name(id, "entity " .. i)
    return evecs.lookup(evecs.name(id)) == id
  end),
  spawn = spawn_and_despawn { Point = { y = 2 } },
  prefab = spawn_and_despawn { prefab = "Template" },
  holders = function() return #evecs.holders(root, "parent") end,
  entities = function() return #evecs.entities("Point, parent") end,
  each = function()
    local sum = 0
    evecs.each("Point, parent", function(_, point) sum = sum + point.x end)
    return sum
  end,
  ["each-start"] = count(function()
    local found
    evecs.each("Unheard", function() found = true end)
    return found
  end),
  system = function() return rows end,
  fire = count(function(id) return evecs.fire { target = id, Hit = true }.ran == 1 end),
  cancel = count(function(id) return evecs.fire { target = id, Mark = true }.cancelled end),
  explain = count(function(id) return #evecs.explain { target = id, Hit = true } == 2 end),
  listen = function()
    local rules = {}
    for i = 1, size do rules[i] = evecs.listen { match = "Hit", entity = ids[i], run = nothing } end
    return count(function(_, i) return not evecs.unregister(rules[i]) end)()
  end,
  disable = count(function()
    evecs.disable("hear")
    return not evecs.enable("hear")
  end),
  ["send-read"] = function(ctx)
    send_all()
    return add_up(ctx:read("Hit"))
  end,
  tick = count(evecs.tick),
  random = count(function() return math.random(6) <= 6 end),
  match = count(function() return ("key = value"):match("^(%w+)%s*=") == "key" end),
  pairs = function()
    local sum = 0
    for _, one in pairs(by_name) do sum = sum + one end
    return sum
  end,
  sort = function()
    local numbers = {}
    for i = 1, size do numbers[i] = i * 7919 % size + 1 end
    table.sort(numbers)
    return numbers[size]
  end,
  members = on_body(function(body)
    local members = 0
    for _ in pairs(body) do members = members + 1 end
    return members == 4
  end),
  items = on_list(function(items)
    local most = 0
    for _, item in ipairs(items) do
      if item > most then most = item end
    end
    return most
  end),
  swap = on_body(function(body, i)
    if i == 1 then body.path = { { x = 1 }, { x = 2 } } end
    local path = body.path
    path[1], path[2] = path[2], path[1]
    return path[1].x > 0
  end),
  ["list-sort"] = on_list(function(items)
    table.sort(items)
    return items[size]
  end),
  ["insert-remove"] = on_body(function(body, i)
    table.insert(body.items, i)
    return table.remove(body.items) == i
  end),
  context = function(ctx) return count(function() return ctx.dt > 0 end)() end,
  count = count(function() return evecs.count("Unheard") == 1 end),
  ["despawn-later"] = count(function() return not evecs.despawn_later(evecs.spawn()) end),
  schedule = count(function(id)
    local waiting = evecs.schedule({ target = id, Hit = true }, { after = 60 })
    evecs.despawn(waiting)
    return waiting
  end),
  send = function()
    send_all()
    return size
  end,
  peek = function()
    send_all()
    local events = evecs.peek("Hit")
    return count(function(_, i) return events[i].amount == 1 end)()
  end,
  outcome = function()
    local outcome = evecs.fire { Hit = true }
    return count(function() return outcome.Hit.amount == 1 end)()
  end,
  ["each-change"] = function()
    evecs.each("Point, parent, !Unheard", toggle_mark)
    return rows
  end,
  ["system-change"] = function() return rows end,
  next = function()
    local sum = 0
    for _, one in next, by_name do sum = sum + one end
    return sum
  end,
  format = count(function(_, i) return #("%s hits for %d"):format("a rat", i) > 15 end),
  gsub = count(function() return ("a b c"):gsub("%s", "_") == "a_b_c" end),
  ["world-get"] = count(function() return evecs.get(evecs.world, "Weather").wind == 1 end),
  ["world-term"] = function() return rows end,
  ["value-term"] = function() return rows end,
  changed = function() return rows end,
  ["each-changed"] = function()
    evecs.each("Changed(Point), parent", count_and_move)
    return rows
  end,
  entered = count(function(id)
    local before = rows
    evecs.add(id, "Mark")
    evecs.remove(id, "Mark")
    return rows == before + 2
  end),
}

local chosen = evecs.settings.operation

evecs.setup {
  run = function()
    root = evecs.spawn { Point = true, Unheard = true }
    evecs.add(evecs.world, "Weather")
    for i = 1, size do
      ids[i] = evecs.spawn { Point = true, parent = root, Body = i == 1 }
      if chosen == "pairs" or chosen == "next" then by_name["key " .. i] = 1 end
    end
  end,
}

if chosen == "system" then
  evecs.system { match = "Point, parent", run = function(_, point) rows = rows + point.x end }
elseif chosen == "system-change" then
  evecs.system { match = "Point, parent, !Unheard", run = toggle_mark }
elseif chosen == "world-term" then
  evecs.system {
    match = "world.Weather, parent",
    run = function(_, weather) rows = rows + weather.wind end,
  }
elseif chosen == "value-term" then
  evecs.system { match = "Point(x = 1), parent", run = count_row }
elseif chosen == "changed" then
  evecs.system { match = "Changed(Point), parent", run = count_and_move }
elseif chosen == "entered" then
  evecs.listen { match = "Entered, target.Mark", run = count_row }
  evecs.listen { match = "Leaving, target.Mark", run = count_row }
elseif chosen ~= "send-read" and chosen ~= "send" and chosen ~= "peek" then
  evecs.listen { name = "hear", match = "Hit, target.Point", run = nothing }
  evecs.listen { match = "Mark", run = function(ctx) ctx:cancel("no") end }
end

evecs.system {
  run = function(ctx)
    host.finish(operations[chosen](ctx))
    rows = 0
  end,
}
