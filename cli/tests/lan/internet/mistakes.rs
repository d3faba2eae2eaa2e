//! Codes that are expired, cut short or mistyped.

use super::servers::Relay;
use super::session::TwoSites;
use super::topology::Nat::Cone;
use crate::computer::Computer;

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn an_expired_code_fails_and_a_cut_one_is_misuse() {
    let office = Computer::new("office");
    office.write_settings("stun_servers = []\nrelays = []\ndht_routers = []");
    let from_1970 = format!("04{}", "0".repeat(43));
    for (code, status, cause) in [(&*from_1970, 1, "clocks"), (&from_1970[..40], 2, "this has 40")]
    {
        let output = office.padlink("office", &["use", code, "--print"]).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(status) && message.contains(cause), "{message}");
    }
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_mistyped_code_is_suspected_and_a_script_gives_up() {
    let TwoSites { den, office, .. } = &TwoSites::new(Cone, Cone, Relay::Plain);
    let owner = den.start(&["share", "--internet"]);
    let mut code = owner.next("code")["code"].as_str().unwrap().to_owned();
    // This symbol is in the fingerprint, so not even the address in the code leads to a link.
    code.replace_range(32..33, if &code[32..33] == "7" { "8" } else { "7" });

    let mut consumer = office.start(&["use", &code]);
    consumer.message("may be mistyped");
    assert_eq!(consumer.exit_code(), Some(1));
}
