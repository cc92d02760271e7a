// Effects and monitors are handed pointers to an event that they must not change. A traced fire
// checks that they did not.
#include "listeners/world.h"

// An entity's value that the firer lent is the entity's too, and any listener may change that.
void evecs__seal_event(evecs_world *world, Fire *fire) {
    arrclear(fire->seals);
    evecs__arena_reset(&fire->sealed_values);
    FOR_COLUMNS(column, fire->archetype) {
        const Component *component = world->store.core.components[column->component];
        const void *value = fire->values[column->component];
        if (component->info.link || evecs__is_the_worlds(world, value)) continue;
        const evecs_type *type = component->info.type;
        void *copy = evecs__arena_take(&fire->sealed_values, column->size);
        if (type && type->owns_memory) evecs__copy(type, copy, value, &fire->sealed_values);
        else memcpy(copy, value, column->size);
        arrput(fire->seals, ((evecs_value){column->component, copy}));
    }
}

void evecs__check_seals(evecs_world *world, const Fire *fire) {
    const Core *core = &world->store.core;
    for (const evecs_value *seal = fire->seals; seal < arrend(fire->seals); seal++) {
        const evecs_component_info *info = &core->components[seal->component]->info;
        const void *value = fire->values[seal->component];
        if (info->type ? evecs_equal_to_flat(info->type, value, seal->data)
                       : !memcmp(value, seal->data, info->size))
            continue;
        bool effect = listener_in(fire)->rule.position.stage == EVECS_EFFECT;
        // A setup that set the event off must fare the same whether or not that is traced.
        System *setup = evecs__running_setup(world);
        bool failed = setup && setup->failed;
        evecs__error(core, EVECS_READ_ONLY,
                     "%s wrote to its event's %s; only an edit listener may change an event",
                     effect ? "an effect listener" : "a monitor", info->name);
        if (setup) setup->failed = failed;
    }
}
