// Reads the command line and starts a command.
#include "cli.h"

#include "addons/common/words.h"
#include "addons/system/process.h"

#include <evecs/containers.h>
#include <math.h>
#include <string.h>

static const char help[] =
    "evecs hosts, checks and writes mods for the evecs engine.\n"
    "\n"
    "Usage:\n"
    "  evecs run MODS [OPTION]...    run the mods in a folder, in real time until Ctrl-C\n"
    "  evecs check MODS [OPTION]...  print load order, listeners in run order, and problems\n"
    "  evecs test MODS [OPTION]...   run the tests in the mods' tests folders\n"
    "  evecs new NAME [--c]          write a working Lua mod, or one in C\n"
    "  evecs mcp MODS [OPTION]...    serve MCP on standard input and output, over a paused world\n"
    "  evecs mcp --attach FILE       the same, over a game that is serving\n"
    "  evecs --help | --version\n"
    "\n"
    "Options:\n"
    "  --ticks N      run          run N more ticks as fast as possible, and stop\n"
    "  --trace        run          print who did what to each fired event\n"
    "  --profile      run          print at the end which mods and rules took the time\n"
    "  --watch        run, mcp     reload mods when their files change\n"
    "  --settings F   all but new  override the mods' settings from a JSON file\n"
    "  --host F       all but new  start with the components and prefabs that a game wrote to F\n"
    "  --seed N       all but new  give a new world the random numbers of this seed\n"
    "  --load F       run, mcp     start from a save\n"
    "  --save F       run          save at the end, also after Ctrl-C\n"
    "  --autosave S   run          with --save: save every S seconds too\n"
    "  --drop-kept M  run          destroy what the save keeps for the mod M, or for `all`\n"
    "  --serve        run          serve JSON-RPC and MCP on loopback\n"
    "  --inspect      run          serve, and open the inspector in a browser\n"
    "  --endpoint F   run          serve, with the token in F, not evecs-endpoint.json\n"
    "  --read-only    run, mcp     refuse requests that change the world\n"
    "\n"
    "Without --host the world is empty but for the mods, so it lacks the components of any game.\n"
    "Exit status: 0; 1 if a mod or a test failed, or a mod raised an error; 2 for a wrong call.\n";

typedef struct option {
    const char *name;
    char letter;
    bool has_value;
} option;

static const option known_options[] = {
    {"ticks", 'n', true},      {"trace", 't', false},   {"watch", 'w', false},
    {"settings", 'S', true},   {"load", 'l', true},     {"save", 's', true},
    {"serve", 'v', false},     {"inspect", 'i', false}, {"endpoint", 'e', true},
    {"read-only", 'r', false}, {"attach", 'a', true},   {"c", 'c', false},
    {"help", 'h', false},      {"version", 'V', false}, {"drop-kept", 'd', true},
    {"host", 'H', true},       {"seed", 'R', true},     {"autosave", 'A', true},
    {"profile", 'p', false},
};

typedef struct command {
    const char *name, *operand;
    const char *takes; // options, by their letters above
    int (*run)(const cli_options *options);
} command;

static const command commands[] = {
    {"run", "a folder of mods", "ntpwSHRlsAdveri", evecs__cli_run},
    {"check", "a folder of mods", "SHR", evecs__cli_check},
    {"test", "a folder of mods", "SHR", evecs__cli_test},
    {"new", "a name for the mod", "c", evecs__cli_new},
    {"mcp", "a folder of mods, or --attach FILE", "wSHRlra", evecs__cli_mcp},
};

enum {
    COMMANDS = sizeof commands / sizeof *commands,
    OPTIONS = sizeof known_options / sizeof *known_options,
};

EVECS_PRINTF(1, 2) static int wrong_call(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    evecs_vprintf(&text, format, arguments);
    va_end(arguments);
    evecs__cli_say("%s (see evecs --help)", text);
    arrfree(text);
    return CLI_WRONG_CALL;
}

static int unknown_option(const char *given) {
    const char *names[OPTIONS];
    for (size_t i = 0; i < OPTIONS; i++) names[i] = known_options[i].name;
    const char *nearest = evecs_nearest_name(given + strspn(given, "-"), names, OPTIONS);
    if (nearest) return wrong_call("unknown option %s; did you mean --%s?", given, nearest);
    return wrong_call("unknown option %s", given);
}

static int unknown_command(const char *given) {
    const char *names[COMMANDS];
    for (size_t i = 0; i < COMMANDS; i++) names[i] = commands[i].name;
    return wrong_call("unknown command \"%s\"%s", given, hint_for(given, names, COMMANDS).text);
}

