// Saves that evecs 0.1.0 wrote open whole. format-1/README.md says what they hold.
#include "format-1/host.h"
#include "tests/addons/mods/folder.h"

#include <evecs/json.h>
#include <unistd.h>

// Each setup prints, so an empty log shows that none has run again.
static void note_print(const char *mod, const char *text, size_t length, void *user) {
    (void)user;
    note("%s:%.*s", mod, (int)length, text);
}

static void install(const char *shelf, const char *mod) {
    const char *path = text_of("mods/%s", mod);
    unlink(path);
    expect_eq(symlink(text_of("%s/%s/%s", DATA, shelf, mod), path), 0);
}

static void install_all_but(const char *absent) {
    const char *const *mods =
        EVECS_NAMES("armor", "bank", "base", "dash", "gear", "home", "radio", "thorns");
    for (; *mods; mods++)
        if (!strstr(absent, *mods)) install("mods", *mods);
    install("updates", "quests");
}

static void put_back(const char *mod) {
    install("mods", mod);
    expect_ok(evecs_mods_refresh(world));
    expect_ok(evecs_step(world, 0));
}

static void start_from(const char *save) {
    open_world(NULL);
    start_host(world, note_print);
    expect_ok(load_mods());
    expect_ok(evecs_load(world, save));
    expect_ok(evecs_step(world, 0));
}

static void restart(void) {
    expect_ok(evecs_save(world, "new.json"));
    start_from("new.json");
}

static evecs_id entity(const char *name) {
    evecs_id found = evecs_find_entity(world, name);
    expect(found);
    return found;
}

// As JSON, with ' for ".
static const char *value_of(evecs_id holder, const char *name) {
    evecs_id component = evecs_lookup(world, name);
    if (!evecs_has(world, holder, component)) return "none";
    json_t *json = evecs_json_encode(world, component, evecs_get(world, holder, component));
    char *dump = evecs_json_dump(json);
    for (char *at = dump; (at = strchr(at, '"'));) *at = '\'';
    const char *text = text_of("%s", dump);
    free(dump);
    json_decref(json);
    return text;
}

static const char *knights(const char *component) { return value_of(entity("knight"), component); }

static evecs_id linked(const char *holder, const char *link) {
    return evecs_linked(world, entity(holder), evecs_lookup(world, link));
}

static evecs_id pick(const char *holder, uint32_t index) {
    evecs_list ids = evecs_list_at(evecs_get(world, entity(holder), evecs_lookup(world, "Picks")));
    expect(index < ids.count);
    return ((const evecs_id *)ids.items)[index];
}

static const char *part(evecs_id prefab) {
    if (evecs_range_of(prefab) != EVECS_PREFAB_ID) return "no prefab";
    return *(const char **)evecs_get(world, prefab, evecs_lookup(world, "Part"));
}

static void expect_base(int health) {
    expect_text(knights("Health"), text_of("{'points':%d}", health));
    expect_text(knights("Position"), "{'x':1.5,'y':-2.0}");
    expect_text(knights("Brave"), "{}");
    expect_text(knights("Scratch"), "none");
    expect_text(
        knights("Sample"),
        "{'flag':true,'i8':-8,'i16':-16,'i32':-32,'i64':'-9223372036854775808','u8':8,"
        "'u16':16,'u32':32,'u64':'18446744073709551615','f32':0.10000000000000001,'f64':1e-300,"
        "'odd':['-Infinity',-0.0,'-NaN'],'who':'4294967301','nobody':null,'text':'étoile',"
        "'bytes':{'hex':'61ff'},'element':'ice','grid':[[1,2],[3,4]],"
        "'best':{'cut':'oval','carats':2},"
        "'gems':[{'cut':'pear','carats':3},{'cut':'rose','carats':4}],"
        "'rows':[[5],[],[6,7]]}");
    expect_eq(entity("knight"), 4294967300);
    expect_eq(entity("squire"), 4294967301);
    expect_eq(linked("squire", "parent"), entity("knight"));
    expect_eq(linked("squire", "friend"), entity("knight"));
    expect_text(part(linked("squire", "recipe")), "barrel");
    expect_eq(evecs_holders(world, entity("first tank"), EVECS_PARENT, NULL, 0), 5);
    expect_text(value_of(entity("banner"), "Position"), "{'x':3.0,'y':4.0}");

    const char *parts[] = {"tank", "hatch", "turret", "barrel", "track", "handle"};
    for (uint32_t i = 0; i < COUNT(parts); i++) expect_text(part(pick("parts", i)), parts[i]);
    const char *kinds[] = {"base:Health", "base:friend", "Position", "parent", "Flag"};
    for (uint32_t i = 0; i < COUNT(kinds); i++) {
        expect(pick("kinds", i));
        expect_eq(pick("kinds", i), evecs_lookup(world, kinds[i]));
    }
}

static void expect_added_children(void) {
    expect_text(part(linked("spare", "recipe")), "plate");
    expect_text(part(linked("order", "recipe")), "radio");
    expect_text(part(pick("order", 0)), "aerial");
    expect_text(part(pick("order", 1)), "horn");
}

static void expect_bank(void) {
    expect_text(knights("Wallet"), "{'coins':500,'gems':[{'cut':'star','carats':9}]}");
    expect_text(knights("Client"), "{}");
    expect_eq(linked("knight", "banker"), entity("squire"));
    expect_text(part(linked("key", "recipe")), "drawer");
    expect_text(part(pick("key", 0)), "vault");
    expect_eq(pick("key", 1), evecs_lookup(world, "bank:Wallet"));
}

