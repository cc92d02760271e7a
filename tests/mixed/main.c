// Where features meet. Four worlds take the same random steps, and must stay the same: one is left
// alone, one is watched in every way, one keeps rolling back, and one keeps being saved and loaded.
//
//   test_mixed [FIRST_SEED [SEEDS [STEPS [tell]]]]
#include "mirrors.h"
#include "tests/promises/property/text.h"
#include "tests/support/counted.h"
#include "tests/support/knot.h"
#include "tests/support/random.h"
#include "watch.h"

#include <evecs/json.h>
#include <inttypes.h>

enum { USUAL_SEEDS = 4, USUAL_STEPS = 150, COPIES = 5, CROWD = 300 };
enum { PLAIN, WATCHED, REWOUND, RESTARTED, GAMES };

// The start of a step.
typedef struct Moment {
    evecs_copy *copy;
    Editions editions;
    uint64_t trail;
} Moment;

static Game games[GAMES];
static Moment moments[COPIES];
static uint64_t seed, dice;
static int step;

static void change_mod(Game *game, void (*change)(Game *, int), int edition) {
    change(game, edition);
    if (game->mirrors) sweep_mirrors(game);
}

static void take_step(Game *game, uint64_t choices) {
    int kind = random_below(&choices, 100), edition = random_below(&choices, EDITIONS + 2) - 1;
    tell("  %s: kind %d, edition %d", game->title, kind, edition);
    if (kind < 6) change_mod(game, change_forge, edition);
    else if (kind < 12) change_mod(game, change_spells, edition);
    else if (kind == 12 && evecs_stats_of(game->world).entities < CROWD) spawn_crowd(game, CROWD);
    for (int deeds = random_below(&choices, 12); deeds--;) meddle(game, 0);
    if (game->mirrors) read_mirrors(game);
    evecs_step(game->world, (uint64_t)random_below(&choices, 3));
    for (int deeds = random_below(&choices, 4); deeds--;) meddle(game, 0);
}

static uint64_t choices_at(int when) { return seed << 32 ^ (uint64_t)when << 8; }

static void return_to(Game *game, Editions editions) {
    if (game->editions.forge != editions.forge) change_mod(game, change_forge, editions.forge);
    if (game->editions.spells != editions.spells) change_mod(game, change_spells, editions.spells);
}

// Goes down another path for a while, back by a few steps, and forward to where it was.
static void rewind_game(Game *game) {
    Moment *now = &moments[step % COPIES];
    evecs_capture(game->world, &now->copy);
    now->editions = game->editions;
    now->trail = fate_of(game->world)->trail;
    if (!one_in(5)) return;
    for (int strays = roll(3); strays--;) take_step(game, (uint64_t)roll(1 << 30));
    int from = step - roll(step < COPIES ? step + 1 : COPIES);
    return_to(game, moments[from % COPIES].editions);
    tell("  %s: back to step %d, which %s", game->title, from,
         evecs_copy_fits(game->world, moments[from % COPIES].copy) ? "fits" : "is loaded");
    require(!evecs_restore(game->world, moments[from % COPIES].copy), "cannot restore");
    for (; from < step; from++) {
        take_step(game, choices_at(from));
        require(fate_of(game->world)->trail == moments[(from + 1) % COPIES].trail,
                "step %d replays otherwise", from);
    }
}

static void start_game(int which, Editions editions) {
    static const char *const titles[] = {"plain", "watched", "rewound", "restarted"};
    Game *game = &games[which];
    open_game(game, titles[which], which == PLAIN ? 1 : 3, seed);
    if (which != PLAIN) open_mirrors(game, dice + (uint64_t)which);
    if (which == WATCHED || (which != PLAIN && one_in(2))) open_watch(game, dice);
    return_to(game, editions);
}

static void end_game(Game *game) {
    evecs_world_free(game->world);
    if (game->mirrors) close_mirrors(game);
    if (game->watch) close_watch(game);
}

static void restart_game(Game *game) {
    if (!one_in(10)) return;
    char *text = NULL;
    size_t size = 0;
    evecs_copy *copy = NULL;
    bool afresh = one_in(2);
    if (afresh && one_in(2)) evecs_capture(game->world, &copy);
    else evecs_save_buffer(game->world, &text, &size);
    tell("  %s: loads its %s%s", game->title, copy ? "copy" : "save", afresh ? " afresh" : "");
    if (afresh) {
        end_game(game);
        start_game(RESTARTED, game->editions);
    }
    require(!(copy ? evecs_restore(game->world, copy) : evecs_load_buffer(game->world, text, size)),
            "cannot load");
    evecs_copy_free(copy);
    evecs_free(text);
}

static void compare_saves(void) {
    char *saves[GAMES];
    for (int i = 0; i < GAMES; i++) {
        evecs_save_buffer(games[i].world, &saves[i], NULL);
        require_same_text(saves[PLAIN], saves[i], TEXT("%s is as plain is", games[i].title));
    }
    for (int i = 0; i < GAMES; i++) evecs_free(saves[i]);
}

static void run(int steps) {
    dice = seed;
    for (int i = 0; i < GAMES; i++) {
        start_game(i, (Editions){0, 0});
        evecs_step(games[i].world, 0);
    }
    for (step = 0; step < steps; step++) {
        snprintf(whereabouts, sizeof whereabouts, "seed %" PRIu64 ", step %d: ", seed, step);
        tell("step %d", step);
        rewind_game(&games[REWOUND]);
        restart_game(&games[RESTARTED]);
        for (Game *game = games; game < games + GAMES; game++) {
            if (game->watch) watch(game);
            take_step(game, choices_at(step));
            require(fate_of(game->world)->trail == fate_of(games[PLAIN].world)->trail,
                    "%s runs otherwise than plain", game->title);
        }
        if (telling || step % 20 == 19) compare_saves();
    }
    compare_saves();
    for (int i = 0; i < GAMES; i++) end_game(&games[i]);
    for (int i = 0; i < COPIES; i++) {
        evecs_copy_free(moments[i].copy);
        moments[i].copy = NULL;
    }
}

int main(int count, char **arguments) {
    uint64_t first = count > 1 ? strtoull(arguments[1], NULL, 10) : 1;
    uint64_t seeds = count > 2 ? strtoull(arguments[2], NULL, 10) : seed_count(USUAL_SEEDS);
    int steps = count > 3 ? (int)strtol(arguments[3], NULL, 10) : USUAL_STEPS;
    telling = count > 4;
    static counts memory;
    require(!count_into(&memory), "the allocator is refused");
    for (seed = first; seed < first + seeds; seed++) {
        run(steps);
        require(!live_knots && !memory.bytes, "%d knots and %" PRId64 " bytes are left", live_knots,
                (int64_t)memory.bytes);
    }
    return EXIT_SUCCESS;
}
