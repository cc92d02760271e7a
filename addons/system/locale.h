// Lua and jansson read and write numbers by the thread's locale, so both run in the "C" one.
#pragma once

#include <evecs/base.h>

typedef struct thread_locale thread_locale;

EVECS_API thread_locale *evecs__plain_locale(void);

// For the calling thread. Returns the one that it had.
EVECS_API thread_locale *evecs__use_locale(thread_locale *locale);
