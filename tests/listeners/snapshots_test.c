#include "tests/support/game.h"

enum { MOST = 64 };

// A save that knows Health, Fire and parent.
static struct {
    evecs_snapshot snapshot;
    evecs_id entities[MOST], free_ids[MOST], parents[MOST];
    int32_t points[MOST];
    bool burning[MOST];
    const char *setups[MOST];
} saved;

static void keep(const evecs_snapshot *snapshot, void *user) {
    (void)user;
    saved.snapshot = *snapshot;
    saved.snapshot.entities = saved.entities;
    saved.snapshot.free_ids = saved.free_ids;
    saved.snapshot.setups = saved.setups;
    for (size_t i = 0; i < snapshot->free_count; i++) saved.free_ids[i] = snapshot->free_ids[i];
    for (size_t i = 0; i < snapshot->setup_count; i++)
        saved.setups[i] = text_of("%s", snapshot->setups[i]);
    for (size_t i = 0; i < snapshot->entity_count; i++) {
        evecs_id entity = saved.entities[i] = snapshot->entities[i];
        saved.points[i] = number_of(entity, HEALTH);
        saved.burning[i] = evecs_has(world, entity, FIRE);
        saved.parents[i] = evecs_linked(world, entity, EVECS_PARENT);
    }
    expect_none(evecs_spawn(world), EVECS_NOT_NOW);
}

static void fill(evecs_world *filled, void *user) {
    (void)user;
    for (size_t i = 0; i < saved.snapshot.entity_count; i++) {
        evecs_id entity = saved.entities[i];
        expect_eq(evecs_components_of(filled, entity, NULL, 0), 0);
        with_link(with_number(entity, HEALTH, saved.points[i]), EVECS_PARENT, saved.parents[i]);
        if (saved.burning[i]) expect_ok(evecs_add(filled, entity, FIRE));
    }
}

static void save(void) { expect_ok(evecs_snapshot_take(world, keep, NULL)); }
static evecs_status load(void) {
    return evecs_snapshot_restore(world, &saved.snapshot, fill, NULL);
}

static void mix(uint64_t *hash, uint64_t value) { *hash = (*hash ^ value) * 0x100000001b3; }

static void hash_rows(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) {
        mix(ctx->user, ctx->entities[i]);
        mix(ctx->user, (uint64_t)evecs_field(ctx, int32_t, 0)[i]);
    }
}

static uint64_t run_on(evecs_id doomed) {
    uint64_t hash = evecs_clock_of(world).tick;
    expect_ok(evecs_each(world, "Health", hash_rows, &hash));
    expect_ok(evecs_despawn(world, doomed));
    for (int i = 0; i < 30; i++) SPAWN(HEALTH);
    expect_ok(evecs_each(world, "Health", hash_rows, &hash));
    return hash;
}

GAME_TEST(snapshots, running_on_from_one_equals_running_on_without) {
    evecs_id all[40];
    for (int32_t i = 0; i < 40; i++) all[i] = with_number(SPAWN(), HEALTH, i);
    for (int i = 38; i > 0; i -= 3) with_link(all[i], EVECS_PARENT, all[39]);
    for (int i = 0; i < 39; i += 2) expect_ok(evecs_add(world, all[i * 7 % 39], FIRE));
    for (int i = 0; i < 39; i += 5) expect_ok(evecs_despawn(world, all[i * 11 % 39]));
    evecs_step(world, 5);
    save();
    uint64_t straight = run_on(all[39]);
    evecs_step(world, 5);
    expect_ok(load());
    expect_eq(run_on(all[39]), straight);
    open_game(NULL);
    expect_ok(load());
    expect_eq(run_on(all[39]), straight);
}

static void note_unread(evecs_ctx *ctx) {
    evecs_events events = evecs_read(ctx, HANDLE);
    note("%zu", (size_t)(events.count + events.missed));
}

