#!/usr/bin/env bash
# Part of ci/wine: `padlink service`.
: "${program:?}" "${repository:?}" "${app_data:?}"

home="Zoë's 100% home"
name=$'a "b" & c\\'
is_running() { padlink status --home "$home" --json >status.log; }
is_failing() { padlink service status | cat >state.log; grep -q 'failing to start. It said' state.log; }

echo "== The service gets its arguments as they were given, and leaves a pipe free"
padlink service install use --print --home "$home" --name "$name" --bind 127.0.0.1 --port 0 | cat
padlink service status
padlink set --home "$home" --json >settings.log
[[ $(jq -r .settings.name settings.log) == "$name" ]] || fail "the service has another name"

echo "== It stops, and the login entry starts it"
padlink service stop
! padlink service status || fail "a stopped service is said to run"
! is_running || fail "the node outlived the service"
entry=$(registry_value "$RUN_KEY" padlink)
echo "$entry" >login.bat
timeout 120 wine cmd /c login.bat </dev/null | cat
eventually is_running

echo "== After a failure it says why, and tries again"
padlink service stop
mv "$home/settings.toml" settings.toml
echo 'no such = setting' >"$home/settings.toml"
padlink service start
eventually is_failing
mv settings.toml "$home/settings.toml"
eventually is_running

echo "== Uninstalling leaves only the home"
padlink service uninstall
! is_running || fail "the node outlived the service"
[[ ! $(registry_value "$RUN_KEY" padlink) && ! -e $app_data/padlink/service ]] || fail "the service left something"
[[ -e $home/identity.json ]] || fail "the identity is gone"

echo "== A service that cannot start is removed, with the cause"
padlink service install share --feed missing.jsonl --home "$home" --bind 127.0.0.1 --port 0 2>&1 |
    cat >refused.log && fail "it was installed"
await refused 'removed again. It said: .*missing.jsonl'
[[ ! $(registry_value "$RUN_KEY" padlink) ]] || fail "the login entry was left"
