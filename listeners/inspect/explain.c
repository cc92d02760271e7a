// Listing rules, and saying why a listener would or would not run.
#include "listeners/world.h"

static Rule **rules_in_order(evecs_world *world) {
    evecs__order_rules(world);
    Rule **rules = NULL;
    for (size_t i = 0; i < hmlenu(world->rules.by_handle); i++)
        arrput(rules, world->rules.by_handle[i].value);
    for (size_t i = 0; i < arrlenu(rules); i++) evecs__update_position(rules[i]);
    evecs__sort_rules(rules);
    return rules;
}

typedef evecs_id Kinds[EVECS_MAX_TERMS * EVECS_MAX_ALTERNATIVES];

static evecs_rule_info info_of(const evecs_world *world, const Rule *rule, Kinds kinds) {
    static const evecs_phase phases[] = {EVECS_SETUP, EVECS_START, EVECS_SIMULATION, EVECS_FRAME};
    const Mod *disabler = evecs__disabler(world, rule->name);
    const Pattern *pattern = rule->pattern;
    evecs_rule_info info = {.rule = rule->handle,
                            .name = rule->name,
                            .mod = rule->mod->name,
                            .match = pattern->text,
                            .disabled_by = disabler ? disabler->name : NULL,
                            .order = rule->position.own.order,
                            .halted = rule->halted,
                            .is_system = is_system(rule),
                            .kinds = kinds,
                            .calls = rule->timing.calls,
                            .nanoseconds = rule->timing.whole,
                            .own_nanoseconds = rule->timing.own};
    if (info.is_system) {
        info.phase = phases[rule->position.stage - STAGE_SETUP];
        info.every = as_system(rule)->every;
        info.offset = as_system(rule)->offset;
        return info;
    }
    info.hears = as_listener(rule)->hears;
    info.entity = as_listener(rule)->entity;
    info.role = as_listener(rule)->role;
    info.stage = (evecs_stage)rule->position.stage;
    for (const Term *term = pattern->terms; term < pattern->terms + pattern->term_count; term++)
        for (size_t i = 0; !term->path && term->demand == MUST_HAVE && i < term->components.count;
             i++)
            if (term->components.ids[i] > EVECS_TARGET)
                kinds[info.kind_count++] = term->components.ids[i];
    return info;
}

void evecs_list_rules(evecs_world *world, void (*each)(const evecs_rule_info *rule, void *user),
                      void *user) {
    const Core *core = &world->store.core;
    if (core->mode & MODE_PARALLEL) evecs__refuse(core, "list rules");
    else if (!each) evecs__error(core, EVECS_INVALID, "listing rules needs a callback");
    if (core->mode & MODE_PARALLEL || !each) return;
    Rule **rules = rules_in_order(world);
    Watch outer = evecs__watch_begin(world, NULL);
    for (size_t i = 0; i < arrlenu(rules); i++) {
        Kinds kinds;
        evecs_rule_info info = info_of(world, rules[i], kinds);
        each(&info, user);
    }
    evecs__watch_end(world, outer);
    arrfree(rules);
}

// Returns false if it has none of the term's components.
static bool print_values(const Core *core, char **text, const Pattern *pattern, const Term *term,
                         const Location *location) {
    Term untested = *term;
    untested.untested = UINT16_MAX;
    void *value;
    ComponentId id = evecs__passing((const Store *)core, pattern, &untested, location, &value);
    if (!id) return false;
    const evecs_component_info *info = &core->components[id]->info;
    evecs_printf(text, " %s %s%s", term->original ? "had" : "has", info->name,
                 info->type ? " " : "");
    if (info->type) evecs__print_value(core, text, info->type, value);
    return true;
}

static void print_failure(const Core *core, char **text, const Pattern *pattern, size_t index,
                          const Location *locations) {
    const Term *term = &pattern->terms[index];
    const Location *location = &locations[term->path];
    evecs__print_term(text, pattern, index);
    evecs_printf(text, " fails: ");
    if (location->archetype->index == NOWHERE) {
        const Path *path = &pattern->paths[term->path];
        while (path->from && locations[path->from].archetype->index == NOWHERE)
            path = &pattern->paths[path->from];
        if (path->nearest.count) evecs_printf(text, "no ancestor has it");
        else evecs_printf(text, "there is no %s", core->components[path->link]->info.name);
        return;
    }
    if (term->crosses && term_holds(term, location->archetype)) {
        evecs_printf(text, "this change does not decide whether the target matches");
        return;
    }
    if (term->path) evecs__print_id(core, text, location->id);
    else evecs_printf(text, "the event");
    if (is_judged(term) && term_holds(term, location->archetype) &&
        print_values(core, text, pattern, term, location))
        return;
    ComponentId present =
        term->original ? 0 : first_present(&term->components, location->archetype);
    if (!present && term->components.count > 1) evecs_printf(text, " has none of them");
    else
        evecs_printf(text, " has %s%s", present ? "" : "no ",
                     core->components[present ? present : term->components.first]->info.name);
}

