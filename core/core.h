// The lowest layer's part of a world: component types, names, errors, and what is allowed right
// now.
#pragma once

#include "core/arena.h"
#include "core/memo.h"
#include "core/platform.h"
#include "core/ranges.h"
#include <evecs/containers.h>

#include <evecs/components.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline size_t round_up(size_t size, size_t step) { return (size + step - 1) / step * step; }

static inline bool within(const void *address, const void *start, size_t size) {
    return (uintptr_t)address - (uintptr_t)start < size;
}

// A component's id is a small number. An entity's is a generation (from 1) above an index; a
// prefab's is the same with PREFAB_BIT. An event's is EVENT_BIT and a serial.
#define PREFAB_BIT ((evecs_id)1 << 62)
#define EVENT_BIT ((evecs_id)1 << 63)
#define GENERATION_STEP ((evecs_id)1 << 32)
#define LAST_GENERATION ((1U << 30) - 1)

typedef uint16_t ComponentId;

// The lifecycle events about one component.
typedef enum Change { CHANGE_ADDED, CHANGE_SET, CHANGE_REMOVING, CHANGE_COUNT } Change;

// When something was registered, in the order that a fresh start would give. Seats are numbered
// again when one is put between two others, which changes no comparison.
struct evecs_seat {
    uint32_t number;
};

typedef struct Birth {
    const struct evecs_seat *seat;
    uint64_t serial;
} Birth;

