// Describing a C++ type to the engine. Include <evecs.hpp> rather than this file.
#pragma once

#include <evecs/cpp/base.hpp>

#include <array>
#include <new>
#include <utility>
#include <vector>

namespace evecs {

// These go after the name in World::component.

template <class Owner, class Type> struct Member {
    const char *name;
    Type Owner::*pointer;
    const char *labels;
};

// `labels` are those of an enum of 32 bits that counts from 0, as in "idle, chase". Without them it
// is a number.
template <class Owner, class Type>
Member<Owner, Type> member(const char *name, Type Owner::*pointer, const char *labels = nullptr) {
    return {name, pointer, labels};
}

// Registration warns of a member that is not listed. These say that one is left out on purpose, or
// that all others are, as private ones must be. A load gives them their defaults.
template <class Owner, class Type> struct Unsaved { Type Owner::*pointer; };
template <class Owner, class Type> Unsaved<Owner, Type> unsaved(Type Owner::*pointer) {
    return {pointer};
}
inline constexpr struct RestUnsaved {
} rest_unsaved = {};

// As in evecs_component_desc.
enum Trait { transient, request, plain };

// A codec, in place of members. They are `std::string T::to() const` and `bool T::from(const char
// *)`, or functions that take the value first. A text with a zero byte fails the save.
template <auto to, auto from> struct AsText {};

namespace detail {

template <class T, class = void> inline constexpr bool has_equality = false;
template <class T>
inline constexpr bool
    has_equality<T, std::void_t<decltype(std::declval<const T &>() == std::declval<const T &>())>> =
        true;

// `user` is the world. The engine cannot undo half a change, so a value that throws is the default.
template <class T> struct Hooks {
    template <class From> static void make(void *to, From &&from, void *world) noexcept {
        std::string why;
        if (attempt([&] { new (to) T(std::forward<From>(from)); },
                    [&](const char *message) { why = message; }))
            return;
        new (to) T();
        evecs_report(static_cast<evecs_world *>(world), EVECS_FAILED,
                     "copying or moving a %s failed, so it has its default: %s",
                     type_name<T>().c_str(), why.c_str());
    }

    static void copy(void *to, const void *from, void *world) noexcept {
        make(to, *static_cast<const T *>(from), world);
    }

    // A copy of the world may outlast it, so there is nobody to tell.
    static void drop(void *value, void *) noexcept {
        attempt([&] { static_cast<T *>(value)->~T(); });
    }

    static void move(void *to, void *from, void *world) noexcept {
        make(to, std::move(*static_cast<T *>(from)), world);
        drop(from, world);
    }

    static bool equal(const void *a, const void *b, void *world) noexcept {
        bool same = false;
        guard(static_cast<evecs_world *>(world),
              [&] { same = *static_cast<const T *>(a) == *static_cast<const T *>(b); });
        return same;
    }
};

// The form of a member: its type as text, and its container. `text` gets the base, and `suffix` the
// brackets after it.
template <class T> struct Form {
    static constexpr const evecs_container *container = nullptr;

    static bool spell(const State &state, const char *labels, std::string &text, std::string &) {
        if constexpr (std::is_enum_v<T>) {
            std::string none;
            if (!labels) return Form<std::underlying_type_t<T>>::spell(state, labels, text, none);
            text = std::string("enum(") + labels + ")";
        } else if constexpr (std::is_same_v<T, bool>) {
            text = "bool";
        } else if constexpr (std::is_arithmetic_v<T>) {
            text = std::is_floating_point_v<T> ? "f" : std::is_signed_v<T> ? "i" : "u";
            text += std::to_string(8 * sizeof(T));
        } else if constexpr (std::is_same_v<T, const char *>) {
            text = "string";
        } else if constexpr (std::is_base_of_v<Id, T>) {
            static_assert(sizeof(T) == sizeof(Id), "as a member, an entity is an evecs::Id");
            text = "entity";
        } else {
            static_assert(std::is_class_v<T>,
                          "a member is a number, an enum, an evecs::Id, a string, a component, "
                          "or an array or a vector of those");
            const evecs_component_info *info = evecs_component_of(state.world, state.id<T>());
            if (!info) return false;
            text = info->full_name;
        }
        return true;
    }
};

template <class Item, size_t length> struct Form<Item[length]> {
    static constexpr const evecs_container *container = Form<Item>::container;

    static bool spell(const State &state, const char *labels, std::string &text,
                      std::string &suffix) {
        suffix += "[" + std::to_string(length) + "]";
        return Form<Item>::spell(state, labels, text, suffix);
    }
};

template <class Item, size_t length> struct Form<std::array<Item, length>> : Form<Item[length]> {};

template <class Allocator>
struct EVECS_HIDDEN Form<std::basic_string<char, std::char_traits<char>, Allocator>> {
    using String = std::basic_string<char, std::char_traits<char>, Allocator>;

