// Suite `remote`: what the endpoint costs a game, and each method in a usual and a larger world.
#include "bench/dispatch/dispatch.h"
#include "bench/queue/queue.h"

#include <algorithm>
#include <cstring>
#include <evecs/json.h>
#include <evecs/mods.h>
#include <evecs/remote.h>
#include <filesystem>
#include <fstream>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace bench {
namespace {

namespace fs = std::filesystem;

using Json = std::shared_ptr<json_t>;

void require(bool truth, const std::string &otherwise) {
    if (truth) return;
    fprintf(stderr, "remote: %s\n", otherwise.c_str());
    exit(1);
}

// Goes with the program.
const fs::path &scratch() {
    static const struct Folder {
        Folder() {
            std::string name = fs::temp_directory_path() / "evecs-bench-XXXXXX";
            require(mkdtemp(name.data()), "cannot make " + name);
            path = name;
        }
        ~Folder() { fs::remove_all(path); }
        fs::path path;
    } folder;
    return folder.path;
}

// `params` is written with ' for ".
std::string request(const std::string &method, std::string params) {
    std::ranges::replace(params, '\'', '"');
    return R"({"jsonrpc":"2.0","id":1,"method":")" + method + R"(","params":{)" + params + "}}";
}

struct Server {
    explicit Server(evecs_world *world) {
        static unsigned made;
        folder = scratch() / std::to_string(made++);
        fs::create_directory(folder);
        file = folder / "endpoint";
        evecs_remote_desc desc{.endpoint_file = file.c_str(), .save_folder = folder.c_str()};
        remote = evecs_remote_start(world, &desc);
    }

    // Returns the reply's text. A refusal ends the program.
    std::string answer(const std::string &message) const {
        std::unique_ptr<char, decltype(&free)> reply(
            evecs_remote_answer(remote, EVECS_JSON_RPC, message.data(), message.size()), free);
        if (!strstr(reply.get(), R"("id":1,"result":)")) require(false, reply.get());
        return reply.get();
    }

    Json call(const std::string &method, const std::string &params) const {
        Json reply(json_loads(answer(request(method, params)).c_str(), 0, nullptr), json_decref);
        return {reply, json_object_get(reply.get(), "result")};
    }

    fs::path folder, file;
    evecs_remote *remote;
};

std::string text_of(const Json &object, const char *key) {
    return json_string_value(json_object_get(object.get(), key));
}

// Leaves the endpoint on, after a subscription that has come and gone.
void serve_unsubscribed(evecs_world *world, const std::string &type) {
    Server server(world);
    server.call("subscribe_events", "'types':['" + type + "']");
    server.call("unsubscribe_events", "'subscription':'s1'");
    evecs_remote_pump(server.remote);
}

void run_engine_cases(Runner &runner) {
    for (const DispatchCase &about : dispatch_cases(runner)) {
        SharedWorkload workload = new_workload(about.shape, runner.options.seed);
        auto serve = [](DispatchWorld &dispatch) {
            listen_in_host(dispatch);
            serve_unsubscribed(dispatch.world.get(), "Kind0");
        };
        Case job{.name = about.name,
                 .operations = EVENTS,
                 .contenders = {dispatch_contender("evecs", workload, serve),
                                dispatch_contender("endpoint-off", workload, listen_in_host)},
                 .bounds = {{"evecs", "endpoint-off", 0, 1.1}},
                 .checksum = right_checksum(*workload)};
        compare_with_entt(job, about, workload);
        runner.run(job);
    }
    auto serve = [](evecs_world *world) { serve_unsubscribed(world, "Hit0"); };
    Case job = queue_case(warm_queue);
    job.contenders = {queue_contender("evecs", warm_queue, Sending::by_writer, serve),
                      queue_contender("evecs-plain", warm_queue, Sending::by_call, serve),
                      queue_contender("endpoint-off", warm_queue, Sending::by_writer)};
    if constexpr (WITH_ENTT) job.contenders.push_back(entt_queue(warm_queue));
    job.bounds = {
        {"evecs", "endpoint-off", 0, 1.1}, {"entt", "evecs", 2.5}, {"entt", "evecs-plain", 1.25}};
    runner.run(job);
}

void add_one(evecs_ctx *ctx) { ++*evecs_field(ctx, int32_t, 0); }

// Entities with Health, a listener on Chat for each hundred of them, and four on Damage.
struct Game {
    explicit Game(size_t entities) {
        evecs_value value{declare(world.get(), "Health", "points: i32"), nullptr};
        evecs_spawn_many(world.get(), entities - 1, &value, 1, nullptr);
        knight = evecs_spawn_with(world.get(), &value, 1);
        evecs_set_name(world.get(), knight, "knight");
        evecs_tag(world.get(), "Shield");
        declare(world.get(), "Died", "who: entity");
        declare(world.get(), "Chat", "length: i32");
        for (size_t i = 0; i < entities / 100; i++)
            listen(world.get(), {.match = "Chat, target.Health", .run = add_one});
        for (int i = 0; i < 4; i++)
            listen(world.get(), {.match = "Damage, target.Health", .run = add_one});
        add_system(world.get(), {.match = "", .run = [](evecs_ctx *) {}});
    }

