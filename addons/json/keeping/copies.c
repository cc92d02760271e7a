// The keeper's part of a copy of a world: what is kept apart from entities, and the sections.
#include "addons/json/keeping/copies.h"

static Kept *copy_aside(const Kept *aside) {
    Kept *copy = NULL;
    for (size_t i = 0; i < hmlenu(aside); i++) {
        Kept entry = {aside[i].key, evecs_strdup(aside[i].value)};
        hmputs(copy, entry);
    }
    return copy;
}

static bool is_unused_shelf(const Shelf *shelf) {
    return !shelf->holder && !shelf->stocked && !shelf->queue.events && !shelf->queue.readers &&
           !hmlenu(shelf->aside) && !hmlenu(shelf->aside_in_queue);
}

static void copy_shelf(Keeper *to, const Shelf *from) {
    Shelf *shelf = evecs__shelf(to, from->name);
    if (from->holder) evecs__index_shelf(to, shelf, shelf->holder = from->holder);
    if (from->live) evecs__index_shelf(to, shelf, shelf->live = from->live);
    evecs__append_queue(&shelf->queue, &from->queue);
    shelf->stocked = from->stocked;
    shelf->tried = from->tried;
    shelf->awaits_route = from->awaits_route;
    shelf->unreported = from->unreported;
    shelf->aside = copy_aside(from->aside);
    shelf->aside_in_queue = copy_aside(from->aside_in_queue);
}

// A copy shares no JSON with its world or its writers, as jansson's counts are not for two threads.
void evecs__copy_keeper(Keeper *to, const Keeper *from) {
    if (!to->shelves) sh_new_strdup(to->shelves);
    for (size_t i = 0; i < shlenu(from->shelves); i++)
        if (!is_unused_shelf(from->shelves[i].value)) copy_shelf(to, from->shelves[i].value);
    to->mods = json_deep_copy(from->mods);
    to->saved_mods = json_deep_copy(from->saved_mods);
    to->format_1 = json_deep_copy(from->format_1);
}

// What was set aside for values that have gone goes too.
void evecs__tidy_shelves(const Keeper *keeper) {
    for (size_t i = 0; i < shlenu(keeper->shelves); i++) {
        Shelf *shelf = keeper->shelves[i].value;
        for (size_t k = hmlenu(shelf->aside); k--;) {
            evecs_id entity = shelf->aside[k].key;
            if (evecs_component_of(keeper->world, shelf->live) &&
                evecs_has(keeper->world, entity, shelf->live))
                continue;
            evecs_free(shelf->aside[k].value);
            (void)hmdel(shelf->aside, entity);
        }
    }
}

static json_t *section_now(evecs_world *world, const evecs_save_section *section, uint64_t copy) {
    if (copy && section->capture) return section->capture(world, copy, section->user);
    json_t *saved = section->save(world, section->user);
    if (!copy) return saved;
    // Its add-on may go on to edit it.
    json_t *own = json_deep_copy(saved);
    json_decref(saved);
    return own;
}

json_t *evecs__all_sections(const Keeper *keeper, uint64_t copy) {
    json_t *sections =
        copy ? json_deep_copy(keeper->other_sections) : json_copy(keeper->other_sections);
    if (!sections) sections = json_object();
    for (const evecs_save_section *each = keeper->sections; each < arrend(keeper->sections); each++)
        json_object_set_new(sections, each->key, section_now(keeper->world, each, copy));
    return sections;
}

void *evecs__capture_kept(evecs_world *world, void *user) {
    (void)world;
    Keeper *keeper = user;
    evecs__tidy_shelves(keeper);
    KeptCopy *copy = evecs_zalloc(sizeof *copy);
    copy->number = ++keeper->copies_made;
    evecs__copy_keeper(&copy->keeper, keeper);
    copy->sections = evecs__all_sections(keeper, copy->number);
    copy->needs_format_1 = evecs__needs_format_1(keeper);
    return copy;
}

static json_t *unclaimed_sections(const Keeper *keeper, json_t *sections) {
    json_t *unclaimed = json_object(), *section;
    const char *key;
    json_object_foreach(sections, key, section) {
        bool claimed = false;
        for (size_t i = 0; i < arrlenu(keeper->sections); i++)
            claimed |= !strcmp(keeper->sections[i].key, key);
        if (!claimed) json_object_set_new(unclaimed, key, json_deep_copy(section));
    }
    return unclaimed;
}

// A copy from before there was a keeper has no part of ours.
void evecs__restore_kept(evecs_world *world, const void *kept, void *user) {
    static const KeptCopy nothing;
    const KeptCopy *copy = kept ? kept : &nothing;
    Keeper *keeper = user;
    evecs__keeper_empty(keeper);
    evecs__copy_keeper(keeper, &copy->keeper);
    if (!kept) evecs__record_running_mods(keeper);
    keeper->other_sections = unclaimed_sections(keeper, copy->sections);
    for (size_t i = 0; i < arrlenu(keeper->sections); i++) {
        const evecs_save_section *each = &keeper->sections[i];
        const json_t *section = json_object_get(copy->sections, each->key);
        if (each->rewind) {
            each->rewind(world, section, copy->number, each->user);
            continue;
        }
        json_t *own = json_deep_copy(section);
        each->restore(world, own, each->user);
        json_decref(own);
    }
}

void evecs__release_kept(evecs_world *world, void *kept) {
    KeptCopy *copy = kept;
    const Keeper *keeper = world ? evecs__keeper_if_any(world) : NULL;
    for (size_t i = 0; keeper && i < arrlenu(keeper->sections); i++) {
        const evecs_save_section *each = &keeper->sections[i];
        if (each->forget) each->forget(world, copy->number, each->user);
    }
    evecs__keeper_free(&copy->keeper);
    json_decref(copy->sections);
    evecs_free(copy);
}
