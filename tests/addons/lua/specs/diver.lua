-- The mods a, b and c, which recurse without end in every way that uses the C stack.
if evecs.mod == "a" then evecs.component("Dive", "way: i32, mod: string") end

-- Lua counts the C calls of a coroutine that is being closed from where it was last resumed.
local waiting, closer = {}, nil
local function close_with(f)
  closer = f
  assert(coroutine.close(table.remove(waiting)))
end

-- Each calls f from C.
local ways = {
  function(f) string.gsub("x", ".", f) end,
  function(f) table.sort({ 1, 2 }, f) end,
  function(f) assert(load(f)) end,
  function(f) assert(pcall(assert(load("(...)()")), f)) end,
  function(f) assert(xpcall(f, tostring)) end,
  function(f) print(setmetatable({}, { __tostring = f })) end,
  function(f) string.format("%s", setmetatable({}, { __tostring = f })) end,
  function(f) table.concat(setmetatable({}, { __index = f }), "", 1, 1) end,
  function(f) pairs(setmetatable({}, { __pairs = f })) end,
  function(f) coroutine.wrap(f)() end,
  function(f) evecs.each("Hit", f) end,
  close_with,
}

local function deep(way, levels, bottom)
  if levels == 0 then return bottom() end
  ways[way](function() deep(way, levels - 1, bottom) end)
end

local function fire_at_next_mod(way)
  local mod = ({ a = "b", b = "c", c = "a" })[evecs.mod]
  local outcome = coroutine.wrap(evecs.fire) { Dive = { way = way, mod = mod } }
  assert(not (outcome.failed or outcome.cancelled), "stack overflow, or a fire nested too deep")
end

-- At each of these, Lua's own count of C calls starts again.
local restarts = {
  function(_, again) coroutine.wrap(evecs.each)("Hit", again) end,
  function(_, again) close_with(again) end,
  fire_at_next_mod,
}

local function dive(way, restart)
  local function again() deep(way, 30, function() restart(way, again) end) end
  again()
end

evecs.listen {
  match = "Dive",
  run = function(_, event)
    if event.mod == evecs.mod then dive(event.way, fire_at_next_mod) end
  end,
}

evecs.start {
  run = function()
    for i = 1, 12000 do
      waiting[i] = coroutine.create(function()
        local _ <close> = setmetatable({}, { __close = function() closer() end })
        coroutine.yield()
      end)
      coroutine.resume(waiting[i])
    end
  end,
}

evecs.system {
  run = function()
    if evecs.mod ~= "a" then return end
    evecs.spawn { Hit = true }
    local ended = 0
    for way = 1, #ways do
      for _, restart in ipairs(restarts) do
        if select(2, pcall(dive, way, restart)):find("stack overflow") then ended = ended + 1 end
      end
    end
    print(ended .. " dives ended")
  end,
}
