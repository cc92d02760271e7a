// An input that arrives late: roll back, play again, and save on another thread.
#include <evecs/json.h>
#include <evecs/threads.h>
#include <inttypes.h>
#include <stdio.h>

typedef struct Runner {
    int32_t place, speed;
} Runner;

static void run(evecs_ctx *ctx) {
    Runner *runners = evecs_field(ctx, Runner, 0);
    for (size_t i = 0; i < ctx->count; i++) runners[i].place += runners[i].speed;
}

static void on_restored(evecs_ctx *ctx) {
    printf("back at tick %" PRIu64 "\n", evecs_clock_of(ctx->world).tick);
}

static void write_save(void *copy) {
    char *message;
    evecs_save_copy(copy, "race.json", &message);
    if (message) puts(message);
    evecs_free(message);
}

int main(void) {
    evecs_world *world = evecs_world_new(NULL);
    evecs_id runner = EVECS_REFLECT(world, Runner, EVECS_MEMBER(Runner, place, "i32"),
                                    EVECS_MEMBER(Runner, speed, "i32"));
    evecs_system(world, &(evecs_system_desc){.match = "Runner", .run = run});
    evecs_listen(world, &(evecs_listener_desc){.match = "Restored", .run = on_restored});
    evecs_id ann = evecs_spawn(world);
    evecs_set(world, ann, runner, &(Runner){0, 1});
    evecs_step(world, 2);

    evecs_copy *copy = NULL;
    evecs_capture(world, &copy);
    evecs_step(world, 3); // on the guess that Ann keeps her pace

    evecs_restore(world, copy); // but she sped up at tick 2
    ((Runner *)evecs_get(world, ann, runner))->speed = 10;
    evecs_step(world, 3);
    printf("at %d\n", ((Runner *)evecs_get(world, ann, runner))->place);

    evecs_capture(world, &copy);
    evecs_thread *saver = evecs_thread_start(write_save, copy);
    evecs_step(world, 100);
    if (saver) evecs_thread_join(saver);
    else write_save(copy);
    evecs_copy_free(copy);

    evecs_load(world, "race.json");
    evecs_world_free(world);
}
