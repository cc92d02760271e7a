// What the parts of the pattern compiler share.
#pragma once

#include "archetype/query/pattern.h"

typedef struct Parser {
    Store *store;
    bool for_listener;
    const char *text, *at;
    Term terms[EVECS_MAX_TERMS];
    const char *starts[EVECS_MAX_TERMS]; // of those
    Path paths[EVECS_MAX_PATHS + 1];
    ComponentId ids[EVECS_MAX_TERMS * (EVECS_MAX_ALTERNATIVES + EVECS_MAX_PATH)];
    Test tests[EVECS_MAX_TESTS];
    uint32_t term_count, path_count, id_count, test_count;
    char *words; // that the tests point into; it has room for all, so it never moves
} Parser;

bool evecs__read_terms(Parser *parser);                  // terms.c
bool evecs__check_lifecycle_terms(const Parser *parser); // lifecycle_terms.c

// parser.c

// Reports a fault at that point in the text, and returns false.
bool evecs__misread(const Parser *parser, const char *where, evecs_status status,
                    const char *format, ...) EVECS_PRINTF(4, 5);

// Reads what follows a component's "(", for the last term.
bool evecs__read_tests(Parser *parser, const Component *component, uint8_t group);

// Just past the closing quote, or NULL if there is none.
const char *evecs__end_of_quote(const char *quote);

static inline const char *skip_space(const char *at) { return at + strspn(at, " \t\r\n"); }

static inline bool accept(Parser *parser, char expected) {
    if (*parser->at != expected) return false;
    parser->at = skip_space(parser->at + 1);
    return true;
}
