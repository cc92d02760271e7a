// Mods as owners.
//
// A world is always what a fresh start would make it, by three means. A mod *claims* each name that
// it registers, and sees only the claims of those before it. Its edits to prefabs are a *layer*
// over theirs. And what its load *asked* of them is noted, so that it restarts when an answer
// changes. The data of what comes and goes is handed over to a keeper.
#pragma once

#include "listeners/rules/rules.h"

typedef struct Claim Claim;

// A full name. It remembers its ids while nobody claims it.
typedef struct Entry {
    const char *full_name; // the key in Names.entries
    bool nameless;         // so it is only a prefab's place in its mod's load
    bool remembered;       // by a prefab that has been put away
    evecs_id component, prefab;
    Claim **claims;
} Entry;

struct Claim {
    Mod *mod;
    Entry *entry; // NULL for a nameless prefab that was made in play
    evecs_id id;
    Birth birth;
    uint32_t slot;   // in mod->claims
    bool in_play;    // not by the mod's load
    bool by_start;   // but by a start system, which will claim it again
    bool nested;     // it only has the component as a member of its own
    bool prefixed;   // the mod gave the full name
    char **formerly; // its keys in Names.heirs
};

typedef enum Asking { ASK_NAME = 'n', ASK_OWNER = 'o', ASK_MOD = 'm', ASK_RULE = 'r' } Asking;

typedef enum Doubt { SURE, MAY_DIFFER, DIFFERS } Doubt;

// One version of a mod, or the host.
struct Mod {
    const char *name; // the key in Mods.by_name
    char *version;
    char **depends, **optional_depends, **formerly; // each ends with NULL
    evecs_mod_desc desc;                            // for its callbacks
    const evecs_seat *seat;
    uint32_t holds; // by being loaded, and by each rule and each component's hooks
    uint32_t total; // 1 + its index in Profile.mods, or 0 before it has been timed
    bool suspended; // while its next version loads, and once it is unloaded
    bool unloaded;
    bool leaving; // it is in Mods.leaving, and so is not freed even once it is released
    bool released;
    bool arriving;    // the keeper has yet to finish with it
    Mod *predecessor; // held meanwhile

    uint64_t registered; // things, while it loaded
    uint64_t unnamed_rules, unnamed_systems, unnamed_setups, nameless_prefabs;
    uint64_t started_systems; // without a name, that start systems have added
    RuleList rules;
    evecs_query *queries;
    const char *timer_owner; // its name as timers have it, once it has scheduled
    NameSet *disables;       // full names
    Claim **claims;
    struct {
        const char *key;
        Claim *value;
    } * by_name;       // its claims, by bare name
    evecs_id *layered; // the prefabs that its load edited
    struct {
        char *key;
        uint32_t value;
    } * places; // of its nameless prefabs so far, by parent

    struct {
        char *key; // an Asking, and a name
        uint64_t value;
    } * answers;
    struct {
        uint64_t key;
        size_t value; // its index among the askers
    } * topics;
    Doubt doubt;
    Mod **entangled; // later mods, with whose rules those of its load form a cycle
};

typedef struct Names {
    struct {
        char *key;
        Entry *value;
    } * entries;
    struct {
        char *key;
        Entry **value;
    } * namesakes; // that are claimed, by bare name
    struct {
        char *key;
        Claim **value;
    } * heirs; // by former name, full and bare
    uint64_t version;
} Names;

// A layout that a component once had. Layers may still hold values of it.
typedef struct Past {
    Component component;
    Mod *hooks;
} Past;

typedef struct Provenance {
    Entry *entry; // NULL for a lifecycle event or a keeper's
    Mod *hooks;   // whose code they are, or NULL
    Past *past;
    bool unkept; // it is in Mods.unkept
} Provenance;

// What the load under way did to a component.
typedef struct Revision {
    Component *component;
    Component before;
    Mod *hooks_before;
    bool described; // it only got members
    bool relaid;
    OldColumn *columns;
} Revision;

