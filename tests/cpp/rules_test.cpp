// Lambdas as listeners, systems and queries.
#include "game.hpp"

#include <stdexcept>

using evecs::Context;
using evecs::Entity;
using evecs::Source;
using evecs::Target;

Test(rules, a_listener_takes_its_fields) {
    Game world;
    // clang-format off
    world.listen("shield", "Damage, target.Shield", [](Damage &hit, const Shield &shield) { hit.amount -= shield.rating; });
    // clang-format on
    world.listen("pets", "!source.Dead, Damage, ?source.Shield, target.Owner",
                 [](Context ctx, Damage &hit, const Shield *shield, Owner owner) {
                     hit.amount += shield ? 100 : 1000;
                     if (owner == ctx.source()) ctx.cancel("own pet");
                     ctx.event().set(Item{long_text(), 1});
                 });
    Entity ann = world.spawn(Shield{}), bob = world.spawn(),
           pet = world.spawn(Shield{2}, Owner{ann});
    Damage hit{10};
    evecs::Outcome outcome = world.fire(hit, Source{bob}, Target{pet});
    EXPECT(hit.amount == 1008 && outcome.ran == 2 && !outcome.cancelled);
    EXPECT(outcome.get<Item>()->name == long_text() && !outcome.gained<Dead>());

    const Damage fixed{10};
    expect_text(world.fire(fixed, Source{ann}, Target{pet}).reason, "own pet");
    EXPECT(fixed.amount == 10);
}

Test(rules, an_event_has_any_number_of_values_and_may_be_a_dry_run) {
    Game world;
    world.listen("all", "Damage, Dead, Bag, Item, Owner.Shield",
                 [](Item &item, Shield &shield) { item.name += std::to_string(shield.rating++); });
    Entity ann = world.spawn(Shield{});
    Item item;
    world.fire(Damage{}, Dead{}, Bag{}, item, Owner{ann}, evecs::dry_run);
    world.fire(Damage{}, Dead{}, Bag{}, item, Owner{ann});
    EXPECT(item.name == "stone33" && ann.get<Shield>()->rating == 4);
}

Test(rules, parameters_that_disagree_are_refused_by_name) {
    Game world;
    auto refused = [&](evecs::Rule rule, const std::string &why) {
        EXPECT(!rule);
        expect_text(world.take_errors(), "r does not fit " + why);
    };
    refused(world.listen("r", "Damage", [](Shield &) {}),
            "'Damage': its parameter Shield has no term of its own");
    refused(world.listen("r", "!Damage", [](Damage *) {}),
            "'!Damage': its parameter Damage has no term of its own");
    refused(world.listen("r", "Damage|Shield", [](Damage *) {}),
            "'Damage|Shield': its parameter Damage has no term of its own");
    refused(world.listen("r", "Damage, Shield", [](Shield &, Damage &) {}),
            "'Damage, Shield': its parameter Damage is out of the order of the terms");
    refused(world.listen("r", "?Damage", [](Damage &) {}),
            "'?Damage': its parameter Damage may be absent, so take a pointer");
    refused(world.listen("r", "Dead", [](Dead) {}),
            "'Dead': its parameter Dead is a tag, which has no data to pass");
    refused(world.listen("r", "source.Item, target.Item", [](Item &) {}),
            "'source.Item, target.Item': its parameter Item could be any of several terms, so take "
            "each of them");
    refused(world.system("r", "Item", [](Item &, Item &) {}),
            "'Item': its parameter Item is taken more often than the pattern has it");
    refused(world.system("r", "Owner", [](Owner &) {}),
            "'Owner': its parameter Owner must be const: a link changes only when it is set");
    refused(world.listen("r", "Original(Damage)", [](Damage &) {}),
            "'Original(Damage)': its parameter Damage must be const: an Original is read-only");
    refused(world.system("r", "Owner.Item", evecs::Running().parallel(), [](Item &) {}),
            "'Owner.Item': its parameter Item must be const: a parallel callback may write only "
            "its own rows");
    for (evecs_stage stage : {EVECS_EFFECT, EVECS_MONITOR})
        refused(world.listen("r", "?Damage", stage, [](Damage *) {}),
                "'?Damage': its parameter Damage must be const: an effect or a monitor cannot "
                "change the event");
    EXPECT(
        world.listen("r", "Damage, target.Shield", EVECS_EFFECT, [](const Damage &, Shield &) {}));
    EXPECT(world.each("Damage", [](Shield &) {}) == EVECS_LAYOUT);
    expect_text(world.take_errors(),
                "a callback does not fit 'Damage': its parameter Shield has no term of its own");
}

