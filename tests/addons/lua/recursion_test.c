// Endless recursion is an error, by whatever way it goes, on a thread with a modest stack.
#include "scripts.h"

#include <pthread.h>

// The default limit is four times as high under AddressSanitizer.
#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
enum { MODEST = 3 << 20 };
#else
enum { MODEST = 1 << 20 };
#endif

static void *step_once(void *unused) {
    evecs_step(world, 1);
    return unused;
}

static void step_on_stack_of(size_t bytes) {
#ifdef __EMSCRIPTEN__
    (void)bytes, step_once(NULL);
#else
    pthread_attr_t attributes;
    pthread_t thread;
    expect(pthread_attr_init(&attributes) == 0 &&
           pthread_attr_setstacksize(&attributes, bytes) == 0 &&
           pthread_create(&thread, &attributes, step_once, NULL) == 0 &&
           pthread_join(thread, NULL) == 0 && pthread_attr_destroy(&attributes) == 0);
#endif
}

static void dive_on_stack_of(size_t bytes, size_t limit) {
    static const char *const names[] = {"a", "b", "c"};
    for (size_t i = 0; i < COUNT(names); i++) {
        put_lua(names[i], "", "");
        put_copy(text_of("mods/%s/init.lua", names[i]), "tests/addons/lua/specs/diver.lua");
    }
    open_lua(&(evecs_lua_desc){.stack_limit = limit});
    expect_ok(load_mods());
    step_on_stack_of(bytes);
    expect_error(EVECS_FAILED, "stack overflow");
    forget_errors();
    expect_log("36 dives ended");
}

MODS_TEST(recursion, ends_within_a_megabyte_by_default) { dive_on_stack_of(MODEST, 0); }

MODS_TEST(recursion, ends_within_the_limit_that_the_host_sets) {
    dive_on_stack_of(384 << 10, 128 << 10);
}

MODS_TEST(recursion, leaves_room_for_the_deepest_fire) {
    expect_ok(run_lua(NULL, "local depth = 0\n"
                            "evecs.listen { match = 'Hit', run = function()\n"
                            "  depth = depth + 1 evecs.fire { Hit = true } end }\n"
                            "evecs.system { run = function()\n"
                            "  evecs.fire { Hit = true } print(depth) end }"));
    step_on_stack_of(MODEST);
    expect_error(EVECS_TOO_DEEP);
    expect_log("64");
}

MODS_TEST(recursion, in_data_and_errors_is_no_crash) {
    expect_ok(run_lua(
        NULL, "local deep = {} for _ = 1, 100000 do deep = { deep } end\n"
              "local endless = setmetatable({}, { __tostring = error, __index = error })\n"
              "evecs.component('Bag', 'items: i32[][]')\n"
              "for _, run in ipairs { function() error(deep) end, function() error(endless) end,\n"
              "  function() evecs.spawn { Bag = { items = deep } } end,\n"
              "  function() assert(load(('('):rep(1e5))) end,\n"
              "  function() assert(load(('function f() '):rep(1e5))) end,\n"
              "  function() return ('a'):rep(1e5):match(('a?'):rep(1e5)) end,\n"
              "} do evecs.system { run = run } end"));
    step_on_stack_of(MODEST);
    expect_eq(errors_waiting(), 6);
    forget_errors();
}
