# shellcheck shell=bash
# Sourced by tests of the command, whose arguments are BUILD_FOLDER [TEST...]. It installs the build.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake --install "$1" --prefix "$scratch/prefix" >/dev/null
tests=("${@:2}")
PATH=$scratch/prefix/bin:$PATH
PKG_CONFIG_PATH=$(dirname "$(find "$scratch/prefix" -name evecs.pc)")
export PKG_CONFIG_PATH

fail() {
    echo "$*"
    tail -n 40 out err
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
lacks() { ! grep -qF -- "$2" "$1" || fail "$1 has: $2"; }
is() { [[ $(<"$1") == "$2" ]] || fail "$1 is not: $2"; }

# As `has`, within a minute.
await() {
    for _ in {1..1200}; do
        if grep -sqF -- "$2" "$1"; then return; fi
        sleep 0.05
    done
    fail "$1 never had: $2"
}

# Runs the tests that were named, or else each function named test_*, in an empty folder.
run_tests() {
    ((${#tests[@]})) || mapfile -t tests < <(compgen -A function test_)
    for name in "${tests[@]}"; do
        echo "$name"
        mkdir "$scratch/$name"
        (
            cd "$scratch/$name"
            "$name"
        )
    done
}
