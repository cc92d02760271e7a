// Whatever happens to a save, the file holds the old world or the new one.
#include "support.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void die(int signal_number) {
    (void)signal_number;
    raise(SIGKILL);
}

// Saves in a child process that cannot write past `bytes`, and gives its wait status.
static int save_with_room(rlim_t bytes, void (*when_full)(int)) {
    pid_t child = fork();
    if (!child) {
        signal(SIGXFSZ, when_full);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes});
        _exit((int)evecs_save(world, "world.json"));
    }
    int status;
    expect_eq(waitpid(child, &status, 0), child);
    return status;
}

static const char *save_then_grow(void) {
    with_name(SPAWN(), "first");
    const char *old = saved();
    expect_ok(evecs_spawn_many(world, 1000, &(evecs_value){HEALTH, NULL}, 1, NULL));
    return old;
}

JSON_TEST(replacing, a_process_killed_during_a_save_leaves_the_previous_one_whole) {
    const char *old = save_then_grow();
    expect_ok(evecs_save(world, "new.json"));
    size_t size = strlen(file_text("new.json"));
    const size_t moments[] = {0, 100, size / 2, size - 1};
    for (size_t i = 0; i < COUNT(moments); i++) {
        int status = save_with_room(moments[i], die);
        expect(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
        expect_text(file_text("world.json"), old);
    }
    expect_ok(evecs_load(world, "world.json"));
    expect_text(saved(), old);
    expect(access("world.json.saving", F_OK));
}

JSON_TEST(replacing, a_full_disk_fails_the_save_and_leaves_nothing) {
    const char *old = save_then_grow();
    expect_ok(evecs_save(world, "new.json"));
    const size_t rooms[] = {100, strlen(file_text("new.json")) - 1};
    for (size_t i = 0; i < COUNT(rooms); i++) {
        int status = save_with_room(rooms[i], SIG_IGN);
        expect(WIFEXITED(status) && WEXITSTATUS(status) == EVECS_IO);
        expect_text(file_text("world.json"), old);
        expect(access("world.json.saving", F_OK));
    }
}

JSON_TEST(replacing, two_saves_never_share_a_file) {
    const char *old = save_then_grow();
    write_json("world.json.saving", "half");
    int other = open("world.json.saving", O_WRONLY);
    expect(!flock(other, LOCK_EX));
    expect_refused(evecs_save(world, "world.json"), EVECS_IO, "another save");
    expect_text(file_text("world.json"), old);
    expect_text(file_text("world.json.saving"), "half");
    close(other);
}

JSON_TEST(replacing, keeps_permissions_and_symbolic_links) {
    const char *old = save_then_grow();
    expect(!chmod("world.json", 0640) && !symlink("world.json", "latest"));
    expect_ok(evecs_save(world, "latest"));
    struct stat about;
    expect(!lstat("latest", &about) && S_ISLNK(about.st_mode));
    expect(!stat("world.json", &about) && (size_t)about.st_size > strlen(old));
    expect_eq(about.st_mode & 0777, 0640);
}

JSON_TEST(replacing, needs_a_regular_file_in_a_folder_that_exists) {
    expect(!mkfifo("pipe", 0600));
    expect_refused(evecs_save(world, "pipe"), EVECS_IO, "not a regular file");
    expect_refused(evecs_save(world, "."), EVECS_IO, "not a regular file");
    expect_refused(evecs_save(world, NULL), EVECS_IO);
    expect_refused(evecs_save(world, "absent/a.json"), EVECS_IO, "absent/a.json: No such file");
}
