// evecs_lua_export_host and evecs_lua_import_host.
#include "scripts.h"

#include <evecs/json.h>
#include <stdlib.h>

typedef struct Gapped {
    uint8_t first;
    _Alignas(16) char hidden[20];
    const char *title;
    evecs_id kind;
} Gapped;

static void ignore(evecs_ctx *ctx) { (void)ctx; }

static evecs_id add_gapped(const void *initial) {
    return evecs_component(
        world, &(evecs_component_desc){
                   .name = "Gapped",
                   .size = sizeof(Gapped),
                   .alignment = _Alignof(Gapped),
                   .members = (const evecs_member_desc[]){EVECS_MEMBER(Gapped, title, "string"),
                                                          EVECS_MEMBER(Gapped, first, "u8"),
                                                          EVECS_MEMBER(Gapped, kind, "entity"),
                                                          EVECS_UNSAVED(Gapped, hidden),
                                                          {0}},
                   .default_value = initial});
}

static void build_game(void) {
    open_lua(NULL);
    evecs_id tank = evecs_prefab(world, "Tank");
    evecs_id gapped = add_gapped(&(Gapped){.first = 7, .title = "é", .kind = tank});
    evecs_component(world, &(evecs_component_desc){.name = "common:Item",
                                                   .declaration = "mode: enum(a, b), who: entity"});
    evecs_id bag = evecs_component(
        world, &(evecs_component_desc){.name = "Bag",
                                       .declaration = "grid: f32[2][3], items: common:Item[]",
                                       .transient = true});
    evecs_id bits = evecs_component(
        world, &(evecs_component_desc){
                   .name = "Bits", .size = 4, .plain = true, .default_value = "\1\2\3\4"});
    evecs_id opaque = evecs_component(
        world, &(evecs_component_desc){.name = "Opaque", .size = 24, .transient = true});
    evecs_component(world, &(evecs_component_desc){.name = "Pay", .request = true});
    evecs_id owner = evecs_link(world, "owner", EVECS_DESPAWN_HOLDER);

    evecs_id turret = evecs_prefab(world, NULL), gun = evecs_prefab(world, NULL);
    evecs_set_link(world, turret, EVECS_PARENT, tank);
    evecs_set_link(world, gun, EVECS_PARENT, tank);
    evecs_set_link(world, gun, owner, turret);
    evecs_set(world, turret, gapped, &(Gapped){.first = 9, .kind = bag});
    evecs_set(world, tank, bits, "\5\6\7\377");
    evecs_add(world, tank, opaque);
    evecs_add(world, tank, bag);
    evecs_resize(world, tank, bag, "items", 1);
    evecs_set_member(world, tank, bag, "items[0].who", &gun);
    evecs_listen(world, &(evecs_listener_desc){
                            .name = "bank", .match = "Pay", .stage = EVECS_EFFECT, .run = ignore});
    evecs_system(world, &(evecs_system_desc){.name = "regen", .match = "Bag", .run = ignore});
    evecs_system(world, &(evecs_system_desc){.phase = EVECS_FRAME, .run = ignore});
}

static void open_stand_in(const char *path, evecs_status status) {
    open_world(NULL);
    expect_ok(evecs_lua_enable(world, NULL));
    expect_eq(evecs_lua_import_host(world, path), status);
}

// The caller frees it.
static char *text_in(const char *path) {
    char *text = NULL;
    FILE *file = fopen(path, "rb");
    expect(file && getdelim(&text, &(size_t){0}, '\0', file) > 0 && fclose(file) == 0);
    return text;
}

static void expect_same_text(const char *first, const char *second) {
    char *a = text_in(first), *b = text_in(second);
    expect_text(a, b);
    free(a);
    free(b);
}

static void play(const char *save) {
    expect_ok(load_mods());
    evecs_step(world, 1);
    expect_ok(evecs_save(world, save));
}

