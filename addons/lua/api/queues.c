// The functions of `evecs` for queued events.
#include "addons/lua/api/api.h"

static int send_event(lua_State *L) {
    lua_settop(L, 2);
    scratch memory;
    evecs__lua_scratch_open(L, &memory);
    evecs_value value = evecs__lua_value(&memory, 2, component_at(L, 1));
    ENGINE(L, evecs_send(script_of(L)->world, value.component, value.data) == EVECS_OK);
    return 0;
}

void evecs__lua_open_queues(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"send", send_event}, {"peek", evecs__lua_peek_queue}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
