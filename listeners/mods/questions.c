// What each mod's load asked of those before it, so that a change restarts just whom it concerns.
#include "listeners/world.h"

void evecs__follow_topic(Mods *mods, Mod *mod, uint64_t topic) {
    if (hmfind(mod->topics, topic) >= 0) return;
    Mod **askers = hmget(mods->askers, topic);
    hmput(mod->topics, topic, arrlenu(askers));
    arrput(askers, mod);
    hmput(mods->askers, topic, askers);
}

// What a keeper or an error handler looks at meanwhile is no part of the load.
Mod *evecs__asker(const evecs_world *world) {
    return world->store.core.mode == MODE_LOADING ? world->mods.loading : NULL;
}

bool evecs_is_loading(const evecs_world *world) { return evecs__asker(world); }

void evecs__ask_about(const evecs_world *world, uint64_t topic) {
    if (evecs__asker(world)) evecs__follow_topic((Mods *)&world->mods, evecs__asker(world), topic);
}

static uint64_t topic_of(Asking kind, const char *name) {
    if (kind != ASK_RULE) return evecs__hash_text(kind == ASK_MOD ? name : bare_name(name));
    char *mod = NULL;
    evecs_printf(&mod, "%.*s", (int)strcspn(name, ":"), name);
    uint64_t topic = evecs__hash_text(mod);
    arrfree(mod);
    return topic;
}

void evecs__ask(const evecs_world *world, Asking kind, const char *name, uint64_t answer) {
    Mod *mod = evecs__asker(world);
    if (!mod || mod != evecs__current_mod(world)) return;
    char key[2 * EVECS_MAX_NAME + 3] = {(char)kind};
    memcpy(key + 1, name, evecs_strnlen(name, sizeof key - 2));
    if (shfind(mod->answers, key) >= 0) return;
    if (!mod->answers) sh_new_strdup(mod->answers);
    shput(mod->answers, key, answer);
    evecs__ask_about(world, topic_of(kind, name));
}

uint64_t evecs__answer(const evecs_world *world, Viewer viewer, Asking kind, const char *name) {
    if (kind == ASK_NAME) return evecs__foreign_meaning(world, viewer, name, NULL);
    if (kind == ASK_RULE) return evecs__is_missing(world, viewer.seat, name);
    if (kind == ASK_OWNER) {
        const Claim *owner = evecs__foreign_owner(world, viewer, name);
        return owner ? owner->id : 0;
    }
    const Mod *mod = evecs__mod_before(world, name, viewer.seat);
    return mod ? evecs__hash_text(mod->version) | 1 : 0;
}

bool evecs__answers_hold(const evecs_world *world, const Mod *mod) {
    for (size_t i = 0; i < shlenu(mod->answers); i++) {
        const char *key = mod->answers[i].key;
        if (evecs__answer(world, (Viewer){mod, mod->seat}, (Asking)key[0], key + 1) !=
            mod->answers[i].value)
            return false;
    }
    return true;
}

void evecs__doubt(Mods *mods, Mod *mod, Doubt doubt) {
    if (mod->suspended || !mod->desc.restart) return;
    if (!mod->doubt) {
        size_t index = arrlenu(mods->doubtful);
        while (index && sits_before(mods->doubtful[index - 1]->seat, mod->seat)) index--;
        arrinsert(mods->doubtful, index, mod);
    }
    mod->doubt = MAX(mod->doubt, doubt);
    mods->behind = true;
}

void evecs__tell(Mods *mods, uint64_t topic, const evecs_seat *after, Doubt doubt) {
    ptrdiff_t found = hmfind(mods->askers, topic);
    Mod **askers = found < 0 ? NULL : mods->askers[found].value;
    for (size_t i = arrlenu(askers); i--;)
        if (askers[i] != mods->loading && sits_before(after, askers[i]->seat))
            evecs__doubt(mods, askers[i], doubt);
}

void evecs__doubt_dependents(Mods *mods, const Mod *mod) {
    struct {
        uint64_t key;
    } *topics = NULL;
    hmputs(topics, ((EVECS_TYPEOF(*topics)){evecs__hash_text(mod->name)}));
    for (size_t i = 0; i < hmlenu(topics); i++) {
        evecs__tell(mods, topics[i].key, mod->seat, MAY_DIFFER);
        Mod **askers = hmget(mods->askers, topics[i].key);
        for (size_t k = 0; k < arrlenu(askers); k++)
            hmputs(topics, ((EVECS_TYPEOF(*topics)){evecs__hash_text(askers[k]->name)}));
    }
    hmfree(topics);
}

void evecs__clear_doubt(Mods *mods, Mod *mod) {
    if (!mod->doubt) return;
    size_t index = arrlenu(mods->doubtful) - 1;
    while (mods->doubtful[index] != mod) index--;
    arrdel(mods->doubtful, index);
    mod->doubt = SURE;
}

void evecs__forget_questions(Mods *mods, Mod *mod) {
    for (size_t i = 0; i < hmlenu(mod->topics); i++) {
        uint64_t topic = mod->topics[i].key;
        Mod **askers = hmget(mods->askers, topic), *last = arrpop(askers);
        if (last != mod) {
            askers[mod->topics[i].value] = last;
            hmput(last->topics, topic, mod->topics[i].value);
        }
        if (arrlenu(askers)) continue;
        arrfree(askers);
        (void)hmdel(mods->askers, topic);
    }
    hmfree(mod->topics);
    shfree(mod->answers);
}
