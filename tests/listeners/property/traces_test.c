// Listeners change entities at random and note what they see differ. Their steps must say the same.
#include "tests/support/game.h"
#include "tests/support/random.h"

#include <string.h>

enum { ROLES = 3, KINDS = 3, LISTENERS = 6, ABSENT = -1, SEEDS = 300 };

static const char *const paths[ROLES] = {"source", "target", "target.Owner"};
static const char *const members[KINDS] = {"Armor.rating", "Health.points", "Team.side"};
static evecs_id entities[ROLES], kinds[KINDS];
static char wanted[LISTENERS][ROLES * KINDS][64];
static size_t wanted_count[LISTENERS], turn;
static uint64_t dice;

static int32_t number_in(size_t role, size_t kind) {
    const int32_t *value = evecs_get(world, entities[role], kinds[kind]);
    return value ? *value : ABSENT;
}

static const char *as_text(int32_t number) {
    return number == ABSENT ? "-" : text_of("%d", number);
}

static void change_something(void) {
    evecs_id entity = entities[roll(ROLES)], kind = kinds[roll(KINDS)];
    int32_t number = roll(3), *value = evecs_get(world, entity, kind);
    if (value && one_in(2)) *value = number;
    else if (one_in(3)) evecs_remove(world, entity, kind);
    else evecs_set(world, entity, kind, &number);
}

// `user` is set if its pattern names the owner, which is otherwise out of the trace's sight.
static void meddle(evecs_ctx *ctx) {
    int32_t before[ROLES][KINDS];
    for (size_t role = 0; role < ROLES; role++)
        for (size_t kind = 0; kind < KINDS; kind++) before[role][kind] = number_in(role, kind);
    for (int i = roll(4); i--;) change_something();
    size_t count = 0;
    for (size_t role = 0; role < (ctx->user ? ROLES : ROLES - 1); role++)
        for (size_t kind = 0; kind < KINDS; kind++)
            if (number_in(role, kind) != before[role][kind])
                snprintf(wanted[turn][count++], sizeof **wanted, "%s.%s %s %s", paths[role],
                         members[kind], as_text(before[role][kind]),
                         as_text(number_in(role, kind)));
    wanted_count[turn++] = count;
}

static void check(const evecs_trace *trace, void *checked) {
    expect_eq(trace->step_count, LISTENERS);
    for (size_t i = 0; i < LISTENERS; i++) {
        expect_eq(trace->steps[i].change_count, wanted_count[i]);
        for (size_t k = 0; k < wanted_count[i]; k++) {
            evecs_trace_change change = trace->steps[i].changes[k];
            const char *got = text_of("%s %s %s", change.what, change.before ? change.before : "-",
                                      change.after ? change.after : "-");
            size_t at = 0;
            while (at + 1 < wanted_count[i] && strcmp(wanted[i][at], got) != 0) at++;
            expect_text(got, wanted[i][at]);
            wanted[i][at][0] = '\0';
            ++*(size_t *)checked;
        }
    }
}

TEST(trace_property, each_step_has_just_what_its_listener_changed) {
    static const char *const patterns[] = {"Damage", "Damage, ?target.Armor",
                                           "Damage, ?source.Team",
                                           "Damage, ?target.Owner.Team, ?source.Armor"};
    size_t checked = 0;
    for (uint64_t seed = 1; seed <= seed_count(SEEDS); seed++) {
        dice = seed;
        open_game(NULL);
        memcpy(kinds, (evecs_id[]){ARMOR, HEALTH, TEAM}, sizeof kinds);
        for (size_t role = 0; role < ROLES; role++) entities[role] = SPAWN(HEALTH);
        with_link(entities[1], OWNER, entities[2]);
        for (size_t i = 0; i < LISTENERS; i++) {
            const char *match = patterns[roll((int)COUNT(patterns))];
            evecs_listen(world, &(evecs_listener_desc){
                                    .match = match, .run = meddle, .user = strstr(match, "Owner")});
        }
        evecs_observe(world, &(evecs_observer_desc){.trace = check, .user = &checked});
        for (int round = 0; round < 4; round++) {
            turn = 0;
            hit(entities[0], entities[1]);
        }
    }
    close_world();
    expect(checked > 0);
}
