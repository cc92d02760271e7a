-- A handler for each command. Each tick types the same commands again.
local names, typed, by_hand = host.commands()
local handled, handlers = 0, {}

for _, name in ipairs(names) do
  local function run() handled = handled + 1 end
  if by_hand then
    handlers[name] = run
  else
    evecs.listen { match = ('Command(name = "%s")'):format(name), stage = "effect", run = run }
  end
end

if by_hand then
  evecs.listen {
    match = "Command",
    stage = "effect",
    run = function(ctx, command) handlers[command.name](ctx) end,
  }
end

evecs.system {
  run = function()
    local player, fire = evecs.find_entity("player"), evecs.fire
    for i = 1, #typed do fire { source = player, Command = { name = typed[i] } } end
    host.finish(handled)
    handled = 0
  end,
}
