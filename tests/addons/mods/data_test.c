// What mods stored, while they are updated, broken, renamed and removed.
#include "folder.h"

#include <evecs/json.h>
#include <stdio.h>

#define COINS "'Wallet': 'coins: i32'"
#define CENTS "'Wallet': 'cents: i32'"
#define BONUS "'Wallet': 'bonus: i32, coins: i32'"
#define OPEN ", 'setup': 'open'"
#define ON_BANK "'depends': {'bank': '1'}"

static int32_t member(size_t index) {
    const int32_t *wallet =
        evecs_get(world, evecs_find_entity(world, "bank"), evecs_lookup(world, "Wallet"));
    expect(wallet);
    return wallet[index];
}

static void open_bank(void) {
    put_bank("bank", "1", "", COINS OPEN);
    expect_ok(load_mods());
    expect_ok(evecs_step(world, 1));
    expect_log("setup:bank");
}

MODS_TEST(data, a_mod_that_is_put_back_finds_its_data_at_once) {
    open_bank();
    expect_eq(rename("mods/bank", "away"), 0);
    expect_ok(evecs_mods_refresh(world));
    expect_ok(evecs_save(world, "save.json"));
    for (int in_new_world = 0; in_new_world < 2; in_new_world++) {
        expect_eq(evecs_lookup(world, "Wallet"), 0);
        expect_eq(rename("away", "mods/bank"), 0);
        expect_ok(evecs_mods_refresh(world));
        expect_eq(member(0), 500);

        expect_eq(rename("mods/bank", "away"), 0);
        reopen();
        expect_ok(load_mods());
        expect_ok(evecs_load(world, "save.json"));
    }
}

MODS_TEST(data, a_renamed_mod_takes_over_in_one_refresh) {
    open_bank();
    expect_eq(rename("mods/bank", "mods/a_vault"), 0);
    put_bank("a_vault", "1", "'formerly': 'bank'", COINS OPEN);
    expect_ok(evecs_mods_refresh(world));
    expect_text(states(), "a_vault:loaded");
    expect_eq(member(0), 500);

    put("mods/a_vault/mod.json", "{'name': 'safe', 'version': '1', 'formerly': ['bank', 'a_vault'],"
                                 "'settings': {" COINS OPEN "}}");
    expect_ok(evecs_mods_reload(world, "a_vault"));
    expect_ok(evecs_step(world, 1));
    expect_text(running(), "safe");
    expect_eq(member(0), 500);
    expect_log("");
}

MODS_TEST(data, a_mod_does_not_run_beside_the_one_that_takes_its_place) {
    open_bank();
    put_bank("vault", "1", "'formerly': 'bank'", COINS OPEN);
    for (int in_new_world = 0; in_new_world < 2; in_new_world++) {
        expect_eq(in_new_world ? load_mods() : evecs_mods_refresh(world), EVECS_FAILED);
        expect_error(EVECS_TAKEN, "mod bank failed to load: vault takes its place", "mods/bank");
        expect_ok(in_new_world ? evecs_load(world, "save.json") : evecs_save(world, "save.json"));
        expect_text(running(), "vault");
        expect_eq(member(0), 500);
        reopen();
    }
}

MODS_TEST(data, a_reload_migrates) {
    open_bank();
    put_bank("bank", "2", "", CENTS OPEN ", 'migrate': 'each'");
    expect_ok(evecs_mods_reload(world, "bank"));
    expect_eq(member(0), 50000);
}

MODS_TEST(data, a_reload_whose_migration_fails_is_reported_and_the_old_version_runs) {
    put_plain("top", ON_BANK);
    put_bank("bank", "1", "", COINS OPEN);
    expect_ok(load_mods());
    expect_ok(evecs_step(world, 1));
    for (int i = 0; i < 4; i++) {
        put_bank("bank", "2", "", text_of(CENTS ", 'migrate': 'fail %s'", i % 2 ? "once" : "each"));
        expect_eq(i < 2 ? evecs_mods_reload(world, "bank") : evecs_mods_refresh(world),
                  EVECS_FAILED);
        if (i < 2) expect_contains(evecs_last_error(world).message, "the vault is stuck");
        expect(errors_waiting());
        forget_errors();
        expect_text(states(), "bank:loaded top:loaded");
        expect_text(listing("bank").version, "1");
        expect_contains(listing("bank").reason, "the vault is stuck");
        expect_eq(member(0), 500);
        expect_ok(evecs_mods_refresh(world));
    }
    forget_log();
}

MODS_TEST(data, a_mod_that_fails_on_a_save_takes_its_dependents_along_until_it_is_mended) {
    open_bank();
    expect_ok(evecs_save(world, "save.json"));
    put_plain("top", ON_BANK);
    for (int i = 0; i < 2; i++) {
        reopen();
        put_bank("bank", "2", "", text_of(CENTS ", 'migrate': 'fail %s'", i ? "once" : "each"));
        expect_ok(load_mods());
        evecs_mods_on_change(world, note_change, NULL);
        expect_ok(evecs_load(world, "save.json"));
        expect(errors_waiting());
        forget_errors();
        expect_log("top [bank gone] [top gone]");
        expect_text(states(), "bank:failed top:skipped");
        expect_contains(listing("bank").reason, "the vault is stuck");
        expect_ok(evecs_mods_refresh(world));

        put_bank("bank", "2", "", CENTS ", 'migrate': 'each'");
        expect_ok(evecs_mods_refresh(world));
        expect_log("[bank 2] top [top 1.0.0]");
        expect_eq(member(0), 50000);
    }
}

