#!/bin/sh
# Runs Netlib's testers with libingot_blas preloaded over the reference BLAS, at the largest sizes
# that they were built for, and checks from its report that Ingot's routines were the ones called.
#
# usage: netlib.sh PRELOAD s|d
set -eu
preload=$1
type=$2
capital=$(echo "$type" | tr sd SD)
libraries=/usr/lib/$(cc -print-multiarch 2>/dev/null || true)
if [ ! -x "$libraries/blas/xblat3$type" ] || [ ! -x "$libraries/lapack/xlintst$type" ]; then
    echo "skipped: the packages libblas-test and liblapack-test are not installed"
    exit 77
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    cat output
    echo "FAILED: $1"
    exit 1
}

expect() {
    grep -Eq "$1" output || fail "no line matches '$1'"
}

# Reads the tester's input. The routines that follow must have been Ingot's.
run() {
    tester=$libraries/$1
    shift
    rm -f ./*.out
    LD_PRELOAD=$preload LD_LIBRARY_PATH=$libraries/blas:$libraries/lapack INGOT_BLAS_REPORT=1 \
        INGOT_DEVICE=cpu ASAN_OPTIONS=detect_leaks=0 "$tester" >output 2>&1 ||
        fail "$tester ended with status $?"
    find . -name '*.out' -exec cat {} + >>output
    if grep -Eiq 'fail|fatal|suspect|abandon|illegal|invalid|not detected|\*\*\*' output; then
        fail "$tester found a fault"
    fi
    for symbol in "$@"; do
        expect "^ingot_blas: $symbol: [1-9][0-9]+ calls"
    done
    grep -Ei 'passed|^ingot_blas' output
}

# The package's input with other sizes, and with only the routines that match the pattern.
input() {
    sed -E -e 's/^.*(NUMBER OF VALUES OF N)$/9 \1/' \
        -e 's/^[0-9 ]+(VALUES OF N)$/0 1 2 3 7 16 31 49 65 \1/' \
        -e "/$2/I!s/ T PUT F/ F PUT F/" "$libraries/blas/$1"
}

check_level() {
    level=$1
    shift
    pattern=$(echo "$*" | tr ' ' '|')
    for routine in "$@"; do
        symbols="${symbols-} $type${routine}_"
        c_symbols="${c_symbols-} cblas_$type$routine"
    done
    # shellcheck disable=SC2086
    input "${type}blat$level.in" "$pattern" | run "blas/xblat$level$type" $symbols
    for routine in $(echo "$*" | tr '[:lower:]' '[:upper:]'); do
        expect "$capital$routine +PASSED THE TESTS OF ERROR-EXITS"
        expect "$capital$routine +PASSED THE COMPUTATIONAL TESTS"
    done
    # shellcheck disable=SC2086
    input "${type}in$level" "$pattern" | run "blas/x${type}cblat$level" $c_symbols
    for symbol in $c_symbols; do
        expect "$symbol +PASSED THE TESTS OF ERROR-EXITS"
        expect "$symbol +PASSED THE COLUMN-MAJOR +COMPUTATIONAL TESTS"
        expect "$symbol +PASSED THE ROW-MAJOR +COMPUTATIONAL TESTS"
    done
    unset symbols c_symbols
}

check_lapack() {
    sed -E -e 's/^[0-9 ]+(Number of values of [MN])$/9 \1/' \
        -e 's/^[0-9 ]+(Values of [MN] )/0 1 2 3 5 10 33 70 132 \1/' \
        -e "/List types/{/^${capital}P[OP] /!d}" -e '/^[SD][A-Z]{2}$/d' \
        "$libraries/lapack/${type}test.in" |
        run "lapack/xlintst$type" "${type}potrf_" "${type}potrs_" "${type}posv_" \
            "${type}pptrf_" "${type}pptrs_"
    for path in PO PP; do
        for kind in routines drivers; do
            expect "$capital$path $kind +passed the tests of the error exits"
            expect "All tests for $capital$path $kind +passed the threshold"
        done
    done
}

check_level 2 gemv trsv
check_level 3 gemm syrk trsm
check_lapack
