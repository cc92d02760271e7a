// evecs.storage in dry runs.
#include "scripts.h"

#include <evecs/json.h>
#include <stdlib.h>

static evecs_outcome ask(void) {
    return evecs_fire(
        world, &(evecs_event){.with = {{evecs_lookup(world, "Hit"), NULL}}, .dry_run = true});
}

// The caller frees it.
static char *saved(void) {
    char *text;
    expect_ok(evecs_save_buffer(world, &text, &(size_t){0}));
    return text;
}

static bool is_saved_as(const char *before) {
    char *now = saved();
    bool same = strcmp(now, before) == 0;
    evecs_free(now);
    return same;
}

static const char *const writes[] = {
    "evecs.storage.kills = evecs.storage.kills + 1",
    "s.kills = nil s.new = { 1 } s.new[2] = 2",
    "list[2] = false",
    "list[#list + 1], list[1.0] = 7, 8",
    "s[list], s[true], s[0.5] = 1, 2, 3",
    "for i = 1, 100 do list[i] = i * i end",
    "for key in pairs(s) do s[key] = nil end",
    "s.deep.er[1].coins = 0",
    "next(s.keyed).inside = 1",
    "s.list = nil list[1] = 0",
    "s.a_key_that_is_too_long_for_a_short_string_of_lua = 1",
    "local _ENV = s; (function() kills = 9 end)()",
    "(function(...) local t = ... t.kills = select('#', ...) end)(s, 1, 2, 3)",
    "load('(...).kills = 0')(s)",
    "rawset(s, 'kills', 0)",
    "table.insert(list, 1)",
    "table.insert(list, 1, 0)",
    "table.insert(s.empty, 1)",
    "table.remove(list)",
    "table.remove(list, 1)",
    "table.sort(list)",
    "table.sort(list, function(a, b) return a > b end)",
    "table.move(list, 1, 3, 3)",
    "table.move({ 7, 8 }, 1, 2, 1, s.empty)",
    "pcall(table.insert, list, 0)",
    "setmetatable({}, { __newindex = s }).kills = 0",
    "setmetatable(s, { __newindex = error }) s.kills = 0",
    "wrapped()",
    "coroutine.resume(thread)",
    "coroutine.wrap(function() s.kills = 0 end)()",
    "evecs.each('Hit', function() s.kills = s.kills + 1 end)",
    "s.kills = 50 evecs.fire { Inner = true } assert(s.kills == 51)",
    "s.kills = 0 pcall(function() s[nil] = 1 end) pcall(function() s[0/0] = 1 end)",
};

static void open_writer(const char *write, const evecs_lua_desc *limits) {
    expect_ok(run_lua(
        limits,
        text_of("evecs.tag('Inner') local s = evecs.storage\n"
                "s.kills, s.list, s.empty = 3, { 2, 3, 1 }, {}\n"
                "s.deep, s.keyed = { er = { { coins = 5 } } }, { [{}] = true }\n"
                "local list = s.list\n"
                "local function count() while true do s.kills = s.kills + 1 coroutine.yield() end "
                "end\n"
                "local wrapped, thread = coroutine.wrap(count), coroutine.create(count)\n"
                "wrapped() coroutine.resume(thread)\n"
                "evecs.setup { run = function() evecs.spawn { Hit = true } end }\n"
                "evecs.listen { match = 'Inner', run = function() s.kills = s.kills + 1 end }\n"
                "evecs.listen { match = 'Hit', run = function() %s end }",
                write)));
    evecs_step(world, 1);
}

MODS_TEST(dry_storage, is_as_it_was_after_any_kind_of_write) {
    for (size_t i = 0; i < sizeof writes / sizeof *writes; i++) {
        open_writer(writes[i], NULL);
        char *before = saved();
        expect(!ask().failed && !ask().failed);
        cr_assert(is_saved_as(before), "%s", writes[i]);
        if (!strstr(writes[i], "error")) {
            fire_hit();
            cr_assert(!is_saved_as(before), "%s", writes[i]);
        }
        evecs_free(before);
    }
}

