#!/usr/bin/env bash
# Usage: check.sh static|shared|bare|fetched|dependencies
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
    c++ -std=c++17 -Wall -Wextra -Wpedantic -Werror "$root/tests/cpp/bare.cpp" \
        $(pkg-config --cflags --libs evecs) -o bare
    ./bare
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
    cc "$root/docs/examples/tutorial/game.c" -o game $(pkg-config --cflags --libs evecs-lua)

    expect example_mods/mods.out prefix/bin/evecs run example_mods --ticks 10
}

check_cmake_consumer() {
    build . consumer "$@"
    expect first.out consumer/first
    cp consumer/mod.so mods/native
    check_host consumer/host
}

# Each takes the two add-ons apart, and so gets the flags that they share twice.
check_pkg_config_consumers() {
    build by_pkg_config by_cmake
    check_host by_cmake/host
    meson setup by_meson by_pkg_config >build.log
    ninja -C by_meson >build.log || { cat build.log && false; }
    check_host by_meson/host
}

# The add-ons that a configuration leaves out, with only those modules: NAME=REAL_NAME[=VERSION].
left_out() {
    local module name real version
    rm -rf modules probe && mkdir modules
    for module in $1; do
        IFS='=' read -r name real version <<<"$module"
        printf 'Name: %s\nDescription:\nVersion: %s\nCflags: %s\nLibs: %s\n' "$name" \
            "${version:-$(pkg-config --modversion "$real")}" "$(pkg-config --cflags "$real")" \
            "$(pkg-config --libs "$real")" >"modules/$name.pc"
    done
    PKG_CONFIG_LIBDIR=$work/modules PKG_CONFIG_PATH='' cmake -S "$root" -B probe -G Ninja "${@:2}" |
        sed -n 's/.*leaving out the \([a-z]*\) add-on.*/\1/p' | xargs
}

# A CMake package of that name, version and target.
package() {
    mkdir -p "packages/$1"
    echo "add_library($3 INTERFACE IMPORTED)
target_link_libraries($3 INTERFACE $(pkg-config --libs "$4"))
target_include_directories($3 INTERFACE $(pkg-config --cflags-only-I "$4" | sed 's/-I//g'))" \
        >"packages/$1/$1Config.cmake"
    echo "set(PACKAGE_VERSION $2)
if(NOT PACKAGE_FIND_VERSION VERSION_GREATER $2)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()" >"packages/$1/$1ConfigVersion.cmake"
}

check_dependencies() {
    local lua name no_finder=-DCMAKE_DISABLE_FIND_PACKAGE_Lua=ON
    local others="jansson=jansson libmicrohttpd=libmicrohttpd" all="json mods lua remote cli"
    for lua in lua5.4 lua-5.4 lua54 lua; do ! pkg-config --exists $lua || break; done

    for name in lua5.4 lua-5.4 lua54 lua; do
        [[ $(left_out "$others $name=$lua" $no_finder) == "" ]]
        grep -q "^Requires: .* $name >= 5.4" probe/evecs-lua.pc
    done
    [[ $(left_out "$others lua=$lua=5.3.6" $no_finder) == "lua cli" ]]
    [[ $(left_out "$others lua=$lua=5.5.0" $no_finder) == "lua cli" ]]
    [[ $(left_out "jansson=jansson=2.12 libmicrohttpd=libmicrohttpd") == "$all" ]]
    [[ $(left_out "jansson=jansson libmicrohttpd=libmicrohttpd=0.9.70") == "remote cli" ]]
    grep -q '^Libs: .*liblua' probe/evecs-lua.pc # from CMake's own module

    package jansson 2.12 jansson::jansson jansson
    [[ $(left_out "" -DCMAKE_PREFIX_PATH="$work/packages") == "$all" ]]

    # A host with no pkg-config, which has a Lua target of its own and packages of the others.
    package jansson 2.14 jansson::jansson jansson
    package libmicrohttpd 1.0.1 libmicrohttpd::libmicrohttpd libmicrohttpd
    package own_lua 5.4 lua "$lua"
    check_cmake_consumer -DEVECS_SOURCE="$root" -DCMAKE_PREFIX_PATH="$work/packages" $no_finder \
        -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON \
        -DCMAKE_PROJECT_consumer_INCLUDE="$work/packages/own_lua/own_luaConfig.cmake"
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
    check_pkg_config_consumers
    ;;
shared)
    install_evecs -DBUILD_SHARED_LIBS=ON
    check_engine
    check_exports --dynamic prefix/lib/*.so
    readelf --dynamic prefix/lib/libevecs.so | sed -En '/\[(lib(c|m|pthread)\.so|ld-)/d; /NEEDED/p' | none
    check_addons
    check_cmake_consumer
    check_pkg_config_consumers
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
dependencies) check_dependencies ;;
*) exit 2 ;;
esac
