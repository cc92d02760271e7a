// Requests. Unless a handler is in plain sight, a listener of the engine's own, the arbiter, has
// the last turn of the edit stage, and cancels a request that no later listener would handle.
#include "listeners/fire/matches.h"
#include "listeners/world.h"

static bool names_a_request(const Core *core, const Pattern *pattern) {
    for (const Term *term = pattern->terms; term < pattern->terms + pattern->term_count; term++)
        for (size_t i = 0; !term->path && term->wanted != MUST_LACK && i < term->components.count;
             i++)
            if (core->components[term->components.ids[i]]->info.request) return true;
    return false;
}

// One that is about something else on the event does not.
static bool is_handler(const Core *core, const Listener *listener, const Component *request) {
    const Rule *rule = &listener->rule;
    if (!listener->handles && rule->mod->name != request->info.mod) return false;
    return evecs__names_kind(rule->pattern, (ComponentId)request->info.id) ||
           (listener->handles && !names_a_request(core, rule->pattern));
}

static bool would_handle(Fire *fire, const Listener *listener, const Component *request) {
    return is_handler(core_of(fire->ctx.world), listener, request) &&
           evecs__values_allow(fire, listener);
}

static bool was_handled(const Fire *fire, const Component *request) {
    for (size_t i = 0; fire->handled_in == fire->ctx.event && i < arrlenu(fire->handled); i++)
        if (fire->handled[i] == request->info.id) return true;
    return false;
}

void evecs__note_handler(Fire *fire, const Listener *listener) {
    const Core *core = core_of(fire->ctx.world);
    if (fire->handled_in != fire->ctx.event) arrclear(fire->handled);
    fire->handled_in = fire->ctx.event;
    for (uint32_t i = 0; i < fire->archetype->component_count; i++) {
        const Component *each = core->components[fire->archetype->components[i]];
        if (each->info.request && !was_handled(fire, each) && is_handler(core, listener, each))
            arrput(fire->handled, (ComponentId)each->info.id);
    }
}

// Goes through the effect stage as the loop would, but calls nobody.
static bool finds_handler(Fire *fire, const Component *request) {
    for (Matches matches; (matches = evecs__match_rest(fire, NULL)).left;) {
        while (matches.left) {
            const Candidate *next = take_next(&matches, NULL);
            if (next->rule->position.stage > EVECS_EFFECT) return false;
            if (would_handle(fire, as_listener(next->rule), request)) return true;
            fire->ctx.origin = next->rule;
            fire->ctx.fetches = next->fetches;
        }
    }
    return false;
}

const Component *evecs__unhandled_request(Fire *fire) {
    const Matching *matching = &fire->ctx.world->matching;
    bool dry_run = fire->ctx.dry_run, watched = fire->watched;
    uint8_t progress = fire->progress;
    const evecs_fetch *fetches = fire->ctx.fetches;
    size_t old_turns = arrlenu(fire->old_turns);
    fire->ctx.dry_run = fire->watched = false;
    const Component *unhandled = NULL;
    for (uint32_t i = 0; i < fire->archetype->component_count && !unhandled; i++) {
        const Component *each =
            core_of(fire->ctx.world)->components[fire->archetype->components[i]];
        if (!each->info.request || was_handled(fire, each)) continue;
        fire->ctx.origin = matching->arbiter;
        fire->ctx.fetches = matching->arbiter->alone.fetches;
        if (!finds_handler(fire, each)) unhandled = each;
        if (old_turns)
            arrsetlen(fire->old_turns, old_turns); // the search pops those that it passes
    }
    fire->ctx.origin = matching->arbiter;
    fire->ctx.fetches = fetches;
    fire->ctx.dry_run = dry_run, fire->watched = watched;
    fire->progress = progress;
    return unhandled;
}

// The answer holds until something changes that has the fire matched again, but for values, which
// an edit listener may write.
Matches evecs__guard_requests(Fire *fire, const Route *route, const Position *passed,
                              Matches matches) {
    const Core *core = core_of(fire->ctx.world);
    const Listener *arbiter = fire->ctx.world->matching.arbiter;
    if (fire->cancelled ||
        (passed && (passed->stage > EVECS_EDIT || passed == &arbiter->rule.position)))
        return matches;
    uint64_t edits = 0;
    for (uint64_t left = matches.left; left; left &= left - 1) {
        const Rule *rule = matches.first[lowest_bit(left)].rule;
        if (rule->position.stage == EVECS_EDIT) edits |= left & -left;
        else if (rule->position.stage == EVECS_EFFECT && route->request != SEVERAL_REQUESTS &&
                 !(edits && rule->pattern->judged) &&
                 would_handle(fire, as_listener(rule), core->components[route->request]))
            return matches;
    }
    fire->progress = MORE_TO_COME;
    return edits ? (Matches){matches.first, edits} : (Matches){&arbiter->alone, 1};
}

static void arbitrate(evecs_ctx *ctx) {
    Fire *fire = (Fire *)ctx;
    const Component *request = evecs__unhandled_request(fire);
    fire->skipped++;
    fire->progress = MORE_TO_COME;
    if (!request) return;
    char *reason = NULL;
    evecs_printf(&reason, "nobody handles %s", request->info.name);
    evecs_cancel(ctx, reason);
    arrfree(reason);
}

Listener *evecs__new_arbiter(evecs_world *world) {
    Listener *arbiter = evecs_zalloc(sizeof *arbiter);
    Mod *host = world->mods.loaded[0];
    Rank last = {INT32_MAX, {host->seat, UINT64_MAX}};
    arbiter->rule = (Rule){.pattern = evecs__compile(&world->store, "", true),
                           .position = {EVECS_EDIT, true, UINT32_MAX, last, last},
                           .enrolled = true,
                           .run = arbitrate,
                           .mod = host};
    evecs_printf(&arbiter->rule.name, "evecs:requests");
    arbiter->rule.name_length = (uint16_t)arrlenu(arbiter->rule.name);
    arbiter->hears = EVECS_HEARS_UNCANCELLED;
    evecs__plan_call_alone(world, arbiter);
    return arbiter;
}

void evecs__free_arbiter(Listener *arbiter) {
    evecs_free(arbiter->rule.pattern);
    arrfree(arbiter->rule.name);
    evecs_free(arbiter);
}
