file(GLOB sources CONFIGURE_DEPENDS *.c)
evecs_test(listeners ${sources} LINK evecs_test_support)

evecs_test(dispatch_property property/dispatch_test.c property/program.c property/choices.c
  property/engine.c property/observers.c property/model.c property/model_order.c
  LINK evecs_test_support)
evecs_test(queue_property property/queues_test.c LINK evecs_test_support)
evecs_test(mods_property property/mods_test.c LINK evecs_test_support)
evecs_test(timer_property property/timers_test.c LINK evecs_test_support)
evecs_thread_test(determinism threads/determinism.c)

# --wrap cannot reach into a shared library, so this test holds the engine's objects itself.
evecs_test(memory memory/memory_test.c $<TARGET_OBJECTS:evecs_core>
  $<TARGET_OBJECTS:evecs_archetype> $<TARGET_OBJECTS:evecs_listeners> LINK evecs_test_support)
target_link_options(test_memory PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)
