#include "tests/support/game.h"

#define AFTER(...) (&(evecs_timing){.after = __VA_ARGS__})

static evecs_id damage(int32_t amount, evecs_id target, const evecs_timing *timing) {
    return evecs_schedule(
        world, &(evecs_event){.target = target, .with = {{DAMAGE, &(Damage){amount}}}}, timing);
}

static evecs_id damage_as(const char *mod, int32_t amount, const evecs_timing *timing) {
    evecs_actor outer = evecs_act_as(world, mod);
    evecs_id id = damage(amount, 0, timing);
    evecs_act_end(world, outer);
    return id;
}

static evecs_scheduled *timing_of(evecs_id id) { return evecs_get(world, id, EVECS_SCHEDULED); }

static void note_damage(evecs_ctx *ctx) {
    note("%d@%d", evecs_field(ctx, Damage, 0)->amount, (int)evecs_clock_of(world).tick);
}

static void hear(const char *match, evecs_callback *run) {
    expect(evecs_listen(world, &(evecs_listener_desc){.match = match, .run = run}));
}

static void step(uint64_t ticks) { expect_ok(evecs_step(world, ticks)); }

GAME_TEST(timers, fire_at_the_start_of_their_tick_in_order_of_scheduling) {
    hear("Damage", note_damage);
    damage(1, 0, AFTER(2));
    damage(2, 0, AFTER(1, .every = 1));
    damage(3, 0, AFTER(2));
    SYSTEM("system", "");
    step(1);
    damage(4, 0, NULL);
    step(1);
    expect_log("2@1 system 1@2 2@2 3@2 4@2 system");
    expect_eq(count_matches("Scheduled"), 1);
}

GAME_TEST(timers, a_missing_delay_is_the_period_and_a_huge_one_is_never) {
    hear("Damage", note_damage);
    step(3);
    damage(1, 0, AFTER(0, .every = 100));
    evecs_id never = damage(2, 0, AFTER(UINT64_MAX));
    evecs_id once = damage(3, 0, AFTER(1, .every = UINT64_MAX));
    step(200);
    expect_log("3@4 1@103 1@203");
    expect_eq(timing_of(never)->due, INT64_MAX);
    expect_eq(timing_of(once)->due, INT64_MAX);
}

GAME_TEST(timers, an_event_like_an_earlier_one_is_taken_whole_and_checked) {
    hear("Damage, Fire", note_damage);
    for (int32_t i = 0; i < 2; i++) {
        evecs_schedule(world, &(evecs_event){.with = {{FIRE, NULL}, {DAMAGE, &i}}}, NULL);
        evecs_schedule(world, &(evecs_event){.with = {{FIRE, NULL}}}, NULL);
        evecs_schedule(world, &(evecs_event){.with = {{FIRE, NULL}, {0}, {DAMAGE, &(Damage){7}}}},
                       NULL);
        evecs_schedule(world, &(evecs_event){.with = {{DAMAGE, NULL}, {FIRE, NULL}}}, NULL);
    }
    expect_none(evecs_schedule(world, &(evecs_event){.with = {{FIRE, NULL}, {50000, NULL}}}, NULL),
                EVECS_INVALID, "not a component");
    with_link(
        evecs_schedule(world, &(evecs_event){.with = {{FIRE, NULL}, {DAMAGE, &(Damage){9}}}}, NULL),
        EVECS_PARENT, SPAWN());
    step(1);
    expect_log("0@1 7@1 0@1 1@1 7@1 0@1 9@1");
}

GAME_TEST(timers, wait_while_paused) {
    hear("Damage", note_damage);
    damage(1, 0, NULL);
    expect_ok(evecs_pause(world, true));
    expect_ok(evecs_frame(world, 0.2));
    expect_log("");
    expect_ok(evecs_pause(world, false));
    expect_ok(evecs_frame(world, 0.2));
    expect_log("1@1");
}

GAME_TEST(timers, are_entities_to_read_edit_and_despawn) {
    hear("Damage", note_damage);
    evecs_id knight = SPAWN(), edited = damage(1, knight, AFTER(5, .key = "burn"));
    expect_eq(timing_of(edited)->due, 5);
    expect_eq(timing_of(edited)->every, 0);
    expect_text(timing_of(edited)->key, "burn");
    expect_text(timing_of(edited)->mod, "host");
    expect_eq(evecs_linked(world, edited, EVECS_TARGET), knight);
    with_number(edited, DAMAGE, 7);
    expect_ok(evecs_add(world, edited, CRITICAL));
    LISTEN("critical", "Critical");
    expect_ok(evecs_despawn(world, damage(2, 0, AFTER(5))));
    step(10);
    expect_log("7@5 critical");
    expect(!evecs_alive(world, edited));
}

