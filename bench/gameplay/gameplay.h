// A pass over a gameplay workload, written once over a Game: one library's way to play it.
//   fire(shot, weapon)  returns the final amount, or 0 if the event was cancelled
//   query()             adds up trait 0 of the entities that have status 0
//   clear_statuses()
#pragma once

#include "bench/gameplay/workload.h"

namespace bench {

inline constexpr size_t events_per_tick = 4096;

template <class Game>
uint64_t play_pass(Game &game, const Gameplay &gameplay, size_t events = EVENTS) {
    const Shot *shots = gameplay.workload->shots;
    const int *weapons = gameplay.weapons.data();
    uint64_t sum = 0;
    for (size_t first = 0; first < events; first += events_per_tick) {
        for (size_t i = first; i < first + events_per_tick; i++)
            sum += game.fire(shots[i], weapons[i]);
        sum += game.query();
    }
    return sum;
}

template <class Game> Contender game_contender(const char *name, const Gameplay &gameplay) {
    return {name, [&]() -> Round {
                return [&, game = std::make_shared<Game>(gameplay)](Meter &meter) {
                    game->clear_statuses();
                    uint64_t sum = 0;
                    meter.time([&] { sum = play_pass(*game, gameplay); });
                    return sum;
                };
            }};
}

uint64_t right_checksum(const Gameplay &gameplay, size_t events = EVENTS);

// The second needs WITH_ENTT.
Contender evecs_gameplay(const Gameplay &gameplay);
Contender entt_gameplay(const Gameplay &gameplay);

} // namespace bench
