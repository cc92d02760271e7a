// The files that mods read: their own, and their dependencies'.
#include "loader.h"

#include <errno.h>

static const char too_large[] = "is larger than 1 GiB";

// Names with one slash between them, so that a file has one path on every system.
static bool is_plain(const char *path) {
    for (;; path++) {
        size_t length = strcspn(path, "/\\:");
        if (length <= 2 && strspn(path, ".") == length) return false;
        path += length;
        if (*path != '/') return !*path;
    }
}

// Whether both are there, and `path` is under `folder` once links are resolved.
static bool is_inside(const char *folder, const char *path) {
    char *outer = evecs__disk_real_path(folder), *inner = evecs__disk_real_path(path);
    bool inside =
        outer && inner && strncmp(inner, outer, strlen(outer)) == 0 && inner[strlen(outer)] == '/';
    evecs_free(outer);
    evecs_free(inner);
    return inside;
}

// Up to `*size` bytes and then a zero, to free. NULL on failure.
static char *read_bytes(const char *path, size_t *size) {
    FILE *file = evecs__disk_open(path, TO_READ);
    if (!file) return NULL;
    char *bytes = evecs_zalloc(*size + 1);
    *size = fread(bytes, 1, *size, file);
    bool failed = ferror(file);
    fclose(file);
    if (failed) evecs_free(bytes);
    return failed ? NULL : bytes;
}

// Returns what is wrong with the file, or NULL. The entry may be a link to what a build made.
static const char *read_from_disk(const mod_code *code, const char *relative, remembered *into) {
    char *path = NULL;
    set_text(path, "%s/%s", code->folder, relative);
    const char *fault = NULL;
    file_facts facts = evecs__disk_facts(path);
    *into = (remembered){.size = (size_t)facts.size};
    if (facts.kind == NO_FILE) fault = errno == EACCES ? "cannot be read" : NULL;
    else if (strcmp(path, code->entry) != 0 && !is_inside(code->folder, path))
        fault = "leads out of the mod's folder";
    else if (facts.kind != PLAIN_FILE) fault = "is not a file";
    else if (facts.size > EVECS_MAX_MOD_FILE) fault = too_large;
    else if (!(into->bytes = read_bytes(path, &into->size))) fault = "cannot be read";
    arrfree(path);
    return fault;
}

// As read_from_disk, but the first answer stands.
static const char *recall(mod_code *code, const char *path, remembered *into) {
    ptrdiff_t at = shfind(code->files, path);
    if (at >= 0) *into = code->files[at].value;
    if (at >= 0) return NULL;
    const char *fault = read_from_disk(code, path, into);
    if (fault || (!into->bytes && !evecs_is_loading(code->mod.world))) return fault;
    if (!code->files) sh_new_strdup(code->files);
    shput(code->files, path, *into);
    return NULL;
}

void evecs__mods_read_sources(mod_code *code, const char **paths) {
    for (size_t i = 0; i < arrlenu(paths); i++) recall(code, paths[i], &(remembered){0});
}

// As recall, for another mod. Source that has appeared since is no part of the running version.
static const char *lend(const mod_loader *loader, mod_code *code, const char *path,
                        remembered *into) {
    if (shfind(code->files, path) >= 0 || !evecs__mods_is_source(loader, path))
        return recall(code, path, into);
    const char *fault = read_from_disk(code, path, into);
    evecs_free(into->bytes);
    *into = (remembered){0};
    return fault;
}

static void note_borrower(mod_loader *loader, const char *lender, const char *borrower) {
    if (!loader->borrowers) sh_new_strdup(loader->borrowers);
    char **names = shget(loader->borrowers, lender);
    for (size_t i = arrlenu(names); i-- > 0;)
        if (strcmp(names[i], borrower) == 0) return;
    arrput(names, evecs_strdup(borrower));
    shput(loader->borrowers, lender, names);
}

static void note_loan(mod_loader *loader, mod_version *version, mod_code *lender, const char *path,
                      remembered file) {
    for (size_t i = 0; i < arrlenu(version->loans); i++) {
        const loan *old = &version->loans[i];
        bool same_path = path && old->path ? strcmp(old->path, path) == 0 : path == old->path;
        if (old->lender == lender && same_path) return;
    }
    lender->holds++;
    arrput(version->loans, ((loan){lender, path ? evecs_strdup(path) : NULL, file}));
    note_borrower(loader, lender->mod.name, version->mod.name);
}

// Asking the engine has a load done again when that mod comes or goes.
static mod_code *running_before(const mod_loader *loader, const mod_version *version,
                                const char *name) {
    mod_code *code = evecs_mod_named(loader->world, name).name ? running_named(loader, name) : NULL;
    return code && code->seat->rank < version->seat->rank ? code : NULL;
}

