// The keys at the top of a save, in the order in which they are written.
#pragma once

typedef enum Section {
    FORMAT,
    TICK,
    MODS,
    SETUPS,
    SHAPES,
    ENTITIES,
    FREE,
    EVENTS,
    READERS,
    SEEN,
    SECTION_COUNT // also stands for an add-on's
} Section;

static const char *const section_keys[SECTION_COUNT] = {"evecs_save", "tick",     "mods", "setups",
                                                        "shapes",     "entities", "free", "events",
                                                        "readers",    "seen"};

// Among the shapes, while data of format 1 is kept.
#define FORMAT_1_KEY "@format_1"
