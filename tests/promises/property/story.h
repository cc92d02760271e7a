// The history that is being played, as text for whoever has to understand a failure.
#pragma once

#include <evecs.h>

#ifdef _WIN32
#define tell tell_story // <io.h> has one
#endif

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

extern bool telling;         // whether `tell` prints
extern char whereabouts[64]; // which starts the message of a failure

void tell(const char *format, ...) EVECS_PRINTF(1, 2);

// Prints the message and ends the process.
void fail(const char *format, ...) EVECS_PRINTF(1, 2) __attribute__((noreturn));

#define require(truth, ...) ((truth) ? (void)0 : fail(__VA_ARGS__))

// Fails with the first line in which the two differ.
void require_same_text(const char *left, const char *right, const char *promise);
