// The methods for the clock, saves, copies and reloading.
#include "methods.h"

#include "addons/system/disk.h"

#include <evecs/mods.h>

enum { MAX_SAVE_NAME = 100 };

void evecs__rpc_put_clock(rpc_call *call) {
    evecs_clock clock = evecs_clock_of(call->world);
    json_object_update_new(call->result, json_pack("{sI,sb,sf,sf}", "tick", (json_int_t)clock.tick,
                                                   "paused", clock.paused, "speed", clock.speed,
                                                   "tick_rate", clock.tick_rate));
}

static evecs_status with_clock(rpc_call *call, evecs_status status) {
    if (!status) evecs__rpc_put_clock(call);
    return status;
}

evecs_status evecs__rpc_run_ticks(rpc_call *call) {
    uint64_t count = (uint64_t)evecs__rpc_number(call, "count");
    double timeout = call->began + evecs__rpc_number(call, "timeout");
    while (call->ticks_run < count) {
        evecs_status status = evecs_step(call->world, 1);
        if (status) return status;
        if (++call->ticks_run == count) break;
        double now = evecs_seconds();
        if (now >= timeout) break;
        call->unfinished = now >= call->deadline;
        if (call->unfinished) return EVECS_OK;
    }
    evecs__rpc_put_count(call, "ticks_run", call->ticks_run);
    evecs__rpc_put_count(call, "tick", evecs_clock_of(call->world).tick);
    if (call->ticks_run < count) evecs__rpc_put(call, "timed_out", json_true());
    return EVECS_OK;
}

evecs_status evecs__rpc_pause(rpc_call *call) {
    return with_clock(call, evecs_pause(call->world, true));
}

evecs_status evecs__rpc_resume(rpc_call *call) {
    return with_clock(call, evecs_pause(call->world, false));
}

evecs_status evecs__rpc_set_speed(rpc_call *call) {
    return with_clock(call, evecs_set_speed(call->world, evecs__rpc_number(call, "speed")));
}

static bool is_plain(const char *name) {
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at < ' ' || strchr("/\\:\x7f", *at)) return false;
    return *name && *name != '.' && strlen(name) <= MAX_SAVE_NAME;
}

static bool has_ending(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && strcmp(dot, ".json") == 0;
}

static evecs_status no_save_folder(const rpc_call *call) {
    return evecs_report(call->world, EVECS_NOT_NOW,
                        "The host has chosen no folder for saves (save_folder).");
}

evecs_status evecs__rpc_list_saves(rpc_call *call) {
    if (!call->remote->save_folder) return no_save_folder(call);
    evecs_status status = evecs__rpc_page_begin(call);
    if (status) return status;
    evecs__rpc_put(call, "saves", json_array());
    // The first save makes the folder.
    char **names = evecs__disk_names(call->remote->save_folder, ".json");
    for (size_t i = 0; i < arrlenu(names); i++) {
        // "a.json.json" keeps its ending, since "a.json" would load another file.
        char *ending = strrchr(names[i], '.');
        *ending = '\0';
        if (has_ending(names[i])) *ending = '.';
        if (is_plain(names[i]) && evecs__rpc_page_next(call))
            evecs__rpc_page_add(call, "saves", evecs_json_text(names[i]));
        evecs_free(names[i]);
    }
    arrfree(names);
    evecs__rpc_page_end(call);
    return EVECS_OK;
}

// Runs `action` on the path of the save that the call names.
static evecs_status with_save(rpc_call *call, evecs_status (*action)(evecs_world *, const char *)) {
    const char *name = evecs__rpc_string(call, "name"), *folder = call->remote->save_folder;
    if (!folder) return no_save_folder(call);
    if (!is_plain(name))
        return evecs_report(call->world, EVECS_INVALID,
                            "\"name\" must be a plain name such as \"boss\": 1 to %d bytes, "
                            "with no path, colon, control character or leading dot.",
                            MAX_SAVE_NAME);
    // If the folder is missing and cannot be made, the save fails and says why.
    if (action == evecs_save) evecs__disk_make_folder(folder);
    char *path = NULL;
    evecs_printf(&path, "%s/%s%s", folder, name, has_ending(name) ? "" : ".json");
    evecs_status status = action(call->world, path);
    if (action == evecs_save && !status && call->remote->on_save)
        call->remote->on_save(path, call->remote->user);
    evecs__rpc_set_text(call->result, "file", path);
    evecs__rpc_put_count(call, "tick", evecs_clock_of(call->world).tick);
    arrfree(path);
    return status;
}

evecs_status evecs__rpc_save_world(rpc_call *call) { return with_save(call, evecs_save); }

evecs_status evecs__rpc_load_world(rpc_call *call) { return with_save(call, evecs_load); }

static evecs_copy **copy_slot(const rpc_call *call) {
    return &call->remote->copies[(size_t)evecs__rpc_number(call, "slot") - 1];
}

evecs_status evecs__rpc_capture_world(rpc_call *call) {
    evecs__rpc_put_count(call, "tick", evecs_clock_of(call->world).tick);
    return evecs_capture(call->world, copy_slot(call));
}

evecs_status evecs__rpc_restore_world(rpc_call *call) {
    const evecs_copy *copy = *copy_slot(call);
    if (!copy)
        return evecs_report(call->world, EVECS_UNKNOWN,
                            "That slot is empty: call capture_world first.");
    evecs__rpc_put_count(call, "tick", evecs_copy_tick(copy));
    evecs__rpc_put(call, "loaded", json_boolean(!evecs_copy_fits(call->world, copy)));
    return evecs_restore(call->world, copy);
}

evecs_status evecs__rpc_reload_mod(rpc_call *call) {
    const char *name = evecs__rpc_string(call, "name");
    evecs__rpc_set_text(call->result, "reloaded", name);
    return evecs_mods_reload(call->world, name);
}
