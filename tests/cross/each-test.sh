#!/usr/bin/env bash
# Usage: each-test.sh LEFT_OUT COMMAND...
# Runs each test of a program that has the stand-in for Criterion, but those that match LEFT_OUT.
set -euo pipefail

left_out=$1
shift
mapfile -t names < <("$@" | tr -d '\r' | sort)
passed=0 failed=0
for name in "${names[@]}"; do
    if [[ $name =~ ^($left_out) ]]; then continue; fi
    started=$SECONDS
    if output=$(timeout 120 "$@" "$name" 2>&1 </dev/null) && [[ $output == *"passed $name"* ]]; then
        passed=$((passed + 1))
    elif [[ $output != *$'\nskipped: '* ]]; then
        failed=$((failed + 1))
        echo "FAILED $name after $((SECONDS - started)) s: $(tail -c 3000 <<<"$output")"
    fi
    ((SECONDS - started < 3)) || echo "$name took $((SECONDS - started)) s"
done
echo "$passed passed, $failed failed, $((${#names[@]} - passed - failed)) left out"
((passed && !failed))
