// Reloads that change a component's members, and a keeper that carries one number across.
#include "tests/support/game.h"

#include <evecs/containers.h>

typedef struct held_value {
    evecs_id entity, component;
    int32_t coins;
} held_value;

static held_value *held;
static bool refusing, failing;

static int32_t *coins_in(const evecs_type *type, const void *value) {
    for (uint32_t i = 0; type && type->kind == EVECS_STRUCT && i < type->count; i++)
        if (!strcmp(type->members[i].name, "coins"))
            return (int32_t *)((const char *)value + type->members[i].offset);
    return NULL;
}

static void hold_value(evecs_id entity, const void *value, void *user) {
    const evecs_component_info *info = user;
    const int32_t *coins = coins_in(info->type, value);
    arrput(held, ((held_value){entity, info->id, coins ? *coins : 0}));
}

static bool prepare(evecs_world *changing, const evecs_handover *change, void *user) {
    (void)user;
    if (refusing && strcmp(change->mod, "host") != 0)
        return !evecs_report(changing, EVECS_INVALID, "too new");
    for (size_t i = 0; i < change->outgoing_count; i++)
        evecs_each_value(changing, change->outgoing[i].id, hold_value,
                         (void *)&change->outgoing[i]);
    return true;
}

static bool is_outgoing(const evecs_handover *change, evecs_id component) {
    for (size_t i = 0; i < change->outgoing_count; i++)
        if (change->outgoing[i].id == component) return true;
    return false;
}

static void apply(evecs_world *changing, const evecs_handover *change, void *user) {
    (void)user;
    for (size_t i = arrlenu(held); i--;) {
        const evecs_component_info *info = evecs_component_of(changing, held[i].component);
        if (!info || !evecs_lookup(changing, info->full_name)) {
            if (is_outgoing(change, held[i].component))
                expect_ok(evecs_remove(changing, held[i].entity, held[i].component));
            continue;
        }
        if (!info->link) expect_ok(evecs_add(changing, held[i].entity, info->id));
        int32_t *coins = coins_in(info->type, evecs_get(changing, held[i].entity, info->id));
        if (coins) *coins = held[i].coins;
        arrdel(held, i);
    }
}

static bool finish(evecs_world *changing, const char *mod, void *user) {
    (void)user;
    if (!failing) return true;
    failing = false;
    SPAWN();
    return !evecs_report(changing, EVECS_FAILED, "%s's migration", mod);
}

static void undo(evecs_world *changing, const char *mod, void *user) {
    (void)changing, (void)user, note("undo:%s", mod);
}

#define KEEPER_TEST(name)                                                                          \
    static void name##_keeping(void);                                                              \
    GAME_TEST(layouts, name) {                                                                     \
        evecs_keeper_set(                                                                          \
            world,                                                                                 \
            &(evecs_keeper){.prepare = prepare, .apply = apply, .finish = finish, .undo = undo});  \
        name##_keeping();                                                                          \
        arrfree(held);                                                                             \
    }                                                                                              \
    static void name##_keeping(void)

static const char *members = "coins: i32";
static evecs_id wallet, players[40];
static bool broken;

static int32_t *coins_of(evecs_id entity) {
    void *value = evecs_get(world, entity, wallet);
    return value ? coins_in(evecs_component_of(world, wallet)->type, value) : NULL;
}

static void load_bank(void) {
    if (!members) wallet = evecs_tag(world, "Wallet");
    else if (!*members) wallet = evecs_link(world, "Wallet", EVECS_REMOVE_LINK);
    else wallet = component_with("Wallet", members);
    if (!wallet) return;
    evecs_id banker = evecs_prefab(world, "Banker");
    if (!members || *members) expect_ok(evecs_add(world, banker, wallet));
    if (coins_of(banker)) *coins_of(banker) = 1000;
    if (broken) evecs_report(world, EVECS_IO, "typo");
}

static evecs_status load_members(const char *declaration) {
    members = declaration;
    return LOAD("bank", load_bank);
}

static void open_bank(const char *declaration) {
    expect_ok(load_members(declaration));
    for (size_t i = 0; i < COUNT(players); i++) {
        players[i] = with_number(i % 2 ? SPAWN(wallet, CHAT) : SPAWN(wallet), HEALTH, (int32_t)i);
        *coins_of(players[i]) = 100 + (int32_t)i;
    }
}

