#!/usr/bin/env bash
# Part of ci/wine: the demo, two nodes on loopback, and daRPC.
: "${program:?}" "${repository:?}" "${app_data:?}"

echo "== The demo"
padlink demo </dev/null | cat

echo "== An identity bound to the computer"
padlink identity protect computer --home owner </dev/null | cat

echo "== A fed pad crosses a link"
cat >pad.jsonl <<'JSON'
{"device":{"id":"pad","name":"Fed pad"}}
{"input":{"buttons":[3]},"at_us":100000}
{"input":{},"at_us":100000000}
JSON
start owner share --feed pad.jsonl
owner=$!
port=$(await owner '"ready"' | grep -oP '"port":\K\d+')
start consumer use "127.0.0.1:$port" --print
await consumer '"buttons":\[3\]'

echo "== Status and doctor, over the named pipe"
padlink status --home consumer | tee status.log
await status 'Fed pad' >/dev/null
padlink doctor --home owner --bind 127.0.0.1 | tee doctor.log && fail "doctor found a driver"
await doctor 'failed +usbip' >/dev/null
await doctor 'failed +vigembus' >/dev/null
await doctor '^[a-z]+ +firewall' >/dev/null
await doctor "running padlink has TCP and UDP port $port" >/dev/null

echo "== Ctrl-C ends the link in good order"
kill -INT "$owner"
wait "$owner" || fail "the owner exited with status $?"
await consumer '"unlinked"'
[[ ! -e owner/control ]] || fail "the owner left its control file"

echo "== Using without a driver"
padlink use --home third --bind 127.0.0.1 --port 0 </dev/null 2>&1 | tee third.log && fail "use ran on"
await third 'winget install|doctor --fix' >/dev/null

echo "== daRPC, over a named pipe"
timeout 120 wine "$program" drpc serve --json </dev/null > >(cat >game.log) 2>&1 &
pid=$(await game '"ready"' | grep -oP '"pid":\K\d+')
for line in hello "command turn west" snapshot ping; do
    read -ra words <<<"$line"
    padlink drpc "${words[@]}" --pid "$pid" </dev/null | cat >>drpc.log || fail "drpc $line failed"
done
for answer in 'Speaking daRPC 1.10' 'Command 1: executed' 'name: Tamsin' 'Pong in'; do
    await drpc "$answer"
done
# Wine 8 cannot list pipes, as Windows can. There, padlink must say what to do instead.
padlink drpc ping </dev/null 2>&1 | cat >search.log || true
await search 'Pong in|Name one with --pid'

echo "== SDL starts"
start sdl share
await sdl '"ready"'
padlink status --home sdl | cat
