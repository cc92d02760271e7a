// Lua's string patterns. Its own matcher cannot be interrupted; this one pays for its work.
#pragma once

#include "addons/lua/stdlib/library.h"

enum { MOST_CAPTURES = 32 };

typedef struct capture {
    const char *start, *end; // a position has no end
} capture;

typedef struct matcher {
    scratch memory;
    const struct piece *pieces;
    const char *text, *end;
    bool anchored;
    size_t work;
    int capture_count;
    capture captures[MOST_CAPTURES];
} matcher;

// Takes the text and the pattern from the stack, and pushes a scratch's slot. Unless `may_anchor`,
// a leading ^ is an ordinary character.
void evecs__lua_matcher_open(lua_State *L, matcher *search, int text, int pattern, bool may_anchor);

// The first match at or after `from` that does not end at `not_ending`. Its start is NULL if none.
capture evecs__lua_search(matcher *search, const char *from, const char *not_ending);
