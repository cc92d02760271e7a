// From tables to JSON. Tables are read raw.
#include "addons/lua/storage/storage.h"

#include "addons/common/hex.h"

#include <inttypes.h>
#include <math.h>

enum { LONGEST_INLINE = 40, MOST_WARNINGS = 10, PATH_STEPS = 12, SHOWN_BYTES = 40 };

#define EXACT_INTEGER (INT64_C(1) << 53)

// A table or a long string, which is written once however often it is used.
typedef struct shared_value {
    ordered_key order;
    size_t holder;     // the table in which it was found first
    json_t *reference; // stands for it everywhere
} shared_value;

typedef struct entry {
    ordered_key order;
    json_t *key, *value;
} entry;

typedef struct packer {
    lua_State *L;
    int values, places; // on the stack: what is in `found` by its place there, and the reverse
    shared_value *found;
    entry *entries;
    size_t seen, left_out; // entries
    int anchors;
    bool quiet;
} packer;

static bool is_plain(lua_State *L, int index) {
    int type = lua_type(L, index);
    return type == LUA_TBOOLEAN || type == LUA_TNUMBER || type == LUA_TSTRING || type == LUA_TTABLE;
}

static bool is_shared(lua_State *L, int index) {
    return lua_istable(L, index) ||
           (lua_type(L, index) == LUA_TSTRING && lua_rawlen(L, index) > LONGEST_INLINE);
}

// Adds the value to `found` if it is new.
static size_t place_of(packer *job, int index, size_t holder) {
    lua_State *L = job->L;
    index = lua_absindex(L, index);
    lua_pushvalue(L, index);
    bool known = lua_rawget(L, job->places) != LUA_TNIL;
    size_t place = known ? (size_t)lua_tointeger(L, -1) : arrlenu(job->found);
    lua_pop(L, 1);
    if (known) return place;
    shared_value added = {evecs__lua_ordered_key(L, index), holder, NULL};
    added.order.slot = (uint32_t)place;
    arrput(job->found, added);
    lua_pushvalue(L, index);
    lua_rawseti(L, job->values, (lua_Integer)place + 1);
    lua_pushvalue(L, index);
    lua_pushinteger(L, (lua_Integer)place);
    lua_rawset(L, job->places);
    return place;
}

static int push_found(const packer *job, size_t place) {
    return lua_rawgeti(job->L, job->values, (lua_Integer)place + 1);
}

static packer find_shared(lua_State *L, int root) {
    lua_newtable(L);
    lua_newtable(L);
    packer job = {.L = L, .values = lua_gettop(L) - 1, .places = lua_gettop(L)};
    place_of(&job, root, 0);
    for (size_t i = 0; i < arrlenu(job.found); i++, lua_pop(L, 1)) {
        if (push_found(&job, i) != LUA_TTABLE) continue;
        for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1), job.seen++) {
            if (!is_plain(L, -2) || !is_plain(L, -1)) continue;
            if (is_shared(L, -2)) place_of(&job, -2, i);
            if (is_shared(L, -1)) place_of(&job, -1, i);
        }
    }
    return job;
}

static int in_saved_order(const void *first, const void *second) {
    const ordered_key *a = first, *b = second;
    return a->rank == b->rank ? evecs__lua_compare_keys(a, b) : a->rank == OBJECT ? -1 : 1;
}

// Each `slot` is a place in `found`. The root stays first.
static ordered_key *saved_order(const packer *job) {
    ordered_key *order = NULL;
    for (size_t i = 0; i < arrlenu(job->found); i++) arrput(order, job->found[i].order);
    if (order) evecs_sort(order + 1, arrlenu(order) - 1, sizeof *order, in_saved_order);
    return order;
}

void evecs__lua_renew_tables(lua_State *L, int root) {
    packer job = find_shared(L, root);
    ordered_key *order = saved_order(&job);
    for (size_t i = 1; i < arrlenu(order); i++, lua_pop(L, 1))
        if (push_found(&job, order[i].slot) == LUA_TTABLE) evecs__lua_renumber_table(L, -1);
    arrfree(order);
    arrfree(job.found);
    lua_pop(L, 2);
}

