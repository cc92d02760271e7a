// A mod that throws, loops or exhausts its memory is named, and the game goes on.
#include "scripts.h"

static const evecs_lua_desc tight = {.memory_limit = 4 << 20, .loop_limit = 100000};

// Runs `body`, which is on line 2, in a listener that another follows.
static void fire_at(const evecs_lua_desc *limits, const char *body) {
    expect_ok(run_lua(limits, text_of("local function spin() while true do end end\n"
                                      "evecs.listen { name = 'bad', run = function() %s end }\n"
                                      "evecs.listen { run = function() print('next') end }",
                                      body)));
    fire_hit();
    expect_log("next");
}

static void expect_failure(const evecs_lua_desc *limits, const char *body, const char *part) {
    fire_at(limits, body);
    cr_assert(errors_waiting() == 1, "%zu errors from: %s", errors_waiting(), body);
    expect_error(EVECS_FAILED, "m/init.lua:", part);
    expect_text(error_culprit(), "m:bad");
}

MODS_TEST(limits, any_error_has_a_file_and_a_line) {
    expect_failure(NULL, "error('oops')", "m/init.lua:2: oops");
    expect_failure(NULL, "error('oops', 0)", "m/init.lua:2: oops");
    expect_failure(NULL, "error({})", "m/init.lua:2: table: #");
    expect_failure(NULL, "error()", "m/init.lua:2: nil");
    expect_failure(NULL, "local x; x.y = 1", "m/init.lua:2: attempt to index a nil value (local");
    expect_failure(NULL, "load([[error('oops')]], '=text')()", "oops\n  called from m/init.lua:2");
    expect_failure(NULL, "coroutine.yield()", "m/init.lua:2: attempt to yield");
    expect_failure(NULL, "local function f() return 1 + f() end f()", "memory limit");
    expect_failure(&tight, "spin()",
                   "m/init.lua:1: ran past the loop limit of 100000 steps\n"
                   "  called from m/init.lua:2");
}

MODS_TEST(limits, a_kept_handle_is_named_and_the_fire_goes_on) {
    fire_at(NULL, "if kept then return kept.n end evecs.component('Count', 'n: i32')\n"
                  "kept = evecs.get(evecs.spawn { Count = true }, 'Count')");
    expect(fire_hit().failed);
    expect_error(EVECS_FAILED, "m/init.lua:2: this handle was kept past its callback");
    expect_text(error_culprit(), "m:bad");
    expect_log("next");
}

MODS_TEST(limits, nothing_outlasts_the_loop_limit) {
    static const char *const runaways[] = {
        "repeat until false",
        "::again:: goto again",
        "for _ = 1, math.huge do end",
        "for _ in rawequal, 1, 2 do end",
        "local function f() return f() end f()",
        "local function f(n) if n > 0 then f(n - 1) f(n - 1) end end f(99)",
        "local function f() if f then do end end return f[[]] end f()",
        "local function f() while not f do end return f {} end f()",
        "local function f() --[[ end ]] return f '' end f()",
        "pcall(spin)",
        "while true do pcall(spin) end",
        "while true do xpcall(spin, spin) end",
        "while true do coroutine.resume(coroutine.create(spin)) end",
        "for _ in coroutine.wrap(function() while true do coroutine.yield(1) end end) do end",
        "local _ <close> = setmetatable({}, { __close = spin }); spin()",
        "error(setmetatable({}, { __tostring = spin }))",
        "local s = '' while true do s = s .. 'x' end",
        "local t = {} for i = 1, 2000 do table.insert(t, 1, i) end",
        "local t = {} for i = 1, 2000 do t[#t + 1], t[#t + 2] = i, i table.remove(t, 1) end",
        "string.gsub('a', '.', spin)",
        "load('while true do end')()",
        "load('return function() ::a:: goto a end', 'x', 't', {})()()",
        "while true do load('return 1')() end",
        "load(function() return ' ' end)",
        "table.sort({ 1, 2 }, spin)",
        "while true do collectgarbage() end",
        "while true do evecs.spawn() end",
        "evecs.spawn() while true do pcall(evecs.each, '', spin) end",
    };
    for (size_t i = 0; i < COUNT(runaways); i++) expect_failure(&tight, runaways[i], "loop limit");
}

MODS_TEST(limits, a_loop_just_below_the_limit_runs_and_just_above_does_not) {
    fire_at(&tight, "for _ = 1, 99800 do end");
    expect_eq(errors_waiting(), 0);
    expect_failure(&tight, "for _ = 1, 100200 do end", "loop limit of 100000 steps");
}

MODS_TEST(limits, the_defaults_end_a_runaway_and_a_hoarder) {
    expect_failure(NULL, "spin()", "loop limit of 50000000 steps");
    expect_failure(NULL, "local s = 'x' while true do s = s .. s end", "limit of 67108864 bytes");
}