INLINE int compare_births(const Birth *a, const Birth *b) {
    if (a->seat != b->seat) return a->seat->number < b->seat->number ? -1 : 1;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

// In Component.cares: it is managed, reserved, dormant or a link.
enum { SPECIAL = 1 << CHANGE_COUNT };

// Whether any of its code is its mod's.
static inline bool any_hook(const evecs_hooks *hooks) {
    return hooks->copy || hooks->equal || hooks->encode;
}

struct Component {
    evecs_component_info info;
    bool managed;        // copying and dropping are more than memcpy and nothing
    bool reserved;       // only the engine gives it to an entity or an event
    bool dormant;        // no loaded mod has registered it
    bool kept;           // it is a keeper's
    bool followed;       // the keeper is told of its removals
    bool final;          // it is the host's, so its layout never changes
    bool aligned;        // its alignment was stated, not guessed from its size
    bool hooked_default; // its default was made by the copy hook, and is not just zeros

    ComponentId events[CHANGE_COUNT]; // about it; 0 until a pattern names one
    uint8_t cares; // a bit for each Change that some pattern has to learn of, and SPECIAL

    uint32_t originals;    // terms that ask for it as it was
    uint32_t crossers;     // terms about it beside Entered or Leaving
    struct Sight **sights; // what each reader of Changed has seen of it, or NULL

    // Of a lifecycle event.
    Change change;
    ComponentId subject;           // 0 for Spawned and Despawning
    uint32_t listeners, observers; // whose patterns name it

    uint64_t name_hash;
    Birth birth;
    uint64_t changes; // times that an entity has gained it, lost it or repointed it in a callback
    const evecs_container *const *containers; // its description's
    Arena description;                        // holds the type
};

static inline bool is_heard(const Component *component, Change change) {
    return component->cares >> change & 1;
}

// Whether its values have strings or lists.
static inline bool owns_memory(const Component *component) {
    return component->managed && !component->info.has_hooks;
}

// Each of these narrows what calls may do. With none, everything is allowed.
typedef enum Mode {
    MODE_DRY = 1,      // changes to anything but the event quietly do nothing
    MODE_LOADING = 2,  // a mod may only register
    MODE_PARALLEL = 4, // several threads are reading
    MODE_WATCHING = 8, // an observer or a listing is reading
} Mode;

typedef struct Core Core;

typedef struct CoreHooks {
    const char *(*culprit)(const Core *core);
    void (*added)(Core *core, Component *component);
    evecs_id (*register_draft)(Core *core, const evecs_component_desc *desc, Component *draft);
    void (*nested)(Core *core, const Component *component); // in a type that is being described

    // The component or prefab that the current mod means, or 0. `rivals`, if given, then gets the
    // text of an error if that is because several have the name.
    evecs_id (*resolve)(const Core *core, const char *name, char **rivals);
    evecs_id (*declared)(const Core *core, const char *name); // the same, but never a stranger's
    const char *(*name_of)(const Core *core, evecs_id id);

    void (*tell_error)(Core *core, evecs_error_fn *handler, const evecs_error *error);
} CoreHooks;

struct Core {
    uint32_t depth;         // callbacks that are running
    uint32_t mode;          // Mode bits
    Component **components; // by id; the first is NULL
    struct {
        char *key;
        evecs_id value;
    } * ids; // of entities, by name
    struct {
        evecs_id key;
        const char *value;
    } * names; // by id; the text is the key in `ids`
    const CoreHooks *hooks;
    Ranges stored; // the tables and lists that hold values which a firer could lend

    evecs_error_fn *on_error;
    void *user;
    evecs_mutex *error_lock; // parallel callbacks may fail at once
    evecs_error error;
    Memo repeats; // of each error in a rule
    char *error_text, *culprit_text;
    uint32_t caught_depth; // 1 + the depth whose errors skip the handler, or 0
};

// A world starts with its Core.
static inline Core *core_of(const evecs_world *world) { return (Core *)world; }

void evecs__core_init(Core *core, const CoreHooks *hooks, evecs_error_fn *on_error, void *user);
void evecs__register_builtins(Core *core);
void evecs__core_free(Core *core);

// The one from EVECS_SCHEDULED on with that full name, or if asked for that bare one; else 0.
ComponentId evecs__built_in_named(const char *name, bool bare);

static inline const char *bare_name(const char *name) {
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

// errors.c. Reporting is no change to the world, so it takes a const one.
evecs_status evecs__error(const Core *core, evecs_status status, const char *format, ...)
    EVECS_PRINTF(3, 4);
evecs_status evecs__note_error(Core *core, evecs_status status, const char *message); // no handler
void evecs__print_error(const evecs_error *error, void *user);

// Why the mode forbids `call`. In a dry run that is no error: it returns EVECS_OK.
evecs_status evecs__refuse(const Core *core, const char *call);
evecs_status evecs__outside_callbacks(const Core *core, const char *call);

static inline bool may_register(const Core *core) {
    return !(core->mode & ~(uint32_t)MODE_LOADING);
}

// names.c
evecs_status evecs__check_name(const Core *core, const char *name, const char *what);
void evecs__name(Core *core, evecs_id id, const char *name); // NULL takes it away
uint64_t evecs__hash_text(const char *text);
size_t evecs__identifier_length(const char *text);
size_t evecs__name_length(const char *text); // of an identifier, with any "mod:" before it
void evecs__suggest(char **text, const char *name, const char *const *candidates, size_t count);
void evecs__explain_unknown_component(const Core *core, char **text, const char *name);

// Appends a name, or "#" and the id.
void evecs__print_id(const Core *core, char **text, evecs_id id);

// components.c
static inline Component *component_at(const Core *core, evecs_id id) {
    Component *component = id < arrlenu(core->components) ? core->components[id] : NULL;
    return component && !component->dormant ? component : NULL;
}

// Each reports an error and returns NULL for a bad id; the second also for a reserved component.
Component *evecs__component(const Core *core, evecs_id id, const char *call);
Component *evecs__ordinary_component(const Core *core, evecs_id id, const char *call);

// A dormant tag, or NULL after reporting that there are too many. It takes `full_name`, an stb_ds
// array.
Component *evecs__new_component(Core *core, char *full_name);
void evecs__set_cares(Component *component); // after its layout or `dormant` has changed
void evecs__set_default(const Core *core, Component *component, const evecs_type *type,
                        const void *value);

// Copies an archetype's components by birth, without kept and dormant ones or `world`, and returns
// how many.
size_t evecs__list_by_birth(const Core *core, const ComponentId *ids, size_t count,
                            ComponentId *list);

// The lifecycle event about `component`, registered on first use; 0 past the limit.
ComponentId evecs__event_about(Core *core, Component *component, Change change);
extern const char *const evecs__change_names[CHANGE_COUNT];

void evecs__drop_default(Component *component);

// Every list's type is the start of one of these.
typedef struct ListType {
    evecs_type type;
    Ranges *stored; // Core.stored, or NULL if no component can be among its items
} ListType;

// c_types.c. The sizes are known to agree.
bool evecs__suits_c_type(const evecs_type *type, size_t c_type);
extern const char *const evecs__c_type_names[];

// omissions.c. `type` is what the description's `members` make.
void evecs__warn_of_omission(const Core *core, const evecs_type *type,
                             const evecs_component_desc *desc);

static inline bool is_unsaved(const evecs_member_desc *member) {
    return member->type && !strcmp(member->type, EVECS_UNSAVED_TYPE);
}

// types.c. The struct that a description's members make, or NULL after reporting an error.
evecs_type *evecs__describe(const Core *core, Arena *arena, const evecs_component_desc *desc);
bool evecs__same_type(const evecs_type *a, const evecs_type *b);
// The same of their flat forms, where two descriptions of one component may agree too.
bool evecs__flat_alike(const evecs_type *a, const evecs_type *b);
extern const evecs_type evecs__scalars[EVECS_STRING + 1];
