// The methods in a world whose mods change and share names.
#include "calls.h"

static const char *members; // of the Mana that load_mana registers

static void load_mana(void) {
    evecs_component(world, &(evecs_component_desc){.name = "Mana", .declaration = members});
    evecs_prefab(world, "Wolf");
}

static void load_as(const char *mod, const char *declaration) {
    members = declaration;
    evecs_keep_data(world);
    expect_ok(load_mod(mod, load_mana));
}

static const char *described(const char *filter) {
    return texts_in(part(call("describe_world", text_of("{'filter':'%s'}", filter)), "components"),
                    "name");
}

REMOTE_TEST(names, are_short_while_unique_and_an_ambiguous_one_lists_the_full_ones) {
    load_as("a", "n: i32");
    call("spawn_entity", "{'name':'ann','components':{'Mana':{'n':3}}}");
    expect_text(described("Mana"), "Mana");
    load_as("b", "f: f32");
    expect_text(described("Mana"), "a:Mana b:Mana");
    expect_json(part(call("get_entity", "{'entity':'ann'}"), "components"), "{'a:Mana':{'n':3}}");
    expect_eq(size_at(call("query_entities", "{'pattern':'a:Mana'}"), "entities"), 1);
    static const char *const ambiguous[][2] = {
        {"set_component", "{'entity':'ann','component':'Mana'}"},
        {"query_entities", "{'pattern':'Mana'}"},
        {"subscribe_events", "{'types':['Mana']}"},
        {"fire_event", "{'components':{'Mana':{}}}"},
        {"send_event", "{'type':'Mana'}"},
    };
    for (size_t i = 0; i < COUNT(ambiguous); i++)
        expect_contains(refusal(ambiguous[i][0], ambiguous[i][1]), "a:Mana or b:Mana");
    expect_contains(refusal("spawn_entity", "{'prefab':'Wolf'}"), "a:Wolf or b:Wolf");
    call("spawn_entity", "{'prefab':'b:Wolf'}");
}

REMOTE_TEST(names, an_entity_is_reached_whatever_else_has_its_name) {
    evecs_id wolf = with_number(evecs_prefab(world, "Wolf"), HEALTH, 9);
    call("spawn_entity", "{'name':'Wolf','components':{'Health':{'points':1}}}");
    call("spawn_entity", "{'name':'Damage'}");
    call("set_component", "{'entity':'Wolf','component':'Health','value':{'points':2}}");
    expect_eq(number_of(evecs_find_entity(world, "Wolf"), HEALTH), 2);
    expect_eq(number_of(wolf, HEALTH), 9);
    expect_eq(number_at(call("spawn_entity", "{'prefab':'Wolf'}"), "components.Health.points"), 9);
    expect_eq(number_at(call("get_entity", "{'entity':'host:Wolf'}"), "components.Health.points"),
              9);
    call("despawn_entity", "{'entity':'Damage'}");
    expect_contains(refusal("get_entity", "{'entity':'Damage'}"), "is a component");
}

static void note_item(evecs_ctx *ctx) {
    Item *item = evecs_field(ctx, Item, 1);
    note("%s %s %d", evecs_name(ctx->world, ctx->target), item->name, item->count++);
}

REMOTE_TEST(spawning, listeners_see_the_name_the_prefab_s_members_and_the_overrides) {
    expect_ok(evecs_set(world, evecs_prefab(world, "Coin"), ITEM, &(Item){"gold", 1}));
    LISTEN("see", "Spawned, target.Item", .run = note_item);
    json_t *made =
        call("spawn_entity", "{'prefab':'Coin','name':'hoard','components':{'Item':{'count':50}}}");
    expect_json(part(made, "components"), "{'Item':{'name':'gold','count':51}}");
    expect_log("see hoard gold 50");
}

REMOTE_TEST(reloads, a_subscription_keeps_each_event_as_it_was_and_goes_on) {
    load_as("a", "n: i32, words: string[]");
    call("subscribe_events", "{'types':['Mana','a:Mana']}");
    call("send_event", "{'type':'Mana','data':{'n':1,'words':['x']}}");
    call("fire_event", "{'components':{'Mana':{'n':2}}}");
    load_as("a", "note: string, n: f64");
    expect_error(EVECS_WARNING, "words");
    expect(
        part(call("describe_world", "{'filter':'Mana'}"), "components.0.schema.properties.note"));
    call("fire_event", "{'components':{'Mana':{'note':'new','n':0.5}}}");
    expect_ok(evecs_mod_unload(world, "a"));
    json_t *events = part(call("take_events", "{'subscription':'s1'}"), "events");
    expect_text(texts_in(events, "type"), "Mana Mana Mana");
    expect_json(part(events, "0.data"), "{'n':1,'words':['x']}");
    expect_json(part(events, "1.data"), "{'n':2,'words':[]}");
    expect_json(part(events, "2.data"), "{'note':'new','n':0.5}");
    load_as("a", "n: u8");
    forget_errors();
    call("send_event", "{'type':'Mana','data':{'n':4}}");
    expect_json(part(call("take_events", "{'subscription':'s1'}"), "events.0.data"), "{'n':4}");
}

REMOTE_TEST(reloads, dormant_components_are_left_out_of_every_listing) {
    load_as("a", "n: i32");
    LISTEN("added", "Added(Mana)");
    SYSTEM("index", "Mana", .phase = EVECS_START);
    call("spawn_entity", "{'name':'ann','components':{'Mana':{'n':3},'Player':{}}}");
    expect_ok(evecs_mod_unload(world, "a"));
    expect_text(described("Mana"), "");
    expect_text(text_at(call("describe_world", "{}"), "systems.0.phase"), "start");
    expect_json(part(call("query_entities", "{}"), "entities.0.components"), "{'Player':{}}");
    call("explain_event", "{'components':{'Damage':{}},'target':'ann','filter':''}");
    expect_contains(refusal("send_event", "{'type':'Mana'}"), "unknown component");
    load_as("a", "n: i32");
    expect_eq(number_at(call("get_entity", "{'entity':'ann'}"), "components.Mana.n"), 3);
    expect_log("added");
}

static void register_nothing(void) {}

REMOTE_TEST(changes, roll_back_to_a_copy) {
    evecs_keep_data(world);
    evecs_id knight = with_number(SPAWN(), HEALTH, 1);
    expect_contains(refusal("restore_world", "{}"), "call capture_world first");
    expect_contains(refusal("capture_world", "{'slot': 9}"), "slot");
    expect_json(call("capture_world", "{}"), "{'tick': 0}");
    with_number(knight, HEALTH, 2);
    expect_ok(evecs_step(world, 4));
    expect_json(call("capture_world", "{'slot': 8}"), "{'tick': 4}");
    expect_json(call("restore_world", "{}"), "{'tick': 0, 'loaded': false}");
    expect_eq(number_of(knight, HEALTH), 1);
    expect_ok(load_mod("late", register_nothing));
    expect_json(call("restore_world", "{'slot': 8}"), "{'tick': 4, 'loaded': true}");
    expect_eq(number_of(knight, HEALTH), 2);
}
