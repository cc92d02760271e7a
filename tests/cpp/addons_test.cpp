// C++ components in saves, Lua, the endpoint and native mods.
#include "game.hpp"

#include <evecs/json.h>
#include <evecs/lua.h>
#include <evecs/remote.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <unistd.h>

namespace fs = std::filesystem;

namespace {

struct Folder {
    Folder() { fs::create_directory(root), fs::current_path(root); }
    ~Folder() { fs::current_path(root.parent_path()), fs::remove_all(root); }
    fs::path root = fs::temp_directory_path() / ("evecs-cpp-" + std::to_string(getpid()));
};

// JSON is written with ' for ".
std::string swapped(std::string text, char from, char to) {
    std::replace(text.begin(), text.end(), from, to);
    return text;
}

void put(const fs::path &path, const std::string &text) {
    fs::create_directories(path.parent_path());
    std::ofstream(path) << swapped(text, '\'', '"');
}

std::string taken(char *text) {
    std::string copy = swapped(text, '"', '\'');
    evecs_free(text);
    return copy;
}

std::string shown(evecs::Entity entity, const char *component) {
    evecs::WorldRef world = entity.world();
    evecs_id id = world.lookup(component);
    json_t *json = evecs_json_encode(world, id, evecs_get(world, entity, id));
    std::string text = taken(evecs_json_dump(json));
    json_decref(json);
    return text;
}

void expect_part(const std::string &text, const std::string &part) {
    cr_assert(text.find(part) != std::string::npos, "%s\nlacks\n%s", text.c_str(), part.c_str());
}

Bag full_bag() {
    return {
        "mine", {{"gem", 2}, {long_text(), 3}}, {{"a", "b"}, {}}, {"left", ""}, {0.5F}, {"axe", 4},
        9};
}

std::string full_bag_as_json() {
    return "{'label':'mine','items':[{'name':'gem','count':2},{'name':'" + long_text() +
           "','count':3}],'pages':[['a','b'],[]],'hands':['left',''],'weights':[0.5],'best':{'name'"
           ":'axe','count':4}}";
}

struct Kit {
    std::vector<Item> parts = {{long_text(), 2}};
};

struct Tally {
    std::map<char, int> counts;

    std::string to_text() const {
        std::string text;
        for (auto [letter, count] : counts) text.append(static_cast<size_t>(count), letter);
        return text;
    }
    bool from_text(const char *text) {
        for (counts.clear(); *text; text++) {
            if (*text == '!') throw std::invalid_argument("no letter");
            counts[*text]++;
        }
        return true;
    }
};

void add_tally(evecs::WorldRef world) {
    world.component<Tally>("Tally", evecs::AsText<&Tally::to_text, &Tally::from_text>());
}

struct Said {
    std::string errors;
};

// A world that has imported game.json.
struct StandIn : Said, evecs::World {
    StandIn() : World([this](const evecs_error &error) { errors += error.message; }) {
        evecs_lua_enable(*this, nullptr);
        EXPECT(evecs_lua_import_host(*this, "game.json") == EVECS_OK);
    }

    bool load(bool (*run)(evecs_world *, void *)) {
        evecs_mod_desc native = {};
        native.name = "native";
        native.version = "1";
        native.load = run;
        return evecs_mod_load(*this, &native) == EVECS_OK;
    }
};

void load_lua(Game &world, const std::string &source) {
    put("mods/m/mod.json", "{'name': 'm', 'version': '1.0.0'}");
    put("mods/m/init.lua", source);
    evecs_lua_enable(world, nullptr);
    evecs_mods_load(world, "mods", nullptr);
    expect_text(world.take_errors(), "");
}

void install(const char *library, bool throws) {
    put("mods/diary/mod.json",
        std::string("{'name': 'diary', 'version': '1.0.0', 'settings': {'throws': ") +
            (throws ? "true}}" : "false}}"));
    fs::path copy = "mods/diary/mod" + fs::path(library).extension().string();
    fs::remove(copy);
    fs::copy_file(library, copy);
}

} // namespace

