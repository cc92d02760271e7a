// Gameplay through the calls that any user would make. Statuses are tags and the weapon is a link.
#include "bench/gameplay/gameplay.h"

namespace bench {
namespace {

struct Listener {
    uint32_t number;
    evecs_id
        component; // the tag that it adds, the status that it toggles or the kind that it fires
    bool *nesting; // whether a nested fire is under way
};

const Listener &listener_of(const evecs_ctx *ctx) { return *static_cast<Listener *>(ctx->user); }

void add(evecs_ctx *ctx) {
    uint32_t *amount = evecs_field(ctx, uint32_t, 0), traits = mix_of_traits(ctx);
    *amount += traits + listener_of(ctx).number;
}

void add_and_cancel(evecs_ctx *ctx) {
    add(ctx);
    evecs_cancel(ctx, "the target is warded");
}

void add_and_tag(evecs_ctx *ctx) {
    add(ctx);
    evecs_add(ctx->world, ctx->event, listener_of(ctx).component);
}

void add_and_toggle(evecs_ctx *ctx) {
    add(ctx);
    evecs_id status = listener_of(ctx).component;
    if (evecs_has(ctx->world, ctx->target, status)) evecs_remove(ctx->world, ctx->target, status);
    else evecs_add(ctx->world, ctx->target, status);
}

void add_and_nest(evecs_ctx *ctx) {
    add(ctx);
    const Listener &listener = listener_of(ctx);
    if (*listener.nesting) return;
    uint32_t amount = 0;
    evecs_event event{
        .source = ctx->target, .target = ctx->source, .with = {{listener.component, &amount}}};
    *listener.nesting = true;
    if (!evecs_fire(ctx->world, &event).cancelled) *evecs_field(ctx, uint32_t, 0) += amount;
    *listener.nesting = false;
}

void sum_values(evecs_ctx *ctx) {
    const uint32_t *values = evecs_field(ctx, uint32_t, 0);
    uint64_t sum = 0;
    for (size_t i = 0; i < ctx->count; i++) sum += values[i];
    *static_cast<uint64_t *>(ctx->user) += sum;
}

class EvecsGame {
  public:
    explicit EvecsGame(const Gameplay &gameplay)
        : dispatch(gameplay.workload), listeners(gameplay.deeds.size()) {
        for (int i = 0; i < statuses; i++)
            status_tags[i] = evecs_tag(world, ("Status" + std::to_string(i)).c_str());
        afflicted = new_query(world, {.match = "Trait0, Status0"});
        for (uint32_t number = 0; number < listeners.size(); number++) connect(gameplay, number);
    }

    uint32_t fire(const Shot &shot, int weapon) const {
        const evecs_id *entities = dispatch.entities.data();
        evecs_id wielded = weapon == NONE ? 0 : entities[weapon];
        uint32_t amount = 0;
        evecs_event event{.source = entities[shot.source],
                          .target = entities[shot.target],
                          .with = {{dispatch.kinds[size_t(shot.kind)], &amount},
                                   {tag(shot.tag), nullptr},
                                   {wielded ? weapon_link : 0, &wielded}}};
        return evecs_fire(world, &event).cancelled ? 0 : amount;
    }

    uint64_t query() const {
        uint64_t sum = 0;
        evecs_query_each(afflicted, sum_values, &sum);
        return sum;
    }

    void clear_statuses() const {
        for (evecs_id entity : dispatch.entities)
            for (evecs_id status : status_tags) evecs_remove(world, entity, status);
    }

  private:
    evecs_id tag(int number) const { return dispatch.tags[size_t(number - NONE)]; }

    void connect(const Gameplay &gameplay, uint32_t number) {
        const Rule &rule = gameplay.workload->rules[number];
        const Deed &deed = gameplay.deeds[number];
        auto listen_with = [&](evecs_callback *run, evecs_id component = 0) {
            listeners[number] = {number, component, &nesting};
            listen(
                world,
                {.match = pattern_of(rule, deed).c_str(), .run = run, .user = &listeners[number]});
        };
        switch (deed.act) {
        case Act::nothing: return listen_with(add);
        case Act::cancel: return listen_with(add_and_cancel);
        case Act::tag: return listen_with(add_and_tag, tag(deed.which));
        case Act::status: return listen_with(add_and_toggle, status_tags[deed.which]);
        case Act::nest:
            return listen_with(add_and_nest,
                               dispatch.kinds[size_t(gameplay.kind_after(rule.kind))]);
        }
    }

    DispatchWorld dispatch;
    evecs_world *world = dispatch.world.get();
    evecs_id weapon_link = evecs_link(world, "weapon", EVECS_REMOVE_LINK);
    evecs_id status_tags[statuses];
    evecs_query *afflicted;
    std::vector<Listener> listeners;
    bool nesting = false;
};

} // namespace

Contender evecs_gameplay(const Gameplay &gameplay) {
    return game_contender<EvecsGame>("evecs", gameplay);
}

} // namespace bench
