// Finds the mods in the folder of mods, and in the wrappers and modpacks there.
#include "loader.h"

#include "addons/common/words.h"

#include <errno.h>

enum { DEEPEST = 5 }; // mods/a/b/c/d/e is the last that can be a mod

static bool has_file(const char *folder, const char *name) {
    char *path = NULL;
    set_text(path, "%s/%s", folder, name);
    bool has = evecs__disk_facts(path).kind == PLAIN_FILE;
    arrfree(path);
    return has;
}

const evecs_language *evecs__mods_language_of(const mod_loader *loader, const char *folder,
                                              const evecs_language *previous) {
    const evecs_language *end = arrend(loader->languages);
    for (const evecs_language *at = previous ? previous + 1 : loader->languages; at < end; at++)
        if (!(previous && is_native(previous) && is_native(at)) && has_file(folder, at->entry))
            return at;
    return NULL;
}

// The length of an archive's path without its ending, or 0 for any other file.
static size_t archive_stem(const char *path) {
    static const char *const endings[] = {".zip", ".7z",     ".rar",     ".jar",    ".tar",
                                          ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst"};
    for (size_t i = 0, length = strlen(path); i < sizeof endings / sizeof *endings; i++) {
        size_t stem = length - strlen(endings[i]);
        if (stem < length && starts_in_any_case(path + stem, endings[i])) return stem;
    }
    return 0;
}

static bool is_still_packed(const char *path) {
    char *beside = NULL;
    set_text(beside, "%.*s", (int)archive_stem(path), path);
    bool packed = beside[0] && evecs__disk_facts(beside).kind != FOLDER;
    arrfree(beside);
    return packed;
}

typedef struct searcher {
    mod_loader *loader;
    survey *around; // the mods
    char **found;
    text_set *said;
    struct {
        uint64_t key;
    } * visited; // identities, so that no link leads round and round
} searcher;

// Each is said once, for as long as it holds.
static void remark(searcher *at, const char *path, const char *fault) {
    char *text = NULL;
    set_text(text, "%s %s", path, fault);
    if (shfind(at->loader->remarks, text) < 0)
        evecs_report(at->loader->world, EVECS_WARNING, "%s", text);
    shput(at->said, text, true);
    arrfree(text);
}

static void search_folder(searcher *at, const char *folder, file_facts facts, int depth);

static void search_entry(searcher *at, const char *path, int depth) {
    file_facts facts = evecs__disk_facts(path);
    if (facts.kind == NO_FILE) evecs__survey_add(at->around, CODE, path, facts); // a broken link
    if (facts.kind == PLAIN_FILE && is_still_packed(path))
        remark(at, path, "is an archive; unpack it to load the mod in it");
    if (facts.kind != FOLDER) return;
    bool has_code = evecs__mods_language_of(at->loader, path, NULL);
    if (has_file(path, "mod.json") || (has_code && depth == 1)) {
        arrput(at->found, evecs_strdup(path));
        return;
    }
    size_t before = arrlenu(at->found);
    if (has_code || depth == DEEPEST)
        evecs__survey_add(at->around, has_code ? CODE : ASSETS, path, facts);
    else search_folder(at, path, facts, depth);
    if (has_code || (depth == 1 && arrlenu(at->found) == before))
        remark(at, path, "has no mod.json, so it is left out");
}

static void search_folder(searcher *at, const char *folder, file_facts facts, int depth) {
    if (hmfind(at->visited, facts.identity) >= 0) return;
    hmputs(at->visited, ((EVECS_TYPEOF(*at->visited)){facts.identity}));
    size_t before = arrlenu(at->found);
    watched note;
    char **paths = evecs__survey_list(folder, facts, &note);
    evecs_sort(paths, arrlenu(paths), sizeof *paths, evecs_by_text);
    for (size_t i = 0; i < arrlenu(paths); i++) {
        if (arrlenu(at->found) <= EVECS_MAX_MODS) search_entry(at, paths[i], depth + 1);
        evecs_free(paths[i]);
    }
    arrfree(paths);
    arrput(at->around->paths[depth <= 1 || arrlenu(at->found) > before ? CODE : ASSETS], note);
}

evecs_status evecs__mods_search(mod_loader *loader, survey *around, char ***found) {
    const char *folder = loader->folder;
    if (has_file(folder, "mod.json")) {
        arrput(*found, evecs_strdup(folder));
        return EVECS_OK;
    }
    folder_listing *readable = evecs__disk_list(folder);
    if (!readable)
        return evecs_report(loader->world, EVECS_IO, "cannot read the folder of mods %s: %s",
                            folder,
                            errno == ENOTDIR && archive_stem(folder) ? "it is an archive; unpack it"
                                                                     : strerror(errno));
    evecs__disk_close(readable);
    searcher at = {.loader = loader, .around = around};
    sh_new_strdup(at.said);
    search_folder(&at, folder, evecs__disk_facts(folder), 0);
    hmfree(at.visited);
    shfree(loader->remarks);
    loader->remarks = at.said;
    *found = at.found;
    if (arrlenu(at.found) <= EVECS_MAX_MODS) return EVECS_OK;
    return evecs_report(loader->world, EVECS_LIMIT, "%s holds more than %d mods", folder,
                        EVECS_MAX_MODS);
}
