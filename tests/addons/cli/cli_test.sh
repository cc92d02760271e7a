#!/usr/bin/env bash
# Usage: cli_test.sh BUILD_FOLDER [TEST...]
# Installs the build, and runs each function named test_* in an empty folder against that copy.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../../..")
examples=$root/tests/addons/example_mods
# shellcheck source=tests/addons/cli/harness.sh
source "$root/tests/addons/cli/harness.sh"

refused() {
    exits 2 "${@:2}"
    has err "$1"
    is out ""
}

start() {
    evecs "$@" >out 2>err &
    game=$!
    trap 'kill -KILL $game 2>/dev/null || true' EXIT
}

stop() {
    local got=0
    kill "-$1" "$game"
    wait "$game" || got=$?
    trap - EXIT
    [[ $got == "$2" ]] || fail "exited with $got, not $2"
}

lua_mod() {
    mkdir -p "mods/$1"
    echo "{\"name\": \"$1\", \"version\": \"${3:-1.0.0}\"}" >"mods/$1/mod.json"
    echo "$2" >"mods/$1/init.lua"
}

test_the_example_mods_print_their_output() {
    exits 0 run "$examples" --ticks 10
    diff out "$examples/mods.out"
    is err ""
}

test_a_save_and_a_new_process_at_any_tick_change_nothing() {
    for ticks in {0..10}; do
        exits 0 run "$examples" --ticks "$ticks" --save game.json
        has err "saved tick $ticks to game.json"
        mv out before
        exits 0 run --load game.json --ticks=$((10 - ticks)) "$examples"
        cat before out | diff - "$examples/mods.out"
    done
}

