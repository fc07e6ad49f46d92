#!/bin/sh
# Runs conformance programs on an instruction set that is not this processor's best.
#
# usage: instruction_set.sh avx2|portable|neon FOLDER PROGRAM...
set -eu
set_name=$1
folder=$2
shift 2
emulator=

skip() {
    echo "skipped: $1"
    exit 77
}

# apt keeps its lists for the other architecture in the build folder, and installs nothing.
fetch_cmocka_for_arm() {
    mkdir -p "$1/lists/partial"
    options="-qq -oAPT::Architecture=arm64 -oAPT::Architectures=arm64 -oDir::State::Lists=$1/lists
             -oDir::Cache=$1 -oAPT::Sandbox::User=$(id -un)"
    # shellcheck disable=SC2086
    (cd "$1" && apt-get $options update && apt-get $options download libcmocka0) || return 1
    dpkg -x "$1"/libcmocka0_*.deb "$1"
}

build_for_arm() {
    if ! command -v aarch64-linux-gnu-gcc >/dev/null || ! command -v qemu-aarch64 >/dev/null; then
        skip "the packages gcc-aarch64-linux-gnu and qemu-user are not installed"
    fi
    cmocka=$folder/cmocka/usr/lib/aarch64-linux-gnu/libcmocka.so.0
    [ -e "$cmocka" ] || fetch_cmocka_for_arm "$folder/cmocka" || skip "apt has no cmocka for arm64"
    # Only the command needs zlib, and it is not built.
    cmake -S . -B "$folder" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
        -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_C_FLAGS_RELEASE=-O1 -DINGOT_CUDA=OFF \
        -DINGOT_WERROR=ON -DCMOCKA_LIBRARY="$cmocka" -DZLIB_LIBRARY=unused >/dev/null
    cmake --build "$folder" --parallel 2 --target "$@" >/dev/null
}

case $set_name in
avx2)
    grep -qw avx512vl /proc/cpuinfo || skip "there is no AVX-512, so the plain run covers this"
    ;;
neon)
    [ "$(uname -m)" != aarch64 ] || skip "the plain run covers this"
    [ -z "${INGOT_SANITIZE-}" ] || skip "the sanitizers do not run under emulation"
    folder=$folder/aarch64
    build_for_arm "$@"
    folder=$folder/tests
    emulator="qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu"
    ;;
esac

for program in "$@"; do
    INGOT_DEVICE=cpu INGOT_CPU_ISA=$set_name $emulator "$folder/$program"
done
