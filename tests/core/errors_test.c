#include "tests/support/game.h"

#include <criterion/redirect.h>
#include <math.h>

static void misuse(evecs_ctx *ctx) { evecs_despawn(ctx->world, despawned_entity()); }

TEST(errors, every_status_has_its_text) {
#define CHECK_STATUS(name, text) expect_text(evecs_status_text(name), text);
    EVECS_STATUSES(CHECK_STATUS)
    expect(evecs_status_text((evecs_status)999));
}

TEST(errors, the_latest_is_kept_until_the_next) {
    expect_eq(evecs_last_error(world).status, EVECS_OK);
    expect_refused(evecs_report(world, EVECS_IO, "disk %d", 7), EVECS_IO, "disk 7");
    SPAWN();
    evecs_error latest = evecs_last_error(world);
    expect_eq(latest.status, EVECS_IO);
    expect_text(latest.message, "disk 7");
    expect_text(latest.culprit, NULL);
}

TEST(errors, a_report_may_quote_the_latest) {
    const char *cause = repeated("cause ", 1000);
    expect_refused(evecs_report(world, EVECS_IO, "%s", cause), EVECS_IO);
    evecs_report(world, EVECS_FAILED, "because: %s", evecs_last_error(world).message);
    expect_error(EVECS_FAILED);
    expect_text(error_message(), text_of("because: %s", cause));
}

TEST(errors, a_message_holds_no_control_character_but_newline) {
    evecs_report(world, EVECS_IO, "%s", "red\x1b[31m\a\r\nnext \xc3\xa9");
    expect_error(EVECS_IO, "\nnext \xc3\xa9");
    expect(!strpbrk(error_message(), "\x1b\a\r"));
    expect_none(evecs_find_component(world, "\x1b[2J%s%n"), EVECS_UNKNOWN, "%s%n");
    expect(!strchr(error_message(), '\x1b'));
}

static void misuse_while_loading(void) { evecs_tag(world, "1st"); }

TEST(errors, the_culprit_is_the_running_rule_or_loading_mod) {
    in_listener(misuse);
    expect_error(EVECS_STALE);
    expect_text(error_culprit(), "host:body");
    in_system(misuse);
    expect_error(EVECS_STALE);
    expect_text(error_culprit(), "host:body");
    expect_eq(load_mod("broken", misuse_while_loading), EVECS_FAILED);
    expect_error(EVECS_INVALID);
    expect_text(error_culprit(), "broken");
    in_query(misuse);
    expect_error(EVECS_STALE);
    expect_text(error_culprit(), "");
}

static void fire_then_misuse(evecs_ctx *ctx) {
    fire_tag(ctx);
    misuse(ctx);
}

GAME_TEST(errors, the_culprit_is_restored_after_a_nested_fire) {
    LISTEN("outer", "Damage", .run = fire_then_misuse, .user = &FIRE);
    LISTEN("inner", "Fire", .run = misuse);
    expect(!hit(0, 0).failed);
    expect_error(EVECS_STALE);
    expect_text(error_culprit(), "host:inner");
    expect_error(EVECS_STALE);
    expect_text(error_culprit(), "host:outer");
}

TEST(errors, caught_ones_reach_only_the_latest_and_pairs_nest) {
    uint32_t outer = evecs_catch_begin(world), inner = evecs_catch_begin(world);
    evecs_catch_end(world, inner);
    expect_eq(evecs_despawn(world, despawned_entity()), EVECS_STALE);
    expect_eq(evecs_last_error(world).status, EVECS_STALE);
    expect_eq(errors_waiting(), 0);
    evecs_catch_end(world, outer);
    expect_refused(evecs_despawn(world, despawned_entity()), EVECS_STALE);
}

TEST(errors, catching_does_not_hide_those_of_callbacks) {
    uint32_t begun = evecs_catch_begin(world);
    in_listener(misuse);
    expect_error(EVECS_STALE);
    in_system(misuse);
    expect_error(EVECS_STALE);
    in_query(misuse);
    expect_error(EVECS_STALE);
    expect_eq(evecs_tag(world, ""), 0);
    evecs_catch_end(world, begun);
}

static void fail_while_catching(evecs_ctx *ctx) {
    uint32_t begun = evecs_catch_begin(world);
    misuse(ctx);
    evecs_fail(ctx, "out of mana");
    const evecs_status loud[] = {EVECS_TOO_DEEP, EVECS_EVENTS_LOST, EVECS_WARNING};
    expect_error(EVECS_FAILED, "out of mana");
    for (size_t i = 0; i < COUNT(loud); i++)
        expect_refused(evecs_report(world, loud[i], "loud"), loud[i]);
    evecs_catch_end(world, begun);
}

TEST(errors, catching_does_not_hide_failures_depth_losses_or_warnings) {
    in_listener(fail_while_catching);
    in_system(fail_while_catching);
}

Test(errors, the_default_handler_prints_to_standard_error, .init = cr_redirect_stderr) {
    evecs_world *plain = evecs_world_new(NULL);
    evecs_report(plain, EVECS_IO, "the disk is full");
    evecs_world_free(plain);
    fclose(stderr);
    char line[200] = "";
    expect_contains(fgets(line, sizeof line, cr_get_redirected_stderr()), "the disk is full");
}

static void count_error(const evecs_error *error, void *user) {
    *(evecs_status *)user = error->status;
}

TEST(errors, an_invalid_world_is_refused_through_its_handler) {
    const evecs_world_desc invalid[] = {{.tick_rate = -1},
                                        {.tick_rate = NAN},
                                        {.tick_rate = INFINITY},
                                        {.max_depth = EVECS_MAX_DEPTH + 1},
                                        {.threads = EVECS_MAX_THREADS + 1}};
    for (size_t i = 0; i < COUNT(invalid); i++) {
        evecs_status reported = EVECS_OK;
        evecs_world_desc desc = invalid[i];
        desc.on_error = count_error;
        desc.user = &reported;
        expect_eq(evecs_world_new(&desc), NULL);
        expect_eq(reported, desc.max_depth || desc.threads ? EVECS_LIMIT : EVECS_INVALID);
    }
    open_world(&(evecs_world_desc){.max_depth = EVECS_MAX_DEPTH, .threads = EVECS_MAX_THREADS});
}

static void free_the_world(evecs_ctx *ctx) {
    evecs_world_free(ctx->world);
    expect_error(EVECS_NOT_NOW);
}

TEST(errors, a_world_is_not_freed_inside_a_callback) {
    in_query(free_the_world);
    in_listener(free_the_world);
    in_system(free_the_world);
}

static void note_error(const evecs_error *error, void *user) {
    (void)user, note("%s", error->message);
}

TEST(errors, observers_see_those_that_reach_the_handler) {
    evecs_observer observer = evecs_observe(world, &(evecs_observer_desc){.error = note_error});
    expect_refused(evecs_report(world, EVECS_IO, "seen"), EVECS_IO);
    uint32_t begun = evecs_catch_begin(world);
    evecs_report(world, EVECS_IO, "caught");
    evecs_catch_end(world, begun);
    expect_ok(evecs_unobserve(world, observer));
    expect_refused(evecs_report(world, EVECS_IO, "late"), EVECS_IO);
    expect_log("seen");
}
