// For add-ons: the engine's threads, on any system. <evecs.h> leaves this out.
#pragma once

#include <evecs/base.h>

typedef struct evecs_thread evecs_thread;

// NULL if no thread can start, as on the web: the caller then does the work itself.
EVECS_API evecs_thread *evecs_thread_start(void (*run)(void *data), void *data);
EVECS_API void evecs_thread_join(evecs_thread *thread); // and frees it

// Its holder may lock it again.
typedef struct evecs_mutex evecs_mutex;

EVECS_API evecs_mutex *evecs_mutex_new(void);
EVECS_API void evecs_mutex_free(evecs_mutex *mutex);
EVECS_API void evecs_mutex_lock(evecs_mutex *mutex);
EVECS_API void evecs_mutex_unlock(evecs_mutex *mutex);

typedef struct evecs_condition evecs_condition;

EVECS_API evecs_condition *evecs_condition_new(void);
EVECS_API void evecs_condition_free(evecs_condition *condition);
// `mutex` is locked once. The wait may end for no reason.
EVECS_API void evecs_condition_wait(evecs_condition *condition, evecs_mutex *mutex);
EVECS_API void evecs_condition_wake(evecs_condition *condition); // all that wait

// May end early, for a signal.
EVECS_API void evecs_sleep(double seconds);
