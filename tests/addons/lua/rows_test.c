// The rows of Lua systems and queries: which are visited, and what a bad or endless one does.
#include "scripts.h"

#include <evecs/json.h>

static const evecs_lua_desc tight = {.loop_limit = 100000, .memory_limit = 1 << 20};

static size_t entity_count(void) { return evecs_stats_of(world).entities; }

static evecs_rule_info rule_info;

static void keep_rule(const evecs_rule_info *rule, void *name) {
    if (strcmp(rule->name, name) == 0) rule_info = *rule;
}

static bool is_halted(const char *name) {
    rule_info = (evecs_rule_info){0};
    evecs_list_rules(world, keep_rule, (void *)name);
    expect(rule_info.rule);
    return rule_info.halted;
}

// The row that comes first does the deed to the other, `b`, whose link `pal` names `c`.
MODS_TEST(rows, a_row_is_judged_and_read_at_its_turn_in_any_table) {
    static const char *const cases[][3] = {
        {"N", "", "N{n=1}"},
        {"N, !Dead", "evecs.add(b, 'Dead')", ""},
        {"N, !Dead", "evecs.add(b, 'Dead') evecs.remove(b, 'Dead')", "N{n=1}"},
        {"!Dead, !Aura", "evecs.despawn(b)", ""},
        {"N", "evecs.remove(b, 'N')", ""},
        {"N", "evecs.remove(b, 'N') evecs.set(b, 'N', { n = 7 })", "N{n=7}"},
        {"N|M", "evecs.remove(b, 'N')", ""},
        {"N|M", "evecs.remove(b, 'N') evecs.set(b, 'M', { m = 3 })", "M{m=3}"},
        {"?M, N", "evecs.set(b, 'M', { m = 4 })", "M{m=4}"},
        {"?N, pal", "", "N{n=1}"},
        {"?N, pal", "evecs.remove(b, 'N')", "nil"},
        {"?Dead, N", "evecs.add(b, 'Dead')", "true"},
        {"N(n > 0)", "evecs.get(b, 'N').n = 0", ""},
        {"N(n > 0)", "evecs.get(b, 'N').n = 2", "N{n=2}"},
        {"?N(n > 0), pal", "evecs.get(b, 'N').n = 0", "nil"},
        {"pal.Aura", "evecs.remove(c, 'Aura')", ""},
        {"pal.Aura", "evecs.despawn(c)", ""},
        {"pal.Aura", "evecs.set(b, 'pal', b)", ""},
        {"pal.Aura", "evecs.set(b, 'pal', evecs.spawn { Aura = { a = 9 } })", "Aura{a=9}"},
        {"N, !pal.Dead", "evecs.add(c, 'Dead')", ""},
        {"pal.Aura(a = 5)", "evecs.get(c, 'Aura').a = 6", ""},
        {"parent*.Aura", "evecs.set(b, 'parent', nil)", ""},
    };
    static const char *const passes[] = {"evecs.system(pass)",
                                         "evecs.system { run = function() evecs.each(pass) end }"};
    for (size_t i = 0; i < 4 * COUNT(cases); i++) {
        const char *const *about = cases[i / 4];
        put_lua("m", "",
                text_of("evecs.component('N', 'n: i32') evecs.component('M', 'm: i64')\n"
                        "evecs.component('Aura', 'a: i32')\n"
                        "evecs.tag('Dead') evecs.tag('Apart') evecs.link('pal')\n"
                        "local x, y, c, b\n"
                        "evecs.setup { run = function()\n"
                        "  c = evecs.spawn { Aura = { a = 5 } }\n"
                        "  x = evecs.spawn { N = { n = 8 }, pal = c, parent = c }\n"
                        "  y = evecs.spawn { N = { n = 8 }, pal = c, parent = c, Apart = %s }\n"
                        "end }\n"
                        "local pass = { match = '%s', run = function(ctx, field)\n"
                        "  if b then\n"
                        "    assert(ctx.entity == b)\n"
                        "    return print((tostring(field):gsub(' ', '')))\n"
                        "  end\n"
                        "  b = x + y - ctx.entity\n"
                        "  evecs.get(b, 'N').n = 1 %s\n"
                        "end }\n%s",
                        i & 1 ? "true" : "false", about[0], about[1], passes[i >> 1 & 1]));
        open_lua(NULL);
        expect_ok(load_mods());
        note("%s", about[0]);
        evecs_step(world, 1);
        expect_log(text_of("%s%s%s", about[0], *about[2] ? " " : "", about[2]));
    }
}

MODS_TEST(rows, a_system_that_disables_itself_gets_no_further_row) {
    expect_ok(run_lua(NULL, "evecs.setup { run = function()\n"
                            "  for _ = 1, 3 do evecs.spawn { Hit = true } end end }\n"
                            "evecs.system { name = 's', match = 'Hit',\n"
                            "  run = function() print('row') evecs.disable('s') end }"));
    evecs_step(world, 2);
    expect_log("row");
}

