// The types that the C++ tests share, and a world that records its errors.
#pragma once

#include <criterion/criterion.h>
#include <evecs.hpp>

#define EXPECT(...) cr_assert((__VA_ARGS__), "%s", #__VA_ARGS__)

inline void expect_text(const std::string &got, const std::string &want) {
    cr_assert(got == want, "got\n%s\nnot\n%s", got.c_str(), want.c_str());
}

struct Damage {
    int amount;
};
struct Shield {
    int rating = 3;
};
struct Dead {};
struct Owner : evecs::Link {};

struct Item {
    std::string name = "stone";
    int count = 1;
};

struct Bag {
    std::string label;
    std::vector<Item> items;
    std::vector<std::vector<std::string>> pages;
    std::array<std::string, 2> hands;
    std::vector<float> weights;
    Item best;
    int unlisted = 0;
};

// Too long to lie inside a std::string.
inline std::string long_text() { return "a text that is long enough to be kept on the heap"; }

inline void add_items(evecs::WorldRef world) {
    using evecs::member;
    world.component<Item>("Item", member("name", &Item::name), member("count", &Item::count));
    world.component<Bag>("Bag", member("label", &Bag::label), member("items", &Bag::items),
                         member("pages", &Bag::pages), member("hands", &Bag::hands),
                         member("weights", &Bag::weights), member("best", &Bag::best),
                         evecs::unsaved(&Bag::unlisted));
}

struct Errors {
    std::vector<std::string> errors;
};

struct Game : Errors, evecs::World {
    explicit Game(const evecs_world_desc &desc = {})
        : World([this](const evecs_error &error) { errors.emplace_back(error.message); }, desc) {
        using evecs::member;
        component<Damage>("Damage", member("amount", &Damage::amount));
        component<Shield>("Shield", member("rating", &Shield::rating));
        component<Dead>("Dead");
        link<Owner>("Owner");
        add_items(*this);
    }
    Game(const Game &) = delete;
    ~Game() { expect_text(take_errors(), ""); }

    std::string take_errors() {
        std::string all;
        for (const std::string &error : std::exchange(errors, {}))
            all += (all.empty() ? "" : "\n") + error;
        return all;
    }
};
