#include "addons/json/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

bool evecs__reader_blame(const Reader *in, Place where) {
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
    evecs__json_fail(in->job, EVECS_SYNTAX, "%s",
                     in->last == EOF ? "the file ends too soon" : cause);
    return evecs__reader_blame(in, (Place){in->at.line, in->at.column ? in->at.column : 1});
}

static int take(Reader *in) {
    if (in->job->status) return EOF;
    int byte = in->last = getc_unlocked(in->file);
    if (byte == EOF) {
        if (ferror(in->file)) fail_to_read(in);
        return EOF;
    }
    if (++in->taken > in->file_limit) {
        fail_as_too_large(in);
        return EOF;
    }
    in->before = in->at;
    if (byte == '\n') in->at = (Place){in->at.line + 1, 0};
    else in->at.column += (byte & 0xc0) != 0x80;
    return byte;
}

static void put_back(Reader *in) {
    if (in->job->status || in->last == EOF) return;
    ungetc(in->last, in->file);
    in->taken--;
    in->at = in->before;
}

static int take_past_space(Reader *in) {
    int byte;
    do byte = take(in);
    while (byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t');
    return byte;
}

static bool skip_byte_order_mark(Reader *in) {
    int first = take(in);
    if (first == 0xef && take(in) == 0xbb && take(in) == 0xbf) in->at.column = 0;
    else if (first >= 0x80 || !first) fail_here(in, "this is not JSON in UTF-8");
    else put_back(in);
    return !in->job->status;
}

bool evecs__reader_open(Reader *in, Codec *job, const char *path, uint64_t file_limit,
                        uint64_t value_limit) {
    *in = (Reader){.job = job,
                   .path = path ? path : "",
                   .file_limit = file_limit,
                   .value_limit = value_limit,
                   .at = {1, 0}};
    in->file = fopen(in->path, "rbe");
    struct stat about;
    if (!in->file || fstat(fileno(in->file), &about)) return fail_to_read(in);
    if (S_ISREG(about.st_mode) && (uint64_t)about.st_size > file_limit)
        return fail_as_too_large(in);
    return skip_byte_order_mark(in);
}

void evecs__reader_close(Reader *in) {
    if (in->file) fclose(in->file);
}

// One byte at a time, so that jansson takes at most one that is past its value.
static size_t feed(void *buffer, size_t capacity, void *user) {
    (void)capacity;
    Reader *in = user;
    if (in->taken - in->value_start >= in->value_limit) {
        evecs__json_fail(in->job, EVECS_LIMIT, "this entry is larger than %" PRIu64 " bytes",
                         in->value_limit);
        return evecs__reader_blame(in, in->value);
    }
    int byte = take(in);
    *(char *)buffer = (char)byte;
    return byte != EOF;
}

json_t *evecs__reader_value(Reader *in) {
    take_past_space(in);
    in->value = in->at;
    put_back(in);
    if (in->job->status) return NULL;
    in->value_start = in->taken;
    json_error_t error;
    size_t flags = JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES;
    json_t *json = json_load_callback(feed, in, flags, &error);
    if (in->taken - in->value_start > (uint64_t)error.position) put_back(in);
    if (!json) {
        bool has_nul = json_error_code(&error) == json_error_null_character;
        fail_here(in, has_nul ? "a string cannot hold \\u0000" : error.text);
    }
    if (!in->job->status) return json;
    json_decref(json);
    return NULL;
}

bool evecs__reader_enter(Reader *in, char bracket) {
    if (take_past_space(in) == bracket) return true;
    put_back(in);
    return false;
}

bool evecs__reader_more(Reader *in, char closing_bracket, size_t index) {
    int byte = take_past_space(in);
    if (byte == closing_bracket) return false;
    if (!index) put_back(in);
    else if (byte != ',')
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

json_t *evecs_json_read_file(evecs_world *world, const char *path, size_t limit) {
    Codec job = {.world = world};
    Reader in;
    evecs__reader_open(&in, &job, path, limit, UINT64_MAX);
    json_t *json = evecs__reader_value(&in);
    evecs__reader_end(&in);
    evecs__reader_close(&in);
    if (!evecs__json_finish(&job)) return json;
    json_decref(json);
    return NULL;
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
    bool found = evecs__reader_open(&in, &job, path, EVECS_MAX_SAVE, UINT64_MAX);
    for (; found && *keys; keys++) found = seek_key(&in, *keys);
    evecs__reader_close(&in);
    arrfree(job.message);
    return found ? (size_t)in.value.line : 0;
}
