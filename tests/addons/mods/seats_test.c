// Whatever came or went, the engine has the mods in the order of a fresh start.
#include "folder.h"

#include <evecs/containers.h>

#include <malloc.h>

static void expect_after_refresh(const char *loads, const char *order) {
    expect_ok(evecs_mods_refresh(world));
    expect_log(loads);
    expect_text(running(), order);
}

MODS_TEST(seats, a_mod_that_comes_later_takes_its_place_by_name) {
    LISTEN("early", "Hit");
    put_probe("b", "", "");
    put_probe("d", "", "");
    expect_ok(load_mods());
    LISTEN("late", "Hit");
    put_probe("a", "", "");
    put_probe("c", "", "");
    put_probe("e", "", "");
    expect_ok(evecs_mods_refresh(world));
    fire_hit();
    expect_log("early a/1 b/1 c/1 d/1 e/1 late");
    expect_eq(listing("b").loads, 1);
}

MODS_TEST(seats, the_first_mod_of_an_empty_folder_comes_before_what_the_host_added_since) {
    expect_ok(load_mods());
    LISTEN("late", "Hit");
    put_probe("a", "", "");
    expect_ok(evecs_mods_refresh(world));
    fire_hit();
    expect_log("a/1 late");
}

static void start_with_four(void) {
    put_plain("a", "");
    put_plain("b", "'depends': {'a': '1'}");
    put_plain("m", "");
    put_plain("z", "");
    expect_ok(load_mods());
    expect_log("a b m z");
}

MODS_TEST(seats, a_mod_with_other_dependencies_moves_with_its_dependents_alone) {
    start_with_four();
    put_plain("a", "'depends': {'z': '1'}");
    expect_after_refresh("a b", "m z a b");
    put_plain("a", "");
    expect_ok(evecs_mods_reload(world, "a"));
    expect_log("a b");
    expect_text(running(), "a b m z");
}

MODS_TEST(seats, an_update_that_fails_moves_nothing) {
    start_with_four();
    put_plain("a", "'depends': {'z': '1'}");
    put("mods/a/init.txt", "fail");
    expect_eq(evecs_mods_refresh(world), EVECS_FAILED);
    expect_error(EVECS_SYNTAX, "says fail");
    expect_log("a");
    expect_text(running(), "a b m z");
    expect_text(states(), "a:loaded b:loaded m:loaded z:loaded");
}

MODS_TEST(seats, a_mod_moves_back_when_its_optional_dependency_goes) {
    put_plain("a", "'optional_depends': {'z': '1'}");
    put_plain("m", "");
    put_plain("n", "");
    expect_ok(load_mods());
    expect_log("a m n");
    put_plain("z", "");
    expect_after_refresh("z a", "m n z a");
    remove_all("mods/z");
    expect_after_refresh("a", "a m n");
}

MODS_TEST(seats, an_update_that_would_close_a_cycle_is_refused_and_stops_nobody) {
    put_plain("egg", "'depends': {'hen': '1'}");
    put_plain("hen", "");
    expect_ok(load_mods());
    put_plain("hen", "'depends': {'egg': '1'}");
    expect_eq(evecs_mods_refresh(world), EVECS_FAILED);
    expect_error(EVECS_CYCLE, "mod hen was not reloaded", "hen -> egg -> hen");
    expect_log("hen egg");
    expect_text(running(), "hen egg");
    put_plain("egg", "");
    expect_after_refresh("egg hen", "egg hen");
}

MODS_TEST(seats, a_new_mod_that_needs_its_optional_user_loads_after_it) {
    put_plain("hen", "'optional_depends': {'egg': '1'}");
    expect_ok(load_mods());
    put_plain("egg", "'depends': {'hen': '1'}");
    expect_after_refresh("hen egg", "hen egg");
    remove_all("mods/egg");
    expect_after_refresh("", "hen");
}

MODS_TEST(seats, mods_that_cannot_start_in_their_new_places_stop) {
    put_bank("a", "1", "", "'tag': 'Gold'");
    put_bank("b", "1", "'depends': {'a': '1'}", "'listen': 'Gold'");
    put_bank("c", "1", "'depends': {'a': '1'}", "'listen': 'Gold'");
    put_bank("d", "1", "'depends': {'a': '1'}", "'listen': 'Hit'");
    put_plain("z", "");
    expect_ok(load_mods());
    put_bank("a", "2", "'depends': {'z': '1'}", "");
    expect_eq(evecs_mods_refresh(world), EVECS_FAILED);
    forget_errors();
    expect_text(states(), "z:loaded a:loaded b:failed c:failed d:loaded");
    expect_text(running(), "z a d");
    expect_contains(listing("b").reason, "Gold");
    fire_hit();
    expect_log("z d/1");
}

