// The peer for single calls: the least that a binding can do to take and give the same Lua values
// over the same engine calls. It has no limits, trusts its script, and lets stale handles dangle.
// It knows the host's components whose members are i32 or other such components.
#include "bench/mods/scripts.h"

#include <cstring>
#include <deque>
#include <evecs/lua.h>

namespace bench {
namespace {

// Lua interns short strings, so a name is the address of its string.
using Name = const void *;

// A handle is light userdata: an address, with a component's id in the bits above it.
constexpr int address_bits = 48;
constexpr evecs_id context = 0, scalar = 0; // in place of a component
constexpr size_t most_components = 64, most_members = 2, most_bytes = 16, name_slots = 256;

struct Member {
    Name name;
    const char *text;
    size_t offset;
    evecs_id component;
};

struct Layout {
    Member members[most_members];
    size_t count, size;

    const Member &operator[](Name name) const { return members[name != members[0].name]; }
};

struct Callback {
    lua_State *lua;
    int function;
    size_t count; // of fields
    evecs_id components[EVECS_MAX_TERMS];
};

struct Binding {
    struct Slot {
        Name name;
        evecs_id component;
    };

    Slot &slot(Name name) {
        size_t at = uintptr_t(name) / 16;
        while (slots[at % name_slots].name != name && slots[at % name_slots].name) at++;
        return slots[at % name_slots];
    }

    evecs_world *world;
    Slot slots[name_slots];
    Layout layouts[most_components];
    Name cancelled;
    int outcome_metatable;
    std::deque<Callback> callbacks;
    const Input *input;
    uint64_t result;
};

Binding &binding_of(lua_State *lua) { return **static_cast<Binding **>(lua_getextraspace(lua)); }

void push_handle(lua_State *lua, void *data, evecs_id component) {
    uintptr_t bits = uintptr_t(data) | component << address_bits;
    lua_pushlightuserdata(lua, reinterpret_cast<void *>(bits)); // NOLINT(performance-no-int-to-ptr)
}

struct Handle {
    explicit Handle(lua_State *lua) : bits(uintptr_t(lua_touserdata(lua, 1))) {}

    evecs_id component() const { return bits >> address_bits; }
    template <class T> T *at(size_t offset) const {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        return reinterpret_cast<T *>((bits & ((uintptr_t(1) << address_bits) - 1)) + offset);
    }

    uintptr_t bits;
};

int cancel(lua_State *lua) {
    evecs_cancel(Handle(lua).at<evecs_ctx>(0), lua_tostring(lua, 2));
    return 0;
}

int read_member(lua_State *lua) {
    Handle handle(lua);
    if (handle.component() == context) {
        lua_pushcfunction(lua, cancel);
        return 1;
    }
    const Member &member = binding_of(lua).layouts[handle.component()][lua_topointer(lua, 2)];
    auto *data = handle.at<int32_t>(member.offset);
    if (member.component == scalar) lua_pushinteger(lua, *data);
    else push_handle(lua, data, member.component);
    return 1;
}

int write_member(lua_State *lua) {
    Handle handle(lua);
    const Member &member = binding_of(lua).layouts[handle.component()][lua_topointer(lua, 2)];
    *handle.at<int32_t>(member.offset) = int32_t(lua_tointeger(lua, 3));
    return 0;
}

struct Value {
    int32_t numbers[most_bytes / sizeof(int32_t)];
};

Value read_table(lua_State *lua, int table, const Layout &layout) {
    Value value{};
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1))
        value.numbers[layout[lua_topointer(lua, -2)].offset / sizeof(int32_t)] =
            int32_t(lua_tointeger(lua, -1));
    return value;
}

int get(lua_State *lua) {
    Binding &self = binding_of(lua);
    evecs_id component = self.slot(lua_topointer(lua, 2)).component;
    void *data = evecs_get(self.world, evecs_id(lua_tointeger(lua, 1)), component);
    if (data) push_handle(lua, data, component);
    else lua_pushnil(lua);
    return 1;
}

int set(lua_State *lua) {
    Binding &self = binding_of(lua);
    evecs_id component = self.slot(lua_topointer(lua, 2)).component;
    Value value = read_table(lua, 3, self.layouts[component]);
    evecs_set(self.world, evecs_id(lua_tointeger(lua, 1)), component, &value);
    return 0;
}

// A copy, so that it may be kept. If it is cancelled, the reason and the canceller follow it.
struct Outcome {
    bool cancelled;
    uint32_t ran, count;
    uint16_t components[std::size(evecs_event{}.with)];
    Value values[std::size(evecs_event{}.with)];
};

int fire_event(lua_State *lua) {
    Binding &self = binding_of(lua);
    evecs_event event{};
    Outcome kept{};
    for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1)) {
        evecs_id component = self.slot(lua_topointer(lua, 2)).component;
        if (component == EVECS_SOURCE || component == EVECS_TARGET) {
            (component == EVECS_SOURCE ? event.source : event.target) =
                evecs_id(lua_tointeger(lua, 3));
            continue;
        }
        kept.components[kept.count] = uint16_t(component);
        kept.values[kept.count] = read_table(lua, 3, self.layouts[component]);
        event.with[kept.count] = {component, &kept.values[kept.count]};
        kept.count++;
    }
    evecs_outcome outcome = evecs_fire(self.world, &event);
    kept.cancelled = outcome.cancelled;
    kept.ran = outcome.ran;
    size_t reason = outcome.reason ? strlen(outcome.reason) + 1 : 0;
    size_t by = outcome.cancelled_by ? strlen(outcome.cancelled_by) + 1 : 0;
    auto *copy = static_cast<char *>(lua_newuserdatauv(lua, sizeof kept + reason + by, 0));
    memcpy(copy, &kept, sizeof kept);
    if (reason) memcpy(copy + sizeof kept, outcome.reason, reason);
    if (by) memcpy(copy + sizeof kept + reason, outcome.cancelled_by, by);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, self.outcome_metatable);
    lua_setmetatable(lua, -2);
    return 1;
}

