//! The DSU server, read by a client that is not ours.

use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use pad_motion::protocol::{
    BatteryStatus, ControllerData, ControllerDataRequest, DeviceType, Message, MessageHeader,
    MessagePayload, MessageSource, MessageType, PROTOCOL_VERSION, SlotState, encode_message,
    parse_message,
};
use serde_json::json;

use crate::TestDir;
use crate::support::Node;

fn send(socket: &UdpSocket, message_type: MessageType, payload: MessagePayload) {
    let header = MessageHeader {
        source: MessageSource::Client,
        protocol_version: PROTOCOL_VERSION,
        message_length: 0,
        checksum: 0,
        source_id: 7,
    };
    let mut bytes = Vec::new();
    encode_message(&mut bytes, Message { header, message_type, payload }).unwrap();
    socket.send(&bytes).unwrap();
}

fn receive(socket: &UdpSocket) -> MessagePayload {
    let mut bytes = [0; 200];
    let length = socket.recv(&mut bytes).unwrap();
    parse_message(MessageSource::Server, &bytes[..length], true).unwrap().payload
}

fn receive_data(socket: &UdpSocket) -> (SlotState, ControllerData) {
    match receive(socket) {
        MessagePayload::ControllerData { controller_info, controller_data, .. } => {
            (controller_info.slot_state, controller_data)
        }
        other => panic!("{other:?}"),
    }
}

/// An owner, a consumer that serves DSU, and a client's socket.
fn serve(dir: &TestDir) -> (Node, Node, UdpSocket) {
    let mut owner = dir.owner();
    let args = ["use", &owner.address(), "--print", "--dsu=0"];
    let mut consumer = Node::start(&dir.path("office"), &args);
    let line = consumer.message("by DSU at");
    let server: SocketAddr =
        line.rsplit(' ').next().unwrap().trim_end_matches('.').parse().unwrap();
    owner.pair_with(&mut consumer);
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.connect(server).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    (owner, consumer, socket)
}

fn request_player_1(socket: &UdpSocket) {
    let request = MessagePayload::ControllerDataRequest(ControllerDataRequest::SlotNumber(0));
    send(socket, MessageType::ControllerData, request);
}

/// Player 1's packets, each of which is answered with a new request, as Cemu does it.
fn poll_like_cemu(socket: &UdpSocket) -> impl Iterator<Item = (SlotState, ControllerData)> {
    request_player_1(socket);
    std::iter::repeat_with(|| {
        let packet = receive_data(socket);
        request_player_1(socket);
        packet
    })
}

#[test]
fn a_client_that_asks_after_every_packet_gets_one_for_each_change_and_a_few_a_second() {
    const CHANGES: u16 = 20;
    const STILL_PACKETS: usize = 6;
    let dir = TestDir::new();
    let (_owner, consumer, socket) = serve(&dir);
    let mut pad = dir.fifo.plug("pad");
    pad.input(&json!({"buttons": [0]}));
    consumer.next("input");

    let began = Instant::now();
    let mut count = 0;
    let mut packets = poll_like_cemu(&socket).inspect(|_| count += 1);
    for step in 1..=CHANGES {
        pad.input(&json!({"axes": {"0": step << 8}}));
        packets.find(|(_, data)| u16::from(data.left_stick_x) == step).unwrap();
    }
    let is_last_state = |(_, data): (_, ControllerData)| u16::from(data.left_stick_x) == CHANGES;
    assert!(packets.take(STILL_PACKETS).all(is_last_state));

    // A slow machine only raises the limit. The 2 is for the first reply and the first press.
    let keep_alives = began.elapsed().as_millis() / 250;
    assert!(count <= 2 + u128::from(CHANGES) + keep_alives, "{count} in {:?}", began.elapsed());
}

#[test]
fn a_still_pad_is_sent_again_without_being_asked() {
    let dir = TestDir::new();
    let (_owner, consumer, socket) = serve(&dir);
    let mut pad = dir.fifo.plug("pad");
    pad.input(&json!({"buttons": [0]}));
    consumer.next("input");
    request_player_1(&socket);
    let held = std::iter::repeat_with(|| receive_data(&socket).1).skip_while(|data| !data.cross);
    assert_eq!(held.take(4).filter(|data| data.cross && data.connected).count(), 4);
}

#[test]
fn a_client_of_an_empty_slot_is_kept_subscribed_until_a_pad_comes() {
    let dir = TestDir::new();
    let (mut owner, _consumer, socket) = serve(&dir);
    let mut packets =
        poll_like_cemu(&socket).map(|(slot, data)| (slot, data.connected, data.left_stick_x));
    let empty = (SlotState::NotConnected, false, 128);
    let plugged = (SlotState::Connected, true, 128);
    // These take longer than one subscription lasts.
    assert!(packets.by_ref().take(24).all(|packet| packet == empty));

    let _pad = dir.fifo.plug("pad");
    assert_eq!(packets.find(|packet| *packet != empty), Some(plugged));
    owner.terminate();
    assert!(packets.skip_while(|packet| *packet == plugged).take(2).all(|packet| packet == empty));
}

#[test]
fn an_emulator_gets_buttons_touch_and_motion_in_its_own_units() {
    let dir = TestDir::new();
    let (_owner, consumer, socket) = serve(&dir);
    let mut pad = dir.fifo.plug_device(json!({"id": "pad", "name": "Pad", "gyro": true}));
    pad.input(&json!({"battery": {"percent": 70}}));
    consumer.next("input");

    let slots =
        MessagePayload::ConnectedControllersRequest { amount: 2, slot_numbers: [0, 1, 0, 0] };
    send(&socket, MessageType::ConnectedControllers, slots);
    let [first, second] = [(); 2].map(|()| match receive(&socket) {
        MessagePayload::ConnectedControllerResponse { controller_info } => controller_info,
        other => panic!("{other:?}"),
    });
    assert_eq!(
        (first.slot_state, second.slot_state),
        (SlotState::Connected, SlotState::NotConnected)
    );
    assert_eq!(
        (first.device_type, first.battery_status),
        (DeviceType::FullGyro, BatteryStatus::High)
    );

    let all = MessagePayload::ControllerDataRequest(ControllerDataRequest::ReportAll);
    send(&socket, MessageType::ControllerData, all);
    receive(&socket);
    pad.input(&json!({
        "buttons": [0, 5, 7], "povs": {"0": 27000}, "axes": {"0": 65535, "1": 0, "5": 32768},
        "gyro": [std::f32::consts::PI, std::f32::consts::FRAC_PI_2, 0], "accel": [0, 9.80665, 0],
        "touchpads": [{"fingers": [{"down": true, "id": 3, "x": 32768, "y": 65535}]}],
    }));
    let data = std::iter::repeat_with(|| receive_data(&socket).1).find(|data| data.cross).unwrap();
    assert_eq!([data.cross, data.r1, data.start, data.d_pad_left, data.r2], [true; 5]);
    assert_eq!(
        [data.circle, data.square, data.l1, data.select, data.d_pad_up, data.l2],
        [false; 6]
    );
    assert_eq!([data.left_stick_x, data.left_stick_y, data.analog_r2], [255, 255, 128]);
    assert_eq!(
        [data.gyroscope_pitch, data.gyroscope_yaw, data.accelerometer_y],
        [180.0, -90.0, -1.0]
    );
    let touch = data.first_touch;
    assert_eq!((touch.active, touch.id, touch.position_x, touch.position_y), (true, 3, 960, 941));
}