test_files_saved_on_windows_under_an_unusual_path_load_as_clean_ones() {
    cp -R "$examples" "mes mods préférés"
    sed -i -e '1s/^/\xef\xbb\xbf/' -e 's/$/\r/' "mes mods préférés"/*/*
    exits 0 run "mes mods préférés" --ticks 10
    diff out "$examples/mods.out"
}

test_a_trace_goes_to_standard_error() {
    exits 0 run "$examples" --ticks 10 --trace
    diff out "$examples/mods.out"
    has err "armor:block"
    has err "the shield broke"
}

test_check_prints_the_orders() {
    exits 0 check "$examples"
    diff out "$root/tests/addons/cli/check.out"
    is err ""
}

test_check_prints_every_problem() {
    lua_mod fine 'evecs.tag("Hit") evecs.listen { name = "all", run = print }
        evecs.listen { name = "one", match = "Hit", run = print }'
    lua_mod typo $'\nevecs.listen { match = "Hitt", run = print }'
    lua_mod keys ""
    echo '{"name": "keys", "verison": "1.0.0"}' >mods/keys/mod.json
    lua_mod widow ""
    echo '{"name": "widow", "version": "1.0.0", "depends": {"typo": "1"}}' >mods/widow/mod.json
    exits 1 check mods
    has err 'mods/keys/mod.json:1: unknown key "verison"'
    has err "init.lua:2"
    has err "Hitt"
    has out "widow 1.0.0  skipped: it needs typo, which failed to load"
    [[ $(grep -A2 "Listeners to Hit" out) == *fine:all*fine:one* ]] || fail "wrong listeners"
}

test_a_failing_mod_is_named_without_a_flood_and_the_others_go_on() {
    lua_mod bad 'evecs.system { name = "oops", run = function() error("\27[2Jno") end }'
    lua_mod good 'evecs.system { every = 100, run = function() print("alive") end }'
    exits 1 run mods --ticks 100
    is out alive
    has err "bad:oops"
    has err "(100 times so far)"
    [[ $(grep -c "^evecs: error" err) == 3 ]] || fail "a flood"
    if grep -q $'\033' err; then fail "an escape reached standard error"; fi
}

test_errors_have_colour_on_a_terminal() {
    script -qc "NO_COLOR= evecs run nowhere" /dev/null >out </dev/null
    has out $'\033[1;31merror'
    script -qc "NO_COLOR=1 evecs run nowhere" /dev/null >out </dev/null
    has out "evecs: error: "
}

test_a_misspelt_member_is_named_with_file_and_line() {
    lua_mod typo 'evecs.component("Health", "points: i32")
        evecs.setup { run = function() evecs.spawn { Health = { pionts = 1 } } end }'
    exits 1 run mods --ticks 0
    has err "init.lua:2"
    has err "pionts"
}

test_signals_end_the_run_with_a_save() {
    lua_mod clock 'evecs.system { every = 2, run = function() print("tick") end }'
    for signal in INT TERM HUP; do
        rm -f game.json out
        start run mods --save game.json
        await out tick
        stop $signal 0
        exits 0 run mods --load game.json --ticks 0
    done
    rm game.json out
    start run mods --ticks 1000000000000 --save game.json
    await out tick
    stop INT 0
    has game.json clock
}

test_a_new_world_in_real_time_does_not_replace_a_save() {
    exits 0 run "$examples" --ticks 3 --save game.json
    cp game.json before.json
    refused "add --load game.json" run "$examples" --save game.json
    diff before.json game.json
}

test_a_closed_pipe_ends_the_run_with_a_save() {
    lua_mod clock 'evecs.system { run = function() print("tick") end }'
    evecs run mods --save game.json 2>err | head -n 1 >out
    has game.json clock
}

test_a_new_lua_mod_follows_edits_without_a_restart() {
    exits 0 new mods/hello
    has err "evecs run mods --watch"
    has mods/hello/evecs.d.lua "---@meta"
    has mods/hello/.luarc.json "Lua 5.4"
    start run mods --watch
    await out "Hello from hello!"
    sed -i 's/"!"/"?" ../' mods/hello/init.lua
    await err "init.lua:"
    await err "the old version of hello runs on"
    : >out
    await out "Hello from hello!"
    sed -i 's/"?" \.\./"?"/' mods/hello/init.lua
    await out "Hello from hello?"
    has err "loaded hello 0.1.0"
    stop INT 1
}

test_a_new_c_mod_follows_edits_without_a_restart() {
    exits 0 new hello --c
    has err "make -C hello"
    exits 1 run . --ticks 1
    has err "has no mod.so or init.lua; a mod in C must be built first"
    make -s -C hello CFLAGS="-Wall -Wextra -Werror"
    start run . --watch
    await out "Hello from hello!"
    sed -i 's/%s!/%s?/' hello/mod.c
    make -s -C hello
    await out "Hello from hello?"
    stop INT 0
}

test_the_guides_mods_work_together() {
    local guide=$root/docs/examples/modding
    exits 0 new mods/thorns --c
    cp -R "$guide"/{brawl,armor,thorns} mods
    make -s -C mods/thorns
    exits 0 run mods --ticks 2 --settings "$guide/settings.json"
    diff out "$guide/modding.out"
}

test_the_guides_service_charges_only_for_what_happens() {
    exits 0 run "$root/docs/examples/services" --ticks 4
    diff out "$root/docs/examples/services/services.out"
}

test_the_guides_service_takes_in_the_players_of_an_older_save() {
    lua_mod bank 'evecs.tag("Player")
        evecs.setup { run = function() evecs.spawn { name = "bob", Player = true } end }'
    exits 0 run mods --ticks 0 --save game.json
    cp -R "$root/docs/examples/services/bank" mods
    exits 0 run mods --ticks 0 --load game.json --save game.json
    has game.json '"bob","components":{"bank:Player":{},"bank:Wallet":{"coins":25}}'
}

test_one_command_line_starts_a_world_and_carries_it_on() {
    exits 0 run "$examples" --ticks 4 --load game.json --save game.json
    has err "there is no game.json yet"
    exits 0 run "$examples" --ticks 4 --load game.json --save game.json
    is err "evecs: saved tick 8 to game.json"
}

# Usage: bank MEMBERS [MORE_CODE [VERSION]]. It prints its one wallet at each tick.
bank() {
    lua_mod bank "evecs.component('Wallet', '$1')
        evecs.setup { name = 'open', run = function() evecs.spawn { Wallet = { coins = 7 } } end }
        evecs.system { match = 'Wallet', run = function(_, wallet) print(wallet) end }
        ${2:-}" "${3:-1}"
}

test_a_mod_mended_after_the_load_finds_its_data() {
    bank "coins: i32"
    exits 0 run mods --ticks 0 --save game.json
    bank "coins: i32" "error('typo')"
    start run mods --watch --load game.json --save game.json
    await err "bank is not running"
    bank "coins: i32"
    await out "coins = 7"
    stop INT 1
    exits 0 run mods --ticks 1 --load game.json
    is out "Wallet {coins = 7}"
    is err ""
}

test_adding_a_member_under_watch_keeps_the_values() {
    bank "coins: i32"
    start run mods --watch --seed 1
    await out "Wallet {coins = 7}"
    bank "owner: string, coins: i64"
    await out 'Wallet {owner = "", coins = 7}'
    stop INT 0
    is err "evecs: loaded bank 1"
}

test_a_mod_that_fails_on_the_save_is_reported_and_its_data_kept() {
    bank "coins: i32"
    exits 0 run mods --ticks 0 --save game.json
    for component in "" "component = 'Wallet',"; do
        bank "coins: i32" "evecs.migrate { $component below = '2', run = function() error('stuck') end }" 2
        exits 1 run mods --ticks 1 --load game.json --save game.json
        has err stuck
        has err "bank is not running"
        is out ""
    done
    bank "coins: i32" "evecs.migrate { component = 'Wallet', below = '2',
        run = function(old) return { coins = old.coins * 100 } end }" 2
    exits 0 run mods --ticks 1 --load game.json --save game.json
    is out "Wallet {coins = 700}"
    bank "coins: i32"
    exits 1 run mods --ticks 1 --load game.json
    has err "bank is not running"
    is out ""
}

test_kept_data_is_dropped_only_on_request() {
    bank "coins: i32"
    lua_mod zoo 'evecs.tag("Lion") evecs.setup { run = function() evecs.spawn { Lion = true } end }'
    lua_mod stays 'evecs.tag("Rock") evecs.setup { run = function() evecs.spawn { Rock = true } end }'
    exits 0 run mods --ticks 0 --save game.json
    rm -r mods/zoo
    bank "coins: i32" "error('typo')"
    refused "would destroy the data of bank" run mods --load game.json --save game.json --drop-kept all
    rm -r mods/bank
    refused "bnak" run mods --load game.json --save game.json --drop-kept bnak
    exits 0 run mods --ticks 0 --load game.json --save one.json --drop-kept zoo
    has one.json "bank:Wallet"
    lacks one.json "zoo:Lion"
    for which in "all" "zoo --drop-kept bank"; do
        # shellcheck disable=SC2086 # it is meant to split into words
        exits 0 run mods --ticks 0 --load game.json --save none.json --drop-kept $which
        has none.json "stays:Rock"
        lacks none.json "bank:Wallet"
        lacks none.json "zoo:Lion"
    done
}

# Usage: c_mod NAME CODE_OF_LOAD [MORE_KEYS]
c_mod() {
    mkdir -p "mods/$1"
    echo "#include <evecs/mods.h>
        #define ADD(...) evecs_component(world, &(evecs_component_desc){.name = __VA_ARGS__})
        static bool load(evecs_world *world, const evecs_mod *mod) { $2; return true; }
        EVECS_MOD(load, NULL);" >"$1.c"
    # shellcheck disable=SC2046 # pkg-config's answer is meant to split into words
    cc -shared -fPIC $(pkg-config --cflags evecs) "$1.c" -o "$1.so"
    echo "{\"name\": \"$1\", \"version\": \"1\"${3:-}}" >"mods/$1/mod.json"
    mv "$1.so" "mods/$1/mod.so"
}

test_a_component_that_no_save_can_hold_is_warned_of_at_once() {
    local fine='ADD("Bytes", 4, .plain = true); ADD("Cache", 4, .transient = true); ADD("Tag")'
    c_mod clock "$fine"'; ADD("Timer", 4)'
    exits 0 check mods
    has err "warning: clock:Timer has data but no members"
    has err "transient"
    start run mods --watch
    await err "clock:Timer"
    c_mod clock "$fine"'; ADD("Timer", 4); ADD("Alarm", 4)'
    await err "clock:Alarm has data but no members"
    stop INT 0
    [[ $(grep -c warning err) == 2 ]] || fail "other warnings"
}

test_a_member_is_added_under_watch_once_the_mod_in_c_has_it_too() {
    local on_bank=', "depends": {"bank": "1"}'
    bank "coins: i32"
    c_mod shop 'ADD("Wallet", .declaration = "coins: i32")' "$on_bank"
    start run mods --watch
    await out "Wallet {coins = 7}"
    c_mod shop 'ADD("Wallet", .declaration = "bonus: i32, coins: i32")' "$on_bank"
    await err "the old version of shop runs on"
    bank "bonus: i32, coins: i32"
    await out "Wallet {bonus = 0, coins = 7}"
    await err "loaded shop 1"
    stop INT 1
}

test_check_refuses_what_would_fail_later() {
    lua_mod twice 'evecs.setup { run = print } evecs.setup { run = print }'
    lua_mod old ""
    lua_mod new ""
    echo '{"name": "new", "version": "1", "formerly": "old"}' >mods/new/mod.json
    lua_mod vault 'evecs.migrate { component = "Nothing", below = "1", run = print }'
    exits 1 check mods
    has out "twice 1.0.0  failed"
    has out "old 1.0.0  failed: new takes its place"
    has out "vault 1.0.0  failed"
    has err "Nothing"
}

test_check_warns_of_an_order_or_a_disable_that_names_nothing() {
    lua_mod claims 'evecs.tag("Dig") evecs.listen { name = "protect", match = "Dig", run = print }
        evecs.disable("later:alow") evecs.disable("later:allow") evecs.disable("absent:rule")'
    lua_mod later 'evecs.listen { name = "allow", before = "claims:protcet", run = print }
        evecs.listen { name = "short", after = { "protect", "alow" }, run = print }
        evecs.system { name = "tick", after = "claims:nothing_like_it", run = print }
        evecs.listen { name = "fine", run = print, after = { "claims:protect", "claims", "allow",
            "absent", "absent:rule", "host:rule", "shorts" } }'
    echo '{"name": "later", "version": "1", "optional_depends": {"shorts": "1"}}' >mods/later/mod.json
    exits 0 check mods
    has err "the \`before\` of later:allow is ignored: there is no listener or system named \
'claims:protcet'; did you mean 'claims:protect'?"
    has err "'protect' is neither a rule of later nor a mod; did you mean 'claims:protect'?"
    has err "'alow' is neither a rule of later nor a mod; did you mean 'allow'?"
    has err "claims:nothing_like_it"
    has err "claims disables nothing: there is no listener or system named 'later:alow'; did you"
    [[ $(wc -l <err) == 5 ]] || fail "other warnings"
}

dice() {
    lua_mod dice 'print("loaded")
        evecs.system { run = function() print(evecs.tick(), math.random(1 << 60)) end }'
}

# Prints the first roll of a run in real time.
first_roll() {
    rm -f out
    start run mods "$@"
    await out $'2\t'
    stop INT 0
    sed -n 2p out
}

test_a_new_world_gets_a_seed_that_repeats_it() {
    dice
    first_roll >one
    seed=$(sed -n 's/^evecs: the new world has --seed //p' err)
    first_roll --load game.json --save game.json >two
    ! cmp -s one two || fail "the same rolls"
    first_roll --seed "$seed" | diff - one
    is err ""
    exits 0 run mods --ticks 1 --seed "$seed"
    has out "$(<one)"
}

test_a_run_of_so_many_ticks_repeats_and_a_save_brings_its_seed() {
    dice
    exits 0 run mods --ticks 2
    mv out unseeded
    exits 0 run mods --ticks 2 --seed 0
    diff out unseeded
    exits 0 run mods --ticks 2 --seed 7
    second=$(tail -n 1 out)
    lacks unseeded "$second"
    exits 0 run mods --ticks 1 --seed 7 --save game.json
    for seed in "" --seed=8; do
        exits 0 run mods --ticks 1 --load game.json $seed
        is out "loaded"$'\n'"$second"
    done
}

test_every_kind_of_draw_follows_the_seed_of_a_save() {
    for top in "" "print(math.random(1 << 60))"; do
        lua_mod dice "$top"' local function roll() print(math.random(1 << 60)) end
            evecs.start { run = roll } evecs.system { run = roll }
            evecs.system { phase = "frame", run = roll }'
        exits 0 run mods --ticks 0 --seed 7 --save game.json
        exits 0 run mods --ticks 1 --seed 7
        mv out live
        exits 0 run mods --ticks 1 --load game.json
        tail -n "$(wc -l <live)" out | diff - live
    done
}

test_autosaves_change_nothing_and_outlast_a_kill() {
    exits 0 run "$examples" --ticks 10 --save game.json --autosave 1e-9
    diff out "$examples/mods.out"
    has err "saved tick 1 to game.json"
    [[ $(tail -n 1 err) == "evecs: saved tick 10 to game.json" ]] || fail "the last save is not last"
    exits 0 run "$examples" --ticks 10 --save game.json --autosave 3600
    is err "evecs: saved tick 10 to game.json"
    start run "$examples" --save killed.json --autosave 0.05
    await err "to killed.json"
    stop KILL 137 2>/dev/null
    exits 0 run "$examples" --ticks 0 --load killed.json
}

# Its 20,000 entities take far longer to save than the ticks take to run.
test_play_goes_on_during_an_autosave() {
    lua_mod crowd 'evecs.component("Spot", "x: f64")
        evecs.setup { run = function() for i = 1, 20000 do evecs.spawn { Spot = { x = i } } end end }'
    exits 0 run mods --ticks 20 --save game.json --autosave 1e-9
    has err "saved tick 1 to game.json"
    (($(grep -c "saved tick" err) < 15)) || fail "the ticks waited for the saves"
}

test_play_goes_on_after_an_autosave_fails() {
    mkdir saves
    start run "$examples" --save saves/game.json --autosave 0.01
    await err "saved tick"
    mv saves elsewhere
    await err "cannot save saves/game.json"
    : >err
    mkdir saves
    await saves/game.json duel
    stop INT 1
}

test_the_profile_puts_the_slow_mod_before_its_callers() {
    lua_mod caller 'local Poke = evecs.tag("Poke")
        evecs.setup { name = "once", run = function() end }
        evecs.system { name = "poke", run = function() evecs.fire { Poke = true } end }'
    lua_mod slow 'evecs.listen { name = "spin", match = "Poke",
        run = function() for _ = 1, 5000000 do end end }'
    exits 0 run mods --ticks 10 --profile
    has err "In 10 ticks"
    awk 'NR > 2 { print $3, $4 }' err >rows
    is rows $'10 slow\n10 slow:spin\n10 caller\n10 caller:poke'
}

crashing_mod() {
    ulimit -c 0
    lua_mod caller 'evecs.tag("Poke") evecs.system { run = function() evecs.fire { Poke = true } end }'
    mkdir mods/crashy
    echo '{"name": "crashy", "version": "1", "depends": {"caller": "1"}}' >mods/crashy/mod.json
    # shellcheck disable=SC2046 # pkg-config's answer is meant to split into words
    cc -shared -fPIC $(pkg-config --cflags evecs jansson) "$root/tests/addons/cli/crashing.c" \
        -o mods/crashy/mod.so
}

# Usage: crashes HOW WHERE SIGNAL LAST_WORDS [OPTION]... A sanitizer is told to keep out of it.
crashes() {
    local quiet=handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0
    HOW=$1 WHERE=$2 ASAN_OPTIONS=$quiet UBSAN_OPTIONS=$quiet TSAN_OPTIONS=$quiet \
        exits $((128 + $(kill -l "$3"))) run mods --ticks 9 "${@:5}" 2>/dev/null
    has err "crashed with $3"
    [[ $(tail -n 1 err) == "evecs: the mod crashy was running, $4"* ]] || fail "$1 in $2"
    [[ $(grep -c crashed err) == 1 ]] || fail "said twice"
}

test_a_crash_names_the_mod_and_the_rule() {
    crashing_mod
    for signal in SIGBUS SIGFPE SIGILL; do crashes $signal system $signal "in crashy:tick"; done
    local places=(listener:"in crashy:hear" system:"in crashy:tick" threads:"in crashy:spread"
        load:"in its load" release:"in a migration, an observer or a destructor")
    (($(getconf _NPROCESSORS_ONLN) == 1)) || places+=(worker:"in crashy:spread")
    for place in "${places[@]}"; do
        crashes pointer "${place%%:*}" SIGSEGV "${place#*:}"
        crashes overflow "${place%%:*}" SIGSEGV "${place#*:}"
        crashes abort "${place%%:*}" SIGABRT "${place#*:}"
    done
}

test_a_crash_keeps_the_latest_save_and_removes_the_endpoint_file() {
    crashing_mod
    crashes pointer system SIGSEGV "in crashy:tick" --save game.json --serve
    has err "this world has not been saved"
    [[ ! -e game.json && ! -e evecs-endpoint.json ]] || fail "a file is left"
    crashes pointer system SIGSEGV "in crashy:tick" --save game.json --autosave 1e-9
    has err "; an autosave of tick "
    WHERE=nowhere exits 0 run mods --ticks 4 --save game.json
    cp game.json before.json
    crashes pointer system SIGSEGV "in crashy:tick" --load game.json --save game.json
    has err "the latest save is game.json, of tick 4"
    sed -i 's/"version": "1"/"version": "2"/' mods/crashy/mod.json
    for place in values migration; do
        VERSION=2 crashes abort $place SIGABRT "in a migration" --load game.json --save game.json
        has err "the latest save is game.json"
    done
    cmp game.json before.json
}

test_a_crash_in_a_test_names_the_mod_after_a_restart() {
    crashing_mod
    mkdir mods/caller/tests
    echo 'evecs.test("late", function(t) t:restart() t:step(9) end)' >mods/caller/tests/late.lua
    HOW=abort WHERE=system exits 134 test mods 2>/dev/null
    has err "the mod crashy was running, in crashy:tick"
}

test_a_crash_leaves_the_endpoint_file_of_another_game() {
    ulimit -c 0
    start run "$examples" --serve
    await err serving
    echo theirs >evecs-endpoint.json
    stop ABRT 134 2>/dev/null
    is evecs-endpoint.json theirs
}

test_a_crash_knows_of_a_save_on_request() {
    crashing_mod
    local call='{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"_meta": {'
    call+='"io.modelcontextprotocol/protocolVersion": "2026-07-28", '
    call+='"io.modelcontextprotocol/clientCapabilities": {}}, "name": '
    printf '%s\n' "$call"'"save_world", "arguments": {"name": "boss"}}}' \
        "$call"'"run_ticks", "arguments": {"count": 9}}}' >requests
    HOW=abort WHERE=system exits 134 mcp mods <requests 2>/dev/null
    has err "the latest save is saves/boss.json, of tick 0"
}

test_a_crash_does_not_hide_a_sanitizers_report() {
    grep -qa __asan_init "$(command -v evecs)" || return 0
    crashing_mod
    HOW=pointer WHERE=system ASAN_OPTIONS=abort_on_error=1 exits 134 run mods --ticks 9 2>/dev/null
    has err "in crashy:tick"
    has err "AddressSanitizer: SEGV"
}

test_a_copied_mod_is_told_to_change_its_name() {
    lua_mod one ""
    cp -R mods/one mods/two
    exits 0 check mods
    has err 'change "name" in its mod.json'
}

test_serving_writes_the_endpoint_file_and_removes_it() {
    start run "$examples" --serve
    await err "serving http://127.0.0.1:"
    has evecs-endpoint.json "127.0.0.1"
    stop INT 0
    [[ ! -e evecs-endpoint.json ]] || fail "the endpoint file is still there"
}

test_new_never_overwrites() {
    lua_mod mine "-- precious"
    refused "File exists" new mods/mine
    is mods/mine/init.lua "-- precious"
    refused "cannot name a mod" new 'say "hi"'
    refused "cannot name a mod" new host
    refused "cannot name a mod" new ""
    refused "cannot name a mod" new "$(printf 'n%.0s' {1..65})"
    exits 0 new "$(printf 'n%.0s' {1..64})/"
}

test_help_and_version() {
    exits 0 --help
    has out "evecs run MODS"
    exits 0 run -h
    has out "evecs run MODS"
    exits 0 --version
    is out "evecs $(pkg-config --modversion evecs)"
}

test_wrong_calls_say_what_is_wrong() {
    lua_mod loud 'evecs.setup { run = function() print("ran") end }'
    echo "{" >broken.json
    refused "name a command"
    refused "did you mean 'check'?" chek mods
    refused "did you mean --ticks?" run mods --tikcs 1
    refused "unknown option -x" run mods -xy
    refused "run needs a folder of mods" run
    refused "one argument too many" run mods 10
    refused "--ticks needs a value" run mods --ticks
    for count in -1 1.5 1e3 "" " 1" 18446744073709551616; do
        refused "--ticks takes a whole number" run mods --ticks "$count"
    done
    refused "check does not take --watch" check mods --watch
    refused "run does not take --attach" run mods --attach file
    refused "mcp --attach does not take --watch" mcp --attach file --watch
    refused "needs --load" run mods --drop-kept all
    refused "needs --save" run mods --autosave 5
    for seconds in 0 -1 "" 5m nan inf; do
        refused "--autosave takes a number of seconds" run mods --save game.json --autosave "$seconds"
    done
    refused "--seed takes a whole number" run mods --seed dragon
    refused "needs --serve" run mods --read-only
    refused "nowhere: No such file" run nowhere
    mkdir empty
    refused "holds no mods" check empty
    refused "typo.json: No such file" run mods --load typo.json --save game.json
    refused "broken.json:" run mods --settings broken.json
    refused "broken.json:" run mods --load broken.json --save broken.json
    is broken.json "{"
    refused "cannot save to nowhere/game.json" run mods --save nowhere/game.json
    refused "cannot save to mods: Is a directory" run mods --save mods
}

run_tests