GAME_TEST(timers, queries_skip_them_unless_they_name_scheduled) {
    with_name(SPAWN(DAMAGE), "plain");
    with_name(damage(1, 0, AFTER(3, .key = "k")), "waiting");
    expect_text(names_matching(""), "plain");
    expect_text(names_matching("Damage"), "plain");
    expect_text(names_matching("Damage, !Scheduled"), "plain");
    expect_text(names_matching("Damage, Scheduled"), "waiting");
    expect_text(names_matching("Damage, ?Scheduled"), "plain waiting");
    expect_text(names_matching("evecs:Scheduled(key = \"k\", due < 4)"), "waiting");
}

GAME_TEST(timers, raise_no_lifecycle_events) {
    static const char *const patterns[] = {"Spawned",       "Despawning",       "Added(Damage)",
                                           "Set(Damage)",   "Removing(Damage)", "Added(Critical)",
                                           "Added(target)", "Removing(source)"};
    evecs_id rogue = SPAWN(), knight = SPAWN();
    for (size_t i = 0; i < COUNT(patterns); i++) LISTEN(text_of("l%zu", i), patterns[i]);
    evecs_id waiting = damage(1, knight, AFTER(1, .key = "k"));
    damage(2, knight, AFTER(1, .key = "k"));
    with_number(waiting, DAMAGE, 3);
    expect_ok(evecs_add(world, waiting, CRITICAL));
    expect_ok(evecs_remove(world, waiting, DAMAGE));
    step(1);
    expect_ok(evecs_despawn(world, damage(1, 0, NULL)));
    expect_log("");
    with_link(damage(1, knight, NULL), EVECS_SOURCE, rogue);
    expect_ok(evecs_despawn(world, rogue));
    expect_ok(evecs_despawn(world, knight));
    expect_log("l1 l1");
}

GAME_TEST(timers, go_with_their_target_and_follow_other_links_policies) {
    evecs_id gone = SPAWN();
    evecs_id aimed = damage(1, gone, NULL), part = with_link(damage(2, 0, NULL), PART_OF, gone);
    with_link(with_link(damage(3, 0, NULL), EVECS_SOURCE, gone), WEAPON, gone);
    evecs_id plain = with_link(SPAWN(), EVECS_TARGET, gone);
    expect_ok(evecs_despawn(world, gone));
    expect(!evecs_alive(world, aimed) && !evecs_alive(world, part) && evecs_alive(world, plain));
    hear("Damage, !source, !weapon", note_damage);
    step(1);
    expect_log("3@1");
}

GAME_TEST(timers, take_their_children_along_when_they_have_fired) {
    evecs_id child = child_of(damage(1, 0, NULL));
    step(1);
    expect(!evecs_alive(world, child));
}

GAME_TEST(timers, the_same_mod_key_and_target_move_one) {
    hear("Damage", note_damage);
    LISTEN("critical", "Critical");
    LOAD("other");
    evecs_id knight = SPAWN(), first = damage(1, 0, AFTER(1, .every = 1, .key = "k"));
    expect_ok(evecs_add(world, first, CRITICAL));
    damage(2, knight, AFTER(2, .key = "k"));
    damage(3, 0, AFTER(2, .key = "l"));
    damage_as("other", 4, AFTER(2, .key = "k"));
    expect_eq(damage(5, 0, AFTER(2, .key = "k")), first);
    expect_eq(evecs_find_scheduled(world, "k", 0), first);
    expect_eq(evecs_find_scheduled(world, "l", knight), 0);
    step(4);
    expect_log("2@2 3@2 4@2 5@2");
    expect_eq(evecs_find_scheduled(world, "k", 0), 0);
}