typedef struct Addon {
    char *key;
    void *state;
    void (*destroy)(void *state);
    Mod *mod;
} Addon;

// Topics other than an id or the hash of a name.
#define ALL_PREFABS (EVENT_BIT | 1)
#define ALL_MODS (EVENT_BIT | 2)

typedef struct Mods {
    struct {
        char *key;
        Mod *value;             // NULL if it is not loaded now
        const evecs_seat *seat; // as the latest mod that depends on it found it
    } * by_name;
    Mod **loaded; // by seat; the host is first
    Mod *watcher; // whose observer is running
    Mod *tidying; // whose destructor is running
    evecs_actor actor;
    Mod **released;
    evecs_seat **seats;
    const evecs_seat *era; // of what is registered in play, unless a seat has come after it
    uint64_t next_serial;

    Names names;
    Provenance *provenances; // by component id
    struct Prefabs *prefabs;
    Addon *addons;
    struct {
        uint64_t key;
        Mod **value;
    } * askers; // by topic
    evecs_keeper keeper;

    // What evecs__catch_up has to do.
    uint32_t changing; // evecs_mod_changes_begin, less evecs_mod_changes_end
    bool behind;
    bool took_seen; // the keeper has taken a value that a reader of Changed may have seen
    bool restoring; // a snapshot, into a world that is still empty
    bool admitting; // mods to a snapshot, whose order of rows comes last
    bool new_claims;
    Mod **leaving;  // unloaded, with their claims and layers still to go
    Mod **doubtful; // latest seat first
    const char **arrivals;
    evecs_id *order;  // of the entities, before the change under way first moved one
    evecs_id *unkept; // dormant components that may still have values

    const char *in_the_way;      // of the latest load
    const char *awaited;         // the mod whose evecs_mod_load is about to return
    evecs_error awaited_failure; // why it has been stopped, with a message of its own

    // The load under way.
    Mod *loading;
    evecs_error first_error; // to reach the handler
    Revision *revisions;
} Mods;

static inline bool sits_before(const evecs_seat *a, const evecs_seat *b) {
    return a->number < b->number;
}

// mods.c
Mod *evecs__mod_named(const evecs_world *world, const char *name);
// As a load in that seat finds it, or with NULL as anyone does.
Mod *evecs__mod_before(const evecs_world *world, const char *name, const evecs_seat *seat);
Mod *evecs__mod_or_heir(const evecs_world *world, const char *name); // or one that was called so
Mod *evecs__current_mod(const evecs_world *world);
Mod *evecs__new_mod(evecs_world *world, const evecs_mod_desc *desc);
void evecs__add_host(evecs_world *world);
const evecs_seat *evecs__era(evecs_world *world);
Birth evecs__birth(evecs_world *world, Mod *mod); // of the next thing that it registers
size_t evecs__mods_before(const Mods *mods, const evecs_seat *seat); // with the host
void evecs__mod_let_go(evecs_world *world, Mod *mod);
void evecs__release_mods(evecs_world *world);
void evecs__mod_left(Mod *mod);
void evecs__free_mods(evecs_world *world);

// loading.c
void evecs__note_load_error(Mods *mods, const evecs_error *error);
void evecs__stop_mod(evecs_world *world, Mod *mod); // for the latest error
void evecs__unload_all(evecs_world *world);

// handover.c. A change is prepared, which may fail, and then made. `old` or `mod` may be NULL.
typedef struct Handover {
    evecs_handover shown;
    evecs_id *components, *lost_prefabs;
    evecs_component_info *outgoing;
    bool prepared; // by the keeper
} Handover;

bool evecs__prepare_handover(evecs_world *world, Mod *old, Mod *mod, Handover *change);
void evecs__make_handover(evecs_world *world, Mod *old, Mod *mod, Handover *change);
void evecs__flush(evecs_world *world);
void evecs__free_handover(Handover *change);
void evecs__hand_over(evecs_world *world, Mod *old); // with no successor
bool evecs__admit(evecs_world *world, Mod *mod);     // to the data of a snapshot

