local check = require("check")
local case, equal, fails = check.case, check.equal, check.fails

local function keys_of(...)
  local keys = {}
  for key in ... do keys[#keys + 1] = key end
  return keys
end

case("files, processes and finalizers are out of reach", function()
  for _, name in ipairs { "io", "os", "debug", "package", "loadfile", "dofile" } do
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

case("traversals keep no state of their own", function()
  local set = { 10, 20, [9] = 0, a = 1, b = 2 }
  local step, state, start = pairs(set)
  equal({ step == next, state == set, start, select("#", pairs(set)) }, { true, true, nil, 3 })
  equal(keys_of(step, state), { 1, 2, 9, "a", "b" })
  for key in step, state do if key == "a" then break end end
  set.c, set[3] = 3, 30
  equal(keys_of(step, state), { 1, 2, 3, 9, "a", "b", "c" })
  equal(keys_of(step, { z = 1 }), { "z" })
  local names = { a = 1, c = 1 }
  for name in pairs(names) do names[name .. "x"] = 1 end
  equal(keys_of(pairs(names)), { "a", "ax", "c", "cx" })
end)

-- Were these quadratic, they would run past the loop limit.
case("traversals of a large table interleave", function()
  for _, key_for in ipairs { tostring, function(i) return i * 3 - 2 end, math.abs } do
    local set, count, behind = {}, 0, nil
    for i = 1, 30000 do set[key_for(i)] = i end
    for key in pairs(set) do
      count = count + 1
      if count % 2 == 0 then behind = next(set, behind) end
      if set[1] then next(set) end
      next(set, key)
    end
    equal({ count, #keys_of(next, set, behind) }, { 30000, 15000 })
  end
end)

case("a traversal that breaks keeps no key alive", function()
  local weak, kept = setmetatable({}, { __mode = "k" }), { {}, {}, {} }
  for i = 1, 3 do weak[kept[i]] = i end
  local first = next(weak, nil)
  kept[2] = nil
  collectgarbage()
  equal({ select(2, next(weak, first)), #keys_of(pairs(weak)) }, { 3, 2 })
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
  equal(tostring(setmetatable({}, { __name = "Vec" })):match("^(%a+): #%d+$"), "Vec")
  equal(tostring(type), "function: builtin")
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
  local x, y = math.randomseed()
  local second = math.random(0)
  equal({ math.randomseed(x, y) }, { x, y })
  equal(math.random(0), second)
  math.randomseed(5)
  equal({ math.random(0), math.random(0) }, { first, second })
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

case("counting steps takes no local, and one upvalue", function()
  local function names(letter, count)
    local list = {}
    for i = 1, count do list[i] = letter .. i end
    return table.concat(list, ", ")
  end
  local locals = "local " .. names("a", 200) .. " = 0 "
  local loops = "while a1 < 50 do a1 = a1 + 1 goto on ::on:: end repeat a1 = a1 + 1 until a1 > 99 "
  equal(assert(load(locals .. loops .. "return a1"))(), 100)
  equal(assert(load("return function() " .. locals .. loops .. "return a1 end"))()(), 100)
  local function with_upvalues(count)
    local inner = names("b", count - 150)
    return load(("local %s = 1 return function() local %s return function() do return #{ %s, %s }"
      .. " end end end"):format(names("a", 150), inner, inner, names("a", 150)))
  end
  equal(type(with_upvalues(254)()()()), "number")
  equal(select(2, with_upvalues(255)):match("too many upvalues"), "too many upvalues")

  local object = setmetatable({ parts = {} }, { __close = function(self) self.closed = true end })
  function object.parts:is(other --[[ ) ]]) (self).seen = other return self == other end
  do local _ <close> = object end
  equal({ object.closed, object.parts:is(object.parts) }, { true, true })
end)

case("load takes text only", function()
  local globals = { x = 2 }
  equal({ load("y = x * ... return y", "=sum", "t", globals)(21), globals.y }, { 42, 42 })
  equal({ load("\27Lua", "=code", "b") }, { nil, "attempt to load a binary chunk (mode is 't')" })
  equal({ pcall(load("\n error('no')", "=name")) }, { false, "name:2: no" })
  fails(function() error(select(2, load("evecs__step = 1")), 0) end, "are reserved")
end)
