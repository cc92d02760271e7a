// Component types, their reflection, and names. Include <evecs.h> rather than this file.
#pragma once

#include <evecs/members.h>

// The C form of a list member. A list that you lend to a call leaves `capacity` 0.
// A string member is a `const char *`, where NULL reads as "".
#define EVECS_LIST(T)                                                                              \
    struct {                                                                                       \
        T *items; /* NOLINT(bugprone-macro-parentheses) */                                         \
        uint32_t count, capacity;                                                                  \
    }
typedef EVECS_LIST(void) evecs_list;

// Types are written as text:
//   bool  i8 i16 i32 i64  u8 u16 u32 u64  f32 f64  entity  string
//   enum(fire, ice)   32 bits, counted from 0
//   Position          a component that has members
//   f32[3]  Item[]    a fixed array and a list; f32[2][3] reads as in C
typedef struct evecs_member_desc {
    const char *name, *type;
    size_t offset, size;
} evecs_member_desc;

// Registration refuses a `type` that is not the member's C type. Of a nested struct or a list it
// checks only the size.
#define EVECS_MEMBER(T, member, type)                                                              \
    {                                                                                              \
#member, type, offsetof(T, member),                                                        \
            sizeof(EVECS_TYPEOF(((T *)0)->member)) | EVECS_C_TYPE_OF(((T *)0)->member)             \
                                                         << EVECS_C_TYPE_SHIFT                     \
    }

// Registration warns of a member that is not listed. These say that one is left out on purpose, as
// a cache is, or that all others are, as bit-fields must be. A load gives them their defaults.
#define EVECS_UNSAVED_TYPE "-"
#define EVECS_UNSAVED(T, member)                                                                   \
    { "", EVECS_UNSAVED_TYPE, offsetof(T, member), sizeof(EVECS_TYPEOF(((T *)0)->member)) }
#define EVECS_REST_UNSAVED(T)                                                                      \
    { "", EVECS_UNSAVED_TYPE, 0, sizeof(T) }

typedef struct evecs_type evecs_type;

// A string or a list in a form of the program's own, such as std::string or std::vector, which
// takes at least as many bytes as the C form. Give the pair of calls that suits it.
typedef struct evecs_container {
    size_t size;
    const char *(*text)(const void *self);
    bool (*set_text)(void *self, const char *text, size_t length);
    evecs_list (*items)(const void *self); // which lie side by side
    bool (*resize)(void *self, size_t count);
    const struct evecs_container *item; // if the items are strings or lists, or arrays of those

    // Optional, for a string that may hold zero bytes. It then takes at least as many bytes as the
    // struct below, which is its flat form.
    size_t (*length)(const void *self);
} evecs_container;

typedef struct evecs_counted_text {
    const char *text; // a zero byte follows it
    size_t length;    // 0: it ends at the first
} evecs_counted_text;

// Memory for an `encode` hook, which lasts until its result has been read.
typedef struct evecs_scratch evecs_scratch;
EVECS_API void *evecs_scratch_take(evecs_scratch *scratch, size_t size);

