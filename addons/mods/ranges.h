// Ranges of versions: conditions that must all hold, as in ">=1.0 <2", with "||" between choices.
#pragma once

#include <stdbool.h>

bool evecs__range_is_valid(const char *range); // NULL is not
bool evecs__range_holds(const char *range, const char *version);
