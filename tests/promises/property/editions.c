#include "editions.h"

#include "story.h"
#include "tests/support/random.h"

const char *const member_names[MEMBERS] = {"coins", "gold", "cents"};

const Keepsake keepsakes[KEEPSAKES] = {
    {"rank", {{"enum(low, mid, high)", "\"high\""}, {"enum(mid, low)", "\"low\""}}},
    {"motto", {{"string", "\"carpe\""}, {"i32", "7"}}},
    {"marks", {{"i32[3]", "[1, 2, 3]"}, {"Mark[]", "[{\"mark\": 4}]"}}},
};

// A new name moves a mod in the order of loading.
static const char *const names[AUTHORS][3] = {{"mole", "ant", "yak"},
                                              {"newt", "wasp", "bat"},
                                              {"crab", "vole", "owl"},
                                              {"toad", "deer", "lynx"},
                                              {"elk", "kiwi", "swan"}};
static const char *const renamable[] = {"Purse", "Coin", "Payment", "Beast",
                                        "site",  "gift", "settle"};
static const char *const number_types[] = {"i32", "i64", "f64"};
static const char *const fault_names[] = {"", "manifest", "code", "load", "migration", "setup"};

Edition editions[MAX_EDITIONS];
static int count;
static const Edition *latest[AUTHORS];

const Edition *latest_edition(int author) { return latest[author]; }
int edition_count(void) { return count; }

const char *mod_name(const Edition *edition) {
    return names[edition->author][edition->former_names];
}

// The two authors of a family give everything the same bare names, so neither may need the other.
static int family_of(int author) { return author / 2; }

static bool is_renamed(const Edition *edition, const char *stem) {
    for (int i = 0; i < COUNT(renamable); i++)
        if (!strcmp(renamable[i], stem)) return edition->renamed >> i & 1;
    return false;
}

Text own_name(const Edition *edition, const char *stem) {
    return formatted("%s:%s%d%s", mod_name(edition), stem, family_of(edition->author),
                     is_renamed(edition, stem) ? "New" : "");
}

int least_version(const Edition *edition) {
    return edition->migration_count ? edition->migrations[edition->migration_count - 1].below : 0;
}

// ---- Writing the next edition.

#define choose(bound) random_below(dice, bound)

static const Other nobody = {.name = ""};

static Other other_named_now(int author) {
    if (!latest[author]) return (Other){names[author][0], author, 1};
    return (Other){mod_name(latest[author]), author, latest[author]->version};
}

static Other other_among(int authors, int except, uint64_t *dice) {
    int author = authors && choose(3) ? choose(authors) : except;
    return author == except ? nobody : other_named_now(author);
}

static Edition *copy_of(const Edition *edition) {
    require(count < MAX_EDITIONS, "too many editions");
    Edition *copy = &editions[count];
    *copy = *edition;
    copy->number = count++;
    copy->fault = SOUND;
    return copy;
}

static Edition *next_edition(int author) {
    Edition *next = copy_of(latest[author] ? latest[author]
                                           : &(Edition){.author = author,
                                                        .version = 1,
                                                        .starts = true,
                                                        .required = nobody,
                                                        .optional = nobody,
                                                        .after = nobody,
                                                        .disables = nobody,
                                                        .every = 3,
                                                        .children = 1});
    Other *others[] = {&next->required, &next->optional, &next->after, &next->disables};
    for (int i = 0; i < COUNT(others); i++)
        if (*others[i]->name) *others[i] = other_named_now(others[i]->author);
    latest[author] = next;
    return next;
}

static void agree_with_dependencies(Edition *edition) {
    const Edition *required = *edition->required.name ? latest[edition->required.author] : NULL;
    if (required) edition->shape = required->shape;
    if (!strcmp(edition->required.name, edition->optional.name)) edition->optional = nobody;
}

static bool add_migration(Edition *edition, uint64_t *dice) {
    if (edition->migration_count == MAX_MIGRATIONS) return false;
    Migration migration = {++edition->version, edition->member, edition->member, choose(4)};
    if (migration.factor) edition->member = migration.to = choose(MEMBERS);
    edition->migrations[edition->migration_count++] = migration;
    return true;
}

