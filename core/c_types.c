// What EVECS_MEMBER tells of a member's type in C.
#include "core/values.h"

const char *const evecs__c_type_names[] = {[EVECS_C_OTHER] = "a struct or the like",
                                           [EVECS_C_BOOL] = "bool",
                                           [EVECS_C_CHAR] = "char",
                                           [EVECS_C_SIGNED] = "a signed integer",
                                           [EVECS_C_UNSIGNED] = "an unsigned integer",
                                           [EVECS_C_ENUM] = "an enum",
                                           [EVECS_C_FLOAT] = "floating point",
                                           [EVECS_C_TEXT] = "a pointer to char"};

bool evecs__suits_c_type(const evecs_type *type, size_t c_type) {
    bool is_array = type->kind == EVECS_ARRAY;
    if (c_type % EVECS_C_ARRAY == EVECS_C_OTHER) return evecs_is_compound(type);
    if (is_array != (c_type >= EVECS_C_ARRAY)) return false;
    while (type->kind == EVECS_ARRAY) type = type->item;
    evecs_kind kind = type->kind;
    bool is_signed = kind >= EVECS_I8 && kind <= EVECS_I64;
    bool is_unsigned = kind >= EVECS_U8 && kind <= EVECS_U64;
    switch (c_type % EVECS_C_ARRAY) {
    case EVECS_C_BOOL: return kind == EVECS_BOOL;
    case EVECS_C_CHAR: return kind == EVECS_I8 || kind == EVECS_U8;
    case EVECS_C_SIGNED: return is_signed || kind == EVECS_ENUM;
    case EVECS_C_UNSIGNED: return is_unsigned || kind == EVECS_ENUM || kind == EVECS_ENTITY;
    case EVECS_C_ENUM:
        return is_signed || is_unsigned || kind == EVECS_ENUM || kind == EVECS_ENTITY;
    case EVECS_C_FLOAT: return kind == EVECS_F32 || kind == EVECS_F64;
    case EVECS_C_TEXT: return kind == EVECS_STRING;
    default: return false;
    }
}
