// Turns JSON as people type it into JSON as jansson reads it, with every line where it was.
#pragma once

#include <stddef.h>

// A zero follows the text. Returns an stb_ds array. Faults are left in, for the parser to report.
char *evecs__json_tidy(const char *text, size_t size);