// A component reads as a table, which may outlast the outcome.
int read_outcome(lua_State *lua) {
    Binding &self = binding_of(lua);
    const auto &kept = *static_cast<const Outcome *>(lua_touserdata(lua, 1));
    Name key = lua_topointer(lua, 2);
    if (key == self.cancelled) {
        lua_pushboolean(lua, kept.cancelled);
        return 1;
    }
    evecs_id component = self.slot(key).component;
    for (size_t i = 0; i < kept.count; i++) {
        if (kept.components[i] != component) continue;
        const Layout &layout = self.layouts[component];
        lua_createtable(lua, 0, int(layout.count));
        for (const Member *each = layout.members; each < layout.members + layout.count; each++) {
            lua_pushinteger(lua, kept.values[i].numbers[each->offset / sizeof(int32_t)]);
            lua_setfield(lua, -2, each->text);
        }
        return 1;
    }
    return 0;
}

void run_callback(evecs_ctx *ctx) {
    auto &callback = *static_cast<Callback *>(ctx->user);
    lua_State *lua = callback.lua;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, callback.function);
    push_handle(lua, ctx, context);
    for (size_t i = 0; i < callback.count; i++) {
        evecs_id &component = callback.components[i];
        if (!component) component = evecs_term(ctx, i).component;
        push_handle(lua, evecs_field_sized(ctx, i, binding_of(lua).layouts[component].size),
                    component);
    }
    call(lua, int(callback.count) + 1, 0);
}

Callback *new_callback(lua_State *lua) {
    lua_Debug shape;
    lua_getfield(lua, 1, "run");
    lua_pushvalue(lua, -1);
    lua_getinfo(lua, ">u", &shape);
    return &binding_of(lua).callbacks.emplace_back(
        Callback{lua, luaL_ref(lua, LUA_REGISTRYINDEX), shape.nparams ? shape.nparams - 1U : 0});
}

int new_listener(lua_State *lua) {
    lua_getfield(lua, 1, "match");
    const char *match = lua_tostring(lua, -1);
    listen(binding_of(lua).world, {.match = match, .run = run_callback, .user = new_callback(lua)});
    return 0;
}

int new_system(lua_State *lua) {
    add_system(binding_of(lua).world, {.run = run_callback, .user = new_callback(lua)});
    return 0;
}

int give_input(lua_State *lua) {
    (*binding_of(lua).input)(lua);
    return 1;
}

int finish(lua_State *lua) {
    binding_of(lua).result = uint64_t(lua_tointeger(lua, 1));
    return 0;
}

Name intern(lua_State *lua, const char *text) {
    lua_pushstring(lua, text);
    Name name = lua_topointer(lua, -1);
    luaL_ref(lua, LUA_REGISTRYINDEX);
    return name;
}

void learn_components(lua_State *lua, Binding &self) {
    for (const char *text : {"source", "target", "Point", "Body", "Probe", "Hit", "Heal"}) {
        evecs_id id = evecs_lookup(self.world, text);
        Name name = intern(lua, text);
        self.slot(name) = {name, id};
        const evecs_type *type = evecs_component_of(self.world, id)->type;
        if (type->kind != EVECS_STRUCT) continue;
        if (id >= most_components || type->count > most_members || type->size > most_bytes) abort();
        self.layouts[id].count = type->count;
        self.layouts[id].size = type->size;
        for (size_t i = 0; i < type->count; i++) {
            const evecs_member &member = type->members[i];
            bool nested = member.type->kind == EVECS_STRUCT;
            self.layouts[id].members[i] = {intern(lua, member.name), member.name, member.offset,
                                           nested ? evecs_lookup(self.world, "Point") : scalar};
        }
    }
}

void push_functions(lua_State *lua, std::initializer_list<luaL_Reg> functions) {
    lua_newtable(lua);
    for (const luaL_Reg &each : functions) {
        lua_pushcfunction(lua, each.func);
        lua_setfield(lua, -2, each.name);
    }
}

} // namespace

Round load_bare(const World &world, const char *script, const Input &input) {
    std::shared_ptr<lua_State> state = plain_state();
    lua_State *lua = state.get();
    auto self = std::make_shared<Binding>();
    *static_cast<Binding **>(lua_getextraspace(lua)) = self.get();
    self->world = world.get();
    self->input = &input;
    self->cancelled = intern(lua, "cancelled");
    learn_components(lua, *self);

    push_functions(lua, {{"__index", read_outcome}});
    self->outcome_metatable = luaL_ref(lua, LUA_REGISTRYINDEX);
    lua_pushlightuserdata(lua, nullptr);
    push_functions(lua, {{"__index", read_member}, {"__newindex", write_member}});
    lua_setmetatable(lua, -2);
    lua_pop(lua, 1);
    push_functions(lua, {{"get", get},
                         {"set", set},
                         {"fire", fire_event},
                         {"listen", new_listener},
                         {"system", new_system}});
    lua_setglobal(lua, "evecs");
    push_functions(lua, {{"input", give_input}, {"finish", finish}});
    lua_setglobal(lua, "host");

    luaL_loadfile(lua, (fs::path(LUA_SOURCES) / script).c_str());
    call(lua, 0, 0);
    return [world, state, self](Meter &) {
        evecs_step(world.get(), 1);
        return self->result;
    };
}

} // namespace bench
