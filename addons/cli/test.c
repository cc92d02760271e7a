// evecs test
#include "cli.h"

#include "addons/system/disk.h"

#include <evecs/containers.h>

#include <errno.h>
#include <evecs/lua.h>

typedef struct test_file {
    char *mod, *path; // stb_ds arrays
} test_file;

typedef struct test_run {
    const cli_options *options;
    cli_host hosts[2]; // the second for a restart
    test_file *files;
    const test_file *file; // that is running
    size_t passed, failed;
    bool unreadable;
} test_run;

static void find_files(const evecs_mod_listing *mod, void *user) {
    test_run *run = user;
    if (mod->state != EVECS_MOD_LOADED) return;
    char *folder = NULL;
    evecs_printf(&folder, "%s/tests", mod->folder);
    char **names = evecs__disk_names(folder, ".lua");
    if (errno && errno != ENOENT && errno != ENOTDIR) {
        evecs__cli_say("cannot read %s: %s", folder, strerror(errno));
        run->unreadable = true;
    }
    for (size_t i = 0; i < arrlenu(names); i++) {
        test_file file = {0};
        evecs_printf(&file.mod, "%s", mod->name);
        evecs_printf(&file.path, "tests/%s", names[i]);
        arrput(run->files, file);
        evecs_free(names[i]);
    }
    arrfree(names);
    arrfree(folder);
}

static evecs_world *open_world(void *user) {
    test_run *run = user;
    cli_host *host = &run->hosts[run->hosts[0].world != NULL];
    if (evecs__cli_open(host, run->options) == CLI_OK && host->failed) evecs__cli_close(host);
    if (host->world) evecs_mods_on_change(host->world, NULL, NULL); // a restart is no news
    return host->world;
}

static void close_world(evecs_world *world, void *user) {
    test_run *run = user;
    evecs__cli_close(&run->hosts[run->hosts[0].world != world]);
}

static void print_result(const char *name, const char *failure, void *user) {
    test_run *run = user;
    ++*(failure ? &run->failed : &run->passed);
    char *text = NULL, *causes = NULL;
    evecs_printf(&text, "%-7s %s/", failure ? "FAILED" : "ok", run->file->mod);
    evecs_print_safely(&text, run->file->path, false);
    if (name) evecs_printf(&text, ": ");
    if (name) evecs_print_safely(&text, name, false);
    puts(text);
    if (failure) evecs_print_safely(&causes, failure, true);
    for (const char *line = causes; line && *line; line += *line == '\n') {
        int length = (int)strcspn(line, "\n");
        printf("        %.*s\n", length, line);
        line += length;
    }
    fflush(stdout);
    arrfree(text);
    arrfree(causes);
}

static int run_files(test_run *run) {
    char *scratch = evecs__disk_make_scratch("test"), *save = NULL; // for t:restart
    if (!scratch) {
        const char *cause = strerror(errno);
        char *parent = evecs__disk_temporary();
        evecs__cli_say("cannot make a folder in %s: %s", parent, cause);
        evecs_free(parent);
        return CLI_FAILED;
    }
    evecs_printf(&save, "%s/world.json", scratch);
    for (run->file = run->files; run->file < arrend(run->files); run->file++)
        evecs_lua_test(&(evecs_lua_test_desc){run->file->mod, run->file->path, save, open_world,
                                              close_world, print_result, run});
    evecs__disk_remove(save);
    evecs__disk_remove(scratch);
    arrfree(save);
    evecs_free(scratch);
    if (run->passed || run->failed) printf("%zu passed, %zu failed\n", run->passed, run->failed);
    else
        evecs__cli_say("%s holds no tests; they are calls of evecs.test(name, run) in a mod's "
                       "tests/*.lua",
                       run->options->operand);
    return run->passed && !run->failed && !run->unreadable ? CLI_OK : CLI_FAILED;
}

int evecs__cli_test(const cli_options *options) {
    test_run run = {.options = options};
    int status = evecs__cli_open(&run.hosts[0], options);
    if (status != CLI_OK) return status;
    evecs_mods_list(run.hosts[0].world, find_files, &run);
    status = evecs__cli_close(&run.hosts[0]);
    if (status == CLI_OK) status = run_files(&run);
    else evecs__cli_say("no test was run, since the mods did not all load");
    for (size_t i = 0; i < arrlenu(run.files); i++) {
        arrfree(run.files[i].mod);
        arrfree(run.files[i].path);
    }
    arrfree(run.files);
    return status;
}
