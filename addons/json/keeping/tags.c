// Tagging a value by the shapes of its components, and views of it without the tags.
#include "addons/json/keeping/keeper.h"

static const char entity_shape[] = "entity", integer_shape[] = "integer";

static void add_struct(const Keeper *keeper, json_t *shapes, const evecs_component_info *info,
                       const evecs_type *type);

// Such as "entity" or "base:Item[]". NULL if its JSON says all.
static json_t *shape_of_member(const Keeper *keeper, json_t *shapes, const evecs_type *type) {
    int depth = 0;
    for (; type->item; type = type->item) depth++;
    const evecs_component_info *nested =
        type->kind != EVECS_STRUCT ? NULL
        : keeper->copy             ? evecs_copy_component_of(keeper->copy, type->component)
                                   : evecs_component_of(keeper->world, type->component);
    if (nested) add_struct(keeper, shapes, nested, type);
    const char *name = nested                                               ? nested->full_name
                       : type->kind == EVECS_ENTITY                         ? entity_shape
                       : type->kind == EVECS_I64 || type->kind == EVECS_U64 ? integer_shape
                                                                            : NULL;
    return name ? json_sprintf("%s%.*s", name, 2 * depth, "[][][][][][][][][][][][][][][][]")
                : NULL;
}

static void add_struct(const Keeper *keeper, json_t *shapes, const evecs_component_info *info,
                       const evecs_type *type) {
    if (json_object_get(shapes, info->full_name)) return;
    json_t *shape = json_object();
    evecs__json_put(shapes, info->full_name, shape);
    Prefix owner = evecs__owner_of(keeper, info);
    if (!evecs_has_prefix(info->full_name, owner.text))
        evecs__json_put(shape, "@mod", json_string(owner.text));
    for (uint32_t i = 0; type && i < type->count; i++) {
        json_t *member = shape_of_member(keeper, shapes, type->members[i].type);
        if (member) evecs__json_put(shape, type->members[i].name, member);
    }
}

void evecs__add_shape(const Keeper *keeper, json_t *shapes, const evecs_component_info *info) {
    if (!info->link) add_struct(keeper, shapes, info, evecs_flat_type_of(info));
}

static uint32_t digest_text(uint32_t digest, const char *text) {
    do digest = (digest ^ (unsigned char)*text) * 0x01000193U;
    while (*text++);
    return digest;
}

static uint32_t digest_type(uint32_t digest, const evecs_type *type) {
    digest = (digest ^ (type->count << 8 | type->kind)) * 0x01000193U;
    for (uint32_t i = 0; type->labels && i < type->count; i++)
        digest = digest_text(digest, type->labels[i]);
    for (uint32_t i = 0; type->members && i < type->count; i++)
        digest = digest_type(digest_text(digest, type->members[i].name), type->members[i].type);
    return type->item ? digest_type(digest, type->item) : digest;
}

json_t *evecs__members_digest(const evecs_component_info *info) {
    const evecs_type *type = evecs_flat_type_of(info);
    return json_integer(type ? digest_type(0x811c9dc5U, type) : info->size);
}

static json_t *new_tag(const evecs_world *world, Shapes shapes, const char *component) {
    const char *sharer = text_in(json_object_get(shapes.by_name, component), "@mod");
    Prefix owner = prefix_of(sharer ? sharer : component);
    const char *version = text_in(evecs__record_in(world, shapes.records, owner.text), "version");
    if (!version) version = evecs_mod_named(world, owner.text).version;
    return PACK("[sos*]", component, evecs_json_text(version ? version : ""), sharer);
}

// These return a new reference.
static json_t *tag_leaf(Codec *job, Shapes shapes, const char *shape, json_t *json) {
    bool is_id = !strcmp(shape, entity_shape);
    if (!is_id && strcmp(shape, integer_shape) != 0) {
        evecs__tag(job, shapes, shape, json);
        return json_incref(json);
    }
    json_int_t number = json_integer_value(json);
    json_t *leaf = !json_is_integer(json) ? json_incref(json)
                   : is_id                ? evecs__json_from_entity(job, (evecs_id)number)
                                          : evecs__json_from_integer(EVECS_I64, &number);
    if (!json_is_string(leaf) && !(is_id && json_is_array(leaf))) return leaf;
    return PACK("{s:o}", is_id ? ID_KEY : INTEGER_KEY, leaf);
}

static json_t *tag_part(Codec *job, Shapes shapes, const char *shape, size_t depth, json_t *json) {
    if (!depth) return tag_leaf(job, shapes, shape, json);
    for (size_t i = 0; i < json_array_size(json); i++)
        json_array_set_new(json, i,
                           tag_part(job, shapes, shape, depth - 1, json_array_get(json, i)));
    return json_incref(json);
}