static const char *why_unheard(const Fire *fire, const Listener *listener) {
    if (!hears(listener, fire->cancelled))
        return fire->cancelled ? "does not hear cancelled events" : "hears only cancelled events";
    return fire->ctx.dry_run && listener->rule.position.stage != EVECS_EDIT
               ? "a dry run has only the edit stage"
               : "its pattern does not name this lifecycle event";
}

static evecs_explanation explain_one(evecs_world *world, Fire *fire, const Listener *listener,
                                     Kinds kinds, char **text) {
    const Core *core = &world->store.core;
    Location locations[EVECS_MAX_PATHS + 1];
    evecs_explanation about = {.listener = info_of(world, &listener->rule, kinds)};
    size_t term = 0;
    about.why = evecs__judge_fully(world, fire, listener, locations, &term);
    arrclear(*text);
    switch (about.why) {
    case EVECS_RUNS: evecs_printf(text, "runs"); break;
    case EVECS_DISABLED:
        if (about.listener.halted) evecs_printf(text, "switched off until its mod reloads");
        else evecs_printf(text, "disabled by %s", about.listener.disabled_by);
        break;
    case EVECS_NOT_HEARD: evecs_printf(text, "%s", why_unheard(fire, listener)); break;
    case EVECS_TERM_FAILS:
        about.term = term;
        print_failure(core, text, listener->rule.pattern, term, locations);
        break;
    case EVECS_BOUND_ELSEWHERE:
        evecs_printf(text, "bound to ");
        evecs__print_id(core, text, listener->entity);
        evecs_printf(text, " as %s", core->components[listener->role]->info.name);
        break;
    }
    about.text = *text;
    return about;
}

static const Component *unhandled_request(evecs_world *world, Fire *fire, Rule **rules) {
    Location locations[EVECS_MAX_PATHS + 1];
    size_t term;
    for (size_t i = 0; i < arrlenu(rules) && rules[i]->position.stage == EVECS_EDIT; i++)
        if (as_listener(rules[i])->handles &&
            evecs__judge_fully(world, fire, as_listener(rules[i]), locations, &term) == EVECS_RUNS)
            evecs__note_handler(fire, as_listener(rules[i]));
    const Component *unhandled = evecs__unhandled_request(fire);
    fire->ctx.origin = NULL;
    return unhandled;
}

evecs_status evecs_explain(evecs_world *world, const evecs_event *event,
                           void (*each)(const evecs_explanation *about, void *user), void *user) {
    const Core *core = &world->store.core;
    if (core->mode & MODE_PARALLEL) return evecs__refuse(core, "explain");
    if (!each) return evecs__error(core, EVECS_INVALID, "explaining needs a callback");
    Archetype *archetype = evecs__check_event(world, event, false);
    if (!archetype) return core->error.status;
    Rule **rules = rules_in_order(world);

    // A fire of its own, so that the caller's last outcome stays readable.
    Fire *fire = evecs__new_fire(world);
    evecs__lend_values(world, fire, event, archetype);
    enter_fire(world, fire, ++world->fires.last_unheard);
    evecs__keep_originals(world, fire);
    const Component *unhandled = unhandled_request(world, fire, rules);
    Watch outer = evecs__watch_begin(world, NULL);
    char *text = NULL;
    Kinds kinds;
    for (size_t i = 0;; i++) {
        const Rule *rule = i < arrlenu(rules) && !is_system(rules[i]) ? rules[i] : NULL;
        if (unhandled && (!rule || rule->position.stage > EVECS_EDIT)) {
            arrclear(text);
            evecs_printf(&text, "cancels it: nobody handles %s", unhandled->info.name);
            each(&(evecs_explanation){info_of(world, &world->matching.arbiter->rule, kinds),
                                      EVECS_RUNS, 0, text},
                 user);
            fire->cancelled = true;
            unhandled = NULL;
        }
        if (!rule) break;
        evecs_explanation about = explain_one(world, fire, as_listener(rule), kinds, &text);
        each(&about, user);
    }
    evecs__watch_end(world, outer);
    leave_fire(world, fire);
    evecs__free_fire(fire);
    arrfree(text);
    arrfree(rules);
    return EVECS_OK;
}

void evecs_print_explanation(const evecs_explanation *about, void *file) {
    fprintf(file, "%s: %s\n", about->listener.name, about->text);
}
