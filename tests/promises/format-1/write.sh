#!/usr/bin/env bash
# Writes the saves of this folder with the evecs that PKG_CONFIG_PATH leads to.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

read -ra flags < <(pkg-config --cflags --libs evecs-lua)
cc write.c -o "$work/write" "${flags[@]}"
"$work/write" mods whole.json

cp -r mods updates/gear "$work"
rm -r "$work"/mods/{bank,gear}
mv "$work/gear" "$work/mods"
"$work/write" "$work/mods" kept.json whole.json
