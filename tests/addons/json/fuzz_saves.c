// Any bytes either fail to load, with one error and no change, or load with no error at all and
// can be saved, loaded and saved again to the same JSON.
#include "sample.h"

#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char path[] = P_tmpdir "/evecs-fuzz-XXXXXX";

static void require(bool holds) {
    if (!holds) abort();
}

static void remove_file(void) { unlink(path); }

static void count_error(const evecs_error *error, void *count) {
    *(int *)count += error->status != EVECS_WARNING;
}

static json_t *save_and_read(evecs_world *world) {
    require(!evecs_save(world, path));
    return json_load_file(path, JSON_REJECT_DUPLICATES, NULL); // NULL if a section is very deep
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static bool begun;
    if (!begun) begun = !close(mkstemp(path)) && !atexit(remove_file);
    FILE *file = fopen(path, "wb");
    require(file && fwrite(data, 1, size, file) == size && !fclose(file));

    int errors = 0;
    evecs_world *world =
        evecs_world_new(&(evecs_world_desc){.on_error = count_error, .user = &errors});
    evecs_id sample = register_sample(world);
    evecs_id witness = evecs_spawn_with(world, &(evecs_value){sample, &(Sample){.i32 = 7}}, 1);
    if (evecs_load(world, path)) {
        const Sample *value = evecs_get(world, witness, sample);
        require(errors == 1 && value && value->i32 == 7 && evecs_stats_of(world).entities == 1);
    } else {
        json_t *first = save_and_read(world);
        require(!evecs_load(world, path));
        json_t *second = save_and_read(world);
        require(!errors && (first ? json_equal(first, second) : !second));
        json_decref(first);
        json_decref(second);
    }
    evecs_world_free(world);
    return 0;
}
