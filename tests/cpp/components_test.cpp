// C++ types as components.
#include "game.hpp"

#include <map>
#include <optional>
#include <stdexcept>

using evecs::member;

namespace {

enum class Mood { calm, angry };
enum class Small : uint8_t { one = 1 };

struct Base {
    bool flag;
};

struct alignas(64) Mixed : Base {
    int16_t grid[2][3];
    double real;
    unsigned long long big;
    Mood mood;
    Small small;
    evecs::Id friend_of;
    const char *text;
    Shield shield;
};

// Throws when it is copied, moved or compared with `throws` set.
struct Touchy {
    bool throws = false;
    int number = 7;

    Touchy() = default;
    Touchy(bool should, int value) : throws(should), number(value) {}
    Touchy(const Touchy &other) : number(other.number) {
        if (other.throws) throw std::runtime_error("ouch");
    }
    bool operator==(const Touchy &other) const {
        if (throws || other.throws) throw std::runtime_error("no comparing");
        return number == other.number;
    }
};

template <size_t> struct Numbered { size_t value; };

template <size_t... number> void check_numbered(Game &world, std::index_sequence<number...>) {
    (world.component<Numbered<number>>(("N" + std::to_string(number)).c_str()), ...);
    const evecs_id ids[] = {world.id<Numbered<number>>()...};
    for (size_t i = 0; i < sizeof...(number); i++)
        expect_text(evecs_name(world, ids[i]), "N" + std::to_string(i));
}

} // namespace

Test(components, members_are_deduced) {
    Game world;
    evecs_id id = world.component<Mixed>(
        "Mixed", member("flag", &Mixed::flag), member("grid", &Mixed::grid),
        member("real", &Mixed::real), evecs::transient, member("big", &Mixed::big),
        member("mood", &Mixed::mood, "calm, angry"), member("small", &Mixed::small),
        member("friend_of", &Mixed::friend_of), member("text", &Mixed::text),
        member("shield", &Mixed::shield));
    const evecs_component_info *info = evecs_component_of(world, id);
    EXPECT(info && info->transient && !info->has_hooks && info->alignment == 64);
    const evecs_kind kinds[] = {EVECS_BOOL, EVECS_ARRAY,  EVECS_F64,    EVECS_U64,   EVECS_ENUM,
                                EVECS_U8,   EVECS_ENTITY, EVECS_STRING, EVECS_STRUCT};
    EXPECT(info->type->count == std::size(kinds));
    for (size_t i = 0; i < std::size(kinds); i++)
        EXPECT(info->type->members[i].type->kind == kinds[i]);
    const evecs_type *grid = info->type->members[1].type;
    EXPECT(grid->count == 2 && grid->item->count == 3 && grid->item->item->kind == EVECS_I16);

    evecs::Entity entity = world.spawn();
    entity.add<Mixed>();
    EXPECT(entity.get<Mixed>()->shield.rating == 3);
    entity.get<Mixed>()->mood = Mood::angry;
    int found = 0;
    world.each("Mixed(mood = angry, shield.rating = 3)", [&] { found++; });
    EXPECT(found == 1);
}

Test(components, two_worlds_give_a_type_their_own_ids) {
    Game first;
    evecs::World second;
    second.component<Shield>("Guard");
    second.component<Damage>("Harm");
    EXPECT(first.id<Damage>() != second.id<Damage>());
    evecs::Entity a = first.spawn(Damage{1}, Shield{2}), b = second.spawn(Damage{3}, Shield{4});
    EXPECT(a.get<Damage>()->amount == 1 && b.get<Damage>()->amount == 3);
    EXPECT(evecs::WorldRef(static_cast<evecs_world *>(second)).id<Shield>() ==
           evecs_lookup(second, "Guard"));
}

Test(components, there_may_be_more_types_than_quick_places) {
    Game world;
    check_numbered(world, std::make_index_sequence<256>());
}

