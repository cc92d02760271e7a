-- One call of the API, `count` times a round. Our binding and the bare one both run this file.
local input = host.input()
local ids, passes = input.ids, input.count // #input.ids
local get, set, fire = evecs.get, evecs.set, evecs.fire

local calls = {}

function calls.get()
  local sum = 0
  for i = 1, #ids do sum = sum + get(ids[i], "Point").x end
  return sum
end

function calls.set()
  for i = 1, #ids do set(ids[i], "Point", { x = i, y = 1 }) end
  return get(ids[#ids], "Point").y * #ids
end

function calls.fire()
  local sum = 0
  for i = 1, #ids do sum = sum + fire { target = ids[i], Hit = { amount = 1 } }.Hit.amount end
  return sum
end

function calls.cancel()
  local sum = 0
  for i = 1, #ids do
    if fire { target = ids[i], Heal = { amount = 1 } }.cancelled then sum = sum + 1 end
  end
  return sum
end

function calls.nested()
  local body, sum = get(ids[#ids], "Body"), 0
  for _ = 1, #ids do sum = sum + body.at.x end
  return sum
end

evecs.listen {
  match = "Hit, target.Point",
  run = function(_, hit, point) hit.amount = hit.amount + point.x end,
}
evecs.listen { match = "Heal", run = function(ctx) ctx:cancel("the target is cursed") end }

-- The host fires these.
evecs.listen {
  match = "Probe, target.Body",
  run = function(_, probe, body) probe.amount = body.at.x end,
}

evecs.system {
  run = function()
    local call, sum = calls[input.call], 0
    for _ = 1, passes do sum = sum + call() end
    host.finish(sum)
  end,
}
