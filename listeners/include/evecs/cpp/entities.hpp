// An entity with its world, and what a callback is told. Include <evecs.hpp> rather than this file.
#pragma once

#include <evecs/cpp/base.hpp>

#include <vector>

namespace evecs {

class WorldRef;

// Also a prefab or an event in flight. Each call is the C call of that name.
class Entity : public Id {
  public:
    Entity(detail::State *of, evecs_id value) : Id(value), state(of) {}

    bool alive() const { return evecs_alive(state->world, id); }
    evecs_status despawn() const { return evecs_despawn(state->world, id); }
    evecs_status despawn_later() const { return evecs_despawn_later(state->world, id); }

    const char *name() const { return evecs_name(state->world, id); }
    evecs_status set_name(const char *name) const { return evecs_set_name(state->world, id, name); }

    template <class T> bool has() const { return evecs_has(state->world, id, state->id<T>()); }
    template <class T> evecs_status add() const {
        return evecs_add(state->world, id, state->id<T>());
    }
    template <class T> evecs_status remove() const {
        return evecs_remove(state->world, id, state->id<T>());
    }

    // Null if it has none. A link is const.
    template <class T> auto *get() const {
        static_assert(!std::is_empty_v<T>, "a tag has no data: use has<T>()");
        using Shown = std::conditional_t<std::is_base_of_v<Link, T> || std::is_same_v<T, Scheduled>,
                                         const T, T>;
        return static_cast<Shown *>(evecs_get(state->world, id, state->id<std::remove_cv_t<T>>()));
    }

    template <class T> evecs_status set(const T &value) const {
        if constexpr (std::is_base_of_v<Link, T>)
            return evecs_set_link(state->world, id, state->id<T>(), value.id);
        else
            return evecs_set(state->world, id, state->id<T>(),
                             std::is_empty_v<T> ? nullptr : &value);
    }

    template <class L> Entity linked() const {
        return {state, evecs_linked(state->world, id, state->id<L>())};
    }

    template <class L> std::vector<Entity> holders() const {
        evecs_id link = state->id<L>();
        std::vector<evecs_id> ids(evecs_holders(state->world, id, link, nullptr, 0));
        evecs_holders(state->world, id, link, ids.data(), ids.size());
        std::vector<Entity> all;
        all.reserve(ids.size());
        for (evecs_id holder : ids) all.emplace_back(state, holder);
        return all;
    }

    WorldRef world() const;

  private:
    detail::State *state;
};

// Queued events, oldest first.
template <class T> class Events {
  public:
    explicit Events(const evecs_events &of) : events(of) {}

    const T *begin() const {
        static_assert(!std::is_empty_v<T>, "tags can only be counted: use size()");
        return static_cast<const T *>(events.items);
    }
    const T *end() const { return begin() + events.count; }
    const T &operator[](size_t index) const { return begin()[index]; }
    size_t size() const { return events.count; }
    uint64_t missed() const { return events.missed; }

  private:
    evecs_events events;
};

// An evecs_ctx, for as long as its callback runs.
class Context {
  public:
    Context(detail::State *of, evecs_ctx *running) : state(of), ctx(running) {}
    operator evecs_ctx *() const { return ctx; }

    WorldRef world() const;
    void fail(const char *message) const { evecs_fail(ctx, message); }

    // For listeners.
    Entity event() const { return {state, ctx->event}; }
    Entity source() const { return {state, ctx->source}; }
    Entity target() const { return {state, ctx->target}; }
    bool dry_run() const { return ctx->dry_run; }
    evecs_status cancel(const char *reason) const { return evecs_cancel(ctx, reason); }
    evecs_status uncancel() const { return evecs_uncancel(ctx); }
    evecs_outcome verdict() const { return evecs_verdict(ctx); }

    // For systems and queries. After `stop`, no further row is visited.
    double dt() const { return ctx->dt; }
    void stop() const { ctx->stop = true; }
    template <class T> Events<T> read() const { return Events<T>(evecs_read(ctx, state->id<T>())); }

  private:
    detail::State *state;
    evecs_ctx *ctx;
};

class Outcome : public evecs_outcome {
  public:
    Outcome(detail::State *of, const evecs_outcome &outcome) : evecs_outcome(outcome), state(of) {}

    // Whether a listener attached one, and its value or else null.
    template <class T> bool gained() const { return evecs_attached(this, state->id<T>()); }
    template <class T> const T *get() const {
        const evecs_value *value = evecs_attached(this, state->id<T>());
        return value ? static_cast<const T *>(value->data) : nullptr;
    }

  private:
    detail::State *state;
};

} // namespace evecs

template <> struct std::hash<evecs::Entity> : std::hash<evecs_id> {};