Test(rules, systems_visit_rows_with_columns_and_shared_fields_in_any_order) {
    Game world;
    Entity ann = world.spawn(Shield{10});
    world.own().set(Item{"sky", 1000});
    std::vector<Entity> pets;
    pets.reserve(5);
    for (int i = 0; i < 5; i++) pets.push_back(world.spawn(Damage{i}, Owner{ann}));
    pets[3].set(Shield{100});
    pets[4].set(Shield{200});
    world.system("a", "Damage, Owner.Shield",
                 [](Damage &own, const Shield &shield) { own.amount += shield.rating; });
    world.system("b", "world.Item, Damage",
                 [](const Item &sky, Damage &own) { own.amount += sky.count; });
    world.system("c", "!Dead, Damage, ?Shield", [](Damage &own, const Shield *shield) {
        own.amount += shield ? shield->rating : 0;
    });
    std::vector<Entity> seen;
    world.system("d", "Shield, Owner", evecs::Running(EVECS_FRAME).after("c"),
                 [&](Entity row) { seen.push_back(row); });
    int runs = 0;
    world.system("e", "", evecs::Running().every(1), [&](Context ctx) { runs += ctx.dt() > 0; });
    world.step();
    const int wanted[] = {1010, 1011, 1012, 1113, 1214};
    for (size_t i = 0; i < 5; i++) EXPECT(pets[i].get<Damage>()->amount == wanted[i]);
    EXPECT(runs == 1 && seen == std::vector{pets[3], pets[4]});

    evecs::Query all = world.query("Damage");
    for (int pass = 0; pass < 2; pass++) {
        int sum = 0, rows = 0;
        all.each([&](Damage own) { sum += own.amount; });
        all.each([&](Context &ctx) { rows++, ctx.stop(); });
        EXPECT(sum == 5360 && rows == 1);
    }
}

Test(rules, events_are_sent_and_scheduled) {
    Game world;
    std::string log;
    world.system("read", "", [&](Context ctx) {
        for (const Item &item : ctx.read<Item>()) log += item.name + " ";
    });
    world.listen("ring", "Bag, target", [&](const Bag &bag) { log += bag.label + " "; });
    Entity ann = world.spawn();
    Bag bag;
    bag.label = "bell";
    Entity timer = world.schedule(evecs::every(2, "bell"), bag, Target{ann});
    EXPECT(world.find_scheduled("bell", ann) == timer && timer.get<evecs::Scheduled>()->due == 2);
    world.send(Item{"a", 1});
    world.send(Item{"b", 1});
    EXPECT(world.peek<Item>().size() == 2);
    world.step(4);
    expect_text(log, "a b bell bell ");
}

Test(rules, an_exception_fails_its_callback_and_the_world_goes_on) {
    Game world;
    world.listen("bad", "Damage", evecs::Listening().cancel_on_failure(),
                 [] { throw std::runtime_error("oops"); });
    evecs::Outcome outcome = world.fire(Damage{});
    EXPECT(outcome.failed && outcome.cancelled);
    expect_text(world.take_errors(), "oops");

    Entity first = world.spawn(Shield{0}), second = world.spawn(Shield{1});
    auto picky = [](Entity row, Shield &shield) {
        row.add<Dead>();
        if (!shield.rating) throw 1;
        shield.rating++;
    };
    world.system("picky", "Shield", picky);
    world.system("start", "", EVECS_SETUP, [](Context ctx) {
        ctx.world().spawn_as(0, "lost");
        throw std::logic_error("no setup");
    });
    EXPECT(world.step() == EVECS_OK && !world.find_entity("lost"));
    expect_text(world.take_errors(), "no setup\nan exception that is no std::exception");
    world.each("Shield", picky);
    world.query({"Shield", false, true}).each([](const Shield &shield) {
        if (!shield.rating) throw std::runtime_error("in parallel");
    });
    expect_text(world.take_errors(), "an exception that is no std::exception\nin parallel");
    EXPECT(second.get<Shield>()->rating == 3 && first.has<Dead>() && !evecs_in_callback(world));

    evecs::World loud([](const evecs_error &) { throw std::runtime_error("from the handler"); });
    EXPECT(loud.entity(99).despawn() != EVECS_OK && loud.step() == EVECS_OK);
}

