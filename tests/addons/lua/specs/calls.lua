-- Seeded calls of the library functions that mods have in a version of ours, as lines of text.
-- A comment marks each documented difference that the lines leave out.
local state = 1

local function roll(most)
  state = state * 6364136223846793005 + 1442695040888963407
  return (state >> 33) % most + 1
end

local function pick(...) return (select(roll(select("#", ...)), ...)) end

local function scalar()
  return pick(roll(6), roll(6), roll(40) - 20, roll(8) / 2, "k" .. roll(30), "", "3", true, false,
    math.maxinteger, math.mininteger)
end

local function any()
  return pick(scalar(), scalar(), nil, {}, function() end, type, coroutine.create(roll),
    setmetatable({}, { __name = pick("Vec", 5) }), setmetatable({}, { __metatable = "locked" }),
    setmetatable({}, { __tostring = pick(function() return "mine" end, function() end, 1) }))
end

-- Up to `most` arguments.
local function some(most, make)
  local values = { n = roll(most + 1) - 1 }
  for i = 1, values.n do values[i] = (make or any)() end
  return table.unpack(values, 1, values.n)
end

local function new_table()
  local made = { some(6, scalar) }
  for _ = 1, pick(0, 1, 4, 40) do made[scalar()] = scalar() end
  return made
end

local function show(...)
  local parts = table.pack(...)
  for i = 1, parts.n do
    local kind = type(parts[i])
    parts[i] = (kind == "string" or kind == "number") and ("%q"):format(parts[i])
      or kind == "boolean" and (parts[i] and "true" or "false") or kind
  end
  -- Objects show a number in place of an address, and files have other names.
  return (table.concat(parts, ", "):gsub(": 0x%x+", ": @"):gsub(": 0000%x+", ": @")
    :gsub(": #%d+", ": @")
    :gsub(": builtin", ": @"):gsub("[^\" ]*calls%.lua:%d+: ", ""))
end

local function try(f, ...) return show(...) .. " -> " .. show(pcall(f, ...)) end

