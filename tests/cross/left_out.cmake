# What `./dev cross` leaves out, and why: whole programs, files of tests, and tests as SUITE/NAME,
# where the start of a name is enough.

# They fork, or look inside the C library's allocator.
set(left_out_programs promises allocator lua_allocator)

# Their size or their many rounds take too long in an emulator.
set(left_out_tests
  changed/readers_get_what_a_model_says damage/by_truncation limits/honest_work_on_a_million
  limits/of_an_entity_in_a_save links/a_hierarchy_can_be_a_million native/after_a_thousand
  order/five_hundred order/the_number_of_mods relations/after_any_changes seats/any_history
  running_on/from_a_load seats/mods_that_keep_moving storage/may_take_more)
set(with_fewer_seeds dispatch_property mixed)

if(WIN32 OR EMSCRIPTEN)
  # Signals, locks and pipes as POSIX has them. tests/platforms covers saves on every system.
  set(left_out_files replacing_test.c)
  list(APPEND left_out_tests limits/of_a_pipe)
endif()

if(EMSCRIPTEN)
  # They need threads. Tests that need a native mod skip themselves.
  list(APPEND left_out_programs determinism background)
  # They redirect a standard stream.
  list(APPEND left_out_tests errors/the_default_handler host/printed_text)
  # It needs a pointer to differ in size from an int.
  list(APPEND left_out_tests reentry/an_any_of_field_of_the_wrong_size)
  # Emscripten has no locks, sizes of 32 bits, and times in whole seconds.
  list(APPEND left_out_tests files/a_save_that_finds_another limits/of_a_save watch/polling)
endif()

if(WIN32)
  # They make symbolic links.
  list(APPEND left_out_programs format_1)
  list(APPEND left_out_tests files/require_stays_in packs/mods_are_found_in_wrappers
    reading/stays_inside watch/tests_hidden_files)
  # It leaves a file open, which then cannot be removed.
  list(APPEND left_out_tests host/printed_text)
  # Thousands of calls on files, each of which wine passes to another process.
  list(APPEND left_out_tests mods/reloads_keep_one_listener watch/polling_sees_code_at_once)
endif()
