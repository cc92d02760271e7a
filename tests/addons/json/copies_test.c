// Saves of copies, and saves in buffers.
#include "support.h"

static evecs_id mana;

static void load_magic(void) { mana = declare("Mana", "points: i32, school: string"); }
static void load_less_magic(void) { mana = declare("Mana", "points: f64"); }

static void expect_saved_as(const evecs_copy *copy, const char *text) {
    char *got, *message;
    size_t size;
    expect_ok(evecs_save_copy_buffer(copy, &got, &size, &message));
    expect(!message && size == strlen(got));
    expect_text(got, text);
    evecs_free(got);
    expect_ok(evecs_save_copy(copy, "copy.json", NULL));
    expect_text(file_text("copy.json"), text);
}

static void read_chat(evecs_ctx *ctx) { evecs_read(ctx, CHAT); }

static evecs_id fill_world(void) {
    expect_ok(LOAD("magic", load_magic));
    evecs_system(world, &(evecs_system_desc){.name = "read", .run = read_chat, .every = 2});
    evecs_id ann = with_name(with_link(SPAWN(mana), WEAPON, evecs_prefab(world, "Wand")), "ann");
    expect_ok(evecs_set_member(world, ann, mana, "school", &(const char *){"fire"}));
    with_number(EVECS_WORLD_ENTITY, TEAM, 3);
    evecs_schedule(world, &(evecs_event){.target = ann, .with = {{DAMAGE, NULL}}},
                   &(evecs_timing){.after = 9, .key = "burn"});
    expect_ok(evecs_step(world, 2));
    expect_ok(evecs_send(world, CHAT, &(Chat){"unread"}));
    return ann;
}

JSON_TEST(copies, saves_as_the_world_did_whatever_becomes_of_that) {
    evecs_id ann = fill_world();
    evecs_copy *copy = NULL;
    expect_ok(evecs_capture(world, &copy));
    const char *then = saved();
    expect_contains(then, "\"burn\"");
    expect_contains(then, "host:read");
    expect_ok(evecs_despawn(world, evecs_lookup(world, "Wand")));
    expect_ok(evecs_despawn(world, ann));
    expect_ok(LOAD("magic", load_less_magic));
    expect_ok(evecs_step(world, 5));
    expect_saved_as(copy, then);
    new_game();
    expect_saved_as(copy, then);
    evecs_copy_free(copy);
}

JSON_TEST(copies, hold_kept_data) {
    evecs_keep_data(world);
    evecs_id ann = fill_world();
    for (int round = 0; round < 2; round++) {
        expect_ok(round ? evecs_mod_unload(world, "magic") : LOAD("magic", load_less_magic));
        forget_errors();
        evecs_copy *copy = NULL;
        expect_ok(evecs_capture(world, &copy));
        const char *then = saved();
        expect_contains(then, "fire");
        expect_ok(evecs_drop_kept(world, NULL));
        expect(!strstr(saved(), "fire") && evecs_copy_fits(world, copy));
        expect_saved_as(copy, then);
        expect_ok(evecs_restore(world, copy));
        expect_text(saved(), then);
        evecs_copy_free(copy);
    }
    expect_ok(LOAD("magic", load_magic));
    expect_contains(saved_components(ann), "'school':'fire'");
}

JSON_TEST(copies, hand_kept_data_to_a_component_that_was_registered_since) {
    expect_ok(load_entities("{'id':'" FIRST "','components':{'host:Late':{'n':7}}}"));
    forget_errors();
    evecs_copy *copy = NULL;
    expect_ok(evecs_capture(world, &copy));
    evecs_id late = declare("Late", "n: i32"), entity = strtoull(FIRST, NULL, 10);
    with_number(entity, late, 8);
    expect_ok(evecs_restore(world, copy));
    expect_eq(number_of(entity, late), 7);
    evecs_copy_free(copy);
}

JSON_TEST(copies, one_that_no_longer_fits_is_loaded_as_its_save) {
    evecs_keep_data(world);
    expect_ok(LOAD("magic", load_magic));
    evecs_id ann = SPAWN(mana);
    *(int32_t *)evecs_get(world, ann, mana) = 5;
    evecs_copy *copy = NULL;
    expect_ok(evecs_capture(world, &copy));
    expect_ok(evecs_despawn(world, ann));
    expect_ok(evecs_step(world, 1));
    expect_ok(LOAD("magic", load_less_magic));
    LISTEN("restored", "Restored");
    forget_log();
    expect_ok(evecs_restore(world, copy));
    expect_log("restart:magic restored");
    expect(*(double *)evecs_get(world, ann, mana) == 5);
    forget_errors();

    new_game();
    evecs_keep_data(world);
    expect_ok(evecs_restore(world, copy));
    expect_eq(evecs_kept_count(world, "Mana"), 1);
    evecs_copy_free(copy);
}

JSON_TEST(copies, say_why_they_cannot_be_saved) {
    evecs_copy *copy = NULL;
    char *text, *message;
    expect_eq(evecs_save_copy(NULL, "copy.json", &message), EVECS_INVALID);
    evecs_free(message);
    expect_ok(LOAD("magic", load_magic));
    evecs_id ann = SPAWN(mana);
    expect_ok(evecs_capture(world, &copy));
    expect_eq(evecs_save_copy(copy, "nowhere/copy.json", &message), EVECS_IO);
    expect_contains(message, "cannot save nowhere/copy.json");
    evecs_free(message);

    expect_ok(evecs_mod_unload(world, "magic"));
    expect_ok(evecs_capture(world, &copy));
    expect_eq(evecs_save_copy_buffer(copy, &text, NULL, &message), EVECS_NOT_NOW);
    expect_contains(message, "magic:Mana is absent");
    evecs_free(message);

    evecs_keep_data(world);
    expect_ok(evecs_set(world, ann, HANDLE, &(Handle){&(int32_t){1}}));
    expect_ok(evecs_capture(world, &copy));
    expect_ok(LOAD("magic", load_magic));
    SPAWN();
    expect_refused(evecs_restore(world, copy), EVECS_LAYOUT, "no longer fits", "Handle");
    expect_eq(count_entities(), 2);
    expect(!text);
    evecs_copy_free(copy);
}

JSON_TEST(buffers, hold_what_files_do) {
    fill_world();
    char *text;
    size_t size;
    expect_ok(evecs_save_buffer(world, &text, &size));
    expect_text(text, saved());
    expect_eq(size, strlen(text));
    expect_ok(evecs_despawn(world, evecs_find_entity(world, "ann")));

    // With no NUL after them, so that the sanitizer sees a read past the end.
    for (size_t length = 0; length <= size; length += length + 40 < size ? 37 : 1) {
        char *part = memcpy(evecs_malloc(length), text, length);
        bool whole = length >= size - 1;
        if (whole) expect_ok(evecs_load_buffer(world, part, length));
        else expect_refused(evecs_load_buffer(world, part, length), EVECS_SYNTAX, "the buffer:");
        expect_eq(evecs_find_entity(world, "ann") != 0, whole);
        evecs_free(part);
    }
    expect_text(saved(), text);
    expect_refused(evecs_load_buffer(world, NULL, 9), EVECS_SYNTAX);
    evecs_free(text);
}
