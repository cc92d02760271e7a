// A random game that goes only by what it finds in the world, so that anything which a restore
// misses changes what it sees later. The model is the first run: its hash after each tick.
#include "tests/support/game.h"
#include "tests/support/random.h"

enum { TICKS = 60, COPIES = 4, MOST = 4096, CROWD = 150 };

static uint64_t dice, hash, bound_calls;
static evecs_id crowd[MOST], prefabs[2];
static int crowd_size;

static void mix(uint64_t value) { hash = (hash ^ value) * 0x100000001b3; }

static void mix_text(const char *text) {
    for (mix(text != NULL); text && *text; text++) mix((unsigned char)*text);
}

static void look_at_values(evecs_id entity) {
    const Chat *chat = evecs_get(world, entity, CHAT);
    const Loot *loot = evecs_get(world, entity, LOOT);
    const Handle *handle = evecs_get(world, entity, HANDLE);
    const evecs_scheduled *scheduled = evecs_get(world, entity, EVECS_SCHEDULED);
    mix_text(chat ? chat->text : NULL);
    for (uint32_t i = 0; loot && i < loot->drops.count; i++) mix_text(loot->drops.items[i].name);
    mix(handle ? (uint64_t)*handle->cell : 0);
    mix(evecs_has(world, entity, HEALTH) ? (uint64_t)number_of(entity, HEALTH) : 0);
    if (scheduled) mix(scheduled->due);
    if (scheduled) mix_text(scheduled->key);
}

static void look_at(evecs_id entity) {
    evecs_id ids[16];
    mix(entity);
    mix_text(evecs_name(world, entity));
    look_at_values(entity);
    for (size_t i = evecs_components_of(world, entity, ids, COUNT(ids)); i--;) mix(ids[i]);
    const evecs_id links[] = {EVECS_PARENT, OWNER, WEAPON};
    for (size_t i = 0; i < COUNT(links); i++) {
        mix(evecs_linked(world, entity, links[i]));
        size_t count = evecs_holders(world, entity, links[i], ids, COUNT(ids));
        for (size_t k = 0; k < count && k < COUNT(ids); k++) mix(ids[k]);
    }
}

static void list_rows(evecs_ctx *ctx) {
    mix(ctx->count);
    for (size_t i = 0; i < ctx->count; i++) {
        look_at(ctx->entities[i]);
        if (crowd_size < MOST) crowd[crowd_size++] = ctx->entities[i];
    }
}

static void survey(void) {
    crowd_size = 0;
    expect_ok(evecs_each(world, "?Health", list_rows, NULL));
    int ordinary = crowd_size;
    expect_ok(evecs_each(world, "Scheduled", list_rows, NULL));
    crowd_size = ordinary;
    look_at(EVECS_WORLD_ENTITY);
    mix(evecs_holders(world, prefabs[0], WEAPON, NULL, 0));
}

// A living one.
static evecs_id anyone(void) {
    evecs_id entity = crowd_size ? crowd[roll(crowd_size)] : 0;
    return evecs_alive(world, entity) ? entity : SPAWN();
}

static void hear_bound(evecs_ctx *ctx) {
    mix((uintptr_t)ctx->user);
    bound_calls++;
}

static void change_value(evecs_id entity) {
    const char *words[] = {"", "a", "longer words"};
    Item drops[] = {{words[roll(3)], 1}, {words[roll(3)], 2}};
    int32_t number = roll(100);
    switch (roll(5)) {
    case 0: evecs_set(world, entity, CHAT, &(Chat){words[roll(3)]}); break;
    case 1: evecs_set(world, entity, LOOT, &(Loot){{drops, (uint32_t)roll(3), 0}}); break;
    case 2: evecs_set(world, entity, HANDLE, &(Handle){&number}); break;
    case 3: evecs_remove(world, entity, (evecs_id[]){CHAT, LOOT, HANDLE, OWNER}[roll(4)]); break;
    default: with_number(entity, HEALTH, number);
    }
}

