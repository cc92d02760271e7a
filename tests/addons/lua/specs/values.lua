local check = require("check")
local case, equal, fails = check.case, check.equal, check.fails

evecs.component("Numbers", "i8: i8, i16: i16, i32: i32, i64: i64, u8: u8, u16: u16, u32: u32, "
  .. "u64: u64, f32: f32, f64: f64, on: bool, who: entity, element: enum(fire, ice)")
evecs.component("Item", "name: string, count: i32", { default = { name = "stick", count = 1 } })
evecs.component("Point", "x: i32, y: i32", { default = { y = 7 } })
evecs.component("Bag", "owner: string, at: Point, grid: u8[2][3], items: Item[], rows: i32[][]")
evecs.component("Gift", "tags: string[]", { default = { tags = { "new" } } })
local long_name = ("long"):rep(20)
evecs.component("Wordy", long_name .. ": i32")

local function fresh(component, value)
  return evecs.get(evecs.spawn { [component] = value or true }, component)
end

case("integers hold their whole range and nothing beyond", function()
  local ranges = {
    i8 = { -128, 127 }, i16 = { -32768, 32767 }, i32 = { -(1 << 31), (1 << 31) - 1 },
    u8 = { 0, 255 }, u16 = { 0, 65535 }, u32 = { 0, (1 << 32) - 1 },
  }
  local function try(numbers)
    for member, range in pairs(ranges) do
      for _, edge in ipairs(range) do
        numbers[member] = edge
        equal(numbers[member], edge)
      end
      fails(function() numbers[member] = range[1] - 1 end, "Numbers." .. member, range[1] - 1)
      fails(function() numbers[member] = range[2] + 1 end, table.concat(range, " to "))
      fails(function() numbers[member] = 1.5 end, "whole number", "not 1.5")
      fails(function() numbers[member] = 0 / 0 end, "whole number")
      fails(function() numbers[member] = "1" end, "not this string")
      fails(function() numbers[member] = nil end, "not nil")
      equal(numbers[member], range[2])
      numbers[member] = 4 / 2
      equal(numbers[member], 2)
    end
  end
  try(fresh("Numbers"))
  evecs.each("Numbers", function(_, field) try(field) end)
end)

case("64-bit integers and floats keep their values", function()
  local numbers = fresh("Numbers", { i64 = math.mininteger, u64 = math.maxinteger })
  equal({ numbers.i64, numbers.u64 }, { math.mininteger, math.maxinteger })
  fails(function() numbers.i64 = 2.0 ^ 63 end, "Numbers.i64")
  fails(function() numbers.u64 = -1 end, "not -1")
  numbers.u64 = "18446744073709551615"
  equal(numbers.u64, "18446744073709551615")
  fails(function() numbers.u64 = "18446744073709551616" end, "Numbers.u64")
  fails(function() numbers.u64 = "-1" end, "Numbers.u64")
  numbers.f32, numbers.f64 = 0.5, 1e300
  equal({ numbers.f32, numbers.f64 }, { 0.5, 1e300 })
  fails(function() numbers.f32 = 1e39 end, "range of f32")
  numbers.f32, numbers.f64 = -math.huge, 0 / 0
  equal({ numbers.f32, numbers.f64 == numbers.f64 }, { -math.huge, false })
end)

case("booleans, entities and enums take only their own kind", function()
  local numbers, friend = fresh("Numbers"), evecs.spawn()
  equal({ numbers.on, numbers.who, numbers.element }, { false, nil, "fire" })
  numbers.on, numbers.who, numbers.element = true, friend, "ice"
  equal({ numbers.on, numbers.who, numbers.element }, { true, friend, "ice" })
  numbers.who = nil
  equal(numbers.who, nil)
  fails(function() numbers.on = 1 end, "true or false")
  fails(function() numbers.who = "knight" end, "entity's id")
  fails(function() numbers.element = "fier" end, "'fier'", "did you mean 'fire'")
  fails(function() numbers.element = 1 end, "a label")
end)

case("what a value leaves out takes its default", function()
  equal(evecs.copy(fresh("Item", { count = 3 })), { name = "stick", count = 3 })
  local bag = fresh("Bag", { at = { x = 1 }, items = { {}, { name = "gem" } } })
  equal(evecs.copy(bag), {
    owner = "", at = { x = 1, y = 7 }, grid = { { 0, 0, 0 }, { 0, 0, 0 } }, rows = {},
    items = { { name = "stick", count = 1 }, { name = "gem", count = 1 } },
  })
  fails(function() evecs.component("Bad", "a: u8", { default = { a = 256 } }) end, "Bad.a")
  fails(function() evecs.component("Bad", "count: u8", { default = { cuont = 1 } }) end,
    "Bad member 'cuont'", "'count'")
  equal(evecs.lookup("Bad"), nil)
end)

case("editing an event leaves the default alone", function()
  evecs.listen { match = "Gift", run = function(_, gift) gift.tags[1] = gift.tags[1] .. "er" end }
  for _ = 1, 2 do equal(evecs.fire { Gift = true }.Gift.tags, { "newer" }) end
end)

