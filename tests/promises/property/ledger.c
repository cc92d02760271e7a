#include "ledger.h"

#include "story.h"

#include <evecs/json.h>
#include <inttypes.h>

// The first two never leave. The others are named like a prefab, a component and a link.
const char *const player_names[PLAYERS] = {"ann", "bob", "Camp", "Purse0", "target"};

static void migrate(int64_t *coins, const Migration *migration) {
    int64_t moved = coins[migration->from] * migration->factor;
    coins[migration->from] = 0;
    coins[migration->to] += moved;
}

// The edition has been seen to run, so its migrations have.
static Book *book_of(Ledger *ledger, const Edition *edition) {
    Book *book = &ledger->books[edition->author];
    require(edition->version >= book->least_version, "%s %d runs on data that %d has migrated",
            mod_name(edition), edition->version, book->least_version);
    for (int i = 0; book->version && i < edition->migration_count; i++) {
        const Migration *migration = &edition->migrations[i];
        if (book->version >= migration->below) continue;
        if (!migration->factor) {
            book->due |= UINT64_C(1) << migration->below;
            continue;
        }
        migrate(book->queued, migration);
        for (int player = 0; player < PLAYERS; player++) {
            migrate(book->accounts[player].coins, migration);
            migrate(book->accounts[player].pledged, migration);
        }
    }
    book->version = edition->version;
    book->least_version = least_version(edition);
    return book;
}

static int player_number(const evecs_world *world, evecs_id entity) {
    for (int player = 0; player < PLAYERS; player++)
        if (evecs_find_entity(world, player_names[player]) == entity) return player;
    fail("#%" PRIu64 " is no player", entity);
}

static json_t *keepsake_value(int keepsake, int form) {
    const char *text = keepsakes[keepsake].forms[form].value;
    return text ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
}

static evecs_id own_id(const evecs_world *world, const Edition *edition, const char *stem) {
    Text name = own_name(edition, stem);
    evecs_id id = evecs_lookup(world, name.chars);
    require(id, "nothing is named %s", name.chars);
    return id;
}

// The host writes the keepsakes, so that the mods of both languages need not.
static void open_account(evecs_world *world, Account *account, const Edition *edition,
                         evecs_id player) {
    require(!account->open, "%s lost the purse of %s", mod_name(edition),
            evecs_name(world, player));
    account->open = true;
    json_t *members = json_object();
    for (int i = 0; i < KEEPSAKES; i++) {
        account->forms[i] = edition->forms[i];
        json_t *value = keepsake_value(i, edition->forms[i]);
        if (value) json_object_set_new(members, keepsakes[i].name, value);
    }
    evecs_id purse = own_id(world, edition, "Purse");
    evecs_json_pool pool = {0};
    evecs_value value;
    if (!evecs_json_decode(world, purse, members, evecs_get(world, player, purse), &pool, &value))
        evecs_set(world, player, purse, value.data);
    evecs_json_release(&pool);
    json_decref(members);
}

static void enter(evecs_ctx *ctx) {
    const Entry *entry = evecs_field(ctx, Entry, 0);
    const Edition *edition = &editions[entry->edition];
    const char *mod = mod_name(edition);
    Book *book = book_of(ctx->user, edition);
    Account *account = &book->accounts[player_number(ctx->world, ctx->target)];
    int64_t *queued = &book->queued[edition->member];
    uint64_t tick = evecs_clock_of(ctx->world).tick;
    book->stored += !edition->native;
    require(edition->native || entry->stored == book->stored,
            "the storage of %s counts %d entries, not %d", mod, entry->stored, book->stored);
    switch ((EntryKind)entry->kind) {
    case OPENED: open_account(ctx->world, account, edition, ctx->target); break;
    case EARNED: account->coins[edition->member] += entry->amount; break;
    case SENT:
        account->coins[edition->member] -= entry->amount;
        *queued += entry->amount;
        break;
    case SETTLED:
        require(entry->amount == *queued, "%s read payments of %d, but had sent %" PRId64, mod,
                entry->amount, *queued);
        memset(book->queued, 0, sizeof book->queued);
        for (int player = 0; player < PLAYERS; player++)
            require(!book->accounts[player].pledge_due || book->accounts[player].pledge_due > tick,
                    "%s has not paid %s in time", mod, player_names[player]);
        break;
    case PLEDGED:
        // One that is replaced keeps its component, and so the members that were set aside.
        if (!account->pledge_due) memset(account->pledged, 0, sizeof account->pledged);
        account->pledged[edition->member] = entry->amount;
        account->pledge_due = tick + 1 + (uint64_t)entry->amount % PLEDGE_TICKS;
        break;
    case PAID:
        require(account->pledge_due && account->pledge_due <= tick, "%s paid what was not due",
                mod);
        require(entry->amount == account->pledged[edition->member],
                "%s paid %d, but had pledged %" PRId64, mod, entry->amount,
                account->pledged[edition->member]);
        account->pledge_due = 0;
        break;
    case SET_UP:
        require(!book->set_up, "the setup of %s ran again", mod);
        book->set_up = true;
        break;
    case MIGRATED:
        require(book->due >> entry->amount & 1, "the migration of %s below %d was not due", mod,
                entry->amount);
        book->due ^= UINT64_C(1) << entry->amount;
    }
}

