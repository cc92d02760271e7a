// Secrets, and the private files in which an endpoint leaves them.
#include "exchange.h"

#include "addons/system/disk.h"

#include <errno.h>

enum { MAX_FILE_BYTES = 4096 };

bool evecs__rpc_make_secret(rpc_secret secret) {
    unsigned char bytes[RPC_TOKEN_LENGTH / 2];
    if (!evecs__random_bytes(bytes, sizeof bytes)) return false;
    for (size_t i = 0; i < sizeof bytes; i++) snprintf(secret + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

bool evecs__rpc_read_secret(rpc_secret secret, const char *text) {
    if (!text || strspn(text, "0123456789abcdef") != RPC_TOKEN_LENGTH || text[RPC_TOKEN_LENGTH])
        return false;
    memcpy(secret, text, sizeof(rpc_secret));
    return true;
}

// Takes the same time wherever the first wrong digit is.
bool evecs__rpc_is_secret(const rpc_secret secret, const char *given) {
    if (!given || strlen(given) != RPC_TOKEN_LENGTH) return false;
    int difference = 0;
    for (size_t i = 0; i < RPC_TOKEN_LENGTH; i++) difference |= given[i] ^ secret[i];
    return !difference;
}

evecs_status evecs__rpc_write_private(evecs_world *world, const char *file, const char *text) {
    char *line = NULL;
    evecs_printf(&line, "%s\n", text);
    bool written = evecs__disk_write_private(file, line);
    int cause = errno;
    arrfree(line);
    return written ? EVECS_OK
                   : evecs_report(world, EVECS_IO, "cannot write %s: %s", file, strerror(cause));
}

json_t *evecs__rpc_read_private(evecs_world *world, const char *file) {
    if (!evecs__disk_is_private(file)) return NULL;
    uint32_t catching = evecs_catch_begin(world);
    json_t *json = evecs_json_read_file(world, file, MAX_FILE_BYTES);
    evecs_catch_end(world, catching);
    return json;
}

evecs_status evecs__rpc_write_address(evecs_world *world, const char *file,
                                      const rpc_address *address) {
    char *text = NULL;
    evecs_printf(&text, "{\"url\": \"" RPC_URL_START "%u\", \"token\": \"%s\"}", address->port,
                 address->token);
    evecs_status status = evecs__rpc_write_private(world, file, text);
    arrfree(text);
    return status;
}

// Takes nothing but a port from the URL, so that the token never leaves this machine.
static bool parse_address(const json_t *json, rpc_address *address) {
    const char *url = json_string_value(json_object_get(json, "url"));
    const char *token = json_string_value(json_object_get(json, "token"));
    if (!url || strncmp(url, RPC_URL_START, strlen(RPC_URL_START)) != 0) return false;
    char *end;
    unsigned long port = strtoul(url + strlen(RPC_URL_START), &end, 10);
    if (*end || !port || port > UINT16_MAX) return false;
    address->port = (uint16_t)port;
    return evecs__rpc_read_secret(address->token, token);
}

evecs_status evecs__rpc_read_address(evecs_world *world, const char *file, rpc_address *address) {
    uint32_t catching = evecs_catch_begin(world);
    json_t *json = evecs_json_read_file(world, file, MAX_FILE_BYTES);
    evecs_catch_end(world, catching);
    if (!json)
        return evecs_report(world, evecs_last_error(world).status,
                            "%s. A game writes this file while it serves (evecs run --serve).",
                            evecs_last_error(world).message);
    bool sound = parse_address(json, address);
    json_decref(json);
    return sound ? EVECS_OK
                 : evecs_report(world, EVECS_INVALID,
                                "%s is not an endpoint's file, which has a \"url\" of the form "
                                "\"" RPC_URL_START "PORT\" and a \"token\" of %d hex digits.",
                                file, RPC_TOKEN_LENGTH);
}

void evecs__rpc_remove_address(evecs_world *world, const char *file, const rpc_address *address) {
    rpc_address found = {0};
    uint32_t catching = evecs_catch_begin(world);
    evecs__rpc_read_address(world, file, &found);
    evecs_catch_end(world, catching);
    if (strcmp(found.token, address->token) == 0) evecs__disk_remove(file);
}
