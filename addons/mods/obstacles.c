// What keeps a mod's code from being tried, in words.
#include "loader.h"

#include "addons/common/versions.h"
#include "addons/common/words.h"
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

char *evecs__mods_unmet_dependency(const mod_loader *loader, json_t *manifest) {
    char *text = NULL;
    dependency *needs = evecs__manifest_dependencies(manifest);
    for (size_t i = 0; i < arrlenu(needs) && !text; i++) {
        const char *version = evecs_mod_named(loader->world, needs[i].name).version;
        if (version && version_is_older(version, needs[i].least))
            set_text(text, "it needs %s %s or later, not %s", needs[i].name, needs[i].least,
                     version[0] ? version : "one with no version");
        else if (!version && !needs[i].optional)
            set_text(text, "it needs %s, which %s", needs[i].name,
                     why_absent(loader, needs[i].name));
    }
    arrfree(needs);
    return text;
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
    for (size_t i = 0; i < arrlenu(loader->languages); i++)
        evecs_printf(&found.text, "%s%s", i ? " or " : "", loader->languages[i].entry);
    evecs_printf(&found.text, "; a mod in C must be built first");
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
        set_text(found.text, "%s has the same name as %s; change \"name\" in its mod.json",
                 mod->folder, namesake->folder);
    } else if (evecs_mod_named(loader->world, mod->name).name && !running_from(loader, mod)) {
        set_text(found.text, "%s has the name of a mod that the host brings", mod->folder);
    } else if (mod->bar.text) {
        set_text(found.text, "%s", mod->bar.text);
        found.status = mod->bar.status;
    } else {
        found = (obstacle){evecs__mods_unmet_dependency(loader, mod->manifest), EVECS_FAILED,
                           IN_DEPENDENCIES};
        if (!found.text) found = entry_obstacle(loader, mod, language);
        if (!found.text) found = settings_obstacle(loader, mod);
    }
    return found;
}

// The engine names it only in its refusal, which a language may have passed on in words of its own.
found_mod *evecs__mods_in_the_way_of(const mod_loader *loader, const found_mod *mod) {
    static const char before[] = " while ", after[] = " runs, wh";
    const char *start = mod->trouble.text ? strstr(mod->trouble.text, before) : NULL;
    const char *end = start ? strstr(start += strlen(before), after) : NULL;
    if (!end) return NULL;
    char *name = NULL;
    set_text(name, "%.*s", (int)(end - start), start);
    found_mod *other = mod_named(loader, name);
    arrfree(name);
    return other != mod ? other : NULL;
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

bool evecs__mods_overrides_name_mods(const mod_loader *loader) {
    size_t unknown = 0;
    const char *name;
    json_t *value;
    json_object_foreach(loader->overrides, name, value) {
        if (mod_named(loader, name)) continue;
        char *text = evecs__mods_describe_unknown(loader, name);
        evecs__report_at_key(loader->world, EVECS_UNKNOWN, loader->settings_path, EVECS_NAMES(name),
                             "%s", text);
        arrfree(text);
        if (++unknown == UNKNOWN_MODS_REPORTED) break;
    }
    return unknown == 0;
}