MODS_TEST(hosts, a_stand_in_plays_and_saves_as_the_game_does) {
    put_lua("m", "",
            "evecs.disable('host:regen')\n"
            "evecs.setup { run = function()\n"
            "  local tank = evecs.spawn { prefab = 'Tank', Gapped = true, Hit = true }\n"
            "  assert(evecs.get(tank, 'Gapped').kind == evecs.lookup('Tank'))\n"
            "  assert(evecs.has(evecs.get(tank, 'Bag').items[1].who, 'owner'))\n"
            "  assert(not evecs.fire { Pay = true }.cancelled and host.read) end }");
    build_game();
    expect_ok(evecs_lua_export_host(world, "game.json", "game.d.lua"));
    play("real.json");
    expect_refused(evecs_lua_export_host(world, "late.json", NULL), EVECS_NOT_NOW, "before mods");

    open_stand_in("game.json", EVECS_OK);
    expect_ok(evecs_lua_export_host(world, "again.json", "again.d.lua"));
    expect_same_text("game.json", "again.json");
    expect_same_text("game.d.lua", "again.d.lua");
    evecs_id gapped = evecs_lookup(world, "Gapped");
    expect_eq(add_gapped(NULL), gapped);
    expect_eq(((const Gapped *)evecs_component_of(world, gapped)->default_value)->first, 7);
    expect_eq(evecs_component_of(world, evecs_lookup(world, "Opaque"))->size, 24);
    expect_eq(evecs_component_of(world, evecs_lookup(world, "owner"))->cleanup,
              EVECS_DESPAWN_HOLDER);
    play("stand-in.json");
    expect_same_text("real.json", "stand-in.json");
}

MODS_TEST(hosts, are_annotated_for_editors) {
    build_game();
    expect_ok(evecs_lua_export_host(world, "game.json", "game.d.lua"));
    char *text = text_in("game.d.lua");
    expect_contains(text, "---@class common.Item\n---@field mode? (\"a\"|\"b\")\n");
    expect_contains(text, "---@field items? (common.Item[]|evecs.List)\n");
    expect_contains(text, "---@field Gapped? host.Gapped|boolean");
    expect_contains(text, "component \"owner\"\n---@return evecs.Entity\nfunction evecs.get(");
    expect_contains(text, "|\"Tank\"\n");
    expect_contains(text, "host[\"read\"] = function(...) end");
    free(text);
    expect_refused(evecs_lua_export_host(world, "no/game.json", NULL), EVECS_IO, "no/game.json");
}

MODS_TEST(hosts, a_damaged_file_is_refused_with_the_place_and_the_cause) {
    const struct {
        const char *text;
        evecs_status status;
        const char *message;
    } cases[] = {
        {"'component': []", EVECS_INVALID, "component"},
        {"'components': [{'name': 'A', 'sise': 4}]", EVECS_INVALID, "components[0], A: "},
        {"'components': [{'name': 'A', 'size': -4}]", EVECS_LIMIT, "components[0], A: "},
        {"'components': [{'name': 'a', 'link': 'remove'}]", EVECS_UNKNOWN, "remove_link"},
        {"'components': [{'name': 'A', 'size': 4, 'default': {'x': 'y'}, 'members': "
         "[{'name': 'x', 'type': 'i32', 'offset': 0, 'size': 4}]}]",
         EVECS_INVALID, "A.x"},
        {"'prefabs': [{'name': 'P', 'components': {'Nope': {}}}]", EVECS_UNKNOWN, "Nope"},
        {"'prefabs': [{'components': {'parent': '#1'}}]", EVECS_UNKNOWN, "no prefab #1"},
        {"'functions': [3]", EVECS_INVALID, "functions[0]: "},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        put("game.json", text_of("{'evecs_host': 1, %s}", cases[i].text));
        open_stand_in("game.json", cases[i].status);
        expect_error(cases[i].status, "game.json", cases[i].message);
    }
    put("game.json", "{'evecs_save': 2}");
    open_stand_in("game.json", EVECS_INVALID);
    expect_error(EVECS_INVALID, "not what evecs_lua_export_host writes");
    open_stand_in("none.json", EVECS_IO);
    expect_error(EVECS_IO, "none.json");
}
