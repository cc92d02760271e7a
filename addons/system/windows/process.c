#include "addons/system/process.h"
#include "addons/system/disk.h"
#include "addons/system/windows/wide.h"

#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <signal.h>

static UINT code_page_before; // the console is the shell's too

static void restore_console(void) { SetConsoleOutputCP(code_page_before); }

char **evecs__process_begin(char **arguments) {
    code_page_before = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8)) atexit(restore_console);
    for (int stream = 0; stream <= 2; stream++) _setmode(stream, _O_BINARY);
    // There is no buffering by lines.
    setvbuf(stdout, NULL, _IONBF, 0);
    setvbuf(stderr, NULL, _IONBF, 0);

    // Those that main got have lost whatever the system's code page lacks.
    int count;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    if (!wide) return arguments;
    char **exact = evecs_zalloc((size_t)(count + 1) * sizeof *exact);
    for (int i = 0; i < count; i++) exact[i] = narrowed(wide[i]);
    LocalFree(wide);
    return exact;
}

bool evecs__process_shows_colour(void) {
    HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode;
    return GetConsoleMode(console, &mode) &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

FILE *evecs__process_take_output(void) {
    int descriptor = _dup(_fileno(stdout));
    if (descriptor < 0 || _dup2(_fileno(stderr), _fileno(stdout))) return NULL;
    SetHandleInformation((HANDLE)_get_osfhandle(descriptor), HANDLE_FLAG_INHERIT, 0);
    return _fdopen(descriptor, "wb");
}

size_t evecs__process_read_input(char *bytes, size_t size) {
    int count = _read(_fileno(stdin), bytes, (unsigned)size);
    return count > 0 ? (size_t)count : 0;
}

bool evecs__process_has_input(void) {
    DWORD count;
    return PeekNamedPipe(GetStdHandle(STD_INPUT_HANDLE), NULL, 0, NULL, &count, NULL) && count;
}

static LONG stops;

// Runs on a thread of its own. When the console closes, the process ends as soon as this returns.
static BOOL WINAPI on_stop(DWORD event) {
    bool first = InterlockedIncrement(&stops) == 1;
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
    return first;
}

void evecs__process_catch_stops(void) { SetConsoleCtrlHandler(on_stop, TRUE); }

bool evecs__process_should_stop(void) { return InterlockedOr(&stops, 0); }

static void (*say_last_words)(const char *cause);

// A parallel system crashes on several threads at once. The first one ends the process.
static void report_crash(const char *cause) {
    static LONG reporter;
    LONG self = (LONG)GetCurrentThreadId(), first = InterlockedCompareExchange(&reporter, self, 0);
    if (!first) say_last_words(cause);
    else if (first != self) Sleep(INFINITE);
}

static LONG WINAPI on_exception(EXCEPTION_POINTERS *exception) {
    switch (exception->ExceptionRecord->ExceptionCode) {
    case EXCEPTION_ACCESS_VIOLATION: report_crash("an access violation"); break;
    case EXCEPTION_STACK_OVERFLOW: report_crash("a stack overflow"); break;
    case EXCEPTION_INT_DIVIDE_BY_ZERO: report_crash("a division by zero"); break;
    case EXCEPTION_ILLEGAL_INSTRUCTION: report_crash("an illegal instruction"); break;
    default: report_crash("an unhandled exception");
    }
    return IsDebuggerPresent() ? EXCEPTION_CONTINUE_SEARCH : EXCEPTION_EXECUTE_HANDLER;
}

static void on_abort(int number) {
    (void)number;
    report_crash("SIGABRT");
}

void evecs__process_catch_crashes(void (*last_words)(const char *cause)) {
    say_last_words = last_words;
    SetThreadStackGuarantee(&(ULONG){1 << 16}); // for when the usual stack has overflowed
    SetUnhandledExceptionFilter(on_exception);
    signal(SIGABRT, on_abort);
}

void evecs__process_write_error(const char *text) {
    WriteFile(GetStdHandle(STD_ERROR_HANDLE), text, (DWORD)strlen(text), &(DWORD){0}, NULL);
}

void evecs__process_read_start(const char *path, char *bytes, size_t size) {
    memset(bytes, 0, size);
    FILE *file = evecs__disk_open(path, TO_READ);
    if (!file) return;
    fread(bytes, 1, size, file);
    fclose(file);
}
