// Queued events, live and shelved, and how far each system has read them.
#include "addons/json/saving/saving.h"

static void note_queue(Saving *save, size_t index) {
    const evecs_queue_state *queue = &save->snapshot->queues[index];
    const evecs_component_info *info = evecs_copy_component_of(save->job.copy, queue->component);
    if (!info || info->transient) return;
    if (is_described(info))
        evecs__json_put(save->queues, info->full_name, json_integer(1 + (json_int_t)index));
    else if (queue->count) evecs__json_put(save->left_out, info->name, json_true());
}

void evecs__find_queues(Saving *save) {
    const Keeper *keeper = save->keeper;
    for (size_t i = 0; i < save->snapshot->queue_count; i++) note_queue(save, i);
    for (size_t i = 0; i < shlenu(keeper->shelves); i++) {
        const Shelf *shelf = keeper->shelves[i].value;
        if ((shelf->queue.events || shelf->queue.readers) &&
            !json_object_get(save->queues, shelf->name))
            evecs__json_put(save->queues, shelf->name, json_integer(0));
    }
}

static void write_events(Saving *save, const evecs_queue_state *queue) {
    const evecs_component_info *info = evecs_copy_component_of(save->job.copy, queue->component);
    Shelf *shelf = evecs__shelf_by_id(save->keeper, info->id);
    for (size_t i = 0; i < queue->count && !save->job.status; i++) {
        const char *item = info->size ? (const char *)queue->items + i * info->size : NULL;
        json_t *value = evecs__encode_with_aside(
            &save->job, info, item, shelf ? &shelf->aside_in_queue : NULL, queue->first + i);
        if (save->job.status) evecs__json_within(&save->job, ": a queued ");
        evecs__write_entry(save, PACK("{s:o}", info->full_name, value));
    }
}

static void add_readers(json_t *readers, const evecs_read_position *positions, size_t count) {
    for (size_t i = 0; i < count; i++) {
        json_t *unread = evecs__json_from_integer(EVECS_U64, &positions[i].unread);
        evecs__json_put(readers, positions[i].system,
                        positions[i].unasked ? PACK("[o]", unread) : unread);
    }
}

static void write_queue(Saving *save, Section section, const char *name) {
    json_int_t number = json_integer_value(json_object_get(save->queues, name));
    const evecs_queue_state *live = number ? &save->snapshot->queues[number - 1] : NULL;
    const KeptQueue *kept = &evecs__shelf(save->keeper, name)->queue;
    if (section == EVENTS) {
        for (size_t i = 0; i < arrlenu(kept->events); i++)
            evecs__write_entry(save, PACK("{s:o}", name, evecs__json_parse(kept->events[i])));
        if (live) write_events(save, live);
        return;
    }
    json_t *readers = json_object();
    add_readers(readers, kept->readers, arrlenu(kept->readers));
    if (live) add_readers(readers, live->positions, live->position_count);
    if (json_object_size(readers))
        evecs__write_entry(save, PACK("{s:o}", name, evecs__sorted(readers)));
    else json_decref(readers);
}

void evecs__write_queues(Saving *save) {
    const char **names = evecs__json_sorted_keys(save->queues);
    for (Section section = EVENTS; names && section <= READERS; section++) {
        evecs__begin_list(save, section);
        for (size_t i = 0; i < arrlenu(names); i++) write_queue(save, section, names[i]);
        evecs__end_list(save);
    }
    arrfree(names);
}
