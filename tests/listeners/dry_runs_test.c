// A dry run cannot change the world through pointers, whether it gets them or is lent them.
#include "tests/support/game.h"

#define FIRE_EVENT(...) evecs_fire(world, &(evecs_event){__VA_ARGS__})
#define HEAR(...) expect(evecs_listen(world, &(evecs_listener_desc){.match = __VA_ARGS__}))

static evecs_id knight;

static void spawn_knight(void) {
    knight = with_number(SPAWN(), HEALTH, 5);
    expect_ok(evecs_set(world, knight, CHAT, &(Chat){"hi"}));
    expect_ok(evecs_set(world, knight, LOOT, &(Loot){{&(Item){"axe", 1}, 1, 0}}));
    expect_ok(evecs_set(world, knight, HANDLE, &(Handle){&(int32_t){7}}));
}

static void expect_unharmed(evecs_id entity) {
    expect_eq(number_of(entity, HEALTH), 5);
    expect_text(((Chat *)evecs_get(world, entity, CHAT))->text, "hi");
    const Loot *loot = evecs_get(world, entity, LOOT);
    expect_eq(loot->drops.count, 1);
    expect_text(loot->drops.items[0].name, "axe");
    expect_eq(loot->drops.items[0].count, 1);
    expect_eq(*((Handle *)evecs_get(world, entity, HANDLE))->cell, 7);
}

static void harm(evecs_id entity) {
    *(int32_t *)evecs_get(world, entity, HEALTH) = 0;
    *(char *)((Chat *)evecs_get(world, entity, CHAT))->text = 'X';
    Loot *loot = evecs_get(world, entity, LOOT);
    loot->drops.items[0].count = 0;
    *(char *)loot->drops.items[0].name = 'X';
    *((Handle *)evecs_get(world, entity, HANDLE))->cell = 0;
    note("harmed");
}

static void harm_knight(evecs_ctx *ctx) { (void)ctx, harm(knight); }
static void ask(evecs_id kind) {
    expect_ok(FIRE_EVENT(.with = {{kind, NULL}}, .dry_run = true).status);
}

GAME_TEST(dry_runs, writes_through_get_reach_no_data_string_list_or_hooked_value) {
    spawn_knight();
    HEAR("Fire", .run = harm_knight);
    for (int round = 0; round < 3; round++) {
        ask(FIRE);
        expect_log("harmed");
        expect_unharmed(knight);
    }
    FIRE_EVENT(.with = {{FIRE, NULL}});
    expect_eq(number_of(knight, HEALTH), 0);
}

static void spawn_and_ask(evecs_ctx *ctx) {
    (void)ctx;
    spawn_knight();
    ask(FIRE);
    expect_unharmed(knight);
}

GAME_TEST(dry_runs, nor_do_they_reach_an_entity_made_in_the_same_callback) {
    HEAR("Fire", .run = harm_knight);
    in_system(spawn_and_ask);
    expect_log("harmed");
    expect_unharmed(knight);
}

static void wear_twice(evecs_ctx *ctx) {
    (void)ctx;
    for (int i = 0; i < 2; i++) --*(int32_t *)evecs_get(world, knight, HEALTH);
    note("%d", number_of(knight, HEALTH));
}

GAME_TEST(dry_runs, a_listener_reads_back_its_own_writes_and_the_next_does_not) {
    spawn_knight();
    for (int i = 0; i < 2; i++) HEAR("Fire", .run = wear_twice);
    ask(FIRE);
    expect_log("3 3");
}

static void harm_rows(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) harm(ctx->entities[i]);
}

static void run_query(evecs_ctx *ctx) { expect_ok(evecs_query_each(ctx->user, harm_rows, NULL)); }

