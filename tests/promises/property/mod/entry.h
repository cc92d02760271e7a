// The event by which a mod tells the ledger what it has just stored. Its target is a player.
#pragma once

#include <stdint.h>

typedef enum EntryKind { OPENED, EARNED, SENT, SETTLED, PLEDGED, PAID, SET_UP, MIGRATED } EntryKind;
#define ENTRY_KINDS "enum(opened, earned, sent, settled, pledged, paid, set_up, migrated)"

// A pledge is a scheduled payment to a player. A mod has one key for them, so a new one replaces
// the last. It is due after `1 + amount % PLEDGE_TICKS` ticks.
enum { PLEDGE_TICKS = 6 };

typedef struct Entry {
    uint32_t kind;
    int32_t edition, amount;
    int32_t stored; // by a Lua mod: how many entries it has made, as its storage says
} Entry;