static void expect_gear(void) {
    expect_text(knights("Bag"), "{'items':[{'count':5,'enchant':'fire'},"
                                "{'count':6,'enchant':'frost'}],'label':'mine'}");
}

static void expect_copy(const char *mod, int left) {
    expect_text(knights(text_of("%s:Cooldown", mod)), text_of("{'left':%d}", left));
    expect_text(knights(text_of("%s:Tired", mod)), "{}");
    expect_eq(linked("knight", text_of("%s:anchor", mod)), entity("squire"));
}

static void expect_whole(int64_t tick) {
    expect_eq(evecs_clock_of(world).tick, tick);
    expect_eq(evecs_stats_of(world).entities, 21);
    expect_base(30 - 2 * (int)tick);
    expect_added_children();
    expect_bank();
    expect_gear();
    expect_copy("dash", 50 - (int)tick);
    expect_copy("home", 50 - (int)tick);
    expect_log("");
}

MODS_TEST(format_1, opens_whole) {
    install_all_but("");
    start_from(DATA "/whole.json");
    expect_whole(3);
    restart();
    expect_whole(3);
    expect_eq(evecs_spawn(world), 8589934615);
    expect_eq(evecs_spawn(world), 8589934614);
    expect_text(evecs_saved_version(world, "base"), "1.0.0");
}

MODS_TEST(format_1, opens_in_a_running_world) {
    install_all_but("");
    start_from(DATA "/kept.json");
    expect_ok(evecs_step(world, 5));
    expect_ok(evecs_load(world, DATA "/whole.json"));
    expect_whole(3);
}

MODS_TEST(format_1, what_it_kept_opens_whole) {
    install_all_but("");
    start_from(DATA "/kept.json");
    expect_whole(6);
}

static void note_rows(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) note("%s", evecs_name(ctx->world, ctx->entities[i]));
}

MODS_TEST(format_1, rows_keep_their_order) {
    install_all_but("");
    start_from(DATA "/whole.json");
    evecs_each(world, "Picks", note_rows, NULL);
    expect_log("parts kinds key order");
}

MODS_TEST(format_1, strangers_part_and_a_dependent_still_shares) {
    install_all_but("");
    start_from(DATA "/whole.json");
    expect_ok(evecs_step(world, 2));
    restart();
    expect_copy("dash", 45);
    expect_copy("home", 47);
    expect_text(knights("Health"), "{'points':20}");
}

MODS_TEST(format_1, a_second_unnamed_setup_is_refused_until_it_has_a_name) {
    install_all_but("");
    install("mods", "quests");
    open_world(NULL);
    start_host(world, note_print);
    expect_refused(load_mods(), EVECS_FAILED);
    expect_contains(listing("quests").reason, "give the new one a name");
    forget_errors();
    expect_ok(evecs_load(world, DATA "/whole.json"));
    forget_errors();
    install("updates", "quests");
    expect_ok(evecs_mods_refresh(world));
    expect_ok(evecs_step(world, 0));
    expect_whole(3);
}

static void lose_and_put_back(const char *save, int64_t tick, const char *mod) {
    for (int restarts = 0; restarts < 3; restarts++) {
        install_all_but("");
        expect_eq(unlink(text_of("mods/%s", mod)), 0);
        start_from(save);
        for (int i = 0; i < restarts; i++) restart();
        put_back(mod);
        expect_whole(tick);
        restart();
        expect_whole(tick);
    }
}

MODS_TEST(format_1, a_mod_that_is_put_back_finds_its_data) {
    lose_and_put_back(DATA "/whole.json", 3, "bank");
    lose_and_put_back(DATA "/kept.json", 6, "bank");
    lose_and_put_back(DATA "/whole.json", 3, "gear");
}

MODS_TEST(format_1, routes_wait_for_the_mod_whose_children_they_name) {
    lose_and_put_back(DATA "/whole.json", 3, "radio");
}

MODS_TEST(format_1, routes_wait_for_a_mod_whose_children_they_counted) {
    lose_and_put_back(DATA "/whole.json", 3, "armor");
}

MODS_TEST(format_1, a_stranger_that_was_absent_gets_its_copy) {
    lose_and_put_back(DATA "/whole.json", 3, "home");
    lose_and_put_back(DATA "/whole.json", 3, "dash");
}

MODS_TEST(format_1, routes_do_not_count_the_children_of_a_new_mod) {
    install_all_but("");
    put("mods/boat/mod.json", "{'name': 'boat', 'version': '1', 'depends': {'base': '1'}}");
    put("mods/boat/init.lua", "evecs.prefab { parent = evecs.lookup('Tank'), Part = true }");
    start_from(DATA "/whole.json");
    expect_whole(3);
}

MODS_TEST(format_1, kept_members_come_back_with_their_version) {
    for (int restarts = 0; restarts < 3; restarts++) {
        install_all_but("");
        install("updates", "gear");
        start_from(DATA "/kept.json");
        expect_error(EVECS_WARNING, "Bag", "enchant", "label");
        for (int i = 0; i < restarts; i++) restart();
        expect_text(knights("Bag"), "{'items':[{'count':5},{'count':6}]}");
        put_back("gear");
        expect_whole(6);
    }
}
