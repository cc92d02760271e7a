-- The annotations and the manual cover exactly what scripts see.
local check = require("check")
local case, equal = check.case, check.equal

local annotations, manual = host.read("addons/lua/evecs.d.lua"), host.read("docs/lua.md")

local function set_of(...)
  local set = {}
  for name in ... do set[name] = true end
  return set
end

-- The error for an unknown key lists the known ones.
local function keys_in_error(body)
  return set_of(select(2, pcall(body)):match("expected one of: (.*)"):gmatch("[%w_]+"))
end

local function fields_of(class)
  local parent, block = annotations:match("@class " .. class .. "%f[:\n]:? ?(%S*)(.-)\n\n")
  local fields = parent ~= "" and fields_of(parent) or {}
  for name in block:gmatch("@field ([%w_]+)") do fields[name] = true end
  return fields
end

local function covered(seen, class, owner, prefix)
  local annotated = fields_of(class)
  for name in annotations:gmatch("\nfunction " .. owner .. "([%w_]+)") do annotated[name] = true end
  equal(annotated, seen)
  for name in pairs(seen) do
    equal(manual:match("`" .. prefix .. "(" .. name .. ")%f[^%w_]"), name)
  end
end

case("functions", function()
  local seen = set_of(pairs(evecs))
  seen.storage = evecs.storage and true
  seen.test = true -- which only tests have
  covered(seen, "evecs", "evecs%.", "evecs%.")
end)

case("context", function(ctx)
  covered(keys_in_error(function() return ctx.zzzzzzzz end), "evecs.Context", "ctx:", "ctx[.:]")
end)

case("lists", function()
  evecs.component("Bag", "items: i32[]")
  local items = evecs.get(evecs.spawn { Bag = true }, "Bag").items
  covered(keys_in_error(function() return items.zzzzzzzz end), "evecs.List", "list:", "list:")
end)

case("options", function()
  local classes = {
    listen = "Listener", system = "System", setup = "Setup", start = "Start", migrate = "Migration",
  }
  for call, class in pairs(classes) do
    covered(keys_in_error(function() evecs[call] { zzzzzzzz = 1 } end), "evecs." .. class, "@", "")
  end
end)

case("tables that a call takes or gives", function()
  local wrong = { zzzzzzzz = 1 }
  local function inline(call)
    local line = annotations:match("({[^\n]*})[^{]-\nfunction evecs%." .. call .. "%(")
    return set_of(line:gmatch("([%w_]+):"))
  end
  equal(inline("component"), keys_in_error(function() evecs.component("A", "n: i32", wrong) end))
  equal(inline("tag"), keys_in_error(function() evecs.tag("A", wrong) end))
  equal(inline("link"), keys_in_error(function() evecs.link("a", wrong) end))
  equal(inline("each"), keys_in_error(function() evecs.each(wrong) end))
  equal(inline("clock"), set_of(pairs(evecs.clock())))
  covered(keys_in_error(function() evecs.schedule({}, wrong) end), "evecs.Timing", "@", "")
end)

case("methods of a test", function()
  local methods = host.read("addons/lua/tests.c"):match(" methods%[%] = (%b{})")
  equal(set_of(annotations:gmatch("\nfunction test:([%w_]+)")), set_of(methods:gmatch('"(.-)"')))
end)

case("outcomes", function()
  evecs.listen { match = "Hit", run = function(ctx) ctx:cancel("no") end }
  local outcome, seen = evecs.fire { Hit = true }, {}
  for name in pairs(fields_of("evecs.Outcome")) do seen[name] = outcome[name] ~= nil end
  covered(seen, "evecs.Outcome", "@", "")
end)
