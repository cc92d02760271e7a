// Flat copies of values: far cheaper to keep than JSON, and their size is known beforehand.
#include "methods.h"

void *evecs__rpc_pack(rpc_packer *packer, const void *bytes, size_t size) {
    // No type is aligned more strictly than its size allows.
    size_t alignment = (size | EVECS_MAX_ALIGNMENT) & -(size | EVECS_MAX_ALIGNMENT);
    size_t start = (packer->used + alignment - 1) & -alignment;
    packer->used = start + size;
    return packer->block && size ? memcpy(packer->block + start, bytes, size) : NULL;
}

const char *evecs__rpc_pack_text(rpc_packer *packer, const char *text) {
    return text ? evecs__rpc_pack(packer, text, strlen(text) + 1) : NULL;
}

static char *past(char *copy, size_t offset) { return copy ? copy + offset : NULL; }

static void pack_owned(rpc_packer *packer, const evecs_type *type, const char *value, char *copy);

static void pack_items(rpc_packer *packer, const evecs_type *item, size_t count, const char *items,
                       char *copy) {
    for (size_t i = 0; item->owns_memory && i < count; i++)
        pack_owned(packer, item, items + i * item->size, past(copy, i * item->size));
}

// Packs what `value` points at, and makes `copy`, if there is one, point there instead.
static void pack_owned(rpc_packer *packer, const evecs_type *type, const char *value, char *copy) {
    if (!type->owns_memory) return;
    if (type->kind == EVECS_STRING) {
        const char *text;
        memcpy(&text, value, sizeof text);
        text = evecs__rpc_pack_text(packer, text);
        if (copy) memcpy(copy, &text, sizeof text);
    } else if (type->kind == EVECS_LIST_OF) {
        evecs_list list;
        memcpy(&list, value, sizeof list);
        char *items = evecs__rpc_pack(packer, list.items, (size_t)list.count * type->item->size);
        pack_items(packer, type->item, list.count, list.items, items);
        if (copy) memcpy(copy, &(evecs_list){items, list.count, 0}, sizeof list);
    } else if (type->kind == EVECS_ARRAY) {
        pack_items(packer, type->item, type->count, value, copy);
    } else {
        for (const evecs_member *at = type->members; at < type->members + type->count; at++)
            pack_owned(packer, at->type, value + at->offset, past(copy, at->offset));
    }
}

void *evecs__rpc_pack_value(rpc_packer *packer, const evecs_world *world, evecs_value value) {
    const evecs_component_info *info = evecs_component_of(world, value.component);
    if (!info->type || !value.data) return NULL;
    char *copy = evecs__rpc_pack(packer, value.data, info->size);
    pack_owned(packer, info->type, value.data, copy);
    return copy;
}
