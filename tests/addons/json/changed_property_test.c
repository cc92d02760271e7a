// Changed against a model: each reader remembers the last value that it was handed of each entity.
// The model of a simulation system goes back with a restore or a load, and a query's does not.
#include "support.h"
#include "tests/support/random.h"

enum { SLOTS = 160, READERS = 6, STEPS = 500, SEEDS = 20, NUMBER = 0, TEXT = 1, UNSEEN = -1 };

typedef struct Reader {
    const char *match;
    bool number, text, both, needs_fire; // what that asks
    bool is_system, parents_first;
} Reader;

static const Reader readers[READERS] = {
    {"Changed(Health)", .number = true},
    {"Changed(Chat), Fire", .text = true, .needs_fire = true, .parents_first = true},
    {"Changed(Health), Changed(Chat)", .number = true, .text = true, .both = true},
    {"Changed(Health)", .number = true, .is_system = true},
    {"Fire, Changed(Health)|Changed(Chat)", .number = true, .text = true, .needs_fire = true,
     .is_system = true},
    {"Changed(Chat)", .text = true, .is_system = true}};

typedef struct Model {
    evecs_id entities[SLOTS]; // by index
    int32_t seen[READERS][SLOTS][2];
} Model;

static uint64_t dice;

static struct {
    Model now, captured, saved;
    evecs_copy *copy;
    bool has_save;
    evecs_query *queries[READERS];
    bool handed[READERS][SLOTS];
    size_t rows;
} game;

// UNSEEN if it has none.
static int32_t value_of(evecs_id entity, int which) {
    const void *value = evecs_get(world, entity, which == TEXT ? CHAT : HEALTH);
    if (!value) return UNSEEN;
    return which == TEXT ? (int32_t)strlen(((const Chat *)value)->text) : *(const int32_t *)value;
}

static void forget(size_t slot, int which) {
    for (size_t i = 0; i < READERS; i++) game.now.seen[i][slot][which] = UNSEEN;
}

// Children go with their parents.
static void forget_what_has_gone(void) {
    for (size_t slot = 0; slot < SLOTS; slot++)
        for (int which = NUMBER; which <= TEXT; which++)
            if (value_of(game.now.entities[slot], which) == UNSEEN) forget(slot, which);
}

static void change(void) {
    evecs_id entity = game.now.entities[roll(SLOTS)], other = game.now.entities[roll(SLOTS)];
    evecs_id components[] = {HEALTH, CHAT, FIRE, ICE}, component = components[roll(4)];
    int32_t *points = evecs_get(world, entity, HEALTH);
    int deed = roll(20);
    if (!evecs_alive(world, entity)) {
        if (evecs_stats_of(world).entities >= SLOTS - 1) return;
        entity = SPAWN(HEALTH, component);
        game.now.entities[(uint32_t)entity] = entity;
    } else if (deed < 6 && points) {
        *points = roll(3);
    } else if (deed < 9) {
        evecs_set(world, entity, CHAT, &(Chat){repeated("a", (size_t)roll(3))});
    } else if (deed < 16) {
        (roll(3) ? evecs_add : evecs_remove)(world, entity, component);
    } else if (deed < 19) {
        if (evecs_alive(world, other) && (uint32_t)other * 8 < (uint32_t)entity)
            with_link(entity, EVECS_PARENT, other);
    } else {
        evecs_despawn(world, entity);
    }
    if (deed >= 9) forget_what_has_gone();
}

static void take_rows(evecs_ctx *ctx) {
    bool *handed = ctx->user;
    for (size_t i = 0; i < ctx->count; i++) {
        expect(!handed[(uint32_t)ctx->entities[i]]);
        handed[(uint32_t)ctx->entities[i]] = true;
    }
}

static void check_reader(size_t index) {
    const Reader *reader = &readers[index];
    for (size_t slot = 0; slot < SLOTS; slot++) {
        evecs_id entity = game.now.entities[slot];
        int32_t *seen = game.now.seen[index][slot], number = value_of(entity, NUMBER),
                text = value_of(entity, TEXT);
        int differences =
            (reader->number && number != seen[NUMBER]) + (reader->text && text != seen[TEXT]);
        bool due =
            differences > reader->both && (!reader->needs_fire || evecs_has(world, entity, FIRE));
        expect_eq(game.handed[index][slot], due);
        game.handed[index][slot] = false;
        if (due) seen[NUMBER] = number, seen[TEXT] = text, game.rows++;
    }
}

static void read_or_change(evecs_ctx *ctx) {
    for (int left = ctx ? 12 : 1; left--;) {
        size_t index = (size_t)roll(READERS);
        for (int changes = roll(8); changes--;) change();
        if (readers[index].is_system) continue;
        expect_ok(evecs_query_each(game.queries[index], take_rows, game.handed[index]));
        check_reader(index);
    }
}

