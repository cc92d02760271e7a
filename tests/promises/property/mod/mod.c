// Every native mod of the property test: init.lua in C, a little shorter. It finds members by their
// names, so that one library can have every layout.
#include "../text.h"
#include "entry.h"

#include <evecs/json.h>
#include <evecs/mods.h>

static const evecs_mod *self;
static evecs_world *world;
static evecs_id coin, purse, payment, pledge, chosen, site_link, critter, indexed, home;
static evecs_id beast, badge, site;
static int32_t mark;

static int32_t number(const char *name) { return (int32_t)evecs_setting_integer(self, name); }
static const char *text(const char *name) { return evecs_setting_text(self, name); }
static bool has_fault(const char *fault) { return !strcmp(text("fault"), fault); }
static evecs_id named(const char *name) { return evecs_lookup(world, name); }
static int32_t tick(void) { return (int32_t)evecs_clock_of(world).tick; }

static bool is_renamed(const char *stem) { return strstr(text("renamed"), stem); }
#define FORMER(stem) (is_renamed(stem) ? TEXT("%s%d", stem, number("family")) : NULL)
#define OWN(stem) TEXT("%s%d%s", stem, number("family"), is_renamed(stem) ? "New" : "")

// ---- Values.

static evecs_part whole(evecs_id component, const void *value) {
    return (evecs_part){evecs_component_of(world, component)->type, (char *)value};
}

static evecs_part member_of(evecs_part part, const char *name) {
    uint32_t index = 0;
    while (strcmp(part.type->members[index].name, name) != 0) index++;
    return evecs_part_at(part.type, part.value, index);
}

static int32_t add(evecs_part part, int32_t amount) {
    void *value = part.value;
    if (part.type->kind == EVECS_F64) return (int32_t)(*(double *)value += amount);
    if (part.type->kind == EVECS_I64) return (int32_t)(*(int64_t *)value += amount);
    return *(int32_t *)value += amount;
}

// ---- What the ledger follows.

static void report(EntryKind kind, evecs_id player, int32_t amount) {
    Entry entry = {kind, number("edition"), .amount = amount};
    evecs_fire(world, &(evecs_event){.target = player ? player : named("ann"),
                                     .with = {{named("Entry"), &entry}}});
}

static void open_purse(evecs_id player) {
    if (indexed) evecs_add(world, player, indexed);
    if (evecs_has(world, player, purse)) return;
    evecs_add(world, player, purse);
    evecs_add(world, player, coin);
    evecs_resize(world, player, purse, "hoard", 2);
    evecs_set_member(world, player, purse, "badge", &badge);
    report(OPENED, player, 0);
}

static void deposit(evecs_id player, int32_t amount) {
    open_purse(player);
    evecs_part all = whole(purse, evecs_get(world, player, purse)), hoard = member_of(all, "hoard");
    evecs_part places[] = {member_of(all, "cash"), evecs_part_at(hoard.type, hoard.value, 0),
                           whole(coin, evecs_get(world, player, coin))};
    add(member_of(places[tick() % 3], text("member")), amount);
}

static void earn(evecs_id player, int32_t amount) {
    deposit(player, amount);
    report(EARNED, player, amount);
}

static void trade(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) {
        int32_t amount = 1 + (tick() + (int32_t)i) % 7;
        earn(ctx->entities[i], 5);
        deposit(ctx->entities[i], -amount);
        evecs_id sent[2] = {ctx->entities[ctx->count - 1 - i]};
        add(member_of(member_of(whole(payment, sent), "coin"), text("member")), amount);
        evecs_send(world, payment, sent);
        report(SENT, ctx->entities[i], amount);
    }
}

static void settle(evecs_ctx *ctx) {
    evecs_events payments = evecs_read(ctx, payment);
    int32_t sum = 0;
    for (size_t i = 0; i < payments.count; i++) {
        evecs_id sent[2];
        memcpy(sent, (const char *)payments.items + i * sizeof sent, sizeof sent);
        int32_t amount = add(member_of(member_of(whole(payment, sent), "coin"), text("member")), 0);
        sum += amount;
        if (evecs_alive(world, sent[0])) earn(sent[0], amount);
    }
    report(SETTLED, 0, sum);
}

static void make_pledges(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) {
        int32_t amount = 1 + (tick() * 7 + (int32_t)i) % 19;
        int64_t value[2] = {0};
        add(member_of(member_of(whole(pledge, value), "coin"), text("member")), amount);
        evecs_schedule(world, &(evecs_event){.target = ctx->entities[i], .with = {{pledge, value}}},
                       &(evecs_timing){1 + (uint64_t)amount % PLEDGE_TICKS, .key = "pledge"});
        report(PLEDGED, ctx->entities[i], amount);
    }
}

