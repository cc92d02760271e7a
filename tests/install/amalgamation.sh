#!/usr/bin/env bash
# Usage: amalgamation.sh STB_DS_H COMPILER [OPTION...]
# Builds and runs the examples that need only the engine, from the two generated files.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

compile=("${@:2}" -std=c11 -pedantic -Wall -Wextra -Werror -I .)
python3 "$root/core/amalgamate.py" .
cp "$1" .
"${compile[@]}" -c evecs.c
if nm --defined-only --extern-only evecs.o | grep -v ' evecs_'; then exit 1; fi

for name in readme allocator debugging entities events hierarchies patterns queues systems timers; do
    "${compile[@]}" "$root/docs/examples/$name.c" evecs.o -pthread -lm -o example
    "$root/tests/expect-output.sh" "$root/docs/examples/$name.out" ./example
done
