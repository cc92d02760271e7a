-- Each tick ends one batch of events and starts the next, by hand or by scheduling them.
local job, batch = evecs.settings.job, 1000

evecs.component("Hurt", "amount: i32")

local targets, spawned, sum = {}, {}, 0

evecs.listen { match = "Hurt", run = function(_, hurt) sum = sum + hurt.amount end }

local jobs = {}

jobs["by-hand"] = function(i)
  if spawned[i] then
    evecs.fire { target = targets[i], Hurt = { amount = i } }
    evecs.despawn(spawned[i])
  end
  spawned[i] = evecs.spawn { target = targets[i], Hurt = { amount = i } }
end

function jobs.evecs(i)
  evecs.schedule({ target = targets[i], Hurt = { amount = i } }, { after = 1 })
end

function jobs.keyed(i)
  evecs.schedule({ target = targets[i], Hurt = { amount = i } }, { after = 1, key = "burn" })
end

-- Over the first thousand ticks, a million that no round reaches.
local hoarded = 0

function jobs.hoard()
  hoarded = hoarded + 1
  evecs.schedule({ Hurt = true }, { after = 1000000000 + 7 * hoarded })
end

local function run()
  local work = hoarded < batch * batch and jobs[job]
  for i = 1, work and batch or 0 do work(i) end
  host.finish(sum)
  sum = 0
end

evecs.system { phase = "setup", run = function()
  for i = 1, batch do targets[i] = evecs.spawn {} end
  run()
end }
evecs.system { run = run }