static void act(void) {
    evecs_id entity = anyone(), other = anyone();
    const char *name = text_of("name %d", roll(12));
    int32_t number = roll(100);
    evecs_timing timing = {.after = (uint64_t)roll(9), .key = number % 2 ? name : NULL};
    switch (roll(14)) {
    case 0:
        for (int i = crowd_size < CROWD ? roll(60) : 0; i; i--) child_of(anyone());
        break;
    case 1: evecs_despawn(world, entity); break;
    case 2: evecs_set_link(world, entity, OWNER, other); break;
    case 3: evecs_set_link(world, entity, WEAPON, prefabs[roll(2)]); break;
    case 4:
        if (!evecs_find_entity(world, name)) with_name(entity, name);
        break;
    case 5: evecs_send(world, DAMAGE, &number); break;
    case 6: evecs_send(world, CHAT, &(Chat){name}); break;
    case 7:
        mix(evecs_schedule(world, &(evecs_event){.target = entity, .with = {{DAMAGE, &number}}},
                           &timing));
        break;
    case 8:
        evecs_listen(world,
                     &(evecs_listener_desc){.match = "Damage",
                                            .entity = one_in(9) ? EVECS_WORLD_ENTITY : entity,
                                            .run = hear_bound,
                                            .user = &crowd[number]});
        break;
    case 9:
        for (int i = 0; i < 10; i++)
            mix(hit(entity, one_in(9) ? EVECS_WORLD_ENTITY : anyone()).ran);
        break;
    case 10: change_value(EVECS_WORLD_ENTITY); break;
    default: change_value(entity);
    }
}

static void read_and_act(evecs_ctx *ctx) {
    if (one_in(2)) {
        evecs_events hits = evecs_read(ctx, DAMAGE), chats = evecs_read(ctx, CHAT);
        for (size_t i = 0; i < hits.count; i++)
            mix((uint64_t)((const Damage *)hits.items)[i].amount);
        for (size_t i = 0; i < chats.count; i++) mix_text(((const Chat *)chats.items)[i].text);
        mix(hits.missed);
    }
    for (int i = roll(5); i; i--) act();
}

static void hear_damage(evecs_ctx *ctx) { mix(ctx->target), mix(evecs_clock_of(world).tick); }

static uint64_t play_tick(uint64_t seed) {
    dice = seed << 32 | evecs_clock_of(world).tick;
    hash = 0;
    survey();
    for (int i = roll(5); i; i--) act();
    expect_ok(evecs_step(world, 1));
    mix(evecs_peek(world, DAMAGE).count);
    survey();
    return hash;
}

static void open_arena(void) {
    open_game(NULL);
    hit(0, 0); // so that sending Damage draws no warning
    prefabs[0] = evecs_prefab(world, "Sword");
    prefabs[1] = with_link(evecs_prefab(world, "Hilt"), EVECS_PARENT, prefabs[0]);
    evecs_listen(world,
                 &(evecs_listener_desc){.match = "Damage, target.Health", .run = hear_damage});
    for (uint32_t every = 1; every < 6; every += 2)
        evecs_system(world, &(evecs_system_desc){.run = read_and_act, .every = every});
}

static void play_with_rollbacks(uint64_t seed, const uint64_t *first_run) {
    uint64_t own_dice = ~seed;
    evecs_copy *copies[COPIES] = {0};
    for (int step = 0; step < 2 * TICKS && evecs_clock_of(world).tick < TICKS; step++) {
        evecs_copy **copy = &copies[random_below(&own_dice, COPIES)];
        int choice = random_below(&own_dice, 8);
        if (choice < 3) expect_ok(evecs_capture(world, copy));
        // A wrong guess at the future, as a rollback corrects.
        if (choice == 3 && *copy) play_tick(~seed), play_tick(~seed);
        if (choice >= 3 && choice < 5 && *copy) expect_ok(evecs_restore(world, *copy));
        uint64_t tick = evecs_clock_of(world).tick;
        if (play_tick(seed) != first_run[tick])
            fail_at(HERE("the run"), "differs at tick %d of seed %d", (int)tick, (int)seed);
    }
    for (size_t i = 0; i < COPIES; i++) evecs_copy_free(copies[i]);
}

TEST(copy_property, running_on_from_a_copy_equals_the_first_run) {
    for (uint64_t seed = 1; seed <= seed_count(12); seed++) {
        uint64_t first_run[TICKS];
        open_arena();
        for (size_t tick = 0; tick < TICKS; tick++) first_run[tick] = play_tick(seed);
        open_arena();
        play_with_rollbacks(seed, first_run);
    }
    close_world();
    expect(bound_calls > 100);
    expect_eq(live_handles, 0);
}
