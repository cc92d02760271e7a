// Copies are saved and freed on other threads while the game runs on, rolls back, reloads its mods
// and at last ends. Each must give the save of its capture. A plain program, for ThreadSanitizer.
#include <evecs/containers.h>
#include <evecs/json.h>
#include <evecs/threads.h>
#include <stdatomic.h>
#include <stdio.h>

enum { ROUNDS = 24, SAVERS = 3, UNITS = 150 };

#define CHECK(truth) ((truth) ? (void)0 : fail(__LINE__, #truth))

static void fail(int line, const char *code) {
    fprintf(stderr, "line %d: %s does not hold\n", line, code);
    abort();
}

static void on_error(const evecs_error *error, void *user) {
    (void)user;
    if (error->status != EVECS_WARNING) fail(0, error->message);
}

// ---- A mod whose hooks and container go with each version, as a library's code would.

typedef struct Motto {
    char *text; // its hooks'
} Motto;

typedef struct version {
    evecs_container text;
    const evecs_container *containers[1];
    size_t size; // which the hooks read, so that the sanitizers see a call that comes too late
    int number;
    evecs_id motto, purse, order, beast;
} version;

static version *running;
static int versions_alive;

static const char *text_of_motto(const void *self) { return *(char *const *)self; }

static bool set_motto(void *self, const char *text, size_t length) {
    CHECK(strlen(text) == length);
    char *old = *(char **)self;
    *(char **)self = evecs_strdup(text);
    evecs_free(old);
    return true;
}

static void copy_motto(void *to, const void *from, void *user) {
    CHECK(((version *)user)->size == sizeof(Motto));
    ((Motto *)to)->text = evecs_strdup(((const Motto *)from)->text);
}

static void drop_motto(void *value, void *user) {
    CHECK(((version *)user)->size == sizeof(Motto));
    evecs_free(((Motto *)value)->text);
}

static void earn(evecs_ctx *ctx) {
    const version *self = ctx->user;
    evecs_read(ctx, self->order);
    for (size_t i = 0; i < ctx->count; i += 7)
        evecs_set_string(ctx->world, ctx->entities[i], self->purse, "owner",
                         evecs_clock_of(ctx->world).tick % 2 ? "odd" : "even");
}

static bool load_version(evecs_world *world, void *user) {
    static const evecs_member_desc members[] = {{"text", "string", 0, sizeof(char *)}, {0}};
    version *self = running = user;
    self->motto = evecs_component(world, &(evecs_component_desc){.name = "Motto",
                                                                 .size = sizeof(Motto),
                                                                 .members = members,
                                                                 .default_value = &(Motto){"none"},
                                                                 .copy = copy_motto,
                                                                 .drop = drop_motto,
                                                                 .user = self,
                                                                 .containers = self->containers});
    const char *purse =
        self->number % 2 ? "owner: string, coins: f64" : "gems: i32[], owner: string, pet: entity";
    self->purse =
        evecs_component(world, &(evecs_component_desc){.name = "Purse", .declaration = purse});
    self->order = evecs_component(
        world, &(evecs_component_desc){.name = "Order", .declaration = "text: string"});
    self->beast = evecs_prefab(world, self->number % 3 ? "Wolf" : "Bear");
    return evecs_system(
        world, &(evecs_system_desc){.name = "earn", .match = "Purse", .run = earn, .user = self});
}

static void release_version(void *user) {
    versions_alive--;
    evecs_free(user);
}

static void reload(evecs_world *world, int number) {
    version *next = evecs_malloc(sizeof *next);
    *next = (version){{sizeof(char *), .text = text_of_motto, .set_text = set_motto},
                      {&next->text},
                      .size = sizeof(Motto),
                      .number = number};
    versions_alive++;
    CHECK(!evecs_mod_load(world, &(evecs_mod_desc){.name = "bank",
                                                   .version = "1",
                                                   .load = load_version,
                                                   .release = release_version,
                                                   .user = next,
                                                   .scripted = true}));
}

// ---- The game.

static void ignore(evecs_ctx *ctx) { (void)ctx; }

static void play(evecs_world *world, evecs_id *units, int round) {
    evecs_id weapon = evecs_link(world, "weapon", EVECS_REMOVE_LINK);
    for (int i = round % 5; i < UNITS; i += 5) {
        char name[32];
        snprintf(name, sizeof name, "unit %d of round %d", i, round);
        if (evecs_alive(world, units[i])) evecs_despawn(world, units[i]);
        evecs_id unit = units[i] = evecs_spawn(world);
        evecs_set_name(world, unit, name);
        evecs_set(world, unit, running->motto, &(Motto){name});
        evecs_add(world, unit, running->purse);
        evecs_set_link(world, unit, weapon, running->beast);
        evecs_listen(world,
                     &(evecs_listener_desc){.entity = unit, .match = "weapon", .run = ignore});
        evecs_schedule(world, &(evecs_event){.target = unit, .with = {{running->order, NULL}}},
                       &(evecs_timing){.after = 4, .key = name});
    }
    evecs_step(world, 1);
    evecs_send(world, running->order, &(const char *){"unread"});
}

