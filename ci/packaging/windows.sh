#!/usr/bin/env bash
# Building for Windows, and running the result under Wine. Source it from the top of the repository.
# It installs what is missing, on Debian. For the toolchain, see ci/cross-cargo.
. ci/packaging/common.sh

WINDOWS_TARGET=x86_64-pc-windows-gnu
# Holds debug/padlink.exe or release/padlink.exe, after build_for_windows.
export WINDOWS_BUILT=$PWD/target/cross/$WINDOWS_TARGET

# Builds padlink.exe. Arguments go to cargo.
build_for_windows() {
    ci/setup
    need g{cc,++}-mingw-w64-x86-64-win32
    # conda-forge has no standard library for this target, so that is built too. iroh-relay also makes a
    # DLL with no exports, for which MinGW would export every symbol, and run out of ordinals.
    RUSTC_BOOTSTRAP=1 ci/cross-cargo build -Zbuild-std --target "$WINDOWS_TARGET" -p padlink \
        --config 'build.rustflags=["-Clink-arg=-Wl,--exclude-all-symbols"]' "$@"
}

# Has `wine` use the prefix at the absolute path $1 from now on, and makes it if need be.
# `wineserver --kill` then ends the programs in that prefix, and no others.
use_wine_prefix() {
    need wine wine64 gcc-mingw-w64-x86-64-win32
    export WINEPREFIX=$1 WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
    local random_library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
    [[ ! -e $random_library ]] || return 0

    wine wineboot --init >/dev/null 2>&1
    wineserver --wait
    # Rust takes its random numbers from a library that Wine 8 lacks.
    [[ -e $random_library ]] ||
        x86_64-w64-mingw32-gcc -shared ci/windows/random.c -ladvapi32 -o "$random_library"
}
