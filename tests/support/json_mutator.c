// For libFuzzer: most changes to a file of JSON keep it JSON, and so get past the parser.
#include "random.h"

#include <evecs/containers.h>
#include <evecs/json.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

typedef struct Place {
    json_t *parent, *value;
    const char *key; // NULL in a list
    size_t index;
} Place;

static void list_places(json_t *parent, Place **places) {
    json_t *value;
    const char *key;
    size_t index;
    json_object_foreach(parent, key, value) {
        arrput(*places, ((Place){parent, value, key, 0}));
        list_places(value, places);
    }
    json_array_foreach(parent, index, value) {
        arrput(*places, ((Place){parent, value, NULL, index}));
        list_places(value, places);
    }
}

static json_t *mutated(const json_t *value, uint64_t dice) {
    static const json_int_t edges[] = {0, 1, -1, INT32_MAX, UINT32_MAX, INT64_MAX, INT64_MIN};
    if (!json_is_string(value)) return json_integer(edges[roll(7)] ^ roll(4));
    char text[64];
    snprintf(text, sizeof text, "%s", json_string_value(value));
    size_t length = strlen(text);
    json_t *other = json_stringn(text, LLVMFuzzerMutate((uint8_t *)text, length, sizeof text));
    return other ? other : json_null();
}

static void mutate_at(Place to, Place from, uint64_t dice) {
    int way = roll(4);
    if (way == 0 && to.key) json_object_del(to.parent, to.key);
    else if (way == 0) json_array_remove(to.parent, to.index);
    if (way == 0) return;
    json_t *value = way == 1 ? mutated(to.value, dice) : json_deep_copy(from.value);
    if (to.key) json_object_set_new(to.parent, way == 2 && from.key ? from.key : to.key, value);
    else if (way == 2) json_array_insert_new(to.parent, to.index, value);
    else json_array_set_new(to.parent, to.index, value);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    uint64_t dice = seed;
    json_t *json = one_in(8) ? NULL : json_loadb((const char *)data, size, 0, NULL);
    Place *places = NULL;
    list_places(json, &places);
    size_t length = 0;
    if (places) {
        Place to = places[roll((int)arrlen(places))], from = to;
        // One of the same type, if that is soon found.
        for (int tries = 0; tries < 8; tries++) {
            from = places[roll((int)arrlen(places))];
            if (json_typeof(from.value) == json_typeof(to.value)) break;
        }
        mutate_at(to, from, dice);
        length = json_dumpb(json, NULL, 0, JSON_COMPACT);
        if (length <= room) json_dumpb(json, (char *)data, room, JSON_COMPACT);
    }
    arrfree(places);
    json_decref(json);
    return length && length <= room ? length : LLVMFuzzerMutate(data, size, room);
}
