#!/usr/bin/env bash
# Part of ci/wine: keyboards and mice. xdotool is the hand, and witness.c the game.
# Both nodes are on one desktop, so what the owner hides comes back with padlink's mark, and would
# go round for ever if the owner shared that too.
: "${program:?}" "${repository:?}" "${app_data:?}"

# Does $1 with xdotool, and fails unless the game then gets just the keys and clicks that follow.
expect() {
    local words seen_lines got
    read -ra words <<<"$1"
    shift
    seen_lines=$(wc -l <game.log)
    xdotool "${words[@]}"
    for _ in {1..300}; do
        # A key that is held on a busy computer may repeat.
        got=$(tail -n "+$((seen_lines + 1))" game.log | tr -d '\r' | sed '/^move/d' | uniq | paste -sd ,)
        [[ $got != "$(IFS=,; echo "$*")" ]] || return 0
        sleep 0.1
    done
    fail "after ${words[*]}, the game got '$got' and not '$*'"
}

# Taps F9 until it reaches the game from $1, which is "real" or "padlink". Then F10 clears the way.
await_keys_from() {
    local seen_lines
    seen_lines=$(wc -l <game.log)
    for _ in {1..100}; do
        xdotool key F9
        sleep 0.3
        if tail -n "+$((seen_lines + 1))" game.log | grep "^up 43 $1" >/dev/null; then
            xdotool key F10
            eventually last_key_is "up 44 $1"
            return
        fi
    done
    fail "keys never came from $1"
}

last_key_is() { [[ $(grep -E '^(up|down)' game.log | tail -n 1) == "$1"* ]]; }
repeats() { (($(grep -c "^down $1 padlink" game.log) > 3)); }

x86_64-w64-mingw32-gcc "$repository/ci/windows/witness.c" -o witness.exe
wine witness.exe </dev/null > >(cat >game.log) 2>&1 &
await game '^focus' >/dev/null
xdotool mousemove 300 300

echo "== A keyboard and a mouse stay here until the consumer allows them"
start typist share --device keyboard --device mouse
port=$(await typist '"ready"' | grep -oP '"port":\K\d+')
# With --dsu it needs no driver.
start reader use "127.0.0.1:$port" --dsu=0
await reader '"linked"' >/dev/null
padlink devices --home typist | tee devices.log
await devices 'Every keyboard' >/dev/null
await devices 'Every mouse' >/dev/null
await_keys_from real

echo "== Then they leave this desktop, and each press crosses once"
padlink peers allow typist keyboard --home reader
await_keys_from padlink
expect 'key a' 'down 1e padlink' 'up 1e padlink'
expect 'key Up KP_Enter' 'down 148 padlink' 'up 148 padlink' 'down 11c padlink' 'up 11c padlink'
expect 'click 1' 'click 0 padlink' 'unclick 0 padlink'
expect 'click 3 click 8' 'click 2 padlink' 'click 3 padlink'
expect 'click 4' 'wheel 78 padlink'
xdotool mousemove_relative 40 0
await game '^move .* padlink' >/dev/null

echo "== The chord brings them back, and sends them away again"
# These are X's codes for the two Ctrl keys.
xdotool keydown 37 keydown 105 key Escape keyup 105 keyup 37
await_keys_from real
await game '^up 1d padlink' >/dev/null
await game '^up 11d padlink' >/dev/null
expect 'click 1' 'click 0 real' 'unclick 0 real'
xdotool mousedown 1 mousedown 2 mousedown 3 mouseup 1 mouseup 2 mouseup 3
await_keys_from padlink

echo "== A held key repeats, and comes up when the consumer ends"
xdotool keydown b
eventually repeats 30
padlink stop --home reader
await game '^up 30 padlink' >/dev/null
xdotool keyup b
await_keys_from real
padlink stop --home typist
