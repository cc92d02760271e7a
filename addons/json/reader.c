#include "addons/json/reader.h"

#include "addons/common/plain_json.h"
#include "addons/json/tidy.h"
#include "addons/system/disk.h"
#include <errno.h>
#include <inttypes.h>

enum { BUFFER_SIZE = 64 << 10 };

bool evecs__reader_blame(const Reader *in, Origin where) {
    return evecs__json_within(in->job, "%s:%" PRIu64 ":%" PRIu64, in->path, where.line,
                              where.column);
}

static bool fail_to_read(const Reader *in) {
    evecs__json_fail(in->job, EVECS_IO, "%s", strerror(errno));
    return evecs__json_within(in->job, "cannot read %s", in->path);
}

static bool fail_as_too_large(const Reader *in) {
    evecs__json_fail(in->job, EVECS_LIMIT, "the file is larger than %" PRIu64 " bytes",
                     in->file_limit);
    return evecs__json_within(in->job, "%s", in->path);
}

static bool fail_here(const Reader *in, const char *cause) {
    if (in->job->status) return false;
    evecs__json_fail(in->job, EVECS_SYNTAX, "%s", in->ended ? "the file ends too soon" : cause);
    return evecs__reader_blame(in, (Origin){in->at.line, in->at.column ? in->at.column : 1});
}

// The next byte, which stays where it is.
static int peek(Reader *in) {
    while (in->next == in->end && !in->ended && !in->job->status) {
        ptrdiff_t count = in->file ? evecs__disk_read_some(in->file, in->buffer, BUFFER_SIZE) : 0;
        if (count < 0 && errno != EINTR) fail_to_read(in);
        in->ended = !count;
        in->next = 0;
        in->end = count > 0 ? (size_t)count : 0;
        if (in->taken + in->end > in->file_limit) fail_as_too_large(in);
    }
    return in->ended || in->job->status ? EOF : (unsigned char)in->buffer[in->next];
}

static void advance(Reader *in, size_t count) {
    const char *at = in->buffer + in->next, *end = at + count;
    for (const char *line_end; (line_end = memchr(at, '\n', (size_t)(end - at))); at = line_end + 1)
        in->at = (Origin){in->at.line + 1, 0};
    uint64_t characters = 0;
    for (; at < end; at++) characters += (*at & 0xc0) != 0x80;
    in->at.column += characters;
    in->next += count;
    in->taken += count;
}

static int take(Reader *in) {
    int byte = peek(in);
    if (byte != EOF) advance(in, 1);
    return byte;
}

static int peek_past_space(Reader *in) {
    int byte;
    while ((byte = peek(in)) == ' ' || byte == '\n' || byte == '\r' || byte == '\t') advance(in, 1);
    return byte;
}

static int take_past_space(Reader *in) { return peek_past_space(in), take(in); }

static bool skip_byte_order_mark(Reader *in) {
    int first = peek(in);
    if (first < 0x80 && first) return !in->job->status;
    const char *mark = "\xef\xbb\xbf";
    while (*mark && take(in) == (unsigned char)*mark) mark++;
    if (!*mark) in->at.column = 0;
    else fail_here(in, "this is not JSON in UTF-8");
    return !in->job->status;
}

bool evecs__reader_open(Reader *in, Codec *job, const char *path, uint64_t file_limit,
                        uint64_t value_limit) {
    *in = (Reader){.job = job,
                   .path = path ? path : "",
                   .file_limit = file_limit,
                   .value_limit = value_limit,
                   .at = {1, 0}};
    in->buffer = evecs_realloc(NULL, BUFFER_SIZE);
    file_facts facts = evecs__disk_facts(in->path);
    in->file = evecs__disk_open(in->path, TO_READ);
    if (!in->file) return fail_to_read(in);
    in->is_file = facts.kind == PLAIN_FILE;
    if (in->is_file && facts.size > file_limit) return fail_as_too_large(in);
    return skip_byte_order_mark(in);
}

bool evecs__reader_open_text(Reader *in, Codec *job, const char *text, size_t size,
                             uint64_t text_limit, uint64_t value_limit) {
    *in = (Reader){.job = job,
                   .buffer = (char *)(text ? text : ""),
                   .borrowed = true,
                   .end = text ? size : 0,
                   .path = "the buffer",
                   .is_file = true,
                   .file_limit = text_limit,
                   .value_limit = value_limit,
                   .at = {1, 0}};
    return size > text_limit ? fail_as_too_large(in) : skip_byte_order_mark(in);
}

void evecs__reader_close(Reader *in) {
    if (in->file) fclose(in->file);
    if (!in->borrowed) evecs_free(in->buffer);
}

