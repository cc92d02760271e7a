#!/usr/bin/env bash
# The installed command on any platform, with CC, OS and EMULATOR set for it. Each test works in a
# folder whose name is more than ASCII.
# shellcheck source=tests/addons/cli/harness.sh
source "$(dirname "$0")/../addons/cli/harness.sh"

read -ra evecs <<<"${EMULATOR:-}"
evecs+=("$(find "$scratch/prefix/bin" -name evecs -o -name evecs.exe)")
evecs() { "${evecs[@]}" "$@"; }

# Starts a game that is killed when the test ends.
start_game() {
    set -m # or it would ignore Ctrl-C
    "${evecs[@]}" run "$@" >out 2>err </dev/null &
    set +m
    game=$!
    trap 'kill -KILL $game 2>/dev/null || :' EXIT
}

# post TOKEN METHOD PARAMS
post() {
    curl -s --noproxy '*' -H "Authorization: Bearer $1" -w '\n%{http_code}' \
        "$(grep -o 'http://127.0.0.1:[0-9]*' José/門.json)/rpc" \
        -d "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"$2\", \"params\": $3}" >reply
}

test_paths_and_arguments_are_utf_8() {
    exits 0 new José/モッド/greeter
    exits 0 test José/モッド
    has out "passed, 0 failed"
    exits 0 run José/モッド --ticks 61 --save José/世界.json
    [[ -f José/世界.json ]] || fail "the save has another name: $(ls José)"
    exits 0 run José/モッド --ticks 1 --load José/世界.json --save José/世界.json
    has err "saved tick 62 to José/世界.json"
}

test_a_running_game_reloads_a_library_and_answers_requests() {
    exits 0 new José/mods/greeter --c
    make -sC José/mods/greeter
    start_game José/mods --watch --endpoint José/門.json --save José/world.json
    await out "!"
    sed -i 's/"%s!"/"%s, anew"/' José/mods/greeter/mod.c
    make -sBC José/mods/greeter
    await out ", anew"

    # wine gives the owner's rights to the group too.
    local mode
    mode=$(stat -c %a José/門.json)
    [[ $mode == 600 || (${OS:-} == Windows_NT && $mode == 7?0) ]] || fail "the token is $mode"
    local token
    token=$(grep -o '[0-9a-f]\{32,\}' José/門.json)
    post "$token" spawn_entity '{"name": "Zoë"}'
    has reply '"result"'
    post "$token" save_world '{"name": "雪"}'
    has saves/雪.json Zoë
    post "${token//?/0}" pause '{}'
    has reply 401

    local meta='"io.modelcontextprotocol/protocolVersion": "2026-07-28",'
    meta+=' "io.modelcontextprotocol/clientCapabilities": {}'
    echo '{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_entity",' \
        "\"arguments\": {\"entity\": \"Zoë\"}, \"_meta\": {$meta}}}" |
        evecs mcp --attach José/門.json >reply
    has reply '"name":"Zoë"'
    lacks reply $'\r'

    kill -INT $game
    wait $game || fail "the game exited with $?"
    has José/world.json Zoë
    [[ ! -e José/門.json ]] || fail "the endpoint's file was left"
}

test_mcp_keeps_what_mods_print_out_of_its_replies() {
    exits 0 new mods/greeter
    echo 'print("noise")' >>mods/greeter/init.lua
    echo '{"jsonrpc": "2.0", "id": 7, "method": "ping"}' | exits 0 mcp mods
    has out '"id":7'
    lacks out noise
    has err noise
}

test_a_game_that_is_killed_while_it_saves_leaves_a_whole_save() {
    mkdir -p José/crowd
    echo '{"name": "crowd", "version": "1"}' >José/crowd/mod.json
    echo 'evecs.setup { run = function() for _ = 1, 3000 do evecs.spawn {} end end }' \
        >José/crowd/init.lua
    for _ in 1 2 3; do
        start_game José --ticks 1000000000 --autosave 0.0001 --load José.json --save José.json
        await err "saved tick"
        kill -KILL $game
        wait $game 2>/dev/null || :
        exits 0 run José --ticks 0 --load José.json
        lacks err "new world"
        : >err
    done
}

test_a_crash_names_the_mod() {
    exits 0 new mods/greeter --c
    sed -i 's/^    char text\[256\];/&\n    *(volatile int *)ctx->user = 1;/' mods/greeter/mod.c
    make -sC mods/greeter
    ulimit -c 0
    ! (evecs run mods --ticks 2 >out 2>err) 2>/dev/null || fail "it did not crash"
    has err "evecs: crashed with"
    has err "the mod greeter was running, in greeter:exclaim"
}

run_tests
