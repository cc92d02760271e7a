-- Fills its memory, frees a little more on each tick, and then uses much of the API.
evecs.component("Note", "text: string, words: string[]")
evecs.listen { match = "Note", run = function(_, note) note.words:append(note.text .. "!") end }

local ballast, complete = nil, false

local function fill()
  while true do ballast = { ballast } end
end

local function work(tick)
  local text = ("word "):rep(120)
  local entity = evecs.spawn { Note = { text = text, words = { text } } }
  evecs.component("Made" .. tick % 8, "text: string", { default = { text = text } })
  evecs.unregister(evecs.listen { match = "Note", after = { "a", "b" }, run = function() end })
  local outcome = evecs.fire { target = entity, Note = evecs.get(entity, "Note") }
  local explained = evecs.explain { Note = true }
  evecs.each((" "):rep(tick % 8) .. "Note", function(ctx, note)
    note.text = tostring(note):gsub("%w+", "%0"):sub(1, 50)
    evecs.despawn(ctx.entity)
  end)
  return #outcome.Note.words == 2 and explained[1].runs and require("part")
end

evecs.setup { run = function() pcall(fill) end }

evecs.system {
  run = function()
    ballast = ballast and ballast[1]
    if work(evecs.tick()) and not complete then
      print("complete")
      complete = true
    end
  end,
}