size_t evecs__lua_push_reachable(lua_State *L, int root) {
    packer job = find_shared(L, root);
    arrfree(job.found);
    lua_remove(L, job.values);
    return job.seen;
}

// ---- Warnings.

static void print_key(char **path, lua_State *L, int key) {
    static const char word[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    size_t length = 0;
    const char *text = lua_type(L, key) == LUA_TSTRING ? lua_tolstring(L, key, &length) : NULL;
    if (length && length <= SHOWN_BYTES && strspn(text, word) == length && *text > '9')
        evecs_printf(path, ".%s", text);
    else if (text)
        evecs_printf(path, "[\"%.*s%s\"]", SHOWN_BYTES, text, length > SHOWN_BYTES ? "..." : "");
    else if (lua_isinteger(L, key)) evecs_printf(path, "[%lld]", (long long)lua_tointeger(L, key));
    else if (lua_isnumber(L, key)) evecs_printf(path, "[%.14g]", lua_tonumber(L, key));
    else if (!lua_isboolean(L, key)) evecs_printf(path, "[a %s]", luaL_typename(L, key));
    else evecs_printf(path, "[%s]", lua_toboolean(L, key) ? "true" : "false");
}

static void print_path(char **path, const packer *job, size_t place, int steps) {
    lua_State *L = job->L;
    if (!place || !steps) {
        evecs_printf(path, "evecs.storage%s", place ? "[...]" : "");
        return;
    }
    print_path(path, job, job->found[place].holder, steps - 1);
    int top = lua_gettop(L);
    push_found(job, place);
    push_found(job, job->found[place].holder);
    lua_pushnil(L);
    while (lua_next(L, top + 2) && !lua_rawequal(L, -1, top + 1)) lua_pop(L, 1);
    if (lua_gettop(L) > top + 2) print_key(path, L, -2);
    else evecs_printf(path, "[a key]");
    lua_settop(L, top);
}

// `key` is 0 for a fault of the table itself.
static void warn(packer *job, size_t table, int key, const char *fault, const char *what) {
    const script *self = script_of(job->L);
    if (++job->left_out > MOST_WARNINGS || job->quiet) return;
    char *path = NULL;
    print_path(&path, job, table, PATH_STEPS);
    if (key) print_key(&path, job->L, key);
    evecs_report(self->world, EVECS_WARNING, "%s: %s %s %s, which is not saved", self->name, path,
                 fault, what);
    arrfree(path);
}

static const char *kind_of(lua_State *L, int index) {
    return lua_isuserdata(L, index) ? "handle or another userdata"
           : lua_isthread(L, index) ? "coroutine"
                                    : luaL_typename(L, index);
}

// ---- Values.

static json_t *from_text(const char *text, size_t length) {
    json_t *json = strlen(text) == length ? json_stringn(text, length) : NULL;
    if (json && *text != '@') return json;
    json_decref(json);
    return json ? json_sprintf("@%s", text) : json_of_hex("@hex ", text, length);
}

static json_t *from_number(lua_State *L, int index) {
    if (lua_isinteger(L, index)) {
        int64_t whole = lua_tointeger(L, index);
        if (whole > -EXACT_INTEGER && whole < EXACT_INTEGER) return json_integer(whole);
        const char *name = evecs__lua_name_to_store(script_of(L), (evecs_id)whole);
        json_t *named = name ? json_sprintf(ID_MARK "%s", name) : NULL;
        return named ? named : json_sprintf("@integer %" PRId64, whole);
    }
    double number = lua_tonumber(L, index);
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    if (isnan(number)) return json_sprintf("@nan %016" PRIx64, bits);
    return floor(number) == number ? json_sprintf("@float %.0f", number) : json_real(number);
}

static json_t *from_value(packer *job, int index) {
    lua_State *L = job->L;
    if (is_shared(L, index)) {
        size_t place = place_of(job, index, 0);
        return json_incref(job->found[place].reference);
    }
    if (lua_isboolean(L, index)) return json_boolean(lua_toboolean(L, index));
    if (lua_type(L, index) == LUA_TNUMBER) return from_number(L, index);
    return from_text(lua_tostring(L, index), (size_t)lua_rawlen(L, index));
}

// jansson fails only when memory runs out, and would then leave a value out in silence.
static void append(json_t *list, json_t *value) {
    if (json_array_append_new(list, value)) abort();
}

// The table, its key and its value are on top of the stack.
static void anchor_entry(const packer *job) {
    lua_State *L = job->L;
    lua_rawgeti(L, job->anchors, 0);
    for (int i = 0; i < 3; i++) {
        lua_pushvalue(L, i - 4);
        lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    }
    lua_pop(L, 1);
}

static void anchor_table(const packer *job, lua_Integer position) {
    lua_pushvalue(job->L, -1);
    lua_rawseti(job->L, job->anchors, position);
    if (lua_getmetatable(job->L, -1)) lua_rawseti(job->L, job->anchors, -position);
}

// Of the table on top of the stack.
static json_t *from_table(packer *job, size_t place) {
    lua_State *L = job->L;
    int table = lua_gettop(L), key = table + 1, value = table + 2;
    if (lua_getmetatable(L, table)) warn(job, place, 0, "has a", "metatable");
    lua_settop(L, table);
    json_t *json = json_array(), *items = json_array();
    append(json, items);
    lua_Integer count = 0;
    for (; lua_rawgeti(L, table, count + 1), is_plain(L, -1); lua_pop(L, 1), count++)
        append(items, from_value(job, -1));
    lua_settop(L, table);

    arrclear(job->entries);
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        lua_Integer position = lua_isinteger(L, key) ? lua_tointeger(L, key) : 0;
        if (position > 0 && position <= count) continue;
        if (job->anchors && !(is_plain(L, key) && is_plain(L, value))) anchor_entry(job);
        if (!is_plain(L, key)) warn(job, place, 0, "has a key that is a", kind_of(L, key));
        else if (!is_plain(L, value)) warn(job, place, key, "is a", kind_of(L, value));
        else
            arrput(job->entries, ((entry){evecs__lua_ordered_key(L, key), from_value(job, key),
                                          from_value(job, value)}));
    }
    size_t others = arrlenu(job->entries);
    evecs_sort(job->entries, others, sizeof(entry), evecs__lua_compare_keys);
    for (size_t i = 0; i < others; i++) {
        append(json, job->entries[i].key);
        append(json, job->entries[i].value);
    }
    return json;
}

