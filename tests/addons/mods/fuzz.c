// The input is a mod.json and, after a form feed, a settings file.
#define _GNU_SOURCE
#include <evecs/containers.h>

#include <evecs/mods.h>
#include <sys/stat.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char folder[] = "/tmp/evecs-fuzz-XXXXXX";
static char *mod_path, *manifest_path, *settings_path;

static void require(bool truth) {
    if (!truth) abort();
}

static void put(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

static void clean_up(void) {
    const char *paths[] = {manifest_path, settings_path, mod_path, folder};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) remove(paths[i]);
}

static void set_up(void) {
    require(mkdtemp(folder));
    evecs_printf(&mod_path, "%s/mod", folder);
    evecs_printf(&manifest_path, "%s/mod.json", mod_path);
    evecs_printf(&settings_path, "%s/settings.json", folder);
    require(mkdir(mod_path, 0700) == 0 && atexit(clean_up) == 0);
}

static void on_error(const evecs_error *error, void *errors) {
    require(error->message[0] && !strchr(error->message, '\033'));
    *(size_t *)errors += error->status != EVECS_WARNING;
}

static bool load(const evecs_mod *mod, void **state, void *user) {
    (void)state;
    (void)user;
    require(evecs_mods_check_name(mod->name) == EVECS_OK);
    for (size_t i = 0; i < mod->setting_count; i++) {
        const evecs_setting *setting = &mod->settings[i];
        require((setting->kind == EVECS_SETTING_TEXT) == (setting->text != NULL));
        if (setting->text) require(evecs_setting_text(mod, setting->name) == setting->text);
    }
    return true;
}

static void check_listing(const evecs_mod_listing *mod, void *user) {
    (void)user;
    require((mod->state == EVECS_MOD_LOADED) == (mod->reason == NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!mod_path) set_up();
    const uint8_t *split = size ? memchr(data, '\f', size) : NULL;
    size_t first = split ? (size_t)(split - data) : size;
    put(manifest_path, size ? (const void *)data : "", first);
    if (split) put(settings_path, split + 1, size - first - 1);

    size_t errors = 0;
    evecs_world *world =
        evecs_world_new(&(evecs_world_desc){.on_error = on_error, .user = &errors});
    evecs_mods_add_language(world, &(evecs_language){.entry = "mod.json", .load = load});
    evecs_status status = evecs_mods_load(world, folder, split ? settings_path : NULL);
    require((status == EVECS_OK) == (errors == 0));
    evecs_mods_list(world, check_listing, NULL);
    evecs_world_free(world);
    return 0;
}
