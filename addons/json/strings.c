// C strings may hold any byte, but JSON strings only UTF-8.
#include "addons/json/codec.h"

#include "addons/common/hex.h"

json_t *evecs__json_from_bytes(const void *bytes, size_t size) {
    return evecs__json_made(json_of_hex("", bytes, size));
}

static json_t *from_text(const char *text, size_t length) {
    json_t *json = memchr(text, 0, length) ? NULL : json_stringn(text, length);
    return json ? json : PACK("{s:o}", "hex", evecs__json_from_bytes(text, length));
}

json_t *evecs__json_from_string(const char *text) {
    return from_text(text ? text : "", text ? strlen(text) : 0);
}

json_t *evecs__json_from_string_member(const evecs_type *type, const void *value) {
    return from_text(evecs_text_at(type, value), evecs_length_at(type, value));
}

bool evecs__json_to_bytes(Codec *job, const json_t *json, void *bytes, size_t size) {
    const char *hex = json_string_value(json);
    if (!hex || json_string_length(json) != 2 * size || strspn(hex, HEX_DIGITS) != 2 * size)
        return evecs__json_expected(job, "pairs of lower-case hex digits", json);
    for (size_t i = 0; i < size; i++) ((char *)bytes)[i] = byte_of_hex(hex + 2 * i);
    return true;
}

bool evecs__json_to_string_member(Codec *job, const json_t *json, const evecs_type *type,
                                  void *value) {
    const json_t *hex = json_object_size(json) == 1 ? json_object_get(json, "hex") : NULL;
    if (!json_is_string(hex) && !json_is_string(json))
        return evecs__json_expected(job, "a string", json);
    size_t length = hex ? json_string_length(hex) / 2 : json_string_length(json);
    char *bytes = evecs__json_allocate(job->pool, length + 1, 1);
    if (!hex) memcpy(bytes, json_string_value(json), length);
    else if (!evecs__json_to_bytes(job, hex, bytes, length)) return false;
    if (!type->counted && strlen(bytes) != length)
        return hex ? evecs__json_expected(job, "bytes other than 00", hex)
                   : evecs__json_expected(job, "a string without \\u0000", json);
    evecs_put_text(type, value, bytes, length);
    return true;
}

bool evecs__json_to_string(Codec *job, const json_t *json, const char **text) {
    static const evecs_type in_c = {.kind = EVECS_STRING};
    return evecs__json_to_string_member(job, json, &in_c, (void *)text);
}

// The bytes in the character at `at`, as jansson judges it, or 0.
static size_t character_length(const char *at) {
    unsigned char lead = (unsigned char)*at;
    if (lead < 0x80) return 1;
    size_t length = evecs_strnlen(at, lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4);
    json_t *character = json_stringn(at, length);
    if (!character) return 0;
    json_decref(character);
    return length;
}

json_t *evecs_json_text(const char *text) {
    if (!text) return json_null();
    json_t *json = json_string(text);
    if (json) return json;
    char *mended = NULL;
    while (*text) {
        size_t length = character_length(text);
        if (length) memcpy(arraddnptr(mended, length), text, length);
        else evecs_printf(&mended, "\xef\xbf\xbd");
        text += length ? length : 1;
    }
    json = evecs__json_made(json_stringn(mended, arrlenu(mended)));
    arrfree(mended);
    return json;
}