case("nested members and arrays are the real data", function()
  local entity = evecs.spawn { Bag = true }
  local bag = evecs.get(entity, "Bag")
  local at = bag.at
  at.x, bag.grid[2][3], bag.owner = 5, 9, ("é"):rep(1000)
  local again = evecs.get(entity, "Bag")
  equal({ again.at.x, again.grid[2][3], #again.grid, #again.grid[1], #again.owner },
    { 5, 9, 2, 3, 2000 })
  bag.at = { y = 2 }
  equal({ bag.at.x, bag.at.y, at.x }, { 0, 2, 5 })
  bag.grid[1] = bag.grid[2]
  equal(evecs.copy(bag.grid[1]), { 0, 0, 9 })
  equal(bag.grid[3], nil)
  fails(function() bag.grid[1][4] = 1 end, "Bag.grid[1] has 3 items")
  fails(function() bag.grid[1] = { 1, 2 } end, "a list of 3 items")
  fails(function() bag.grid:append({}) end, "always has 2 items")
  fails(function() bag.at = { x = 1, y = 0.5 } end, "Bag.at.y")
  equal(bag.at.x, 0)
  fails(function() bag.at = fresh("Item") end, "Bag.at takes")
  fails(function() bag.owner = "a\0b" end, "zero byte")
  fails(function() bag.owner = 5 end, "Bag.owner takes a string")
end)

case("lists grow, shrink and work with the table library", function()
  local bag = fresh("Bag")
  local items = bag.items
  items:append { name = "b" }
  items[#items + 1] = { name = "c" }
  table.insert(items, 1, { name = "d" })
  items:append(items[2])
  items[4].name = "a"
  table.sort(items, function(a, b) return a.name < b.name end)
  equal(table.remove(items, 2), { name = "b", count = 1 })
  items:resize(4)
  local names = {}
  for i, item in ipairs(items) do names[i] = item.name end
  equal(names, { "a", "c", "d", "stick" })
  items[4] = nil
  equal(#items, 3)
  bag.rows = { { 1 }, {} }
  bag.rows[2]:append(8)
  equal(evecs.copy(bag.rows), { { 1 }, { 8 } })
  fails(function() items[5] = {} end, "no item 5")
  fails(function() items[1] = nil end, "Bag.items[1] takes")
  fails(function() items:append { count = 0.5 } end, "Bag.items[4].count")
  fails(function() items:apend {} end, "did you mean 'append'")
  fails(function() items.append {} end, "with a colon")
  fails(function() items:resize(-1) end, "cannot have -1 items")
  fails(function() bag.rows = { [2] = {} } end, "no gaps")
  fails(function() return items[1.5] end, "no position")
end)

case("a handle into a list follows it through resizes", function()
  local entity = evecs.spawn { Bag = { items = { { name = "first" } } } }
  local items = evecs.get(entity, "Bag").items
  local first = items[1]
  items:resize(10000)
  first.count = 4
  equal({ first.name, items[1].count }, { "first", 4 })
end)

case("a removed value stays readable", function()
  local entity = evecs.spawn { Item = { name = "kept" } }
  local item = evecs.get(entity, "Item")
  evecs.remove(entity, "Item")
  fails(function() item.name = "new" end, "no longer has this value")
  evecs.despawn(entity)
  equal(item.name, "kept")
end)

case("handles print and iterate", function()
  local bag = fresh("Bag", { owner = "Ann", rows = { { 4, 5 } } })
  equal(tostring(bag), 'Bag {owner = "Ann", at = {x = 0, y = 7}, grid = {{0, 0, 0}, {0, 0, 0}}, '
    .. "items = {}, rows = {{4, 5}}}")
  local seen = {}
  for key, value in pairs(bag.at) do seen[key] = value end
  for key, value in pairs(bag.rows[1]) do seen[key] = value end
  equal(seen, { 4, 5, x = 0, y = 7 })
end)

case("misspelt names are named, with the nearest", function()
  local item = fresh("Item")
  fails(function() return item.cuont end, "unknown Item member 'cuont'; did you mean 'count'?")
  fails(function() item.cuont = 1 end, "'cuont'", "'count'")
  fails(function() return item.weight end, "expected one of: name, count")
  fails(function() return item[1] end, "a number is no name")
  fails(function() return evecs.copy(item).cuont end, "'cuont'", "'count'")
  fails(function() evecs.spawn { Item = { cuont = 1 } } end, "'cuont'", "'count'")
  fails(function() evecs.spawn { Itme = {} } end, "Itme", "'Item'")
  fails(function() evecs.spawn { nmae = "x" } end, "'nmae'", "'name'")
  fails(function() evecs.has(nil, "Itme") end, "Itme", "'Item'")
  fails(function() evecs.spwan() end, "'spwan'", "'spawn'")
  fails(function() evecs.tag("T", { transeint = true }) end, "'transeint'", "'transient'")
  fails(function() host.raed() end, "host function 'raed'", "'read'")
end)

case("names too long to be interned work too", function()
  local wordy = fresh("Wordy")
  for i = 1, 3 do
    wordy[("long"):rep(20)] = i
    collectgarbage()
    equal(wordy[long_name], i)
    fails(function() return wordy[("gnol"):rep(20)] end, "unknown Wordy member")
  end
end)