typedef struct evecs_component_desc {
    // Letters, digits and underscores, not starting with a digit. Its full name is "mod:Name",
    // unless it gives a prefix of its own or the host or a required dependency has that name.
    const char *name;
    size_t size;      // 0 makes a tag
    size_t alignment; // 0: that of the members, or else the largest that the size allows

    // Reflection, in one of two forms. `members` describes a C struct and ends with a zeroed entry.
    // `declaration` ("x: f32, tags: string[]") is laid out as C would; `size` may then be 0.
    const evecs_member_desc *members;
    const char *declaration;

    // Copied. NULL is zeros, with the defaults of any components that are members.
    const void *default_value;
    // For bindings, which learn a declaration's layout only here: may overwrite the default,
    // lending any strings and lists, or refuse the registration (with no report) by returning
    // false.
    bool (*make_default)(const evecs_type *type, void *value, void *user);

    bool transient; // left out of saves
    bool request;   // an event with it is cancelled unless somebody handles it
    bool plain;     // it has no members, but no pointers or ids either: saves hold its bytes

    // Both or neither. `copy` fills raw memory. Hooks must not call into the world, except to
    // evecs_report.
    void (*copy)(void *to, const void *from, void *user);
    void (*drop)(void *value, void *user);
    void *user; // for every hook

    // For values that point into themselves, beside `copy` and `drop`. It fills raw memory and
    // leaves `from` raw: that is not dropped. Without it, the engine moves values with memcpy.
    void (*move)(void *to, void *from, void *user);

    // Whether a value counts as unchanged. Without it, members are compared, or else bytes.
    bool (*equal)(const void *a, const void *b, void *user);

    // With `copy` and `drop`, strings and lists must be containers. This has one, or NULL, for each
    // saved member, and lasts as long as the hooks do. It takes a `default_value`.
    const evecs_container *const *containers;

    // A codec, in place of members: saves and tools hold a struct with the declaration `encoded`.
    // `encode` fills a zeroed one, lending it any strings and lists. `decode` writes over a live
    // value. Each returns false if it cannot.
    const char *encoded;
    bool (*encode)(const void *value, void *encoded, evecs_scratch *scratch, void *user);
    bool (*decode)(void *value, const void *encoded, void *user);

    // Optional: a value in which only padding is 0, by which even a small member that `members`
    // forgets is found. EVECS_REFLECT gives one if the compiler can.
    const void *mask;

    // It stands in for one whose hooks or codec are in another program, until a mod's load declares
    // it with them. Its values are flat: `containers` tell only their sizes, and which have
    // `length`.
    bool stand_in;
} evecs_component_desc;

// Each returns the component's id, or 0. The same name and layout give the same id again; a
// registration without members agrees with any of its size.
EVECS_API evecs_id evecs_component(evecs_world *world, const evecs_component_desc *desc);
EVECS_API evecs_id evecs_struct(evecs_world *world, const char *name, size_t size, size_t alignment,
                                const evecs_member_desc *members);
EVECS_API evecs_id evecs_tag(evecs_world *world, const char *name);

#define EVECS_COMPONENT(world, T) evecs_struct(world, #T, sizeof(T), EVECS_ALIGNOF(T), NULL)

// EVECS_REFLECT(world, Damage, EVECS_MEMBER(Damage, amount, "i32"), ...). In C++, use evecs_struct.
#define EVECS_REFLECT(world, T, ...)                                                               \
    evecs_reflect(world, #T, sizeof(T), EVECS_ALIGNOF(T),                                          \
                  (const evecs_member_desc[]){__VA_ARGS__, {NULL, NULL, 0, 0}},                    \
                  EVECS_WITHOUT_PADDING((T *)evecs_mask_new(sizeof(T))))

// Private. The second frees the mask.
EVECS_API void *evecs_mask_new(size_t size);
EVECS_API evecs_id evecs_reflect(evecs_world *world, const char *name, size_t size,
                                 size_t alignment, const evecs_member_desc *members, void *mask);

// What happens to the holders of a link when the entity that it names goes.
typedef enum evecs_cleanup { EVECS_REMOVE_LINK, EVECS_DESPAWN_HOLDER } evecs_cleanup;

// A link is a component whose value is one evecs_id. Never write to it through a pointer.
EVECS_API evecs_id evecs_link(evecs_world *world, const char *name, evecs_cleanup cleanup);

// The component or prefab that the current mod means by that name, else the entity, else 0. A bare
// name is its own, else the host's or a dependency's, else that of the only mod that has it.
// evecs_name gives the bare name if that means `id`, else the full one. Neither reports an error.
EVECS_API evecs_id evecs_lookup(const evecs_world *world, const char *name);
EVECS_API const char *evecs_name(const evecs_world *world, evecs_id id);

// As evecs_lookup, but a name that several mods have, and no entity, is an error that lists them.
EVECS_API evecs_status evecs_resolve(evecs_world *world, const char *name, evecs_id *id);