#define CROPS                                                                                      \
    "evecs.component('Crop', 'age: i32, period: i32') evecs.tag('Apart')\n"                        \
    "local function grow(_, crop) crop.age = crop.age + 60 // crop.period end\n"                   \
    "local function show() print(evecs.get(evecs.lookup('wheat'), 'Crop').age) end\n"

MODS_TEST(rows, a_bad_row_is_named_and_the_pass_goes_on) {
    expect_ok(run_lua(NULL, CROPS "evecs.setup { run = function()\n"
                                  "  evecs.spawn { name = 'weed', Crop = true }\n"
                                  "  evecs.spawn { name = 'wheat', Crop = { period = 60 } } end }\n"
                                  "evecs.system { match = 'Crop', run = grow }\n"
                                  "evecs.system { run = show }"));
    evecs_step(world, 5);
    expect_log("1 2 3 4 5");
    for (int i = 0; i < 5; i++) expect_error(EVECS_FAILED, "m/init.lua:2: ", "in the row of weed");
}

static size_t reports, shown;

static void count_report(const evecs_error *error, void *user) {
    (void)user;
    reports++;
    shown += !error->echo;
}

MODS_TEST(rows, many_bad_rows_make_few_messages_even_if_they_come_and_go) {
    expect_ok(run_lua(NULL, CROPS "evecs.setup { run = function()\n"
                                  "  evecs.spawn { name = 'wheat', Crop = { period = 60 } } end }\n"
                                  "evecs.system { run = function() for i = 1, 2000 do\n"
                                  "  evecs.spawn { Crop = true, Apart = i % 2 == 0 } end end }\n"
                                  "evecs.system { match = 'Crop', run = grow }\n"
                                  "evecs.system { match = 'Crop(period = 0)',\n"
                                  "  run = function(ctx) evecs.despawn(ctx.entity) end }\n"
                                  "evecs.system { every = 9, run = show }"));
    expect(evecs_observe(world, &(evecs_observer_desc){.error = count_report}));
    for (int tick = 0; tick < 9; tick++) {
        evecs_step(world, 1);
        for (int i = 0; i < 3; i++) expect_error(EVECS_FAILED, "m/init.lua:2: ", "in the row of #");
        expect_error(EVECS_FAILED, "further bad rows of this pass are not reported");
    }
    expect_log("9");
    expect_eq(reports, 36);
    expect_eq(shown, 3); // the first and the tenth error, and the first word of further rows
}

MODS_TEST(rows, a_bad_row_ends_a_query_and_fails_a_setup) {
    expect_ok(run_lua(NULL, CROPS "evecs.setup { name = 'sow', run = function()\n"
                                  "  evecs.spawn { Crop = true }\n"
                                  "  evecs.spawn { name = 'wheat', Crop = { period = 60 } } end }\n"
                                  "evecs.setup { name = 'tend', match = 'Crop', after = 'sow',\n"
                                  "  run = function(_, crop) evecs.spawn() grow(_, crop) end }\n"
                                  "evecs.system { run = function()\n"
                                  "  print((pcall(evecs.each, 'Crop', grow))) show() end }"));
    evecs_step(world, 1);
    expect_error(EVECS_FAILED, "m/init.lua:2: ");
    expect_log("false 1");
    expect_eq(entity_count(), 2);
    expect_ok(evecs_mods_reload(world, "m"));
    evecs_step(world, 1);
    expect_error(EVECS_FAILED, "m/init.lua:2: ");
    expect_log("false 2");
}

MODS_TEST(rows, rows_that_run_out_of_memory_end_the_pass_only_if_there_are_many) {
    expect_ok(run_lua(&(evecs_lua_desc){.memory_limit = 1 << 20},
                      "evecs.setup { run = function()\n"
                      "  for _ = 1, 9 do evecs.spawn { Hit = true } end end }\n"
                      "evecs.system { name = 's', match = 'Hit',\n"
                      "  run = function() return ('x'):rep(1 << 21) end }"));
    for (int tick = 0; tick < 2; tick++) {
        evecs_step(world, 1);
        for (int i = 0; i < 3; i++) expect_error(EVECS_FAILED, "memory limit");
        expect_error(EVECS_FAILED, "memory limit", "the pass ends here");
    }
    expect(!is_halted("m:s"));
}

