#!/usr/bin/env bash
# Usage: testing_test.sh BUILD_FOLDER [TEST...]
# `evecs test`. Installs the build, and runs each function named test_* in an empty folder.
set -euo pipefail

here=$(realpath "$(dirname "$0")")
# shellcheck source=tests/addons/cli/harness.sh
source "$here/../cli/harness.sh"

# A name, its init.lua, its tests/t.lua, and more for its mod.json.
lua_mod() {
    mkdir -p "mods/$1/tests"
    echo "{\"name\": \"$1\", \"version\": \"1.0.0\"${4:+, $4}}" >"mods/$1/mod.json"
    echo "$2" >"mods/$1/init.lua"
    echo "$3" >"mods/$1/tests/t.lua"
}

test_the_example_server_prints_its_output() {
    local server=$here/../../../docs/examples/server
    "$server/run.sh" >out 2>err || fail "run.sh failed"
    diff out "$server/server.out"
    has err "2 passed, 0 failed"
}

test_new_mods_pass_their_tests() {
    exits 0 new mods/script
    has err "evecs test mods"
    exits 0 test mods
    has out "2 passed, 0 failed"
    exits 0 new native --c
    make -s -C native
    exits 0 test native
    has out "ok      native/tests/greeting.lua: a greeting gains an exclamation mark"
}

test_an_effect_that_writes_to_its_event_fails_the_test() {
    exits 0 new native --c
    sed -i 's/\.match = /.stage = EVECS_EFFECT, &/; /^static void exclaim/a\
    evecs_field(ctx, Greeting, 0)->text = "overwritten"; return;' native/mod.c
    make -s -C native
    exits 1 test native
    has out "an effect listener wrote to its event's Greeting"
}

test_a_test_sees_the_world_as_its_mod_does() {
    cp -R "$here/tested" mods
    echo '{"m": {"greeting": "yo"}}' >settings.json
    mkdir temporary
    TMPDIR=$PWD/temporary exits 0 test mods --settings settings.json
    has out "11 passed, 0 failed"
    is err ""
    rmdir temporary
}

test_a_failure_has_its_file_line_and_cause() {
    lua_mod m 'evecs.tag("Hit")
        evecs.listen { name = "hurt", match = "Hit", run = function() error("ouch") end }
        evecs.system { name = "later", every = 5, run = function() return {} + 1 end }' '
        evecs.test("asserts", function() assert(false) end)
        evecs.test("passes", function(t) t:step(4) end)
        evecs.test("fires", function() evecs.fire { Hit = true } end)
        evecs.test("steps", function(t) t:restart() t:step(50) error("too") end)
        evecs.test("spins", function() while true do end end)'
    echo 'x = = 1' >mods/m/tests/broken.lua
    echo 'evecs.test("a", print) evecs.test("a", print)' >mods/m/tests/twice.lua
    exits 1 test mods
    is out "FAILED  m/tests/broken.lua
        m/tests/broken.lua:1: unexpected symbol near '='
FAILED  m/tests/t.lua: asserts
        m/tests/t.lua:2: assertion failed!
ok      m/tests/t.lua: passes
FAILED  m/tests/t.lua: fires
        m:hurt: m/init.lua:2: ouch
FAILED  m/tests/t.lua: steps
        m:later: m/init.lua:3: attempt to perform arithmetic on a table value
        m/tests/t.lua:5: too
FAILED  m/tests/t.lua: spins
        m/tests/t.lua:6: ran past the loop limit of 50000000 steps
FAILED  m/tests/twice.lua
        m/tests/twice.lua:1: this file has two tests named 'a'
1 passed, 6 failed"
}

test_a_mod_that_fails_to_load_or_to_start_fails_the_tests() {
    lua_mod m "" 'evecs.test("restarts", function(t) t:step(1) t:restart() end)'
    for other in 'error("no")' 'evecs.setup { run = function() error("no") end }' \
        'evecs.start { run = function() assert(evecs.tick() == 0, "no") end }' \
        'assert(not evecs.storage.x, "no") evecs.storage.x = 1'; do
        lua_mod other "$other" ""
        exits 1 test mods
        has err "other/init.lua:1: no"
        ! grep -q ^ok out || fail "a test passed"
    done
}

test_a_write_to_storage_fails_the_test() {
    lua_mod m 'evecs.storage.purse = { coins = 1 }' '
evecs.test("reads", function(t) local s = evecs.storage t:step() assert(s.purse.coins == 1) end)
evecs.test("adds", function() evecs.storage.purse.coins = evecs.storage.purse.coins + 1 end)
evecs.test("sets", function(t) evecs.storage.new = true t:step() error("went on") end)'
    exits 1 test mods
    has out "1 passed, 2 failed"
    [[ $(grep -c "has written to evecs.storage" out) == 2 ]] || fail "not both were told why"
}

test_finding_no_test_is_a_failure() {
    exits 1 test .
    lua_mod m "" "return {}"
    exits 1 test mods
    has err "mods holds no tests"
    exits 2 test nowhere
}

test_the_seed_decides_the_draws() {
    lua_mod m 'evecs.setup { run = function() print(math.random(1 << 40)) end }' \
        'evecs.test("draws", function() print(math.random(1 << 40)) end)'
    exits 0 test mods --seed 1
    mv out first
    exits 0 test mods --seed 1
    diff out first
    exits 0 test mods --seed 2
    [[ $(diff out first | grep -c '^<') == 2 ]] || fail "the same draws"
}

test_a_game_stands_in_by_its_file() {
    lua_mod m 'evecs.listen { match = "Added(Health)", run = function() host.announce("hi") end }' '
        evecs.test("spawns", function(t)
          local rat = evecs.spawn { prefab = "Rat" }
          t:restart()
          assert(evecs.get(rat, "Health").points == 3)
        end)'
    exits 1 test mods
    exits 0 test mods --host "$here/tested/game.json"
    exits 0 check mods --host "$here/tested/game.json"
    exits 2 test mods --host mods/m/mod.json
    has err "mods/m/mod.json: this is not what evecs_lua_export_host writes"
}

run_tests
