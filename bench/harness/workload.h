// The dispatch workloads, generated from a seed. Compiles as C and C++.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

enum { TRAITS = 32, TAGS = 4, EVENTS = 1 << 18, NONE = -1 };

typedef struct {
    int kinds, listeners, archetypes, entities;
    bool all_match; // every listener matches every event
} Shape;

typedef struct {
    int kind, source, target; // the event's kind and the trait read from each participant
    int with, without;        // further traits that the target must have and lack, or NONE
    int tag;                  // a tag that the event must carry, or NONE
} Rule;

typedef struct {
    int kind, tag, source, target; // tag may be NONE; source and target are entity numbers
} Shot;

typedef struct {
    Shape shape;
    uint32_t *traits; // a bit set per archetype; entity e has archetype e % archetypes
    Rule *rules;
    Shot *shots;
} Workload;

// splitmix64
static inline int draw(uint64_t *state, int bound) {
    uint64_t z = *state += 0x9e3779b97f4a7c15u;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9u;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebu;
    return (int)((z ^ (z >> 31)) % (uint64_t)bound);
}

static inline bool has_trait(const Workload *w, int entity, int trait) {
    return (w->traits[entity % w->shape.archetypes] >> trait) & 1;
}

static inline uint32_t trait_value(int entity, int trait) {
    return (uint32_t)entity * TRAITS + (uint32_t)trait + 1;
}

static inline bool source_matches(const Workload *w, const Rule *r, int entity) {
    return has_trait(w, entity, r->source);
}

static inline bool target_matches(const Workload *w, const Rule *r, int entity) {
    return has_trait(w, entity, r->target) && (r->with == NONE || has_trait(w, entity, r->with)) &&
           (r->without == NONE || !has_trait(w, entity, r->without));
}

static inline Workload workload_new(Shape shape, uint64_t seed) {
    Workload w = {shape, (uint32_t *)calloc((size_t)shape.archetypes, sizeof(uint32_t)),
                  (Rule *)calloc((size_t)shape.listeners, sizeof(Rule)),
                  (Shot *)calloc(EVENTS, sizeof(Shot))};
    if (!w.traits || !w.rules || !w.shots) abort();

    for (int a = 0; a < shape.archetypes; a++) {
        for (int t = 0; t < TRAITS; t++)
            if (draw(&seed, 4) == 0) w.traits[a] |= 1u << t;
        if (shape.all_match) w.traits[a] |= 3;
    }
    for (int i = 0; i < shape.listeners; i++) {
        Rule *r = &w.rules[i];
        r->kind = i % shape.kinds;
        r->source = draw(&seed, TRAITS);
        r->target = draw(&seed, TRAITS);
        r->with = draw(&seed, 2) == 0 ? (r->target + 1 + draw(&seed, 15)) % TRAITS : NONE;
        r->without = draw(&seed, 4) == 0 ? (r->target + 16 + draw(&seed, 16)) % TRAITS : NONE;
        r->tag = draw(&seed, 4) == 0 ? draw(&seed, TAGS) : NONE;
        if (shape.all_match) {
            r->source = 0;
            r->target = 1;
            r->with = r->without = r->tag = NONE;
        }
    }
    for (int i = 0; i < EVENTS; i++) {
        Shot *s = &w.shots[i];
        s->kind = draw(&seed, shape.kinds);
        int tag = draw(&seed, 2 * TAGS);
        s->tag = tag < TAGS && !shape.all_match ? tag : NONE;
        s->source = draw(&seed, shape.entities);
        s->target = draw(&seed, shape.entities);
    }
    return w;
}

static inline void workload_free(Workload *w) {
    free(w->traits);
    free(w->rules);
    free(w->shots);
}
