// Changed, Entered, Leaving and the world's own entity, from Lua.
#include "scripts.h"

MODS_TEST(changed, a_system_sees_writes_through_handles) {
    expect_ok(run_lua(
        NULL,
        "evecs.component('Health', 'points: i32, title: string')\n"
        "evecs.setup { run = function() for i = 1, 3 do evecs.spawn { Health = { points = i } } "
        "end end }\n"
        "evecs.system { match = 'Changed(Health)', run = function(_, health) print(health.points) "
        "end }\n"
        "evecs.system { match = 'Health(points = 2)', run = function(_, health) health.title = "
        "'hurt' end }\n"));
    evecs_step(world, 1);
    expect_log("1 2 3");
    evecs_step(world, 3);
    expect_log("2");
}

MODS_TEST(changed, a_migration_that_fails_makes_nothing_new) {
    static const char watcher[] =
        "evecs.component('N', 'n: i32')\n"
        "evecs.setup { run = function() for i = 1, 3 do evecs.spawn { N = { n = i } } end end }\n"
        "evecs.system { match = 'Changed(N)', run = function(_, value) print(value.n) end }\n"
        "evecs.listen { run = function() evecs.get(evecs.entities('N(n = 1)')[1], 'N').n = 4 end "
        "}\n";
    expect_ok(run_lua(NULL, watcher));
    evecs_step(world, 1);
    expect_log("1 2 3");
    fire_hit();
    put_lua_version("m", "2.0.0", "",
                    text_of("%s evecs.migrate { below = '2.0.0', run = function()\n"
                            "  evecs.each('N', function(_, value) value.n = 0 end) error('no')\n"
                            "end }",
                            watcher));
    expect(evecs_mods_reload(world, "m") != EVECS_OK);
    expect_error(EVECS_FAILED, "no");
    evecs_step(world, 1);
    expect_log("4");
}

MODS_TEST(changed, each_rule_and_function_is_a_reader_of_its_own) {
    expect_ok(run_lua(
        NULL,
        "evecs.component('N', 'n: i32')\n"
        "evecs.setup { run = function() evecs.spawn { N = { n = 1 } } evecs.spawn { N = { n = 2 } "
        "} end }\n"
        "for _, name in ipairs { 'a', 'b' } do evecs.system { name = name, run = function()\n"
        "  for i = 1, 300 do evecs.count('N(n = ' .. i .. ')') end\n"
        "  print(evecs.count('Changed(N)'), #evecs.entities('Changed(N)'))\n"
        "  evecs.each('Changed(N)', function(ctx, value) print(name .. value.n) ctx:stop() end)\n"
        "end } end"));
    evecs_step(world, 1);
    expect_log("2\t2 a1 2\t2 b1");
    evecs_step(world, 2);
    expect_log("0\t0 a2 0\t0 b2 0\t0 0\t0");
}

MODS_TEST(changed, crossings_and_the_worlds_entity_work_from_lua) {
    expect_ok(run_lua(
        NULL, "evecs.component('Weather', 'rain: i32') evecs.tag('Burning') evecs.tag('Wet')\n"
              "for _, kind in ipairs { 'Entered', 'Leaving' } do\n"
              "  evecs.listen { match = kind .. ', target.Burning, !target.Wet', run = function() "
              "print(kind) end }\n"
              "end\n"
              "evecs.setup { run = function() evecs.set(evecs.world, 'Weather', {}) evecs.spawn { "
              "Burning "
              "= true } end }\n"
              "evecs.system { match = 'world.Weather', run = function(_, weather) weather.rain = "
              "weather.rain + 1 end }\n"
              "evecs.system { match = 'Burning, world.Weather(rain > 1)', run = function(ctx) "
              "evecs.add(ctx.entity, 'Wet') end }"));
    evecs_step(world, 1);
    expect_log("Entered");
    evecs_step(world, 2);
    expect_log("Leaving");
}
