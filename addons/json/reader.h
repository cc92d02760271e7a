// Walks the outer levels of a JSON file and hands each value in them to jansson, so that a large
// file is never in memory at once. After a failure, every call returns false or NULL.
#pragma once

#include "addons/json/codec.h"

typedef struct Origin {
    uint64_t line, column;
} Origin;

typedef struct Reader {
    Codec *job; // gets the failure
    FILE *file;
    char *buffer;
    bool borrowed;    // it is the caller's text, and there is no file
    size_t next, end; // in the buffer
    size_t lent;      // from `next` on, to jansson
    const char *path;
    bool is_file; // so it can be read again
    uint64_t file_limit, value_limit;
    uint64_t taken, value_start; // bytes
    bool ended;                  // a read has met the end of the file
    Origin at;                   // of the last character taken
    Origin value;                // where the last value or key began
} Reader;

// Close it even if this fails.
bool evecs__reader_open(Reader *in, Codec *job, const char *path, uint64_t file_limit,
                        uint64_t value_limit);
bool evecs__reader_open_text(Reader *in, Codec *job, const char *text, size_t size,
                             uint64_t text_limit, uint64_t value_limit);
void evecs__reader_close(Reader *in);

json_t *evecs__reader_value(Reader *in);

// Takes `bracket` if it comes next.
bool evecs__reader_enter(Reader *in, char bracket);

// Whether the array or object that was entered has an entry at `index`. If not, it is left.
bool evecs__reader_more(Reader *in, char closing_bracket, size_t index);

// Takes a string and its colon.
json_t *evecs__reader_key(Reader *in);

// Fails unless only white space is left.
bool evecs__reader_end(Reader *in);

// Puts the path, the line and the column in front of the job's failure, and returns false.
bool evecs__reader_blame(const Reader *in, Origin where);
