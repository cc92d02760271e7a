evecs.component("Chat", "text: string")
evecs.component("Command", "name: string, rest: string", { request = true })

evecs.listen {
  name = "parse",
  match = "Chat",
  stage = "effect",
  run = function(ctx, chat)
    local name, rest = chat.text:match("^/(%S+)%s*(.*)")
    if not name then return end
    local outcome = evecs.fire { source = ctx.source, Command = { name = name, rest = rest } }
    if outcome.cancelled_by == "evecs:requests" then
      print("unknown command /" .. name)
    elseif outcome.cancelled then
      print(outcome.reason)
    end
  end,
}
