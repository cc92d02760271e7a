// A native mod in C++. Its second edition gives Diary another member.
#include <evecs.hpp>
#include <evecs/mods.h>
#include <stdexcept>

struct Damage {
    int amount;
};

struct Diary {
#if EDITION == 2
    std::string title = "untitled";
#endif
    std::vector<std::string> lines;
};

static evecs::Handle writer;
static evecs::Query diaries;

static void load(evecs::WorldRef world, const evecs_mod &mod) {
    world.component<Damage>("Damage", evecs::member("amount", &Damage::amount));
    world.component<Diary>("Diary",
#if EDITION == 2
                           evecs::member("title", &Diary::title),
#endif
                           evecs::member("lines", &Diary::lines));
    diaries = world.query("Diary");
    writer = world.listen("write", "Damage", EVECS_EFFECT, [](const Damage &hit) {
        diaries.each(
            [&](Diary &diary) { diary.lines.push_back(std::to_string(EDITION * hit.amount)); });
    });
    if (evecs_setting_bool(&mod, "throws")) throw std::runtime_error("no ink");
}

EVECS_CPP_MOD(load);