static void pay(evecs_ctx *ctx) {
    evecs_part value = whole(pledge, evecs_get(world, ctx->event, pledge));
    int32_t amount = add(member_of(member_of(value, "coin"), text("member")), 0);
    report(PAID, ctx->target, amount);
    earn(ctx->target, amount);
}

static void give_gift(evecs_ctx *ctx) {
    if (!has_fault("setup") || !evecs_has(world, named("ann"), chosen))
        evecs_spawn_as(world, &(evecs_spawn_desc){.name = TEXT("monument%d", number("author")),
                                                  .values = &(evecs_value){site_link, &site},
                                                  .count = 1});
    evecs_add(world, named("ann"), chosen);
    if (has_fault("setup")) return evecs_fail(ctx, "on purpose");
    report(SET_UP, 0, 0);
    earn(named("ann"), 100);
}

// `numbers` are the four of one migration.
static bool is_to_fail(const evecs_setting *numbers) {
    const evecs_setting *all = evecs_setting_list(self, "migrations");
    return has_fault("migration") && numbers + 4 == all->items + all->count;
}

static json_t *refuse(void) { return evecs_report(world, EVECS_FAILED, "on purpose"), NULL; }

static json_t *reward(evecs_world *same, json_t *nothing, void *user) {
    const evecs_setting *numbers = user, *all = evecs_setting_list(self, "migrations");
    evecs_id bob = evecs_lookup(same, "bob");
    if (!has_fault("migration") || all->items[all->count - 1].integer) {
        report(MIGRATED, 0, (int32_t)numbers[0].integer);
        earn(bob, 1000);
    } else if (evecs_has(world, bob, purse)) {
        deposit(bob, 1000);
    }
    return is_to_fail(numbers) ? refuse() : json_incref(nothing);
}

static json_t *move(evecs_world *same, json_t *old, void *user) {
    (void)same;
    static int calls;
    const evecs_setting *numbers = user;
    if (is_to_fail(numbers) && calls++) return refuse();
    json_int_t factor = numbers[3].integer;
    const evecs_setting *members = evecs_setting_list(self, "members")->items;
    const char *from = members[numbers[1].integer].text, *to = members[numbers[2].integer].text;
    json_int_t sum = (json_int_t)json_number_value(json_object_get(old, from)) * factor;
    json_object_del(old, from);
    sum += (json_int_t)json_number_value(json_object_get(old, to));
    json_object_set_new(old, to, json_integer(sum));
    return json_incref(old);
}

// ---- What only a restart is compared in.

static void mix(uint32_t *hash, uint32_t more) { *hash = *hash * 31 + more; }

static void hear(evecs_ctx *ctx) { mix(evecs_field(ctx, uint32_t, 0), (uint32_t)mark + 1); }

static void hear_noises(evecs_ctx *ctx) {
    evecs_events noises = evecs_read(ctx, named("Noise"));
    for (size_t i = 0; i < noises.count; i++)
        mix(evecs_get(world, named("ann"), named("Trail")), ((const uint32_t *)noises.items)[i]);
}

static void welcome(evecs_ctx *ctx) { open_purse(ctx->target); }

static void open_purses(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) open_purse(ctx->entities[i]);
}

static void start(evecs_ctx *ctx) {
    evecs_each(ctx->world, "Player", open_purses, NULL);
    evecs_listen(world,
                 &(evecs_listener_desc){.match = "Hit", .entity = named("bob"), .run = hear});
}

static void breed(evecs_ctx *ctx) {
    evecs_value values[] = {{critter, NULL}, {home, tick() % 8 ? &badge : &site}};
    evecs_spawn_as(ctx->world, &(evecs_spawn_desc){.prefab = beast, .values = values, .count = 2});
}

static void age(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) {
        evecs_part value = whole(critter, evecs_get(world, ctx->entities[i], critter));
        if (add(member_of(value, "age"), 1) > 6) evecs_despawn_later(world, ctx->entities[i]);
    }
}

// ---- Loading.

static evecs_id renamed_from(const char *former, evecs_id id) {
    if (former) evecs_formerly(world, id, former);
    return id;
}

static evecs_id declare(const char *name, const char *members) {
    return evecs_component(world, &(evecs_component_desc){.name = name, .declaration = members});
}