MODS_TEST(limits, a_runaway_listener_spares_its_firer_but_not_an_endless_one) {
    put_lua("a", "", "evecs.listen { match = 'Hit', run = function() while true do end end }");
    expect_ok(run_lua(&tight, "evecs.system { name = 'firer', run = function()\n"
                              "  repeat print(evecs.fire { Hit = true }.failed)\n"
                              "  until evecs.tick() == 1 end }"));
    evecs_step(world, 1);
    expect_log("true");
    expect_error(EVECS_FAILED, "a/init.lua:1:", "loop limit");
    evecs_step(world, 1);
    expect(errors_waiting() <= 17);
    while (errors_waiting() > 1) expect_error(EVECS_FAILED, "a/init.lua:1:", "loop limit");
    expect_error(EVECS_FAILED, "m/init.lua:", "loop limit");
    forget_log();
}

MODS_TEST(limits, a_huge_tree_of_fires_within_the_depth_limit_ends) {
    expect_ok(run_lua(&tight, "evecs.component('Split', 'depth: i32')\n"
                              "evecs.listen { match = 'Split', run = function(_, split)\n"
                              "  if split.depth == 60 then return end\n"
                              "  local deeper = { Split = { depth = split.depth + 1 } }\n"
                              "  evecs.fire(deeper) evecs.fire(deeper) end }"));
    evecs_value split = {evecs_lookup(world, "Split"), NULL};
    expect(evecs_fire(world, &(evecs_event){.with = {split}}).failed);
    while (errors_waiting()) expect_error(EVECS_FAILED, "loop limit");
}

MODS_TEST(limits, honest_work_on_a_million_entities_fits_the_defaults) {
    expect_ok(run_lua(
        NULL, "evecs.component('Count', 'n: i32')\n"
              "local function add(_, count) for _ = 1, 60 do end count.n = count.n + 1 end\n"
              "evecs.setup { run = function()\n"
              "  for _ = 1, 1000000 do evecs.spawn { Count = { n = 1 } } end end }\n"
              "evecs.system { match = 'Count', run = add }\n"
              "evecs.system { run = function() evecs.each('Count', add) end }\n"
              "evecs.system { run = function() local sum = 0\n"
              "  for _, id in ipairs(evecs.entities('Count')) do\n"
              "    sum = sum + evecs.get(id, 'Count').n end print(sum) end }"));
    evecs_step(world, 1);
    expect_log("3000000");
}

MODS_TEST(limits, a_system_stops_its_pass_at_the_first_failed_row) {
    expect_ok(run_lua(&tight, "evecs.setup { run = function() evecs.spawn { Hit = true }\n"
                              "  evecs.spawn { Hit = true, parent = evecs.spawn { Hit = true } }\n"
                              "end }\n"
                              "evecs.system { match = 'Hit', run = function() ::a:: goto a end }\n"
                              "evecs.system { run = function() print('on') end }"));
    evecs_step(world, 1);
    expect_error(EVECS_FAILED, "m/init.lua:4: ran past the loop limit");
    expect_log("on");
}

MODS_TEST(limits, memory_just_below_the_limit_is_given_and_just_above_is_not) {
    const char *hoard = "local t = {} for i = 1, pieces do t[i] = ('x'):rep(32 << 10) end";
    evecs_lua_desc limits = {.memory_limit = 4 << 20};
    fire_at(&limits, text_of("local pieces = 123 %s", hoard));
    expect_eq(errors_waiting(), 0);
    expect_failure(&limits, text_of("local pieces = 128 %s", hoard),
                   "m/init.lua:2: ran past the memory limit of 4194304 bytes");
    fire_hit();
    expect_error(EVECS_FAILED, "memory limit");
    expect_log("next");
}

MODS_TEST(limits, a_list_is_held_to_the_memory_limit) {
    const char *list = "evecs.component('Bag', 'items: i32[]')\n"
                       "local items = evecs.get(evecs.spawn { Bag = true }, 'Bag').items ";
    evecs_lua_desc limits = {.memory_limit = 4 << 20};
    fire_at(&limits, text_of("%s items:resize(1 << 20)", list));
    expect_eq(errors_waiting(), 0);
    expect_failure(&limits, text_of("%s items:resize((1 << 20) + 1)", list), "0 to 1048576");
    expect_failure(&limits, text_of("%s items:resize(1 << 20) items:append(1)", list), "memory");
}

MODS_TEST(limits, a_runaway_or_hoarding_load_fails_and_leaves_nothing) {
    expect_eq(run_lua(&tight, "evecs.tag('Mine') while true do end"), EVECS_FAILED);
    expect_error(EVECS_FAILED, "m/init.lua:1: ran past the loop limit");
    forget_errors();
    expect_eq(evecs_lookup(world, "Mine"), 0);
    expect_eq(run_lua(&tight, "return ('x'):rep(1e9)"), EVECS_FAILED);
    expect_error(EVECS_FAILED, "m/init.lua: ran past the memory limit");
    forget_errors();
}

// Each round leaves a little more room, so that memory runs out at one call after another. The
// sanitizers catch what leaks or dangles.
MODS_TEST(limits, running_out_of_memory_anywhere_harms_nothing) {
    put_lua("m", "", "");
    put_copy("mods/m/init.lua", "tests/addons/lua/specs/starved.lua");
    put("mods/m/part.lua", "return { ('x'):rep(100) }");
    open_lua(&(evecs_lua_desc){.memory_limit = 256 << 10});
    expect_ok(load_mods());
    evecs_step(world, 400);
    expect(errors_waiting() > 20);
    while (errors_waiting()) expect_error(EVECS_FAILED, "memory");
    expect_log("complete");
}
