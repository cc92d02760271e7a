// A world. Include <evecs.hpp> rather than this file.
#pragma once

#include <evecs/cpp/components.hpp>
#include <evecs/cpp/rules.hpp>

namespace evecs {

// Among the values of a fire: run the edit stage alone, and change nothing but the event.
inline constexpr struct DryRun {
} dry_run = {};

// For WorldRef::schedule. See evecs_timing.
inline evecs_timing after(uint64_t ticks, const char *key = nullptr) { return {ticks, 0, key}; }
inline evecs_timing every(uint64_t ticks, const char *key = nullptr) { return {0, ticks, key}; }

// Owns an evecs_copy, and may outlast its world.
class Copy {
  public:
    operator const evecs_copy *() const { return copy.get(); }

  private:
    friend class WorldRef;
    struct Free {
        void operator()(evecs_copy *owned) const { evecs_copy_free(owned); }
    };
    std::unique_ptr<evecs_copy, Free> copy;
};

// A world that somebody else owns, cheap to copy. Each call is the C call of that name.
class WorldRef {
  public:
    // It knows the types that the current mod has registered from this library.
    explicit WorldRef(evecs_world *of) : state(of ? detail::State::of(of) : nullptr) {}
    explicit WorldRef(detail::State *of) : state(of) {}
    operator evecs_world *() const { return state ? state->world : nullptr; }

    // ---- Types.

    // `parts` are any of member(...), unsaved(...), rest_unsaved, transient, request, plain and
    // AsText. An empty type is a tag, and T() is the default.
    template <class T, class... Parts>
    evecs_id component(const char *name, const Parts &...parts) const {
        static_assert(
            std::is_default_constructible_v<T> && std::is_copy_constructible_v<T>,
            "a component needs a default, and prefabs, queues and copies need to copy it");
        static_assert(!std::is_base_of_v<Link, T>, "register a link with link<T>()");
        return state->learn<T>(detail::Description<T>(*state).enrol(name, parts...));
    }

    template <class T>
    evecs_id link(const char *name, evecs_cleanup cleanup = EVECS_REMOVE_LINK) const {
        static_assert(std::is_base_of_v<Link, T> && sizeof(T) == sizeof(Link),
                      "a link derives from evecs::Link, and adds no data");
        return state->learn<T>(evecs_link(*this, name, cleanup));
    }

    template <class T> evecs_id id() const { return state->id<T>(); }

    // ---- Entities. Values are components, tags and links, as in spawn(Health{5}, Parent{ship}).

    Entity entity(evecs_id id) const { return {state, id}; }
    Entity own() const { return entity(EVECS_WORLD_ENTITY); }
    Entity lookup(const char *name) const { return entity(evecs_lookup(*this, name)); }
    Entity find_entity(const char *name) const { return entity(evecs_find_entity(*this, name)); }

    template <class... Ts> Entity spawn(const Ts &...values) const {
        const evecs_value all[] = {value_of(values)..., {}};
        return entity(evecs_spawn_with(state->world, all, sizeof...(Ts)));
    }

    template <class... Ts> Entity spawn_from(evecs_id prefab, const Ts &...values) const {
        if (!prefab) return entity(evecs_spawn_from(*this, prefab));
        return spawn_as(prefab, nullptr, values...);
    }

    // `prefab` may be 0, and `name` null.
    template <class... Ts>
    Entity spawn_as(evecs_id prefab, const char *name, const Ts &...values) const {
        const evecs_value all[] = {value_of(values)..., {}};
        const evecs_spawn_desc desc = {prefab, name, all, sizeof...(Ts)};
        return entity(evecs_spawn_as(*this, &desc));
    }

    template <class... Ts> Entity prefab(const char *name, const Ts &...values) const {
        Entity made = entity(evecs_prefab(*this, name));
        if (made) (made.set(values), ...);
        return made;
    }

    // ---- Events, as in fire(hit, Source{rogue}, Target{wizard}).

