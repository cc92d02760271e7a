// A library that a mod brings along.
#include <evecs.h>

EVECS_EXPORT const char *helper_name(void);
const char *helper_name(void) { return "helper"; }