-- The order of keys is left out, as is the error for a key that the table never had.
local function traverse(of, step, fixed, key)
  local seen, change = {}, pick("none", "clear", "assign", "nest", "peek")
  for each, value in step, fixed, key do
    local entry = show(each, value)
    if change == "clear" then of[each] = nil end
    if change == "assign" then of[each] = 0 end
    if change == "peek" then next(of) next(of, each) end
    if change == "nest" then
      for _ in step, fixed, key do entry = entry .. "+" end
    end
    seen[#seen + 1] = entry
  end
  table.sort(seen)
  return change .. " " .. table.concat(seen, "; ") .. " " .. show(next(of) == nil)
end

local calls = {}

function calls.next()
  if roll(5) == 1 then return try(next, some(1)) end
  local of = new_table()
  next(of, (next(of))) -- a traversal that is left unfinished
  of[scalar()] = 1
  return traverse(of, next, of)
end

function calls.pairs()
  local of = new_table()
  if roll(3) > 1 then return show(pairs(of) == next) .. traverse(of, pairs(of)) end
  local proxy = setmetatable({}, { __pairs = pick(coroutine.yield, pairs, type, true, error) })
  if getmetatable(proxy).__pairs == pairs then return try(pairs, some(2)) end
  local thread = coroutine.create(pairs)
  return show(coroutine.resume(thread, proxy)) .. show(coroutine.resume(thread, some(4)))
end

-- Equal items may end in another order, and a wrong order function raises no error of its own.
function calls.sort()
  local list, words = {}, roll(2) == 1
  if roll(6) == 1 then return try(table.sort, some(2)) end
  for i = 1, pick(0, 1, 2, 3, 30) do list[i] = words and "k" .. roll(30) or roll(30) end
  local proxy = setmetatable({}, { __index = list, __newindex = list, __len = function()
    return #list
  end })
  local order = pick(nil, nil, function(a, b) return a > b end, 5, function() error("no") end)
  return try(table.sort, pick(list, proxy), order) .. show(table.unpack(list))
end

function calls.insert()
  local list = { some(4, scalar) }
  return try(table.insert, pick(list, list, any()), some(3)) .. show(table.unpack(list, 1, 5))
end

function calls.remove()
  local list = { some(4, scalar) }
  return try(table.remove, pick(list, list, any()), some(1)) .. show(table.unpack(list, 1, 4))
end

-- The numbers differ, so this shows their type and whether they are in range.
function calls.random()
  local bounds = table.pack(some(3, pick(scalar, scalar, any)))
  local passed, number = pcall(math.random, table.unpack(bounds, 1, bounds.n))
  if not passed then return (show(number):gsub("#%d(.*empty)", "#%1")) end -- varies by release
  local least, most = tonumber(bounds[bounds.n - 1]) or 0, tonumber(bounds[bounds.n]) or 1
  return show(math.type(number), most == 0 and bounds.n == 1 or least <= number and number <= most)
end

function calls.randomseed()
  if roll(2) == 1 then return try(math.randomseed, pick(roll(99), "x", {}, nil), some(2)) end
  local x, y = math.randomseed(some(2, function() return roll(99) end))
  local first = math.random(0)
  math.randomseed(x, y)
  return show(math.type(x), math.type(y), first == math.random(0))
end

-- How much is in use, and whether a step ends a cycle, differ.
function calls.collectgarbage()
  local option = pick("collect", "count", "step", "stop", "restart", "isrunning", "incremental",
    "generational", "setpause", "setstepmul", "other", nil, {})
  local passed, result = pcall(collectgarbage, option, pick(nil, 100, 200, "x"))
  return show(option, passed, (option == "count" or option == "step") and type(result) or result)
end

function calls.tostring() return try(tostring, some(2)) end

-- %p is refused. A width would count the digits of an address.
function calls.format()
  local function piece() return pick("%s|", "%s|", "%.2s", "%5d", "%q", "%%", "%x", "%g", "%z") end
  return try(string.format, table.concat { some(3, piece) } .. pick("", "", "", "%"), some(4))
end

-- __gc is refused.
function calls.setmetatable() return try(setmetatable, pick({}, any()), some(2)) end

local function chunk()
  local function piece()
    return pick("local a = ... ", "x = (x or 0) + 1 ", "for i = 1, 3 do y = i end ", "\n", "-- do",
      "return x, y, ... ", "error('no') ", "(select)(1) ", "goto on ::on:: ", "end ", "'", "#",
      "repeat local b = 1 until b ", "function f(...) return ... end ", "z.z = 1 ", "do ")
  end
  return table.concat { some(4, piece) }
end

local function run_chunk(loaded, message)
  if not loaded then return message end
  return pcall(loaded, 7)
end

-- Binary chunks are refused.
function calls.load()
  if roll(5) == 1 then return try(load, pick(scalar(), nil, {}), some(3)) end
  local text, name, mode = chunk(), pick(nil, "=name", "@file", "text"), pick(nil, "t", "bt", "b")
  local globals = pick({ x = 1, error = error, select = select }, {}, nil, 5)
  return show(text, run_chunk(load(text, name, mode, globals)))
end

-- The reader is always called to its end, so its mistakes come before those of the text.
function calls.reader()
  local text, ending = chunk(), pick(nil, "", {}, error)
  if not load(text) then ending = nil end
  local letters = text:gmatch("..?")
  local function read() return letters() or ending == error and error("unread") or ending end
  return show(text, run_chunk(load(read, pick(nil, "=name"), "t", {})))
end

return function(emit)
  local names = {}
  for name in pairs(calls) do names[#names + 1] = name end
  table.sort(names)
  for _, name in ipairs(names) do
    for round = 1, 500 do emit(name .. " " .. round .. ": " .. calls[name]()) end
  end
end
