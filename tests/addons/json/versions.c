#include "versions.h"

#include <evecs/containers.h>

static bool load_m(evecs_world *loading, void *user) {
    (void)loading;
    const Version *version = user;
    if (version->item) declare("Thing", version->item);
    if (version->data) declare("Data", version->data);
    if (version->more) version->more();
    return true;
}

static evecs_status restart_m(evecs_world *restarting, void *version) {
    (void)restarting;
    return reload(*(Version *)version);
}

evecs_status reload(Version version) {
    evecs_keep_data(world);
    return evecs_mod_load(world, &(evecs_mod_desc){.name = "m",
                                                   .version = version.number ? version.number : "1",
                                                   .load = load_m,
                                                   .release = free,
                                                   .user = memcpy(evecs_zalloc(sizeof version),
                                                                  &version, sizeof version),
                                                   .scripted = true,
                                                   .restart = restart_m});
}

evecs_status restart_with(Version version) {
    saved();
    new_game();
    expect_ok(reload(version));
    expect_ok(evecs_load(world, "world.json"));
    return evecs_mod_named(world, "m").name ? EVECS_OK : EVECS_FAILED;
}

void set_data(const char *json) {
    evecs_id entity = evecs_find_entity(world, "it"), data = evecs_lookup(world, "Data");
    if (!entity) entity = with_name(SPAWN(), "it");
    evecs_value value;
    expect_ok(evecs_json_decode(world, data, parsed(json), evecs_get(world, entity, data), &pool,
                                &value));
    expect_ok(evecs_set(world, entity, data, value.data));
}

const char *data_now(void) {
    evecs_id entity = evecs_find_entity(world, "it"), data = evecs_lookup(world, "Data");
    expect(evecs_has(world, entity, data));
    return text_from(evecs_json_encode(world, data, evecs_get(world, entity, data)));
}

static json_t *call(evecs_world *migrating, json_t *old, void *run) {
    (void)migrating;
    return ((json_t * (*)(json_t *)) run)(old);
}

void migrate(const char *component, const char *below, json_t *(*run)(json_t *old)) {
    evecs_id id = component ? evecs_lookup(world, component) : 0;
    evecs_migrate(world, &(evecs_migration_desc){id, below, call, (void *)run});
}
