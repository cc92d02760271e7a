#include "addons/json/kept.h"

static const char addon_key[] = "evecs.json";

Kept *evecs__kept_new(void) {
    Kept *state = evecs_zalloc(sizeof *state);
    sh_new_strdup(state->versions);
    sh_new_strdup(state->absent);
    return state;
}

void evecs__kept_free(void *state) {
    Kept *all = state;
    if (!all) return;
    for (size_t i = 0; i < hmlenu(all->entities); i++) free(all->entities[i].value);
    for (size_t i = 0; i < shlenu(all->versions); i++) free(all->versions[i].value);
    hmfree(all->entities);
    shfree(all->versions);
    shfree(all->absent);
    free(all);
}

Kept *evecs__kept_of(const evecs_world *world) { return evecs_addon_get(world, addon_key); }

void evecs__kept_set(evecs_world *world, Kept *state) {
    Kept *earlier = evecs__kept_of(world);
    if (!earlier) {
        evecs_addon_set(world, addon_key, state, evecs__kept_free);
        return;
    }
    Kept old = *earlier;
    *earlier = *state;
    *state = old;
    evecs__kept_free(state);
}

const char *evecs_saved_version(const evecs_world *world, const char *mod) {
    const Kept *state = evecs__kept_of(world);
    ptrdiff_t found = state && mod ? shfind(state->versions, mod) : -1;
    return found < 0 ? NULL : state->versions[found].value;
}

size_t evecs_kept_count(const evecs_world *world, const char *component) {
    const Kept *state = evecs__kept_of(world);
    ptrdiff_t found = state && component ? shfind(state->absent, component) : -1;
    return found < 0 ? 0 : state->absent[found].value;
}

void evecs__kept_forget_despawned(Kept *state, const evecs_world *world) {
    for (size_t i = hmlenu(state->entities); i--;) {
        evecs_id entity = state->entities[i].key;
        if (evecs_alive(world, entity)) continue;
        free(state->entities[i].value);
        (void)hmdel(state->entities, entity);
    }
}

static json_t *merge(json_t *now, json_t *saved, const json_t *loaded);

static void merge_members(json_t *now, json_t *saved, const json_t *loaded) {
    const char *name;
    json_t *value;
    json_object_foreach(saved, name, value) {
        json_t *current = json_object_get(now, name);
        evecs__json_put(now, name,
                        current ? merge(current, value, json_object_get(loaded, name))
                                : json_incref(value));
    }
}

static void merge_item(json_t *now, size_t to, json_t *saved, const json_t *loaded, size_t from) {
    if (from >= json_array_size(saved)) return;
    json_array_set_new(
        now, to,
        merge(json_array_get(now, to), json_array_get(saved, from), json_array_get(loaded, from)));
}

// Items have no identity but their contents, so leftovers follow those, to any position.
static void merge_items(json_t *now, json_t *saved, const json_t *loaded) {
    json_t *waiting = json_object(); // by an item's text, its loaded positions, last first
    size_t count = json_array_size(now);
    bool *in_place = evecs_zalloc(count);
    for (size_t i = json_array_size(loaded); i--;) {
        const json_t *item = json_array_get(loaded, i);
        if (count == json_array_size(loaded) && json_equal(item, json_array_get(now, i))) {
            in_place[i] = true;
            merge_item(now, i, saved, loaded, i);
            continue;
        }
        char *text = evecs_json_dump(item);
        if (!json_object_get(waiting, text)) evecs__json_put(waiting, text, json_array());
        evecs__json_push(json_object_get(waiting, text), json_integer((json_int_t)i));
        free(text);
    }
    for (size_t i = 0; i < count; i++) {
        if (in_place[i]) continue;
        char *text = evecs_json_dump(json_array_get(now, i));
        json_t *positions = json_object_get(waiting, text);
        free(text);
        size_t left = json_array_size(positions);
        if (!left) continue;
        size_t from = (size_t)json_integer_value(json_array_get(positions, left - 1));
        json_array_remove(positions, left - 1);
        merge_item(now, i, saved, loaded, from);
    }
    free(in_place);
    json_decref(waiting);
}

// Gives `now` what the load could not use of `saved`: unknown members, and routes to absent
// prefabs, which loaded as null.
static json_t *merge(json_t *now, json_t *saved, const json_t *loaded) {
    if (json_is_null(now) && json_is_null(loaded)) return json_incref(saved);
    if (json_is_object(now) && json_is_object(saved)) merge_members(now, saved, loaded);
    if (json_is_array(now) && json_is_array(saved)) merge_items(now, saved, loaded);
    return json_incref(now);
}

// Only a link's value is a string.
static bool is_broken_link(const evecs_world *world, const json_t *saved) {
    evecs_id to;
    return json_is_string(saved) && read_digits(json_string_value(saved), &to) &&
           !evecs_alive(world, to);
}

void evecs__kept_write_back(const Kept *state, const evecs_world *world, evecs_id entity,
                            json_t *components) {
    ptrdiff_t found = hmfind(state->entities, entity);
    if (found < 0) return;
    json_t *leftovers = evecs__json_made(json_loads(state->entities[found].value, 0, NULL)), *entry;
    const char *name;
    json_object_foreach(leftovers, name, entry) {
        json_t *saved = json_array_get(entry, 0), *loaded = json_array_get(entry, 1);
        json_t *now = json_object_get(components, name);
        if (now && loaded) merge_members(now, saved, loaded);
        if (!now && !loaded && !is_broken_link(world, saved))
            evecs__json_put(components, name, json_incref(saved));
    }
    json_decref(leftovers);
}
