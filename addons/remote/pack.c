// Flat copies of values: far cheaper to keep than JSON, and their size is known beforehand.
#include "methods.h"

void *evecs__rpc_pack(rpc_packer *packer, const void *bytes, size_t size) {
    size_t alignment = evecs_alignment_for(size);
    size_t start = (packer->used + alignment - 1) & -alignment;
    packer->used = start + size;
    return packer->block && size ? memcpy(packer->block + start, bytes, size) : NULL;
}

const char *evecs__rpc_pack_text(rpc_packer *packer, const char *text) {
    return text ? evecs__rpc_pack(packer, text, strlen(text) + 1) : NULL;
}

static void *pack_bytes(void *packer, const evecs_type *type, const void *bytes, size_t size) {
    (void)type;
    return evecs__rpc_pack(packer, bytes, size);
}

rpc_value evecs__rpc_pack_value(rpc_packer *packer, rpc_value value) {
    if (value.type) {
        char *copy = evecs__rpc_pack(packer, value.data, value.type->size);
        evecs_copy_owned(value.type, value.data, copy, pack_bytes, packer);
        value.data = copy;
        value.type = evecs_flat_type(value.type);
    } else if (value.data) {
        value.data = value.component->encoded
                         ? evecs_flatten(value.component, value.data, pack_bytes, packer)
                         : NULL;
        value.type = value.data ? value.component->encoded : NULL;
    }
    return value;
}
