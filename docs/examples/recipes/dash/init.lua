evecs.tag("Dash")
evecs.component("Winded", "ready_at: i64")

evecs.listen {
  name = "wait",
  match = "Dash, source.Winded",
  run = function(ctx, _, winded)
    local left = winded.ready_at - evecs.tick()
    if left > 0 then ctx:cancel(("wait %d ticks"):format(left)) end
  end,
}

evecs.listen {
  name = "tire",
  match = "Dash, source",
  stage = "effect",
  run = function(ctx) evecs.set(ctx.source, "Winded", { ready_at = evecs.tick() + 20 }) end,
}
