// evecs new
#include "cli.h"

#include "addons/system/disk.h"

#include "embedded.h"
#include <evecs/containers.h>

#include <errno.h>

typedef struct template_file {
    const char *name;
    const unsigned char *text; // where @NAME@ stands for the mod's name
} template_file;

static const template_file lua_files[] = {{"mod.json", embedded_mod_json},
                                          {"init.lua", embedded_init_lua},
                                          {"evecs.d.lua", embedded_evecs_d_lua},
                                          {".luarc.json", embedded_luarc_json},
                                          {"tests/greeting.lua", embedded_greeting_lua},
                                          {NULL, NULL}};

static const template_file c_files[] = {{"mod.json", embedded_mod_json},
                                        {"mod.c", embedded_mod_c},
                                        {"Makefile", embedded_Makefile},
                                        {"tests/greeting.lua", embedded_greeting_lua},
                                        {NULL, NULL}};

static void make_parents(char *path) {
    for (char *at = path + 1; *at; at++) {
        char slash = *at;
        if (!evecs__disk_is_slash(slash)) continue;
        *at = '\0';
        evecs__disk_make_folder(path);
        *at = slash;
    }
}

static bool write_file(const char *folder, const template_file *file, const char *name) {
    static const char mark[] = "@NAME@";
    char *path = NULL;
    evecs_printf(&path, "%s/%s", folder, file->name);
    make_parents(path);
    FILE *out = evecs__disk_open(path, TO_CREATE);
    bool written = out;
    if (out) {
        const char *rest = (const char *)file->text;
        for (const char *at; (at = strstr(rest, mark)); rest = at + strlen(mark))
            fprintf(out, "%.*s%s", (int)(at - rest), rest, name);
        fputs(rest, out);
        written = !ferror(out);
        written &= fclose(out) == 0;
    }
    if (!written) evecs__cli_say("cannot write %s: %s", path, strerror(errno));
    arrfree(path);
    return written;
}

// Only the last folder of the path must be new.
static bool make_folder(char *path) {
    make_parents(path);
    if (evecs__disk_make_folder(path)) return true;
    evecs__cli_say("cannot make %s: %s", path, strerror(errno));
    return false;
}

static int write_mod(char *folder, const char *name, const char *parent, bool native) {
    if (evecs_mods_check_name(name) != EVECS_OK) {
        evecs__cli_say("\"%s\" cannot name a mod: use 1 to %d letters, digits, _ and -, other than "
                       "\"host\"",
                       name, EVECS_MAX_MOD_NAME);
        return CLI_WRONG_CALL;
    }
    if (!make_folder(folder)) return CLI_WRONG_CALL;
    for (const template_file *file = native ? c_files : lua_files; file->name; file++)
        if (!write_file(folder, file, name)) return CLI_FAILED;

    evecs__cli_say("wrote %s/%s; next:", folder, native ? "mod.c" : "init.lua");
    if (native) evecs__cli_say("  make -C %s", folder);
    evecs__cli_say("  evecs test %s", parent ? parent : folder);
    evecs__cli_say("  evecs run %s --watch", parent ? parent : folder);
    return CLI_OK;
}

int evecs__cli_new(const cli_options *options) {
    char *name = evecs__disk_name(options->operand), *above = evecs__disk_parent(options->operand);
    const char *parent = strcmp(above, ".") == 0 ? NULL : above;
    char *folder = NULL;
    if (parent) evecs_printf(&folder, "%s/", parent);
    evecs_printf(&folder, "%s", name);
    int status = write_mod(folder, name, parent, options->native);
    arrfree(folder);
    evecs_free(name);
    evecs_free(above);
    return status;
}
