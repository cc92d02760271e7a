// What keeps a mod's code from being tried, in words.
#include "loader.h"

#include "addons/common/versions.h"
#include "addons/common/words.h"
#include "ranges.h"
#include "settings.h"

enum { UNKNOWN_MODS_REPORTED = 16 }; // of those in the settings file

static const char *why_absent(const mod_loader *loader, const char *name) {
    const found_mod *mod = mod_named(loader, name);
    // A load, which begins only if that mod runs, sees none that came after the folder.
    if (!mod && evecs_is_loading(loader->world)) return "the host must load before evecs_mods_load";
    if (!mod) return "is not installed";
    // One that still counts as running was unloaded through the engine.
    if (mod->held || running_from(loader, mod)) return "is unloaded";
    return mod->trouble.where == IN_DEPENDENCIES ? "is skipped" : "failed to load";
}

// Sets the text if the other mod, in that version, is not as `subject` wants it.
static void judge(char **text, const char *subject, relation with, const char *version) {
    if (evecs__range_holds(with.range, version) != (with.kind == CONFLICTS)) return;
    if (with.kind == CONFLICTS)
        set_text(*text, "%s conflicts with %s%s%s", subject, with.name, version[0] ? " " : "",
                 version);
    else
        set_text(*text, "%s needs %s %s%s, not %s", subject, with.name, with.range,
                 parse_version(with.range).valid ? " or later" : "",
                 version[0] ? version : "one with no version");
}

// The first of the manifest's relations to `name` that its version breaks.
static void judge_all(char **text, const char *subject, json_t *manifest, const char *name,
                      const char *version) {
    relation *its = evecs__manifest_relations(manifest);
    for (size_t i = 0; i < arrlenu(its) && !*text; i++)
        if (strcmp(its[i].name, name) == 0) judge(text, subject, its[i], version);
    arrfree(its);
}

char *evecs__mods_clash(const mod_loader *loader, json_t *manifest) {
    const found_mod *mod = mod_named(loader, manifest_text(manifest, "name"));
    if (!mod) return NULL;
    char *text = NULL;
    relation *its = evecs__manifest_relations(manifest);
    for (size_t i = 0; i < arrlenu(its) && !text; i++) {
        const found_mod *other = its[i].kind == REQUIRES ? NULL : mod_named(loader, its[i].name);
        const mod_code *code =
            other && other->index < mod->index ? running_from(loader, other) : NULL;
        if (code) judge(&text, "it", its[i], code->mod.version);
    }
    arrfree(its);
    for (size_t i = 0; i < arrlenu(mod->forerunners); i++) {
        const mod_code *code = running_from(loader, mod->forerunners[i]);
        if (code)
            judge_all(&text, code->mod.name, code->manifest, mod->name,
                      manifest_text(manifest, "version"));
    }
    return text;
}

char *evecs__mods_unmet_dependency(const mod_loader *loader, json_t *manifest) {
    char *text = NULL;
    relation *its = evecs__manifest_relations(manifest);
    for (size_t i = 0; i < arrlenu(its) && !text; i++) {
        // Asking also has the engine do a load again when the answer changes.
        const char *version = evecs_mod_named(loader->world, its[i].name).version;
        if (its[i].kind != REQUIRES && running_named(loader, its[i].name))
            continue; // a clash, if any
        if (version) judge(&text, "it", its[i], version);
        else if (its[i].kind == REQUIRES)
            set_text(text, "it needs %s, which %s", its[i].name, why_absent(loader, its[i].name));
    }
    arrfree(its);
    return text ? text : evecs__mods_clash(loader, manifest);
}

