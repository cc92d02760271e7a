#!/usr/bin/env bash
# Usage: check.sh static|shared|bare|fetched
# Builds and runs programs outside the checkout, against evecs obtained in that way.
# shellcheck disable=SC2046 # pkg-config's answers are meant to split into words
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
set -o errtrace
cd "$work"

expect() { "$root/tests/expect-output.sh" "$@"; }

# Fails, showing them, if any lines come in.
none() { ! grep .; }

build() {
    cmake -S "$1" -B "$2" -G Ninja --log-level=WARNING "${@:3}"
    cmake --build "$2" >build.log || { cat build.log && false; }
}

copy_consumer() {
    cp -R "$here/consumer/." "$root"/docs/examples/first.{c,out} "$root/tests/core/c_types.h" .
    cp -R "$root/tests/addons/example_mods" example_mods
}

# The copy is moved, and its build removed, so that no path to either can be relied on.
install_evecs() {
    build "$root" evecs-build -DCMAKE_BUILD_TYPE=Debug -DCMAKE_INSTALL_LIBDIR=lib "$@"
    cmake --install evecs-build --prefix "$work/elsewhere" >/dev/null
    rm -r evecs-build
    mv elsewhere prefix
    export PKG_CONFIG_PATH=$work/prefix/lib/pkgconfig CMAKE_PREFIX_PATH=$work/prefix
}

check_engine() {
    cc first.c $(pkg-config --cflags --libs evecs) && ./a.out >printed
    diff -u first.out printed

    cc own_stb_ds.c $(pkg-config --cflags --libs evecs) -o own_stb_ds
    ./own_stb_ds
    c++ -std=c++11 -Wall -Wextra -Werror from_cxx.cpp $(pkg-config --cflags --libs evecs) -o from_cxx
    ./from_cxx
}

check_each_header_alone() {
    local header strictly=(-Wall -Wextra -Wpedantic -Werror -fsyntax-only -I prefix/include)
    for header in prefix/include/evecs.h prefix/include/evecs/*.h; do
        echo "#include <${header#prefix/include/}>" >alone.c
        cc -std=c11 "${strictly[@]}" alone.c
        c++ -std=c++11 "${strictly[@]}" -x c++ alone.c
    done
}

# The arguments are nm's.
check_exports() {
    nm --defined-only --extern-only --print-file-name "$@" >symbols
    grep -q ' evecs_fire$' symbols
    sed -E '/ evecs_[^ ]*$|^$|:$/d' symbols | none
}

# The host loads a native mod, which calls what the host itself never does, and a Lua mod.
check_host() {
    expect host.out "$1" mods
}

check_addons() {
    cc -shared -fPIC mod.c $(pkg-config --cflags evecs) -o mods/native/mod.so
    cc host.c $(pkg-config --cflags --libs evecs-lua evecs-remote) -o host
    check_host ./host
    cc host.c $(pkg-config --cflags --libs evecs evecs-remote evecs-json evecs-lua) -o host
    check_host ./host
    rm mods/native/mod.so

    expect example_mods/mods.out prefix/bin/evecs run example_mods --ticks 10
}

check_cmake_consumer() {
    build . consumer "$@"
    expect first.out consumer/first
    cp consumer/mod.so mods/native
    check_host consumer/host
}

copy_consumer
case $1 in
static)
    install_evecs
    check_engine
    check_each_header_alone
    check_exports prefix/lib/*.a
    check_addons
    check_cmake_consumer
    ;;
shared)
    install_evecs -DBUILD_SHARED_LIBS=ON
    check_engine
    check_exports --dynamic prefix/lib/*.so
    readelf --dynamic prefix/lib/libevecs.so | sed -En '/\[(lib(c|m|pthread)\.so|ld-)/d; /NEEDED/p' | none
    check_addons
    check_cmake_consumer
    ;;
bare)
    # pkg-config knows of no library but the one that is then installed.
    export PKG_CONFIG_LIBDIR=$work/nothing PKG_CONFIG_PATH=
    install_evecs
    find prefix -name 'libevecs_*' -o -name 'evecs-*.pc' | none
    check_engine
    ;;
fetched)
    mkdir origin
    cp -R "$root"/{CMakeLists.txt,install.cmake,core,archetype,listeners,addons} origin
    git -C origin init --quiet --initial-branch=main
    git -C origin add .
    git -C origin -c user.name=test -c user.email= -c commit.gpgsign=false commit --quiet -m evecs
    check_cmake_consumer -DEVECS_URL="file://$work/origin"
    ;;
*) exit 2 ;;
esac
