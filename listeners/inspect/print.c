// A trace as a tree of text.
#include <evecs/containers.h>

#include <evecs.h>

EVECS_PRINTF(3, 4)
static void print_line(FILE *file, int indent, const char *format, ...) {
    char *shown = NULL;
    va_list arguments;
    va_start(arguments, format);
    evecs_vprintf_safely(&shown, false, format, arguments);
    va_end(arguments);
    fprintf(file, "%*s%s\n", 2 * indent, "", shown);
    arrfree(shown);
}

static void print_change(FILE *file, int indent, const evecs_trace_change *change) {
    if (change->before && change->after) {
        print_line(file, indent, "%s: %s -> %s", change->what, change->before, change->after);
        return;
    }
    const char *value = change->after ? change->after : change->before ? change->before : "";
    print_line(file, indent, "%c %s%s%s", change->after ? '+' : '-', change->what,
               *value ? ": " : "", value);
}

static void print_heading(FILE *file, int indent, const evecs_trace *trace) {
    char *text = NULL;
    if (!indent)
        evecs_printf(&text, "tick %llu: %s ", (unsigned long long)trace->tick, trace->fired_by);
    evecs_printf(&text, "fires %s", *trace->event ? trace->event : "an empty event");
    if (trace->source_text) evecs_printf(&text, " from %s", trace->source_text);
    if (trace->target_text) evecs_printf(&text, " at %s", trace->target_text);
    print_line(file, indent, "%s%s", text, trace->dry_run ? " (dry run)" : "");
    arrfree(text);
}

static void print_fire(FILE *file, int indent, const evecs_trace *trace) {
    static const char *const stages[] = {"", " (effect)", " (monitor)"};
    print_heading(file, indent, trace);
    for (size_t i = 0; i < trace->step_count; i++) {
        const evecs_trace_step *step = &trace->steps[i];
        print_line(file, indent + 1, "%s%s", step->listener, stages[step->stage]);
        for (size_t k = 0; k < step->fire_count; k++) print_fire(file, indent + 2, &step->fires[k]);
        if (step->fires_omitted)
            print_line(file, indent + 2, "fires %zu more", step->fires_omitted);
        for (size_t k = 0; k < step->change_count; k++)
            print_change(file, indent + 2, &step->changes[k]);
        if (step->failure) print_line(file, indent + 2, "fails: %s", step->failure);
        if (step->ruling == EVECS_CANCELLED)
            print_line(file, indent + 2, "cancels: %s", step->reason);
        if (step->ruling == EVECS_UNCANCELLED) print_line(file, indent + 2, "un-cancels");
    }
    if (trace->cancelled_by)
        print_line(file, indent + 1, "=> cancelled by %s: %s", trace->cancelled_by, trace->reason);
    else if (trace->cancelled)
        print_line(file, indent + 1, "=> refused: %.*s", (int)strcspn(trace->reason, "\n"),
                   trace->reason);
    else if (!trace->step_count) print_line(file, indent + 1, "=> no listener matched");
}

void evecs_print_trace(const evecs_trace *trace, void *file) {
    if (trace->recording) evecs_word_trace(trace);
    print_fire(file, 0, trace);
}
