#!/usr/bin/env bash
# Usage: run.sh windows|web|arm FOLDER [CTEST OPTIONS]
# Builds for that target under FOLDER, runs its tests, and compares its saves with this machine's.
set -euo pipefail
cd "$(dirname "$0")/../.."

target=$1
own=$2/$1
here=$2/here
export CROSS_TARGET=$target CROSS_LIBRARIES=$own/libraries

# build FOLDER TARGETS CMAKE_OPTIONS...
build() {
    cmake -S . -B "$1" -G Ninja -Wno-dev -DEVECS_TESTS=ON -DCMAKE_BUILD_TYPE=Cheap "${@:3}" >/dev/null
    # shellcheck disable=SC2086
    cmake --build "$1" --target $2 -- --quiet >&2
}

# One server for all the programs, since each start of it takes seconds. It is this prefix's alone.
start_wine() {
    export WINEPREFIX=$own/wine WINEDEBUG=-all LC_ALL=C.UTF-8
    export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
    WINEPATH=$CROSS_LIBRARIES/lib
    for runtime in libwinpthread-1.dll libstdc++-6.dll; do
        WINEPATH+=";$(dirname "$(x86_64-w64-mingw32-g++-posix -print-file-name=$runtime)")"
    done
    export WINEPATH
    mkdir -p "$WINEPREFIX"
    trap 'wineserver --kill || :' EXIT
    wineserver --persistent </dev/null >/dev/null 2>&1 || :
    wineboot </dev/null >/dev/null 2>&1
}

compare_saves() {
    local mods=$here/tests/platforms/mods saves=$own/saves there
    case $target in
    windows) there=(wine "$own/build/bin/same_saves.exe") ;;
    web) there=(node --no-experimental-fetch "$own/build/bin/same_saves.js") ;;
    arm) there=(qemu-aarch64 -L /usr/aarch64-linux-gnu "$own/build/bin/same_saves") ;;
    esac
    rm -rf "$saves" && mkdir "$saves" && cd "$saves"
    "$here/bin/same_saves" "$mods" here.json
    "${there[@]}" "$mods" there.json
    cmp here.json there.json
    "$here/bin/same_saves" "$mods" here-later.json there.json
    "${there[@]}" "$mods" there-later.json here.json
    cmp here-later.json there-later.json
    echo "$target and this machine write the same $(wc -c <here.json) bytes, and run on alike"
}

if [[ ! $CROSS_LIBRARIES/finished -nt tests/cross/libraries.sh ]]; then
    tests/cross/libraries.sh "$target" "$CROSS_LIBRARIES" >&2
fi
[[ $target != windows ]] || start_wine
build "$here" same_saves
build "$own/build" "cross_tests same_saves" --toolchain "$PWD/tests/cross/toolchain.cmake" \
    -DEVECS_STRICT=ON -DCMAKE_C_FLAGS_CHEAP=-O1
ctest --test-dir "$own/build" --output-on-failure --no-tests=error -j "$(nproc)" -L cross "${@:3}"
compare_saves
