// The one table behind JSON-RPC's methods and MCP's tools. A caller may have read nothing else.
#include "methods.h"

// clang-format off
#define OPTIONAL(name, type, text) {name, type, .description = (text)}
#define REQUIRED(name, type, text) {name, type, text, .required = true}

#define ENTITY REQUIRED("entity", RPC_ENTITY, "The entity's id or name.")
#define COMPONENT REQUIRED("component", RPC_STRING, "The component's name.")
#define SUBSCRIPTION REQUIRED("subscription", RPC_STRING, "What subscribe_events or subscribe_traces returned.")
#define SAVE_NAME REQUIRED("name", RPC_STRING, "A plain name such as \"boss\", with no path.")
#define SLOT {"slot", RPC_INTEGER, "Which of the copies.", .least = 1, .most = RPC_COPY_SLOTS, .usual = 1}
#define SHOWN {"components", RPC_STRINGS, "Show only these components.", .least = 1, .most = 256}
#define FILTER OPTIONAL("filter", RPC_STRING, "List only what has this in its name or pattern.")
#define CURSOR OPTIONAL("cursor", RPC_STRING, "The previous page's next_cursor.")
#define LIMIT(items) \
    {"limit", RPC_INTEGER, "Items in this page at most.", .least = 1, .most = 1000, .usual = (items)}
#define TIMEOUT(text, seconds) \
    {"timeout", RPC_NUMBER, text, .least = 1, .most = 86400, .usual = (seconds)}
#define LAPSE(seconds) TIMEOUT("Seconds without take_events after which a running game ends it.", seconds)
#define TYPES(...) \
    {"types", RPC_STRINGS, \
     "Component names, such as [\"Damage\", \"Died\"]. Lifecycle events work too: Spawned, " \
     "Despawning, Added(C), Set(C), Removing(C).", \
     .least = 1, .most = EVECS_MAX_ALTERNATIVES, __VA_ARGS__}
#define EVENT \
    REQUIRED("components", RPC_OBJECT, \
             "The event's components by name: {\"Damage\": {\"amount\": 10}, \"Critical\": {}}. " \
             "Members that are left out take their defaults."), \
    OPTIONAL("source", RPC_ENTITY, "The id or name of the entity that causes the event."), \
    OPTIONAL("target", RPC_ENTITY, "The id or name of the entity that it happens to."), \
    OPTIONAL("dry_run", RPC_BOOLEAN, \
             "Run only the listeners that edit and cancel, and change nothing in the world.")

