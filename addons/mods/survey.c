// Takes stock of a mod's files.
#include "loader.h"

#define TESTS "tests" // a mod's folder that is no part of its code

bool evecs__mods_is_source(const mod_loader *loader, const char *path) {
    const char *ending = strrchr(path, '.');
    if (!ending || strncmp(path, TESTS "/", strlen(TESTS "/")) == 0) return false;
    for (size_t i = 0; i < arrlenu(loader->languages); i++) {
        const char *its = strrchr(loader->languages[i].entry, '.');
        if (!is_native(&loader->languages[i]) && its && strcmp(its, ending) == 0) return true;
    }
    return false;
}

static bool is_entry_or_manifest(const mod_loader *loader, const char *path) {
    for (size_t i = 0; i < arrlenu(loader->languages); i++)
        if (strcmp(loader->languages[i].entry, path) == 0) return true;
    return strcmp(path, "mod.json") == 0;
}

const char *evecs__survey_add(survey *into, int urgency, const char *path, file_facts facts) {
    arrput(into->paths[urgency], ((watched){.path = evecs_strdup(path), .stamp = facts.stamp}));
    return arrlast(into->paths[urgency]).path;
}

static bool is_ignored(const char *name) {
    static const char *const litter[] = {"__MACOSX",     "Thumbs.db",  "desktop.ini",
                                         "$RECYCLE.BIN", "lost+found", "System Volume Information",
                                         "@eaDir"};
    for (size_t i = 0; i < sizeof litter / sizeof *litter; i++)
        if (*name == *litter[i] && strcmp(name, litter[i]) == 0) return true;
    // A mod that kept a log beside its code would reload for ever.
    const char *ending = strrchr(name, '.');
    if (ending && strcmp(ending, ".log") == 0) return true;
    return name[0] == '.' || name[0] == '#' || name[strlen(name) - 1] == '~';
}

const char *evecs__survey_next(folder_listing *listing) {
    const char *name;
    do name = evecs__disk_next(listing);
    while (name && is_ignored(name));
    return name;
}

char **evecs__survey_list(const char *folder, file_facts facts, watched *note) {
    *note = (watched){
        .stamp = facts.stamp, .is_folder = true, .unsure = !evecs__disk_is_settled(facts)};
    char **paths = NULL;
    size_t length = strlen(folder);
    folder_listing *listing = evecs__disk_list(folder);
    for (const char *name; (name = evecs__survey_next(listing));) {
        note->names += hash_of_name(name);
        size_t size = strlen(name) + 1;
        char *path = evecs_realloc(NULL, length + 1 + size);
        memcpy(path, folder, length + 1);
        path[length] = '/';
        memcpy(path + length + 1, name, size);
        arrput(paths, path);
    }
    evecs__disk_close(listing);
    note->path = evecs_strdup(folder);
    return paths;
}

typedef struct surveyor {
    const mod_loader *loader;
    survey *into;
    size_t prefix;     // of every path: the mod's folder and a slash
    uint64_t *parents; // identities, by which a link that loops is known
} surveyor;

static void survey_file(const surveyor *at, const char *path, file_facts facts) {
    const char *relative = path + at->prefix;
    bool source = evecs__mods_is_source(at->loader, relative);
    int urgency = source || is_entry_or_manifest(at->loader, relative) ? CODE : ASSETS;
    const char *kept = evecs__survey_add(at->into, urgency, path, facts);
    if (facts.kind != PLAIN_FILE) return;
    if (source) arrput(at->into->sources, kept + at->prefix);
    at->into->stamp += stbds_hash_bytes(&facts.stamp, sizeof facts.stamp, hash_of_name(path));
}

static void survey_folder(surveyor *at, const char *folder, file_facts facts) {
    for (size_t i = 0; i < arrlenu(at->parents); i++)
        if (at->parents[i] == facts.identity) return;
    arrput(at->parents, facts.identity);
    size_t sources = arrlenu(at->into->sources);
    watched note;
    char **paths = evecs__survey_list(folder, facts, &note);
    for (size_t i = 0; i < arrlenu(paths); i++) {
        file_facts its = evecs__disk_facts(paths[i]);
        if (its.kind != FOLDER) survey_file(at, paths[i], its);
        else if (strcmp(paths[i] + at->prefix, TESTS) != 0) survey_folder(at, paths[i], its);
        evecs_free(paths[i]);
    }
    arrfree(paths);
    (void)arrpop(at->parents);
    bool holds_code = !arrlenu(at->parents) || arrlenu(at->into->sources) > sources;
    arrput(at->into->paths[holds_code ? CODE : ASSETS], note);
}

survey *evecs__survey_mod(const mod_loader *loader, const char *folder) {
    surveyor at = {
        .loader = loader, .into = evecs_zalloc(sizeof(survey)), .prefix = strlen(folder) + 1};
    survey_folder(&at, folder, evecs__disk_facts(folder));
    arrfree(at.parents);
    at.into->stamp |= 1;
    return at.into;
}

void evecs__survey_free(survey *old) {
    if (!old) return;
    for (int urgency = 0; urgency < URGENCIES; urgency++) {
        for (size_t i = 0; i < arrlenu(old->paths[urgency]); i++)
            evecs_free(old->paths[urgency][i].path);
        arrfree(old->paths[urgency]);
    }
    arrfree(old->sources);
    evecs_free(old);
}
