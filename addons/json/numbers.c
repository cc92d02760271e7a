// Integers and floats. What a JSON number cannot hold exactly goes in a string.
#include "addons/json/codec.h"

#include <inttypes.h>
#include <math.h>

IntegerRange evecs__json_range(evecs_kind kind) {
    switch (kind) {
    case EVECS_I8: return (IntegerRange){INT8_MIN, INT8_MAX};
    case EVECS_I16: return (IntegerRange){INT16_MIN, INT16_MAX};
    case EVECS_I32: return (IntegerRange){INT32_MIN, INT32_MAX};
    case EVECS_I64: return (IntegerRange){INT64_MIN, INT64_MAX};
    case EVECS_U8: return (IntegerRange){0, UINT8_MAX};
    case EVECS_U16: return (IntegerRange){0, UINT16_MAX};
    case EVECS_U32: return (IntegerRange){0, UINT32_MAX};
    default: return (IntegerRange){0, UINT64_MAX};
    }
}

static json_t *from_sign_and_size(bool negative, uint64_t size) {
    if (size < EXACT_INTEGER) return json_integer(negative ? -(int64_t)size : (int64_t)size);
    return json_sprintf("%s%" PRIu64, negative ? "-" : "", size);
}

json_t *evecs__json_from_integer(evecs_kind kind, const void *value) {
    switch (kind) {
    case EVECS_I8: return json_integer(LOAD(int8_t, value));
    case EVECS_I16: return json_integer(LOAD(int16_t, value));
    case EVECS_I32: return json_integer(LOAD(int32_t, value));
    case EVECS_U8: return json_integer(LOAD(uint8_t, value));
    case EVECS_U16: return json_integer(LOAD(uint16_t, value));
    case EVECS_U32: return json_integer(LOAD(uint32_t, value));
    default: break;
    }
    uint64_t bits = LOAD(uint64_t, value);
    bool negative = kind == EVECS_I64 && bits > INT64_MAX;
    return from_sign_and_size(negative, negative ? -bits : bits);
}

static bool to_sign_and_size(const json_t *json, bool *negative, uint64_t *size) {
    if (json_is_string(json)) {
        const char *text = json_string_value(json);
        *negative = *text == '-';
        return read_digits(text + *negative, size);
    }
    int64_t whole = json_integer_value(json);
    if (!json_is_integer(json)) {
        double real = json_real_value(json);
        if (!json_is_real(json) || fabs(real) >= EXACT_INTEGER || real != trunc(real)) return false;
        whole = (int64_t)real;
    }
    *negative = whole < 0;
    *size = *negative ? -(uint64_t)whole : (uint64_t)whole;
    return true;
}

bool evecs__json_to_integer(Codec *job, const json_t *json, evecs_kind kind, void *value) {
    IntegerRange range = evecs__json_range(kind);
    bool negative;
    uint64_t size;
    if (!to_sign_and_size(json, &negative, &size) ||
        size > (negative ? -(uint64_t)range.least : range.most)) {
        char what[80];
        snprintf(what, sizeof what, "an integer from %" PRId64 " to %" PRIu64, range.least,
                 range.most);
        return evecs__json_expected(job, what, json);
    }
    uint64_t bits = negative ? -size : size;
    if (range.most <= UINT8_MAX) STORE(uint8_t, value, bits);
    else if (range.most <= UINT16_MAX) STORE(uint16_t, value, bits);
    else if (range.most <= UINT32_MAX) STORE(uint32_t, value, bits);
    else STORE(uint64_t, value, bits);
    return true;
}

// A float that is not finite has all its exponent's bits set, and is infinite if its fraction is 0.
typedef struct FloatMasks {
    uint64_t sign, exponent, fraction, plain_nan;
} FloatMasks;

static FloatMasks masks_of(evecs_kind kind) {
    uint64_t sign = UINT64_C(1) << (kind == EVECS_F32 ? 31 : 63);
    uint64_t lowest = UINT64_C(1) << (kind == EVECS_F32 ? 23 : 52);
    return (FloatMasks){sign, sign - lowest, lowest - 1, lowest / 2};
}

// The double nearest to the shortest decimal of up to 15 digits that reads back as `number`, or
// NaN. Powers of ten are exact up to 1e22, so the division rounds just as parsing the decimal does.
static double short_decimal(double number, evecs_kind kind) {
    double scale = 1;
    for (int places = 0; places <= 22 && fabs(number * scale) < 1e15; places++) {
        double decimal = rint(number * scale) / scale;
        if ((kind == EVECS_F32 ? (float)decimal : decimal) == number) return decimal;
        scale *= 10;
    }
    return NAN;
}

int evecs__json_precision(const json_t *json) {
    enum { SHORT = 15, FULL = 17 };
    if (json_is_real(json))
        return isnan(short_decimal(json_real_value(json), EVECS_F64)) ? FULL : SHORT;
    for (size_t i = 0; i < json_array_size(json); i++)
        if (evecs__json_precision(json_array_get(json, i)) == FULL) return FULL;
    json_t *object = (json_t *)json;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (evecs__json_precision(json_object_iter_value(at)) == FULL) return FULL;
    return SHORT;
}

json_t *evecs__json_from_float(evecs_kind kind, const void *value) {
    FloatMasks masks = masks_of(kind);
    uint64_t bits = kind == EVECS_F32 ? LOAD(uint32_t, value) : LOAD(uint64_t, value);
    if ((bits & masks.exponent) != masks.exponent) {
        if (kind == EVECS_F64) return json_real(LOAD(double, value));
        double exact = LOAD(float, value), decimal = short_decimal(exact, kind);
        return json_real(isnan(decimal) ? exact : decimal);
    }
    const char *sign = bits & masks.sign ? "-" : "";
    uint64_t fraction = bits & masks.fraction;
    if (!fraction) return json_sprintf("%sInfinity", sign);
    if (fraction == masks.plain_nan) return json_sprintf("%sNaN", sign);
    return json_sprintf("%sNaN:%" PRIu64, sign, fraction);
}

static bool to_special_bits(const char *text, FloatMasks masks, uint64_t *bits) {
    bool negative = *text == '-';
    text += negative;
    uint64_t fraction = 0;
    if (!strcmp(text, "NaN")) {
        fraction = masks.plain_nan;
    } else if (strcmp(text, "Infinity") != 0) {
        if (strncmp(text, "NaN:", 4) != 0 || !read_digits(text + 4, &fraction)) return false;
        if (!fraction || fraction > masks.fraction) return false;
    }
    *bits = (negative ? masks.sign : 0) | masks.exponent | fraction;
    return true;
}

bool evecs__json_to_float(Codec *job, const json_t *json, evecs_kind kind, void *value) {
    uint64_t bits;
    // evecs_json_read_text gives such an integer as a string.
    bool is_u64 =
        json_is_string(json) && read_digits(json_string_value(json), &bits) && bits > INT64_MAX;
    if (is_u64 || json_is_number(json)) {
        double number = is_u64 ? (double)bits : json_number_value(json);
        if (kind == EVECS_F64) STORE(double, value, number);
        else if (isfinite((float)number)) STORE(float, value, number);
        else return evecs__json_expected(job, "a number that fits an f32", json);
    } else if (json_is_string(json) &&
               to_special_bits(json_string_value(json), masks_of(kind), &bits)) {
        if (kind == EVECS_F64) STORE(uint64_t, value, bits);
        else STORE(uint32_t, value, bits);
    } else {
        return evecs__json_expected(job, "a number, \"NaN\", \"Infinity\" or \"-Infinity\"", json);
    }
    return true;
}