static obstacle entry_obstacle(const mod_loader *loader, const found_mod *mod,
                               const evecs_language *first) {
    obstacle found = {.status = EVECS_INVALID};
    if (first) {
        const evecs_language *second = evecs__mods_language_of(loader, mod->folder, first);
        if (second)
            set_text(found.text, "%s has both %s and %s", mod->folder, first->entry, second->entry);
        return found;
    }
    set_text(found.text, "%s has no ", mod->folder);
    const char *before = "", *advice = "mods in C do not run on this platform";
    for (const evecs_language *at = loader->languages; at < arrend(loader->languages); at++) {
        if (is_native(at)) advice = "a mod in C must be built first";
        if (at + 1 < arrend(loader->languages) && is_native(at + 1)) continue; // a rarer name
        evecs_printf(&found.text, "%s%s", before, at->entry);
        before = " or ";
    }
    evecs_printf(&found.text, "%s; %s", *before ? "" : "code that can run", advice);
    if (!arrlenu(loader->languages) || is_native(&arrlast(loader->languages)))
        evecs_printf(&found.text, ", and one in Lua needs the host to call evecs_lua_enable");
    return found;
}

static obstacle settings_obstacle(const mod_loader *loader, const found_mod *mod) {
    obstacle found = {0};
    uint32_t caught = evecs_catch_begin(loader->world);
    if (!evecs__check_overrides(loader->world, loader->settings_path, mod->manifest,
                                json_object_get(loader->overrides, mod->name))) {
        evecs_error error = evecs_last_error(loader->world);
        set_text(found.text, "%s", error.message);
        found.status = error.status;
    }
    evecs_catch_end(loader->world, caught);
    return found;
}

obstacle evecs__mods_obstacle_to(const mod_loader *loader, const found_mod *mod,
                                 const evecs_language *language) {
    obstacle found = {.status = EVECS_TAKEN};
    const found_mod *namesake = mod_named(loader, mod->name);
    if (mod->unreadable) {
        set_text(found.text, "%s", mod->unreadable);
        found.status = mod->unreadable_status;
    } else if (namesake != mod) {
        found = (obstacle){.status = EVECS_WARNING, .where = IN_COPY};
        set_text(found.text,
                 "%s (%s) gives way to %s (%s); remove one, or change \"name\" in its mod.json",
                 mod->folder, manifest_text(mod->manifest, "version"), namesake->folder,
                 manifest_text(namesake->manifest, "version"));
    } else if (evecs_mod_named(loader->world, mod->name).name && !running_from(loader, mod)) {
        set_text(found.text, "%s has the name of a mod that the host brings", mod->folder);
    } else if (mod->bar.text) {
        set_text(found.text, "%s", mod->bar.text);
        found.status = mod->bar.status;
    } else {
        found = unmet_obstacle(evecs__mods_unmet_dependency(loader, mod->manifest));
        if (!found.text) found = entry_obstacle(loader, mod, language);
        if (!found.text) found = settings_obstacle(loader, mod);
    }
    return found;
}

found_mod *evecs__mods_in_the_way_of(const mod_loader *loader, const found_mod *mod) {
    return mod->trouble.in_the_way[0] ? mod_named(loader, mod->trouble.in_the_way) : NULL;
}

char *evecs__mods_describe_unknown(const mod_loader *loader, const char *name) {
    const char **names = NULL;
    for (size_t i = 0; i < arrlenu(loader->mods); i++) arrput(names, loader->mods[i]->name);
    char *text = NULL;
    set_text(text, "%s holds no mod named \"%s\"%s", loader->folder, name,
             hint_for(name, names, arrlenu(names)).text);
    arrfree(names);
    return text;
}

void evecs__mods_warn_of_absent_mods(const mod_loader *loader) {
    size_t unknown = 0;
    const char *name;
    json_t *value;
    json_object_foreach(loader->overrides, name, value) {
        if (mod_named(loader, name)) continue;
        char *text = evecs__mods_describe_unknown(loader, name);
        evecs__report_at_key(loader->world, EVECS_WARNING, loader->settings_path, EVECS_NAMES(name),
                             "%s", text);
        arrfree(text);
        if (++unknown == UNKNOWN_MODS_REPORTED) break;
    }
}
