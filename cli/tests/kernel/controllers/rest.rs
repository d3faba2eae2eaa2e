//! What a game sees while no input arrives from the owner.

use rustix::process::Signal;
use tempfile::TempDir;

use super::classes::pedals;
use super::device_file::DeviceFile;
use super::evdev_node::EvdevNode;
use crate::nodes::Nodes;
use crate::support::Node;

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_stick_centres_and_its_trigger_lets_go_but_its_throttle_and_switches_stay() {
    let mut file = DeviceFile::usb("Workshop Flight Stick", [0x1d50, 8]).keys(288..304);
    file.held.insert(303);
    let mut stick = file.axes(&[0, 1], [0, 1024, 512]).axes(&[6], [0, 255, 200]).plug();
    let nodes = Nodes::share_and_use();
    let copy = EvdevNode::of_player(1);
    stick.axes(&[(0, 1000), (6, 40)]);
    stick.keys(&[288], true);
    copy.expect(&[288, 303], &[(0, 1000), (6, 40)]);

    during_dropout(&nodes.owner, || copy.expect(&[303], &[(0, 512), (6, 40)]));
    copy.expect(&[288, 303], &[(0, 1000), (6, 40)]);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_pedal_that_is_down_when_the_link_comes_up_is_let_up_in_a_dropout() {
    let mut pedals = pedals().plug();
    let homes = [TempDir::new().unwrap(), TempDir::new().unwrap()];
    let mut owner = Node::start(homes[0].path(), &["share"]);
    owner.message("Sharing Workshop Pedals");
    pedals.axes(&[(1, 4095)]);
    let mut consumer = Node::start(homes[1].path(), &["use", &owner.address()]);
    owner.pair_with(&mut consumer);
    let copy = EvdevNode::of_player(1);
    copy.expect(&[], &[(0, 0), (1, 4095), (2, 0)]);
    during_dropout(&owner, || copy.expect(&[], &[(0, 0), (1, 0), (2, 0)]));
}

fn during_dropout(owner: &Node, check: impl FnOnce()) {
    owner.signal(Signal::STOP);
    check();
    owner.signal(Signal::CONT);
}