MODS_TEST(dry_storage, is_as_it_was_after_a_listener_fails) {
    static const char *const failures[] = {
        "s.kills = 0 error('no')",
        "while true do s.kills = s.kills + 1 end",
        "for i = 1, math.huge do list[i] = ('x'):rep(1000) .. i end",
        "table.move(list, 1, math.maxinteger, 1)",
    };
    for (size_t i = 0; i < sizeof failures / sizeof *failures; i++) {
        open_writer(failures[i], &(evecs_lua_desc){.memory_limit = 1 << 20, .loop_limit = 100000});
        char *before = saved();
        expect(ask().failed);
        expect_error(EVECS_FAILED);
        expect(is_saved_as(before));
        evecs_free(before);
    }
}

MODS_TEST(dry_storage, may_be_used_for_the_first_time_in_one) {
    expect_ok(run_lua(NULL, "evecs.listen { run = function()\n"
                            "  evecs.storage.hits = (evecs.storage.hits or 0) + 1\n"
                            "  print(evecs.storage.hits)\n"
                            "end }"));
    ask();
    ask();
    fire_hit();
    ask();
    fire_hit();
    expect_log("1 1 1 2 2");
}

MODS_TEST(dry_storage, keeps_what_the_firer_writes_around_one) {
    expect_ok(run_lua(NULL, "local s = evecs.storage\n"
                            "evecs.listen { run = function() s.n = s.n + 10 end }\n"
                            "evecs.system { run = function()\n"
                            "  s.n = (s.n or 0) + 1\n"
                            "  evecs.fire { Hit = true, dry_run = true }\n"
                            "  s.n = s.n + 1\n"
                            "  print(s.n)\n"
                            "end }"));
    evecs_step(world, 2);
    expect_log("2 4");
}

// Small storage and large, in which a real fire puts another table each time.
MODS_TEST(dry_storage, is_told_from_the_mods_other_tables) {
    for (int size = 1; size <= 5000; size *= 5000) {
        expect_ok(run_lua(NULL, text_of("local s, notes, round = evecs.storage, { n = 0 }\n"
                                        "for i = 1, %d do s[i] = i end\n"
                                        "evecs.listen { run = function(ctx)\n"
                                        "  if not ctx.dry_run then round = { n = 0 } s.r = round "
                                        "end\n"
                                        "  notes.n, round.n = notes.n + 1, round.n + 1\n"
                                        "  print(notes.n .. ':' .. round.n)\n"
                                        "end }",
                                        size)));
        for (int i = 0; i < 2; i++) {
            fire_hit();
            ask();
            ask();
        }
        expect_log("1:1 2:2 3:2 4:1 5:2 6:2");
    }
}

MODS_TEST(dry_storage, a_listener_goes_on_after_it_has_changed_what_it_spawned) {
    expect_ok(run_lua(NULL, "evecs.component('Heat', 'n: i32')\n"
                            "evecs.listen { run = function(ctx)\n"
                            "  local spark = evecs.spawn { Hit = true }\n"
                            "  evecs.set(spark, 'Heat', { n = 1 }) evecs.remove(spark, 'Hit')\n"
                            "  evecs.add(spark, 'Hit') evecs.set_name(spark, 'spark')\n"
                            "  evecs.despawn_later(spark) evecs.despawn(evecs.spawn())\n"
                            "  ctx:cancel('too hot')\n"
                            "end }"));
    evecs_outcome outcome = ask();
    expect(!outcome.failed);
    expect_text(outcome.reason, "too hot");
}

MODS_TEST(dry_storage, a_loop_around_one_visits_the_key_that_it_removed) {
    expect_ok(run_lua(NULL, "local s = evecs.storage\n"
                            "s.a, s.b, s.c, s.d = 1, 2, 3, 4\n"
                            "evecs.listen { run = function()\n"
                            "  s.c = nil\n"
                            "  for _, n in pairs(s) do if n == 2 then return end end\n"
                            "end }\n"
                            "evecs.system { run = function()\n"
                            "  for key in pairs(s) do\n"
                            "    print(key)\n"
                            "    evecs.fire { Hit = true, dry_run = true }\n"
                            "  end\n"
                            "end }"));
    evecs_step(world, 1);
    expect_log("a b c d");
}
