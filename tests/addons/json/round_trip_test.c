// Random values come back bit for bit, through text and through a save.
#include "support.h"

static uint64_t state = 1;

// Edges and short decimals are far too rare among uniform bits.
static uint64_t random_bits(void) {
    uint64_t bits = next_random(&state);
    unsigned shift = next_random(&state) % 64;
    double decimal = (double)(bits % 100000) / 1000;
    switch (next_random(&state) % 7) {
    case 0: return bits >> shift;
    case 1: return bits << shift;
    case 2: return ~(bits >> shift);
    case 3: return (UINT64_C(1) << shift) - bits % 2;
    case 4: return memcpy(&bits, &decimal, sizeof bits), bits;
    case 5: return memcpy(&bits, &(float){(float)decimal}, sizeof(float)), bits;
    default: return bits;
    }
}

static const char *random_text(char (*room)[12]) {
    static const char *const pieces[] = {"a", "\"", "\\",   "\n",      "\x01",
                                         "é", "😀",  "\xff", "\xed\xa0"};
    char *end = *room;
    *end = '\0';
    for (uint64_t left = next_random(&state) % 3; left--;)
        end = stpcpy(end, pieces[next_random(&state) % COUNT(pieces)]);
    return *room;
}

typedef struct Trial {
    Sample sample;
    Gem gems[3];
    char texts[5][12];
} Trial;

static void make_trial(Trial *trial) {
    const evecs_type *type = evecs_component_of(world, SAMPLE)->type;
    Sample *sample = &trial->sample;
    for (uint32_t i = 0; i < type->count; i++) {
        const evecs_member *member = &type->members[i];
        if (!member->type->owns_memory)
            memcpy((char *)sample + member->offset, &(uint64_t){random_bits()}, member->type->size);
    }
    sample->flag = random_bits() % 2;
    if (evecs_range_of(sample->who) != EVECS_ENTITY_ID) sample->who = 0;
    sample->text = random_text(&trial->texts[3]);
    sample->best = (Gem){random_text(&trial->texts[4]), (int32_t)random_bits()};
    for (size_t i = 0; i < COUNT(trial->gems); i++)
        trial->gems[i] = (Gem){random_text(&trial->texts[i]), (int32_t)random_bits()};
    sample->gems.items = trial->gems;
    sample->gems.count = (uint32_t)(next_random(&state) % 4);
}

static void expect_same_gem(Gem got, Gem want) {
    expect_text(got.cut, want.cut);
    expect_eq(got.carats, want.carats);
}

static void expect_same(const Sample *got, const Sample *want) {
    const evecs_type *type = evecs_component_of(world, SAMPLE)->type;
    for (uint32_t i = 0; i < type->count; i++) {
        const evecs_member *member = &type->members[i];
        if (!member->type->owns_memory &&
            memcmp((const char *)got + member->offset, (const char *)want + member->offset,
                   member->type->size) != 0)
            fail_at(HERE(member->name), "differs in %s",
                    text_from(evecs_json_encode(world, SAMPLE, want)));
    }
    expect_text(got->text, want->text);
    expect_same_gem(got->best, want->best);
    expect_eq(got->gems.count, want->gems.count);
    for (uint32_t i = 0; i < want->gems.count; i++)
        expect_same_gem(got->gems.items[i], want->gems.items[i]);
}

static Trial trials[5000];

JSON_TEST(round_trips, through_text) {
    for (Trial *trial = trials; trial < trials + COUNT(trials); trial++) {
        make_trial(trial);
        json_t *json = evecs_json_encode(world, SAMPLE, &trial->sample);
        char *text = evecs_json_dump(json);
        json_decref(json);
        json = json_loads(text, 0, NULL);
        free(text);
        evecs_value value;
        expect_ok(evecs_json_decode(world, SAMPLE, json, NULL, &pool, &value));
        json_decref(json);
        expect_same(value.data, &trial->sample);
    }
}

JSON_TEST(round_trips, through_a_save) {
    static evecs_id ids[COUNT(trials)];
    for (size_t i = 0; i < COUNT(trials); i++) {
        make_trial(&trials[i]);
        ids[i] = evecs_spawn_with(world, &(evecs_value){SAMPLE, &trials[i].sample}, 1);
    }
    const char *first = saved();
    new_game();
    expect_ok(evecs_load(world, "world.json"));
    for (size_t i = 0; i < COUNT(trials); i++)
        expect_same(evecs_get(world, ids[i], SAMPLE), &trials[i].sample);
    expect(!strcmp(saved(), first));
}

// Alone in a value, a float decides for itself how many digits are written.
JSON_TEST(round_trips, of_single_floats) {
    const evecs_id kinds[] = {declare("Single", "x: f32"), declare("Double", "x: f64")};
    for (size_t i = 0; i < 40000; i++) {
        uint64_t bits = random_bits();
        evecs_value value;
        expect_ok(
            decode(kinds[i % 2], text_from(evecs_json_encode(world, kinds[i % 2], &bits)), &value));
        expect(!memcmp(value.data, &bits, i % 2 ? sizeof(double) : sizeof(float)));
    }
}
