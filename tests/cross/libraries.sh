#!/usr/bin/env bash
# Usage: libraries.sh windows|web|arm FOLDER
# Puts stb_ds, jansson, Lua and libmicrohttpd for that target in FOLDER, with pkg-config files.
# Debian has them built for ARM, and as source for the rest.
set -euo pipefail

target=$1
prefix=$(realpath -m "$2")
work=$prefix/work
rm -rf "$prefix"
mkdir -p "$prefix"/{include,lib/pkgconfig} "$work"/{lists,archives}/partial
cd "$work"

# apt-get with lists of its own, for the system's Debian sources as TYPE: deb or deb-src.
use_apt() {
    local type=$1
    shift
    # shellcheck disable=SC2016 # apt expands these
    apt-get indextargets --format "$type"' $(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Origin: Debian' 'Identifier: Packages' | sort -u >sources.list
    : >status
    apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$work/lists" -o "Dir::State::status=$work/status"
        -o "Dir::Cache=$work" -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)" "$@")
    "${apt[@]}" update
}

# describe NAME LIBRARY SOURCE_PACKAGE [CFLAGS]
describe() {
    local version
    version=$(compgen -G "$3_*.d[es][bc]" | sed -E 's/^[^_]*_([0-9.]+).*/\1/')
    printf '%s\n' "Name: $1" "Description: $1" "Version: $version" \
        "Cflags: -I$prefix/include ${4:-}" "Libs: -L$prefix/lib -l$2" >"$prefix/lib/pkgconfig/$1.pc"
}

unpack_for_arm() {
    use_apt deb -o APT::Architecture=arm64 -o APT::Architectures=arm64
    "${apt[@]}" install -y --download-only --no-install-recommends \
        libjansson4 liblua5.4-0 libmicrohttpd12 >/dev/null
    "${apt[@]}" download libjansson-dev liblua5.4-dev libmicrohttpd-dev
    # The C and C++ libraries are the cross compiler's own.
    rm -f archives/{libc6,libgcc-s1,libstdc++6}_*
    for package in archives/*.deb ./*.deb; do dpkg -x "$package" root; done
    cp -a root/usr/lib/aarch64-linux-gnu/*.so* "$prefix/lib"
    cp root/usr/include/{.,lua5.4,aarch64-linux-gnu}/*.h "$prefix/include"
    describe jansson jansson libjansson-dev
    describe lua5.4 lua5.4 liblua5.4-dev
    describe libmicrohttpd microhttpd libmicrohttpd-dev
}

# library NAME FLAGS_AND_SOURCES...
library() {
    local name=$1
    shift
    if [[ $target == web ]]; then
        emcc -O1 -w -I"$prefix/include" -r "$@" -o "$name.o"
        emar rcs "$prefix/lib/lib$name.a" "$name.o"
    else
        x86_64-w64-mingw32-gcc-posix -specs="$prefix/ucrt.specs" -O1 -w -I"$prefix/include" \
            -shared "$@" -o "$prefix/lib/$name.dll" -Wl,--out-implib,"$prefix/lib/lib$name.dll.a"
    fi
}

build_jansson() {
    cp jansson-*/src/jansson.h "$prefix/include"
    sed 's/@json_inline@/inline/; s/@json_have_[a-z_]*@/1/' jansson-*/src/jansson_config.h.in \
        >"$prefix/include/jansson_config.h"
    printf '#define HAVE_%s_H 1\n' STDINT UNISTD >jansson_private_config.h
    library jansson -DHAVE_CONFIG_H -I. jansson-*/src/*.c
    describe jansson jansson jansson
}

build_lua() {
    rm lua5.4-*/src/{lua,luac}.c
    cp lua5.4-*/src/{lua,luaconf,lualib,lauxlib}.h "$prefix/include"
    echo '#define DEB_HOST_MULTIARCH ""' >"$prefix/include/lua5.4-deb-multiarch.h"
    library lua5.4 lua5.4-*/src/*.c
    describe lua5.4 lua5.4 lua5.4
}

build_microhttpd() {
    local source
    source=$(compgen -G 'libmicrohttpd-*')
    cp "$source/src/include/microhttpd.h" "$prefix/include"
    rm "$source"/src/microhttpd/{test_*,connection_https}.c
    # Its settings for MSVC save a minute of configuring.
    sed 's/_MSC_VER/1900/; s/static __forceinline/static inline/' "$source/w32/common/MHD_config.h" \
        >MHD_config.h
    library microhttpd -DBUILDING_MHD_LIB -DMHD_W32DLL -I. -I"$source/src/include" \
        "$source"/src/microhttpd/*.c -lws2_32
    describe libmicrohttpd microhttpd libmicrohttpd
}

cp "$(cc -M -xc - <<<'#include <stb/stb_ds.h>' | grep -o '[^ ]*stb_ds.h')" "$prefix/include"
if [[ $target == arm ]]; then
    unpack_for_arm
else
    use_apt deb-src
    "${apt[@]}" source jansson lua5.4 libmicrohttpd >/dev/null
    # The universal C runtime is the one that MSVC and MSYS2 use. Debian's default is an older one.
    [[ $target == web ]] || x86_64-w64-mingw32-gcc-posix -dumpspecs |
        sed 's/-lmsvcrt/-lucrt/g; /^\*cpp:/{n;s/$/ -D_UCRT/}' >"$prefix/ucrt.specs"
    build_lua &
    build_jansson
    [[ $target == web ]] || build_microhttpd
    wait $!
fi
cd "$prefix"
rm -rf "$work"
touch finished