Test(addons, containers_and_codecs_are_saved) {
    Folder folder;
    {
        Game world;
        add_tally(world);
        world.spawn_as(0, "ann", full_bag(), Tally{{{'a', 2}, {'b', 1}}});
        world.send(Item{"sent", 1});
        world.send(Item{long_text(), 2});
        world.schedule(evecs::after(2), Item{"later", 1});
        EXPECT(evecs_save(world, "save.json") == EVECS_OK);
    }
    Game world;
    add_tally(world);
    EXPECT(evecs_load(world, "save.json") == EVECS_OK);
    evecs::Entity ann = world.find_entity("ann");
    expect_text(shown(ann, "Bag"), full_bag_as_json());
    EXPECT(ann.get<Bag>()->items[1].name == long_text() && ann.get<Bag>()->unlisted == 0);
    EXPECT(ann.get<Tally>()->counts == std::map<char, int>{{'a', 2}, {'b', 1}});
    EXPECT(world.peek<Item>().size() == 2 && world.peek<Item>()[0].name == "sent");
    std::string heard;
    world.listen("hear", "Item", [&](const Item &item) { heard += item.name; });
    world.step(2);
    expect_text(heard, "later");
}

Test(addons, lua_reads_and_writes_members) {
    Folder folder;
    Game world;
    load_lua(world, R"(
        evecs.component('Note', 'words: string[]')
        evecs.listen { name = 'edit', match = 'Item, source.Bag, target.Bag', run = function(ctx, item, a, b)
            assert(a.label == 'mine' and #a.items == 2 and a.pages[1][2] == 'b' and a.best.count == 4)
            item.name = item.name .. ', with enough added to leave the string'
            a.items[1], a.items[2] = a.items[2], a.items[1]
            a.items[2].name = 'ruby'
            a.items:append { count = 5 }
            table.insert(a.pages[2], 'c')
            a.hands = { 'x', 'y' }
            a.best = a.items[2]
            b.pages = a.pages
            b.best = item
            evecs.set(ctx.target, 'Note', { words = a.pages[1] })
            b.pages[2] = evecs.get(ctx.target, 'Note').words
            assert(not pcall(evecs.spawn, { Item = { name = string.rep('z', 99) }, Bag = { label = 1 } }))
            evecs.spawn { name = 'copy', Bag = a, Item = { name = string.rep('z', 999) } }
            evecs.send('Item', { name = 'sent' })
            assert(evecs.fire { Bag = { items = { { name = 'fired' } } } }.Bag.label == 'fired')
        end }
    )");
    world.listen("label", "Bag", [](Bag &bag) { bag.label = bag.items.at(0).name; });
    evecs::Entity ann = world.spawn(full_bag()), bob = world.spawn(Bag{});
    Item item{"key", 1};
    world.fire(item, evecs::Source{ann}, evecs::Target{bob});
    expect_text(world.take_errors(), "");
    expect_text(item.name, "key, with enough added to leave the string");
    expect_text(shown(ann, "Bag"),
                "{'label':'mine','items':[{'name':'" + long_text() +
                    "','count':3},{'name':'ruby','count':2},{'name':'stone','count':5}],'pages':[['"
                    "a','b'],['c']],"
                    "'hands':['x','y'],'weights':[0.5],'best':{'name':'ruby','count':2}}");
    EXPECT(bob.get<Bag>()->pages == std::vector<std::vector<std::string>>{{"a", "b"}, {"a", "b"}});
    expect_text(bob.get<Bag>()->best.name, item.name);
    evecs::Entity copy = world.find_entity("copy");
    expect_text(shown(copy, "Bag"), shown(ann, "Bag"));
    EXPECT(copy.get<Bag>()->unlisted == 9 && copy.get<Item>()->name == std::string(999, 'z'));
    expect_text(world.peek<Item>()[0].name, "sent");
}

Test(addons, a_lua_component_has_cpp_types_as_members) {
    Folder folder;
    Game world;
    world.component<Kit>("Kit", evecs::member("parts", &Kit::parts));
    load_lua(world, R"(
        evecs.component('Loot', 'drops: Item[], best: Item, kits: Kit[], pair: Kit[2], sack: Bag',
                        { default = { best = { count = 7 } } })
        evecs.component('Spare', 'kit: Kit')
        evecs.listen { name = 'rob', match = 'Dead, target.Bag', run = function(ctx, _, bag)
            evecs.add(ctx.target, 'Spare')
            evecs.set(ctx.target, 'Loot', { drops = { bag.items[2], {} }, sack = bag })
            local loot = evecs.get(ctx.target, 'Loot')
            loot.drops:append(bag.best)
            loot.drops:resize(4)
            loot.kits:resize(1)
            loot.kits[1].parts:append { name = 'nail' }
            loot.drops[1], bag.items[1] = bag.items[1], loot.drops[1]
            table.sort(loot.drops, function(a, b) return a.name < b.name end)
            table.insert(bag.items, table.remove(loot.drops, 1))
            evecs.set(ctx.target, 'Item', loot.best)
            evecs.schedule({ target = ctx.target, Loot = { drops = loot.drops } }, { after = 2 })
        end }
        evecs.listen { name = 'gain', match = 'Loot(best.count = 7), target.Bag', run = function(_, loot, bag)
            bag.items = loot.drops
        end }
    )");
    evecs::Entity ann = world.spawn_as(0, "ann", full_bag());
    world.fire(Dead{}, evecs::Target{ann});
    expect_text(world.take_errors(), "");
    std::string stone = "{'name':'stone','count':1}",
                part = "{'name':'" + long_text() + "','count':2}";
    std::string kit = "{'parts':[" + part + "]}";
    std::string loot = "{'drops':[{'name':'gem','count':2}," + stone + "," + stone +
                       "],'best':{'name':'stone','count':7},'kits':[{'parts':[" + part +
                       ",{'name':'nail','count':1}]}],'pair':[" + kit + "," + kit +
                       "],'sack':" + full_bag_as_json() + "}";
    expect_text(shown(ann, "Loot"), loot);
    const std::vector<Item> &items = ann.get<Bag>()->items;
    EXPECT(items.size() == 3 && items[0].name == long_text() && items[2].name == "axe");
    EXPECT(ann.get<Item>()->count == 7);

    evecs::Copy copy;
    world.capture(copy);
    world.step(2);
    EXPECT(evecs_save_copy(copy, "save.json", nullptr) == EVECS_OK);
    world.restore(copy);
    expect_text(shown(ann, "Loot"), loot);
    EXPECT(evecs_load(world, "save.json") == EVECS_OK);
    EXPECT(evecs_mods_reload(world, "m") == EVECS_OK);
    expect_text(shown(ann, "Loot"), loot);
    expect_text(shown(ann, "Spare"), "{'kit':" + kit + "}");
    world.step(2);
    EXPECT(ann.get<Bag>()->items.size() == 3 && ann.get<Bag>()->items[0].name == "gem");
}

Test(addons, a_std_string_keeps_its_zero_bytes) {
    Folder folder;
    Game world;
    const std::string name("a\0b", 3), starts_so("\0c", 2);
    load_lua(world, R"(
        evecs.component('Loot', 'best: Item, sack: Bag')
        evecs.listen { name = 'keep', match = 'Dead, target.Item, target.Bag', run = function(ctx, _, item, bag)
            assert(item.name == 'a\0b' and tostring(item):find('a\0b', 1, true))
            evecs.set(ctx.target, 'Loot', { best = item, sack = bag })
            bag.items:append(evecs.get(ctx.target, 'Loot').best)
            evecs.storage.name = item.name
            assert(select(2, pcall(function() item.name = 'c\0d' end)):find('zero byte'))
        end }
        evecs.listen { name = 'recall', match = 'Shield, target.Loot', run = function(_, _, loot)
            assert(loot.best.name == 'a\0b' and evecs.storage.name == 'a\0b')
            loot.best = { name = 'z' }
        end }
    )");
    Bag bag;
    bag.pages = {{starts_so}};
    evecs::Entity ann = world.spawn_as(0, "ann", Item{name, 1}, bag);
    world.fire(Dead{}, evecs::Target{ann});
    EXPECT(evecs_save(world, "save.json") == EVECS_OK &&
           evecs_load(world, "save.json") == EVECS_OK);
    EXPECT(evecs_mods_reload(world, "m") == EVECS_OK);
    EXPECT(ann.get<Item>()->name == name && ann.get<Bag>()->pages[0][0] == starts_so &&
           ann.get<Bag>()->items.at(0).name == name);
    expect_text(shown(ann, "Item"), "{'name':{'hex':'610062'},'count':1}");

    evecs::Copy copy;
    world.capture(copy);
    evecs_id loot = world.lookup("Loot");
    const char *word = "ink";
    evecs_set_string(world, ann, loot, "best.name", "a");
    evecs_append(world, ann, loot, "sack.pages[0]", &word);
    expect_part(shown(ann, "Loot"), "{'best':{'name':'a','count':1}");
    expect_part(shown(ann, "Loot"), "'pages':[[{'hex':'0063'},'ink']]");
    world.restore(copy);
    world.fire(Shield{}, evecs::Target{ann});
    expect_part(shown(ann, "Loot"), "{'best':{'name':'z','count':1}");

    int changes = 0, heard = 0;
    world.system("watch", "Changed(Item)", [&] { changes++; });
    world.step();
    ann.get<Item>()->name[2] = 'c';
    world.step();
    world.each("Item(name = 'a')", [&] { heard++; });
    for (char letter = 'a'; letter <= 'z'; letter++)
        world.listen(nullptr, (std::string("Item(name = '") + letter + "')").c_str(),
                     [&] { heard++; });
    world.fire(Item{name, 1});
    EXPECT(changes == 2 && heard == 0);

    add_tally(world);
    ann.set(Tally{{{'\0', 1}}});
    EXPECT(evecs_save(world, "save.json") == EVECS_FAILED);
    expect_part(world.take_errors(), "Tally: its encode hook has failed");
}

Test(addons, lua_copies_values_that_hold_zero_bytes) {
    Folder folder;
    Game world;
    load_lua(world, R"(
        evecs.component('Sack', 'items: Item[]')
        evecs.listen { match = 'Dead, target.Bag', run = function(ctx, _, bag)
            evecs.set(ctx.target, 'Sack', { items = bag.items })
            evecs.set(ctx.target, 'Bag', evecs.copy(bag))
            bag.pages:append(evecs.copy(bag.pages[1]))
            assert(not pcall(function() bag.pages[1]:append('c\0d') end))
        end }
    )");
    const std::string name("a\0b", 3);
    Bag bag;
    bag.items = {{name, 1}};
    bag.pages = {{name}};
    evecs::Entity ann = world.spawn(bag);
    world.fire(Dead{}, evecs::Target{ann});
    expect_text(world.take_errors(), "");
    expect_text(shown(ann, "Sack"), "{'items':[{'name':{'hex':'610062'},'count':1}]}");
    EXPECT(ann.get<Bag>()->items.at(0).name == name &&
           ann.get<Bag>()->pages == (std::vector<std::vector<std::string>>{{name}, {name}}));
}

Test(addons, lua_swaps_whole_values) {
    Folder folder;
    Game world;
    load_lua(world, R"(
        evecs.listen { name = 'swap', match = 'Dead, source.Item, target.Item', run = function(ctx, _, a, b)
            evecs.set(ctx.source, 'Item', b)
            evecs.set(ctx.target, 'Item', a)
        end }
    )");
    evecs::Entity ann = world.spawn(Item{"short", 1}), bob = world.spawn(Item{long_text(), 2});
    world.fire(Dead{}, evecs::Source{ann}, evecs::Target{bob});
    EXPECT(ann.get<Item>()->name == long_text() && bob.get<Item>()->name == "short");
}

Test(addons, the_endpoint_reads_writes_fires_and_traces) {
    Game world;
    add_tally(world);
    evecs_remote *remote = evecs_remote_start(world, nullptr);
    auto call = [&](const std::string &method, const std::string &params) {
        std::string message =
            swapped("{'jsonrpc':'2.0','id':1,'method':'" + method + "','params':" + params + "}",
                    '\'', '"');
        return taken(evecs_remote_answer(remote, EVECS_JSON_RPC, message.c_str(), message.size()));
    };
    evecs::Entity ann = world.spawn_as(0, "ann", full_bag(), Tally{{{'a', 2}}});
    expect_part(call("get_entity", "{'entity':'ann'}"),
                full_bag_as_json() + ",'Tally':{'text':'aa'}");
    call("set_component", "{'entity':'ann','component':'Bag','value':{'pages':[['new']]}}");
    call("set_component", "{'entity':'ann','component':'Tally','value':{'text':'zzz'}}");
    const Bag &bag = *ann.get<Bag>();
    EXPECT(bag.pages == std::vector<std::vector<std::string>>{{"new"}} && bag.label == "mine" &&
           bag.unlisted == 9);
    expect_part(call("set_component", "{'entity':'ann','component':'Tally','value':{'text':'!'}}"),
                "refused");
    EXPECT(ann.get<Tally>()->counts == std::map<char, int>{{'z', 3}});

    world.listen("grow", "Item, target.Bag",
                 [](Item &item, Bag &held) { held.label = item.name += long_text(); });
    std::string subscribed = call("subscribe_events", "{'types':['Item']}");
    std::string fired = call(
        "fire_event", "{'components':{'Item':{'name':'x'},'Tally':{'text':'q'}},'target':'ann'}");
    expect_part(fired, "'Item':{'name':'x" + long_text());
    expect_part(fired, "'what':'target.Bag.label','before':'\\'mine\\''");
    call("set_component", "{'entity':'ann','component':'Bag','value':{'label':{'hex':'610062'}}}");
    EXPECT(ann.get<Bag>()->label == std::string("a\0b", 3));
    size_t id = subscribed.find("'subscription':");
    EXPECT(id != std::string::npos);
    std::string polled = call(
        "take_events", "{" + subscribed.substr(id, subscribed.find_first_of(",}", id) - id) + "}");
    expect_part(polled,
                "'data':{'name':'x" + long_text() + "','count':1},'with':{'Tally':{'text':'q'}}");
    expect_part(call("fire_event", "{'components':{'Item':{}},'target':'ann'}"),
                R"('before':'\'a\\0b\'')");
}

Test(addons, a_host_is_exported_for_modders) {
    Folder folder;
    {
        Game world;
        add_tally(world);
        world.prefab("Pack", full_bag(), Tally{{{'a', 2}}});
        evecs_component_desc loot = {};
        loot.name = "Loot";
        loot.declaration = "best: Item, luck: i32";
        EXPECT(evecs_component(world, &loot));
        evecs_lua_enable(world, nullptr);
        EXPECT(evecs_lua_export_host(world, "game.json", "game.d.lua") == EVECS_OK);
    }
    std::string errors;
    evecs::World stand_in([&](const evecs_error &error) { errors += error.message; });
    evecs_lua_enable(stand_in, nullptr);
    EXPECT(evecs_lua_import_host(stand_in, "game.json") == EVECS_OK);
    evecs::Entity pack = stand_in.lookup("Pack");
    expect_text(shown(pack, "Bag"), full_bag_as_json());

    // A mod in Lua has used the types by the time that one in C++ brings their hooks.
    put("mods/m/mod.json", "{'name': 'm', 'version': '1.0.0'}");
    put("mods/m/init.lua", R"(
        evecs.component('Stash', 'items: Item[]')
        evecs.prefab { name = 'Sword', Item = { name = 'sword' } }
        evecs.setup { run = function()
            evecs.spawn { name = 'ann', Bag = evecs.get(evecs.lookup('Pack'), 'Bag'), Loot = true,
                          Stash = { items = { { name = 'coin' } } } }
        end }
        evecs.listen { name = 'hide', match = [[Item(name = 'key'), target.Stash]], run = function(_, item, stash)
            stash.items:append(item)
        end }
    )");
    evecs_mods_load(stand_in, "mods", nullptr);
    stand_in.step();
    expect_text(errors, "");
    evecs::Entity ann = stand_in.find_entity("ann");
    evecs_mod_desc native = {};
    native.name = "native";
    native.version = "1";
    native.load = [](evecs_world *in, void *fails) {
        evecs::WorldRef world(in);
        add_items(world);
        add_tally(world);
        EXPECT(world.lookup("Pack").get<Bag>()->items.at(1).name == long_text());
        world.listen("pocket", "Item, target.Bag",
                     [](const Item &item, Bag &bag) { bag.label += item.name; });
        return !*static_cast<bool *>(fails);
    };
    for (bool fails : {true, false, true, false}) {
        native.user = &fails;
        EXPECT(evecs_mod_load(stand_in, &native) == (fails ? EVECS_FAILED : EVECS_OK));
        expect_text(std::exchange(errors, ""), fails ? "its load function returned false" : "");
        expect_text(shown(pack, "Bag"), full_bag_as_json());
        expect_text(shown(ann, "Bag"), full_bag_as_json());
        expect_text(shown(stand_in.lookup("Sword"), "Item"), "{'name':'sword','count':1}");
    }
    add_items(stand_in);
    stand_in.fire(Item{"key", 2}, evecs::Target{ann});
    evecs_mod_unload(stand_in, "native");
    EXPECT(evecs_save(stand_in, "save.json") == EVECS_OK &&
           evecs_load(stand_in, "save.json") == EVECS_OK);
    expect_text(ann.get<Bag>()->label + pack.get<Bag>()->label, "minekeymine");
    expect_text(shown(ann, "Stash"),
                "{'items':[{'name':'coin','count':1},{'name':'key','count':2}]}");
    expect_text(shown(ann, "Loot") + errors, "{'best':{'name':'stone','count':1},'luck':0}");
}

Test(addons, a_stand_in_saves_what_has_a_codec_in_the_game) {
    Folder folder;
    {
        Game world;
        add_tally(world);
        world.prefab("Score", Tally{});
        EXPECT(evecs_lua_export_host(world, "game.json", nullptr) == EVECS_OK);
    }
    StandIn world;
    evecs::Entity score = world.spawn_from(world.lookup("Score"));
    EXPECT(evecs_save(world, "save.json") == EVECS_OK &&
           evecs_load(world, "save.json") == EVECS_OK);
    EXPECT(evecs_has(world, score, world.lookup("Tally")));
    expect_text(world.errors, "");
}

Test(addons, a_mod_declares_again_what_has_a_stand_in_as_a_member) {
    Folder folder;
    static auto add_loot = [](evecs_world *in, const char *declaration) {
        evecs_component_desc loot = {};
        loot.name = "Loot";
        loot.declaration = declaration;
        return evecs_component(in, &loot) != 0;
    };
    {
        Game world;
        EXPECT(add_loot(world, "all: Item[]"));
        EXPECT(evecs_lua_export_host(world, "game.json", nullptr) == EVECS_OK);
    }
    StandIn world;
    EXPECT(world.load([](evecs_world *in, void *) {
        add_items(evecs::WorldRef(in));
        return add_loot(in, "all: Item[]");
    }));
    EXPECT(!add_loot(world, "all: Bag[]"));
}

Test(addons, a_mod_is_told_to_describe_a_stand_in) {
    Folder folder;
    EXPECT(evecs_lua_export_host(Game(), "game.json", nullptr) == EVECS_OK);
    StandIn world;
    EXPECT(!world.load([](evecs_world *in, void *) {
        return static_cast<bool>(evecs::WorldRef(in).component<Item>("Item"));
    }));
    expect_part(world.errors, "Item stands in for the game's, so give its members or its codec");
}

Test(addons, a_native_mod_reloads_with_its_containers) {
    Folder folder;
    Game world;
    install(MOD1, false);
    EXPECT(evecs_mods_load(world, "mods", nullptr) == EVECS_OK);
    evecs::Entity ann = world.spawn();
    evecs_add(world, ann, world.lookup("Diary"));
    world.fire(Damage{1});
    EXPECT(evecs_mods_reload(world, "diary") == EVECS_OK);
    world.fire(Damage{3});
    EXPECT(evecs_save(world, "save.json") == EVECS_OK &&
           evecs_load(world, "save.json") == EVECS_OK);
    for (const char *library : {MOD1, MOD2}) {
        install(library, true);
        EXPECT(evecs_mods_reload(world, "diary") == EVECS_FAILED);
        expect_part(world.take_errors(), "no ink");
        expect_text(shown(ann, "Diary"), "{'lines':['1','3']}");
    }
    install(MOD2, false);
    EXPECT(evecs_mods_reload(world, "diary") == EVECS_OK);
    world.fire(Damage{4});
    evecs_mods_unload(world, "diary");
    EXPECT(world.fire(Damage{5}).ran == 0 && evecs_mods_reload(world, "diary") == EVECS_OK);
    expect_text(shown(ann, "Diary"), "{'title':'untitled','lines':['1','3','8']}");
}
