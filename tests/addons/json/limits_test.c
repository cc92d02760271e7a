#include "support.h"

#include <unistd.h>

JSON_TEST(limits, of_a_file) {
    write_json("a.json", "[1, 2]");
    expect_json(evecs_json_read_file(world, "a.json", 6), "[1,2]");
    expect_none(evecs_json_read_file(world, "a.json", 5), EVECS_LIMIT, "a.json", "than 5 bytes");
}

JSON_TEST(limits, of_a_pipe) {
    int ends[2];
    expect(!pipe(ends) && write(ends[1], "[1, 2]", 6) == 6);
    expect_none(evecs_json_read_file(world, text_of("/dev/fd/%d", ends[0]), 5), EVECS_LIMIT);
    expect(!close(ends[0]) && !close(ends[1]));
}

// The file is sparse. At the limit it is read, as far as its first byte.
JSON_TEST(limits, of_a_save) {
    write_json("world.json", "");
    expect(!truncate("world.json", EVECS_MAX_SAVE));
    expect_refused(evecs_load(world, "world.json"), EVECS_SYNTAX, "world.json:1:1");
    expect(!truncate("world.json", EVECS_MAX_SAVE + 1));
    expect_refused(evecs_load(world, "world.json"), EVECS_LIMIT, "17179869184");
}

JSON_TEST(limits, of_an_entity_in_a_save) {
    static const char empty[] = "{'id':'" FIRST "','components':{'host:Chat':{'text':''}}}";
    size_t room = EVECS_MAX_SAVE_ENTRY - strlen(empty);
    char *text = calloc(room + 2, 1);
    expect(text);
    memset(text, 'a', room + 1);
    evecs_id entity = SPAWN();
    expect_ok(evecs_set(world, entity, CHAT, &(Chat){text + 1}));
    expect_ok(evecs_save(world, "full.json"));
    expect_ok(evecs_set(world, entity, CHAT, &(Chat){text}));
    expect_refused(evecs_save(world, "full.json"), EVECS_LIMIT, "entity " FIRST, "67108864");
    expect_refused(
        load_entities(text_of("{'id':'" FIRST "','components':{'host:Chat':{'text':'%s'}}}", text)),
        EVECS_LIMIT, "world.json:2:1", "67108864");
    free(text);
    expect_ok(evecs_load(world, "full.json"));
    expect_eq(strlen(((Chat *)evecs_get(world, entity, CHAT))->text), room);
}

JSON_TEST(limits, of_a_decoded_value) {
    declare("Slab", text_of("bytes: u8[%d]", EVECS_MAX_SIZE));
    evecs_id pile = declare("Pile", "slabs: Slab[]");
    size_t most = EVECS_MAX_DECODED / EVECS_MAX_SIZE;
    evecs_value value;
    expect_ok(decode(pile, text_of("{'slabs': [%s{}]}", repeated("{},", most - 1)), &value));
    expect_eq(((evecs_list *)value.data)->count, most);
    expect_refused(decode(pile, text_of("{'slabs': [%s{}]}", repeated("{},", most)), &value),
                   EVECS_LIMIT, "Pile.slabs");
}

// Its bytes take memory but no text.
JSON_TEST(limits, of_a_value_that_no_load_could_decode) {
    const evecs_member_desc members[] = {
        {"first", "u8", 0, 1}, EVECS_REST_UNSAVED(char[EVECS_MAX_SIZE]), {0}};
    evecs_struct(world, "Slab", EVECS_MAX_SIZE, 1, members);
    evecs_id pile = declare("Pile", "slabs: Slab[]"), entity = SPAWN(pile);
    size_t most = EVECS_MAX_DECODED / EVECS_MAX_SIZE;
    expect_ok(evecs_resize(world, entity, pile, "slabs", most + 1));
    expect_refused(evecs_save(world, "world.json"), EVECS_LIMIT, "Pile.slabs");
}

static evecs_status load_nested(size_t depth) {
    return load_entities(text_of("{'id': '" FIRST "', 'components': {'Deep': %s%s}}",
                                 repeated("[", depth - 2), repeated("]", depth - 2)));
}

JSON_TEST(limits, of_nesting) {
    expect_refused(load_nested(2049), EVECS_SYNTAX, "world.json:2:", "depth");
    expect_refused(load_nested(1003), EVECS_LIMIT, "world.json:2:", "Deep", "1000 deep");
    expect_ok(load_nested(1002));
    expect_contains(saved(), repeated("[", 1000));
    expect_ok(evecs_load(world, "world.json"));
}

JSON_TEST(limits, of_a_name) {
    const char *name = repeated("n", EVECS_MAX_NAME);
    expect_refused(load_entities(text_of("{'id': '" FIRST "', 'name': 'n%s'}", name)), EVECS_LIMIT);
    expect_ok(load_entities(text_of("{'id': '" FIRST "', 'name': '%s'}", name)));
    expect(evecs_lookup(world, name));
}
