#include "crowd.h"

static void ignore(evecs_ctx *ctx) { (void)ctx; }

void make_passing(const evecs_id *components, size_t count) {
    enum { KINDS = 96, CROWD = 256 };
    evecs_id kinds[KINDS], crowd[CROWD], own = EVECS_WORLD_ENTITY;
    evecs_rule rules[KINDS];
    for (size_t i = 0; i < KINDS; i++) {
        const char *name = text_of("Crowd%zu", i);
        kinds[i] = evecs_tag(world, name);
        rules[i] = evecs_listen(world, &(evecs_listener_desc){.match = name, .run = ignore});
    }
    for (size_t i = 0; i < CROWD; i++) {
        crowd[i] = evecs_spawn_with(world, &(evecs_value){kinds[i / 8], NULL}, 1);
        for (size_t k = 0; k < count; k++)
            if (i >> k & 1)
                expect_ok(evecs_set(world, crowd[i], components[k],
                                    evecs_component_of(world, components[k])->link ? &own : NULL));
        evecs_fire(world, &(evecs_event){.target = crowd[i], .with = {{kinds[0], NULL}}});
    }
    for (size_t i = 0; i < KINDS; i++)
        evecs_fire(world, &(evecs_event){.target = crowd[CROWD - 1], .with = {{kinds[i], NULL}}});
    expect_ok(evecs_each(world, "Crowd0", ignore, NULL)); // which lets the world settle
    // A mask for each kind and archetype would take 440 KiB.
    expect(evecs_stats_of(world).match_bytes < 256 << 10);
    for (size_t i = 0; i < KINDS; i++) expect_ok(evecs_unregister(world, rules[i]));
    for (size_t i = 0; i < CROWD; i++) expect_ok(evecs_despawn(world, crowd[i]));
}
