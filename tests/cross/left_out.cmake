# What `./dev cross` leaves out, and why: whole programs, files of tests, and tests as SUITE/NAME,
# where the start of a name is enough.

# They fork, or look inside the C library's allocator.
set(left_out_programs promises allocator lua_allocator)

# They show how the work grows, which takes too long in an emulator.
set(left_out_tests limits/honest_work_on_a_million links/a_hierarchy_can_be_a_million
  seats/mods_that_keep_moving order/the_number_of_mods)
set(with_fewer_seeds dispatch_property)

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
endif()

if(WIN32)
  # They make symbolic links.
  list(APPEND left_out_programs format_1)
  list(APPEND left_out_tests files/require_stays_in packs/mods_are_found_in_wrappers
    reading/stays_inside watch/tests_hidden_files)
  # Thousands of calls on files, each of which wine passes to another process.
  list(APPEND left_out_tests damage/by_truncation mods/reloads_keep_one_listener
    native/after_a_thousand order/five_hundred seats/any_history relations/after_any_changes
    watch/polling_sees_code_at_once)
endif()
