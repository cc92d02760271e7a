#!/usr/bin/env bash
# Usage: expect-output.sh EXPECTED [--in-copy-of FOLDER] COMMAND...
# Passes if the command succeeds and its standard output is exactly the file EXPECTED.
set -euo pipefail

expected=$(realpath "$1")
shift
if [[ $1 == --in-copy-of ]]; then
    copy=$(mktemp -d)
    trap 'rm -rf "$copy"' EXIT
    cp -R "$2/." "$copy"
    cd "$copy"
    shift 2
fi
"$@" | diff -u --strip-trailing-cr "$expected" -
