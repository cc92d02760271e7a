-- Every Lua mod of the property test. Its settings are an edition: see editions.h.
local settings = evecs.settings
local member, mark = settings.member, 100 * settings.author

-- These names are the mod's own, since none that it needs has them.
local function former(stem)
  return settings.renamed:find(stem) and stem .. settings.family or nil
end
local function own(stem) return stem .. settings.family .. (former(stem) and "New" or "") end
local Coin, Purse, Payment, Chosen = own("Coin"), own("Purse"), own("Payment"), own("Chosen")

if not settings.borrows then
  if not settings.gambles then evecs.component("Item", settings.item) end
  evecs.component("Critter", settings.critter)
end
if settings.starts then evecs.tag(own("Indexed"), { transient = true }) end
evecs.component("common:Mana", "points: i32, of: entity")
evecs.link("friend")
evecs.link("home", { cleanup = settings.homeless_go and "despawn_holder" or "remove_link" })
evecs.component(Coin, member .. ": " .. settings.number_type, { formerly = former("Coin") })
evecs.component(Purse, settings.keepsakes .. "cash: " .. Coin .. ", hoard: " .. Coin
  .. "[], badge: entity, trinket: Item", { formerly = former("Purse") })
evecs.component(Payment, "to: entity, coin: " .. Coin, { formerly = former("Payment") })
evecs.component(own("Pledge"), "coin: " .. Coin)
evecs.tag(Chosen)
evecs.link(own("site"), { cleanup = "despawn_holder", formerly = former("site") })

local function add_children(parent, first_mark)
  evecs.get(parent, "Loot").marks:append(mark + settings.flavour)
  local children = {}
  for i = 1, settings.children do
    children[i] = evecs.prefab { parent = parent, Mark = { mark = first_mark + i } }
  end
  return children[1]
end

local camp = evecs.lookup("Camp")
local beast = evecs.prefab {
  name = own("Beast"),
  formerly = former("Beast"),
  Loot = { marks = { math.random(1000) } },
}
local badge, site = add_children(beast, mark), add_children(camp, mark + 10)
evecs.set(beast, "friend", evecs.prefab { parent = badge, Mark = { mark = mark + 20 } })
local prefabs = { camp, beast }
for _, name in ipairs(settings.prefabs) do
  local prefab = evecs.lookup(name)
  if prefab then
    table.insert(prefabs, prefab)
    add_children(prefab, mark + 30)
    evecs.set(prefab, "Critter", { age = settings.flavour })
  end
end

-- What the ledger follows.

evecs.storage.diary = evecs.storage.diary or { count = 0, pages = {} }
local diary = evecs.storage.diary

-- The pages are keys, and lead back to the diary.
local function report(kind, player, amount)
  diary.count = diary.count + 1
  diary.pages[{ diary = diary, kind = kind }] = diary.count / 2
  if diary.count > 6 then diary.pages[next(diary.pages)] = nil end
  evecs.fire {
    target = player or evecs.lookup("ann"),
    Entry = { kind = kind, edition = settings.edition, amount = amount, stored = diary.count },
  }
end

local function open(player)
  if settings.starts then evecs.add(player, own("Indexed")) end
  if evecs.has(player, Purse) then return end
  local coins = math.random(50)
  evecs.set(player, Purse, { hoard = { { [member] = coins }, { [member] = 3 } }, badge = badge })
  evecs.add(player, Coin)
  report("opened", player)
  report("earned", player, coins + 3)
end

local function deposit(player, amount, place)
  open(player)
  local purse = evecs.get(player, Purse)
  local coin = ({ purse.cash, purse.hoard[1], evecs.get(player, Coin) })[place or math.random(3)]
  coin[member] = coin[member] + amount
end

local function earn(player, amount, place)
  deposit(player, amount, place)
  report("earned", player, amount)
end

