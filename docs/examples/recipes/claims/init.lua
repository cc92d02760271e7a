evecs.component("Dig", "x: i32, y: i32")
evecs.component("Claim", "x: i32, y: i32")
evecs.tag("Plot")
evecs.link("owner", { cleanup = "despawn_holder" })

local function plot_name(at) return ("plot %d %d"):format(at.x // 16, at.y // 16) end

evecs.listen {
  name = "guard",
  match = "Dig|Claim",
  run = function(ctx, at)
    local plot = evecs.find_entity(plot_name(at))
    if plot and evecs.get(plot, "owner") ~= ctx.source then ctx:cancel("this land is claimed") end
  end,
}

evecs.listen {
  name = "claim",
  match = "Claim, source",
  stage = "effect",
  run = function(ctx, at)
    local name = plot_name(at)
    if evecs.find_entity(name) then return end
    evecs.spawn { name = name, Plot = true, owner = ctx.source }
  end,
}