static void change_something(Edition *edition, uint64_t *dice) {
    int author = edition->author;
    switch (choose(20)) {
    case 0: edition->native = choose(3) == 0; break;
    case 1: edition->starts = choose(4); break;
    case 2:
        edition->borrows = choose(2);
        edition->gambles = choose(4) == 0;
        break;
    case 3:
        edition->required = other_among(2 * family_of(author), author, dice);
        edition->lenient = choose(2);
        break;
    case 4: edition->optional = other_among(author, author, dice); break;
    case 5: edition->after = other_among(AUTHORS, author, dice); break;
    case 6: edition->disables = choose(2) ? nobody : other_among(AUTHORS, author, dice); break;
    case 7: edition->member = choose(MEMBERS); break;
    case 8: edition->number_type = choose(COUNT(number_types)); break;
    case 9:
    case 10: {
        int keepsake = choose(KEEPSAKES);
        edition->forms[keepsake] = choose(3);
        break;
    }
    case 11: edition->shape = choose(4); break;
    case 12: edition->order = choose(3) - 1; break;
    case 13: edition->every = 1 + choose(6); break;
    case 14: edition->children = 1 + choose(3); break;
    case 15: edition->flavour = choose(100); break;
    case 16:
        for (int i = 0; i < COUNT(renamable); i++) edition->renamed |= (unsigned)!choose(4) << i;
        break;
    case 17: edition->version++; break;
    default: add_migration(edition, dice);
    }
}

static Edition *updated(int author, uint64_t *dice) {
    int changes = latest[author] ? 1 + choose(4) : 16;
    Edition *edition = next_edition(author);
    while (changes--) change_something(edition, dice);
    agree_with_dependencies(edition);
    return edition;
}

const Edition *release_update(int author, uint64_t *dice) { return updated(author, dice); }

const Edition *release_broken(int author, uint64_t *dice) {
    Edition *edition = updated(author, dice);
    Fault faults[] = {BAD_MANIFEST,    BAD_CODE,        LOAD_FAILS,
                      MIGRATION_FAILS, MIGRATION_FAILS, SETUP_FAILS};
    edition->fault = faults[choose(COUNT(faults))];
    if (edition->fault == MIGRATION_FAILS && !add_migration(edition, dice))
        edition->fault = LOAD_FAILS;
    return edition;
}

const Edition *release_renamed(int author, uint64_t *dice) {
    Edition *edition = choose(2) ? updated(author, dice) : next_edition(author);
    if (edition->former_names + 1 < COUNT(names[0])) edition->former_names++;
    return edition;
}

// It keeps today's names, since no edition can say what a later one will be called.
const Edition *release_older(int author, uint64_t *dice) {
    const Edition *newest = next_edition(author), *older = newest;
    for (int i = count; i--;)
        if (editions[i].author == author && editions[i].version < older->version && choose(2))
            older = &editions[i];
    Edition *edition = copy_of(older);
    edition->former_names = newest->former_names;
    edition->renamed = newest->renamed;
    return edition;
}

const Edition *release_fixed(int author) {
    Edition *edition = next_edition(author);
    agree_with_dependencies(edition);
    return edition;
}

const Edition *release_independent(int author) {
    Edition *edition = next_edition(author);
    edition->required = edition->after = nobody;
    edition->gambles = false;
    return edition;
}

// ---- mod.json.

static Text keepsake_members(const Edition *edition) {
    Text text = {""};
    for (int i = 0; i < KEEPSAKES; i++) {
        const char *type = keepsakes[i].forms[edition->forms[i]].type;
        if (type) text = formatted("%s%s: %s, ", text.chars, keepsakes[i].name, type);
    }
    return text;
}

static Text renamed_stems(const Edition *edition) {
    Text text = {""};
    for (int i = 0; i < COUNT(renamable); i++)
        if (edition->renamed >> i & 1) text = formatted("%s%s ", text.chars, renamable[i]);
    return text;
}

// What it uses if that is there, under each name that it may have.
static json_t *names_in_others(const Edition *edition, const char *stem) {
    json_t *list = json_array();
    const Other others[] = {edition->required, edition->optional, edition->after};
    for (int i = 0; i < COUNT(others); i++)
        for (int renamed = 0; *others[i].name && renamed < 2; renamed++)
            json_array_append_new(list,
                                  json_sprintf("%s:%s%d%s", others[i].name, stem,
                                               family_of(others[i].author), renamed ? "New" : ""));
    return list;
}

static json_t *migration_numbers(const Edition *edition) {
    json_t *list = json_array();
    for (int i = 0; i < edition->migration_count; i++) {
        const Migration *migration = &edition->migrations[i];
        const int numbers[] = {migration->below, migration->from, migration->to, migration->factor};
        for (int k = 0; k < COUNT(numbers); k++)
            json_array_append_new(list, json_integer(numbers[k]));
    }
    return list;
}

