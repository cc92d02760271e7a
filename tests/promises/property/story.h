// The history that is being played, as text for whoever has to understand a failure.
#pragma once

#include <evecs.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

extern bool telling; // whether `tell` prints

void tell(const char *format, ...) EVECS_PRINTF(1, 2);

// Prints the message and ends the process.
void fail(const char *format, ...) EVECS_PRINTF(1, 2) __attribute__((noreturn));

#define require(truth, ...) ((truth) ? (void)0 : fail(__VA_ARGS__))