void keep_ledger(evecs_world *world, Ledger *ledger) {
    EVECS_REFLECT(world, Entry, EVECS_MEMBER(Entry, kind, ENTRY_KINDS),
                  EVECS_MEMBER(Entry, edition, "i32"), EVECS_MEMBER(Entry, amount, "i32"),
                  EVECS_MEMBER(Entry, stored, "i32"));
    evecs_listen(world, &(evecs_listener_desc){
                            .match = "Entry", .stage = EVECS_EFFECT, .run = enter, .user = ledger});
}

void close_accounts(Ledger *ledger, int player) {
    for (int author = 0; author < AUTHORS; author++)
        ledger->books[author].accounts[player] = (Account){0};
}

// ---- Audits.

static json_t *value_of(evecs_world *world, evecs_id entity, evecs_id component) {
    const void *value = evecs_get(world, entity, component);
    return value ? evecs_json_encode(world, component, value) : NULL;
}

static int64_t worth(const json_t *coin, const Edition *edition) {
    return (int64_t)json_number_value(json_object_get(coin, member_names[edition->member]));
}

static void audit_prefab(evecs_world *world, evecs_id prefab, int mark, const char *what) {
    const int32_t *found = evecs_get(world, prefab, evecs_lookup(world, "Mark"));
    require(found && evecs_range_of(prefab) == EVECS_PREFAB_ID, "%s names no prefab", what);
    require(*found == mark, "%s names the prefab marked %d, not %d", what, *found, mark);
}

static void audit_account(evecs_world *world, const Account *account, const Edition *edition,
                          const char *name) {
    evecs_id player = evecs_find_entity(world, name);
    Text what = formatted("the purse of %s in %s", name, mod_name(edition));
    json_t *purse = value_of(world, player, own_id(world, edition, "Purse"));
    require(!purse == !account->open, "%s is %s", what.chars, purse ? "from nowhere" : "lost");
    if (!purse) return;

    json_t *loose = value_of(world, player, own_id(world, edition, "Coin"));
    const json_t *hoard = json_object_get(purse, "hoard");
    int64_t coins = worth(loose, edition) + worth(json_object_get(purse, "cash"), edition);
    for (size_t i = 0; i < json_array_size(hoard); i++)
        coins += worth(json_array_get(hoard, i), edition);
    require(coins == account->coins[edition->member], "%s holds %" PRId64 " %s, not %" PRId64,
            what.chars, coins, member_names[edition->member], account->coins[edition->member]);

    for (int i = 0; i < KEEPSAKES; i++) {
        json_t *stored = keepsake_value(i, account->forms[i]);
        json_t *found = json_object_get(purse, keepsakes[i].name);
        require(!stored || account->forms[i] != edition->forms[i] || json_equal(stored, found),
                "%s has lost its %s: it is %s", what.chars, keepsakes[i].name,
                evecs_json_dump(found));
        json_decref(stored);
    }

    evecs_id badge = 0;
    evecs_json_to_id(world, json_object_get(purse, "badge"), "badge", &badge);
    audit_prefab(world, badge, 100 * edition->author + 1, what.chars);
    json_decref(loose);
    json_decref(purse);
}

static void audit_pledge(evecs_world *world, const Account *account, const char *mod,
                         const char *name) {
    evecs_actor outer = evecs_act_as(world, mod);
    evecs_id pledge = evecs_find_scheduled(world, "pledge", evecs_find_entity(world, name));
    evecs_act_end(world, outer);
    const evecs_scheduled *timing = evecs_get(world, pledge, EVECS_SCHEDULED);
    uint64_t due = timing ? timing->due : 0;
    require(due == account->pledge_due,
            "the pledge of %s to %s is for tick %" PRIu64 ", not %" PRIu64, mod, name, due,
            account->pledge_due);
}

void audit(evecs_world *world, Ledger *ledger, const Edition *edition) {
    const Book *book = book_of(ledger, edition);
    const char *mod = mod_name(edition);
    require(!book->due, "a general migration of %s did not run", mod);
    for (int player = 0; player < PLAYERS; player++) {
        audit_account(world, &book->accounts[player], edition, player_names[player]);
        audit_pledge(world, &book->accounts[player], mod, player_names[player]);
    }

    evecs_id monument = evecs_find_entity(world, TEXT("monument%d", edition->author));
    require(!monument == !book->set_up, "the monument of %s is %s", mod,
            monument ? "left over" : "lost");
    if (monument)
        audit_prefab(world, evecs_linked(world, monument, own_id(world, edition, "site")),
                     100 * edition->author + 11, TEXT("the monument of %s", mod));
}