local function any(entities) return entities[math.random(math.max(#entities, 1))] end

evecs.system {
  name = "trade",
  match = "Player",
  run = function(ctx)
    earn(ctx.entity, math.random(9))
    if math.random(3) > 1 then return end
    local amount = math.random(20)
    deposit(ctx.entity, -amount)
    evecs.send(Payment, { to = any(evecs.entities("Player")), coin = { [member] = amount } })
    report("sent", ctx.entity, amount)
  end,
}

evecs.system {
  name = own("settle"),
  every = settings.every,
  order = settings.order,
  run = function(ctx)
    local sum = 0
    for payment in ctx:read(Payment) do
      sum = sum + payment.coin[member]
      if evecs.alive(payment.to) then earn(payment.to, payment.coin[member]) end
    end
    report("settled", nil, sum)
  end,
}

evecs.system {
  name = "pledge",
  match = "Player",
  run = function(ctx)
    if math.random(3) > 1 then return end
    local amount = math.random(20)
    evecs.schedule({
      source = any(evecs.entities("Critter")),
      target = ctx.entity,
      [own("Pledge")] = { coin = { [member] = amount } },
    }, { after = 1 + amount % 6, key = "pledge" })
    report("pledged", ctx.entity, amount)
  end,
}

evecs.listen {
  name = "pay",
  match = own("Pledge"),
  run = function(ctx, pledge)
    report("paid", ctx.target, pledge.coin[member])
    earn(ctx.target, pledge.coin[member])
  end,
}

-- When it fails, it spawns only the first time, since each load tries it again.
evecs.setup {
  name = own("gift"),
  formerly = former("gift"),
  run = function()
    local ann, fails = evecs.lookup("ann"), settings.fault == "setup"
    if not (fails and evecs.has(ann, Chosen)) then
      evecs.spawn { name = "monument" .. settings.author, [own("site")] = site }
    end
    evecs.add(ann, Chosen)
    if fails then error("on purpose") end
    report("set_up")
    earn(ann, 100)
  end,
}

-- If the last migration is a general one that fails, what the others write has to be undone.
local doomed = settings.fault == "migration" and settings.migrations[#settings.migrations] == 0

for i = 1, #settings.migrations, 4 do
  local below, from, to, factor = table.unpack(settings.migrations, i, i + 3)
  local fails, calls = settings.fault == "migration" and i + 3 == #settings.migrations, 0
  from, to = settings.members[from + 1], settings.members[to + 1]

  local function move(coin)
    calls = calls + 1
    if fails and calls > 1 then error("on purpose") end
    local moved = (coin[from] or 0) * factor
    coin[from] = nil
    coin[to] = (coin[to] or 0) + moved
    return coin
  end

  local function reward()
    local bob = evecs.lookup("bob")
    if not doomed then
      report("migrated", nil, below)
      earn(bob, 1000, 1)
    elseif evecs.has(bob, Purse) then
      deposit(bob, 1000, 1)
    end
    if doomed then diary.count = -1 end
    if fails then error("on purpose") end
  end

  evecs.migrate {
    component = factor > 0 and Coin or nil,
    below = below .. ".0.0",
    run = factor > 0 and move or reward,
  }
end

-- What only a restart is compared in: orders, draws, prefabs and ids.

local function mix(into, number) into.hash = (into.hash * 31 + number) % 0x100000000 end

evecs.listen {
  name = "hear",
  match = "Hit",
  order = settings.order,
  after = settings.after ~= "" and settings.after .. ":hear" or nil,
  run = function(_, hit)
    mix(hit, mark + math.random(50))
    for page, half in pairs(diary.pages) do mix(hit, #page.kind + math.floor(2 * half)) end
  end,
}

evecs.listen {
  name = "edition" .. settings.edition,
  match = settings.hit,
  run = function(ctx, hit)
    for _, name in ipairs(evecs.components(ctx.target)) do mix(hit, #name + name:byte()) end
  end,
}

evecs.system {
  every = settings.every,
  offset = settings.every // 2,
  run = function(ctx)
    local trail = evecs.get(evecs.lookup("ann"), "Trail")
    for noise in ctx:read("Noise") do mix(trail, noise.hash) end
    for _, name in ipairs(settings.queues) do
      if evecs.lookup(name) then mix(trail, #ctx:read(name)) end
    end
  end,
}

local watched = { "Changed(Mark)|Changed(Player)", "Changed(" .. Coin .. ")", "Changed(Critter)" }
for _, match in ipairs(watched) do
  evecs.system {
    match = match,
    every = 2,
    run = function(ctx) mix(evecs.get(evecs.lookup("ann"), "Trail"), ctx.entity & 0xffff) end,
  }
end

if settings.starts then
  evecs.listen { match = "Added(Player)", run = function(ctx) open(ctx.target) end }
  evecs.system {
    phase = "start",
    run = function()
      for _, player in ipairs(evecs.entities("Player")) do open(player) end
      evecs.schedule({ target = evecs.lookup("bob"), Hit = true }, { every = 3, key = "beat" })
      evecs.listen {
        match = "Hit",
        entity = evecs.lookup("bob"),
        run = function(_, hit) mix(hit, mark + 1) end,
      }
    end,
  }
end

if settings.disables ~= "" then evecs.disable(settings.disables) end

evecs.system {
  name = "breed",
  every = 2,
  run = function()
    local critters = evecs.entities("Critter")
    if #critters > math.random(3) then return evecs.despawn(any(critters)) end
    local homes = { evecs.holders(any(prefabs), "parent"), prefabs, critters }
    evecs.spawn {
      prefab = any(prefabs),
      Critter = { loot = { { count = 1 }, { count = 1 } } },
      ["common:Mana"] = { of = any { evecs.lookup(Coin), any(any(homes)) } },
      home = any(any(homes)),
      friend = any(any(homes)),
    }
  end,
}

evecs.system {
  name = "age",
  match = "Critter",
  run = function(_, critter)
    critter.age = critter.age + 1
    local loot = critter.loot
    if #loot < 3 and math.random(4) == 1 then
      local own_items = not (settings.borrows or settings.gambles)
      local charmed = own_items and settings.item:find("charm: string")
      local charm = charmed and "no. " .. math.random(9) or nil
      loot:append { count = #loot, charm = charm }
    elseif #loot > 0 and math.random(2) == 1 then
      local item = any(loot)
      item.count = item.count + 1
    end
  end,
}

if settings.fault == "load" then
  diary.count = -1
  error("on purpose")
end
