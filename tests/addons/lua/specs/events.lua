local check = require("check")
local case, equal, fails = check.case, check.equal, check.fails

evecs.component("Health", "points: i32, scars: string[]")
evecs.component("Bonus", "amount: i32")
evecs.link("weapon")
evecs.tag("Critical")
evecs.tag("Sharp")

local kinds = 0

-- A new kind of event, and a function that listens to it.
local function new_kind()
  kinds = kinds + 1
  local kind = "Kind" .. kinds
  evecs.component(kind, "amount: i32, text: string, drops: string[]")
  return kind, function(listener)
    listener.match = kind .. (listener.match and ", " .. listener.match or "")
    return evecs.listen(listener)
  end
end

local function noting(log, word, listener)
  listener.run = function() log[#log + 1] = word end
  return listener
end

case("listeners run by stage, order and name", function()
  local kind, listen = new_kind()
  local log = {}
  listen(noting(log, "monitor", { stage = "monitor" }))
  listen(noting(log, "effect", { stage = "effect" }))
  listen(noting(log, "c", { name = "c", after = { "m:b" } }))
  listen(noting(log, "b", { name = "b" }))
  listen(noting(log, "a", { order = -1 }))
  listen(noting(log, "d", { order = 1, before = "c" }))
  equal(evecs.fire { [kind] = true }.ran, 6)
  equal(log, { "a", "b", "d", "c", "effect", "monitor" })
  fails(function() listen(noting(log, "", { before = "b", after = "c" })) end, "m:b", "m:c")
end)

case("a value term is judged at its listener's turn", function()
  local log = {}
  evecs.component("Order", "name: string, count: i32")
  evecs.listen { match = [[Order(name = "h")]], run = function(_, order) order.name = "home" end }
  evecs.listen(noting(log, "home", { match = [[Order(name = "home")]] }))
  evecs.listen(noting(log, "weak", { match = "Order(count > 1), target.Health(points < 10)" }))
  local weak = evecs.spawn { Health = { points = 9 } }
  evecs.fire { Order = { name = "h" } }
  evecs.fire { Order = { name = "away", count = 2 }, target = weak }
  evecs.get(weak, "Health").points = 10
  evecs.fire { Order = { name = "away", count = 2 }, target = weak }
  equal(log, { "home", "weak" })

  evecs.component("Age", "years: u8")
  for years = 1, 5 do evecs.spawn { Age = { years = years } } end
  equal(evecs.count("Age(years >= 4)"), 2)
  evecs.each("Age(years = 3)", function(_, age) age.years = age.years * 10 end)
  equal(evecs.count("Age(years = 30)"), 1)
  fails(function() evecs.count("Age(yaers = 1)") end, "yaers", "years")
end)

case("an original is as it was fired or replaced, and read-only", function()
  local kind, listen = new_kind()
  local seen = {}
  listen { run = function(_, event) event.amount, event.drops[1] = 2, "b" end }
  listen { match = ("Original(%s)"):format(kind), run = function(_, event, original)
    seen = { event.amount, original.amount, original.drops[1] }
    fails(function() original.amount = 5 end, "an Original is read-only")
    fails(function() original.drops[1] = "c" end, "an Original is read-only")
    fails(function() original.drops:append("c") end, "an Original is read-only")
  end }
  for _, dry_run in ipairs { false, true } do
    evecs.fire { [kind] = { amount = 1, drops = { "a" } }, dry_run = dry_run }
    equal(seen, { 2, 1, "a" })
  end

  evecs.component("Level", "number: i32")
  evecs.listen { match = "Set(Level), Original(Level)", run = function(_, _, old)
    seen = old.number
  end }
  evecs.set(evecs.spawn { Level = { number = 3 } }, "Level", { number = 4 })
  equal(seen, 3)
end)

case("a request needs a handler", function()
  evecs.component("Pay", "amount: i32", { request = true })
  evecs.tag("Ask", { request = true })
  for _, request in ipairs { "Pay", "Ask" } do
    equal(evecs.fire { [request] = true }.reason, "nobody handles " .. request)
    evecs.listen { match = request, stage = "effect", run = function() end }
    equal(evecs.fire { [request] = true }.cancelled, false)
  end
end)

case("wrong options are named", function()
  fails(function() evecs.listen { mtach = "", run = print } end, "'mtach'", "'match'")
  fails(function() evecs.listen { stage = "efect", run = print } end, "'efect'", "'effect'")
  fails(function() evecs.listen { match = "Helth", run = print } end, "Helth", "Health")
  fails(function() evecs.listen { order = 1.5, run = print } end, "'order' must be a whole")
  fails(function() evecs.listen { order = 1 << 31, run = print } end, "to 2147483647")
  fails(function() evecs.listen { after = { 1 }, run = print } end, "a name in 'after'")
  fails(function() evecs.listen { after = { mod = "x" }, run = print } end, "a name in 'after'")
  fails(function() evecs.listen { match = 1, run = print } end, "'match' must be a string")
  fails(function() evecs.listen {} end, "'run' is missing")
  fails(function() evecs.system { every = 0, run = print } end, "'every'")
  fails(function() evecs.setup { every = 2, run = print } end, "unknown option 'every'")
  fails(function() evecs.fire { dryrun = true } end, "'dryrun'", "'dry_run'")
  fails(function() evecs.fire { traget = 1 } end, "traget", "'target'")
end)

case("a call in the wrong form is shown the right one", function()
  fails(function() evecs.listen("Bonus", print) end, "one table", "evecs.listen { match")
  fails(function() evecs.fire("Bonus", { amount = 1 }) end, "one table", "evecs.fire { target")
  for _, name in ipairs { "listen", "system", "setup", "fire", "spawn", "prefab" } do
    fails(function() evecs[name](evecs, {}) end, "takes a dot", "evecs." .. name .. " {")
  end
  fails(function() evecs.component("Spot", { x = "f32" }) end, '"x: f32, y: f32"')
  fails(function() evecs.component("Spot") end, "evecs.tag")
  fails(function() evecs.fire { target = "ann" } end, "evecs.lookup")
  fails(function() evecs.get("ann", "Health") end, "evecs.lookup")
  fails(function() evecs.fire { Bonus = { amount = 17 / 2 } } end, "not 8.5; divide with //")
end)

case("a name that is near none is answered with as many as fit", function()
  fails(function() return evecs.zzzzzz end, "expected one of: add, ", ", listen, ")
  local members = {}
  for i = 1, 200 do members[i] = "member" .. i .. ": i32" end
  evecs.component("Wide", table.concat(members, ", "))
  fails(function() evecs.fire { Wide = { zzzzzz = 1 } } end, "of: member1, member2, ", ", ...")
end)

case("a listener's usual mistakes are explained", function()
  local kind, listen = new_kind()
  local bob = evecs.spawn { Sharp = true }
  listen { run = function(ctx, event)
    fails(function() return ctx.entity end, "use ctx.target")
    fails(function() ctx.amount = 1 end, "function(ctx, damage)")
    fails(function() event.drops:remove(1) end, "table.remove(list")
    evecs.each("Sharp", function(row) equal(row.entity, bob) end)
  end }
  local outcome = evecs.fire { target = bob, [kind] = true }
  equal({ outcome.ran, outcome.failed }, { 1, false })
  evecs.despawn(bob)
end)

case("an outcome prints its verdict", function()
  local kind, listen = new_kind()
  equal(tostring(evecs.fire { [kind] = true }), "not cancelled; listeners run: 0")
  listen { name = "tardy", run = function(ctx) ctx:cancel("too late") end }
  equal(tostring(evecs.fire { [kind] = true }), "cancelled by m:tardy: too late")
end)

case("the outcome holds what listeners edited, attached and removed", function()
  local kind, listen = new_kind()
  local ann, bob, sword = evecs.spawn(), evecs.spawn(), evecs.spawn { Sharp = true }
  listen { match = "weapon.Sharp, Critical", run = function(ctx, event)
    equal({ ctx.source, ctx.target, evecs.get(ctx.event, "weapon") }, { ann, bob, sword })
    event.amount, event.text = event.amount + 1, event.text .. ", and more"
    event.drops:append("gem")
    evecs.set(ctx.event, "Bonus", { amount = 2 })
    evecs.set(ctx.event, "target", ann)
    evecs.remove(ctx.event, "Critical")
  end }
  listen { match = "Bonus", run = function(_, event) table.insert(event.drops, "coin") end }
  local outcome = evecs.fire {
    source = ann, target = bob, weapon = sword, Critical = true,
    [kind] = { amount = 1, text = "hi", drops = { "bone" } },
  }
  for _ = 1, 3 do evecs.fire { weapon = evecs.spawn(), [kind] = true, Bonus = true } end
  collectgarbage()
  equal(outcome[kind], { amount = 2, text = "hi, and more", drops = { "bone", "gem", "coin" } })
  equal({ outcome.Bonus, outcome.source, outcome.target }, { { amount = 2 }, ann, ann })
  equal({ outcome.weapon, outcome.ran }, { sword, 2 })
  equal({ outcome.cancelled, outcome.failed, outcome.participant_gone }, { false, false, false })
  equal(evecs.fire { Sharp = true }.Sharp, true)
  equal({ outcome.Critical, outcome.reason, outcome.cancelled_by }, {})
  fails(function() return outcome.canceled end, "'canceled'", "'cancelled'")
  fails(function() return outcome.Bonus.amuont end, "'amuont'", "'amount'")
end)

case("an event can have many components", function()
  local event = {}
  for i = 1, 40 do event[new_kind()] = { amount = i, text = ("x"):rep(100) } end
  local outcome = evecs.fire(event)
  for kind, value in pairs(event) do equal(outcome[kind].amount, value.amount) end
end)

case("cancelling names who and why, and can be lifted", function()
  local kind, listen = new_kind()
  local log = {}
  listen { name = "veto", run = function(ctx) ctx:cancel("no") end }
  listen(noting(log, "edit", {}))
  listen(noting(log, "cancelled", { hears = "cancelled", stage = "effect" }))
  listen(noting(log, "uncancelled", { hears = "uncancelled", stage = "monitor" }))
  listen { hears = "all", match = "Critical", run = function(ctx)
    equal({ ctx.cancelled, ctx.reason, ctx.cancelled_by }, { true, "no", "m:veto" })
    ctx:uncancel()
  end }
  local outcome = evecs.fire { [kind] = true }
  equal({ outcome.cancelled, outcome.reason, outcome.cancelled_by }, { true, "no", "m:veto" })
  equal(evecs.fire { [kind] = true, Critical = true }.cancelled, false)
  equal(log, { "cancelled", "uncancelled" })
end)

case("after the edit stage an event is read-only", function()
  local kind, listen = new_kind()
  listen { stage = "effect", match = "target.Health", run = function(ctx, event, health)
    equal(event.amount, 1)
    fails(function() event.amount = 2 end, "cannot change " .. kind .. ".amount", "read-only")
    fails(function() evecs.get(ctx.event, kind).amount = 2 end, "read-only")
    fails(function() event.text = "x" end, "read-only")
    fails(function() event.drops:append("x") end, "read-only")
    fails(function() evecs.add(ctx.event, "Critical") end, "edit stage")
    fails(function() ctx:cancel("late") end, "edit")
    fails(function() ctx.cancel("late") end, "with a colon")
    fails(function() ctx.target = nil end, "ctx")
    fails(function() return ctx.traget end, "'traget'", "'target'")
    fails(function() ctx:read(kind) end, "evecs.peek")
    health.points = 5
    health.scars:append("cut")
  end }
  local target = evecs.spawn { Health = true }
  equal(evecs.fire { target = target, [kind] = { amount = 1 } }[kind].amount, 1)
  equal(evecs.copy(evecs.get(target, "Health")), { points = 5, scars = { "cut" } })
end)

case("a dry run changes the event and nothing else", function()
  local kind, listen = new_kind()
  local target, log = evecs.spawn { Health = true }, {}
  local outer = evecs.get(target, "Health")
  listen { match = "target.Health", run = function(ctx, event, health)
    event.amount, event.text = 9, tostring(ctx.dry_run)
    health.points, outer.points = 1, 2
    health.scars[1], health.scars[2] = "a", nil
    evecs.each("Health", function(_, any) any.points = 3 end)
    equal({ evecs.spawn(), evecs.listen { run = print }, evecs.prefab {} }, {})
    evecs.send(kind)
    evecs.despawn(ctx.target)
  end }
  listen(noting(log, "effect", { stage = "effect" }))
  local outcome = evecs.fire { target = target, [kind] = true, dry_run = true }
  equal({ outcome[kind].amount, outcome[kind].text, log, #evecs.peek(kind) }, { 9, "true", {}, 0 })
  equal(evecs.copy(evecs.get(target, "Health")), { points = 0, scars = {} })
end)

case("a dry run changes nothing through evecs.get, or through a value that it is given", function()
  local kind, listen = new_kind()
  local inner, listen_inner = new_kind()
  local target = evecs.spawn { Health = { points = 5, scars = { "cut" } }, [kind] = { amount = 3 } }
  local function harm()
    local health = evecs.get(target, "Health")
    health.points, health.scars[1] = 0, "gash"
    health.scars[2] = "burn"
  end
  listen_inner { run = harm }
  listen { run = function(_, event)
    event.amount, event.text = event.amount * 2, "edited"
    harm()
    evecs.each("Health", harm)
    equal(evecs.fire { [inner] = true }.ran, 1)
  end }
  local outcome = evecs.fire { [kind] = evecs.get(target, kind), dry_run = true }
  equal({ outcome.failed, outcome[kind].amount }, { false, 6 })
  equal(evecs.copy(evecs.get(target, "Health")), { points = 5, scars = { "cut" } })
  equal(evecs.copy(evecs.get(target, kind)), { amount = 3, text = "", drops = {} })
end)

case("a failed listener is named, and cancels only if it asked to", function()
  local kind, listen = new_kind()
  local seen
  listen { name = "broken", run = function() error("oops") end }
  listen { run = function(ctx) seen = ctx.failed end }
  local outcome = evecs.fire { [kind] = true }
  equal(host.take_error("oops"), "m:broken")
  equal({ outcome.failed, outcome.cancelled, seen }, { true, false, true })
  evecs.unregister("broken")
  listen { name = "guard", cancel_on_failure = true, run = function() error {} end }
  equal(evecs.fire { [kind] = true }.cancelled_by, "m:guard")
  host.take_error("m/init.lua:")
end)

case("a bound listener hears its entity alone, and goes with it", function()
  local kind, listen = new_kind()
  local ann, bob, log = evecs.spawn(), evecs.spawn(), {}
  listen(noting(log, "at ann", { entity = ann }))
  listen(noting(log, "by ann", { entity = ann, role = "source", name = "bound" }))
  evecs.fire { source = bob, target = ann, [kind] = true }
  evecs.fire { source = ann, target = bob, [kind] = true }
  equal(log, { "at ann", "by ann" })
  evecs.despawn(ann)
  fails(function() evecs.unregister("bound") end, "unknown listener or system 'bound'")
  fails(function() evecs.fire { target = ann, [kind] = true } end, "target")
end)

case("lifecycle events arrive with values intact", function()
  local log, rules = {}, {}
  local notices = { "Spawned", "Added(Bonus)", "Set(Bonus)", "Despawning", "Removing(Bonus)" }
  for i, kind in ipairs(notices) do
    rules[i] = evecs.listen { match = kind .. ", target.Bonus", run = function(_, _, bonus)
      log[kind] = bonus.amount
    end }
  end
  local entity = evecs.spawn { Bonus = { amount = 1 } }
  evecs.set(entity, "Bonus", { amount = 2 })
  evecs.despawn(entity)
  equal(log, {
    Spawned = 1, ["Added(Bonus)"] = 1, ["Set(Bonus)"] = 2, Despawning = 2, ["Removing(Bonus)"] = 2,
  })
  for _, rule in ipairs(rules) do evecs.unregister(rule) end
end)

case("explain says why, and disable switches off", function()
  local kind, listen = new_kind()
  listen { name = "soak", match = "target.Health", run = function() end }
  local function about_soak(target)
    for _, about in ipairs(evecs.explain { target = target, [kind] = true }) do
      if about.listener == "m:soak" then return { about.runs, about.text:match("^%S+") } end
    end
  end
  local target = evecs.spawn { Health = true }
  equal({ about_soak(target), about_soak(nil) }, { { true, "runs" }, { false, "target.Health" } })
  evecs.disable("m:soak")
  equal(about_soak(target), { false, "disabled" })
  evecs.enable("soak")
  equal(evecs.fire { target = target, [kind] = true }.ran, 1)
end)

case("an endless chain of fires ends with one error", function()
  local kind, listen = new_kind()
  local depth = 0
  listen { run = function()
    depth = depth + 1
    coroutine.wrap(evecs.fire) { [kind] = true }
  end }
  evecs.fire { [kind] = true }
  host.take_error(kind, true)
  equal(depth, 64)
end)

case("the firer is told of a participant that went", function()
  local kind, listen = new_kind()
  listen { run = function(ctx) evecs.despawn(ctx.target) end }
  equal(evecs.fire { target = evecs.spawn(), [kind] = true }.participant_gone, true)
end)

case("queued events are read once, and are read-only", function(ctx)
  local kind = new_kind()
  evecs.send(kind, { amount = 1, drops = { "a" } })
  evecs.send(kind, evecs.peek(kind)[1])
  evecs.send("Sharp")
  local events, amounts = ctx:read(kind), {}
  for event in events do
    for _ = 1, 100 do evecs.send(kind, { amount = 5 }) end
    amounts[#amounts + 1] = event.amount .. event.drops[1]
    fails(function() event.amount = 2 end, "a queued event is read-only")
    fails(function() event.drops[1] = "b" end, "a queued event is read-only")
  end
  equal({ amounts, #events, events.missed, events[3] }, { { "1a", "1a" }, 2, 0 })
  equal({ #ctx:read(kind), #ctx:read(kind), #evecs.peek(kind) }, { 200, 0, 202 })
  equal(ctx:read("Sharp")[1], true)
  fails(function() evecs.peek("Spawned") end, "never queued")
end)

local kept = {}

case("a handle kept past its listener fails, in the next call too", function(ctx)
  local kind, listen = new_kind()
  local earlier
  listen { run = function(inner, event)
    if earlier then fails(function() return earlier.amount end, "kept past its callback") end
    earlier = event
    kept = { ctx = inner, event = event, drops = event.drops, got = evecs.get(inner.event, kind) }
    kept.thread = coroutine.wrap(function()
      coroutine.yield()
      return event.amount
    end)
    kept.thread()
    equal(ctx.event, nil)
  end }
  for _ = 1, 2 do evecs.fire { [kind] = { drops = { "a" } } } end
  kept.events, kept.kind = evecs.peek(kind), kind
end)

case("and wherever it has escaped to", function()
  for _, use in ipairs {
    function() return kept.event.amount end,
    function() kept.event.amount = 1 end,
    function() return kept.got.text end,
    function() return #kept.drops end,
    function() return kept.ctx.target end,
    function() return kept.events[1] end,
    function() evecs.send(kept.kind, kept.event) end,
    function() evecs.copy(kept.drops) end,
    function() kept.thread() end,
  } do
    fails(use, "kept past its callback")
  end
  local row
  evecs.each("Health", function(_, health)
    if row then fails(function() return row.points end, "kept past its callback") end
    row = health
  end)
end)
