// A save that cannot be loaded says where, and changes nothing.
#include "support.h"

static const char *before;

static void populate(void) {
    load_format_1(FIXTURES "/format-1.json");
    expect_ok(evecs_send(world, DAMAGE, NULL));
    before = saved();
}

static void expect_unchanged(void) {
    expect_text(saved(), before);
    expect_eq(evecs_peek(world, DAMAGE).count, 1);
}

typedef struct Fault {
    const char *json;
    evecs_status status;
    const char *message;
} Fault;

#define ONE(rest) "{'id': '" FIRST "', " rest "}"
#define WITH(components) ONE("'components': {" components "}")
#define CHILD(id, parent) "{'id': '" id "', 'components': {'parent': '" parent "'}}"

JSON_TEST(damage, to_entities) {
    static const Fault faults[] = {
        {"7", EVECS_INVALID, "world.json:2:1: entities[0]: expected an object"},
        {"{}", EVECS_INVALID, "entities[0].id: expected an entity's id"},
        {"{'id': '3'}", EVECS_INVALID, "entities[0].id: expected an entity's id"},
        {ONE("'component': {}"), EVECS_UNKNOWN, "did you mean 'components'?"},
        {ONE("'components': []"), EVECS_INVALID, "expected an object of components"},
        {WITH("") ",\n" WITH("'Gone': {}"), EVECS_TAKEN, ":3:1: entity " FIRST ": an earlier"},
        {WITH("") ",{'id': '8589934593'}", EVECS_INVALID, "8589934593"},
        {"{'id': '5000000000'}", EVECS_INVALID, "5000000000"},
        {ONE("'name': 'a'") ",\n {'id': '" SECOND "', 'name': 'a'}", EVECS_TAKEN,
         "world.json:3:2: entities[1]: entity " SECOND ": the name 'a' is taken by an earlier"},
        {ONE("'name': ''"), EVECS_INVALID, "printable"},
        {ONE("'name': 'a\\u001b'"), EVECS_INVALID, "printable"},
        {WITH("'parent': {}"), EVECS_INVALID, "parent: expected an entity's id"},
        {WITH("'Prefab': {}"), EVECS_INVALID, "Prefab is for the engine"},
        {WITH("'Spawned': {}"), EVECS_INVALID, "Spawned is for the engine"},
        {WITH("'Dead': {}, 'Dead': {}"), EVECS_SYNTAX, "duplicate"},
        {WITH("'Owner': '" SECOND "'"), EVECS_STALE, "Owner: the save has no entity " SECOND},
        {WITH("'Owner': ['Health']"), EVECS_INVALID, "Owner: expected an entity, found"},
        {WITH("'parent': ['Chest']"), EVECS_INVALID, "parent: expected an entity"},
        {WITH("'parent': ['Chest', 0]"), EVECS_INVALID, "parent: expected an entity"},
        {CHILD(FIRST, FIRST), EVECS_CYCLE, "its own ancestor"},
        {CHILD(FIRST, SECOND) ",\n" CHILD(SECOND, THIRD) ",\n" CHILD(THIRD, SECOND), EVECS_CYCLE,
         "world.json:3:1: entity " SECOND},
    };
    populate();
    for (const Fault *fault = faults; fault < faults + COUNT(faults); fault++) {
        expect_refused(load_entities(fault->json), fault->status, "world.json", fault->message);
        expect_unchanged();
    }
}

#define REST "'mods': [], 'setups': [], 'entities': [], 'free': []"

JSON_TEST(damage, to_the_outline) {
    static const Fault faults[] = {
        {"[]", EVECS_INVALID, "not a save"},
        {"{'name': 'armor'}", EVECS_INVALID, "not a save"},
        {"{'evecs_save': 3}", EVECS_INVALID, "format 3, and this program reads formats 1 to 2"},
        {"{'entities': [1], 'later': {}, 'evecs_save': 3}", EVECS_INVALID, "a newer one"},
        {"{'entities': [1], 'evecs_save': 1}", EVECS_INVALID, ":1:15: entities[0]: expected"},
        {"{'evecs_save': 1, " REST "}", EVECS_INVALID, "it has no 'tick'"},
        {"{'evecs_save': 1, 'tick': -1}", EVECS_INVALID, "tick: expected an integer"},
        {"{'evecs_save': 1, 'tik': 1}", EVECS_UNKNOWN, ":1:19: unknown key 'tik'; did you mean"},
        {"{'evecs_save': 1, 'free': [], 'free': []}", EVECS_SYNTAX, "'free' comes twice"},
        {"{'evecs_save': 1, 'free': {}}", EVECS_INVALID, "free: expected an array"},
        {"{'evecs_save': 1, 'free': [null]}", EVECS_INVALID, "free[0]: expected"},
        {"{'evecs_save': 1, 'setups': ['a' 'b']}", EVECS_SYNTAX, ":1:34: ',' or ']' expected"},
        {"{'evecs_save': 1, 'setups': ['a',]}", EVECS_SYNTAX, ":1:34: "},
        {"{'evecs_save': 1, 'mods': [{'name': 'a'}]}", EVECS_INVALID, "mods[0].version"},
        {"{'evecs_save': 2, 'shapes': []}", EVECS_INVALID, "shapes: expected an object"},
        {"{'evecs_save': 2, 'shapes': {'a:B': 1}}", EVECS_INVALID, "shapes.a:B: expected an"},
        {"{'evecs_save': 2, 'events': [{}]}", EVECS_INVALID, "events[0]: expected an object with"},
        {"{'evecs_save': 2, 'events': [{'Spawned': {}}]}", EVECS_INVALID, "for the engine"},
        {"{'evecs_save': 2, 'readers': [{'a:B': {'a:c': -1}}]}", EVECS_INVALID, "readers[0].a:c: "},
        {"{'evecs_save': 1, 'tick': 1, " REST "} x", EVECS_SYNTAX, "end of file expected"},
    };
    populate();
    for (const Fault *fault = faults; fault < faults + COUNT(faults); fault++) {
        write_json("bad.json", fault->json);
        expect_refused(evecs_load(world, "bad.json"), fault->status, "bad.json", fault->message);
        expect_unchanged();
    }
    expect_refused(evecs_load(world, "absent.json"), EVECS_IO, "absent.json: No such file");
}

JSON_TEST(damage, by_truncation_at_any_byte) {
    populate();
    for (size_t size = 0, line = 1; size < strlen(before) - 1; line += before[size++] == '\n') {
        write_bytes("cut.json", before, size);
        expect_refused(evecs_load(world, "cut.json"), EVECS_SYNTAX, text_of("cut.json:%zu:", line),
                       "ends too soon");
    }
    expect_unchanged();
}