MODS_TEST(runaways, a_system_is_off_until_its_own_mod_is_made_anew) {
    static const char source[] = "evecs.system { name = 's', run = function()\n"
                                 "  print('run') pcall(function() while true do end end) end }";
    put_lua("other", "", "");
    expect_ok(run_lua(&tight, source));
    evecs_step(world, 3);
    expect_error(EVECS_FAILED, "loop limit", "switched off until its mod reloads");
    expect_log("run");
    expect(is_halted("m:s"));

    expect_ok(evecs_disable(world, "m:s"));
    expect_ok(evecs_enable(world, "m:s"));
    put_lua("m", "", "error('no')");
    expect_refused(evecs_mods_reload(world, "m"), EVECS_FAILED);
    forget_errors();
    evecs_step(world, 3);
    expect_log("");

    put_lua("m", "", source);
    expect_ok(evecs_mods_reload(world, "m"));
    expect(!is_halted("m:s"));
    evecs_step(world, 3);
    expect_error(EVECS_FAILED, "switched off");
    expect_ok(evecs_save(world, "world.json"));
    expect_ok(evecs_load(world, "world.json"));
    evecs_step(world, 3);
    expect_error(EVECS_FAILED, "switched off");
    expect_log("run run");
}

#define EACH_TICK(deed) "evecs.system { name = 's', run = function() " deed " end }\n"
#define ON_HIT(deed) "evecs.listen { name = 'l', match = 'Hit', run = function() " deed " end }\n"
#define FLOOD "while true do evecs.spawn() end"

MODS_TEST(runaways, none_fills_the_world_tick_after_tick) {
    static const char *const cases[][2] = {
        {"m:s", EACH_TICK(FLOOD)},
        {"m:s", EACH_TICK("while true do evecs.schedule({ Hit = true }, { after = 99 }) end")},
        {"m:s", EACH_TICK("evecs.spawn() evecs.each('', function() " FLOOD " end)")},
        {"m:s", EACH_TICK("local kept = {} while true do\n"
                          "kept[evecs.spawn()] = ('x'):rep(500) end")},
        {"m:s", EACH_TICK("while true do evecs.fire { Hit = true } end")
                    ON_HIT("for _ = 1, 100 do evecs.spawn() end")},
        {"m:l", EACH_TICK("evecs.fire { Hit = true }") ON_HIT(FLOOD)},
        {"m:l", "evecs.setup { run = function()\n"
                "evecs.schedule({ Hit = true }, { every = 1 }) end }" ON_HIT(FLOOD)},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        expect_ok(run_lua(&tight, cases[i][1]));
        evecs_step(world, 2);
        expect_error(EVECS_FAILED, "limit", "switched off until its mod reloads");
        expect_text(error_culprit(), cases[i][0]);
        expect(is_halted(cases[i][0]));
        size_t left = entity_count();
        expect(left > 1000 && left <= tight.loop_limit / 4);
        evecs_step(world, 5);
        expect_eq(entity_count(), left);
    }
}

MODS_TEST(runaways, a_listener_is_switched_off_only_past_a_thousand_calls) {
    for (int calls = 1000; calls <= 1001; calls++) {
        expect_ok(
            run_lua(&tight, text_of(ON_HIT("for _ = 1, %d do evecs.spawn() end while true do end"),
                                    calls)));
        expect(fire_hit().failed);
        expect_error(EVECS_FAILED, "loop limit");
        expect_eq(is_halted("m:l"), calls > 1000);
    }
}

MODS_TEST(runaways, explain_and_the_listing_show_what_is_off) {
    expect_ok(run_lua(
        &tight, ON_HIT(FLOOD) EACH_TICK("evecs.fire { Hit = true, dry_run = evecs.tick() == 1 }\n"
                                        "print(evecs.explain { Hit = true }[1].text)")));
    evecs_step(world, 2);
    expect_error(EVECS_FAILED, "loop limit");
    expect_error(EVECS_FAILED, "switched off");
    expect_log("runs switched off until its mod reloads");

    char text[1024] = "";
    FILE *file = tmpfile();
    evecs_mods_print(world, file);
    rewind(file);
    expect(fread(text, 1, sizeof text - 1, file));
    fclose(file);
    expect_contains(text, "m:l  [Hit]  switched off until its mod reloads");
}

MODS_TEST(runaways, a_guard_goes_on_cancelling) {
    expect_ok(run_lua(&tight, "evecs.listen { match = 'Hit', cancel_on_failure = true,\n"
                              "  run = function() " FLOOD " end }"));
    expect(fire_hit().cancelled);
    expect_error(EVECS_FAILED, "loop limit", "cancels all that it hears");
    size_t left = entity_count();
    expect(fire_hit().cancelled);
    expect_error(EVECS_FAILED, "ran away");
    expect_eq(entity_count(), left);
}

MODS_TEST(rows, a_tag_that_is_taken_for_data_is_named) {
    expect_ok(run_lua(NULL,
                      "evecs.component('N', 'n: i32')\n"
                      "evecs.setup { run = function() evecs.spawn { Hit = true, N = {} } end }\n"
                      "evecs.system { match = 'Hit, N', run = function(_, n) n.n = 1 end }"));
    evecs_step(world, 1);
    expect_error(EVECS_FAILED, "m/init.lua:3: attempt to index a boolean",
                 "number 2 is true, for Hit");
}
