local check = require("check")
local case, equal, fails = check.case, check.equal, check.fails

local function keys_of(...)
  local keys = {}
  for key in ... do keys[#keys + 1] = key end
  return keys
end

case("files, processes and finalizers are out of reach", function()
  for _, name in ipairs { "io", "os", "debug", "package", "load", "loadfile", "dofile" } do
    equal(_G[name], nil)
  end
  equal(string.dump, nil)
  fails(function() setmetatable({}, { __gc = print }) end, "__gc")
  equal(getmetatable(evecs.peek("Hit")), "queued events")
end)

case("pairs and next have one fixed order", function()
  local first, second, third = {}, print and function() end, coroutine.create(print)
  local order = { 1, 2, 9, -3, 0, 0.5, "B", "a", "a\0", "ab", false, true, first, second, third }
  local mixed = {}
  for i = #order, 1, -1 do mixed[order[i]] = i end
  for _, keys in ipairs { keys_of(pairs(mixed)), keys_of(next, mixed) } do
    equal(#keys, #order)
    for i, key in ipairs(keys) do equal(mixed[key], i) end
  end
  equal({ next(mixed, "a") }, { "a\0", 9 })
  equal({ next { b = 1, a = 2 } }, { "a", 2 })
  equal({ next {} }, {})
  equal(keys_of(pairs { [3] = 0, [1] = 0, [2] = 0 }), { 1, 2, 3 })
  equal(keys_of(pairs(setmetatable({}, { __pairs = function() return ipairs { 5 } end }))), { 1 })
end)

case("a traversal may clear keys, and nest", function()
  for _, traverse in ipairs { pairs, function(of) return next, of end } do
    for _, keys in ipairs { { "a", "b", "c", "d" }, { 1, 2, 3, 4 } } do
      local set, seen = {}, {}
      for _, key in ipairs(keys) do set[key] = true end
      for key in traverse(set) do
        seen[#seen + 1] = #keys_of(traverse(set))
        set[key], set[keys[3]] = nil, nil
      end
      equal(seen, { 4, 2, 1 })
    end
  end
end)

case("sort is stable", function()
  local list = {}
  for i = 1, 1000 do list[i] = { rank = i * 7919 % 10, i = i } end
  table.sort(list, function(a, b) return a.rank < b.rank end)
  for i = 2, #list do
    local a, b = list[i - 1], list[i]
    equal(a.rank < b.rank or a.rank == b.rank and a.i < b.i, true)
  end
  local words = { "b", "C", "a" }
  table.sort(words)
  equal(words, { "C", "a", "b" })
end)

case("text shows no address", function()
  local object = {}
  equal(tostring(object):match("^table: #%d+$"), ("%d%%%s"):format(1, object):sub(3))
  equal(tostring(object) == tostring {}, false)
  equal(tostring(print), "function: builtin")
  equal(tostring(evecs.fire { Hit = true }), "not cancelled; listeners run: 0")
  equal(tostring(setmetatable({}, { __tostring = function() return "mine" end })), "mine")
  fails(function() return ("%p"):format(object) end, "%p")
end)

case("random numbers fill their range evenly", function()
  local counts = {}
  for _ = 1, 7000 do
    local roll, fraction = math.random(-3, 3), math.random()
    counts[roll] = (counts[roll] or 0) + 1
    equal(fraction >= 0 and fraction < 1, true)
  end
  equal(keys_of(pairs(counts)), { 1, 2, 3, -3, -2, -1, 0 })
  for _, count in pairs(counts) do equal(count > 850 and count < 1150, true) end
  equal({ math.random(1), math.random(5, 5), math.type(math.random(0)) }, { 1, 5, "integer" })
  fails(function() math.random(2, 1) end, "interval is empty")
  math.randomseed(5)
  local first = math.random(0)
  math.randomseed(5)
  equal(math.random(0), first)
end)

case("counting steps changes no program's meaning", function()
  local text = "do \" repeat" .. 'function() \' goto' .. [==[ do ]] end]==] -- do
  --[[ function(
  ]]
  equal(text, "\100o \34 r\101peat" .. "f\117nction() \39 g\111to" .. " \100o ]] end")
  local n, undo = 0, { does = 1 }
  for i = 1, 200 do
    if i % 2 == 0 then goto continue end
    repeat local step = undo.does until step
    n = n + (function(...) return select("#", ...) end)(1, 2)
    ::continue::
  end
  equal(n, 200)
end)