static void expect_balances(void) {
    for (size_t i = 0; i < COUNT(players); i++) {
        expect_eq(*coins_of(players[i]), 100 + i);
        expect_eq(number_of(players[i], HEALTH), i);
    }
    expect_eq(*coins_of(evecs_lookup(world, "Banker")), 1000);
    expect_ok(evecs_despawn(world, evecs_spawn_from(world, evecs_lookup(world, "Banker"))));
}

KEEPER_TEST(a_reload_converts_the_live_values_and_raises_nothing) {
    open_bank("coins: i32");
    evecs_id first = wallet;
    LISTEN("any", "Added(Wallet)|Set(Wallet)|Removing(Wallet), target.Health");
    const char *layouts[] = {"owner: string, coins: i32", "coins: i32, log: string[], rate: f64",
                             "pad: u8, coins: i32", "coins: i32"};
    for (size_t i = 0; i < COUNT(layouts); i++) {
        expect_ok(load_members(layouts[i]));
        expect_eq(wallet, first);
        expect_balances();
        if (!i) expect_ok(evecs_set_string(world, players[3], wallet, "owner", "Ann"));
        expect_log("");
    }
}

KEEPER_TEST(a_reload_that_fails_leaves_the_old_layout_and_values) {
    open_bank("owner: string, coins: i32");
    expect_ok(evecs_set_string(world, players[3], wallet, "owner", "Ann"));
    expect_ok(evecs_send(world, wallet, evecs_get(world, players[3], wallet)));
    const char *layouts[] = {"coins: i32, log: string[], rate: f64", "coins: i32", NULL, ""};
    for (size_t i = 0; i < 2 * COUNT(layouts); i++) {
        broken = i % 2, refusing = !broken;
        expect_eq(load_members(layouts[i / 2]), EVECS_FAILED);
        expect_error(broken ? EVECS_IO : EVECS_INVALID);
        expect_balances();
        expect_text(*(char **)evecs_get(world, players[3], wallet), "Ann");
        expect_text(*(char *const *)evecs_peek(world, wallet).items, "Ann");
    }
}

KEEPER_TEST(data_can_become_a_tag_or_a_link_and_back) {
    open_bank("coins: i32");
    expect_ok(load_members(NULL));
    expect_eq(count_matches("Wallet, Health"), COUNT(players));
    expect_ok(load_members("coins: i32, owner: string"));
    expect_eq(*coins_of(players[5]), 0);
    expect_ok(load_members(""));
    expect_eq(count_matches("Wallet"), 0);
    with_link(players[0], wallet, players[1]);
    expect_ok(load_members("coins: i32"));
    expect_ok(evecs_despawn(world, players[1]));
    expect_eq(count_matches("Wallet"), 1);
}

KEEPER_TEST(a_removed_mods_values_go_to_the_keeper_and_come_back_with_it) {
    open_bank("coins: i32");
    expect_ok(evecs_mod_unload(world, "bank"));
    expect_eq(arrlenu(held), COUNT(players));
    expect(!evecs_has(world, players[0], wallet));
    expect_ok(load_members("owner: string, coins: i32"));
    expect_balances();
}

KEEPER_TEST(if_the_keepers_last_step_fails_the_old_version_comes_back) {
    expect_ok(LOAD("bank", load_bank));
    failing = true;
    LOAD("bank");
    expect_error(EVECS_FAILED, "bank's migration");
    expect_log("stopped:bank undo:bank restart:bank");
    expect(evecs_lookup(world, "Banker") && !count_entities());
}

static void load_fussy(void) {
    if (!evecs_lookup(world, "Vault")) evecs_report(world, EVECS_UNKNOWN, "needs the new bank");
}

static void load_vault(void) { evecs_tag(world, "Vault"); }
static void load_plain(void) { LISTEN("plain", "Damage"); }

KEEPER_TEST(a_mod_that_stops_before_the_last_step_is_turned_back_too) {
    expect_ok(LOAD("bank"));
    expect_ok(LOAD("shop", load_plain));
    evecs_mod_changes_begin(world);
    expect_ok(LOAD("bank", load_vault));
    expect_ok(LOAD("shop", load_fussy));
    failing = true;
    evecs_mod_changes_end(world);
    expect_error(EVECS_FAILED, "bank's migration");
    expect_error(EVECS_UNKNOWN, "new bank");
    expect_log(
        "stopped:bank undo:bank restart:bank restart:shop stopped:shop undo:shop restart:shop");
    expect_text(rule_names(), "shop:plain");
}

static void note_points(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) note("%d", evecs_field(ctx, int32_t, 0)[i]);
}

