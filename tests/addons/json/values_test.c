#include "support.h"

#include <float.h>
#include <math.h>

static const char *member_of(const Sample *sample, const char *name) {
    json_t *json = evecs_json_encode(world, SAMPLE, sample);
    json_t *member = json_incref(json_object_get(json, name));
    json_decref(json);
    return text_from(member);
}

#define expect_form(member, value, want)                                                           \
    expect_text(member_of(&(Sample){.member = (value)}, #member), want)

static const Sample *decoded(const char *json) {
    evecs_value value;
    expect_ok(decode(SAMPLE, json, &value));
    expect_eq(value.component, SAMPLE);
    return value.data;
}

JSON_TEST(values, every_type_has_its_form) {
    Sample sample = {true,
                     -8,
                     -16,
                     -32,
                     -64,
                     8,
                     16,
                     32,
                     64,
                     0.1F,
                     0.2,
                     SPAWN(),
                     "a\n",
                     1,
                     {{1, 2}, {3, 4}},
                     {"oval", 2},
                     {&(Gem){NULL, 3}, 1, 0}};
    expect_json(evecs_json_encode(world, SAMPLE, &sample),
                "{'flag':true,'i8':-8,'i16':-16,'i32':-32,'i64':-64,'u8':8,'u16':16,'u32':32,"
                "'u64':64,'f32':0.1,'f64':0.2,'who':'" FIRST "','text':'a\\n','element':'ice',"
                "'grid':[[1,2],[3,4]],'best':{'cut':'oval','carats':2},"
                "'gems':[{'cut':'','carats':3}]}");
    expect_json(evecs_json_encode(world, ITEM, NULL), "{'name':'','count':1}");
    expect_json(evecs_json_encode(world, DEAD, NULL), "{}");
    expect_json(evecs_json_encode(world, OWNER, &sample.who), "'" FIRST "'");
    expect_json(evecs_json_encode(world, HANDLE, NULL), "null");
    expect_none(evecs_json_encode(world, sample.who, NULL), EVECS_INVALID, "not a component");
}

JSON_TEST(values, what_json_cannot_hold_gets_another_form) {
    expect_form(i64, (INT64_C(1) << 53) - 1, "9007199254740991");
    expect_form(i64, -(INT64_C(1) << 53), "'-9007199254740992'");
    expect_form(i64, INT64_MIN, "'-9223372036854775808'");
    expect_form(u64, UINT64_MAX, "'18446744073709551615'");
    expect_form(f32, NAN, "'NaN'");
    expect_form(f64, -NAN, "'-NaN'");
    expect_form(f64, __builtin_nans("5"), "'NaN:5'");
    expect_form(f32, INFINITY, "'Infinity'");
    expect_form(f64, -INFINITY, "'-Infinity'");
    expect_form(f32, -0.0F, "-0.0");
    expect_form(f64, 0.1 + 0.2, "0.30000000000000004");
    expect_form(text, "a\xff", "{'hex':'61ff'}");
    expect_form(element, 2, "2");
    expect_form(element, -1, "-1");
    expect_form(who, 0, "null");
}

JSON_TEST(values, numbers_are_read_however_they_are_spelt) {
    const Sample *sample = decoded("{'i8': -128.0, 'u8': 2.55e2, 'i32': '-7', 'f32': 3, "
                                   "'i64': 9223372036854775807, 'f64': 1e-320}");
    expect(sample->i8 == -128 && sample->u8 == 255 && sample->i32 == -7 && sample->f32 == 3);
    expect(sample->i64 == INT64_MAX && sample->f64 == 1e-320);
    expect(decoded("{'f32': 3.4028235e38}")->f32 == FLT_MAX);
}

JSON_TEST(values, a_wrong_value_is_refused_with_its_path) {
    static const char *const cases[][2] = {
        {"[]", "Sample: expected an object, found []"},
        {"{'flag': 1}", "Sample.flag: expected true or false, found 1"},
        {"{'i8': 128}", "Sample.i8: expected an integer from -128 to 127, found 128"},
        {"{'i8': -129}", "Sample.i8: expected an integer"},
        {"{'u32': -1}", "Sample.u32: expected an integer from 0 to 4294967295"},
        {"{'i32': 1.5}", "Sample.i32: expected an integer"},
        {"{'i32': null}", "Sample.i32: expected an integer"},
        {"{'i64': 1e18}", "Sample.i64: expected an integer"},
        {"{'i64': '9223372036854775808'}", "Sample.i64: expected an integer"},
        {"{'u64': '18446744073709551616'}", "Sample.u64: expected an integer"},
        {"{'u64': ' 1'}", "Sample.u64: expected an integer"},
        {"{'f32': 1e39}", "Sample.f32: expected a number that fits an f32"},
        {"{'f32': 'NaN:8388608'}", "Sample.f32: expected a number"},
        {"{'f64': 'NaN:0'}", "Sample.f64: expected a number"},
        {"{'who': true}", "Sample.who: expected an id, a name or null"},
        {"{'text': 3}", "Sample.text: expected a string"},
        {"{'text': {'hex': '6'}}", "Sample.text: expected pairs"},
        {"{'text': {'hex': '6100'}}", "Sample.text: expected bytes other than 00"},
        {"{'grid': [[1, 2], [3]]}", "Sample.grid[1]: expected an array of 2, found [3]"},
        {"{'gems': {}}", "Sample.gems: expected an array"},
        {"{'gems': [{}, {'carats': 'x'}]}", "Sample.gems[1].carats: expected an integer"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_refused(decode(SAMPLE, cases[i][0], &(evecs_value){0}), EVECS_INVALID, cases[i][1]);
}

JSON_TEST(values, a_misspelling_gets_the_nearest_name) {
    evecs_value value, *values;
    expect_refused(decode(SAMPLE, "{'gems': [{'carrats': 2}]}", &value), EVECS_UNKNOWN,
                   "Sample.gems[0]: unknown member 'carrats'; did you mean 'carats'?");
    expect_refused(decode(SAMPLE, "{'element': 'fier'}", &value), EVECS_UNKNOWN,
                   "Sample.element: unknown label 'fier'; did you mean 'fire'?");
    expect_refused(decode(ITEM, "{'weight': 1}", &value), EVECS_UNKNOWN,
                   "expected one of: name, count");
    expect_refused(decode(DEAD, "true", &value), EVECS_INVALID,
                   "expected {}, as it has no members");
    expect_refused(decode(DEAD, "{'since': 1}", &value), EVECS_UNKNOWN, "there are none");
    expect_refused(evecs_json_decode_all(world, parsed("{'Damge': {}}"), &pool, &values),
                   EVECS_UNKNOWN, "Damage");
}

JSON_TEST(values, data_without_members_can_only_be_its_default) {
    evecs_value value;
    expect_ok(decode(HANDLE, "null", &value));
    expect_eq(((Handle *)value.data)->cell, NULL);
    expect_refused(decode(HANDLE, "{'cell': 1}", &value), EVECS_LAYOUT, "Handle", "no members");
}

JSON_TEST(values, absent_members_are_the_defaults) {
    evecs_value value;
    expect_ok(decode(LOOT, "{'drops': [{'name': 'axe'}, {'count': 4}]}", &value));
    expect_json(evecs_json_encode(world, LOOT, value.data),
                "{'drops':[{'name':'axe','count':1},{'name':'','count':4}]}");
    expect_ok(evecs_json_decode(world, ITEM, NULL, NULL, &pool, &value));
    expect_eq(((Item *)value.data)->count, 1);
}

JSON_TEST(values, a_partial_update_keeps_the_rest_and_outlives_its_base) {
    evecs_id entity = SPAWN();
    expect_ok(
        evecs_set(world, entity, SAMPLE,
                  decoded("{'text': 'old', 'best': {'cut': 'oval'}, 'gems': [{'cut': 'a'}]}")));
    evecs_value value;
    expect_ok(evecs_json_decode(world, SAMPLE, parsed("{'best': {'carats': 9}}"),
                                evecs_get(world, entity, SAMPLE), &pool, &value));
    expect_ok(evecs_despawn(world, entity));
    expect_text(member_of(value.data, "text"), "'old'");
    expect_text(member_of(value.data, "best"), "{'cut':'oval','carats':9}");
    expect_text(member_of(value.data, "gems"), "[{'cut':'a','carats':1}]");
}

static void edit_loot(evecs_ctx *ctx) {
    evecs_field(ctx, Loot, 0)->drops.items[0].count = 7;
    expect_ok(evecs_append(world, ctx->event, LOOT, "drops", &(Item){"bone", 2}));
}

JSON_TEST(values, listeners_can_edit_and_grow_what_was_decoded) {
    LISTEN("edit", "Loot, Critical", .run = edit_loot);
    evecs_value *values;
    json_t *json = parsed("{'Loot': {'drops': [{'name': 'axe'}]}, 'Critical': {}}");
    expect_ok(evecs_json_decode_all(world, json, &pool, &values));
    expect_ok(evecs_fire(world, &(evecs_event){.more = values, .more_count = 2}).status);
    expect_log("edit");
    expect_json(evecs_json_encode(world, LOOT, values[0].data),
                "{'drops':[{'name':'axe','count':7},{'name':'bone','count':2}]}");
}

JSON_TEST(values, a_name_serves_wherever_an_id_does) {
    evecs_id knight = with_name(SPAWN(), "knight"), id;
    static const char *const spellings[] = {"'knight'", "'" FIRST "'", "'#" FIRST "'", FIRST};
    for (size_t i = 0; i < COUNT(spellings); i++) {
        expect_ok(evecs_json_to_id(world, parsed(spellings[i]), "target", &id));
        expect_eq(id, knight);
        expect_eq(decoded(text_of("{'who': %s}", spellings[i]))->who, knight);
    }
    evecs_value value;
    expect_ok(decode(OWNER, "'knight'", &value));
    expect_eq(*(evecs_id *)value.data, knight);
    expect_ok(evecs_json_to_id(world, NULL, "target", &id));
    expect_eq(id, 0);
    expect_refused(evecs_json_to_id(world, parsed("'rogue'"), "target", &id), EVECS_UNKNOWN,
                   "target: nothing is named 'rogue'");
}

JSON_TEST(values, an_entity_shows_its_name_components_and_links) {
    evecs_id parent = SPAWN();
    evecs_id child = with_name(with_link(SPAWN(HEALTH, DEAD), EVECS_PARENT, parent), "squire");
    expect_json(evecs_json_entity(world, parent), "{'id':'" FIRST "','components':{}}");
    expect_json(evecs_json_entity(world, child),
                "{'id':'" SECOND "','name':'squire','components':{'parent':'" FIRST "',"
                "'Health':{'points':0},'Dead':{}}}");
    expect_none(evecs_json_entity(world, despawned_entity()), EVECS_STALE);
}

static void note_event(evecs_ctx *ctx) {
    note("%s", strstr(text_from(evecs_json_entity(world, ctx->event)), "'components'"));
}

JSON_TEST(values, an_event_in_flight_is_shown_as_an_entity) {
    LISTEN("show", "Damage", .run = note_event);
    hit(0, SPAWN());
    expect_log("show 'components':{'target':'" FIRST "','Damage':{'amount':10}}}");
}

JSON_TEST(values, an_entity_shows_any_number_of_components) {
    evecs_id entity = SPAWN();
    for (int i = 0; i < 100; i++)
        expect_ok(evecs_add(world, entity, evecs_tag(world, text_of("T%d", i))));
    expect_contains(text_from(evecs_json_entity(world, entity)), "'T98':{},'T99':{}}}");
}

JSON_TEST(values, any_text_can_be_shown) {
    expect_json(evecs_json_text("é\xff\xe2\x82 \"\x01"), "'é��� \\'\\u0001'");
    expect_json(evecs_json_text(NULL), "null");
}

JSON_TEST(schemas, give_ranges_defaults_and_each_nested_component_once) {
    expect_json(
        evecs_json_schema(world, declare("Bag", "size: u8, one: Damage, all: Damage[]")),
        "{'type':'object','properties':{'size':{'type':'integer','minimum':0,'maximum':255},"
        "'one':{'$ref':'#/$defs/Damage'},"
        "'all':{'type':'array','items':{'$ref':'#/$defs/Damage'}}},"
        "'additionalProperties':false,'default':{'size':0,'one':{'amount':0},'all':[]},"
        "'$defs':{'Damage':{'type':'object','properties':{'amount':{'type':'integer',"
        "'minimum':-2147483648,'maximum':2147483647}},'additionalProperties':false}}}");
    expect_json(evecs_json_schema(world, DEAD),
                "{'type':'object','properties':{},'additionalProperties':false}");
    expect_contains(text_from(evecs_json_schema(world, OWNER)), "{'type':['string','null']");
    expect_contains(text_from(evecs_json_schema(world, HANDLE)), "{'type':'null'");
    const char *sample = text_from(evecs_json_schema(world, SAMPLE));
    expect_contains(sample, "'u64':{'type':['integer','string'],'pattern':'^[0-9]+$','minimum':0}");
    expect_contains(sample, "'element':{'anyOf':[{'enum':['fire','ice']},");
    expect_contains(sample, "'minItems':2,'maxItems':2");
}
