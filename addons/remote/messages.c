// Turns a message into its requests, and replies into text. A client waits for its id, so even a
// message that cannot be read is answered with that.
#include "exchange.h"

#include "addons/common/plain_json.h"

enum { MAX_BATCH = 32 };

static const char *past_space(const char *at, const char *end) {
    while (at < end && *at && strchr(" \t\r\n", *at)) at++;
    return at;
}

// Past a string, a number or a word, or else one byte on.
static const char *past_token(const char *at, const char *end) {
    if (at == end) return end;
    if (*at++ == '"') {
        while (at < end && *at != '"') at += *at == '\\' && at + 1 < end ? 2 : 1;
        return at < end ? at + 1 : end;
    }
    while (at < end && !strchr("[]{},:\" \t\r\n", at[-1]) && !strchr("[]{},:\" \t\r\n", *at)) at++;
    return at;
}

// An id that jansson cannot hold is kept as its own text behind a zero, which no client's has.
static json_t *id_written_as(const char *text, size_t length) {
    json_t *id = plain_load(text, length, JSON_DECODE_ANY, NULL);
    if (id) return id;
    json_t *sound = evecs_json_read_text(text, length, NULL);
    if (!sound) return NULL;
    json_decref(sound);
    char *marked = evecs_zalloc(length + 1);
    memcpy(marked + 1, text, length);
    id = json_stringn_nocheck(marked, length + 1);
    evecs_free(marked);
    return id;
}

static const char *text_of_id(const json_t *id) {
    return json_string_length(id) && !*json_string_value(id) ? json_string_value(id) + 1 : NULL;
}

// For each request, an object with no more than its id. Stops past the limit of a batch.
static json_t *find_ids(const char *at, const char *end, bool batch) {
    json_t *requests = json_array(), *request = NULL;
    size_t depth = 0, inside = batch ? 2 : 1;
    while ((at = past_space(at, end)) < end && json_array_size(requests) <= MAX_BATCH) {
        const char *token = at;
        at = past_token(at, end);
        if (depth + 1 == inside && !strchr(",]", *token))
            json_array_append_new(requests, request = json_object());
        if (*token == '[' || *token == '{') depth++;
        if (*token == ']' || *token == '}') depth -= depth > 0;
        if (!depth) break;
        if (depth != inside || at - token != 4 || memcmp(token, "\"id\"", 4) != 0) continue;
        const char *colon = past_space(at, end);
        if (colon == end || *colon != ':') continue;
        const char *id = past_space(colon + 1, end);
        json_t *found = id_written_as(id, (size_t)(past_token(id, end) - id));
        if (found) json_object_set_new(request, "id", found);
    }
    return requests;
}

// Where the id is unknown, JSON-RPC asks for null and MCP for none.
void evecs__rpc_reply(rpc_exchange *exchange, json_t *id, json_t *body) {
    if (!id && exchange->protocol == EVECS_JSON_RPC) id = json_null();
    json_t *reply = json_pack("{ss,sO*}", "jsonrpc", "2.0", "id", text_of_id(id) ? NULL : id);
    json_object_update_new(reply, body);
    char *text = evecs_json_dump(reply);
    json_decref(reply);
    if (exchange->batch) arrput(exchange->replies, arrlenu(exchange->replies) ? ',' : '[');
    if (text_of_id(id)) evecs_printf(&exchange->replies, "{\"id\":%s,", text_of_id(id));
    const char *rest = text + (text_of_id(id) != NULL);
    size_t length = strlen(rest);
    memcpy(arraddnptr(exchange->replies, length), rest, length);
    evecs_free(text);
}

char *evecs__rpc_take_replies(rpc_exchange *exchange) {
    if (!exchange->replies) return NULL;
    if (exchange->batch) arrput(exchange->replies, ']');
    arrput(exchange->replies, '\0');
    char *text = evecs_strdup(exchange->replies);
    arrfree(exchange->replies);
    return text;
}

void evecs__rpc_refuse(rpc_exchange *exchange, unsigned http_status, const char *why) {
    evecs__rpc_reply(exchange, NULL,
                     evecs__rpc_error(exchange, http_status, RPC_INVALID_REQUEST, "%s", why));
}

// Gives the error to each of `requests` that has an id, or else once without one.
static void refuse_each(rpc_exchange *exchange, const json_t *requests, bool batch, json_t *error) {
    size_t count = json_array_size(requests) <= MAX_BATCH ? json_array_size(requests) : 0;
    for (size_t i = 0; i < count; i++) {
        json_t *id = json_object_get(json_array_get(requests, i), "id");
        if (!json_is_string(id) && !json_is_number(id)) continue;
        exchange->batch = batch;
        evecs__rpc_reply(exchange, id, json_incref(error));
    }
    if (!exchange->replies) evecs__rpc_reply(exchange, NULL, json_incref(error));
    json_decref(error);
}

// With the ids just as the client wrote them, which evecs_json_read_text may not have kept.
static json_t *read_with_care(rpc_exchange *exchange, const char *text, size_t length) {
    const char *start = past_space(text, text + length);
    bool batch = start < text + length && *start == '[';
    bool too_large = length > EVECS_MAX_REQUEST;
    json_t *ids = find_ids(start, text + length, batch);
    json_error_t error;
    json_t *json = too_large ? NULL : evecs_json_read_text(text, length, &error);
    for (size_t i = 0; json && i < json_array_size(ids); i++)
        json_object_update(batch ? json_array_get(json, i) : json, json_array_get(ids, i));
    if (!json)
        refuse_each(exchange, ids, batch,
                    too_large
                        ? evecs__rpc_error(exchange, 413, RPC_INVALID_REQUEST, RPC_TOO_LARGE)
                        : evecs__rpc_error(exchange, 400, RPC_PARSE_ERROR,
                                           "The message is not JSON: %s (line %d, column %d).",
                                           error.text, error.line, error.column));
    json_decref(ids);
    return json;
}

void evecs__rpc_open(rpc_exchange *exchange, const char *message, size_t length) {
    size_t mark = length >= 3 && memcmp(message, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    const char *text = length ? message + mark : "";
    length -= mark;
    json_t *json = length > EVECS_MAX_REQUEST
                       ? NULL
                       : plain_load(text, length, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, NULL);
    if (!json) json = read_with_care(exchange, text, length);
    if (!json) return;
    if (!json_is_array(json)) {
        exchange->requests = json_pack("[o]", json);
    } else if (json_array_size(json) && json_array_size(json) <= MAX_BATCH) {
        exchange->requests = json;
        exchange->batch = true;
    } else {
        evecs__rpc_refuse(exchange, 400, "A batch holds 1 to 32 requests.");
        json_decref(json);
    }
}
