// For bindings whose callbacks take components as typed parameters. Include <evecs.h> rather than
// this file.
#pragma once

#include <evecs/queries.h>

typedef struct evecs_parameter {
    evecs_id component;
    bool optional; // it can be given nothing
    bool writes;

    // What evecs_match_parameters finds.
    bool on_subject;
    uint8_t term;
} evecs_parameter;

typedef struct evecs_signature {
    const char *name; // of the rule, or NULL
    const char *match;
    evecs_parameter *parameters;
    size_t count;
    bool listener;
    bool after_edits; // an effect or a monitor
    bool parallel;
} evecs_signature;

// Gives each parameter the next term that has its component as a field. Other terms need none, but
// a component that several terms have needs a parameter for each, or for none. A parameter that has
// no term, or that asks for what its term cannot give, is an error that names both.
EVECS_API evecs_status evecs_match_parameters(evecs_world *world, const evecs_signature *signature);
