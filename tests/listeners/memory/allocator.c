// A host's allocator sees all that the engine takes. This program also sees every call of malloc,
// the C library's own included.
#include "tests/support/counted.h"

#include <string.h>

static _Atomic bool spying;
static _Atomic int strays;

static void spy(void) { strays += spying && !counting; }

#ifdef SANITIZER_OWNS_MALLOC
void on_malloc(const volatile void *memory, size_t size) __asm__("__sanitizer_malloc_hook");
__attribute__((visibility("default"))) void on_malloc(const volatile void *memory, size_t size) {
    (void)memory, (void)size;
    spy();
}
#else
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *memory, size_t size) __asm__("__libc_realloc");
void *libc_malloc(size_t size) __asm__("__libc_malloc");

#pragma GCC visibility push(default)
void *spied_malloc(size_t size) __asm__("malloc");
void *spied_calloc(size_t count, size_t size) __asm__("calloc");
void *spied_realloc(void *memory, size_t size) __asm__("realloc");
#pragma GCC visibility pop
void *spied_malloc(size_t size) { return spy(), libc_malloc(size); }
void *spied_calloc(size_t count, size_t size) { return spy(), libc_calloc(count, size); }
void *spied_realloc(void *memory, size_t size) { return spy(), libc_realloc(memory, size); }
#endif

enum { MANY = 600 };

typedef struct Chat {
    const char *text;
    int32_t volume;
} Chat;

static evecs_id chat;
static int errors, traces;

static void count_error(const evecs_error *error, void *user) {
    (void)error, (void)user;
    errors++;
}

static void count_trace(const evecs_trace *trace, void *user) {
    (void)trace, (void)user;
    traces++;
}

static void in_turn(void (*task)(size_t index, void *data), size_t count, void *data, void *user) {
    (void)user;
    for (size_t i = 0; i < count; i++) task(i, data);
}

static void reword(evecs_ctx *ctx) {
    CHECK(!evecs_set(ctx->world, ctx->event, chat, &(Chat){"something rather longer", 1}));
}

static void send(evecs_ctx *ctx) { CHECK(!evecs_send(ctx->world, chat, &(Chat){"news", 2})); }

// Enough of each thing that sorting them takes memory.
static void populate(evecs_world *world, evecs_id root) {
    for (int i = 0; i < MANY; i++) {
        char text[64];
        snprintf(text, sizeof text, "Tag%d", i);
        evecs_id entity = evecs_spawn(world);
        CHECK(!evecs_add(world, entity, evecs_tag(world, text)));
        CHECK(!evecs_set(world, entity, chat, &(Chat){text, i}));
        CHECK(!evecs_set(world, entity, EVECS_PARENT, &root));
        snprintf(text, sizeof text, "Chat(volume = %d)", i);
        CHECK(evecs_listen(world, &(evecs_listener_desc){.match = text, .run = reword}));
        CHECK(evecs_listen(
            world, &(evecs_listener_desc){.match = "Chat, target.Chat", .run = send, .order = -i}));
    }
}

static void play(evecs_world *world) {
    chat = EVECS_REFLECT(world, Chat, EVECS_MEMBER(Chat, text, "string"),
                         EVECS_MEMBER(Chat, volume, "i32"));
    evecs_id root = evecs_spawn(world);
    CHECK(!evecs_add(world, root, chat));
    populate(world, root);
    CHECK(
        evecs_system(world, &(evecs_system_desc){.match = "Chat", .run = send, .parallel = true}));
    Chat said = {"hello", 7};
    evecs_event event = {.target = root, .with = {{chat, &said}}};
    CHECK(evecs_fire(world, &event).ran > MANY);
    CHECK(evecs_system(world, &(evecs_system_desc){.match = "Changed(Chat)", .run = send}));
    CHECK(!evecs_step(world, 3));
    evecs_copy *copy = NULL;
    CHECK(!evecs_capture(world, &copy) && !evecs_step(world, 1) && !evecs_restore(world, copy));
    evecs_copy_free(copy);
    evecs_profile(world, true);
    CHECK(evecs_observe(world, &(evecs_observer_desc){.trace = count_trace}));
    CHECK(evecs_fire(world, &event).ran > MANY && traces == 1);
    CHECK(!evecs_find_component(world, "Chart") && errors == 1);
    CHECK(!evecs_despawn(world, root));
}

int main(void) {
    static counts so_far, too_late;
    CHECK(evecs_set_allocator(NULL) == EVECS_INVALID);
    CHECK(evecs_set_allocator(&(evecs_allocator){.resize = counted_resize}) == EVECS_INVALID);
    CHECK(count_into(&so_far) == EVECS_OK);

    spying = true;
    char *volatile copied = strdup("the spy sees inside the C library");
    free(copied);
    CHECK(strays == 1);

    evecs_world *world = evecs_world_new(
        &(evecs_world_desc){.on_error = count_error, .threads = 4, .run_tasks = in_turn});
    CHECK(count_into(&too_late) == EVECS_NOT_NOW);
    play(world);
    CHECK(so_far.bytes > 100000);
    evecs_world_free(world);
    spying = false;
    CHECK(strays == 1);
    CHECK(so_far.bytes == 0 && too_late.allocations == 0);
}
