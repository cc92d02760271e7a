// Windows has no locale to hand to a thread, only names to set. So a thread_locale is a name that
// is kept for good, and a thread that is in the "C" locale already is left alone.
#include "addons/system/locale.h"
#include "addons/system/windows/wide.h"

#include <locale.h>

struct thread_locale {
    struct thread_locale *next;
    int scope; // the thread's own, or the process's
    char name[];
};

static char plain_mark;

thread_locale *evecs__plain_locale(void) { return (thread_locale *)&plain_mark; }

// Asking for the name takes many times as long.
static bool is_plain_now(void) {
    return !___lc_codepage_func() && *localeconv()->decimal_point == '.' && strcoll("a", "B") > 0;
}

// Outlives any allocator that a host may set.
static thread_locale *named_locale(const char *name, int scope) {
    static SRWLOCK lock = SRWLOCK_INIT;
    static thread_locale *known;
    AcquireSRWLockExclusive(&lock);
    thread_locale *found = known;
    while (found && (found->scope != scope || strcmp(found->name, name) != 0)) found = found->next;
    if (!found) {
        found =
            HeapAlloc(GetProcessHeap(), HEAP_GENERATE_EXCEPTIONS, sizeof *found + strlen(name) + 1);
        *found = (thread_locale){known, scope};
        memcpy(found->name, name, strlen(name) + 1);
        known = found;
    }
    ReleaseSRWLockExclusive(&lock);
    return found;
}

thread_locale *evecs__use_locale(thread_locale *locale) {
    thread_locale *plain = evecs__plain_locale();
    thread_locale *before =
        is_plain_now() ? plain : named_locale(setlocale(LC_ALL, NULL), _configthreadlocale(0));
    if (locale == before) return before;
    _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
    setlocale(LC_ALL, locale == plain ? "C" : locale->name);
    if (locale != plain) _configthreadlocale(locale->scope);
    return before;
}
