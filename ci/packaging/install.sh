#!/bin/sh
# Installs padlink, with its launcher, completions and man pages, under ~/.local. It needs no root.
set -eu

usage='Usage: install.sh [--uninstall]'
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
prefix=${HOME:?is not set}/.local
# This script and the list of installed files, which outlive the download.
kept=$prefix/lib/padlink

fail() {
    printf 'padlink: %s\n' "$*" >&2
    exit 1
}

# Removes each installed file that the list $1 does not have.
remove_all_but() {
    [ -f "$kept/files" ] || return 0
    while IFS= read -r file; do
        printf '%s\n' "$1" | grep -qxF -- "$file" || rm -f "$prefix/$file"
    done <"$kept/files"
}

# Copies $1 to $2 through a rename, which a running padlink does not mind.
put() {
    mkdir -p "$(dirname "$2")" && cp "$1" "$2.new" && mv -f "$2.new" "$2" && return
    rm -f "$2.new"
    fail "cannot write $2. Put that right, and run this again"
}

install() {
    [ -f "$here/bin/padlink" ] || fail "unpack the whole download, and run the install.sh in it"
    if ! version=$("$here/bin/padlink" --version 2>&1); then
        printf '%s\n' "$version" >&2
        fail "this download is for 64-bit Linux on @ARCH@ with glibc @GLIBC@ or later, and does not" \
            "run here: $(getconf LONG_BIT)-bit $(uname -sm), $(getconf GNU_LIBC_VERSION 2>/dev/null || echo no glibc)." \
            "Take the one for this computer, or build padlink from source"
    fi

    files=$(cd "$here" && find bin share -type f | sort)
    put "$here/install.sh" "$kept/install.sh"
    remove_all_but "$files"
    printf '%s\n' "$files" >"$kept/files"
    while IFS= read -r file; do
        put "$here/$file" "$prefix/$file"
    done <"$kept/files"

    printf 'Installed %s in %s.\n' "$version" "$prefix/bin"
    advise_on_path
    cat <<'TEXT'
Next:
  padlink demo          try it, with no controller
  padlink doctor --fix  let it reach controllers; asks for your password
  padlink ui --start    open its page, as padlink in your desktop's menu does
To remove it: ~/.local/lib/padlink/install.sh --uninstall
TEXT
    if runs_as_service; then
        echo 'To have the service use this version: systemctl --user restart padlink'
    fi
}

advise_on_path() {
    case :$PATH: in
    *:"$prefix/bin":* | *:"$prefix/bin/":*)
        found=$(command -v padlink)
        cmp -s "$found" "$prefix/bin/padlink" ||
            printf 'Another padlink comes first on your PATH. Remove %s to use this one.\n' "$found"
        return
        ;;
    esac
    echo 'That is not on your PATH. Add it with this command, then open a new terminal:'
    line="'export PATH=\"\$HOME/.local/bin:\$PATH\"'"
    case ${SHELL-} in
    */fish) echo '  fish_add_path ~/.local/bin' ;;
    */zsh) echo "  echo $line >> ~/.zshrc" ;;
    *) echo "  echo $line >> ~/.bashrc" ;;
    esac
}

runs_as_service() {
    grep -qs '^ExecStart="[^"]*/\.local/bin/padlink"' \
        "${XDG_CONFIG_HOME:-$HOME/.config}/systemd/user/padlink.service"
}

uninstall() {
    if [ ! -f "$kept/files" ]; then
        printf 'padlink is not installed in %s.\n' "$prefix"
        return
    fi
    if runs_as_service && [ -x "$prefix/bin/padlink" ]; then
        "$prefix/bin/padlink" service uninstall || fail "nothing was removed, as the service needs it"
    fi
    remove_all_but ''
    rm -f "$kept/files" "$kept/install.sh"
    rmdir "$kept" "$prefix/share/doc/padlink" 2>/dev/null || true
    echo 'Removed padlink. Its identity, pairings and settings are kept.'
}

if [ "$(id -u)" = 0 ] && [ "${SUDO_USER:-root}" != root ]; then
    fail "this installs for one user. Run it again without sudo"
fi
case $* in
'') install ;;
--uninstall) uninstall ;;
-h | --help) echo "$usage" ;;
*)
    echo "$usage" >&2
    exit 2
    ;;
esac
