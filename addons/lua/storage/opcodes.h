// What a count hook cannot learn from Lua's API: which table and key the next instruction assigns.
// This is the one file that knows Lua's private structs, as far as they are read. They are the
// same in every release of 5.4.
#pragma once

#include <lua.h>
#include <stdbool.h>
#include <stdint.h>

_Static_assert(LUA_VERSION_NUM == 504, "compare these with lstate.h, lobject.h and lopcodes.h");

typedef struct call_info {
    void *function, *top, *previous, *next;
    const uint32_t *saved_pc; // past the instruction that is about to run
} call_info;

typedef struct short_string {
    void *next;
    unsigned char type, marked, extra, length;
    unsigned hash;
    void *chain;
    char text[];
} short_string;

typedef struct tagged_value {
    union {
        const short_string *string;
        lua_Integer integer;
        lua_Number number;
    };
    unsigned char type;
} tagged_value;

typedef struct prototype {
    void *next;
    unsigned char type, marked, parameters, is_vararg, registers;
    int sizes[7], first_line, last_line;
    const tagged_value *constants;
} prototype;

typedef struct closure {
    void *next;
    unsigned char type, marked, upvalues;
    void *gray;
    const prototype *code;
} closure;

// Pushes the table and the key, among other things, if it is such an instruction.
static inline bool push_assigned(lua_State *L, lua_Debug *call) {
    enum { SETTABUP = 15, SETTABLE, SETI, SETFIELD };
    uint32_t instruction = ((const call_info *)call->i_ci)->saved_pc[-1];
    int opcode = instruction & 0x7f, a = instruction >> 7 & 0xff, b = instruction >> 16 & 0xff;
    if (opcode < SETTABUP || opcode > SETFIELD) return false;
    lua_getinfo(L, "f", call);
    const closure *running = lua_topointer(L, -1);
    if (opcode == SETTABUP) lua_getupvalue(L, -1, a + 1);
    else lua_getlocal(L, call, a + 1);
    if (opcode == SETTABLE) lua_getlocal(L, call, b + 1);
    else if (opcode == SETI) lua_pushinteger(L, b);
    else {
        const short_string *key = running->code->constants[b].string;
        lua_pushlstring(L, key->text, key->length);
    }
    return true;
}