// When jansson asks for more, it has used all that it was lent.
static size_t feed(void *buffer, size_t capacity, void *user) {
    Reader *in = user;
    advance(in, in->lent);
    in->lent = 0;
    uint64_t room = in->value_limit - (in->taken - in->value_start);
    if (!room) {
        evecs__json_fail(in->job, EVECS_LIMIT, "this entry is larger than %" PRIu64 " bytes",
                         in->value_limit);
        return evecs__reader_blame(in, in->value);
    }
    if (peek(in) == EOF) return 0;
    in->lent = in->end - in->next < capacity ? in->end - in->next : capacity;
    if (in->lent > room) in->lent = (size_t)room;
    memcpy(buffer, in->buffer + in->next, in->lent);
    return in->lent;
}

json_t *evecs__reader_value(Reader *in) {
    peek_past_space(in);
    in->value = (Origin){in->at.line, in->at.column + 1};
    if (in->job->status) return NULL;
    in->value_start = in->taken;
    json_error_t error;
    size_t flags = JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES;
    json_t *json = plain_load_from(feed, in, flags, &error);
    // Its count is an int, which may have wrapped around.
    uint32_t used = (uint32_t)error.position - (uint32_t)(in->taken - in->value_start);
    if (used <= in->lent) advance(in, used);
    in->lent = 0;
    if (!json) {
        bool has_nul = json_error_code(&error) == json_error_null_character;
        fail_here(in, has_nul ? "a string cannot hold \\u0000" : error.text);
    }
    if (!in->job->status) return json;
    json_decref(json);
    return NULL;
}

bool evecs__reader_enter(Reader *in, char bracket) {
    return peek_past_space(in) == bracket && take(in);
}

bool evecs__reader_more(Reader *in, char closing_bracket, size_t index) {
    if (evecs__reader_enter(in, closing_bracket)) return false;
    if (index && take(in) != ',')
        fail_here(in, closing_bracket == ']' ? "',' or ']' expected" : "',' or '}' expected");
    return !in->job->status;
}

json_t *evecs__reader_key(Reader *in) {
    json_t *key = evecs__reader_value(in);
    if (json_is_string(key) && take_past_space(in) == ':') return key;
    fail_here(in, "a key and ':' expected");
    json_decref(key);
    return NULL;
}

bool evecs__reader_end(Reader *in) {
    if (take_past_space(in) != EOF) fail_here(in, "end of file expected");
    return !in->job->status;
}

// Reads the rest of the file, and goes on from a tidy copy of it.
static bool tidy_up(Reader *in) {
    char *text = NULL;
    for (; peek(in) != EOF; in->next = in->end) {
        size_t count = in->end - in->next;
        memcpy(arraddnptr(text, count), in->buffer + in->next, count);
        in->taken += count;
    }
    arrput(text, '\0');
    char *tidy = evecs__json_tidy(text, arrlenu(text) - 1, true);
    evecs__reader_close(in);
    *in = (Reader){.job = in->job,
                   .buffer = evecs_zalloc(arrlenu(tidy) + 1),
                   .end = arrlenu(tidy),
                   .path = in->path,
                   .file_limit = UINT64_MAX,
                   .value_limit = in->value_limit,
                   .at = in->at};
    if (tidy) memcpy(in->buffer, tidy, in->end);
    arrfree(tidy);
    arrfree(text);
    return !in->job->status;
}

static json_t *read_file(evecs_world *world, const char *path, size_t limit, bool typed) {
    Codec job = {.world = world};
    Reader in;
    if (evecs__reader_open(&in, &job, path, limit, UINT64_MAX) && typed) tidy_up(&in);
    json_t *json = evecs__reader_value(&in);
    evecs__reader_end(&in);
    evecs__reader_close(&in);
    if (!evecs__json_finish(&job)) return json;
    json_decref(json);
    return NULL;
}

json_t *evecs_json_read_file(evecs_world *world, const char *path, size_t limit) {
    return read_file(world, path, limit, false);
}

json_t *evecs_json_read_config(evecs_world *world, const char *path, size_t limit) {
    return read_file(world, path, limit, true);
}

static bool seek_key(Reader *in, const char *wanted) {
    if (!evecs__reader_enter(in, '{')) return false;
    for (size_t i = 0; evecs__reader_more(in, '}', i); i++) {
        json_t *key = evecs__reader_key(in);
        bool found = key && !strcmp(json_string_value(key), wanted);
        json_decref(key);
        if (found) return true;
        json_decref(evecs__reader_value(in));
    }
    return false;
}

size_t evecs_json_line_of(const char *path, const char *const *keys) {
    Codec job = {0};
    Reader in;
    bool found = evecs__reader_open(&in, &job, path, EVECS_MAX_SAVE, UINT64_MAX) && tidy_up(&in);
    for (; found && *keys; keys++) found = seek_key(&in, *keys);
    evecs__reader_close(&in);
    arrfree(job.message);
    return found ? (size_t)in.value.line : 0;
}