Test(rules, a_handle_unregisters_and_may_go_in_any_order) {
    evecs::Handle late;
    evecs::Query query;
    auto alive = std::make_shared<int>();
    {
        Game world;
        {
            evecs::Handle brief = world.listen("brief", "Damage", [alive] {});
            late = std::move(brief);
        }
        EXPECT(late && world.fire(Damage{}).ran == 1);
        late = world.listen("late", "Shield", [alive] {});
        EXPECT(world.fire(Damage{}).ran == 0 && alive.use_count() == 2);

        Entity ann = world.spawn();
        evecs::Handle bound = world.listen("bound", "Damage", evecs::Listening().on(ann), [] {});
        ann.despawn();
        EXPECT(!bound);

        auto own = std::make_shared<evecs::Handle>();
        *own = world.listen("once", "Item", [own] { own->reset(); });
        EXPECT(world.fire(Item{}).ran == 1 && world.fire(Item{}).ran == 0);
        world.listen("holder", "Bag",
                     [held = evecs::Handle(world.listen("held", "Bag", [] {}))] {});
        query = world.query("Damage");
    }
    EXPECT(!late && !query && alive.use_count() == 1);
    EXPECT(query.each([] {}) == EVECS_STALE);
}

Test(rules, any_terms_may_lie_between_a_listeners_parameters) {
    Game world;
    std::string skipped;
    for (int i = 0; i < 12; i++, skipped += "!Dead, ")
        world.listen(nullptr,
                     (skipped + "Damage, ").append(skipped).append("target.Shield").c_str(),
                     [](Damage &hit, Shield shield) { hit.amount += shield.rating; });
    Damage hit{};
    world.fire(hit, Target{world.spawn(Shield{})});
    EXPECT(hit.amount == 36);
}

Test(rules, entering_leaving_changes_and_restores_reach_lambdas) {
    Game world;
    std::string log;
    world.listen("in", "Entered, target.Item, !target.Dead",
                 [&](const Item &item) { log += "+" + item.name; });
    world.listen("out", "Leaving, target.Item, !target.Dead",
                 [&](const Item &item) { log += "-" + item.name; });
    world.listen("back", "Restored", [&] { log += " restored"; });
    evecs::Query changed = world.query("Changed(Bag)");
    auto look = [&] { changed.each([&](const Bag &bag) { log += " " + bag.pages[0][0]; }); };

    Bag bag;
    bag.pages = {{"old"}};
    Entity ann = world.spawn(Item{"ann", 1}, bag);
    look();
    evecs::Copy copy;
    EXPECT(world.capture(copy) == EVECS_OK);
    ann.add<Dead>();
    look();
    ann.get<Bag>()->pages[0][0] = "new";
    look();
    EXPECT(world.restore(copy) == EVECS_OK);
    look();
    expect_text(log, "+ann old-ann new restored old");
}

Test(rules, a_stop_leaves_the_later_rows_changed) {
    Game world;
    for (int rating = 1; rating <= 3; rating++) world.spawn(Shield{rating});
    std::string log;
    world.system("one", "Changed(Shield)", [&](evecs::Context ctx, const Shield &shield) {
        log += std::to_string(shield.rating);
        ctx.stop();
    });
    world.step(5);
    expect_text(log, "123");
}

Test(rules, a_handle_may_go_with_the_lambda_that_holds_it) {
    Game world;
    evecs::Handle holder = world.listen(
        "holder", "Bag", [held = evecs::Handle(world.listen("held", "Damage", [] {}))] {});
    EXPECT(world.fire(Damage{}).ran == 1);
    holder.reset();
    EXPECT(world.fire(Damage{}).ran == 0);
}

Test(rules, no_restore_brings_back_the_rule_of_a_handle_that_has_gone) {
    Game world;
    Entity ann = world.spawn(Shield{});
    evecs::Handle handles[4];
    for (evecs::Handle &handle : handles)
        handle = world.listen(nullptr, "Damage", evecs::Listening().on(ann), [] {});
    evecs::Copy copy;
    world.capture(copy);
    world.each("Shield", [&] {
        handles[0].reset();
        ann.despawn();
        handles[1].reset();
    });
    handles[2].reset();
    world.restore(copy);
    EXPECT(handles[3] && world.fire(Damage{}, Target{ann}).ran == 1);
    handles[3].reset();
    world.restore(copy);
    EXPECT(world.fire(Damage{}, Target{ann}).ran == 0);
}

Test(rules, a_handle_unregisters_in_a_dry_run_and_in_an_observer) {
    Game world;
    int heard = 0;
    evecs::Handle first = world.listen("first", "Shield", [&] { heard++; });
    evecs::Handle second = world.listen("second", "Shield", [&] { heard++; });
    world.listen("drop", "Item", [&] { first.reset(); });
    world.fire(Item{}, evecs::dry_run);
    evecs_watch(
        world, [](void *handle) { static_cast<evecs::Handle *>(handle)->reset(); }, &second);
    world.fire(Shield{});
    EXPECT(heard == 0 && !evecs_find_rule(world, "first") && !evecs_find_rule(world, "second"));
}