KEEPER_TEST(entities_that_the_keeper_moves_keep_their_order) {
    expect_ok(load_members("coins: i32"));
    for (int32_t i = 0; i < 4; i++) with_number(SPAWN(wallet), HEALTH, i);
    expect_ok(evecs_mod_unload(world, "bank"));
    expect_ok(evecs_each(world, "Health", note_points, NULL));
    expect_ok(load_members("coins: i32"));
    expect_ok(evecs_each(world, "Health", note_points, NULL));
    expect_log("0 1 2 3 0 1 2 3");
}

typedef struct Wide {
    double rate;
    int32_t coins;
} Wide;

static void note_wide(evecs_ctx *ctx) {
    const Wide *wallets = evecs_field(ctx, Wide, 0);
    if (wallets) note("%d", wallets[ctx->count - 1].coins);
}

KEEPER_TEST(the_hosts_patterns_follow_the_new_layout) {
    expect_ok(load_members("coins: i32"));
    SPAWN(wallet);
    evecs_id rich = SPAWN(wallet);
    *coins_of(rich) = 7;
    evecs_query *query = evecs_query_new(world, &(evecs_query_desc){.match = "Wallet"});
    LISTEN("hit", "target.Wallet, Damage", .run = note_wide);
    hit(0, rich);
    expect_error(EVECS_LAYOUT);
    expect_ok(load_members("rate: f64, coins: i32"));
    expect_ok(evecs_query_each(query, note_wide, NULL));
    hit(0, rich);
    hit(0, rich);
    expect_ok(evecs_send(world, wallet, &(Wide){0, 8}));
    expect_eq(((const Wide *)evecs_peek(world, wallet).items)->coins, 8);
    expect_log("hit 7 hit 7 hit 7");
}

static void load_declarer(void) { component_with("Wallet", "coins: i32"); }
static void load_nester(void) { component_with("Safe", "wallets: Wallet[2]"); }

KEEPER_TEST(a_change_is_refused_while_c_code_that_declared_the_old_layout_runs) {
    open_bank("coins: i32");
    expect_ok(LOAD("native", load_declarer, .depends = {"bank"}, .native = true));
    expect_eq(load_members("coins: i32, rate: f64"), EVECS_FAILED);
    expect_error(EVECS_LAYOUT, "Wallet", "native");
    expect_text(evecs_mod_in_the_way(world), "native");
    expect_ok(evecs_mod_unload(world, "native"));
    expect_ok(load_members("coins: i32, rate: f64"));
    expect_text(evecs_mod_in_the_way(world), NULL);
    expect_balances();
    expect_ok(LOAD("nester", load_nester, .native = true));
    expect_eq(load_members("coins: i32"), EVECS_FAILED);
    expect_error(EVECS_LAYOUT, "Wallet", "nester");
}

KEEPER_TEST(a_script_that_nests_the_component_is_restarted) {
    open_bank("coins: i32");
    expect_ok(LOAD("nester", load_nester));
    evecs_id safe = evecs_lookup(world, "Safe"), vault = SPAWN(safe);
    expect_ok(load_members("coins: i32, owner: string"));
    expect_log("restart:nester");
    expect_ok(evecs_set_string(world, vault, safe, "wallets[1].owner", "Ann"));
}

KEEPER_TEST(a_link_stays_one_while_the_host_follows_it) {
    expect_ok(load_members(""));
    evecs_rule rules[] = {0, 0};
    for (size_t i = 0; i < COUNT(rules); i++) {
        rules[i] = i ? LISTEN("bound", "", .entity = SPAWN(), .role = wallet)
                     : LISTEN("path", "target.Wallet.Health");
        evecs_id link = wallet;
        expect_eq(load_members("coins: i32"), EVECS_FAILED);
        expect_error(EVECS_LAYOUT, "must be a link", "host");
        expect_text(evecs_mod_in_the_way(world), "host");
        wallet = link;
        expect_ok(evecs_unregister(world, rules[i]));
    }
    expect_ok(load_members("coins: i32"));
}

GAME_TEST(layouts, without_a_keeper_a_layout_changes_only_while_nothing_has_it) {
    expect_ok(load_members("rate: f64, coins: i32"));
    open_bank("coins: i32");
    evecs_id first = wallet;
    expect_eq(load_members("coins: i32, rate: f64"), EVECS_FAILED);
    expect_error(EVECS_LAYOUT, "Wallet", "json");
    wallet = first;
    expect_balances();
}
