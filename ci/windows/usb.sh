#!/usr/bin/env bash
# Part of ci/wine: how padlink uses usbip.exe, which is a stand-in. Then, in the guest kernel, Linux's
# own usbip takes the place of the driver.
: "${program:?}" "${repository:?}" "${app_data:?}"

usbip_folder="$WINEPREFIX/drive_c/Program Files/USBip"
mkdir "$usbip_folder"
x86_64-w64-mingw32-gcc "$repository/ci/windows/usbip.c" -lws2_32 -o "$usbip_folder/usbip.exe"

# Does what the driver does: dials the device that usbip.exe was told of, and keeps the connection
# on descriptor 5. It sets `place` to the words that name the device.
import_device() {
    local words
    read -ra words < <(await usbip '^--tcp-port [0-9]+ attach -r 127.0.0.1 -b [0-9a-f]{30} --once --terse$')
    place=${words[*]:0:7}
    exec 5<>"/dev/tcp/127.0.0.1/${words[1]}"
    printf '\x01\x11\x80\x03\0\0\0\0%s\0\0' "${words[6]}" >&5
    [[ $(head -c 320 <&5 | od -An -tx1 -j 308 -N 4) == ' 04 5e 02 8e' ]] || fail "no Xbox pad was served"
    touch dialled
    eventually test ! -e dialled
}

echo "== usbip-win2 0.9.7.8 is refused, and never told to attach"
export USBIP_VERSION=0.9.7.8
padlink use --usb --players 1 --home old --bind 127.0.0.1 --port 0 </dev/null 2>&1 | tee old.log && fail "use ran on"
await old '0.9.7.8 is installed' >/dev/null
[[ ! -e usbip.log ]] || fail "the old usbip.exe was used"

echo "== So is a newer one whose driver is not running"
export USBIP_VERSION=0.9.8.1
USBIP_NO_DRIVER=1 padlink use --usb --home old --bind 127.0.0.1 --port 0 </dev/null 2>&1 | tee old.log && fail "use ran on"
await old 'restart Windows' >/dev/null

echo "== Without ViGEmBus a pad is a USB device, which a program cannot import"
USBIP_INTRUDE=1 start orderly use --players 1
await usbip 'the intruder got 0 bytes'
await orderly 'refused a caller.*not the driver' >/dev/null
import_device

echo "== It is detached at the end"
padlink stop --home orderly
await usbip "^$place --stop" >/dev/null
[[ $(tail -n 2 usbip.log | head -n 1) == 'detach -p 3' ]] || fail "it was not detached first"

echo "== A malformed transfer ends that attachment, and another takes its place"
rm usbip.log
start crashing use --players 1
import_device
mv usbip.log first.log
printf 'garbage.' >&5
await crashing 'the driver sent a malformed message' >/dev/null
await usbip '^detach -p 3' >/dev/null
import_device

echo "== After a crash, the next start ends the driver's retries, and detaches nobody's port"
wine taskkill /f /im padlink.exe >/dev/null
mv usbip.log second.log
start next use
await usbip "^$place --stop" >/dev/null
! grep -q detach usbip.log || fail "a port that may be another program's was detached"
padlink stop --home next
exec 5>&-

echo "== In the guest, Linux's usbip attach takes a DualSense from padlink.exe"
rm usbip.log
wineserver --kill
wineserver --wait
PADLINK_EXE=$program PADLINK_PREFIX=$WINEPREFIX \
    "$repository/ci/guest-run" --timeout 1200 "$repository/ci/windows/usb-guest"
rm -r "$usbip_folder"
wineserver --persistent 2>/dev/null
wine wineboot >/dev/null 2>&1