static json_t *settings_of(const Edition *edition) {
    static const char *const items[] = {"count: i32, charm: string", "count: i32",
                                        "charm: i32, count: i32", "count: i64, charm: string"};
    static const char *const critters[] = {"age: i32, loot: Item[]", "age: i32, loot: Item[]",
                                           "loot: Item[], age: i32, best: Item",
                                           "age: f64, loot: Item[], best: Item"};
    Other optional = edition->optional, disables = edition->disables;
    json_t *settings = json_pack(
        "{si si si si si si si sb sb sb sb}", "edition", edition->number, "author", edition->author,
        "family", family_of(edition->author), "order", edition->order, "every", edition->every,
        "children", edition->children, "flavour", edition->flavour, "starts", edition->starts,
        "borrows", edition->borrows && *edition->required.name, "gambles", edition->gambles,
        "homeless_go", edition->shape < 3);
    json_object_update_new(
        settings,
        json_pack("{ss ss ss ss ss ss ss ss}", "fault", fault_names[edition->fault], "renamed",
                  TEXT("%s", renamed_stems(edition).chars), "member", member_names[edition->member],
                  "number_type", number_types[edition->number_type], "keepsakes",
                  TEXT("%s", keepsake_members(edition).chars), "item", items[edition->shape],
                  "critter", critters[edition->shape], "after", edition->after.name));
    json_object_update_new(
        settings,
        json_pack("{ss ss s[sss] so so so}", "disables",
                  *disables.name ? TEXT("%s:hear", disables.name) : "", "hit",
                  *optional.name
                      ? TEXT("Hit, !target.%s:Chosen%d", optional.name, family_of(optional.author))
                      : "Hit",
                  "members", member_names[0], member_names[1], member_names[2], "prefabs",
                  names_in_others(edition, "Beast"), "queues", names_in_others(edition, "Payment"),
                  "migrations", migration_numbers(edition)));
    return settings;
}

static json_t *dependency_on(Other other, bool any_version) {
    const char *least = TEXT("%d.0.0", any_version ? 1 : other.version);
    return *other.name ? json_pack("{ss}", other.name, least) : json_object();
}

json_t *manifest_of(const Edition *edition) {
    json_t *formerly = json_array();
    for (int i = 0; i < edition->former_names; i++)
        json_array_append_new(formerly, json_string(names[edition->author][i]));
    return json_pack("{ss ss so so so so}", "name", mod_name(edition), "version",
                     TEXT("%d.0.0", edition->version), "formerly", formerly, "depends",
                     dependency_on(edition->required, edition->lenient), "optional_depends",
                     dependency_on(edition->optional, true), "settings", settings_of(edition));
}

static void add_word(Text *text, const char *label, const char *word) {
    if (*word) *text = formatted("%s %s=%s", text->chars, label, word);
}

Text summary_of(const Edition *edition) {
    Text text = formatted(
        "#%d %s %d %s %s:%s forms=%d%d%d shape=%d order=%d every=%d children=%d%s%s",
        edition->number, mod_name(edition), edition->version, edition->native ? "C" : "Lua",
        member_names[edition->member], number_types[edition->number_type], edition->forms[0],
        edition->forms[1], edition->forms[2], edition->shape, edition->order, edition->every,
        edition->children, edition->starts ? " starts" : "", edition->borrows ? " borrows" : "");
    add_word(&text, "Item", edition->gambles ? "anyone's" : "");
    add_word(&text, "FAULT", fault_names[edition->fault]);
    add_word(&text, "needs", edition->required.name);
    if (*edition->required.name && !edition->lenient)
        add_word(&text, "from", TEXT("%d", edition->required.version));
    add_word(&text, "optional", edition->optional.name);
    add_word(&text, "after", edition->after.name);
    add_word(&text, "disables", edition->disables.name);
    add_word(&text, "renamed", TEXT("%s", renamed_stems(edition).chars));
    for (int i = 0; i < edition->migration_count; i++) {
        const Migration *migration = &edition->migrations[i];
        add_word(&text, TEXT("<%d", migration->below),
                 migration->factor ? TEXT("%s*%d>%s", member_names[migration->from],
                                          migration->factor, member_names[migration->to])
                                   : "general");
    }
    return text;
}