// Whether `owner` is among the dependencies, direct or not. A library may use its own mod's.
static bool is_kin(mod_loader *loader, mod_version *version, const char *owner) {
    struct {
        mod_code *key;
    } *kin = NULL;
    hmputs(kin, ((EVECS_TYPEOF(*kin)){version->code}));
    bool found = false;
    for (size_t i = 0; i < hmlenu(kin); i++) {
        if (i) note_loan(loader, version, kin[i].key, NULL, (remembered){0});
        if ((found = evecs__manifest_depends_on(kin[i].key->manifest, owner))) break;
        relation *needs = evecs__manifest_relations(kin[i].key->manifest);
        for (size_t n = 0; n < arrlenu(needs); n++) {
            if (needs[n].kind == CONFLICTS) continue;
            mod_code *need = running_before(loader, version, needs[n].name);
            if (need) hmputs(kin, ((EVECS_TYPEOF(*kin)){need}));
        }
        arrfree(needs);
    }
    hmfree(kin);
    return found;
}

// Returns NULL after reporting why.
static mod_code *find_lender(mod_loader *loader, mod_version *version, const char *owner) {
    const char *fault = "is not running";
    if (loader && !is_kin(loader, version, owner)) {
        fault = "is no dependency; add it to \"depends\" in mod.json";
    } else if (loader) {
        mod_code *lender = running_before(loader, version, owner);
        if (lender) return lender;
        const found_mod *other = mod_named(loader, owner);
        if (other && other->seat && other->seat->rank > version->seat->rank)
            fault = "loads after it";
        else if (!other && evecs_mod_named(loader->world, owner).name) fault = "has no folder";
    }
    evecs_report(version->mod.world, EVECS_UNKNOWN, "mod %s cannot read the files of %s, which %s",
                 version->mod.name, owner, fault);
    return NULL;
}

evecs_status evecs_mod_read(const evecs_mod *mod, const char *owner, const char *path,
                            const char **bytes, size_t *size) {
    *bytes = NULL;
    if (size) *size = 0;
    if (!path || !is_plain(path))
        return evecs_report(mod->world, EVECS_INVALID,
                            "\"%s\" is no path inside a mod's folder, such as \"lib/dice.lua\"",
                            path ? path : "");
    mod_version *version = (mod_version *)mod;
    mod_loader *loader = evecs__mods_loader(mod->world);
    bool own = !owner || strcmp(owner, mod->name) == 0;
    mod_code *code = own ? version->code : find_lender(loader, version, owner);
    if (!code) return EVECS_UNKNOWN;
    remembered file;
    const char *fault = own ? recall(code, path, &file) : lend(loader, code, path, &file);
    if (!own) note_loan(loader, version, code, path, file);
    if (fault)
        return evecs_report(mod->world, fault == too_large ? EVECS_LIMIT : EVECS_IO, "%s/%s %s",
                            code->mod.name, path, fault);
    *bytes = file.bytes;
    if (size) *size = file.size;
    return EVECS_OK;
}

static bool is_old(const mod_loader *loader, const loan *taken) {
    mod_code *now = running_named(loader, taken->lender->mod.name);
    if (!now || now == taken->lender) return false;
    if (!taken->path)
        return !evecs__manifest_same_relations(now->manifest, taken->lender->manifest);
    remembered file;
    lend(loader, now, taken->path, &file);
    if (!file.bytes || !taken->file.bytes) return file.bytes != taken->file.bytes;
    return file.size != taken->file.size || memcmp(file.bytes, taken->file.bytes, file.size) != 0;
}

bool evecs__mods_has_old_loans(const mod_loader *loader, const mod_code *code) {
    for (size_t i = 0; code->current && i < arrlenu(code->current->loans); i++)
        if (is_old(loader, &code->current->loans[i])) return true;
    return false;
}

void evecs__mods_review_borrowers(mod_loader *loader, const char *lender) {
    ptrdiff_t at = shfind(loader->borrowers, lender);
    char **names = at < 0 ? NULL : loader->borrowers[at].value;
    for (size_t i = 0; i < arrlenu(names); i++) {
        found_mod *mod = mod_named(loader, names[i]);
        if (mod) evecs__mods_review(loader, mod);
    }
}

void evecs__mods_forget_borrowers(mod_loader *loader) {
    for (size_t i = 0; i < shlenu(loader->borrowers); i++) {
        char **names = loader->borrowers[i].value;
        while (arrlenu(names)) evecs_free(arrpop(names));
        arrfree(names);
    }
    shfree(loader->borrowers);
}
