// Components by type, and lambdas as rules.
#include <evecs.hpp>

#include <cstdio>

struct Damage {
    int amount;
};
struct Shield {
    int rating;
};
struct Diary {
    std::vector<std::string> lines;
};
struct Dead {};

int main() {
    evecs::World world;
    world.component<Damage>("Damage", evecs::member("amount", &Damage::amount));
    world.component<Shield>("Shield", evecs::member("rating", &Shield::rating));
    world.component<Diary>("Diary", evecs::member("lines", &Diary::lines));
    world.component<Dead>("Dead");

    world.listen("shield", "Damage, target.Shield",
                 [](Damage &hit, const Shield &shield) { hit.amount -= shield.rating; });
    world.listen("note", "Damage, !target.Dead, ?target.Diary", EVECS_EFFECT,
                 [](const Damage &hit, Diary *diary) {
                     if (diary) diary->lines.push_back("took " + std::to_string(hit.amount));
                 });
    world.system("read", "Changed(Diary)", [](evecs::Entity owner, const Diary &diary) {
        for (const std::string &line : diary.lines) printf("%s %s\n", owner.name(), line.c_str());
    });

    evecs::Entity knight = world.spawn(Shield{3}, Diary{});
    knight.set_name("knight");
    world.fire(Damage{10}, evecs::Target{knight});
    world.step(5);
}
