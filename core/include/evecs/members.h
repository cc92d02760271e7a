// Private: how EVECS_MEMBER learns a member's C type. Include <evecs.h> rather than this file.
#pragma once

#include <evecs/base.h>

// What a compiler can tell of a type, besides its size.
typedef enum evecs_c_type {
    EVECS_C_UNTOLD, // the description was written by hand
    EVECS_C_OTHER,  // a struct or a list, say, or an array of those
    EVECS_C_BOOL,
    EVECS_C_CHAR,
    EVECS_C_SIGNED,
    EVECS_C_UNSIGNED,
    EVECS_C_ENUM,
    EVECS_C_FLOAT,
    EVECS_C_TEXT,
    EVECS_C_ARRAY = 16, // added to its item's
} evecs_c_type;

// It lies in evecs_member_desc.size, above any size that a member can have.
enum { EVECS_C_TYPE_SHIFT = 24 };

#define EVECS_C_TYPES(X)                                                                           \
    X(bool, EVECS_C_BOOL)                                                                          \
    X(char, EVECS_C_CHAR)                                                                          \
    X(signed char, EVECS_C_SIGNED)                                                                 \
    X(short, EVECS_C_SIGNED)                                                                       \
    X(int, EVECS_C_SIGNED)                                                                         \
    X(long, EVECS_C_SIGNED)                                                                        \
    X(long long, EVECS_C_SIGNED)                                                                   \
    X(unsigned char, EVECS_C_UNSIGNED)                                                             \
    X(unsigned short, EVECS_C_UNSIGNED)                                                            \
    X(unsigned, EVECS_C_UNSIGNED)                                                                  \
    X(unsigned long, EVECS_C_UNSIGNED)                                                             \
    X(unsigned long long, EVECS_C_UNSIGNED)                                                        \
    X(float, EVECS_C_FLOAT)                                                                        \
    X(double, EVECS_C_FLOAT)                                                                       \
    X(char *, EVECS_C_TEXT)                                                                        \
    X(const char *, EVECS_C_TEXT)

// NOLINTBEGIN(bugprone-macro-parentheses)
#ifdef __cplusplus

extern "C++" {
#include <type_traits>

#define EVECS_C_CASE(type, tag) std::is_same<Item, type>::value ? tag:
template <class T,
          class Item = typename std::remove_cv<typename std::remove_all_extents<T>::type>::type>
constexpr size_t evecs_c_type_of() {
    return static_cast<size_t>(EVECS_C_TYPES(EVECS_C_CASE) std::is_enum<Item>::value
                                   ? EVECS_C_ENUM
                                   : EVECS_C_OTHER) +
           (std::is_array<T>::value ? size_t{EVECS_C_ARRAY} : 0);
}
}
#define EVECS_C_TYPE_OF(member) evecs_c_type_of<decltype(member)>()

#else

// clang-format off
#define EVECS_C_CASE(type, tag) type: tag,
#define EVECS_C_ARRAY_CASE(type, tag) type(*)[]: EVECS_C_ARRAY + (tag),

// An enum passes for the integer type beneath it. Unlike that, it passes for no other enum.
#define EVECS_C_IS_ENUM(value, shape)                                                              \
    (_Generic(value, unsigned shape: 1, default: 0) &&                                             \
     _Generic(value, evecs_c_type shape: 0, default: 1))

#define EVECS_C_TYPE_OF(member)                                                                    \
    (size_t)(EVECS_C_IS_ENUM(member, ) ? EVECS_C_ENUM :                                            \
             EVECS_C_IS_ENUM(&(member), (*)[]) ? EVECS_C_ARRAY + EVECS_C_ENUM :                    \
             _Generic(&(member), EVECS_C_TYPES(EVECS_C_ARRAY_CASE) default:                        \
             _Generic(member, EVECS_C_TYPES(EVECS_C_CASE) default: EVECS_C_OTHER)))
// clang-format on

#endif
// NOLINTEND(bugprone-macro-parentheses)
