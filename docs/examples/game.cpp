// A headless game with a Lua mod. Its spatial index and its client's world follow it by Changed,
// Restored and lifecycle events alone, and each frame checks them against brute force.
#include <evecs.hpp>
#include <evecs/json.h>
#include <evecs/lua.h>

#include <cstdio>
#include <map>
#include <set>

using evecs::Context;
using evecs::Entity;
using evecs::member;

struct Position {
    int x, y;
    bool operator==(const Position &other) const { return x == other.x && y == other.y; }
};
struct Velocity {
    int x, y;
};
struct Health {
    int points;
    bool operator==(const Health &other) const { return points == other.points; }
};
struct Title {
    std::string text;
    bool operator==(const Title &other) const { return text == other.text; }
};
struct Wind {
    int speed;
};

// Which entities are in each square of a grid.
class Grid {
  public:
    using Cell = std::pair<int, int>;
    using Cells = std::map<Cell, std::set<evecs_id>>;
    static Cell cell_of(const Position &at) { return {at.x / 10, at.y / 10}; }

    explicit Grid(evecs::WorldRef world) {
        rules[0] = world.system("index", "Changed(Position)", EVECS_FRAME,
                                [this](Entity unit, const Position &at) { put(unit, at); });
        rules[1] = world.listen("unindex", "Removing(Position)", EVECS_MONITOR,
                                [this](Context ctx) { drop(ctx.target()); });
        rules[2] = world.listen("prune", "Restored", EVECS_MONITOR, [this](Context ctx) {
            for (auto [unit, cell] : std::map(places))
                if (!ctx.world().entity(unit).has<Position>()) drop(unit);
        });
    }

    Cells cells;

  private:
    void put(evecs_id unit, const Position &at) {
        drop(unit);
        cells[places[unit] = cell_of(at)].insert(unit);
    }

    void drop(evecs_id unit) {
        auto place = places.extract(unit);
        if (!place) return;
        cells[place.mapped()].erase(unit);
        if (cells[place.mapped()].empty()) cells.erase(place.mapped());
    }

    std::map<evecs_id, Cell> places;
    evecs::Handle rules[3];
};

// Another world, with a twin of each of the server's entities that has something to show.
class Client {
  public:
    explicit Client(evecs::WorldRef of) : server(of) {
        mirror<Title>("Title", member("text", &Title::text));
        mirror<Health>("Health");
        mirror<Position>("Position");
        rules.emplace_back(server.listen(nullptr, "Despawning", EVECS_MONITOR, [this](Context ctx) {
            if (auto twin = twins.extract(ctx.target())) twin.mapped().despawn();
        }));
        rules.emplace_back(server.listen(nullptr, "Restored", EVECS_MONITOR, [this] {
            for (auto [unit, twin] : std::map(twins))
                if (!server.entity(unit).alive()) twin.despawn(), twins.erase(unit);
        }));
    }

    // Whether it has the server's values, and no others.
    template <class T> bool agrees(const char *name) const {
        size_t theirs = 0, same = 0, ours = 0;
        server.each(name, [&](Entity unit, const T &value) {
            auto twin = twins.find(unit);
            const T *copy = twin == twins.end() ? nullptr : twin->second.get<T>();
            theirs++;
            same += copy && *copy == value;
        });
        world.each(name, [&] { ours++; });
        return same == theirs && ours == theirs;
    }

    size_t updates = 0;

  private:
    template <class T, class... Members> void mirror(const std::string &name, Members... members) {
        world.component<T>(name.c_str(), members...);
        std::string changed = "Changed(" + name + ")", removing = "Removing(" + name + ")";
        rules.emplace_back(server.system(nullptr, changed.c_str(), EVECS_FRAME,
                                         [this](Entity unit, const T &value) {
                                             if (!twins.count(unit))
                                                 twins.emplace(unit, world.spawn());
                                             twins.at(unit).set(value);
                                             updates++;
                                         }));
        rules.emplace_back(
            server.listen(nullptr, removing.c_str(), EVECS_MONITOR, [this](Context ctx) {
                if (twins.count(ctx.target())) twins.at(ctx.target()).remove<T>();
            }));
        rules.emplace_back(server.listen(nullptr, "Restored", EVECS_MONITOR, [this] {
            for (std::pair<evecs_id, Entity> pair : twins)
                if (!server.entity(pair.first).has<T>()) pair.second.remove<T>();
        }));
    }

    evecs::WorldRef server;
    evecs::World world;
    std::map<evecs_id, Entity> twins;
    std::vector<evecs::Handle> rules;
};

static void start(evecs::WorldRef world) {
    world.component<Position>("Position", member("x", &Position::x), member("y", &Position::y));
    world.component<Velocity>("Velocity", member("x", &Velocity::x), member("y", &Velocity::y));
    world.component<Health>("Health", member("points", &Health::points));
    world.component<Title>("Title", member("text", &Title::text));
    world.component<Wind>("Wind", member("speed", &Wind::speed));
    world.system("move", "Position, Velocity, world.Wind",
                 [](Position &at, const Velocity &step, const Wind &wind) {
                     at.x += step.x + wind.speed;
                     at.y += step.y;
                 });
    world.system("muster", "", EVECS_SETUP, [](Context ctx) {
        ctx.world().own().set(Wind{1});
        for (int i = 0; i < 100; i++) {
            Entity unit = ctx.world().spawn(Position{i, 100 - i}, Health{5},
                                            Title{"unit " + std::to_string(i)});
            if (i % 10 == 0) unit.set(Velocity{1, i % 3});
        }
    });
    evecs_lua_enable(world, nullptr);
    evecs_mods_load(world, "game_mods", nullptr);
}

int main() { // NOLINT(bugprone-exception-escape)
    evecs::World world;
    start(world);
    Grid grid(world);
    Client client(world);

    int wrong = 0;
    auto play = [&](const char *what, int frames) {
        size_t units = 0, before = client.updates;
        for (int frame = 0; frame < frames; frame++) {
            world.step();
            Grid::Cells truth;
            units = 0;
            world.each("Position", [&](Entity unit, const Position &at) {
                truth[Grid::cell_of(at)].insert(unit);
                units++;
            });
            wrong += grid.cells != truth || !client.agrees<Position>("Position") ||
                     !client.agrees<Health>("Health") || !client.agrees<Title>("Title");
        }
        printf("%-12s %3zu units in %2zu cells, %4zu updates, %d wrong frames\n", what, units,
               grid.cells.size(), client.updates - before, wrong);
    };

    play("start", 20);
    evecs_save(world, "quick.json");
    play("quick-save", 10);
    evecs::Copy checkpoint;
    world.capture(checkpoint);
    play("checkpoint", 30);
    world.restore(checkpoint);
    play("rollback", 30);
    evecs_load(world, "quick.json");
    play("quick-load", 10);
    return wrong;
}
