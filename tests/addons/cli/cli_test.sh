#!/usr/bin/env bash
# Usage: cli_test.sh BUILD_FOLDER [TEST...]
# Installs the build, and runs each function named test_* in an empty folder against that copy.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../../..")
examples=$root/tests/addons/example_mods
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake --install "$1" --prefix "$scratch/prefix" >/dev/null
shift
PATH=$scratch/prefix/bin:$PATH
PKG_CONFIG_PATH=$(dirname "$(find "$scratch/prefix" -name evecs.pc)")
export PKG_CONFIG_PATH

fail() {
    echo "$*"
    tail -n 20 out err
    exit 1
}

# Runs evecs, expecting that exit status, with its output in the files out and err.
exits() {
    local want=$1 got=0
    shift
    evecs "$@" >out 2>err || got=$?
    [[ $got == "$want" ]] || fail "evecs $* exited with $got, not $want"
}

has() { grep -qF -- "$2" "$1" || fail "$1 lacks: $2"; }
is() { [[ $(<"$1") == "$2" ]] || fail "$1 is not: $2"; }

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

await() {
    for _ in {1..600}; do
        if grep -qsF -- "$2" "$1"; then return; fi
        sleep 0.05
    done
    fail "$1 never had: $2"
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
    echo "{\"name\": \"$1\", \"version\": \"1.0.0\"}" >"mods/$1/mod.json"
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
    cp -R "$root/docs/examples/services" mods
    lua_mod old 'evecs.tag("Player")
        evecs.setup { run = function() evecs.spawn { name = "bob", Player = true } end }'
    exits 0 run mods/old --ticks 0 --save game.json
    exits 0 run mods --ticks 0 --load game.json --save game.json
    has game.json '"bob","components":{"Player":{},"Wallet":{"coins":25}}'
}

test_one_command_line_starts_a_world_and_carries_it_on() {
    exits 0 run "$examples" --ticks 4 --load game.json --save game.json
    has err "there is no game.json yet"
    exits 0 run "$examples" --ticks 4 --load game.json --save game.json
    is err "evecs: saved tick 8 to game.json"
}

test_a_mod_mended_after_the_load_is_warned_of_its_missing_data() {
    local bank='evecs.component("Wallet", "coins: i32") evecs.tag("Unused")
        evecs.setup { run = function() evecs.spawn { Wallet = { coins = 7 } } end }
        evecs.system { match = "Wallet", run = function(_, wallet) print(wallet.coins) end }'
    lua_mod bank "$bank"
    exits 0 run mods --ticks 0 --save game.json
    lua_mod bank "$bank error('typo')"
    start run mods --watch --load game.json --save game.json
    await err typo
    lua_mod bank "$bank"
    await err "mod bank started after the save was loaded, so Wallet is missing from 1 entity"
    stop INT 1
    [[ $(grep -c warning err) == 1 ]] || fail "a warning about other data"
    exits 0 run mods --ticks 1 --load game.json
    is out 7
    is err ""
}

test_a_copied_mod_is_told_to_change_its_name() {
    lua_mod one ""
    cp -R mods/one mods/two
    exits 1 check mods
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
    refused "needs --serve" run mods --read-only
    refused "nowhere: No such file" run nowhere
    refused "holds no mods" check .
    refused "typo.json: No such file" run mods --load typo.json --save game.json
    refused "broken.json:" run mods --settings broken.json
    refused "broken.json:" run mods --load broken.json --save broken.json
    is broken.json "{"
    refused "cannot save to nowhere/game.json" run mods --save nowhere/game.json
    refused "cannot save to mods: Is a directory" run mods --save mods
}

tests=("$@")
[[ $# != 0 ]] || mapfile -t tests < <(compgen -A function test_)
for name in "${tests[@]}"; do
    echo "$name"
    mkdir "$scratch/$name"
    (
        cd "$scratch/$name"
        "$name"
    )
done
