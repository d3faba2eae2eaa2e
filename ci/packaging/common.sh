#!/usr/bin/env bash
# What the packaging scripts share. Source it from the top of the repository.

# The newest glibc that a package may ask for. Debian 12's toolchain asks for no more.
export GLIBC=2.35

fail() {
    echo "$0: $*" >&2
    exit 1
}

# Installs those of the Debian packages named that are missing.
need() {
    local package missing=()
    command -v apt-get >/dev/null || fail "this needs Debian 12. Run it in a container of that"
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing: ${missing[*]}" >&2
    ci/as-root apt-get -q update >&2 || true
    ci/as-root env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends \
        -o DPkg::Lock::Timeout=300 "${missing[@]}" >&2
}

# Debian's name for the processor $1.
debian_arch() {
    case $1 in
    x86_64) echo amd64 ;;
    aarch64) echo arm64 ;;
    *) fail "there is no package for '$1'. Choose x86_64 or aarch64" ;;
    esac
}

# Runs a program built for the processor $1, emulated if need be.
run_on() {
    local arch=$1
    shift
    if [[ $arch == "$(uname -m)" ]]; then
        "$@"
    else
        "qemu-$arch" -L "/usr/$arch-linux-gnu" "$@"
    fi
}

version() {
    cargo pkgid --quiet -p padlink | sed 's/.*[#@]//'
}

# The directory that ci/package fills for the processor $1. Its tarball is this with .tar.gz.
tree_of() {
    echo "target/dist/padlink-$(version)-linux-$1"
}

# The date of every packaged file, so that packing twice gives the same bytes.
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}
