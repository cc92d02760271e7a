// Notices changes to the surveyed files with a little work in each frame.
#include "loader.h"

// The most that one call checks. Code is not held to a number, so that a round of it ends in time.
enum { ASSETS_PER_CALL = 20, NAMES_PER_CALL = 256 };

static void stop_listing(patrol *at) {
    evecs__disk_close(at->listing);
    at->listing = NULL;
    at->listed = NULL;
}

void evecs__watch_put(watch *all, const char *key, survey *fresh) {
    if (!all->surveys) sh_new_strdup(all->surveys);
    for (int urgency = 0; urgency < URGENCIES; urgency++) {
        patrol *at = &all->patrols[urgency];
        if (!fresh || (ptrdiff_t)at->survey == shfind(all->surveys, key)) stop_listing(at);
    }
    evecs__survey_free(shget(all->surveys, key));
    if (fresh) shput(all->surveys, key, fresh);
    else (void)shdel(all->surveys, key);
}

void evecs__watch_free(watch *all) {
    for (int urgency = 0; urgency < URGENCIES; urgency++) stop_listing(&all->patrols[urgency]);
    for (size_t i = 0; i < shlenu(all->surveys); i++) evecs__survey_free(all->surveys[i].value);
    shfree(all->surveys);
}

survey *evecs__watch_survey(mod_loader *loader, const char *folder) {
    survey *fresh = evecs__survey_mod(loader, folder);
    evecs__watch_put(&loader->watch, folder, fresh);
    loader->watch.alarmed = true; // the patrol can no longer see what changed before
    return fresh;
}

survey *evecs__watch_latest(mod_loader *loader, const char *folder) {
    ptrdiff_t at = shfind(loader->watch.surveys, folder);
    return at < 0 ? evecs__watch_survey(loader, folder) : loader->watch.surveys[at].value;
}

// All code is checked, so that mods which were updated together reload together.
survey *evecs__watch_current(mod_loader *loader, const char *folder) {
    survey *latest = evecs__watch_latest(loader, folder);
    const watched *code = latest->paths[CODE];
    for (size_t i = 0; i < arrlenu(code) && !latest->outdated; i++)
        latest->outdated = evecs__disk_facts(code[i].path).stamp != code[i].stamp;
    return latest->outdated ? evecs__watch_survey(loader, folder) : latest;
}

typedef enum finding { SAME, CHANGED, UNFINISHED } finding;

// A folder's stamp also changes for files that do not count, so its names decide.
static finding compare_names(patrol *at, watched *folder, size_t *allowance) {
    for (const char *name; (name = evecs__survey_next(at->listing));) {
        at->names += hash_of_name(name);
        if (*allowance == 0) return UNFINISHED;
        --*allowance;
    }
    stop_listing(at);
    if (at->names != folder->names) return CHANGED;
    folder->stamp = at->facts.stamp;
    folder->unsure = at->unsure;
    return SAME;
}

static finding check(patrol *at, watched *file, size_t *allowance) {
    if (at->listed == file) return compare_names(at, file, allowance);
    file_facts facts = evecs__disk_facts(file->path);
    if (facts.stamp == file->stamp && !(file->unsure && evecs__disk_is_settled(facts))) return SAME;
    if (!file->is_folder || facts.kind != FOLDER) return CHANGED;
    stop_listing(at);
    at->unsure = !evecs__disk_is_settled(facts);
    at->facts = facts;
    at->names = 0;
    at->listed = file;
    at->listing = evecs__disk_list(file->path);
    return compare_names(at, file, allowance);
}

// Goes on by that share of a round.
static void advance(watch *all, int urgency, double share) {
    patrol *at = &all->patrols[urgency];
    size_t count = shlenu(all->surveys), round = 0, allowance = NAMES_PER_CALL;
    for (size_t i = 0; i < count; i++) round += arrlenu(all->surveys[i].value->paths[urgency]);
    size_t most = urgency == ASSETS && round > ASSETS_PER_CALL ? ASSETS_PER_CALL : round;
    at->owed += share * (double)round;
    if (at->owed > (double)most) at->owed = (double)most;
    while (at->owed >= 1) {
        survey *its = at->survey < count ? all->surveys[at->survey].value : NULL;
        if (!its || at->path >= arrlenu(its->paths[urgency])) {
            at->survey = at->survey + 1 < count ? at->survey + 1 : 0;
            at->path = 0;
            continue;
        }
        finding found = check(at, &its->paths[urgency][at->path], &allowance);
        if (found == UNFINISHED) return;
        if (found == CHANGED) its->outdated = all->alarmed = true;
        at->path++;
        at->owed--;
    }
}

void evecs__watch_patrol(watch *all, double now) {
    for (int urgency = 0; urgency < URGENCIES; urgency++)
        advance(all, urgency, (now - all->patrolled_at) / POLL_SECONDS);
    all->patrolled_at = now;
}