MODS_TEST(data, a_mod_that_one_save_stopped_is_tried_on_the_next) {
    open_bank();
    expect_ok(evecs_save(world, "old.json"));
    put_bank("bank", "2", "", CENTS ", 'migrate': 'each'");
    expect_ok(evecs_mods_refresh(world));
    expect_ok(evecs_save(world, "new.json"));

    reopen();
    put_bank("bank", "1", "", COINS);
    expect_ok(load_mods());
    expect_ok(evecs_load(world, "new.json"));
    expect(errors_waiting());
    forget_errors();
    expect_text(states(), "bank:failed");
    expect_ok(evecs_load(world, "old.json"));
    expect_text(states(), "bank:loaded");
    expect_eq(member(0), 500);
}

MODS_TEST(data, renamed_data_goes_back_with_an_update_that_is_refused) {
    open_bank();
    put_bank("bank", "2", "",
             "'Purse': 'coins: i32', 'formerly': 'Wallet', 'migrate': 'fail once'");
    expect_eq(evecs_mods_refresh(world), EVECS_FAILED);
    forget_errors();
    expect_text(listing("bank").version, "1");
    expect_eq(member(0), 500);

    // No migration of its own turns this one back, but that of a mod that it needs.
    put_bank("base", "1", "", "");
    put_bank("bank", "1", "", COINS OPEN);
    expect_ok(evecs_mods_refresh(world));
    put_bank("base", "2", "", "'migrate': 'fail once'");
    put_bank("bank", "2", "'depends': {'base': '2'}",
             "'Purse': 'coins: i32', 'formerly': 'Wallet'");
    expect_eq(evecs_mods_refresh(world), EVECS_FAILED);
    forget_errors();
    expect_text(listing("bank").version, "1");
    expect_eq(member(0), 500);

    put_bank("base", "2", "", "");
    expect_ok(evecs_mods_refresh(world));
    expect(evecs_get(world, evecs_find_entity(world, "bank"), evecs_lookup(world, "Purse")));
}

static void open_bank_with_shops(void) {
    put_bank("shop", "1", ON_BANK, COINS ", 'listen': 'Hit'");
    put_bank("store", "1", ON_BANK, COINS ", 'listen': 'Hit'");
    open_bank();
    put_bank("bank", "1.1", "", BONUS);
    put_bank("shop", "1.1", ON_BANK, BONUS ", 'listen': 'Hit'");
}

MODS_TEST(data, libraries_that_share_a_layout_change_it_together) {
    for (int by_name = 0; by_name < 2; by_name++) {
        reopen();
        open_bank_with_shops();
        put_bank("store", "1.1", ON_BANK, BONUS ", 'listen': 'Hit'");
        expect_ok(by_name ? evecs_mods_reload(world, "bank") : evecs_mods_refresh(world));
        for (int i = 0; i < 2; i++) {
            expect_error(EVECS_LAYOUT, "Wallet cannot change");
            expect_error(EVECS_WARNING, "has changed too, so bank is tried without it");
        }
        expect_text(running(), "bank shop store");
        expect_text(listing("store").version, "1.1");
        expect_eq(member(1), 500);
    }
}

MODS_TEST(data, a_library_that_is_not_rebuilt_holds_a_layout_until_it_is) {
    open_bank_with_shops();
    expect_eq(evecs_mods_refresh(world), EVECS_FAILED);
    forget_errors();
    expect_contains(listing("bank").reason, "while store runs");
    expect_text(listing("shop").version, "1");
    fire_hit();
    expect_log("shop/1 store/1");
    expect_eq(member(0), 500);

    put_bank("store", "1.1", ON_BANK, BONUS);
    expect_ok(evecs_mods_refresh(world));
    forget_errors();
    expect_text(listing("bank").version, "1.1");
    expect_eq(listing("shop").reason, NULL);
    expect_eq(listing("store").reason, NULL);
    expect_eq(member(1), 500);
}

MODS_TEST(data, a_layout_changes_once_the_library_that_held_it_is_gone) {
    put_bank("shop", "1", ON_BANK, COINS);
    open_bank();
    put_bank("bank", "1.1", "", BONUS);
    expect_eq(evecs_mods_refresh(world), EVECS_FAILED);
    expect_error(EVECS_LAYOUT, "while shop runs");
    remove_all("mods/shop");
    expect_ok(evecs_mods_refresh(world));
    expect_eq(member(1), 500);
}

MODS_TEST(data, updates_that_counted_on_one_whose_migration_fails_are_taken_back_with_it) {
    put_bank("shop", "1", ON_BANK, COINS);
    put_plain("top", "'depends': {'shop': '1'}");
    put_bank("bank", "1", "", COINS OPEN);
    expect_ok(load_mods());
    expect_ok(evecs_step(world, 1));
    put_bank("bank", "2", "", BONUS ", 'migrate': 'fail once'");
    put_bank("shop", "2", "'depends': {'bank': '2'}", BONUS);
    expect_eq(evecs_mods_refresh(world), EVECS_FAILED);
    forget_errors();
    forget_log();
    expect_text(running(), "bank shop top");
    expect_text(listing("bank").version, "1");
    expect_contains(listing("bank").reason, "the vault is stuck");
    expect_text(listing("shop").version, "1");
    expect_text(listing("shop").reason, "it needs bank 2 or later, not 1");
    expect_eq(member(0), 500);
    expect_ok(evecs_mods_refresh(world));
}
