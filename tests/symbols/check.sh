#!/bin/bash
# Usage: check.sh LIBRARY LIST
# A shared library exports exactly the names of its list.
set -euo pipefail
export LC_ALL=C

# ASan adds a name of its own beside each exported variable.
exported=$(nm --dynamic --defined-only "$1" | awk '$3 !~ /^__odr_asan/ { print $3 }' | sort)
removed=$(comm -13 - <(sort "$2") <<<"$exported")
added=$(comm -23 - <(sort "$2") <<<"$exported")
if [ -n "$removed" ]; then
    printf '%s lacks these released names, which programs may use:\n%s\n' "$1" "$removed"
fi
if [ -n "$added" ]; then
    printf '%s exports these too. Hide them, or add them to %s for good:\n%s\n' "$1" "$2" "$added"
fi
[ -z "$removed$added" ]