json_t *evecs__lua_pack(lua_State *L, int root, int anchors) {
    packer job = find_shared(L, root);
    job.anchors = anchors;
    job.quiet = anchors && script_of(L)->warned_of_storage;
    if (anchors) {
        lua_newtable(L);
        lua_rawseti(L, anchors, 0);
    }
    ordered_key *order = saved_order(&job);
    for (size_t i = 0; i < arrlenu(order); i++)
        job.found[order[i].slot].reference = json_sprintf("@%zu", i);
    json_t *packed = json_array();
    for (const ordered_key *each = order; each < arrend(order); each++, lua_pop(L, 1)) {
        bool is_table = push_found(&job, each->slot) == LUA_TTABLE;
        if (is_table && anchors) anchor_table(&job, each - order + 1);
        append(packed,
               is_table ? from_table(&job, each->slot) : from_text(each->text, each->length));
    }
    if (anchors) script_of(L)->warned_of_storage |= job.left_out > 0;
    if (job.left_out > MOST_WARNINGS && !job.quiet)
        evecs_report(world_of(L), EVECS_WARNING,
                     "%s: %zu more things in evecs.storage are not saved", script_of(L)->name,
                     job.left_out - MOST_WARNINGS);
    for (size_t i = 0; i < arrlenu(job.found); i++) json_decref(job.found[i].reference);
    arrfree(order);
    arrfree(job.found);
    arrfree(job.entries);
    lua_pop(L, 2);
    return packed;
}
