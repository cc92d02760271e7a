// Conflicts, and optional dependencies that are mutual.
#include "folder.h"

#include <stdio.h>

MODS_TEST(conflicts, skip_the_mod_that_declares_them_while_the_other_runs) {
    put_plain("a", "'conflicts': {'z': '<2'}");
    put_plain("b", "'conflicts': ['absent', 'z']");
    expect_ok(load_mods());
    put_plain("z", "");
    expect_eq(evecs_mods_refresh(world), EVECS_FAILED);
    forget_errors();
    expect_text(states(), "z:loaded a:skipped b:skipped");
    expect_text(listing("a").reason, "it conflicts with z 1.0.0");

    put_plain_in("z", "z", "2", "");
    expect_refused(evecs_mods_refresh(world), EVECS_FAILED, "b is skipped: it conflicts with z 2");
    expect_text(running(), "z a");
    expect_ok(evecs_mods_unload(world, "z"));
    expect_text(running(), "a b");
}

MODS_TEST(conflicts, that_are_mutual_leave_the_first_by_name_running) {
    put_plain("a", "'conflicts': ['b']");
    put_plain("b", "'conflicts': ['a']");
    expect_refused(load_mods(), EVECS_FAILED, "b is skipped: it conflicts with a 1.0.0");
    expect_text(running(), "a");
}

MODS_TEST(mutual, optional_dependencies_load_by_name_whichever_came_first) {
    put_plain("mobs", "'optional_depends': {'farm': '1', 'mobs': '1'}");
    put_plain("barn", "'depends': {'farm': '1'}");
    expect_refused(load_mods(), EVECS_FAILED, "barn is skipped");
    put_plain("farm", "'optional_depends': {'mobs': '1'}");
    expect_ok(evecs_mods_refresh(world));
    expect_text(running(), "farm barn mobs");
    reopen();
    expect_ok(load_mods());
    expect_text(running(), "farm barn mobs");
}

MODS_TEST(mutual, the_later_mod_is_held_to_the_range_of_the_earlier) {
    put_plain("farm", "'optional_depends': {'mobs': '^1'}");
    put_plain("mobs", "'optional_depends': {'farm': '*'}");
    expect_ok(load_mods());
    put_plain("farm", "'optional_depends': {'mobs': '^2'}");
    expect_refused(evecs_mods_refresh(world), EVECS_FAILED, "farm needs mobs ^2, not 1.0.0");
    expect_text(states(), "farm:loaded mobs:skipped");
    put_plain("farm", "'optional_depends': {'mobs': '*'}");
    expect_ok(evecs_mods_refresh(world));
    expect_text(running(), "farm mobs");
}

enum { MODS = 5 };

static unsigned draw(unsigned *state, unsigned below) {
    *state = *state * 1103515245 + 12345;
    return (*state >> 16) % below;
}

static void put_at_random(unsigned *state, const char *folder, char name) {
    static const char *const ranges[] = {"*", "*", "^1", "2"};
    char groups[3][64] = {""};
    for (int other = 'a'; other < 'a' + MODS; other++) {
        unsigned kind = draw(state, 12), group = kind == 0 ? 0 : kind == 1 ? 2 : 1;
        size_t used = strlen(groups[group]);
        if (kind < 6 && other != name)
            snprintf(groups[group] + used, sizeof *groups - used, "'%c': '%s',", other,
                     ranges[draw(state, COUNT(ranges))]);
    }
    put_plain_in(folder, text_of("%c", name), draw(state, 2) ? "1" : "2",
                 text_of("'depends': {%s}, 'optional_depends': {%s}, 'conflicts': {%s}", groups[0],
                         groups[1], groups[2]));
}

static void find_failed_update(const evecs_mod_listing *mod, void *found) {
    *(bool *)found |= mod->state == EVECS_MOD_LOADED && mod->reason;
}

static bool load_anything(const evecs_mod *mod, void **state, void *user) {
    (void)mod, (void)state, (void)user;
    return true;
}

static void ignore(const evecs_error *error, void *user) { (void)error, (void)user; }

static const char *running_after_restart(void) {
    evecs_world *live = world;
    world = evecs_world_new(&(evecs_world_desc){.on_error = ignore});
    evecs_mods_add_language(world, &(evecs_language){.entry = "init.txt", .load = load_anything});
    load_mods();
    const char *names = running();
    evecs_world_free(world);
    world = live;
    return names;
}

MODS_TEST(relations, after_any_changes_the_same_mods_run_as_after_a_restart) {
    expect_ok(load_mods());
    size_t compared = 0;
    for (unsigned state = 5, step = 0; step < 600; step++) {
        for (unsigned edits = 1 + draw(&state, 2); edits--;) {
            char name = (char)('a' + draw(&state, MODS)),
                 folder[] = {name, draw(&state, 8) ? 0 : '2', 0};
            put_at_random(&state, folder, name);
            if (!draw(&state, folder[1] ? 2 : 4)) remove_all(text_of("mods/%s", folder));
        }
        evecs_mods_refresh(world);
        forget_errors();
        forget_log();
        bool runs_old_code = false;
        evecs_mods_list(world, find_failed_update, &runs_old_code);
        if (runs_old_code) continue;
        const char *expected = running_after_restart();
        expect_text(running(), expected);
        compared++;
    }
    expect(compared > 50);
}
