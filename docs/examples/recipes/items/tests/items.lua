evecs.test("a stack knows its kind across a restart", function(t)
  evecs.fire { target = evecs.spawn {}, Stock = true }
  t:restart()
  assert(evecs.count("Item") == 0 and evecs.count("Stack(kind = Apple)") == 1)
  evecs.each("Stack", function(_, stack)
    print(stack.count, evecs.name(stack.kind), evecs.get(stack.kind, "Item").price)
  end)
end)
