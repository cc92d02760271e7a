// The mods and their rules, in order, for people to read.
#include "addons/common/words.h"
#include <evecs/containers.h>

#include <evecs/mods.h>

// The listeners that a fire of one component could reach, as lines of text.
typedef struct event_lines {
    evecs_id key;
    char *value;
} event_lines;

typedef struct report {
    event_lines *events;
    char *any_event; // the listeners that ask for no component of the event
    char *systems;
} report;

static void print_mod(const evecs_mod_listing *mod, void *file) {
    char *line = NULL, *safe = NULL;
    evecs_printf(&line, "%s%s%s", mod->name, mod->version[0] ? " " : "", mod->version);
    if (mod->reason) evecs_printf(&line, "  %s: %s", evecs_mod_state_text(mod->state), mod->reason);
    line[strcspn(line, "\n")] = '\0';
    evecs_print_safely(&safe, line, false);
    fprintf(file, "  %s\n", safe);
    arrfree(line);
    arrfree(safe);
}

static void describe_rule(char **text, const evecs_rule_info *rule) {
    char *line = NULL;
    evecs_printf(&line, "  %-10s  %s",
                 rule->is_system ? PHASE_NAMES[rule->phase] : STAGE_NAMES[rule->stage], rule->name);
    if (rule->match && rule->match[0]) evecs_printf(&line, "  [%s]", rule->match);
    if (rule->is_system && rule->every > 1) evecs_printf(&line, "  every %u", rule->every);
    if (rule->disabled_by) evecs_printf(&line, "  disabled by %s", rule->disabled_by);
    if (rule->halted) evecs_printf(&line, "  switched off until its mod reloads");
    evecs_print_safely(text, line, false);
    evecs_printf(text, "\n");
    arrfree(line);
}

// Rules come in run order, so appending keeps each event's lines in it.
static void add_rule(const evecs_rule_info *rule, void *user) {
    report *all = user;
    if (rule->is_system) {
        describe_rule(&all->systems, rule);
        return;
    }
    for (size_t i = 0; i < rule->kind_count; i++) {
        if (hmfind(all->events, rule->kinds[i]) < 0) {
            char *earlier = NULL;
            if (all->any_event) evecs_printf(&earlier, "%s", all->any_event);
            hmput(all->events, rule->kinds[i], earlier);
        }
        describe_rule(&all->events[hmfind(all->events, rule->kinds[i])].value, rule);
    }
    if (rule->kind_count > 0) return;
    describe_rule(&all->any_event, rule);
    for (size_t i = 0; i < hmlenu(all->events); i++) describe_rule(&all->events[i].value, rule);
}

void evecs_mods_print(evecs_world *world, FILE *file) {
    evecs_check_rule_names(world);
    fputs("Mods, in load order\n", file);
    evecs_mods_list(world, print_mod, file);

    report all = {0};
    evecs_list_rules(world, add_rule, &all);
    for (size_t i = 0; i < hmlenu(all.events); i++) {
        fprintf(file, "\nListeners to %s, in run order\n%s", evecs_name(world, all.events[i].key),
                all.events[i].value);
        arrfree(all.events[i].value);
    }
    if (all.any_event) fprintf(file, "\nListeners to any event, in run order\n%s", all.any_event);
    if (all.systems) fprintf(file, "\nSystems, in run order\n%s", all.systems);
    hmfree(all.events);
    arrfree(all.any_event);
    arrfree(all.systems);
}