const rpc_method evecs__rpc_methods[] = {
    {"describe_world", evecs__rpc_describe_world, RPC_READS,
     "Start here. Gives the tick and clock, then lists the mods, the components with the JSON "
     "Schema of each, the systems, and the listeners in the order that they run. Event types are "
     "components too. A name that several mods have is written \"mod:Name\". If next_cursor is "
     "given, the lists go on in the next page.",
     {OPTIONAL("only", RPC_STRING,
               "One list to give: \"mods\", \"components\", \"systems\" or \"listeners\"."),
      FILTER, LIMIT(300), CURSOR}},
    {"query_entities", evecs__rpc_query_entities, RPC_READS,
     "Lists the entities that match a pattern, with their components. There may be more while "
     "next_cursor is given, even after a short or empty page.",
     {OPTIONAL("pattern", RPC_STRING,
               "Terms joined by commas: \"Health\" (has), \"!Dead\" (lacks), \"Fire|Ice\" (has any "
               "of), \"parent.Team\" (a linked entity has). Leave it out for every entity."),
      OPTIONAL("name", RPC_STRING, "List only those with this in their name, in either case."),
      SHOWN, LIMIT(100), CURSOR}},
    {"get_entity", evecs__rpc_get_entity, RPC_READS,
     "Gives one entity's or prefab's id, name and components.",
     {ENTITY, SHOWN}},
    {"get_holders", evecs__rpc_get_holders, RPC_READS,
     "Lists the entities that link to one, each with that `link`: its children hold `parent`, and "
     "the scheduled events that wait for it hold `target`. `counts` has the number for each link, or if `partial`, that among the 10,000 holders that this page looked at.",
     {ENTITY, OPTIONAL("link", RPC_STRING, "List only the holders of this link."),
      SHOWN, LIMIT(100), CURSOR}},
    {"get_errors", evecs__rpc_get_errors, RPC_READS,
     .description = "Lists the last 100 different errors and warnings that reached the host, newest "
                    "first, each with its culprit, the tick of its last time and how many times."},
    {"list_saves", evecs__rpc_list_saves, RPC_READS,
     "Lists the names that load_world takes, in order.",
     {LIMIT(300), CURSOR}},
    {"get_timings", evecs__rpc_get_timings, RPC_CONSUMES,
     "Lists the calls and time of each system and listener that has run while being measured, "
     "and the totals of mods, slowest first. own_nanoseconds leaves out the listeners that a rule "
     "sets off, and nanoseconds includes them.",
     {OPTIONAL("measure", RPC_BOOLEAN,
               "After listing, true measures afresh and false stops. Measuring slows the game."),
      TIMEOUT("Seconds without get_timings after which a running game stops what `measure` "
              "starts.", 600),
      FILTER, LIMIT(100), CURSOR}},

    {"spawn_entity", evecs__rpc_spawn_entity, RPC_ADDS,
     "Creates an entity and returns it.",
     {OPTIONAL("components", RPC_OBJECT,
               "Values by component name: {\"Health\": {\"points\": 20}, \"Player\": {}, "
               "\"parent\": \"castle\"}. Members that are left out keep the prefab's values, or "
               "else take their defaults."),
      OPTIONAL("name", RPC_STRING, "A unique name to call it by."),
      OPTIONAL("prefab", RPC_ENTITY, "The name of a prefab to start from.")}},
    {"despawn_entity", evecs__rpc_despawn_entity, RPC_DESTROYS,
     "Removes an entity, and its children with it.",
     {ENTITY}},
    {"set_component", evecs__rpc_set_component, RPC_DESTROYS,
     "Adds a component to an entity or changes it, and returns its new value.",
     {ENTITY, COMPONENT,
      OPTIONAL("value", RPC_VALUE,
               "The members to change, such as {\"points\": 5}; the others stay. For a link, an "
               "entity's id or name. A tag needs none.")}},
    {"remove_component", evecs__rpc_remove_component, RPC_DESTROYS,
     "Takes a component off an entity. `removed` is false if it did not have it.",
     {ENTITY, COMPONENT}},

    {"run_ticks", evecs__rpc_run_ticks, RPC_DESTROYS,
     "Advances the simulation, even while it is paused, and returns ticks_run, the tick reached "
     "and any errors that mods raised. Call subscribe_events first to see what happens. A game "
     "that is not paused runs its own ticks as well.",
     {{"count", RPC_INTEGER, "Ticks to run.", .required = true, .most = 1000000},
      {"timeout", RPC_NUMBER, "Seconds after which to stop early, with timed_out.", .most = 50,
       .usual = 10}}},
    {"pause", evecs__rpc_pause, RPC_DESTROYS,
     .description = "Stops a running game's ticks. run_ticks still advances it."},
    {"resume", evecs__rpc_resume, RPC_DESTROYS,
     .description = "Lets a running game tick in real time again. A world that `evecs mcp` hosts "
                    "itself moves only by run_ticks."},
    {"set_speed", evecs__rpc_set_speed, RPC_DESTROYS,
     "Scales a running game's simulated time.",
     {{"speed", RPC_NUMBER, "1 is real time, 0.5 half as fast.", .required = true, .most = 1000}}},

    {"subscribe_events", evecs__rpc_subscribe_events, RPC_WATCHES,
     "Starts collecting the events of some types, both fired and sent, and returns a subscription "
     "for take_events. It keeps every one; subscribe_traces keeps a sample, with traces.",
     {TYPES(.required = true),
      {"capacity", RPC_INTEGER, "Events to keep; past it, the oldest are dropped.", .least = 1,
       .most = 100000, .usual = 1000},
      LAPSE(600)}},
    {"subscribe_traces", evecs__rpc_subscribe_traces, RPC_WATCHES,
     "Starts a live feed and returns a subscription for take_events. Each fire comes with a trace "
     "of the listeners that ran, what they changed and what they fired, and with `again`, the "
     "arguments for fire_event. A busy game is sampled, fairly among the types of event. With no "
     "filter it has all events; with several, those that pass them all.",
     {TYPES(.required = false),
      OPTIONAL("entity", RPC_ENTITY,
               "Only events that have this entity as source or target, in a link or in a member."),
      OPTIONAL("mod", RPC_STRING,
               "Only events that this mod fired or sent, or that one of its listeners ran for."),
      {"verdict", RPC_STRING, "Only fires that ended so; \"failed\" is for a listener's error.",
       .choices = EVECS_NAMES("allowed", "cancelled", "failed")},
      {"kind", RPC_STRING, "Only fired events, or only queued ones.",
       .choices = EVECS_NAMES("fired", "sent")},
      {"capacity", RPC_INTEGER, "Events of each type that may wait; further ones are skipped.",
       .least = 1, .most = 100000, .usual = 100},
      {"budget", RPC_NUMBER,
       "Milliseconds of each second that the feed may take. 1000 skips nothing for want of time.",
       .least = 1, .most = 1000, .usual = 50},
      LAPSE(60)}},
    {"take_events", evecs__rpc_take_events, RPC_CONSUMES,
     "Hands over a subscription's events, each once, in the order that they began. Each has its "
     "tick, type and data; a fired one has its final data, other components (`with`), source, "
     "target and verdict. `dropped` counts those lost since the last take, and `remaining` those "
     "still waiting. A feed's fires have their data as fired and a `trace`, and `skipped` counts "
     "the events that its sampling passed over.",
     {SUBSCRIPTION, LIMIT(1000)}},
    {"unsubscribe_events", evecs__rpc_unsubscribe_events, RPC_CONSUMES,
     "Ends a subscription and discards the events that wait in it.",
     {SUBSCRIPTION}},

    {"fire_event", evecs__rpc_fire_event, RPC_DESTROYS,
     "Fires an event at the listeners now. Returns the verdict (cancelled, reason, cancelled_by), "
     "the event's final components, and a trace of each listener that ran, what it changed and "
     "what it fired. With dry_run it asks \"what would happen?\".",
     {EVENT}},
    {"send_event", evecs__rpc_send_event, RPC_ADDS,
     "Queues an event for the systems that read its type on their next tick. Listeners do not hear "
     "it: use fire_event for them.",
     {REQUIRED("type", RPC_STRING, "The event's component name."),
      OPTIONAL("data", RPC_VALUE, "Its members; those left out take their defaults.")}},
    {"explain_event", evecs__rpc_explain_event, RPC_READS,
     "Says of each listener, in run order, whether it would hear this event, or else which term of "
     "its pattern fails or who disabled it. Runs none, so it does not foresee their changes. "
     "Listeners for other types of event are only counted, as `unrelated`.",
     {EVENT,
      OPTIONAL("filter", RPC_STRING,
               "List the listeners, even unrelated ones, that have this in their name or pattern. "
               "\"\" lists all."),
      LIMIT(100), CURSOR}},

    {"save_world", evecs__rpc_save_world, RPC_DESTROYS,
     "Saves the entities, the queued events and the tick in the host's folder of saves, over any "
     "save of that name.",
     {SAVE_NAME}},
    {"load_world", evecs__rpc_load_world, RPC_DESTROYS,
     "Replaces the entities, the queued events and the tick with a save's. The mods restart "
     "from the code that they were running, and their start systems run. Subscriptions go on.",
     {SAVE_NAME}},
    {"capture_world", evecs__rpc_capture_world, RPC_DESTROYS,
     "Copies the world's state in memory, over any copy in that slot. It is quick and writes no "
     "file: call it before an experiment, and restore_world after.",
     {SLOT}},
    {"restore_world", evecs__rpc_restore_world, RPC_DESTROYS,
     "Rolls the world back to a copy, which stays in its slot. Mods run on, unless they have changed "
     "since the capture: it is then `loaded` as a save would be.",
     {SLOT}},
    {"reload_mod", evecs__rpc_reload_mod, RPC_DESTROYS,
     "Reads a mod's files again and keeps the world, converting values whose members changed. If "
     "that fails, the old version runs on.",
     {REQUIRED("name", RPC_STRING, "As describe_world lists it.")}},
    {0},
};
// clang-format on

const rpc_method *evecs__rpc_find_method(evecs_world *world, const char *name) {
    enum { COUNT = sizeof evecs__rpc_methods / sizeof *evecs__rpc_methods - 1 };
    const char *names[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        names[i] = evecs__rpc_methods[i].name;
        if (strcmp(names[i], name) == 0) return &evecs__rpc_methods[i];
    }
    evecs_report(world, EVECS_UNKNOWN, "There is no method \"%.100s\"%s", name,
                 hint_for(name, names, COUNT).text);
    return NULL;
}
