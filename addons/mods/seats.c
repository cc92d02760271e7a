// Seats in the engine, in the order of the mods. A mod that changes seats restarts, and a seat
// lasts as long as the world, so as many mods as can stay where they are, and vacant seats are used
// again.
#include "loader.h"

// Whether it is about to try other dependencies, or depends on one that is. Should that fail, no
// other mod may have moved for it.
static bool is_loose(const mod_loader *loader, const found_mod *mod, const bool *loose) {
    const mod_code *code = running_from(loader, mod);
    bool found = code && !evecs__manifest_same_relations(code->manifest, mod->placed_by);
    relation *needs = evecs__manifest_relations(mod->placed_by);
    for (size_t i = 0; i < arrlenu(needs) && !found; i++) {
        const found_mod *need = mod_named(loader, needs[i].name);
        found = need && loose[need->index];
    }
    arrfree(needs);
    return found;
}

// The running mods that stay, last first: the longest series whose seats are in order already.
static found_mod **choose_stayers(const mod_loader *loader) {
    size_t count = arrlenu(loader->mods);
    bool *loose = evecs_zalloc(count * sizeof *loose);
    found_mod **before = evecs_zalloc(count * sizeof(found_mod *));
    found_mod **ends = NULL; // of the best series of each length so far
    for (size_t i = 0; i < count; i++) {
        found_mod *mod = loader->mods[i];
        loose[i] = is_loose(loader, mod, loose);
        if (loose[i] || !running_from(loader, mod)) continue;
        size_t low = 0;
        for (size_t high = arrlenu(ends); low < high;) {
            size_t middle = low + (high - low) / 2;
            if (ends[middle]->seat->rank < mod->seat->rank) low = middle + 1;
            else high = middle;
        }
        before[i] = low ? ends[low - 1] : NULL;
        if (low == arrlenu(ends)) arrput(ends, mod);
        else ends[low] = mod;
    }
    found_mod **stayers = NULL;
    for (found_mod *mod = ends ? arrlast(ends) : NULL; mod; mod = before[mod->index])
        arrput(stayers, mod);
    arrfree(ends);
    evecs_free(before);
    evecs_free(loose);
    return stayers;
}

static mod_seat *new_seat(evecs_world *world, const mod_seat *previous) {
    mod_seat *seat = evecs_zalloc(sizeof *seat);
    seat->in_engine = evecs_seat_after(world, previous ? previous->in_engine : NULL);
    return seat;
}

// Of the seats from `first` to before `end`: its own, else a vacant one that it had, else the first
// vacant one. Returns `end` if there is none.
static size_t choose_seat(const mod_loader *loader, const found_mod *mod, size_t tenant,
                          size_t first, size_t end) {
    if (mod->seat && mod->seat->rank >= first && mod->seat->rank < end) return mod->seat->rank;
    size_t chosen = end;
    for (size_t rank = first; rank < end; rank++) {
        const mod_seat *seat = loader->seats[rank];
        if (!seat->taken && seat->tenant == tenant) return rank;
        if (!seat->taken && chosen == end) chosen = rank;
    }
    return chosen;
}

void evecs__mods_seat(mod_loader *loader) {
    if (!loader->seats) arrput(loader->seats, new_seat(loader->world, NULL));
    size_t count = arrlenu(loader->seats);
    for (size_t rank = 0; rank < count; rank++) loader->seats[rank]->taken = false;
    for (size_t i = 0; i < arrlenu(loader->mods); i++) {
        const mod_code *code = running_from(loader, loader->mods[i]);
        loader->mods[i]->seat = code ? code->seat : NULL;
        if (code) code->seat->taken = true;
    }

    found_mod **stayers = choose_stayers(loader);
    mod_seat **seats = NULL;
    size_t next = 0; // of the old seats, the first that is not yet among the new
    arrput(seats, loader->seats[next++]);
    for (size_t i = 0; i < arrlenu(loader->mods); i++) {
        found_mod *mod = loader->mods[i];
        if (arrlenu(stayers) && arrlast(stayers) == mod) (void)arrpop(stayers);
        size_t end = arrlenu(stayers) ? arrlast(stayers)->seat->rank : count;
        size_t tenant = stbds_hash_string(mod->name, 0);
        size_t rank = choose_seat(loader, mod, tenant, next, end);
        mod_seat *added = rank == end ? new_seat(loader->world, arrlast(seats)) : NULL;
        if (added) arrput(seats, added);
        while (!added && next <= rank) arrput(seats, loader->seats[next++]);
        mod->seat = arrlast(seats);
        mod->seat->tenant = tenant;
    }
    while (next < count) arrput(seats, loader->seats[next++]);
    arrfree(stayers);
    arrfree(loader->seats);
    loader->seats = seats;
    for (size_t rank = 0; rank < arrlenu(seats); rank++) seats[rank]->rank = rank;
    for (size_t i = 0; i < arrlenu(loader->mods); i++) evecs__mods_review(loader, loader->mods[i]);
}