    static const char *text(const void *self) { return static_cast<const String *>(self)->c_str(); }
    static size_t length(const void *self) { return static_cast<const String *>(self)->size(); }
    static bool set_text(void *self, const char *to, size_t size) {
        return attempt([&] { static_cast<String *>(self)->assign(to, size); });
    }
    static constexpr evecs_container calls = {sizeof(String), text,    set_text, nullptr,
                                              nullptr,        nullptr, length};
    static constexpr const evecs_container *container = &calls;

    static bool spell(const State &, const char *, std::string &base, std::string &) {
        base = "string";
        return true;
    }
};

template <class Item, class Allocator> struct EVECS_HIDDEN Form<std::vector<Item, Allocator>> {
    static_assert(!std::is_same_v<Item, bool>, "std::vector<bool> holds no bools: use uint8_t");
    using Vector = std::vector<Item, Allocator>;

    static evecs_list items(const void *self) {
        auto &vector = *static_cast<Vector *>(const_cast<void *>(self));
        return {vector.data(), static_cast<uint32_t>(vector.size()), 0};
    }
    static bool resize(void *self, size_t count) {
        return attempt([&] { static_cast<Vector *>(self)->resize(count); });
    }
    static constexpr evecs_container calls = {
        sizeof(Vector), nullptr, nullptr, items, resize, Form<Item>::container, nullptr};
    static constexpr const evecs_container *container = &calls;

    static bool spell(const State &state, const char *labels, std::string &text,
                      std::string &suffix) {
        suffix += "[]";
        return Form<Item>::spell(state, labels, text, suffix);
    }
};

template <class Part> inline constexpr bool is_member = false;
template <class Owner, class Type> inline constexpr bool is_member<Member<Owner, Type>> = true;

template <class Part> struct ContainerOf {
    static constexpr const evecs_container *value = nullptr;
};
template <class Owner, class Type> struct ContainerOf<Member<Owner, Type>> {
    static constexpr const evecs_container *value = Form<Type>::container;
};

template <class... Parts> struct EVECS_HIDDEN Containers {
    using All = std::array<const evecs_container *, sizeof...(Parts)>;

    static constexpr All of_members() {
        All found = {};
        [[maybe_unused]] size_t count = 0;
        ((found[count] = ContainerOf<Parts>::value, count += is_member<Parts>), ...);
        return found;
    }
    static constexpr All all = of_members();
};

// An aggregate's initializer takes a value for each member, its bases' too, and for each item of an
// array. So it has a member that is not listed if it takes one value more than those that are.
// Anything cannot become a type that converts any value itself, as std::optional does.
struct Anything {
    template <class Type> operator Type() &&;
};
template <class T, size_t> struct AnyMemberOf {
    template <class Type, class = std::enable_if_t<!std::is_base_of_v<Type, T> &&
                                                   std::is_convertible_v<Anything, Type>>>
    operator Type() const {
        std::terminate();
    }
};

template <class T, class Indexes, class = void> inline constexpr bool takes_values = false;
template <class T, size_t... at>
inline constexpr bool
    takes_values<T, std::index_sequence<at...>, std::void_t<decltype(T{AnyMemberOf<T, at>()...})>> =
        true;

template <class Part> inline constexpr size_t values_in = 0;
template <template <class, class> class Part, class Owner, class Type>
inline constexpr size_t values_in<Part<Owner, Type>> =
    sizeof(Type) / sizeof(std::remove_all_extents_t<Type>); // NOLINT(bugprone-sizeof-expression)

// Such a member would take a value for each of its own, as the base does.
template <class T, class Part> inline constexpr bool is_like_base = false;
template <class T, template <class, class> class Part, class Owner, class Type>
inline constexpr bool is_like_base<T, Part<Owner, Type>> =
    std::is_base_of_v<std::remove_all_extents_t<Type>, T>;

template <class T, class... Parts> constexpr bool forgets_member() {
    constexpr size_t listed = (values_in<Parts> + ... + 0), slow_to_compile = 4096;
    if constexpr (!std::is_aggregate_v<T> || listed > slow_to_compile ||
                  (is_like_base<T, Parts> || ...))
        return false;
    else return takes_values<T, std::make_index_sequence<listed + 1>>;
}

template <class T> class Description {
  public:
    explicit Description(const State &of) : state(of) {
        desc.size = std::is_empty_v<T> ? 0 : sizeof(T);
        desc.alignment = alignof(T);
        desc.user = state.world;
        if constexpr (!std::is_trivially_copyable_v<T> && !std::is_empty_v<T>) {
            desc.copy = Hooks<T>::copy;
            desc.drop = Hooks<T>::drop;
            desc.move = Hooks<T>::move;
            if constexpr (has_equality<T>) desc.equal = Hooks<T>::equal;
        }
    }

    template <class... Parts> evecs_id enrol(const char *name, const Parts &...parts) {
        if (!guard(state.world, [&] { initial = std::make_unique<T>(); })) return 0;
        types.reserve(sizeof...(parts));
        if (!(add(parts) && ...)) return 0;
        desc.name = name;
        desc.default_value = initial.get();
        if (!types.empty()) {
            if (forgets_member<T, Parts...>() && !desc.transient && !rest_is_unsaved) warn();
            if constexpr (std::is_polymorphic_v<T>) pass_over(0, sizeof(void *));
            if constexpr (std::is_trivially_copyable_v<T>) desc.mask = make_mask();
            members.push_back({});
            desc.members = members.data();
            if (desc.copy) desc.containers = Containers<Parts...>::all.data();
        }
        return evecs_component(state.world, &desc);
    }

  private:
    void warn() {
        evecs_report(state.world, EVECS_WARNING,
                     "%s has a member that is not listed, so saves would lose it: list it, or mark "
                     "it with evecs::unsaved",
                     desc.name);
        add(rest_unsaved);
    }

    const void *make_mask() {
        mask = std::make_unique<T>();
        memset(static_cast<void *>(mask.get()), 0xff, sizeof(T));
        return EVECS_WITHOUT_PADDING(mask.get());
    }

    void pass_over(size_t offset, size_t size) {
        members.push_back({"", EVECS_UNSAVED_TYPE, offset, size});
    }

    // It passes over the padding at the end of a base, which the next member does not explain.
    template <class Owner, class Type> size_t place(Type Owner::*pointer) {
        static_assert(std::is_base_of_v<Owner, T>, "this is a member of another type");
        auto address = [](const void *of) { return reinterpret_cast<uintptr_t>(of); };
        size_t offset = address(&(*initial.*pointer)) - address(initial.get());
        size_t end = offset + sizeof(Type);
        if constexpr (!std::is_same_v<Owner, T>) pass_over(end, (0 - end) % alignof(Owner));
        return offset;
    }

    template <class Owner, class Type> bool add(const Unsaved<Owner, Type> &part) {
        pass_over(place(part.pointer), sizeof(Type)); // NOLINT(bugprone-sizeof-expression)
        return true;
    }

    bool add(RestUnsaved) {
        pass_over(0, sizeof(T));
        return rest_is_unsaved = true;
    }

    template <class Owner, class Type> bool add(const Member<Owner, Type> &part) {
        std::string base, suffix;
        if (!Form<Type>::spell(state, part.labels, base, suffix)) return false;
        types.push_back(base + suffix);
        size_t offset = place(part.pointer);
        members.push_back({part.name, types.back().c_str(), offset, sizeof(Type)});
        return true;
    }

    bool add(Trait trait) {
        (trait == transient ? desc.transient : trait == request ? desc.request : desc.plain) = true;
        return true;
    }

    template <auto to, auto from> bool add(AsText<to, from>) {
        desc.encoded = "text: string";
        desc.encode = [](const void *value, void *encoded, evecs_scratch *scratch, void *) {
            bool whole = false;
            attempt([&] {
                std::string text = std::invoke(to, *static_cast<const T *>(value));
                whole = text.find('\0') == std::string::npos;
                void *kept = evecs_scratch_take(scratch, text.size() + 1);
                *static_cast<void **>(encoded) = memcpy(kept, text.c_str(), text.size() + 1);
            });
            return whole;
        };
        desc.decode = [](void *value, const void *encoded, void *) {
            bool taken = false;
            attempt([&] {
                taken = std::invoke(from, *static_cast<T *>(value),
                                    *static_cast<const char *const *>(encoded));
            });
            return taken;
        };
        return true;
    }

    const State &state;
    evecs_component_desc desc = {};
    std::unique_ptr<T> initial, mask;
    bool rest_is_unsaved = false;
    std::vector<evecs_member_desc> members;
    std::vector<std::string> types;
};

} // namespace detail
} // namespace evecs
