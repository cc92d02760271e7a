#define _GNU_SOURCE
#include "addons/system/browser.h"

#include <errno.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
#define OPENER "open"
#define HAS_DESKTOP "true"
extern char **environ;
#else
#define OPENER "xdg-open"
// Without one, it would start a text browser that nobody sees.
#define HAS_DESKTOP "test -n \"$DISPLAY$WAYLAND_DISPLAY$BROWSER\""
#endif

// The shell leaves at once, so that the game has no child to wait for. The browser gets a group of
// its own, which the game's Ctrl-C does not reach, and none of the game's streams.
bool evecs__browser_open(const char *address) {
    char script[] = "exec >/dev/null 2>&1; " HAS_DESKTOP " && command -v " OPENER
                    " || exit; " OPENER " \"$0\" &";
    char *const arguments[] = {"sh", "-c", script, (char *)address, NULL};
    posix_spawnattr_t apart;
    posix_spawnattr_init(&apart);
    posix_spawnattr_setflags(&apart, POSIX_SPAWN_SETPGROUP);
    pid_t shell;
    int failure = posix_spawn(&shell, "/bin/sh", NULL, &apart, arguments, environ), status = 0;
    posix_spawnattr_destroy(&apart);
    while (!failure && waitpid(shell, &status, 0) < 0 && errno == EINTR) continue;
    errno = failure ? failure : status ? ENOENT : 0;
    return !errno;
}
