// Entities' names, looking up any name, and help with misspellings.
#include "core/core.h"

#include <inttypes.h>

evecs_id evecs_find_entity(const evecs_world *world, const char *name) {
    const Core *core = core_of(world);
    ptrdiff_t found = name ? shfind(core->ids, name) : -1;
    return found < 0 ? 0 : core->ids[found].value;
}

// What is registered comes before entities, but for the built-in names that give way.
static evecs_id meaning_of(const evecs_world *world, const char *name, char **rivals) {
    const Core *core = core_of(world);
    evecs_id registered = name ? core->hooks->resolve(core, name, rivals) : 0;
    bool gives_way = registered >= EVECS_SCHEDULED && registered <= EVECS_LAST_BUILT_IN;
    evecs_id entity = !registered || gives_way ? evecs_find_entity(world, name) : 0;
    return entity ? entity : registered;
}

evecs_id evecs_lookup(const evecs_world *world, const char *name) {
    return meaning_of(world, name, NULL);
}

evecs_status evecs_resolve(evecs_world *world, const char *name, evecs_id *id) {
    const Core *core = core_of(world);
    char *rivals = NULL;
    *id = meaning_of(world, name, &rivals);
    evecs_status status =
        rivals && !*id ? evecs__error(core, EVECS_UNKNOWN, "%s", rivals) : EVECS_OK;
    arrfree(rivals);
    return status;
}

const char *evecs_name(const evecs_world *world, evecs_id id) {
    const Core *core = core_of(world);
    if (id < GENERATION_STEP || id & PREFAB_BIT) return core->hooks->name_of(core, id);
    ptrdiff_t found = hmfind(core->names, id);
    return found < 0 ? NULL : core->names[found].value;
}

evecs_status evecs__check_name(const Core *core, const char *name, const char *what) {
    if (!name || !*name) return evecs__error(core, EVECS_INVALID, "%s needs a name", what);
    if (evecs_strnlen(name, EVECS_MAX_NAME + 1) > EVECS_MAX_NAME)
        return evecs__error(core, EVECS_LIMIT, "the name of %s is over %d bytes: '%.40s...'", what,
                            EVECS_MAX_NAME, name);
    char *shown = NULL;
    evecs_print_safely(&shown, name, false);
    bool printable = strcmp(shown, name) == 0;
    if (!printable)
        evecs__error(core, EVECS_INVALID, "the name of %s must be printable UTF-8: '%s'", what,
                     shown);
    arrfree(shown);
    return printable ? EVECS_OK : EVECS_INVALID;
}

void evecs__name(Core *core, evecs_id id, const char *name) {
    const char *old = evecs_name((evecs_world *)core, id);
    if (name) {
        shput(core->ids, name, id);
        const char *kept = shgetp(core->ids, name)->key;
        hmput(core->names, id, kept);
    } else if (old) {
        (void)hmdel(core->names, id);
    }
    if (old) (void)shdel(core->ids, old);
}

void evecs__print_id(const Core *core, char **text, evecs_id id) {
    const char *name =
        evecs_name((const evecs_world *)core, id == EVECS_WORLD_ENTITY ? EVECS_WORLD : id);
    if (name) evecs_printf(text, "%s", name);
    else if (id) evecs_printf(text, "#%" PRIu64, id);
    else evecs_printf(text, "none");
}

// FNV-1a and a finaliser. Tables are ordered by sums of these, so a change reorders loaded saves.
uint64_t evecs__hash_text(const char *text) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (; *text; text++) hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
    return hash ^ hash >> 32;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static int folded(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : (unsigned char)c; }

size_t evecs__identifier_length(const char *text) {
    if (is_digit(*text)) return 0;
    for (size_t length = 0;; length++) {
        int c = folded(text[length]);
        if (!(c >= 'a' && c <= 'z') && c < 0x80 && c != '_' && !is_digit((char)c)) return length;
    }
}

size_t evecs__name_length(const char *text) {
    size_t prefix = 0;
    while (text[prefix] == '-' || is_digit(text[prefix]) || evecs__identifier_length(text + prefix))
        prefix += MAX(evecs__identifier_length(text + prefix), 1);
    size_t rest = prefix && text[prefix] == ':' ? evecs__identifier_length(text + prefix + 1) : 0;
    return rest ? prefix + 1 + rest : evecs__identifier_length(text);
}

// Insertions, deletions, substitutions and swaps, ignoring case. Both lengths fit a name.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t rows[3][EVECS_MAX_NAME + 1];
    for (size_t j = 0; j <= b_length; j++) rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *second = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            size_t best = above[j - 1] + (folded(a[i - 1]) != folded(b[j - 1]));
            best = MIN(best, MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, second[j - 2] + 1);
            row[j] = best;
        }
    }
    return rows[a_length % 3][b_length];
}

const char *evecs_nearest_name(const char *name, const char *const *candidates, size_t count) {
    size_t length = evecs_strnlen(name, EVECS_MAX_NAME);
    size_t too_far = MAX((length + 1) / 3, 1) + 1;
    const char *nearest = NULL;
    for (size_t i = 0; i < count; i++) {
        size_t other = evecs_strnlen(candidates[i], EVECS_MAX_NAME);
        if (MAX(length, other) - MIN(length, other) >= too_far) continue;
        size_t distance = edit_distance(name, length, candidates[i], other);
        if (distance >= too_far) continue;
        too_far = distance;
        nearest = candidates[i];
    }
    return nearest;
}

void evecs__suggest(char **text, const char *name, const char *const *candidates, size_t count) {
    const char *nearest = evecs_nearest_name(name, candidates, count);
    if (nearest) evecs_printf(text, "; did you mean '%s'?", nearest);
}

void evecs__explain_unknown_component(const Core *core, char **text, const char *name) {
    size_t before = arrlenu(*text);
    core->hooks->resolve(core, name, text);
    if (arrlenu(*text) > before) return;
    if (evecs_lookup((const evecs_world *)core, name)) {
        evecs_printf(text, "'%s' is an entity or a prefab, not a component", name);
        return;
    }
    const char **known = NULL;
    for (size_t id = 1; id < arrlenu(core->components); id++) {
        const evecs_component_info *info = evecs_component_of((const evecs_world *)core, id);
        const char *written = !info ? NULL : strchr(name, ':') ? info->full_name : info->name;
        if (written && strcmp(bare_name(written), name) != 0 && strcmp(written, name) != 0)
            arrput(known, written);
    }
    evecs_printf(text, "unknown component '%.*s'", EVECS_MAX_NAME, name);
    size_t plain = arrlenu(*text);
    evecs__suggest(text, name, known, arrlenu(known));
    if (arrlenu(*text) == plain && core->mode & MODE_LOADING)
        evecs_printf(text, "; register it before its first use, or depend on the mod that does");
    arrfree(known);
}

evecs_id evecs_find_component(evecs_world *world, const char *name) {
    const Core *core = core_of(world);
    evecs_id id = evecs_lookup(world, name);
    if (component_at(core, id)) return id;
    char *message = NULL;
    evecs__explain_unknown_component(core, &message, name ? name : "");
    evecs__error(core, EVECS_UNKNOWN, "%s", message);
    arrfree(message);
    return 0;
}
