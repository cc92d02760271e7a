// evecs check
#include "cli.h"

#include "core/containers.h"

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

static void print_mod(const evecs_mod_listing *mod, void *user) {
    (void)user;
    char *line = NULL, *safe = NULL;
    evecs__printf(&line, "%s%s%s", mod->name, mod->version[0] ? " " : "", mod->version);
    if (mod->reason)
        evecs__printf(&line, "  %s: %s", evecs_mod_state_text(mod->state), mod->reason);
    line[strcspn(line, "\n")] = '\0';
    evecs__print_safely(&safe, line, false);
    printf("  %s\n", safe);
    arrfree(line);
    arrfree(safe);
}

static void describe_rule(char **text, const evecs_rule_info *rule) {
    static const char *const stages[] = {"edit", "effect", "monitor"};
    static const char *const phases[] = {"tick", "frame", "setup"};
    char *line = NULL;
    evecs__printf(&line, "  %-7s  %s", rule->is_system ? phases[rule->phase] : stages[rule->stage],
                  rule->name);
    if (rule->match && rule->match[0]) evecs__printf(&line, "  [%s]", rule->match);
    if (rule->is_system && rule->every > 1) evecs__printf(&line, "  every %u", rule->every);
    if (rule->disabled_by) evecs__printf(&line, "  disabled by %s", rule->disabled_by);
    evecs__print_safely(text, line, false);
    evecs__printf(text, "\n");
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
            if (all->any_event) evecs__printf(&earlier, "%s", all->any_event);
            hmput(all->events, rule->kinds[i], earlier);
        }
        describe_rule(&all->events[hmfind(all->events, rule->kinds[i])].value, rule);
    }
    if (rule->kind_count > 0) return;
    describe_rule(&all->any_event, rule);
    for (size_t i = 0; i < hmlenu(all->events); i++) describe_rule(&all->events[i].value, rule);
}

int evecs__cli_check(const cli_options *options) {
    cli_host host;
    int status = evecs__cli_open(&host, options);
    if (status != CLI_OK) return status;
    puts("Mods, in load order");
    evecs_mods_list(host.world, print_mod, NULL);

    report all = {0};
    evecs_list_rules(host.world, add_rule, &all);
    for (size_t i = 0; i < hmlenu(all.events); i++) {
        printf("\nListeners to %s, in run order\n%s", evecs_name(host.world, all.events[i].key),
               all.events[i].value);
        arrfree(all.events[i].value);
    }
    if (all.any_event) printf("\nListeners to any event, in run order\n%s", all.any_event);
    if (all.systems) printf("\nSystems, in run order\n%s", all.systems);
    hmfree(all.events);
    arrfree(all.any_event);
    arrfree(all.systems);
    return evecs__cli_close(&host);
}
