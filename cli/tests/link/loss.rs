//! Input over a link that loses datagrams.

use std::io;
use std::net::{SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::thread;

use serde_json::json;

use crate::TestDir;
use crate::support::Node;

/// Stands in front of `owner`, and loses two of every three datagrams that it sends.
fn lossy_proxy(owner: SocketAddr) -> String {
    let bind = || {
        let udp = UdpSocket::bind("127.0.0.1:0").ok()?;
        Some((TcpListener::bind(udp.local_addr().ok()?).ok()?, udp))
    };
    let (tcp, udp) = (0..100).find_map(|_| bind()).unwrap();
    let address = tcp.local_addr().unwrap().to_string();
    thread::spawn(move || {
        let ends = [tcp.accept().unwrap().0, TcpStream::connect(owner).unwrap()];
        thread::scope(|scope| {
            scope.spawn(|| io::copy(&mut &ends[0], &mut &ends[1]));
            io::copy(&mut &ends[1], &mut &ends[0]).ok();
        });
    });
    thread::spawn(move || {
        let mut buffer = [0; 2048];
        let mut consumer = None;
        let mut from_owner = 0;
        while let Ok((length, from)) = udp.recv_from(&mut buffer) {
            let to = if from == owner {
                from_owner += 1;
                consumer.filter(|_| from_owner % 3 == 0)
            } else {
                consumer = Some(from);
                Some(owner)
            };
            to.into_iter().for_each(|to| drop(udp.send_to(&buffer[..length], to)));
        }
    });
    address
}

#[test]
fn every_press_and_release_arrives_once_and_in_order_when_most_datagrams_are_lost() {
    let dir = TestDir::new();
    let mut owner = dir.owner();
    let proxy = lossy_proxy(owner.address().parse().unwrap());
    let mut consumer = Node::start(&dir.path("office"), &["use", &proxy, "--print"]);
    owner.pair_with(&mut consumer);
    let mut pad = dir.fifo.plug("pad");
    consumer.next("device_added");

    let taps = (0..40).flat_map(|tap| [json!({"buttons": [tap % 3]}), json!({})]);
    taps.clone().for_each(|input| pad.input(&input));
    taps.for_each(|input| assert_eq!(consumer.next("input")["input"], input));
}
