// Saves and mods under names that need more than ASCII, and what makes a save atomic.
#include "tests/addons/mods/folder.h"

#include "addons/system/disk.h"
#include <evecs/json.h>

static void save_and_load(const char *path) {
    evecs_id hero = evecs_spawn_as(world, &(evecs_spawn_desc){.name = "Zoë"});
    for (int times = 0; times < 2; times++) expect_ok(evecs_save(world, path));
    expect(evecs__disk_is_vacant(text_of("%s.saving", path)));
    reopen();
    expect_ok(evecs_load(world, path));
    expect_eq(evecs_lookup(world, "Zoë"), hero);
}

MODS_TEST(files, a_save_has_the_very_name_that_it_was_given) {
    put("José/mark", "");
    save_and_load("José/世界 🐉.json");
    FILE *file = fopen("José/世界 🐉.json", "rb");
    expect(file && getc(file) == '{' && fclose(file) == 0);
}

MODS_TEST(files, a_path_may_be_long) {
    const char *path = "mods";
    for (int depth = 0; depth < 6; depth++)
        expect(evecs__disk_make_folder(path = text_of("%s/%s", path, repeated("é", 60))));
    save_and_load(text_of("%s/world.json", path));
}

MODS_TEST(files, mods_load_from_any_folder) {
    put("José/モッド/ä/mod.json", "{'name': 'plain', 'version': '1'}");
    put("José/モッド/ä/init.txt", "");
    expect_ok(evecs_mods_load(world, "José/モッド", NULL));
    expect_text(listing("plain").folder, "José/モッド/ä");
    expect_text(states(), "plain:loaded");
}

MODS_TEST(files, a_save_that_finds_another_under_way_leaves_both_files_alone) {
    expect_ok(evecs_save(world, "world.json"));
    uint64_t size = evecs__disk_facts("world.json").size;
    FILE *other = evecs__disk_draft("world.json.saving", "world.json");
    expect(other && fputs("half", other) >= 0 && fflush(other) == 0);
    evecs_spawn(world);
    expect_refused(evecs_save(world, "world.json"), EVECS_IO, "another save");
    expect_eq(evecs__disk_facts("world.json").size, size);
    expect_eq(evecs__disk_facts("world.json.saving").size, 4);
    fclose(other); // as if that process had been killed
    expect_ok(evecs_save(world, "world.json"));
    expect(evecs__disk_facts("world.json").size > size);
}

MODS_TEST(files, a_save_needs_a_file_in_a_folder_that_exists) {
    expect_refused(evecs_save(world, "mods"), EVECS_IO, "not a regular file");
    expect_refused(evecs_save(world, "absent/a.json"), EVECS_IO, "absent/a.json: No such file");
}

static void expect_parts(const char *path, const char *parent, const char *name) {
    char *got_parent = evecs__disk_parent(path), *got_name = evecs__disk_name(path);
    expect_text(got_parent, parent);
    expect_text(got_name, name);
    evecs_free(got_parent);
    evecs_free(got_name);
}

TEST(files, a_path_splits_at_its_last_slash) {
    expect_parts("", ".", "");
    expect_parts("a", ".", "a");
    expect_parts("/a", "/", "a");
    expect_parts("a//b/", "a", "b");
#ifdef _WIN32
    expect_parts("C:\\a", "C:\\", "a");
    expect_parts("C:\\a/b\\c\\", "C:\\a/b", "c");
#else
    expect_parts("a\\b", ".", "a\\b");
#endif
}