GAME_TEST(dry_runs, get_gives_copies_in_a_query_and_in_a_parallel_one) {
    for (int parallel = 0; parallel < 2; parallel++) {
        open_game(&(evecs_world_desc){.threads = 2});
        evecs_id knights[3];
        for (size_t i = 0; i < COUNT(knights); i++) spawn_knight(), knights[i] = knight;
        evecs_query_desc desc = {.match = "Health", .parallel = parallel};
        HEAR("Fire", .run = run_query, .user = evecs_query_new(world, &desc));
        ask(FIRE);
        expect_log("harmed harmed harmed");
        for (size_t i = 0; i < COUNT(knights); i++) expect_unharmed(knights[i]);
    }
}

static void harm_around_a_fire(evecs_ctx *ctx) {
    int32_t *health = evecs_get(world, knight, HEALTH);
    fire_tag(ctx);
    *health = 1;
    harm(knight);
}

GAME_TEST(dry_runs, get_gives_copies_in_a_nested_fire_and_after_it) {
    spawn_knight();
    HEAR("Fire", .run = harm_around_a_fire, .user = &ICE);
    HEAR("Ice", .run = harm_knight);
    ask(FIRE);
    expect_log("harmed harmed");
    expect_unharmed(knight);
}

static evecs_id outer_event;

static void ask_about_fire(evecs_ctx *ctx) {
    outer_event = ctx->event;
    ask(FIRE);
}

static void spoil_outer_event(evecs_ctx *ctx) {
    (void)ctx;
    Damage *damage = evecs_get(world, outer_event, DAMAGE);
    note("%d", damage->amount);
    damage->amount = 0;
    *(evecs_id *)evecs_get(world, outer_event, EVECS_TARGET) = 0;
}

GAME_TEST(dry_runs, writes_through_get_do_not_reach_an_outer_real_event) {
    spawn_knight();
    HEAR("Damage", .run = ask_about_fire);
    HEAR("Damage, target.Health", .run = double_it);
    HEAR("Fire", .run = spoil_outer_event);
    hit(0, knight);
    expect_log("10");
    expect_eq(dealt.amount, 20);
}

static void double_through_get(evecs_ctx *ctx) {
    ((Damage *)evecs_get(world, ctx->event, DAMAGE))->amount *= 2;
}

GAME_TEST(dry_runs, writes_through_get_do_reach_the_dry_event) {
    HEAR("Damage", .run = double_through_get);
    Damage damage = {10};
    FIRE_EVENT(.with = {{DAMAGE, &damage}}, .dry_run = true);
    expect_eq(damage.amount, 20);
}

static void harm_event(evecs_ctx *ctx) {
    harm(ctx->event);
    expect_ok(evecs_set_string(world, ctx->event, CHAT, "text", "something longer"));
    expect_ok(evecs_append(world, ctx->event, LOOT, "drops", &(Item){"gem", 1}));
    expect_ok(evecs_set(world, ctx->event, HANDLE, &(Handle){&(int32_t){9}}));
}

static void lend_knights_values(void) {
    evecs_value values[] = {{HEALTH, NULL}, {CHAT, NULL}, {LOOT, NULL}, {HANDLE, NULL}};
    for (size_t i = 0; i < COUNT(values); i++)
        values[i].data = evecs_get(world, knight, values[i].component);
    FIRE_EVENT(.with = {values[0], values[1]}, .more = values + 2, .more_count = 2,
               .dry_run = true);
    expect_log("harmed");
    expect_unharmed(knight);
}

static void spawn_and_lend(evecs_ctx *ctx) { (void)ctx, spawn_knight(), lend_knights_values(); }

GAME_TEST(dry_runs, an_entitys_own_values_can_be_lent_from_a_row_or_inside_a_callback) {
    HEAR("Health", .run = harm_event);
    spawn_knight();
    for (int round = 0; round < 2; round++) lend_knights_values();
    in_system(spawn_and_lend);
    expect_unharmed(knight);
}