    // Listeners edit the values in place, or copies of those that are const.
    template <class... Ts> Outcome fire(Ts &&...values) const {
        return fire_these(lend(values)...);
    }

    template <class... Ts> Entity schedule(const evecs_timing &timing, const Ts &...values) const {
        Event<Ts...> event(value_of(values)...);
        return entity(evecs_schedule(*this, &event, &timing));
    }

    Entity find_scheduled(const char *key, evecs_id target = 0) const {
        return entity(evecs_find_scheduled(*this, key, target));
    }

    template <class T> evecs_status send(const T &value) const {
        evecs_value sent = value_of(value);
        return evecs_send(state->world, sent.component, sent.data);
    }

    template <class T> Events<T> peek() const { return Events<T>(evecs_peek(*this, id<T>())); }

    // ---- Rules and queries. `run` takes components in the order of their terms: T &, const T &,
    // T, or a pointer for one that may be absent. It may also take a Context, and a row's Entity.

    template <class Run>
    Rule listen(const char *name, const char *match, const Listening &options, Run run) const {
        using Signature = detail::SignatureOf<Run>;
        static_assert(!Signature::takes_entity,
                      "a listener has no row: take a Context, and ask it for target()");
        evecs_listener_desc desc = options.describe(name, match);
        auto closure = enclose(std::move(run),
                               {name, match, nullptr, 0, true, desc.stage != EVECS_EDIT, false});
        if (closure) desc.run = Signature::template listener<detail::Closure<Run>>(closure->bound);
        return enrol(evecs_listen, desc, std::move(closure));
    }

    template <class Run>
    Rule system(const char *name, const char *match, const Running &options, Run run) const {
        using Signature = detail::SignatureOf<Run>;
        evecs_system_desc desc = options.describe(name, match);
        auto closure =
            enclose(std::move(run), {name, match, nullptr, 0, false, false, desc.parallel});
        if (closure) desc.run = Signature::template visitor<detail::Closure<Run>>(closure->bound);
        return enrol(evecs_system, desc, std::move(closure));
    }

    template <class Run> Rule listen(const char *name, const char *match, Run run) const {
        return listen(name, match, {}, std::move(run));
    }

    template <class Run> Rule system(const char *name, const char *match, Run run) const {
        return system(name, match, {}, std::move(run));
    }

    Query query(const char *match) const { return query({match, false, false}); }
    Query query(const evecs_query_desc &desc) const { return {state, desc}; }

    template <class Run> evecs_status each(const char *match, Run &&run) const {
        Query once = query(match);
        return once ? once.each(run) : evecs_last_error(*this).status;
    }

    // ---- Time.

    evecs_status frame(double seconds) const { return evecs_frame(*this, seconds); }
    evecs_status step(uint64_t ticks = 1) const { return evecs_step(*this, ticks); }
    evecs_clock clock() const { return evecs_clock_of(*this); }

    // Capturing into an earlier copy uses its memory again.
    evecs_status capture(Copy &into) const {
        evecs_copy *copy = into.copy.release();
        evecs_status status = evecs_capture(*this, &copy);
        into.copy.reset(copy);
        return status;
    }
    evecs_status restore(const Copy &copy) const { return evecs_restore(*this, copy); }

  protected:
    detail::State *state;

  private:
    template <class T> evecs_value value_of(const T &value) const {
        return {id<T>(), std::is_empty_v<T> ? nullptr : const_cast<T *>(&value)};
    }

    static evecs_value value_of(DryRun) { return {}; }

    template <class T> static T &lend(T &value) { return value; }
    template <class T> static T lend(const T &value) { return value; }

