#!/usr/bin/env bash
# Part of ci/wine: the zip, the installer and the uninstaller.
: "${program:?}" "${repository:?}" "${app_data:?}"

APPS_KEY='Software\Microsoft\Windows\CurrentVersion\Uninstall\padlink'
installed=$app_data/Programs/padlink

install_silently() { timeout 300 wine dist/*-setup.exe /S || fail "the installer ended with status $?"; }
shortcuts() { find "$WINEPREFIX/drive_c/users" -name padlink.lnk; }
is_running() { program=$installed/padlink.exe padlink status "$@" >status.log; }
is_uninstalled() { [[ ! $(registry_value "$APPS_KEY" DisplayName) ]]; }

echo "== The zip holds a padlink that runs"
COMPRESSOR=zlib "$repository/ci/packaging/pack-windows" "$program" dist
unzip -q dist/*.zip -d unzipped
timeout 120 wine unzipped/*/padlink.exe --version | cat

echo "== The installer adds the program, Path, the Start menu entry and the Apps entry"
# Longer than the installer's own strings can be.
path_before=$(printf '%%USERPROFILE%%\\tools\\number %s;' {1..300})
wine reg add 'HKCU\Environment' /v Path /t REG_EXPAND_SZ /d "$path_before" /f >/dev/null
install_silently
diff -r --exclude=uninstall.exe unzipped/* "$installed" || fail "the zip and the installer differ"
grep -q 'sdl3-src' "$installed/THIRD-PARTY.txt" || fail "the notices lack SDL's"
[[ $(shortcuts) ]] || fail "there is no Start menu entry"
[[ $(registry_value "$APPS_KEY" DisplayVersion) == "$(cd "$repository" && version)" ]] || fail "there is no Apps entry"
path_after=$path_before$(registry_value "$APPS_KEY" InstallLocation)\;
[[ $(registry_value Environment Path) == "$path_after" ]] || fail "Path is not as it was, with padlink added"
program=$installed/padlink.exe padlink demo </dev/null | cat

echo "== It upgrades under a service, and under a padlink in a terminal"
program=$installed/padlink.exe padlink service install use --print --bind 127.0.0.1 --port 0 | cat
program=$installed/padlink.exe start player use --print
await player '"ready"' >/dev/null
# To the installer, an older padlink is a file that differs.
echo older >>"$installed/LICENSE-MIT.txt"
old_file=$(stat -c %i "$installed/padlink.exe")
install_silently
[[ $(stat -c %i "$installed/padlink.exe") != "$old_file" ]] || fail "the program was not replaced"
cmp "$installed/LICENSE-MIT.txt" "$repository/LICENSE-MIT" || fail "a file was not replaced"
[[ $(registry_value Environment Path) == "$path_after" ]] || fail "the upgrade changed Path"
eventually is_running
is_running --home player || fail "the upgrade ended a game"
padlink stop --home player

echo "== The uninstaller removes all of that and the service, and keeps the identity"
cp "$app_data/padlink/config/identity.json" identity.json
timeout 120 wine "$installed/uninstall.exe" /S
# It goes on in a copy of itself, so that it can delete the original.
eventually is_uninstalled
[[ ! -e $installed ]] || fail "it left $(ls "$installed")"
[[ ! $(shortcuts) ]] || fail "it left the Start menu entry"
[[ ! $(registry_value "$RUN_KEY" padlink) ]] || fail "it left the login entry"
[[ $(registry_value Environment Path) == "$path_before" ]] || fail "Path is not as it was"
! padlink status || fail "it left the service running"
cmp identity.json "$app_data/padlink/config/identity.json" || fail "the identity has changed"

echo "== It also stops a padlink in a terminal"
install_silently
program=$installed/padlink.exe padlink use --print --bind 127.0.0.1 --port 0 </dev/null > >(cat >terminal.log) 2>&1 &
eventually is_running
timeout 120 wine "$installed/uninstall.exe" /S
eventually is_uninstalled
[[ ! -e $installed ]] || fail "it left $(ls "$installed")"

echo "== A folder that was on Path before stays there"
wine reg add 'HKCU\Environment' /v Path /t REG_EXPAND_SZ /d "$path_after" /f >/dev/null
install_silently
timeout 120 wine "$installed/uninstall.exe" /S
eventually is_uninstalled
[[ $(registry_value Environment Path) == "$path_after" ]] || fail "it removed an entry that it had not added"