typedef struct saver {
    evecs_thread *thread;
    evecs_copy *copy;
    char *expected;
    bool frees;
} saver;

static void save_and_compare(void *data) {
    saver *job = data;
    for (int time = 0; time < 2; time++) {
        char *text;
        CHECK(!evecs_save_copy_buffer(job->copy, &text, NULL, NULL));
        CHECK(!strcmp(text, job->expected));
        evecs_free(text);
    }
    if (!job->frees) return;
    evecs_copy_free(job->copy);
    job->copy = NULL;
}

static void join(saver *job) {
    if (job->thread) evecs_thread_join(job->thread);
    evecs_free(job->expected);
}

// So that the world holds JSON of its own: the records of that save, and a section of nobody's.
static void load_with_notes(evecs_world *world) {
    char *saved, *text = NULL;
    CHECK(!evecs_save_buffer(world, &saved, NULL));
    *strrchr(saved, '}') = '\0';
    evecs_printf(&text, "%s, \"notes\": {\"seen\": [1, 2]}}", saved);
    CHECK(!evecs_load_buffer(world, text, arrlenu(text)));
    evecs_free(saved);
    arrfree(text);
}

// ---- A copy that is captured into, and then freed, in the middle of its save.

static atomic_bool encoding;

static bool encode_slowly(const void *value, void *encoded, evecs_scratch *scratch, void *user) {
    (void)scratch, (void)user;
    if (!atomic_exchange(&encoding, true)) evecs_sleep(0.05);
    return memcpy(encoded, value, sizeof(int32_t));
}

static bool decode_number(void *value, const void *encoded, void *user) {
    (void)user;
    return memcpy(value, encoded, sizeof(int32_t));
}

static void save_once(void *data) {
    const saver *job = data;
    char *text;
    CHECK(!evecs_save_copy_buffer(job->copy, &text, NULL, NULL));
    CHECK(!strcmp(text, job->expected));
    evecs_free(text);
}

static void disturb_saves(void) {
    evecs_world *world = evecs_world_new(&(evecs_world_desc){.on_error = on_error});
    evecs_id slow = evecs_component(world, &(evecs_component_desc){.name = "Slow",
                                                                   .size = sizeof(int32_t),
                                                                   .encoded = "number: i32",
                                                                   .encode = encode_slowly,
                                                                   .decode = decode_number});
    evecs_id entity = evecs_spawn(world);
    evecs_copy *copy = NULL;
    for (int32_t frees = 0; frees < 2; frees++) {
        evecs_set(world, entity, slow, &frees);
        CHECK(!evecs_capture(world, &copy));
        saver job = {.copy = copy};
        CHECK(!evecs_save_buffer(world, &job.expected, NULL));
        atomic_store(&encoding, false);
        job.thread = evecs_thread_start(save_once, &job);
        while (!atomic_load(&encoding)) evecs_sleep(0.001);
        evecs_set(world, entity, slow, &(int32_t){7});
        if (frees) evecs_copy_free(copy), evecs_world_free(world);
        else CHECK(!evecs_capture(world, &copy));
        join(&job);
    }
}

int main(void) {
    disturb_saves();
    evecs_world *world = evecs_world_new(&(evecs_world_desc){.on_error = on_error});
    evecs_id units[UNITS] = {0};
    saver savers[SAVERS] = {0};
    evecs_keep_data(world);
    reload(world, 0);
    load_with_notes(world);
    for (int round = 0; round < ROUNDS; round++) {
        saver *job = &savers[round % SAVERS];
        join(job);
        play(world, units, round);
        CHECK(!evecs_capture(world, &job->copy));
        CHECK(!evecs_save_buffer(world, &job->expected, NULL));
        CHECK(strstr(job->expected, "\"bank:Motto\":{\"text\":\"unit "));
        CHECK(strstr(job->expected, "\"notes\": {\"seen\""));
        job->frees = round % 2 || round + SAVERS >= ROUNDS;
        job->thread = evecs_thread_start(save_and_compare, job);
        CHECK(job->thread);
        play(world, units, ROUNDS + round);
        if (!job->frees) CHECK(!evecs_restore(world, job->copy));
        if (round % 4 == 1) evecs_mod_unload(world, "bank");
        if (round % 4 != 2) reload(world, round / 2);
    }
    evecs_world_free(world);
    for (size_t i = 0; i < SAVERS; i++) join(&savers[i]);
    CHECK(versions_alive == 0);
}
