// Gives a recorded trace its text.
#include "listeners/inspect/trace.h"

#include <inttypes.h>

bool evecs__holds_entities(const evecs_type *type) {
    if (!type) return false;
    if (type->item) return evecs__holds_entities(type->item);
    for (uint32_t i = 0; type->kind == EVECS_STRUCT && i < type->count; i++)
        if (evecs__holds_entities(type->members[i].type)) return true;
    return type->kind == EVECS_ENTITY;
}

// Moves an stb_ds array of text into the recording.
static const char *record_text(Recording *recording, char *text) {
    const char *kept = evecs__arena_text(&recording->storage, text ? text : "", arrlenu(text));
    arrfree(text);
    return kept;
}

static const char *word_participant(Recording *recording, evecs_id id, const char *name) {
    if (name || !id) return name;
    char *text = NULL;
    evecs_printf(&text, "#%" PRIu64, id);
    return record_text(recording, text);
}

void evecs__word_event(Recording *recording, evecs_trace *trace) {
    if (trace->event) return;
    char *text = NULL;
    for (size_t i = 0; i < trace->value_count; i++) {
        const evecs_trace_value *value = &trace->values[i];
        evecs_printf(&text, "%s%s%s", i ? ", " : "", value->component->name,
                     value->data ? " " : "");
        if (value->data) evecs__print_value(recording->core, &text, value->type, value->data);
    }
    trace->event = record_text(recording, text);
    trace->source_text = word_participant(recording, trace->source, trace->source_name);
    trace->target_text = word_participant(recording, trace->target, trace->target_name);
}

static const char *word_value(Recording *recording, const evecs_type *type, const void *value,
                              uint32_t offset) {
    if (!value) return NULL;
    char *text = NULL;
    if (type) evecs__print_value(recording->core, &text, type, (const char *)value + offset);
    return record_text(recording, text);
}

// A member without a name stands for the whole component.
static void word_member(Recording *recording, evecs_trace_change **changes, const TraceEdit *edit,
                        evecs_member member) {
    bool both = edit->before && edit->after;
    if (both && evecs_equal(member.type, (const char *)edit->before + member.offset,
                            (const char *)edit->after + member.offset))
        return;
    const char *before = word_value(recording, member.type, edit->before, member.offset);
    const char *after = word_value(recording, member.type, edit->after, member.offset);
    if (before && after && !strcmp(before, after)) return; // only padding differs
    char *what = NULL;
    if (edit->component) evecs_printf(&what, "%s%s", edit->path, edit->component->name);
    else evecs_printf(&what, "%.*s (the entity)", (int)strlen(edit->path) - 1, edit->path);
    if (member.name) evecs_printf(&what, ".%s", member.name);
    arrput(*changes, ((evecs_trace_change){record_text(recording, what), before, after}));
}

static void word_edit(Recording *recording, evecs_trace_change **changes, const TraceEdit *edit) {
    const evecs_type *type = edit->type;
    uint32_t members = type && type->kind == EVECS_STRUCT ? type->count : 0;
    for (uint32_t i = 0; i < members; i++) word_member(recording, changes, edit, type->members[i]);
    if (!members) word_member(recording, changes, edit, (evecs_member){.type = type});
}

void evecs__word_step(Recording *recording, evecs_trace_step *step) {
    if (!step->edit_count) return;
    evecs_trace_change *changes = NULL;
    for (size_t i = 0; i < step->edit_count; i++)
        if (step->edits[i].after) word_edit(recording, &changes, &step->edits[i]);
    for (size_t i = 0; i < step->edit_count; i++)
        if (!step->edits[i].after) word_edit(recording, &changes, &step->edits[i]);
    step->changes = recorded_bytes(recording, changes, arrlenu(changes) * sizeof *changes);
    step->change_count = arrlenu(changes);
    step->edit_count = 0;
    arrfree(changes);
}

// A trace is constant to its readers alone.
void evecs_word_trace(const evecs_trace *trace) {
    evecs__word_event(trace->recording, (evecs_trace *)trace);
    for (size_t i = 0; i < trace->step_count; i++) {
        const evecs_trace_step *step = &trace->steps[i];
        evecs__word_step(trace->recording, (evecs_trace_step *)step);
        for (size_t k = 0; k < step->fire_count; k++) evecs_word_trace(&step->fires[k]);
    }
}