// changes.c
void evecs__catch_up_to(evecs_world *world, const evecs_seat *seat, const Mod *except); // NULL: all
void evecs__catch_up(evecs_world *world); // outside callbacks, if behind
void evecs__drop_predecessor(evecs_world *world, Mod *mod);
void evecs__note_arrival(evecs_world *world, Mod *mod, Mod *old);

// questions.c. The asker is the mod whose `load` is running, if any.
Mod *evecs__asker(const evecs_world *world);
void evecs__ask(const evecs_world *world, Asking kind, const char *name, uint64_t answer);
void evecs__ask_about(const evecs_world *world, uint64_t topic);
void evecs__follow_topic(Mods *mods, Mod *mod, uint64_t topic);
void evecs__tell(Mods *mods, uint64_t topic, const evecs_seat *after, Doubt doubt);
void evecs__doubt_dependents(Mods *mods, const Mod *mod); // direct or not
void evecs__doubt(Mods *mods, Mod *mod, Doubt doubt);
void evecs__clear_doubt(Mods *mods, Mod *mod);
bool evecs__answers_hold(const evecs_world *world, const Mod *mod);
void evecs__forget_questions(Mods *mods, Mod *mod);

// claims.c
Entry *evecs__find_entry(const Names *names, const char *full_name);
Entry *evecs__entry(Names *names, const char *full_name); // made if need be
void evecs__forget_entry(Names *names, Entry *entry);     // if it has nothing to remember
Claim *evecs__claim(evecs_world *world, Mod *mod, Entry *entry, evecs_id id, bool nested);
void evecs__free_claim(Claim *claim);
Claim **evecs__claims_on(const evecs_world *world, evecs_id id);
void evecs__give_claim(Claim *claim, Mod *mod);
void evecs__drop_claim(evecs_world *world, Claim *claim);
Claim *evecs__claim_of(Claim **claims, const Mod *mod); // not one that is only nested
void evecs__names_free(Names *names);

// names.c. A viewer with a seat sees what a load there would, and one without sees all.
typedef struct Viewer {
    const Mod *mod;
    const evecs_seat *seat;
} Viewer;

Viewer evecs__viewer(const evecs_world *world);
Claim *evecs__first_visible(const evecs_world *world, Claim **claims, Viewer viewer, bool own_too);
evecs_id evecs__resolve(const Core *core, const char *name, char **rivals);
evecs_id evecs__foreign_meaning(const evecs_world *world, Viewer viewer, const char *name,
                                char **rivals);
Claim *evecs__foreign_owner(const evecs_world *world, Viewer viewer, const char *name);
uint64_t evecs__answer(const evecs_world *world, Viewer viewer, Asking kind, const char *name);
evecs_id evecs__declared(const Core *core, const char *name);
const char *evecs__name_of(const Core *core, evecs_id id);
Component *evecs__named_in_pattern(Store *store, const char *name);

// components.c
Component *evecs__component_for(evecs_world *world, Entry *entry); // made dormant if need be
evecs_id evecs__register_draft(Core *core, const evecs_component_desc *desc, Component *draft);
void evecs__nested(Core *core, const Component *component);
void evecs__review_component(evecs_world *world, Entry *entry, evecs_id id); // its claims changed

// revisions.c
void evecs__revise(evecs_world *world, Component *component, const evecs_component_desc *desc,
                   Component *draft, bool relaying);
void evecs__complete(evecs_world *world, Component *stand_in, const evecs_component_desc *desc,
                     Component *draft);
void evecs__describe_later(evecs_world *world, Component *component, Component *draft);
void evecs__set_dormant(evecs_world *world, Component *component, bool dormant);
void evecs__keep_revisions(evecs_world *world);
void evecs__undo_revisions(evecs_world *world);
const Component *evecs__layout(const evecs_world *world, evecs_id component, size_t generation);
void evecs__free_provenances(evecs_world *world);

// addons.c. With no mod, it destroys all.
void evecs__destroy_addons(Mods *mods, const Mod *mod);
