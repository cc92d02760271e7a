file(GLOB sources CONFIGURE_DEPENDS *.c)
evecs_test(listeners ${sources} LINK evecs_test_support)

evecs_test(dispatch_property property/dispatch_test.c property/program.c property/choices.c
  property/engine.c property/observers.c property/model.c property/model_order.c
  LINK evecs_test_support)
evecs_test(queue_property property/queues_test.c LINK evecs_test_support)
evecs_test(mods_property property/mods_test.c LINK evecs_test_support)
evecs_test(timer_property property/timers_test.c LINK evecs_test_support)
evecs_test(crossing_property property/crossings_test.c LINK evecs_test_support)
evecs_test(copy_property property/copies_test.c LINK evecs_test_support)
evecs_test(trace_property property/traces_test.c LINK evecs_test_support)
evecs_thread_test(determinism threads/determinism.c)

evecs_test(memory memory/memory_test.c LINK evecs_test_support)
evecs_plain_test(allocator memory/allocator.c)
if(EVECS_SANITIZE MATCHES "address|thread")
  target_compile_definitions(test_allocator PRIVATE SANITIZER_OWNS_MALLOC)
endif()
