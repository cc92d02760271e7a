// Ids, each world's table of types, and the guard against exceptions. Include <evecs.hpp> rather
// than this file.
#pragma once

#include <evecs.h>

#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <unordered_map>

namespace evecs {

// An evecs_id that is known for one: as a member, it has the type `entity`.
struct Id {
    constexpr Id(evecs_id value = 0) : id(value) {}
    constexpr operator evecs_id() const { return id; }
    evecs_id id;
};

// Derive a link from it: struct Owner : evecs::Link {}; and then Owner{player}.
struct Link : Id {
    constexpr Link(evecs_id to = 0) : Id(to) {}
    constexpr Link(const Id &to) : Id(to) {}
};

// Every world has these.
struct Source : Link {};
struct Target : Link {};
struct Parent : Link {};
using Scheduled = evecs_scheduled;

namespace detail {

template <class T> using Bare = std::remove_cv_t<std::remove_reference_t<T>>;
template <class T> constexpr bool never = false;

template <class T> constexpr evecs_id built_in() {
    return std::is_same_v<T, Source>      ? EVECS_SOURCE
           : std::is_same_v<T, Target>    ? EVECS_TARGET
           : std::is_same_v<T, Parent>    ? EVECS_PARENT
           : std::is_same_v<T, Scheduled> ? EVECS_SCHEDULED
                                          : 0;
}

// Calls `work`. If that throws, it calls `fail` with the message and returns false.
template <class Work, class Fail>
inline bool attempt(Work &&work, [[maybe_unused]] Fail &&fail) noexcept {
#ifdef __cpp_exceptions
    try {
        work();
    } catch (const std::exception &thrown) {
        fail(thrown.what());
        return false;
    } catch (...) {
        fail("an exception that is no std::exception");
        return false;
    }
#else
    work();
#endif
    return true;
}

template <class Work> bool attempt(Work &&work) noexcept {
    return attempt(work, [](const char *) {});
}

// Its address stands for the type. Each library has its own, so a native mod can be unloaded.
template <class T> struct EVECS_HIDDEN Key { static inline char byte; };

// For errors, from the compiler's own name of this function.
template <class T> std::string type_name() {
    std::string text = EVECS_FUNCTION_NAME;
    size_t start = text.find("T = ");
    if (start == std::string::npos) return text;
    return text.substr(start + 4, text.find_first_of(";]", start) - start - 4);
}

// What one mod's code in one library knows of one world.
class State : public std::enable_shared_from_this<State> {
  public:
    explicit State(evecs_world *of) : world(of) {}

    // The current mod's, which lasts until that version of it goes, and while a rule needs it.
    static State *of(evecs_world *world) {
        std::string key = "evecs.hpp " +
                          std::to_string(reinterpret_cast<uintptr_t>(&Key<State>::byte)) + " " +
                          evecs_current_mod(world);
        if (void *known = evecs_addon_get(world, key.c_str())) return static_cast<State *>(known);
        auto made = std::make_shared<State>(world);
        made->self = made;
        evecs_addon_set(world, key.c_str(), made.get(), [](void *state) {
            std::shared_ptr<State> last = std::move(static_cast<State *>(state)->self);
        });
        return made.get();
    }

    bool is_running() const { return self != nullptr; }

    // 0 after reporting that the type is not registered.
    template <class T> evecs_id id() const {
        if constexpr (built_in<T>() != 0) return built_in<T>();
        const Slot &slot = slots[place_of(&Key<T>::byte)];
        return EVECS_LIKELY(slot.key == &Key<T>::byte)
                   ? slot.id
                   : id_among_others(&Key<T>::byte, type_name<T>);
    }

    template <class T> evecs_id learn(evecs_id id) {
        const char *key = &Key<T>::byte;
        Slot &slot = slots[place_of(key)];
        if (!id) return 0;
        if (!slot.key) slot.key = key;
        evecs_id &known = slot.key == key ? slot.id : others[key];
        const evecs_component_info *first = evecs_component_of(world, known);
        if (!first || known == id) return known = id;
        evecs_report(world, EVECS_TAKEN, "the type %s stands for %s already: derive one for %s",
                     type_name<T>().c_str(), first->name, evecs_name(world, id));
        return 0;
    }

    evecs_world *const world;

  private:
    struct Slot {
        const char *key;
        evecs_id id;
    };

    // The linker puts the keys side by side, so few types meet.
    static uint8_t place_of(const char *key) {
        return static_cast<uint8_t>(reinterpret_cast<uintptr_t>(key));
    }

    EVECS_NOINLINE evecs_id id_among_others(const char *key, std::string (*name)()) const {
        auto found = others.find(key);
        if (found != others.end()) return found->second;
        evecs_report(world, EVECS_UNKNOWN,
                     "the type %s is not registered: call component<T>() first", name().c_str());
        return 0;
    }

    Slot slots[UINT8_MAX + 1] = {};
    std::unordered_map<const char *, evecs_id> others;
    std::shared_ptr<State> self;
};

} // namespace detail

// For a callback of the C API: calls `work`, and turns an exception into evecs_fail, or without a
// context into an EVECS_FAILED error. Returns whether there was none.
template <class Work> inline bool guard(evecs_ctx *ctx, Work &&work) noexcept {
    return detail::attempt(work, [ctx](const char *message) { evecs_fail(ctx, message); });
}

template <class Work> bool guard(evecs_world *world, Work &&work) noexcept {
    return detail::attempt(
        work, [world](const char *message) { evecs_report(world, EVECS_FAILED, "%s", message); });
}

} // namespace evecs

template <> struct std::hash<evecs::Id> : std::hash<evecs_id> {};