GAME_TEST(dry_runs, an_item_of_a_stored_list_and_a_queued_event_can_be_lent) {
    evecs_id combo = evecs_component(
        world, &(evecs_component_desc){.name = "Combo", .declaration = "blows: Damage[]"});
    evecs_id entity = SPAWN(combo);
    for (int i = 0; i < 3; i++)
        expect_ok(evecs_append(world, entity, combo, "blows", &(Damage){4}));
    expect_ok(evecs_send(world, DAMAGE, &(Damage){4}));
    HEAR("Damage", .run = double_it);
    Damage *lent[] = {(Damage *)((evecs_list *)evecs_get(world, entity, combo))->items + 2,
                      (Damage *)evecs_peek(world, DAMAGE).items};
    for (size_t i = 0; i < COUNT(lent); i++) {
        expect_eq(FIRE_EVENT(.with = {{DAMAGE, lent[i]}}, .dry_run = true).ran, 1);
        expect_eq(lent[i]->amount, 4);
    }
}

static void take_first_drop(evecs_ctx *ctx) { evecs_field(ctx, Loot, 0)->drops.items[0].count = 0; }

GAME_TEST(dry_runs, a_shallow_copy_of_an_entitys_value_can_be_lent) {
    spawn_knight();
    HEAR("Loot", .run = take_first_drop);
    Loot copy = *(Loot *)evecs_get(world, knight, LOOT);
    FIRE_EVENT(.with = {{LOOT, &copy}}, .dry_run = true);
    expect_unharmed(knight);
}

static void ask_with_own_damage(evecs_ctx *ctx) {
    if (!ctx->dry_run)
        FIRE_EVENT(.with = {{DAMAGE, evecs_get(world, ctx->event, DAMAGE)}, {FIRE, NULL}},
                   .dry_run = true);
}

GAME_TEST(dry_runs, an_outer_real_events_value_can_be_lent) {
    HEAR("Damage", .run = ask_with_own_damage);
    HEAR("Damage, Fire", .run = double_it);
    expect_eq(hit(0, 0).ran, 1);
    expect_eq(dealt.amount, 10);
}

typedef struct Attack {
    Damage damage;
    int32_t reach[15];
} Attack;

static evecs_id attack;

static void read_part_and_whole(evecs_ctx *ctx) {
    (void)ctx;
    note("%d", number_of(outer_event, DAMAGE));
    note("%d", ((Attack *)evecs_get(world, knight, attack))->reach[14]);
}

GAME_TEST(dry_runs, get_tells_a_component_from_its_first_member) {
    attack = EVECS_COMPONENT(world, Attack);
    knight = SPAWN();
    expect_ok(evecs_set(world, knight, attack, &(Attack){{10}, {[14] = 3}}));
    HEAR("Damage", .run = ask_about_fire);
    HEAR("Fire", .run = read_part_and_whole);
    FIRE_EVENT(.with = {{DAMAGE, &((Attack *)evecs_get(world, knight, attack))->damage}});
    expect_log("10 3");
}

static void lengthen_chat(evecs_ctx *ctx) {
    expect_ok(evecs_set_string(world, ctx->event, CHAT, "text", "hello there"));
}

static void lend_chat_and_fire_again(evecs_ctx *ctx) {
    (void)ctx;
    Chat *chat = evecs_get(world, knight, CHAT);
    FIRE_EVENT(.with = {{CHAT, chat}});
    FIRE_EVENT(.with = {{ICE, NULL}});
    note("%s", chat->text);
}

GAME_TEST(dry_runs, a_string_given_to_a_lent_copy_lasts_as_it_would_in_a_real_fire) {
    spawn_knight();
    HEAR("Fire", .run = lend_chat_and_fire_again);
    HEAR("Chat", .run = lengthen_chat);
    HEAR("Ice", .run = cancel_it, .user = "too cold");
    FIRE_EVENT(.with = {{FIRE, NULL}});
    expect_log("hello there");
    ask(FIRE);
    expect_log("hello there");
}