// As evecs_lookup for a component, but a miss is an error that suggests the nearest name.
EVECS_API evecs_id evecs_find_component(evecs_world *world, const char *name);

// The ordinary entity with that name, or 0 and no error.
EVECS_API evecs_id evecs_find_entity(const evecs_world *world, const char *name);

// Says that a component or a prefab of the current mod's takes over what was saved under `name`.
EVECS_API evecs_status evecs_formerly(evecs_world *world, evecs_id id, const char *name);

typedef enum evecs_kind {
    EVECS_BOOL,
    EVECS_I8,
    EVECS_I16,
    EVECS_I32,
    EVECS_I64,
    EVECS_U8,
    EVECS_U16,
    EVECS_U32,
    EVECS_U64,
    EVECS_F32,
    EVECS_F64,
    EVECS_ENTITY,
    EVECS_STRING,
    EVECS_ENUM,
    EVECS_ARRAY,
    EVECS_LIST_OF,
    EVECS_STRUCT,
} evecs_kind;

// As a declaration writes it, such as "i32". NULL for a kind after EVECS_STRING.
EVECS_API const char *evecs_scalar_name(evecs_kind kind);

typedef struct evecs_member {
    const char *name;
    const evecs_type *type;
    uint32_t offset;
} evecs_member;

struct evecs_type {
    evecs_kind kind;
    uint32_t size, alignment;
    uint32_t count;              // of an enum's labels, an array's items or a struct's members
    uint32_t depth;              // 0 unless it has items or members
    bool owns_memory;            // it is, or holds, a string or a list
    const char *const *labels;   // enum
    const evecs_type *item;      // array and list
    const evecs_member *members; // struct
    evecs_id component;          // struct: the component that it describes
    bool padded;                 // some of its bytes, or of a part's, are no member's
    bool counted;                // a string that may hold zero bytes: see evecs_length_at

    // Only for what has hooks or containers, itself or in a part: the type of its flat form, which
    // lies alike but has strings and lists as C does. See evecs_flatten.
    const evecs_type *flat;
    const evecs_container *container; // string and list, or NULL for the C form
};

// Private.
typedef struct evecs_hooks {
    void (*copy)(void *to, const void *from, void *user);
    void (*drop)(void *value, void *user);
    void (*move)(void *to, void *from, void *user);
    bool (*equal)(const void *a, const void *b, void *user);
    bool (*encode)(const void *value, void *encoded, evecs_scratch *scratch, void *user);
    bool (*decode)(void *value, const void *encoded, void *user);
    void *user;
} evecs_hooks;

// Lasts as long as the world, as does its type. A reload of its mod may change what it says.
typedef struct evecs_component_info {
    evecs_id id;
    const char *name; // bare while no other mod has that name, else full
    const char *mod;  // that registered it
    uint32_t size, alignment;
    const evecs_type *type;    // a struct; an entity for a link; NULL without members
    const void *default_value; // NULL only for a tag
    bool link, transient, has_hooks;
    bool lifecycle; // Spawned, Added(C) and the like, which only the engine fires
    evecs_cleanup cleanup;
    bool plain, request, stand_in;
    const char *full_name;     // "mod:Name"; those up to EVECS_DESPAWNING have no prefix
    const evecs_type *encoded; // the struct of its codec, or NULL
    evecs_hooks hooks;
} evecs_component_info;

// Components have the ids from 1 to evecs_last_component. Any other id gives NULL and no error, and
// so does one that lies dormant: its mod is absent, and gets the same id when it is back.
EVECS_API const evecs_component_info *evecs_component_of(const evecs_world *world, evecs_id id);
EVECS_API evecs_id evecs_last_component(const evecs_world *world);

// Whether `a` comes before `b` in the order in which a fresh start registers components. Their ids
// depend on which mods have come and gone.
EVECS_API bool evecs_comes_before(const evecs_world *world, evecs_id a, evecs_id b);
