#!/usr/bin/env bash
# Part of ci/wine: `doctor --fix`, with stand-ins for PowerShell and usbip.exe.
: "${program:?}" "${repository:?}" "${app_data:?}"

x86_64-w64-mingw32-gcc "$repository/ci/windows/powershell.c" \
    -o "$WINEPREFIX/drive_c/windows/system32/WindowsPowerShell/v1.0/powershell.exe"

# Answers the questions with the words of $1. The stand-in mends nothing, so doctor still fails.
fix() {
    tr ' ' '\n' <<<"$1" | SCRIPT_LOG="Z:$PWD/scripts.log" WINEDLLOVERRIDES="$WINEDLLOVERRIDES;powershell.exe=n" \
        padlink doctor --fix --home patient --bind 127.0.0.1 --port 0 2>&1 | cat >fix.log || true
}

echo "== doctor --fix shows its commands, and runs only those that are agreed to"
fix ''
cat fix.log
await fix 'winget install ViGEm' >/dev/null
[[ ! -e scripts.log ]] || fail "doctor ran something unasked"
fix 'y n'
await scripts 'USBip-0\.9\.8\.1-x64\.exe.*Get-FileHash' >/dev/null
await fix 'Restart Windows to finish' >/dev/null
! grep -q winget scripts.log || fail "doctor installed ViGEmBus after a no"

# Runs doctor beside a usbip.exe that says that it is version $1.
doctor_with_usbip() {
    local directory="$WINEPREFIX/drive_c/Program Files/USBip" status=0
    mkdir -p "$directory"
    x86_64-w64-mingw32-gcc -x c -include stdio.h - -o "$directory/usbip.exe" <<<"int main(void) { puts(\"$1\"); }"
    padlink doctor --home patient --bind 127.0.0.1 --port 0 | cat >usbip.log || status=$?
    rm -r "$directory"
    return "$status"
}

echo "== usbip-win2 alone is enough, unless it is too old"
! doctor_with_usbip 0.9.7.8 || fail "doctor took 0.9.7.8"
await usbip 'failed +usbip +usbip-win2 0\.9\.7\.8 can crash'
doctor_with_usbip 0.9.8.1 || fail "doctor did not take 0.9.8.1"
await usbip 'ok +usbip +usbip-win2 0\.9\.8\.1'
