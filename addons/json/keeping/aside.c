// Fitting a kept value to a type: members that do not fit are set aside, and come back when they
// do.
//
// An entry of "@kept" is {"version": ..., "was": {member: value}}. While the live member stands in
// for it, "became" is what that started as. No entry that fits outlasts a fitting, so a second
// fitting to the same type changes nothing.
#include "addons/json/keeping/keeper.h"

static const char standing_in[] = "@standing_in"; // marks an entry until "became" is known

void evecs__set_aside(json_t *object, const char *member, json_t *value, const char *version) {
    if (!json_is_array(json_object_get(object, ASIDE_KEY)))
        evecs__json_put(object, ASIDE_KEY, json_array());
    evecs__json_push(
        json_object_get(object, ASIDE_KEY),
        PACK("{s:o, s:{s:O}}", "version", evecs_json_text(version), "was", member, value));
}

static const char *version_of(const Fitting *fitting, const json_t *object,
                              const evecs_type *type) {
    const char *version = json_string_value(json_array_get(json_object_get(object, TAG_KEY), 1));
    const evecs_component_info *info = evecs_component_of(fitting->keeper->world, type->component);
    if (!version && info)
        version =
            evecs_mod_named(fitting->keeper->world, evecs__owner_of(fitting->keeper, info).text)
                .version;
    return version ? version : "";
}

// One member of one object. `type` is NULL if the component has lost it.
typedef struct Member {
    json_t *object;
    const char *name, *version;
    const evecs_type *type;
    json_t *source; // the entry that its value is from, if that does not fit
} Member;

static bool suits(const Fitting *fitting, const Member *member, const json_t *value) {
    return member->type && evecs__json_suits(fitting->job, value, member->type);
}

static void set_aside_misfit(Fitting *fitting, Member *member) {
    json_t *value = json_object_get(member->object, member->name);
    bool awaited = fitting->job->unresolved;
    fitting->job->unresolved = false;
    if (value && !member->source && !suits(fitting, member, value)) {
        // One that only waits for a prefab is as old as the rest of its object.
        evecs__set_aside(member->object, member->name, value,
                         fitting->job->unresolved ? NULL : member->version);
        json_t *entries = json_object_get(member->object, ASIDE_KEY);
        member->source = json_array_get(entries, json_array_size(entries) - 1);
        // A prefab that is away is no news.
        if (!fitting->job->unresolved) {
            if (!fitting->set_aside) fitting->set_aside = json_object();
            evecs__json_put(fitting->set_aside, member->name, json_true());
        }
    }
    fitting->job->unresolved |= awaited;
}

// Returns whether the entry is used up. A value that the game has set since wins over it.
static bool offer(Fitting *fitting, Member *member, json_t *entry) {
    json_t *old = json_object_get(json_object_get(entry, "was"), member->name);
    if (!old) return false;
    json_t *value = json_object_get(member->object, member->name),
           *became = json_object_get(entry, "became");
    bool fits = suits(fitting, member, old);
    bool untouched = !value || (became && evecs__alike(value, became));
    if (!untouched && (!fits || suits(fitting, member, value))) return fits;
    if (!untouched) set_aside_misfit(fitting, member);
    json_object_del(entry, "became");
    evecs__json_put(member->object, member->name, json_deep_copy(old));
    member->source = fits ? NULL : entry;
    return fits;
}

static void fit_part(Fitting *fitting, json_t *json, const evecs_type *type);

static void fit_member(Fitting *fitting, Member member) {
    json_t *entries = json_object_get(member.object, ASIDE_KEY);
    for (size_t i = json_array_size(entries); i--;)
        if (offer(fitting, &member, json_array_get(entries, i))) json_array_remove(entries, i);
    set_aside_misfit(fitting, &member);
    if (!member.type) return;
    if (!member.source) fit_part(fitting, json_object_get(member.object, member.name), member.type);
    else evecs__json_put(member.source, standing_in, json_string(member.name));
}

static void fit_object(Fitting *fitting, json_t *object, const evecs_type *type) {
    const char *version = version_of(fitting, object, type);
    json_t *others = json_copy(object);
    for (uint32_t i = 0; i < type->count; i++) {
        json_object_del(others, type->members[i].name);
        fit_member(fitting,
                   (Member){object, type->members[i].name, version, type->members[i].type, NULL});
    }
    json_object_del(others, TAG_KEY);
    json_object_del(others, ASIDE_KEY);
    // The order of a file's keys must make no difference.
    const char **names = evecs__json_sorted_keys(others);
    for (size_t i = 0; i < arrlenu(names); i++)
        fit_member(fitting, (Member){object, names[i], version, NULL, NULL});
    arrfree(names);
    json_decref(others);
}

static void fit_part(Fitting *fitting, json_t *json, const evecs_type *type) {
    if (type->kind == EVECS_STRUCT && json_is_object(json)) fit_object(fitting, json, type);
    for (size_t i = 0; type->item && type->depth > 1 && i < json_array_size(json); i++)
        fit_part(fitting, json_array_get(json, i), type->item);
}

// Gives the encoding of the decoded value the entries of `fitted`. Returns whether there were any.
static bool annotate(json_t *encoded, const json_t *fitted) {
    bool any = false;
    for (size_t i = 0; i < json_array_size(encoded); i++)
        any |= annotate(json_array_get(encoded, i), json_array_get(fitted, i));
    const char *key;
    json_t *part, *entries = json_object_get(fitted, ASIDE_KEY);
    json_object_foreach(encoded, key, part) any |= annotate(part, json_object_get(fitted, key));
    if (!json_is_object(encoded) || !json_array_size(entries)) return any;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        const char *member = text_in(entry, standing_in);
        json_t *became = member ? json_object_get(encoded, member) : NULL;
        if (became) evecs__json_put(entry, "became", evecs__untagged(became));
        json_object_del(entry, standing_in);
    }
    evecs__json_put(encoded, ASIDE_KEY, json_incref(entries));
    return true;
}

bool evecs__fit(Fitting *fitting, json_t *json, const evecs_component_info *info,
                evecs_value *value, char **aside) {
    Codec *job = fitting->job;
    *aside = NULL;
    if (evecs__json_to_component(job, json, info, NULL, value)) return true;
    bool hopeless = job->status == EVECS_LIMIT || info->link || !is_described(info);
    job->status = EVECS_OK;
    if (hopeless || !json_is_object(json) || unwrapped(json) != json) return false;

    StandIn room;
    fit_object(fitting, json, evecs__json_type_of(job, info, &room));
    job->lenient = true;
    bool decoded = evecs__json_to_component(job, json, info, NULL, value);
    job->lenient = false;
    json_t *encoded = decoded ? evecs__json_from_component(job, info, value->data) : NULL;
    job->status = EVECS_OK;
    if (annotate(encoded, json)) *aside = evecs_json_dump(encoded);
    json_decref(encoded);
    return decoded;
}
