// The components and callbacks that the engine's tests share.
#pragma once

#include "fixture.h"

typedef struct Damage {
    int32_t amount;
} Damage;

typedef struct Chat {
    const char *text;
} Chat;

typedef struct Item {
    const char *name;
    int32_t count; // 1 by default
} Item;

typedef struct Loot {
    EVECS_LIST(Item) drops;
} Loot;

// Has hooks: each of the engine's copies owns its cell, so the sanitizer sees any misuse.
typedef struct Handle {
    int32_t *cell;
} Handle;

extern int live_handles;

extern evecs_id DAMAGE, ARMOR, HEALTH, TEAM; // one i32 each: amount, rating, points, side
extern evecs_id CHAT, ITEM, LOOT, HANDLE;
extern evecs_id CRITICAL, FIRE, ICE, PLAYER, DEAD; // tags
extern evecs_id OWNER, WEAPON;                     // links that are removed
extern evecs_id PART_OF;                           // a link whose holders are despawned

// A TEST in a world with those components, which also checks that every Handle was dropped.
#define GAME_TEST(suite, name)                                                                     \
    static void suite##_##name##_play(void);                                                       \
    TEST(suite, name) {                                                                            \
        open_game(NULL);                                                                           \
        suite##_##name##_play();                                                                   \
        close_world();                                                                             \
        expect_eq(live_handles, 0);                                                                \
    }                                                                                              \
    static void suite##_##name##_play(void)

void open_game(const evecs_world_desc *desc);

// An entity with the default value of each component given.
#define SPAWN(...) spawn_having((const evecs_id[]){0, ##__VA_ARGS__, 0} + 1)
evecs_id spawn_having(const evecs_id *components);

// These return `entity`.
evecs_id with_number(evecs_id entity, evecs_id component, int32_t value);
evecs_id with_link(evecs_id entity, evecs_id link, evecs_id to);
evecs_id with_name(evecs_id entity, const char *name);

int32_t number_of(evecs_id entity, evecs_id component);
evecs_id child_of(evecs_id parent);
evecs_id despawned_entity(void);
size_t count_matches(const char *match);
size_t count_entities(void);

// The names of the entities that match, sorted and joined by spaces.
const char *names_matching(const char *match);

// Fires Damage {10}, which is `dealt` afterwards.
evecs_outcome hit(evecs_id source, evecs_id target);
extern Damage dealt;

// Runs `body` once inside a callback of that kind.
void in_query(evecs_callback *body);
void in_listener(evecs_callback *body);
void in_system(evecs_callback *body);

// Loads version "1" of a mod. Its release is noted in the log only if it is loaded by load_version.
evecs_status load_mod(const char *name, void (*load)(void));
evecs_status load_version(const char *name, const char *version, void (*load)(void));

// A mod that the engine can restart, which it notes in the log, as it does a stop.
typedef struct mod_plan {
    const char *name;
    void (*load)(void);
    const char *depends[3], *optional_depends[3], *formerly[3];
    const evecs_seat *seat;
    bool native; // its layouts are compiled in
} mod_plan;

#define LOAD(...) load_plan((mod_plan){.name = __VA_ARGS__})
evecs_status load_plan(mod_plan plan);

// As evecs_lookup, for that mod.
evecs_id lookup_as(const char *mod, const char *name);

// Registers a component with those members.
evecs_id component_with(const char *name, const char *members);

// The full names of all rules, in the order listed, joined by spaces.
const char *rule_names(void);

void do_nothing(evecs_ctx *ctx);
void cancel_it(evecs_ctx *ctx); // the reason is `user`
void uncancel_it(evecs_ctx *ctx);
void double_it(evecs_ctx *ctx); // term 0 is Damage
void despawn_target(evecs_ctx *ctx);
void note_freed(void *user);

// `user` points at the component's id.
void add_to_event(evecs_ctx *ctx);
void add_to_source(evecs_ctx *ctx);
void add_to_target(evecs_ctx *ctx);
void remove_from_event(evecs_ctx *ctx);
void remove_from_source(evecs_ctx *ctx);
void remove_from_target(evecs_ctx *ctx);
void fire_tag(evecs_ctx *ctx); // with the same source and target

// Notes the i32 of the term that is last in the pattern, or "none".
void note_last_number(evecs_ctx *ctx);