GAME_TEST(timers, can_be_moved_with_their_own_values_and_key) {
    evecs_event event = {.with = {{CHAT, &(Chat){"hello"}}, {HANDLE, NULL}}};
    evecs_id id = evecs_schedule(world, &event, AFTER(1, .key = "k"));
    event = (evecs_event){.with = {{CRITICAL, NULL}, {CHAT, evecs_get(world, id, CHAT)}}};
    expect_eq(evecs_schedule(world, &event, AFTER(9, .key = timing_of(id)->key)), id);
    expect_text(((Chat *)evecs_get(world, id, CHAT))->text, "hello");
    expect(evecs_has(world, id, CRITICAL) && !evecs_has(world, id, HANDLE));
    event.with[0] = (evecs_value){EVECS_PARENT, &id};
    expect_none(evecs_schedule(world, &event, AFTER(1, .key = "k")), EVECS_CYCLE);
    expect_eq(timing_of(id)->due, 9);
}

GAME_TEST(timers, a_key_follows_a_new_target) {
    evecs_id a = SPAWN(), b = SPAWN();
    evecs_id older = damage(1, a, AFTER(5, .key = "k")), newer = damage(2, b, AFTER(5, .key = "k"));
    with_link(older, EVECS_TARGET, b);
    expect_eq(evecs_find_scheduled(world, "k", a), 0);
    expect_eq(evecs_find_scheduled(world, "k", b), newer);
    expect_ok(evecs_remove(world, newer, EVECS_TARGET));
    expect_eq(evecs_find_scheduled(world, "k", b), older);
    expect_eq(evecs_find_scheduled(world, "k", 0), newer);
}

GAME_TEST(timers, only_the_engine_changes_scheduled) {
    hear("Damage", note_damage);
    evecs_id id = damage(1, 0, AFTER(3));
    static const char why[] = "Scheduled is for the engine's own use";
    expect_refused(evecs_add(world, SPAWN(), EVECS_SCHEDULED), EVECS_INVALID, why);
    expect_refused(evecs_remove(world, id, EVECS_SCHEDULED), EVECS_INVALID, why);
    expect_refused(evecs_set(world, id, EVECS_SCHEDULED, NULL), EVECS_INVALID, why);
    expect_refused(evecs_set_string(world, id, EVECS_SCHEDULED, "key", "k"), EVECS_INVALID, why);
    expect_refused(evecs_send(world, EVECS_SCHEDULED, NULL), EVECS_INVALID, why);
    expect_none(evecs_spawn_with(world, &(evecs_value){EVECS_SCHEDULED, NULL}, 1), EVECS_INVALID,
                why);
    expect_refused(evecs_scheduled_put(world, SPAWN(), timing_of(id), 1), EVECS_INVALID, "`fill`");
    *timing_of(id) = (evecs_scheduled){.due = 1, .every = 1, .key = "mine"};
    step(9);
    expect_log("1@3");
}

GAME_TEST(timers, refuse_a_bad_event) {
    expect_none(evecs_schedule(world, NULL, NULL), EVECS_INVALID, "NULL");
    expect_none(evecs_schedule(world, &(evecs_event){.more_count = 1}, NULL), EVECS_INVALID,
                "more");
    expect_none(evecs_schedule(world, &(evecs_event){.target = SPAWN()}, NULL), EVECS_INVALID,
                "no component");
    expect_none(
        evecs_schedule(world, &(evecs_event){.with = {{FIRE, NULL}}, .dry_run = true}, NULL),
        EVECS_INVALID, "dry run");
    expect_none(evecs_schedule(world, &(evecs_event){.with = {{FIRE, NULL}, {FIRE, NULL}}}, NULL),
                EVECS_INVALID, "twice");
    expect_none(evecs_schedule(world, &(evecs_event){.with = {{EVECS_SPAWNED, NULL}}}, NULL),
                EVECS_INVALID, "cannot schedule: Spawned");
    expect_none(damage(1, despawned_entity(), NULL), EVECS_STALE, "target");
    expect_eq(count_matches("Scheduled"), 0);
}

static void edit_all(evecs_ctx *ctx) {
    Loot *loot = evecs_field(ctx, Loot, 1);
    note("%s:%u:%d", evecs_field(ctx, Chat, 0)->text, loot->drops.count,
         loot->drops.items[0].count++);
    expect_ok(evecs_set_string(world, ctx->event, CHAT, "text", "edited"));
    expect_ok(evecs_append(world, ctx->event, LOOT, "drops", NULL));
    expect_ok(evecs_add(world, ctx->event, DEAD));
}

