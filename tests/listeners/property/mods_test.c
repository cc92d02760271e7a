// Random mods are installed, updated, broken and removed. Each reads and edits the prefabs of those
// before it, and the world must always equal one that has loaded the same mods afresh.
#include "tests/support/game.h"
#include "tests/support/random.h"

#include <evecs/containers.h>

enum { MODS = 5 };

static const char *const mod_names[MODS] = {"a", "b", "c", "d", "e"};
static const char *const prefab_names[] = {"Orc", "Elf", "common:Imp"};
static const char *const component_names[] = {"Mana", "Rage", "common:Luck", "Health"};
static const char *const layouts[] = {"points: i32", "points: i32, note: string"};

typedef struct version {
    int mod;
    uint64_t seed;
} version;

static const evecs_seat *seats[MODS];
static uint64_t running[MODS];
static uint64_t dice;
static bool unwinding;

#define PICK(state, array) (array)[random_below(state, COUNT(array))]

static evecs_id any_prefab(uint64_t *state) {
    evecs_id id = evecs_lookup(world, PICK(state, prefab_names));
    return evecs_range_of(id) == EVECS_PREFAB_ID ? id : 0;
}

// It goes on past any error, which its load has caught.
static void take_step(uint64_t *state, int step) {
    evecs_id prefab = any_prefab(state), other = any_prefab(state), children[2] = {0};
    const char *name = PICK(state, component_names);
    int32_t number = random_below(state, 100);
    switch (random_below(state, 12)) {
    case 0:
    case 1: evecs_add(world, evecs_prefab(world, PICK(state, prefab_names)), LOOT); break;
    case 2: component_with(name, layouts[number % 2]); break;
    case 3:
        other = with_number(evecs_prefab(world, NULL), ARMOR, number);
        evecs_set_link(world, other, EVECS_PARENT, prefab);
        break;
    case 4: evecs_append(world, prefab, LOOT, "drops", &(Item){"gem", number}); break;
    case 5:
    case 6: {
        evecs_id component = evecs_lookup(world, name);
        if (!evecs_add(world, prefab, component))
            *(int32_t *)evecs_get(world, prefab, component) += number;
        break;
    }
    case 7: evecs_remove(world, prefab, evecs_lookup(world, name)); break;
    case 8: evecs_set_link(world, prefab, number % 2 ? EVECS_PARENT : OWNER, other); break;
    case 9: LISTEN(text_of("r%d", step), text_of("Damage, ?target.%s", name)); break;
    case 10: evecs_set(world, prefab, HANDLE, &(Handle){&number}); break;
    default:
        if (number % 4) evecs_holders(world, prefab, EVECS_PARENT, children, COUNT(children));
        else evecs_despawn(world, prefab);
        evecs_set(world, children[number % 2], TEAM, &number);
    }
}

static bool run_load(evecs_world *loading, void *user) {
    const version *code = user;
    uint64_t state = code->seed;
    uint32_t begun = evecs_catch_begin(loading);
    for (int step = 0; step < 10; step++) take_step(&state, step);
    evecs_catch_end(loading, begun);
    return !unwinding;
}

static evecs_status load(version code);

static evecs_status restart(evecs_world *restarting, void *user) {
    (void)restarting;
    return load(*(const version *)user);
}

static evecs_status load(version code) {
    version *kept = evecs_zalloc(sizeof *kept);
    *kept = code;
    const char *depends[] = {code.seed % 3 || !code.mod ? NULL : mod_names[code.mod - 1], NULL};
    return evecs_mod_load(world, &(evecs_mod_desc){.name = mod_names[code.mod],
                                                   .version = "1",
                                                   .load = run_load,
                                                   .release = free,
                                                   .user = kept,
                                                   .depends = depends,
                                                   .seat = seats[code.mod],
                                                   .scripted = true,
                                                   .restart = restart});
}

static void print_key(char **text, evecs_id prefab) {
    evecs_prefab_key key = evecs_key_of(world, prefab);
    evecs_printf(text, "%s", key.name);
    if (key.nameless) evecs_printf(text, "#%u", key.place);
}

static void print_value(char **text, evecs_id prefab, evecs_id component) {
    const evecs_component_info *info = evecs_component_of(world, component);
    const void *value = evecs_get(world, prefab, component);
    evecs_printf(text, " %s/%u=", info->full_name, info->size);
    if (info->link) print_key(text, *(const evecs_id *)value);
    else if (component == HANDLE) evecs_printf(text, "%d", *((const Handle *)value)->cell);
    else if (component != LOOT && value) evecs_printf(text, "%d", *(const int32_t *)value);
    for (size_t i = 0; component == LOOT && i < ((const Loot *)value)->drops.count; i++)
        evecs_printf(text, "%d,", ((const Loot *)value)->drops.items[i].count);
}

static void print_prefabs(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) {
        evecs_id components[32];
        size_t count = evecs_components_of(world, ctx->entities[i], components, COUNT(components));
        print_key(ctx->user, ctx->entities[i]);
        for (size_t k = 0; k < count; k++) print_value(ctx->user, ctx->entities[i], components[k]);
        evecs_printf(ctx->user, "\n");
    }
}

// Text to arrfree.
static char *describe_world(void) {
    char *text = NULL;
    evecs_printf(&text, "%s\n", rule_names());
    expect_ok(evecs_each(world, "Prefab", print_prefabs, &text));
    return text;
}

static void open_table(void) {
    open_game(NULL);
    with_number(evecs_prefab(world, "Elf"), HEALTH, 5);
    for (int i = 0; i < MODS; i++) seats[i] = evecs_seat_after(world, NULL);
    // Which gives the host's prefab its key.
    evecs_tag(world, "Table");
}

static void change_a_mod(void) {
    int mod = roll(MODS);
    if (running[mod] && one_in(4)) {
        expect_ok(evecs_mod_unload(world, mod_names[mod]));
        running[mod] = 0;
        return;
    }
    uint64_t seed = running[mod] && one_in(4) ? running[mod] : 1 + (uint64_t)roll(1 << 30);
    expect_ok(load((version){mod, running[mod] = seed}));
}

static void break_a_mod(void) {
    char *before = describe_world();
    unwinding = true;
    expect_eq(load((version){roll(MODS), 1 + (uint64_t)roll(1 << 30)}), EVECS_FAILED);
    unwinding = false;
    expect_error(EVECS_FAILED);
    char *after = describe_world();
    expect_text(after, before);
    arrfree(before);
    arrfree(after);
}

TEST(mods_property, live_equals_restart) {
    for (uint64_t seed = 1; seed <= seed_count(400); seed++) {
        dice = seed;
        memset(running, 0, sizeof running);
        open_table();
        for (int round = 1 + roll(16); round--;) {
            if (one_in(5)) break_a_mod();
            if (one_in(5)) evecs_step(world, 1);
            evecs_mod_changes_begin(world);
            for (int changes = one_in(3) ? 3 : 1; changes--;) change_a_mod();
            evecs_mod_changes_end(world);
        }
        char *live = describe_world();
        open_table();
        for (int i = 0; i < MODS; i++)
            if (running[i]) expect_ok(load((version){i, running[i]}));
        char *fresh = describe_world();
        if (strcmp(live, fresh) != 0)
            fail_at(HERE("the world"), "of seed %d is\n%s\nand afresh\n%s", (int)seed, live, fresh);
        arrfree(live);
        arrfree(fresh);
        close_world();
        expect_eq(live_handles, 0);
    }
}