    evecs_outcome strike(evecs_id type) const {
        int32_t amount = 0;
        return fire(world.get(), {.source = knight, .target = knight, .with = {{type, &amount}}});
    }

    World world = new_world();
    evecs_id damage = declare(world.get(), "Damage", "amount: i32"), knight;
    Server server{world.get()};
};

using SharedGame = std::shared_ptr<Game>;

// Times the same `operations` in a world of `entities` and in one of ten times that. A round
// returns the number that it did.
void run_in_two_worlds(Runner &runner, const std::string &name, size_t operations, size_t entities,
                       double growth, const std::function<Round(const SharedGame &)> &set_up) {
    Case job{.name = name, .operations = operations, .checksum = operations, .seconds = 0.15};
    for (size_t size : {entities, entities * 10})
        job.contenders.push_back({"evecs-" + std::to_string(size),
                                  [=] { return set_up(std::make_shared<Game>(size)); }});
    job.bounds = {{job.contenders[1].name, job.contenders[0].name, 0, growth}};
    runner.run(job);
}

constexpr size_t usual_world = 10'000, large_world = 100'000, events = 1000;
constexpr double flat = 1.5, linear = 15;

Round idle_pump(const SharedGame &game) {
    return [=](Meter &) {
        uint64_t pumps = 0;
        for (; pumps < events; pumps++) evecs_remote_pump(game->server.remote);
        return pumps;
    };
}

enum class Timed { fire, send, take };

// Collects events and takes them, and times one half of that.
Round collect(const SharedGame &game, Timed timed) {
    game->server.call("subscribe_events", "'types':['Damage','Died']");
    evecs_id died = evecs_lookup(game->world.get(), "Died");
    return [=](Meter &meter) {
        auto happen = [&] {
            for (size_t i = 0; i < events; i++)
                if (timed == Timed::send) evecs_send(game->world.get(), died, &game->knight);
                else game->strike(game->damage);
        };
        std::string taken;
        auto take = [&] {
            taken = game->server.answer(request("take_events", "'subscription':'s1'"));
        };
        timed == Timed::take ? happen() : meter.time(happen);
        timed == Timed::take ? meter.time(take) : take();
        evecs_step(game->world.get(), 1);
        uint64_t count = 0;
        for (size_t at = 0; (at = taken.find("\"tick\"", at + 1)) != std::string::npos;) count++;
        return count;
    };
}

// A page of 100 from near the end of the query, where paging by offset would be slowest.
Round late_page(const SharedGame &game) {
    std::string cursor;
    for (const char *params = "'pattern':'Health','components':['Shield'],'limit':1000";;) {
        Json page = game->server.call("query_entities", params + (",'cursor':'" + cursor + "'"));
        if (!json_object_get(page.get(), "next_cursor")) break;
        cursor = text_of(page, "next_cursor");
    }
    std::string message = request("query_entities", "'pattern':'Health','cursor':'" + cursor + "'");
    return [=](Meter &meter) {
        std::string page;
        meter.time([&] { page = game->server.answer(message); });
        Json reply(json_loads(page.c_str(), 0, nullptr), json_decref);
        return json_array_size(
                   json_object_get(json_object_get(reply.get(), "result"), "entities")) /
               100;
    };
}

// get_entity through a kept-alive connection, with the client on the game's own thread.
Round over_http(const SharedGame &game) {
    const Server &server = game->server;
    Json address(json_load_file(server.file.c_str(), 0, nullptr), json_decref);
    std::string url = text_of(address, "url"), body = request("get_entity", "'entity':'knight'");
    std::string message = "POST /rpc HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer " +
                          text_of(address, "token") +
                          "\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
    sockaddr_in to{.sin_family = AF_INET,
                   .sin_port = htons(uint16_t(std::stoi(url.substr(url.rfind(':') + 1)))),
                   .sin_addr = {htonl(INADDR_LOOPBACK)}};
    std::shared_ptr<FILE> client(fdopen(socket(AF_INET, SOCK_STREAM, 0), "r"), fclose);
    require(!connect(fileno(client.get()), reinterpret_cast<sockaddr *>(&to), sizeof to), url);
    return [=, expected = server.answer(body)](Meter &) {
        uint64_t answered = 0;
        for (; answered < 100; answered++) {
            send(fileno(client.get()), message.data(), message.size(), 0);
            for (std::string response; !response.ends_with(expected);) {
                evecs_remote_pump(game->server.remote);
                char piece[1024];
                ssize_t count = recv(fileno(client.get()), piece, sizeof piece, MSG_DONTWAIT);
                require(count != 0, "the endpoint hung up");
                if (count > 0) response.append(piece, size_t(count));
            }
        }
        return answered;
    };
}

// A mod in a language of its own, so that a reload is timed and no compiler.
void add_mod(const Game &game) {
    fs::path folder = game.server.folder / "rules";
    fs::create_directory(folder);
    std::ofstream(folder / "mod.json") << R"({"name": "rules", "version": "1.0.0"})";
    std::ofstream(folder / "rules.txt") << "";
    evecs_language language{
        .entry = "rules.txt",
        .load = [](const evecs_mod *mod, void **,
                   void *) { return listen(mod->world, {.match = "Damage", .run = add_one}) != 0; },
        .release = [](void *) {}};
    evecs_mods_add_language(game.world.get(), &language);
    evecs_mods_load(game.world.get(), folder.c_str(), nullptr);
}

struct MethodCase {
    std::string name;
    std::vector<std::string> requests; // one operation, after which the world is as it was
    double growth = flat;
    void (*prepare)(const Game &) = [](const Game &) {};
};

std::vector<MethodCase> method_cases() {
    auto single = [](const char *method, const char *params, double growth = flat) {
        return MethodCase{method, {request(method, params)}, growth};
    };
    auto profile = [](const Game &game) {
        evecs_profile(game.world.get(), true);
        game.strike(evecs_lookup(game.world.get(), "Chat"));
    };
    auto save = [](const Game &game) { game.server.call("save_world", "'name':'a'"); };
    auto capture = [](const Game &game) { game.server.call("capture_world", ""); };
    const char *shield = "'entity':'knight','component':'Shield'";
    const char *damage = "'components':{'Damage':{'amount':10}},'target':'knight'";
    return {
        single("describe_world", "'limit':100", linear),
        single("query_entities", "'pattern':'Health'"),
        {"query-by-value", {request("query_entities", "'pattern':'Health(points > 0)'")}, linear},
        single("get_entity", "'entity':'knight'"),
        {"get-world", {request("get_entity", "'entity':'world'")}},
        {"get_timings", {request("get_timings", "")}, linear, profile},
        {"spawn+despawn_entity",
         {request("spawn_entity", "'name':'imp','components':{'Health':{'points':3}}"),
          request("despawn_entity", "'entity':'imp'")}},
        {"set+remove_component",
         {request("set_component", shield), request("remove_component", shield)}},
        single("run_ticks", "'count':1"),
        {"pause+resume", {request("pause", ""), request("resume", "")}},
        single("set_speed", "'speed':2"),
        single("fire_event", damage),
        {"send_event+run_ticks",
         {request("send_event", "'type':'Died','data':{'who':'knight'}"),
          request("run_ticks", "'count':1")}},
        single("explain_event", damage, linear),
        single("save_world", "'name':'a'", linear),
        {"load_world", {request("load_world", "'name':'a'")}, linear, save},
        single("capture_world", "", linear),
        {"restore_world", {request("restore_world", "")}, linear, capture},
        {"reload_mod", {request("reload_mod", "'name':'rules'")}, linear, add_mod},
    };
}

Round subscribe_and_unsubscribe(const SharedGame &game) {
    return [=](Meter &) {
        Json made = game->server.call("subscribe_events", "'types':['Damage']");
        game->strike(game->damage);
        Json ended = game->server.call("unsubscribe_events",
                                       "'subscription':'" + text_of(made, "subscription") + "'");
        return uint64_t(json_integer_value(json_object_get(ended.get(), "discarded")));
    };
}

void run_method(Runner &runner, const MethodCase &about) {
    size_t operations = about.growth == flat ? 20 : 1;
    run_in_two_worlds(runner, about.name, operations, usual_world, about.growth,
                      [=](const SharedGame &game) -> Round {
                          about.prepare(*game);
                          return [=](Meter &) {
                              uint64_t done = 0;
                              for (; done < operations; done++)
                                  for (const std::string &message : about.requests)
                                      game->server.answer(message);
                              return done;
                          };
                      });
}

void run(Runner &runner) {
    run_engine_cases(runner);
    if (runner.options.shape) return;
    run_in_two_worlds(runner, "idle-pump", events, large_world, flat, idle_pump);
    for (auto [name, timed] : {std::pair{"collect-fired", Timed::fire},
                               {"collect-sent", Timed::send},
                               {"take_events", Timed::take}})
        run_in_two_worlds(runner, name, events, large_world, flat,
                          [timed = timed](const SharedGame &game) { return collect(game, timed); });
    run_in_two_worlds(runner, "page", 1, large_world, flat, late_page);
    run_in_two_worlds(runner, "http", 100, usual_world, flat, over_http);
    run_in_two_worlds(runner, "subscribe+unsubscribe", 1, usual_world, linear,
                      subscribe_and_unsubscribe);
    for (const MethodCase &about : method_cases()) run_method(runner, about);
}

const Suite suite{"remote", run};

} // namespace
} // namespace bench
