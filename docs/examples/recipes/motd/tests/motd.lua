local function say(text) evecs.fire { Chat = { text = text } } end

evecs.test("a command answers, and keeps its message across a restart", function(t)
  say("/motd")
  say("/motd mind the lava")
  t:restart()
  say("/motd")
  say("hello")
  say("/mtod")
  evecs.listen { match = "Command", run = function(ctx) ctx:cancel("you are muted") end }
  say("/motd")
end)