static void add_readers(void) {
    for (size_t i = 0; i < READERS; i++) {
        const Reader *reader = &readers[i];
        if (reader->is_system)
            evecs_system(world, &(evecs_system_desc){.match = reader->match,
                                                     .run = take_rows,
                                                     .user = game.handed[i],
                                                     .parallel = i == READERS - 1});
        else
            game.queries[i] =
                evecs_query_new(world, &(evecs_query_desc){.match = reader->match,
                                                           .parents_first = reader->parents_first});
    }
}

static void go_back_to(const Model *past, bool same_world) {
    for (size_t slot = 0; slot < SLOTS; slot++) {
        if (!same_world || game.now.entities[slot] != past->entities[slot])
            forget(slot, NUMBER), forget(slot, TEXT);
        game.now.entities[slot] = past->entities[slot];
    }
    for (size_t i = 0; i < READERS; i++)
        if (readers[i].is_system) memcpy(game.now.seen[i], past->seen[i], sizeof past->seen[i]);
    forget_what_has_gone();
}

static void load(bool afresh) {
    char *before = strdup(file_text("world.json"));
    if (afresh) {
        evecs_copy_free(game.copy);
        game.copy = NULL;
        new_game();
    }
    bool late = afresh && roll(2);
    if (afresh && !late) add_readers();
    expect_ok(evecs_load(world, "world.json"));
    if (late) add_readers();
    go_back_to(&game.saved, !afresh);
    expect_text(saved(), before);
    free(before);
}

static void take_step(void) {
    int deed = roll(100);
    if (deed < 55) {
        read_or_change(NULL);
    } else if (deed < 65) {
        in_listener(read_or_change);
    } else if (deed < 88) {
        evecs_step(world, 1);
        for (size_t i = 0; i < READERS; i++)
            if (readers[i].is_system) check_reader(i);
    } else if (deed < 92) {
        expect_ok(evecs_capture(world, &game.copy));
        game.captured = game.now;
    } else if (deed < 98 && game.copy) {
        expect_ok(evecs_restore(world, game.copy));
        go_back_to(&game.captured, true);
    } else if (deed == 98) {
        expect_ok(evecs_save(world, "world.json"));
        game.saved = game.now;
        game.has_save = true;
    } else if (deed == 99 && game.has_save) {
        load(roll(2));
    }
}

JSON_TEST(changed, readers_get_what_a_model_says) {
    for (uint64_t seed = 1; seed <= seed_count(SEEDS); seed++) {
        new_game();
        memset(&game, 0, sizeof game);
        dice = seed;
        forget_what_has_gone();
        add_readers();
        for (size_t step = 0; step < STEPS; step++) take_step();
        expect(game.rows > STEPS);
        evecs_copy_free(game.copy);
    }
}

static void count_rows(evecs_ctx *ctx) { *(size_t *)ctx->user += ctx->count; }

static size_t rows_of_pass(evecs_query *query) {
    size_t rows = 0;
    expect_ok(evecs_query_each(query, count_rows, &rows));
    return rows;
}

JSON_TEST(changed, a_reader_outlasts_the_tables_that_it_has_seen) {
    evecs_id wanderer = SPAWN(HEALTH, ICE), stayer = SPAWN(HEALTH, FIRE);
    evecs_query *query = evecs_query_new(world, &(evecs_query_desc){.match = "Changed(Health)"});
    expect_eq(rows_of_pass(query), 2);
    evecs_remove(world, wanderer, ICE);
    size_t archetypes = evecs_stats_of(world).archetypes;
    wander(wanderer, 9000);
    expect(evecs_stats_of(world).archetypes < archetypes + 2000);
    expect_eq(rows_of_pass(query), 0);
    with_number(stayer, HEALTH, 1);
    expect_eq(rows_of_pass(query), 1);
}

JSON_TEST(changed, a_damaged_list_of_what_was_seen_is_named) {
    static const char start[] = "{'evecs_save': 2, 'tick': 0, 'mods': [], 'setups': [], 'shapes': "
                                "{}, 'entities': [], 'free': [], 'seen': [";
    write_json("world.json", text_of("%s'" FIRST "']}", start));
    expect_refused(evecs_load(world, "world.json"), EVECS_INVALID, "seen[0]", "names a system");
    write_json("world.json", text_of("%s{'system': 'host:a', 'match': 3}]}", start));
    expect_refused(evecs_load(world, "world.json"), EVECS_INVALID, "seen[0].match");
    write_json("world.json",
               text_of("%s{'system': 'a', 'match': '', 'component': 'Prefab'}, ['" FIRST "', 3]]}",
                       start));
    expect_ok(evecs_load(world, "world.json"));
}
