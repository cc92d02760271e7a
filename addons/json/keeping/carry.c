// Members that are set aside follow their object through whatever the game does to the value.
#include "addons/json/keeping/keeper.h"

static const size_t unpaired = SIZE_MAX;

typedef struct Pairing {
    const json_t *now, *before;
    size_t *partners; // in `before`, of each item of `now`
    bool *taken;      // of each item of `before`
    size_t left;      // of those
} Pairing;

static void pair(Pairing *pairing, size_t now, size_t before) {
    pairing->partners[now] = before;
    pairing->taken[before] = true;
    pairing->left--;
}

static char *plain_text(const json_t *json) {
    json_t *plain = evecs__untagged(json);
    char *text = evecs_json_dump(plain);
    json_decref(plain);
    return text;
}

// Returns whether any item has moved.
static bool pair_by_contents(Pairing *pairing) {
    json_t *waiting = json_object(); // by an item's text, its positions, last first
    for (size_t i = json_array_size(pairing->before); i--;) {
        if (pairing->taken[i]) continue;
        char *text = plain_text(json_array_get(pairing->before, i));
        if (!json_object_get(waiting, text)) evecs__json_put(waiting, text, json_array());
        evecs__json_push(json_object_get(waiting, text), json_integer((json_int_t)i));
        evecs_free(text);
    }
    bool moved = false;
    for (size_t i = 0; i < json_array_size(pairing->now) && pairing->left; i++) {
        if (pairing->partners[i] != unpaired) continue;
        char *text = plain_text(json_array_get(pairing->now, i));
        json_t *positions = json_object_get(waiting, text);
        evecs_free(text);
        size_t count = json_array_size(positions);
        if (!count) continue;
        pair(pairing, i, (size_t)json_integer_value(json_array_get(positions, count - 1)));
        json_array_remove(positions, count - 1);
        moved |= pairing->partners[i] != i;
    }
    json_decref(waiting);
    return moved;
}

static bool half_alike(json_t *now, const json_t *before) {
    size_t same = 0;
    const char *key;
    json_t *member;
    json_object_foreach(now, key, member) same +=
        evecs__alike(member, json_object_get(before, key));
    return same && 2 * same >= json_object_size(now);
}

// Items have no identity but their contents and their position. Returns the partners, to free.
static size_t *pair_items(const json_t *now, const json_t *before) {
    size_t count = json_array_size(now), count_before = json_array_size(before);
    Pairing pairing = {now, before, evecs_zalloc(count * sizeof(size_t)),
                       evecs_zalloc(count_before), count_before};
    for (size_t i = 0; i < count; i++) {
        pairing.partners[i] = unpaired;
        if (i < count_before && count >= count_before &&
            evecs__alike(json_array_get(now, i), json_array_get(before, i)))
            pair(&pairing, i, i);
    }
    bool moved = pair_by_contents(&pairing), alone = pairing.left == 1;
    for (size_t i = 0; !moved && i < count && i < count_before; i++)
        if (pairing.partners[i] == unpaired && !pairing.taken[i] &&
            (alone || half_alike(json_array_get(now, i), json_array_get(before, i))))
            pair(&pairing, i, i);
    evecs_free(pairing.taken);
    return pairing.partners;
}

static bool line_up(const json_t *now, const json_t *old, const json_t *became) {
    return json_is_array(now) && json_array_size(old) &&
           json_array_size(old) == json_array_size(became);
}

// `now`, with the items of `old` in place of those that still stand in for them. A new reference.
static json_t *with_old_items(json_t *now, json_t *old, const json_t *became) {
    if (evecs__alike(now, became)) return json_incref(old);
    if (!line_up(now, old, became)) return json_incref(now);
    json_t *items = json_array();
    size_t *partners = pair_items(now, became);
    for (size_t i = 0; i < json_array_size(now); i++) {
        json_t *item = json_array_get(now, i);
        evecs__json_push(items, partners[i] == unpaired
                                    ? json_incref(item)
                                    : with_old_items(item, json_array_get(old, partners[i]),
                                                     json_array_get(became, partners[i])));
    }
    evecs_free(partners);
    return items;
}

// An entry for a list follows that list's edits. Returns whether it still has anything to give.
static bool follow_list(json_t *entry, const json_t *object) {
    void *was = json_object_iter(json_object_get(entry, "was"));
    json_t *now = was ? json_object_get(object, json_object_iter_key(was)) : NULL;
    json_t *old = json_object_iter_value(was), *became = json_object_get(entry, "became");
    if (!line_up(now, old, became) || evecs__alike(now, became)) return true;
    json_t *items = with_old_items(now, old, became);
    json_object_iter_set_new(json_object_get(entry, "was"), was, items);
    evecs__json_put(entry, "became", evecs__untagged(now));
    return !evecs__alike(items, now);
}

// Returns whether `now` got anything.
static bool carry(json_t *now, const json_t *before) {
    bool any = false;
    const json_t *first = json_array_get(now, 0);
    if (json_is_object(first) || json_is_array(first)) {
        size_t *partners = pair_items(now, before);
        for (size_t i = 0; i < json_array_size(now); i++)
            any |= partners[i] != unpaired &&
                   carry(json_array_get(now, i), json_array_get(before, partners[i]));
        evecs_free(partners);
    }
    if (!json_is_object(now)) return any;
    const char *key;
    json_t *part, *entries = json_object_get(before, ASIDE_KEY);
    json_object_foreach(now, key, part) any |= carry(part, json_object_get(before, key));
    for (size_t i = json_array_size(entries); i--;)
        if (!follow_list(json_array_get(entries, i), now)) json_array_remove(entries, i);
    if (json_array_size(entries)) evecs__json_put(now, ASIDE_KEY, json_incref(entries));
    return any || json_array_size(entries);
}

// What it remembers is then what a load of this encoding would.
json_t *evecs__encode_with_aside(Codec *job, const evecs_component_info *info, const void *value,
                                 Kept **aside, uint64_t key) {
    json_t *now = evecs__json_from_component(job, info, value);
    ptrdiff_t found = aside && !job->status ? hmfind(*aside, key) : -1;
    if (found < 0) return now;
    json_t *before = evecs__json_parse((*aside)[found].value);
    evecs_free((*aside)[found].value);
    if (carry(now, before)) (*aside)[found].value = evecs_json_dump(now);
    else (void)hmdel(*aside, key);
    json_decref(before);
    return now;
}