GAME_TEST(timers, edits_to_a_fired_event_do_not_build_up) {
    hear("Chat, Loot, Handle, Fire, !Dead", edit_all);
    hear("Damage", double_it);
    hear("Damage", note_damage);
    Loot loot = {{&(Item){"gem", 4}, 1, 0}};
    evecs_value more[] = {{HANDLE, NULL}, {FIRE, NULL}};
    evecs_event event = {.with = {{CHAT, &(Chat){"hi"}}, {LOOT, &loot}, {DAMAGE, &(Damage){3}}},
                         .more = more,
                         .more_count = 2};
    evecs_schedule(world, &event, AFTER(1, .every = 1));
    step(2);
    expect_log("hi:1:4 6@1 hi:1:4 6@2");
}

static evecs_id held[3];

static void meddle(evecs_ctx *ctx) {
    int32_t amount = evecs_field(ctx, Damage, 0)->amount;
    if (amount == 10) expect_ok(evecs_despawn(world, held[0]));
    if (amount != 1) return;
    expect_eq(damage(10, 0, AFTER(1, .every = 1, .key = "own")), held[0]);
    expect_ok(evecs_despawn(world, held[1]));
    expect_eq(damage(30, 0, AFTER(2, .key = "moved")), held[2]);
    damage(5, 0, NULL);
    // So that the wheel grows meanwhile.
    for (int i = 0; i < 300; i++) damage(0, 0, AFTER(1000));
    expect_eq(evecs_field(ctx, Damage, 0)->amount, 1);
}

GAME_TEST(timers, listeners_may_despawn_move_and_schedule_meanwhile) {
    hear("Damage", meddle);
    hear("Damage", note_damage);
    held[0] = damage(1, 0, AFTER(1, .key = "own"));
    held[1] = damage(2, 0, NULL);
    held[2] = damage(3, 0, AFTER(1, .key = "moved"));
    damage(4, 0, NULL);
    step(200);
    expect_log("1@1 4@1 10@2 5@2 30@3");
}

GAME_TEST(timers, leave_the_outcome_of_the_hosts_last_fire_alone) {
    LISTEN("no", "Damage", .run = cancel_it, .user = "first");
    LISTEN("never", "Fire", .run = cancel_it, .user = "other");
    evecs_schedule(world, &(evecs_event){.with = {{FIRE, NULL}}}, NULL);
    evecs_outcome outcome = hit(0, 0);
    step(1);
    expect_text(outcome.reason, "first");
    expect_log("no never");
}

static void schedule_in_vain(evecs_ctx *ctx) {
    (void)ctx;
    expect_eq(damage(2, 0, AFTER(9, .key = "k")), 0);
}

static void schedule_in_load(void) { schedule_in_vain(NULL); }

GAME_TEST(timers, dry_runs_parallel_callbacks_and_loads_schedule_nothing) {
    evecs_id id = damage(1, 0, AFTER(5, .key = "k"));
    hear("Fire", schedule_in_vain);
    expect_eq(evecs_fire(world, &(evecs_event){.with = {{FIRE, NULL}}, .dry_run = true}).ran, 1);
    expect_eq(errors_waiting(), 0);
    expect_eq(load_mod("eager", schedule_in_load), EVECS_FAILED);
    expect_error(EVECS_NOT_NOW, "schedule");
    SPAWN(PLAYER);
    evecs_system(
        world, &(evecs_system_desc){.match = "Player", .run = schedule_in_vain, .parallel = true});
    step(1);
    expect_error(EVECS_NOT_NOW, "schedule", "parallel");
    expect_eq(timing_of(id)->due, 5);
    expect_eq(count_matches("Scheduled"), 1);
}

static void schedule_and_fail(evecs_ctx *ctx) {
    damage(1, 0, AFTER(1, .key = "k"));
    evecs_fail(ctx, "no");
}

GAME_TEST(timers, go_with_a_setup_that_fails) {
    hear("Damage", note_damage);
    evecs_system(world, &(evecs_system_desc){.run = schedule_and_fail, .phase = EVECS_SETUP});
    step(3);
    expect_error(EVECS_FAILED, "no");
    expect_log("");
    expect_eq(evecs_find_scheduled(world, "k", 0), 0);
}

static uint64_t period;

static void start_beat(evecs_ctx *ctx) {
    (void)ctx;
    damage(1, 0, AFTER(0, .every = period, .key = "beat"));
}

static void load_beat(void) {
    evecs_system(world, &(evecs_system_desc){.run = start_beat, .phase = EVECS_START});
}

