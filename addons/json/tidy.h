// Turns all valid JSON, and JSON as people type it, into JSON as jansson reads it, with every line
// where it was.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// A zero follows the text. Returns an stb_ds array. Faults are left in, for the parser to report.
// Only `typed` text may have comments and last commas.
char *evecs__json_tidy(const char *text, size_t size, bool typed);
