// What a rollback does to Lua mods.
#include "scripts.h"

#include <evecs/json.h>

static evecs_copy *copy;

static void expect_hit(const char *log) {
    fire_hit();
    expect_log(log);
}

MODS_TEST(copies, refill_the_same_tables_and_restart_nothing) {
    expect_ok(run_lua(NULL, "print('load')\n"
                            "local storage, runs = evecs.storage, 0\n"
                            "local Bag = { __index = { kind = 'bag' } }\n"
                            "local bag = setmetatable({ 1, greet = print }, Bag)\n"
                            "storage.bag, storage[bag] = bag, 'as a key'\n"
                            "evecs.listen { run = function()\n"
                            "  runs = runs + 1\n"
                            "  bag.greet(runs .. ':' .. #bag .. bag.kind .. storage[bag])\n"
                            "  print(storage.bag == bag and storage.new == nil)\n"
                            "  storage.bag, storage[bag], storage.new = nil, nil, {}\n"
                            "  bag[2], bag.greet = 2, nil\n"
                            "  setmetatable(bag, nil)\n"
                            "end }\n"));
    expect_log("load");
    expect_ok(evecs_capture(world, &copy));
    expect_error(EVECS_WARNING, "metatable");
    expect_error(EVECS_WARNING, "greet");
    expect_ok(evecs_capture(world, &copy));
    for (int run = 1; run < 4; run++) {
        expect_hit(text_of("%d:1bagas a key true", run));
        expect_ok(evecs_restore(world, copy));
    }
    evecs_copy_free(copy);
    close_world();
    forget_errors();
}

MODS_TEST(copies, empty_a_storage_that_was_empty_and_repeat_random_draws) {
    expect_ok(run_lua(NULL, "evecs.listen { match = 'Restored', run = function()\n"
                            "  math.random() print('restored')\n"
                            "end }\n"
                            "evecs.listen { match = 'Hit', run = function()\n"
                            "  local draw = math.random(1 << 40)\n"
                            "  first = first or draw\n"
                            "  print(draw == first and next(evecs.storage) == nil)\n"
                            "  evecs.storage.draw = draw\n"
                            "end }\n"));
    expect_ok(evecs_step(world, 1));
    expect_ok(evecs_capture(world, &copy));
    for (int run = 0; run < 2; run++) {
        expect_hit("true");
        expect_hit("false");
        expect_ok(evecs_restore(world, copy));
        expect_log("restored");
    }
    evecs_copy_free(copy);
}

MODS_TEST(copies, bring_back_a_bound_listener_unless_its_mod_has_reloaded) {
    expect_ok(run_lua(NULL, "evecs.setup { run = function() evecs.spawn { name = 'ann' } end }\n"
                            "evecs.start { run = function()\n"
                            "  local ann = evecs.lookup('ann')\n"
                            "  if not ann then return end\n"
                            "  evecs.listen { match = 'Hit', entity = ann, run = function()\n"
                            "    evecs.storage.hits = (evecs.storage.hits or 0) + 1\n"
                            "    print(evecs.storage.hits)\n"
                            "    evecs.despawn(ann)\n"
                            "  end }\n"
                            "end }\n"));
    expect_ok(evecs_step(world, 1));
    expect_ok(evecs_capture(world, &copy));
    evecs_event blow = {.target = evecs_find_entity(world, "ann"),
                        .with = {{evecs_lookup(world, "Hit"), NULL}}};
    for (int run = 0; run < 4; run++) {
        evecs_fire(world, &blow);
        expect_log("1");
        if (run == 2) expect_ok(evecs_mods_reload(world, "m"));
        expect_eq(evecs_copy_fits(world, copy), run < 2);
        expect_ok(evecs_restore(world, copy));
    }
    evecs_copy_free(copy);
}

MODS_TEST(copies, let_go_of_a_mods_old_tables) {
    expect_ok(run_lua(&(evecs_lua_desc){.memory_limit = 2 << 20},
                      "evecs.system { run = function()\n"
                      "  evecs.storage.big = { table.unpack({}, 1, 1) }\n"
                      "  for i = 1, 10000 do evecs.storage.big[i] = true end\n"
                      "end }\n"));
    for (int tick = 0; tick < 30; tick++) {
        expect_ok(evecs_step(world, 1));
        expect_ok(evecs_capture(world, &copy));
        if (tick % 2) continue;
        evecs_copy_free(copy);
        copy = NULL;
    }
    evecs_copy_free(copy);
}