Test(components, a_type_that_is_not_registered_is_named) {
    Game world;
    EXPECT(!world.listen("early", "Damage", [](const Touchy &) {}));
    EXPECT(world.take_errors().find("Touchy is not registered") != std::string::npos);
    struct Outer {
        std::vector<Base> inner;
    };
    EXPECT(!world.component<Outer>("Outer", member("inner", &Outer::inner)));
    EXPECT(world.take_errors().find("Base is not registered") != std::string::npos);
}

Test(components, strings_and_vectors_outlast_moves) {
    Game world;
    std::vector<evecs::Entity> all;
    for (int i = 0; i < 200; i++) {
        Bag bag;
        bag.label = std::to_string(i);
        bag.items = {{long_text(), i}};
        all.push_back(world.spawn(bag));
    }
    world.each("Bag", [](evecs::Entity entity, const Bag &bag) {
        if (bag.items[0].count % 2) entity.set(Item{bag.label, 2});
    });
    for (size_t i = 0; i < all.size(); i += 3) all[i].despawn();
    for (size_t i = 0; i < all.size(); i++) {
        const Bag *bag = all[i].get<Bag>();
        EXPECT(i % 3 ? bag->label == std::to_string(i) && bag->items[0].name == long_text() : !bag);
        if (i % 3 && i % 2) expect_text(all[i].get<Item>()->name, std::to_string(i));
    }
}

Test(components, the_c_calls_edit_containers) {
    Game world;
    evecs::Entity holder = world.spawn(Bag{});
    evecs_id id = world.id<Bag>();
    const char *word = "ink";
    evecs_set_string(world, holder, id, "hands[1]", long_text().c_str());
    evecs_resize(world, holder, id, "items", 2);
    evecs_set_string(world, holder, id, "items[1].name", "gem");
    evecs_resize(world, holder, id, "pages", 1);
    evecs_append(world, holder, id, "pages[0]", &word);
    Bag &bag = *holder.get<Bag>();
    bag.weights = {1.5F};
    for (int i = 0; i < 9; i++) evecs_append(world, holder, id, "weights", bag.weights.data());
    EXPECT(bag.hands[1] == long_text() && bag.items[0].name == "stone" &&
           bag.items[1].name == "gem");
    EXPECT(bag.pages == std::vector<std::vector<std::string>>{{"ink"}});
    EXPECT(bag.weights == std::vector<float>(10, 1.5F));

    Bag other = bag;
    const evecs_type *type = evecs_component_of(world, id)->type;
    EXPECT(evecs_equal(type, &bag, &other));
    other.pages[0][0] = "quill";
    EXPECT(!evecs_equal(type, &bag, &other));
}

Test(components, value_terms_read_a_std_string) {
    Game world;
    int heard = -1;
    for (int i = 0; i < 100; i++)
        world.listen(nullptr, ("Item(name = 'n" + std::to_string(i) + "')").c_str(),
                     [&heard, i] { heard = i; });
    for (int i = 0; i < 100; i++) {
        EXPECT(world.fire(Item{"n" + std::to_string(i), 1}).ran == 1 && heard == i);
        world.spawn(Item{"n" + std::to_string(i), i});
    }
    world.each("Item(name = 'n42')", [&](const Item &item) { heard = item.count; });
    EXPECT(heard == 42);
}

Test(components, a_hook_that_throws_is_reported_and_leaves_the_default) {
    Game world;
    world.component<Touchy>("Touchy");
    evecs::Entity entity = world.spawn(Touchy{true, 1});
    EXPECT(world.take_errors().find("Touchy failed, so it has its default: ouch") !=
           std::string::npos);
    EXPECT(entity.get<Touchy>()->number == 7);

    entity.set(Touchy{false, 2});
    entity.get<Touchy>()->throws = true;
    entity.add<Dead>();
    EXPECT(world.take_errors().find("ouch") != std::string::npos);
    EXPECT(entity.get<Touchy>()->number == 7 && entity.has<Dead>());

    int changes = 0;
    world.system("watch", "Changed(Touchy)", [&] { changes++; });
    world.step(2);
    entity.get<Touchy>()->throws = true;
    world.step();
    EXPECT(changes == 2 && world.take_errors().find("no comparing") == 0);
    entity.get<Touchy>()->throws = false;
}