GAME_TEST(snapshots, a_restore_empties_the_queues_and_raises_nothing) {
    SPAWN(HEALTH);
    save();
    SYSTEM("read", "", .run = note_unread);
    evecs_set(world, with_name(SPAWN(), "extra"), HANDLE, &(Handle){&(int32_t){5}});
    LISTEN("any", "Spawned|Despawning|Added(Health)|Set(Health)|Removing(Health)");
    for (int round = 0; round < 2; round++) {
        evecs_send(world, HANDLE, &(Handle){&(int32_t){5}});
        expect_ok(load());
        expect_eq(evecs_clock_of(world).restores, round + 1);
        expect(!live_handles && !evecs_lookup(world, "extra"));
        evecs_step(world, 1);
        expect_log("read 0");
    }
    evecs_send(world, HANDLE, NULL);
    evecs_step(world, 1);
    expect_log("read 1");
}

GAME_TEST(snapshots, only_setup_systems_that_had_not_run_do_so_afterwards) {
    SYSTEM("old", "", .phase = EVECS_SETUP);
    evecs_step(world, 1);
    save();
    expect_text(saved.setups[0], "host:old");
    open_game(NULL);
    SYSTEM("new", "", .phase = EVECS_SETUP);
    evecs_step(world, 1);
    expect_log("old new");
    expect_ok(load());
    SYSTEM("old", "", .phase = EVECS_SETUP);
    evecs_step(world, 1);
    expect_log("new");
}

GAME_TEST(snapshots, no_bound_listener_and_no_prefabs_link_reaches_into_the_loaded_world) {
    evecs_id kept = SPAWN(HEALTH);
    save();
    evecs_id lost = SPAWN(),
             orc = with_link(with_link(evecs_prefab(world, "Orc"), OWNER, kept), WEAPON, lost);
    LISTEN("kept", "", .entity = kept);
    LISTEN("lost", "", .entity = lost);
    expect_ok(load());
    expect_text(rule_names(), "");
    hit(0, kept);
    hit(0, SPAWN());
    expect_log("");
    expect(!evecs_has(world, orc, OWNER) && !evecs_has(world, orc, WEAPON));
}

GAME_TEST(snapshots, unsound_ids_change_nothing) {
    evecs_id first = SPAWN(HEALTH), second = SPAWN(HEALTH);
    despawned_entity();
    save();
    with_name(SPAWN(), "survivor");
    const evecs_id unsound[] = {0,
                                first,
                                HEALTH,
                                evecs_prefab(world, "Orc"),
                                UINT64_MAX,
                                saved.free_ids[0],
                                second + (1 << 29)};
    for (size_t i = 0; i < COUNT(unsound); i++) {
        saved.entities[1] = unsound[i];
        expect_refused(load(), EVECS_INVALID);
    }
    expect_text(names_matching(""), "? ? survivor");
}

static void snapshot_inside(evecs_ctx *ctx) {
    expect_refused(evecs_snapshot_take(ctx->world, keep, NULL), EVECS_NOT_NOW);
    expect_refused(load(), EVECS_NOT_NOW);
}

GAME_TEST(snapshots, are_refused_inside_callbacks) {
    save();
    in_query(snapshot_inside);
    in_listener(snapshot_inside);
    in_system(snapshot_inside);
}

static void keep_nothing(const evecs_snapshot *snapshot, void *user) { (void)snapshot, (void)user; }

GAME_TEST(snapshots, a_link_written_through_a_pointer_is_mended_first) {
    evecs_id old = SPAWN(HEALTH), other = SPAWN(HEALTH), gone = SPAWN(HEALTH);
    evecs_id moved = with_link(SPAWN(HEALTH), EVECS_PARENT, old);
    evecs_id bereft = with_link(SPAWN(HEALTH), EVECS_PARENT, old);
    evecs_id looped = with_link(SPAWN(HEALTH), EVECS_PARENT, old);
    expect_ok(evecs_despawn(world, gone));
    *(evecs_id *)evecs_get(world, moved, EVECS_PARENT) = other;
    *(evecs_id *)evecs_get(world, bereft, EVECS_PARENT) = gone;
    *(evecs_id *)evecs_get(world, looped, EVECS_PARENT) = looped;
    expect_ok(evecs_snapshot_take(world, keep_nothing, NULL));
    for (int i = 0; i < 3; i++) expect_error(EVECS_WARNING, "parent", "evecs_set_link");
    expect_eq(evecs_linked(world, moved, EVECS_PARENT), other);
    expect(!evecs_has(world, bereft, EVECS_PARENT));
    expect_eq(evecs_linked(world, looped, EVECS_PARENT), old);
    expect_ok(evecs_despawn(world, other));
    expect(!evecs_alive(world, moved));
}
