// The model of the second promise: who stored what. It knows nothing of saves or reloads.
#pragma once

#include "editions.h"
#include "mod/entry.h"

enum { PLAYERS = 5 };

extern const char *const player_names[PLAYERS];

typedef struct Account {
    bool open;
    int forms[KEEPSAKES];   // when it was opened
    int64_t coins[MEMBERS]; // under each name that the member has had
    int64_t pledged[MEMBERS];
    uint64_t pledge_due; // a tick, or 0
} Account;

typedef struct Book {
    int version;       // of the edition that ran last, or 0
    int least_version; // that can read what was migrated
    uint64_t due;      // general migrations, by their `below`
    bool set_up;
    int32_t stored; // entries made by editions in Lua
    int64_t queued[MEMBERS];
    Account accounts[PLAYERS];
} Book;

// Part of a world's state, so it is copied with each save.
typedef struct Ledger {
    Book books[AUTHORS];
} Ledger;

// Listens to the mods' entries.
void keep_ledger(evecs_world *world, Ledger *ledger);

void close_accounts(Ledger *ledger, int player);

// Fails unless the world holds exactly what the mod of that running edition has stored.
void audit(evecs_world *world, Ledger *ledger, const Edition *edition);
