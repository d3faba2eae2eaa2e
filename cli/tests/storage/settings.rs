//! `settings.toml`.

use crate::support::Node;
use crate::{Sandbox, assert_refused, fixture, windows_forms};

const FILE: &str = "settings.toml";

#[test]
fn the_first_start_writes_the_file_and_no_later_one_does() {
    let sandbox = Sandbox::new();
    sandbox.node();
    assert!(sandbox.text(FILE).contains("\n#port = 27500\n"));
    sandbox.write(FILE, "# mine");
    sandbox.node();
    assert_eq!(sandbox.text(FILE), "# mine");
}

#[test]
fn version_1_applies_as_windows_editors_save_it() {
    let text = fixture("v1/settings.toml");
    for bytes in windows_forms(&text) {
        let sandbox = Sandbox::new();
        sandbox.write(FILE, bytes);
        let mut den =
            Node::spawn(sandbox.command(&["use", "--print", "--json", "--bind", "127.0.0.1"]));
        assert_ne!(den.port, 27500);

        let office = Sandbox::new();
        let mut caller = office.caller(&den);
        caller.pair_with(&mut den);
        caller.terminate();
        assert_eq!(crate::peers(&office.home)[0]["host_name"], "Zoë's den");
    }
}

#[test]
fn flags_override_settings() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    let sandbox = Sandbox::new();
    sandbox.write(FILE, format!("port = {port}"));
    let mut without_flag = sandbox.command(&["use", "--print", "--bind", "127.0.0.1"]);
    assert_refused(&mut without_flag, &[&port.to_string()]);

    sandbox.write(FILE, format!("port = {port}\nbind = \"192.0.2.1\""));
    assert_ne!(sandbox.node().port, port);
}

#[test]
fn a_mistake_is_named_with_its_line_and_what_is_allowed() {
    let cases = [
        ("prot = 1", "`prot` is not a setting. The settings are as, auto_reconnect, bind"),
        ("[padlink]", "`padlink` is not a setting"),
        ("port = 70000", "`port` must be a number from 0 to 65535"),
        ("bind = \"den\"", "`bind` must be an IP address"),
        ("auto_reconnect = \"no\"", "true or false"),
        ("devices = \"pad\"", "a list"),
        ("stun_servers = \"a.test:1\"", "or [] for none"),
        ("dht_routers = [\"a.test\"]", "has \"a.test\", which is not a host and port"),
        #[cfg(feature = "internet")]
        ("relays = [\"wss://a.test\"]", "neither a host name nor"),
        ("name = den", "name = \"den\""),
        ("version = 2", "upgrade padlink"),
    ];
    for (line, advice) in cases {
        let sandbox = Sandbox::new();
        sandbox.write(FILE, format!("# A comment\r\n\r\n{line}\r\n"));
        assert_refused(&mut sandbox.node_command(), &["settings.toml, line 3", advice]);
    }
}

#[test]
#[cfg(feature = "internet")]
fn an_unusable_relay_authority_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write(FILE, "relay_ca = 'ca.pem'");
    assert_refused(&mut sandbox.node_command(), &["ca.pem", "`relay_ca`", "no such file"]);
    sandbox.write("ca.pem", "nothing");
    assert_refused(&mut sandbox.node_command(), &["ca.pem", "BEGIN CERTIFICATE"]);
    sandbox.write("ca.pem", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");
    assert_refused(&mut sandbox.node_command(), &["ca.pem", "damaged"]);
}
