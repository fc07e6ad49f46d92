#!/bin/sh
# Installs a current OpenBLAS, and on x86-64 MKL (about 1 GB), where bench_cpu looks for them.
set -eu
peers=${1:?usage: install_peers.sh BUILD_FOLDER}/peers
install() {
    echo "Installing $* in $peers"
    python3 -m pip install --quiet --ignore-installed --no-warn-script-location --no-deps \
        --prefix "$peers" "$@"
}
find_in_peers() {
    find "$peers" -mindepth 2 -name "$1" | sort | tail -n 1
}
mkdir -p "$peers"
if [ ! -e "$peers/openblas.so" ]; then
    install scipy-openblas32
    ln -sfr "$(find_in_peers libscipy_openblas.so)" "$peers/openblas.so"
fi
if [ ! -e "$peers/mkl.so" ] && [ "$(uname -m)" = x86_64 ]; then
    install mkl intel-openmp
    ln -sfr "$(find_in_peers 'libmkl_rt.so*')" "$peers/mkl.so"
fi
