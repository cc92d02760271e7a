#define _GNU_SOURCE
#include "addons/system/locale.h"

#include <locale.h>
#include <pthread.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

static locale_t plain_locale;

static void make_plain_locale(void) { plain_locale = newlocale(LC_ALL_MASK, "C", 0); }

thread_locale *evecs__plain_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_plain_locale);
    return (thread_locale *)plain_locale;
}

thread_locale *evecs__use_locale(thread_locale *locale) {
    return (thread_locale *)uselocale((locale_t)locale);
}
