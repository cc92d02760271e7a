// The engine's threads and clock, on Windows and on POSIX.

// Asks for POSIX under -std=c11. It has to come before every system header.
#if !defined(_WIN32) && !defined(_DEFAULT_SOURCE)
#define _DEFAULT_SOURCE
#endif

#include "core/platform.h"

#include <evecs/containers.h>

enum { CRASH_STACK_BYTES = 1 << 16 }; // on which a host's handler runs after an overflow

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <process.h>

struct evecs_thread {
    HANDLE handle;
    void (*run)(void *data);
    void *data;
};

struct evecs_mutex {
    CRITICAL_SECTION section;
};

struct evecs_condition {
    CONDITION_VARIABLE variable;
};

static SRWLOCK process_lock = SRWLOCK_INIT;

uint64_t evecs_nanoseconds(void) {
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return (uint64_t)(count.QuadPart / rate.QuadPart * 1000000000 +
                      count.QuadPart % rate.QuadPart * 1000000000 / rate.QuadPart);
}

void evecs_sleep(double seconds) {
    if (seconds > 0) Sleep((DWORD)(seconds * 1e3) + 1);
}

uint32_t evecs__processors(void) {
    SYSTEM_INFO machine;
    GetSystemInfo(&machine);
    return machine.dwNumberOfProcessors;
}

static unsigned __stdcall enter_thread(void *argument) {
    const evecs_thread *thread = argument;
    SetThreadStackGuarantee(&(ULONG){CRASH_STACK_BYTES});
    thread->run(thread->data);
    return 0;
}

static bool launch_thread(evecs_thread *thread) {
    thread->handle = (HANDLE)_beginthreadex(NULL, 0, enter_thread, thread, 0, NULL);
    return thread->handle;
}

void evecs_thread_join(evecs_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    evecs_free(thread);
}

evecs_mutex *evecs_mutex_new(void) {
    evecs_mutex *mutex = evecs_zalloc(sizeof *mutex);
    InitializeCriticalSection(&mutex->section);
    return mutex;
}

void evecs_mutex_free(evecs_mutex *mutex) {
    DeleteCriticalSection(&mutex->section);
    evecs_free(mutex);
}

void evecs_mutex_lock(evecs_mutex *mutex) { EnterCriticalSection(&mutex->section); }
void evecs_mutex_unlock(evecs_mutex *mutex) { LeaveCriticalSection(&mutex->section); }
void evecs__lock_process(void) { AcquireSRWLockExclusive(&process_lock); }
void evecs__unlock_process(void) { ReleaseSRWLockExclusive(&process_lock); }

evecs_condition *evecs_condition_new(void) {
    evecs_condition *condition = evecs_zalloc(sizeof *condition);
    InitializeConditionVariable(&condition->variable);
    return condition;
}

void evecs_condition_free(evecs_condition *condition) { evecs_free(condition); }

void evecs_condition_wait(evecs_condition *condition, evecs_mutex *mutex) {
    SleepConditionVariableCS(&condition->variable, &mutex->section, INFINITE);
}

void evecs_condition_wake(evecs_condition *condition) {
    WakeAllConditionVariable(&condition->variable);
}

#else

#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

struct evecs_thread {
    pthread_t handle;
    void (*run)(void *data);
    void *data;
};

struct evecs_mutex {
    pthread_mutex_t mutex;
};

struct evecs_condition {
    pthread_cond_t variable;
};

static pthread_mutex_t process_lock = PTHREAD_MUTEX_INITIALIZER;

uint64_t evecs_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

void evecs_sleep(double seconds) {
    if (seconds <= 0) return;
    time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

uint32_t evecs__processors(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (uint32_t)count : 1;
}

#ifdef __EMSCRIPTEN__

static bool launch_thread(evecs_thread *thread) { return (void)thread, false; }

void evecs_thread_join(evecs_thread *thread) { evecs_free(thread); }

#else

static void *enter_thread(void *argument) {
    const evecs_thread *thread = argument;
    void *spare = evecs_zalloc(CRASH_STACK_BYTES);
    stack_t before;
    // A sanitizer brings its own.
    bool ours = !sigaltstack(NULL, &before) && before.ss_flags & SS_DISABLE &&
                !sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = CRASH_STACK_BYTES}, NULL);
    thread->run(thread->data);
    if (ours) sigaltstack(&(stack_t){.ss_flags = SS_DISABLE, .ss_size = CRASH_STACK_BYTES}, NULL);
    evecs_free(spare);
    return NULL;
}

static bool launch_thread(evecs_thread *thread) {
    return !pthread_create(&thread->handle, NULL, enter_thread, thread);
}

void evecs_thread_join(evecs_thread *thread) {
    pthread_join(thread->handle, NULL);
    evecs_free(thread);
}

#endif

evecs_mutex *evecs_mutex_new(void) {
    evecs_mutex *mutex = evecs_zalloc(sizeof *mutex);
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&mutex->mutex, &recursive);
    pthread_mutexattr_destroy(&recursive);
    return mutex;
}

void evecs_mutex_free(evecs_mutex *mutex) {
    pthread_mutex_destroy(&mutex->mutex);
    evecs_free(mutex);
}

void evecs_mutex_lock(evecs_mutex *mutex) { pthread_mutex_lock(&mutex->mutex); }
void evecs_mutex_unlock(evecs_mutex *mutex) { pthread_mutex_unlock(&mutex->mutex); }
void evecs__lock_process(void) { pthread_mutex_lock(&process_lock); }
void evecs__unlock_process(void) { pthread_mutex_unlock(&process_lock); }

evecs_condition *evecs_condition_new(void) {
    evecs_condition *condition = evecs_zalloc(sizeof *condition);
    pthread_cond_init(&condition->variable, NULL);
    return condition;
}

void evecs_condition_free(evecs_condition *condition) {
    pthread_cond_destroy(&condition->variable);
    evecs_free(condition);
}

void evecs_condition_wait(evecs_condition *condition, evecs_mutex *mutex) {
    pthread_cond_wait(&condition->variable, &mutex->mutex);
}

void evecs_condition_wake(evecs_condition *condition) {
    pthread_cond_broadcast(&condition->variable);
}

#endif

evecs_thread *evecs_thread_start(void (*run)(void *data), void *data) {
    evecs_thread *thread = evecs_zalloc(sizeof *thread);
    *thread = (evecs_thread){.run = run, .data = data};
    if (launch_thread(thread)) return thread;
    evecs_free(thread);
    return NULL;
}
