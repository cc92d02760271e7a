#include "scripts.h"

#include <lauxlib.h>
#include <stdio.h>
#include <stdlib.h>

static void print_to_log(const char *mod, const char *text, size_t length, void *user) {
    (void)mod;
    (void)user;
    note("%.*s", (int)length, text);
}

static char *source_text(const char *path) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = fopen(text_of("%s/%s", SOURCE, path), "rb");
    expect(file && getdelim(&text, &size, '\0', file) > 0 && fclose(file) == 0);
    return text;
}

// host.take_error(part, too_deep): the culprit of the oldest reported error, which must hold
// `part`.
static int take_error(lua_State *lua) {
    expect_error(lua_toboolean(lua, 2) ? EVECS_TOO_DEEP : EVECS_FAILED, luaL_checkstring(lua, 1));
    lua_pushstring(lua, error_culprit());
    return 1;
}

// host.read(path): a file of the source tree.
static int read_source(lua_State *lua) {
    char *text = source_text(luaL_checkstring(lua, 1));
    lua_pushstring(lua, text);
    free(text);
    return 1;
}

void enable_lua(const evecs_lua_desc *limits) {
    static const evecs_lua_function functions[] = {
        {"take_error", take_error}, {"read", read_source}, {0}};
    evecs_lua_desc desc = limits ? *limits : (evecs_lua_desc){0};
    desc.print = print_to_log;
    if (!desc.functions) desc.functions = functions;
    expect_ok(evecs_lua_enable(world, &desc));
}

void open_lua(const evecs_lua_desc *limits) {
    reopen();
    enable_lua(limits);
}

void put_lua(const char *name, const char *more, const char *source) {
    put_lua_version(name, "1.0.0", more, source);
}

void put_lua_version(const char *name, const char *version, const char *more, const char *source) {
    put(text_of("mods/%s/mod.json", name),
        text_of("{'name': '%s', 'version': '%s'%s%s}", name, version, more[0] ? ", " : "", more));
    put(text_of("mods/%s/init.lua", name), source);
}

evecs_status run_lua(const evecs_lua_desc *limits, const char *source) {
    put_lua("m", "", source);
    open_lua(limits);
    return load_mods();
}

void put_copy(const char *path, const char *original) {
    char *text = source_text(original);
    put_bytes(path, text, strlen(text));
    free(text);
}