static bool read_seconds(const char *text, double *seconds) {
    char *end;
    *seconds = strtod(text, &end);
    return !*end && *seconds > 0 && isfinite(*seconds);
}

// Returns what the option takes, if that is not what it was given.
static const char *take_option(cli_options *options, int letter, const char *value) {
    const char *whole = "a whole number from 0 up";
    switch (letter) {
    case 'n': return (options->has_ticks = read_digits(value, &options->ticks)) ? NULL : whole;
    case 'R': return (options->has_seed = read_digits(value, &options->seed)) ? NULL : whole;
    case 'A': return read_seconds(value, &options->autosave) ? NULL : "a number of seconds above 0";
    case 'p': options->profile = true; break;
    case 'H': options->host = value; break;
    case 't': options->trace = true; break;
    case 'w': options->watch = true; break;
    case 'S': options->settings = value; break;
    case 'l': options->load = value; break;
    case 's': options->save = value; break;
    case 'd': arrput(options->drop_kept, value); break;
    case 'v': options->serve = true; break;
    case 'i': options->inspect = options->serve = true; break;
    case 'e': options->endpoint = value, options->serve = true; break;
    case 'r': options->read_only = true; break;
    case 'a': options->attach = value; break;
    default: options->native = true;
    }
    return NULL;
}

// `words` are the arguments that are not options, and `given` marks the options that were.
static int start(cli_options *options, const bool *given, char **words) {
    if (!words[0]) return wrong_call("name a command: run, check, test, new or mcp");
    const command *chosen = commands;
    while (strcmp(chosen->name, words[0]) != 0)
        if (++chosen == commands + COMMANDS) return unknown_command(words[0]);

    const char *who = options->attach && strchr(chosen->takes, 'a') ? "mcp --attach" : chosen->name;
    const char *takes = who == chosen->name ? chosen->takes : "ar";
    for (size_t i = 0; i < OPTIONS; i++)
        if (given[i] && !strchr(takes, known_options[i].letter))
            return wrong_call("%s does not take --%s", who, known_options[i].name);

    char **rest = words + 1;
    if (!options->attach) {
        if (!*rest) return wrong_call("%s needs %s", who, chosen->operand);
        options->operand = *rest++;
    }
    if (*rest) return wrong_call("\"%s\" is one argument too many for %s", *rest, who);
    return chosen->run(options);
}

// That `word` names in full or else begins alone, up to any "=". Or NULL.
static const option *option_in(const char *word) {
    if (strcmp(word, "-h") == 0) word = "--help";
    if (word[1] != '-') return NULL;
    size_t length = strcspn(word += 2, "="), begun = 0;
    const option *found = NULL;
    for (const option *at = known_options; at < known_options + OPTIONS; at++) {
        if (strncmp(at->name, word, length) != 0) continue;
        if (!at->name[length]) return at;
        found = begun++ ? NULL : at;
    }
    return found;
}

// Gathers the words that are not options at the start of `arguments`.
static int read_and_start(cli_options *options, char **arguments) {
    bool given[OPTIONS] = {0}, past_options = false;
    char **words = arguments;
    for (char **at = arguments; *at; at++) {
        const char *word = *at, *value = strchr(word, '=');
        bool is_option = !past_options && word[0] == '-' && word[1];
        if (!is_option) *words++ = *at;
        else past_options = strcmp(word, "--") == 0;
        if (!is_option || past_options) continue;

        const option *known = option_in(word);
        if (!known || (value && !known->has_value)) return unknown_option(word);
        if (known->letter == 'h' || known->letter == 'V') {
            fputs(known->letter == 'h' ? help : "evecs " EVECS_VERSION "\n", stdout);
            return CLI_OK;
        }
        value = value ? value + 1 : known->has_value ? *++at : "";
        if (!value) return wrong_call("%s needs a value", word);
        const char *wanted = take_option(options, known->letter, value);
        if (wanted) return wrong_call("--%s takes %s, not \"%s\"", known->name, wanted, value);
        given[known - known_options] = true;
    }
    *words = NULL;
    return start(options, given, arguments);
}

int main(int count, char **arguments) {
    arguments = evecs__process_begin(arguments);
    evecs__cli_catch_crashes();
    cli_options options = {0};
    int status = read_and_start(&options, arguments + (count > 0));
    arrfree(options.drop_kept);
    return status;
}
