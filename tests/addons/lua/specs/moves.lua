-- Handles act as tables would while their lists change.
local check = require("check")
local case, equal = check.case, check.equal

evecs.component("Item", "name: string, count: i32, marks: i32[]")
evecs.component("Point", "x: i32")
evecs.component("Bag", "items: Item[], left: Item, right: Item, points: Point[]")

local function new_bag(...)
  local items = {}
  for i, name in ipairs { ... } do items[i] = { name = name, count = i } end
  local entity = evecs.spawn { Bag = { items = items } }
  return evecs.get(entity, "Bag"), entity
end

local function names(list)
  local all = {}
  for i, item in ipairs(list) do all[i] = item.name .. item.count end
  return table.concat(all, " ")
end

case("items, members and other bags' items swap", function()
  local bag, other = new_bag("a", "b", "c"), new_bag("x")
  local items = bag.items
  items[1], items[3] = items[3], items[1]
  equal(names(items), "c3 b2 a1")
  items[2], other.items[1] = other.items[1], items[2]
  bag.left, bag.right = items[1], items[2]
  bag.left, bag.right = bag.right, bag.left
  equal({ names(items), names(other.items) }, { "c3 x1 a1", "b2" })
  equal({ bag.left.name, bag.right.name }, { "x", "c" })
  bag.items, other.items = other.items, bag.items
  equal({ names(bag.items), names(other.items) }, { "b2", "c3 x1 a1" })
  items[1].count = 7
  equal(names(other.items), "c7 x1 a1")
end)

case("one place has one handle", function()
  local bag, entity = new_bag("a", "b")
  local seen = { [bag.items[2]] = true }
  equal({ bag == evecs.get(entity, "Bag"), seen[bag.items[2]] }, { true, true })
  equal(bag.items[1] == bag.items[2], false)
end)

case("a held item follows removals, insertions and sorts", function()
  local items = new_bag("a", "b", "c").items
  local held, marks = items[3], items[3].marks
  table.remove(items, 1)
  held.count = 10
  table.insert(items, 1, { name = "z" })
  marks:append(4)
  table.sort(items, function(a, b) return a.name < b.name end)
  held.count = held.count + 1
  equal({ names(items), evecs.copy(items[2].marks) }, { "b2 c11 z0", { 4 } })
  equal(held == items[2], true)
end)

case("an item that has left its list keeps its value, and can change and come back", function()
  local bag, entity = new_bag("a", "b")
  local first, second = bag.items[1], bag.items[2]
  bag.items:resize(1)
  evecs.set(entity, "Bag", { items = { { name = "other" } } })
  second.name = "renamed"
  for i = 1, 5 do second.marks:append(i) end
  second.marks:resize(6)
  equal({ first.name, names(bag.items) }, { "a", "other0" })
  bag.items:append(second)
  second.count = 9
  equal(evecs.copy(bag.items[2]), { name = "renamed", count = 9, marks = { 1, 2, 3, 4, 5, 0 } })
end)

case("a filtered list takes the handles in it along", function()
  for _, by_set in ipairs { false, true } do
    local bag, entity = new_bag("a", "b", "c")
    local kept = { bag.items[3], bag.items[1] }
    if by_set then evecs.set(entity, "Bag", { items = kept }) else bag.items = kept end
    kept[1].count = 30
    equal(names(bag.items), "c30 a1")
  end
end)

case("assigning an item that stays where it is makes a copy", function()
  local bag, other = new_bag("a"), new_bag()
  local item = bag.items[1]
  other.items:append(item)
  item.count = 5
  bag.items[1] = bag.items[1]
  item.count = item.count + 1
  equal({ names(bag.items), names(other.items) }, { "a6", "a1" })
end)

case("an item that has left its list can be given to each row of a query", function()
  local bag = new_bag("gift")
  local gift = bag.items[1]
  bag.items:resize(0)
  local first, second = new_bag(), new_bag()
  evecs.each("Bag", function(_, other) other.left = gift end)
  equal({ first.left.name, second.left.name, gift.name }, { "gift", "gift", "gift" })
end)

case("sets swap and rotate whole components", function()
  local ids, bags = {}, {}
  for i, name in ipairs { "a", "b", "c" } do bags[i], ids[i] = new_bag(name) end
  local function all()
    return names(bags[1].items) .. names(bags[2].items) .. names(bags[3].items)
  end
  for i = 1, 3 do evecs.set(ids[i % 3 + 1], "Bag", bags[i]) end
  equal(all(), "c1a1b1")
  for _, wanted in ipairs { "a1c1b1", "c1a1b1" } do
    local first, second = evecs.get(ids[1], "Bag"), evecs.get(ids[2], "Bag")
    evecs.set(ids[1], "Bag", second)
    evecs.set(ids[2], "Bag", first)
    equal(all(), wanted)
  end
  bags[1].items[1].count = 8
  evecs.set(ids[3], "Bag", bags[1])
  equal(all(), "c8a1c8")
end)

evecs.tag("Trade")
evecs.listen {
  match = "Trade, source.Bag, target.Bag",
  run = function(ctx, _, mine, theirs)
    evecs.set(ctx.source, "Bag", theirs)
    evecs.set(ctx.target, "Bag", mine)
  end,
}

case("a listener's fields swap", function()
  local mine, source = new_bag("a")
  local theirs, target = new_bag("b")
  evecs.fire { Trade = true, source = source, target = target }
  equal({ names(mine.items), names(theirs.items) }, { "b1", "a1" })
end)

-- Each takes two lists, the items in hand, and two numbers from 0 to 1.
local function at(list, share) return math.floor(share * #list) + 1 end
local deeds = {
  function(l, _, _, p, q) l[at(l, p)], l[at(l, q)] = l[at(l, q)], l[at(l, p)] end,
  function(l, m, _, p, q) l[at(l, p)], m[at(m, q)] = m[at(m, q)], l[at(l, p)] end,
  function(l, _, hand, p) hand[#hand + 1] = l[at(l, p)] end,
  function(_, _, hand, p) if hand[1] then hand[at(hand, p)].count = math.floor(p * 1000) end end,
  function(_, _, hand, p) if hand[1] then table.insert(hand[at(hand, p)].marks, #hand) end end,
  function(l) table.sort(l, function(a, b) return a.count < b.count end) end,
  function(l, m, _, p, q)
    if #l < 2 then return end
    local item = l[at(l, p)]
    table.remove(l, at(l, p))
    table.insert(m, at(m, q), item)
  end,
  function(l, m, _, p)
    if #l < 2 then return end
    m[#m + 1] = l[at(l, p)]
    l[at(l, p)] = l[#l]
    l[#l] = nil
  end,
}

case("random deeds leave handles and tables alike", function()
  for _ = 1, 40 do
    local bag, other = new_bag("a", "b", "c", "d"), new_bag("w", "x", "y")
    local real = { bag.items, other.items, {} }
    local model = { evecs.copy(bag.items), evecs.copy(other.items), {} }
    for _ = 1, 60 do
      local deed, first = deeds[math.random(#deeds)], math.random(2)
      local p, q = math.random(), math.random()
      for _, side in ipairs { real, model } do deed(side[first], side[3 - first], side[3], p, q) end
      equal({ evecs.copy(real[1]), evecs.copy(real[2]) }, { model[1], model[2] })
    end
  end
end)