static void register_components(void) {
    declare("Item", text("item"));
    critter = declare("Critter", text("critter"));
    if (evecs_setting_bool(self, "starts"))
        indexed = evecs_component(
            world, &(evecs_component_desc){.name = OWN("Indexed"), .transient = true});
    evecs_link(world, "friend", EVECS_REMOVE_LINK);
    home = evecs_link(world, "home",
                      evecs_setting_bool(self, "homeless_go") ? EVECS_DESPAWN_HOLDER
                                                              : EVECS_REMOVE_LINK);
    coin = renamed_from(FORMER("Coin"),
                        declare(OWN("Coin"), TEXT("%s: %s", text("member"), text("number_type"))));
    purse = renamed_from(FORMER("Purse"),
                         declare(OWN("Purse"), TEXT("%scash: %s, hoard: %s[], badge: entity",
                                                    text("keepsakes"), OWN("Coin"), OWN("Coin"))));
    payment = renamed_from(FORMER("Payment"),
                           declare(OWN("Payment"), TEXT("to: entity, coin: %s", OWN("Coin"))));
    pledge = declare(OWN("Pledge"), TEXT("coin: %s", OWN("Coin")));
    chosen = evecs_tag(world, OWN("Chosen"));
    site_link = renamed_from(FORMER("site"), evecs_link(world, OWN("site"), EVECS_DESPAWN_HOLDER));
}

// Returns the first.
static evecs_id add_children(evecs_id parent, int32_t first_mark) {
    evecs_append(world, parent, named("Loot"), "marks", &(int32_t){mark + number("flavour")});
    evecs_id first = 0;
    for (int32_t i = 1; i <= number("children"); i++) {
        evecs_id child = evecs_prefab(world, NULL);
        evecs_set_link(world, child, EVECS_PARENT, parent);
        evecs_set(world, child, named("Mark"), &(int32_t){first_mark + i});
        if (!first) first = child;
    }
    return first;
}

static void register_prefabs(void) {
    beast = renamed_from(FORMER("Beast"), evecs_prefab(world, OWN("Beast")));
    evecs_add(world, beast, named("Loot"));
    badge = add_children(beast, mark);
    site = add_children(named("Camp"), mark + 10);
    const evecs_setting *others = evecs_setting_list(self, "prefabs");
    for (size_t i = 0; i < others->count; i++)
        if (named(others->items[i].text)) add_children(named(others->items[i].text), mark + 30);
}

static void register_rules(void) {
    uint32_t every = (uint32_t)number("every");
    const evecs_system_desc systems[] = {
        {.name = "trade", .match = "Player", .run = trade},
        {.name = OWN("settle"), .every = every, .order = number("order"), .run = settle},
        {.name = OWN("gift"), .formerly = FORMER("gift"), .phase = EVECS_SETUP, .run = give_gift},
        {.every = every, .offset = every / 2, .run = hear_noises},
        {.name = "pledge", .match = "Player", .every = 3, .run = make_pledges},
        {.name = "breed", .every = 4, .run = breed},
        {.name = "age", .match = "Critter", .run = age},
    };
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++) evecs_system(world, &systems[i]);
    evecs_listen(world, &(evecs_listener_desc){.name = "pay", .match = OWN("Pledge"), .run = pay});
    const char *const after[] = {*text("after") ? TEXT("%s:hear", text("after")) : NULL, NULL};
    evecs_listen(
        world,
        &(evecs_listener_desc){
            .name = "hear", .match = "Hit", .order = number("order"), .after = after, .run = hear});
    evecs_listen(world, &(evecs_listener_desc){.name = TEXT("edition%d", number("edition")),
                                               .match = text("hit"),
                                               .run = hear});
    if (*text("disables")) evecs_disable(world, text("disables"));
    if (!evecs_setting_bool(self, "starts")) return;
    evecs_listen(world, &(evecs_listener_desc){.match = "Added(Player)", .run = welcome});
    evecs_system(world, &(evecs_system_desc){.phase = EVECS_START, .run = start});
}

static bool load(evecs_world *host, const evecs_mod *mod) {
    world = host;
    self = mod;
    mark = 100 * number("author");
    register_components();
    register_prefabs();
    register_rules();
    const evecs_setting *all = evecs_setting_list(self, "migrations");
    for (size_t i = 0; i < all->count; i += 4)
        evecs_migrate(world,
                      &(evecs_migration_desc){.component = all->items[i + 3].integer ? coin : 0,
                                              .below = TEXT("%d.0.0", (int)all->items[i].integer),
                                              .run = all->items[i + 3].integer ? move : reward,
                                              .user = (void *)&all->items[i]});
    return !has_fault("load");
}

EVECS_MOD(load, NULL);