Test(components, links_and_prefabs) {
    Game world;
    evecs::Entity player = world.spawn_as(0, "ann"),
                  wolf = world.prefab("Wolf", Shield{5}, Item{"fang", 2});
    world.prefab(nullptr, evecs::Parent{wolf}, Dead{});
    evecs::Entity pet = world.spawn_from(wolf, Owner{player}, Shield{6});
    EXPECT(pet.get<Shield>()->rating == 6 && pet.get<Item>()->name == "fang");
    EXPECT(pet.linked<Owner>() == world.find_entity("ann") && *pet.get<Owner>() == player);
    EXPECT(player.holders<Owner>() == std::vector{pet});
    EXPECT(pet.holders<evecs::Parent>().at(0).has<Dead>());
    pet.set(Owner{});
    EXPECT(!pet.linked<Owner>() && world.lookup("Wolf") == wolf);
}

Test(components, a_type_stands_for_one_component) {
    Game world;
    evecs::Entity knight = world.spawn(Shield{5});
    EXPECT(world.component<Shield>("Shield") == world.id<Shield>());
    EXPECT(!world.component<Shield>("Ward"));
    expect_text(world.take_errors(),
                "the type Shield stands for Shield already: derive one for Ward");
    EXPECT(knight.get<Shield>()->rating == 5);
}

// What registering it reports.
template <class T, class... Parts> static std::string said_of(const Parts &...parts) {
    Game world;
    EXPECT(world.component<T>("T", parts...));
    return world.take_errors();
}

template <class T, class Forgotten, class... Parts>
static void expect_missed(Forgotten forgotten, const Parts &...parts) {
    std::string said = said_of<T>(parts...);
    EXPECT(said.find("T has a member") == 0 && said.find('\n') == std::string::npos);
    expect_text(said_of<T>(evecs::unsaved(forgotten), parts...), "");
    expect_text(said_of<T>(parts..., evecs::rest_unsaved), "");
    expect_text(said_of<T>(parts..., evecs::transient), "");
}

Test(components, a_member_that_is_not_listed_is_warned_of) {
    struct InPadding {
        std::string name;
        bool grid[2][2], forgotten;
    };
    expect_missed<InPadding>(&InPadding::forgotten, member("name", &InPadding::name),
                             member("grid", &InPadding::grid));
    struct Wide {
        double real;
        bool flag;
    };
    struct Derived : Wide {
        bool listed, forgotten;
        std::string name;
    };
    expect_missed<Derived>(&Derived::forgotten, member("real", &Derived::real),
                           member("flag", &Derived::flag), member("listed", &Derived::listed),
                           member("name", &Derived::name));
    struct Caching {
        std::map<int, int> forgotten;
        std::string name;
        std::optional<int> maybe;
    };
    expect_missed<Caching>(&Caching::forgotten, evecs::unsaved(&Caching::maybe),
                           member("name", &Caching::name));
    struct Virtual {
        virtual ~Virtual() = default;
        int listed = 0;
        const Virtual *forgotten = nullptr;
    };
    expect_missed<Virtual>(&Virtual::forgotten, member("listed", &Virtual::listed));
    struct Constructed {
        explicit Constructed(int start = 1) : listed(start) {}
        int listed;
        bool flag = false, forgotten = false;
    };
    Constructed probe;
    if (EVECS_WITHOUT_PADDING(&probe))
        expect_missed<Constructed>(&Constructed::forgotten, member("listed", &Constructed::listed),
                                   member("flag", &Constructed::flag));
    EXPECT(probe.listed == 1);
}

Test(components, a_member_whose_type_is_a_base_is_not_warned_of) {
    struct Vector {
        float x, y;
    };
    struct Velocity : Vector {
        Vector last;
    };
    expect_text(said_of<Velocity>(member("x", &Vector::x), member("y", &Vector::y),
                                  evecs::unsaved(&Velocity::last)),
                "");
}
