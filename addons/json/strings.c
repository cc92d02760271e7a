// C strings may hold any byte, but JSON strings only UTF-8.
#include "addons/json/codec.h"

#include "addons/common/hex.h"

json_t *evecs__json_from_bytes(const void *bytes, size_t size) {
    return evecs__json_made(json_of_hex("", bytes, size));
}

json_t *evecs__json_from_string(const char *text) {
    if (!text) text = "";
    json_t *json = json_string(text);
    return json ? json : PACK("{s:o}", "hex", evecs__json_from_bytes(text, strlen(text)));
}

bool evecs__json_to_bytes(Codec *job, const json_t *json, void *bytes, size_t size) {
    const char *hex = json_string_value(json);
    if (!hex || json_string_length(json) != 2 * size || strspn(hex, HEX_DIGITS) != 2 * size)
        return evecs__json_expected(job, "pairs of lower-case hex digits", json);
    for (size_t i = 0; i < size; i++) ((char *)bytes)[i] = byte_of_hex(hex + 2 * i);
    return true;
}

static bool from_hex(Codec *job, const json_t *json, const char **text) {
    size_t length = json_string_length(json) / 2;
    char *bytes = evecs__json_allocate(job->pool, length + 1, 1);
    if (!evecs__json_to_bytes(job, json, bytes, length)) return false;
    *text = bytes;
    return strlen(bytes) == length || evecs__json_expected(job, "bytes other than 00", json);
}

bool evecs__json_to_string(Codec *job, const json_t *json, const char **text) {
    const json_t *hex = json_object_size(json) == 1 ? json_object_get(json, "hex") : NULL;
    if (json_is_string(hex)) return from_hex(job, hex, text);
    if (!json_is_string(json)) return evecs__json_expected(job, "a string", json);
    if (strlen(json_string_value(json)) != json_string_length(json))
        return evecs__json_expected(job, "a string without \\u0000", json);
    *text = evecs__json_copy_text(job->pool, json_string_value(json));
    return true;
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
