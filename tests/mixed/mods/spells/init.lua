-- Each edition has another layout of Mana. The last one fails to load.
local edition = host.edition()
local layouts = {
  [0] = "left: i32",
  "left: i32, runes: string[]",
  "left: i32, school: enum(fire, ice)",
}
evecs.component("Mana", layouts[edition] or "left: i32, lost: f32")
evecs.component("Echo", edition == 1 and "word: string, times: i32" or "word: string")
if edition ~= 2 then evecs.add(evecs.lookup("Wagon"), "Mana") end

local storage = evecs.storage
storage.casts = storage.casts or {}
local casts = storage.casts
local depth = 0

local deeds = {
  function(entity) evecs.set(entity, "Mana", { left = math.random(3) }) end,
  function(entity) evecs.remove(entity, "Burning") end,
  function(entity) evecs.add(entity, "Wet") end,
  function(entity)
    local bag = evecs.get(entity, "Bag")
    if bag and #bag.coins < 4 then bag.coins:append(math.random(3)) end
    local knot = evecs.get(entity, "Knot")
    if knot then knot.number = math.random(3) end
  end,
  function(entity)
    local mana = evecs.get(entity, "Mana")
    if mana and edition == 1 then mana.runes = { "ur", "is" } end
    if mana and edition == 2 then mana.school = "ice" end
  end,
  function(entity)
    local outcome = evecs.fire { target = entity, Hit = { amount = 3 }, Knot = { number = 2 } }
    host.mark(outcome.reason or "cast", outcome.ran)
  end,
  function(entity)
    local timing = { after = math.random(9), key = "echo" }
    evecs.schedule({ target = entity, Echo = { word = "again" } }, timing)
  end,
  function() evecs.send("Echo", { word = "far" }) end,
  host.meddle,
}

local function meddle(entity)
  if depth == 2 or math.random(4) > 1 or not evecs.alive(entity) then return end
  depth = depth + 1
  local done, why = pcall(deeds[math.random(#deeds)], entity)
  depth = depth - 1
  if not done then error(why, 0) end
end

local function on_event(ctx)
  host.mark("spell", ctx.target)
  if not ctx.dry_run then
    local slot = math.random(6)
    casts[slot] = { by = ctx.target, count = (casts[slot] and casts[slot].count or 0) + 1 }
    host.mark("casts", casts[slot].count)
  end
  meddle(ctx.target)
end

local function on_row(ctx)
  host.mark("spell row", ctx.entity)
  meddle(ctx.entity)
  if math.random(30) == 1 then ctx:stop() end
end

evecs.listen { name = "echo", match = "Echo(word = 'again')", run = on_event }
evecs.listen { name = "charged", match = "Entered, target.Mana, target.Health", run = on_event }
evecs.listen { name = "drained", match = "Leaving, target.Mana, !target.Burning", run = on_event }
evecs.listen { match = "Pay(sum >= 6)", stage = "effect", handles = true, run = on_event }
evecs.listen {
  name = "shield",
  match = "Hit, target.Mana(left > 0), ?Bag",
  run = function(ctx, hit, mana, bag)
    hit.amount, mana.left = hit.amount + 1, mana.left - 1
    if bag then bag.label = "charmed" end
    on_event(ctx)
    if math.random(20) == 1 then error("on purpose") end
  end,
}

local function ward(entity)
  evecs.listen { match = "Pay", entity = entity, order = 8, run = on_event }
end
evecs.listen {
  name = "ward",
  match = "Spawned, target.Warded",
  order = -8,
  run = function(ctx) ward(ctx.target) end,
}
evecs.start { name = "wards", match = "Warded", run = function(ctx) ward(ctx.entity) end }
evecs.setup { name = "shrine", run = function() evecs.spawn { Mana = { left = 9 } } end }

evecs.system { name = "study", match = "Changed(Mana)", run = on_row }
evecs.system { name = "appraise", match = "Changed(Bag), Changed(Health)", every = 2, run = on_row }
evecs.system {
  name = "listen",
  every = 3,
  run = function(ctx)
    for echo in ctx:read("Echo") do host.mark(echo.word) end
    host.mark("noises", #ctx:read("Noise"))
  end,
}

-- A mirror of Mana, in a variable that no rollback touches.
local mirror = {}
evecs.listen { match = "Leaving, target.Mana", run = function(ctx) mirror[ctx.target] = nil end }
evecs.listen {
  name = "sweep",
  match = "Restored",
  run = function()
    for entity in pairs(mirror) do
      if not evecs.has(entity, "Mana") then mirror[entity] = nil end
    end
  end,
}
evecs.system {
  name = "reflect",
  phase = "frame",
  run = function()
    if not host.mirrored() then return end
    evecs.each("Changed(Mana)", function(ctx, mana) mirror[ctx.entity] = mana.left end)
    local extra = 0
    for entity in pairs(mirror) do extra = extra + (entity == evecs.world and 0 or 1) end
    evecs.each("Mana", function(ctx, mana)
      assert(mirror[ctx.entity] == mana.left, "the mirror is stale")
      extra = extra - 1
    end)
    assert(extra == 0, "the mirror has entities that are gone")
  end,
}

assert(layouts[edition], "on purpose")