GAME_TEST(timers, a_start_system_does_not_put_off_what_is_there) {
    hear("Damage", note_damage);
    period = 4;
    for (int i = 0; i < 3; i++) {
        expect_ok(LOAD("drum", load_beat));
        step(3);
    }
    period = 2;
    expect_ok(LOAD("drum", load_beat));
    step(4);
    expect_log("1@4 1@8 1@11 1@13");
}

static void load_poison(void) {
    evecs_tag(world, "Poison");
    hear("Damage, Poison", do_nothing);
}

static evecs_id poison(int32_t amount, const evecs_timing *timing) {
    evecs_event event = {
        .with = {{DAMAGE, &(Damage){amount}}, {evecs_lookup(world, "Poison"), NULL}}};
    return evecs_schedule(world, &event, timing);
}

GAME_TEST(timers, wait_for_the_mod_of_any_component_and_do_not_burst) {
    hear("Damage", note_damage);
    expect_ok(LOAD("witch", load_poison));
    poison(1, AFTER(3, .every = 3));
    poison(2, AFTER(2));
    damage_as("witch", 3, AFTER(2));
    damage(4, 0, AFTER(101));
    expect_ok(evecs_mod_unload(world, "witch"));
    step(100);
    expect_log("3@2");
    expect_ok(LOAD("witch", load_poison));
    step(4);
    expect_log("2@101 1@101 4@101 1@104");
}

static void unload_witch(evecs_ctx *ctx) { expect_ok(evecs_mod_unload(ctx->world, "witch")); }

GAME_TEST(timers, wait_for_a_mod_that_goes_in_their_tick) {
    hear("Damage", note_damage);
    hear("Fire", unload_witch);
    expect_ok(LOAD("witch", load_poison));
    evecs_schedule(world, &(evecs_event){.with = {{FIRE, NULL}}}, NULL);
    poison(1, NULL);
    step(2);
    expect_ok(LOAD("witch", load_poison));
    step(1);
    expect_log("1@3");
}

static void load_wolf(void) { evecs_prefab(world, "Wolf"); }

GAME_TEST(timers, go_with_a_prefab_that_is_their_target_if_nothing_keeps_data) {
    expect_ok(LOAD("zoo", load_wolf));
    evecs_id id = damage(1, evecs_lookup(world, "Wolf"), NULL);
    expect_ok(evecs_mod_unload(world, "zoo"));
    expect(!evecs_alive(world, id));
}

GAME_TEST(timers, a_renamed_mod_keeps_its_keys) {
    expect_ok(LOAD("old"));
    evecs_id id = damage_as("old", 1, AFTER(5, .key = "k"));
    expect_ok(LOAD("new", .formerly = {"old"}));
    expect_text(timing_of(id)->mod, "old");
    expect_ok(evecs_mod_unload(world, "old"));
    expect_text(timing_of(id)->mod, "new");
    expect_eq(damage_as("new", 2, AFTER(5, .key = "k")), id);
}

static void load_own_scheduled(void) { component_with("Scheduled", "hour: i32"); }

GAME_TEST(timers, the_name_gives_way_to_a_users_own) {
    expect_eq(evecs_lookup(world, "Scheduled"), EVECS_SCHEDULED);
    expect_ok(LOAD("diary", load_own_scheduled));
    evecs_id own = evecs_lookup(world, "Scheduled");
    expect_text(evecs_component_of(world, own)->full_name, "diary:Scheduled");
    expect_text(evecs_name(world, own), "Scheduled");
    expect_text(evecs_name(world, EVECS_SCHEDULED), "evecs:Scheduled");
    with_name(SPAWN(own), "meeting");
    with_name(damage(1, 0, NULL), "waiting");
    expect_text(names_matching("Scheduled"), "meeting");
    expect_text(names_matching("evecs:Scheduled"), "waiting");
    expect_ok(evecs_mod_unload(world, "diary"));
    expect_text(evecs_name(world, EVECS_SCHEDULED), "Scheduled");
    expect(evecs_tag(world, "Scheduled") > EVECS_SCHEDULED);
    expect_none(evecs_tag(world, "evecs:Scheduled"), EVECS_TAKEN, "built in");
}

static void note_firer(const evecs_trace *trace, void *user) {
    (void)user;
    note("%s", trace->fired_by);
}

GAME_TEST(timers, a_trace_names_the_mod_that_scheduled) {
    expect_ok(LOAD("farm"));
    damage_as("farm", 1, NULL);
    evecs_observe(world, &(evecs_observer_desc){.trace = note_firer});
    step(1);
    hit(0, 0);
    expect_log("farm (scheduled) host");
}