void evecs__tag(Codec *job, Shapes shapes, const char *component, json_t *value) {
    if (!json_is_object(value) || json_object_get(value, TAG_KEY) || unwrapped(value) != value)
        return;
    json_t *shape = json_object_get(shapes.by_name, component), *type;
    if (!json_is_object(shape)) evecs__json_put(shapes.by_name, component, shape = json_object());
    if (!json_object_get(shape, TAG_KEY))
        evecs__json_put(shape, TAG_KEY, new_tag(job->world, shapes, component));
    const char *member;
    json_object_foreach(shape, member, type) {
        json_t *part = member[0] == '@' ? NULL : json_object_get(value, member);
        if (!part || !json_is_string(type)) continue;
        char *name = evecs_strdup(json_string_value(type));
        size_t length = strcspn(name, "["), depth = (strlen(name) - length) / 2;
        name[length] = '\0';
        evecs__json_put(value, member, tag_part(job, shapes, name, depth, part));
        evecs_free(name);
    }
    evecs__json_put(value, TAG_KEY, json_incref(json_object_get(shape, TAG_KEY)));
}

char *evecs__tagged_text(Codec *job, Shapes shapes, const char *component, json_t *value) {
    evecs__tag(job, shapes, component, value);
    if (json_is_string(value) || json_is_array(value)) value = PACK("{s:o}", ID_KEY, value);
    char *text = evecs_json_dump(value);
    json_decref(value);
    return text;
}

json_t *evecs__untagged(const json_t *json) {
    json_t *from = unwrapped(json), *part;
    double real = json_real_value(from);
    // A tool may have rewritten 1.0 as 1.
    if (json_is_real(from) && real > -0x1p53 && real < 0x1p53 && real == (double)(json_int_t)real)
        return json_integer((json_int_t)real);
    if (!json_is_object(from) && !json_is_array(from)) return json_incref(from);
    json_t *copy = json_is_object(from) ? json_object() : json_array();
    for (size_t i = 0; i < json_array_size(from); i++)
        evecs__json_push(copy, evecs__untagged(json_array_get(from, i)));
    const char *key;
    json_object_foreach(from, key, part) {
        if (key[0] != '@') evecs__json_put(copy, key, evecs__untagged(part));
    }
    return copy;
}

bool evecs__alike(const json_t *a, const json_t *b) {
    json_t *first = evecs__untagged(a), *second = evecs__untagged(b);
    bool alike = json_equal(first, second);
    json_decref(first);
    json_decref(second);
    return alike;
}

// An id that has no number now stays wrapped, to be handed on as it is.
static json_t *as_number(Codec *job, json_t *wrapper) {
    uint64_t number;
    bool known = json_object_get(wrapper, ID_KEY)
                     ? evecs__json_to_entity(job, wrapper, &number)
                     : evecs__json_to_integer(job, unwrapped(wrapper), EVECS_I64, &number);
    job->status = EVECS_OK;
    if (known) return json_integer((json_int_t)number);
    return json_deep_copy(json_object_get(wrapper, ID_KEY) ? wrapper : unwrapped(wrapper));
}

// What is set aside inside it stays as it is, so that it goes wherever its object is put.
json_t *evecs__plain_data(Codec *job, json_t *json) {
    if (unwrapped(json) != json) return as_number(job, json);
    if (!json_is_object(json) && !json_is_array(json)) return json_deep_copy(json);
    json_t *copy = json_is_object(json) ? json_object() : json_array(), *part;
    for (size_t i = 0; i < json_array_size(json); i++)
        evecs__json_push(copy, evecs__plain_data(job, json_array_get(json, i)));
    const char *key;
    json_object_foreach(json, key, part) {
        if (!strcmp(key, ASIDE_KEY)) evecs__json_put(copy, key, json_deep_copy(part));
        else if (strcmp(key, TAG_KEY) != 0)
            evecs__json_put(copy, key, evecs__plain_data(job, part));
    }
    return copy;
}

bool evecs__nests_deeper(const json_t *json, size_t depth) {
    if (!depth) return json_is_object(json) || json_is_array(json);
    for (size_t i = 0; i < json_array_size(json); i++)
        if (evecs__nests_deeper(json_array_get(json, i), depth - 1)) return true;
    json_t *object = (json_t *)json;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (evecs__nests_deeper(json_object_iter_value(at), depth - 1)) return true;
    return false;
}