    // The ids are found beforehand, so that the compiler knows all of the event's shape.
    template <class... Ts> struct Event : evecs_event {
        template <class... Values> explicit Event(Values... values) : evecs_event() {
            [[maybe_unused]] size_t count = 0;
            (put<Ts>(values, count), ...);
        }

        template <class T>
        void put([[maybe_unused]] evecs_value value, [[maybe_unused]] size_t &count) {
            if constexpr (std::is_same_v<T, Source>) source = static_cast<T *>(value.data)->id;
            else if constexpr (std::is_same_v<T, Target>) target = static_cast<T *>(value.data)->id;
            else if constexpr (std::is_same_v<T, DryRun>) this->dry_run = true;
            else if (count < inline_values) with[count++] = value;
            else more = rest, rest[more_count++] = value;
        }

        static constexpr size_t inline_values = std::extent_v<decltype(evecs_event::with)>;
        evecs_value rest[sizeof...(Ts) + 1];
    };

    template <class... Ts> Outcome fire_these(Ts &&...values) const {
        Event<detail::Bare<Ts>...> event(value_of(values)...);
        return {state, evecs_fire(state->world, &event)};
    }

    // Null if its parameters do not fit.
    template <class Run>
    std::unique_ptr<detail::Closure<Run>> enclose(Run run, const evecs_signature &rule) const {
        std::unique_ptr<detail::Closure<Run>> closure(
            new detail::Closure<Run>{{state, {}}, std::move(run), state->shared_from_this()});
        if (detail::SignatureOf<Run>::bind(closure->bound, rule)) closure = nullptr;
        return closure;
    }

    template <class Desc, class Closure>
    Rule enrol(evecs_rule (*add)(evecs_world *, const Desc *), Desc desc,
               std::unique_ptr<Closure> closure) const {
        desc.user = closure.get();
        desc.free_user = Closure::destroy;
        evecs_rule rule = closure ? add(*this, &desc) : 0;
        if (rule) static_cast<void>(closure.release()); // NOLINT(bugprone-unused-return-value)
        return {state, rule};
    }
};

inline WorldRef Entity::world() const { return WorldRef(state); }
inline WorldRef Context::world() const { return WorldRef(state); }

// Owns a world. It is null if its description was invalid, or it has been moved from.
class World : public WorldRef {
  public:
    using ErrorHandler = std::function<void(const evecs_error &)>;

    World() : World(evecs_world_desc{}) {}
    explicit World(const evecs_world_desc &desc) : WorldRef(evecs_world_new(&desc)) {}

    // What the handler throws is dropped.
    explicit World(ErrorHandler on_error, const evecs_world_desc &desc = {})
        : World(std::make_unique<Host>(Host{std::move(on_error), desc})) {}

    World(World &&other) noexcept
        : WorldRef(std::exchange(other.state, nullptr)), host(std::move(other.host)) {}
    World &operator=(World other) noexcept {
        std::swap(state, other.state);
        std::swap(host, other.host);
        return *this;
    }
    ~World() { evecs_world_free(*this); }

  private:
    struct Host {
        ErrorHandler on_error;
        evecs_world_desc desc;
    };

    static evecs_world_desc through(Host *host) {
        evecs_world_desc desc = host->desc;
        desc.user = host;
        desc.on_error = [](const evecs_error *error, void *self) {
            detail::attempt([&] { static_cast<Host *>(self)->on_error(*error); });
        };
        if (desc.run_tasks)
            desc.run_tasks = [](void (*task)(size_t, void *), size_t count, void *data,
                                void *self) {
                const evecs_world_desc &own = static_cast<Host *>(self)->desc;
                own.run_tasks(task, count, data, own.user);
            };
        return desc;
    }

    explicit World(std::unique_ptr<Host> given) : World(through(given.get())) {
        host = std::move(given);
    }

    std::unique_ptr<Host> host;
};

} // namespace evecs

// Ends a native mod, which includes <evecs/mods.h> too. `load` is a
// `void load(evecs::WorldRef, const evecs_mod &)`, and fails the load if it throws.
#define EVECS_CPP_MOD(load)                                                                        \
    static bool evecs_load_cpp_mod(evecs_world *world, const evecs_mod *mod) {                     \
        return evecs::guard(world, [&] { load(evecs::WorldRef(world), *mod); });                   \
    }                                                                                              \
    EVECS_MOD(evecs_load_cpp_mod, nullptr)
