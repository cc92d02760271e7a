evecs.listen {
  name = "motd",
  match = 'Command(name = "motd")',
  stage = "effect",
  handles = true,
  run = function(_, command)
    if command.rest ~= "" then evecs.storage.message = command.rest end
    print(evecs.storage.message or "no message yet")
  end,
}