// The shop uses a name of the mint, which is a stranger to it.
static void expect_mint_to_be_refused(void) {
    put_bank("mint", "2", "'depends': {'shop': '1'}", "'tag': 'Gold'");
    for (int by_name = 0; by_name < 2; by_name++) {
        expect_eq(by_name ? evecs_mods_reload(world, "mint") : evecs_mods_refresh(world),
                  EVECS_FAILED);
        forget_errors();
        expect_text(running(), "mint shop");
        expect_text(listing("mint").version, "1");
        expect_text(listing("shop").version, "1");
        expect_contains(listing("mint").reason, "shop");
        expect_ok(evecs_mods_refresh(world));
    }
}

MODS_TEST(seats, an_update_that_needs_a_user_of_its_names_is_refused_and_stops_nobody) {
    put_bank("mint", "1", "", "'tag': 'Gold'");
    put_bank("shop", "1", "", "'listen': 'Gold'");
    put_bank("till", "1", "'depends': {'shop': '1'}", "'listen': 'Silver'");
    expect_eq(load_mods(), EVECS_FAILED); // the till, which is tried again in mid-change
    expect_mint_to_be_refused();
}

MODS_TEST(seats, a_refused_update_brings_back_a_mod_whose_files_are_broken) {
    put_bank("mint", "1", "", "'tag': 'Gold'");
    put_bank("shop", "1", "", "'listen': 'Gold'");
    expect_ok(load_mods());
    put("mods/shop/mod.json", "{");
    expect_eq(evecs_mods_refresh(world), EVECS_FAILED);
    expect_mint_to_be_refused();
}

enum { NAMES = 8 };

static uint32_t draw(uint64_t *state, uint32_t bound) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33) % bound;
}

// Writes or removes one mod. Each needs only mods that come earlier in a fixed, unsorted list.
static void change_one(uint64_t *state) {
    static const char *const names[NAMES] = {"e", "h", "b", "g", "a", "d", "f", "c"};
    uint32_t at = draw(state, NAMES), kind = at ? draw(state, 5) : 2 + draw(state, 3);
    const char *key = kind ? "optional_depends" : "depends";
    put_plain(names[at], kind < 2 ? text_of("'%s': {'%s': '1'}", key, names[draw(state, at)]) : "");
    if (kind == 4) remove_all(text_of("mods/%s", names[at]));
}

static void be_quiet(const evecs_error *error, void *user) {
    (void)error;
    (void)user;
}

static bool load_nothing(const evecs_mod *mod, void **state, void *user) {
    (void)mod;
    (void)state;
    (void)user;
    return true;
}

static const char *order_of_a_fresh_start(void) {
    evecs_world *live = world;
    world = evecs_world_new(&(evecs_world_desc){.on_error = be_quiet});
    evecs_mods_add_language(world, &(evecs_language){.entry = "init.txt", .load = load_nothing});
    load_mods();
    const char *order = running();
    evecs_world_free(world);
    world = live;
    return order;
}

static void add_reloads_refused(const evecs_mod_listing *mod, void *count) {
    *(int *)count += mod->state == EVECS_MOD_LOADED && mod->reason;
}

MODS_TEST(seats, any_history_ends_in_the_order_of_a_fresh_start) {
    expect_ok(load_mods());
    uint64_t state = 1;
    int compared = 0;
    for (int step = 0; step < 600; step++) {
        for (uint32_t changes = 1 + draw(&state, 3); changes > 0; changes--) change_one(&state);
        evecs_mods_refresh(world);
        forget_errors();
        forget_log();
        // A fresh start has no old version to run on.
        int refused = 0;
        evecs_mods_list(world, add_reloads_refused, &refused);
        if (!refused) expect_text(running(), order_of_a_fresh_start());
        compared += !refused;
    }
    expect(compared > 300);
}

#ifdef __GLIBC__

// AddressSanitizer brings its own allocator.
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

// glibc counts the small blocks that it caches as in use, so each measure finds that cache full.
static void fill_malloc_cache(void) {
    for (size_t size = 16; size <= 1024; size += 16) {
        void *volatile blocks[32];
        for (size_t i = 0; i < COUNT(blocks); i++) blocks[i] = malloc(size);
        for (size_t i = 0; i < COUNT(blocks); i++) free(blocks[i]);
    }
}

static size_t heap_bytes(void) {
    if (__sanitizer_get_current_allocated_bytes) return __sanitizer_get_current_allocated_bytes();
    fill_malloc_cache();
    return mallinfo2().uordblks;
}

MODS_TEST(seats, mods_that_keep_moving_take_no_more_memory) {
    start_with_four();
    size_t early = 0;
    for (int round = 0; round < 600; round++) {
        put_plain("a", round % 2 ? "" : "'depends': {'z': '1'}");
        put_plain("z", round % 2 ? "'depends': {'b': '1'}" : "");
        put_plain("n", "");
        if (round % 3) remove_all("mods/n");
        expect_ok(evecs_mods_refresh(world));
        forget_log();
        if (round == 119) early = heap_bytes();
    }
    expect(heap_bytes() < early + 4096);
}

#endif
