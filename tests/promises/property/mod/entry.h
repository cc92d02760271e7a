// The event by which a mod tells the ledger what it has just stored. Its target is a player.
#pragma once

#include <stdint.h>

typedef enum EntryKind { OPENED, EARNED, SENT, SETTLED, SET_UP, MIGRATED } EntryKind;
#define ENTRY_KINDS "enum(opened, earned, sent, settled, set_up, migrated)"

typedef struct Entry {
    uint32_t kind;
    int32_t edition, amount;
} Entry;
