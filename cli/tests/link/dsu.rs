//! The DSU server, read by a client that is not ours.

use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use pad_motion::protocol::{
    BatteryStatus, ControllerData, ControllerDataRequest, DeviceType, Message, MessageHeader,
    MessagePayload, MessageSource, MessageType, PROTOCOL_VERSION, SlotState, encode_message,
    parse_message,
};
use serde_json::json;

use crate::Desk;
use crate::support::Node;

fn ask(socket: &UdpSocket, message_type: MessageType, payload: MessagePayload) {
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

fn hear(socket: &UdpSocket) -> MessagePayload {
    let mut bytes = [0; 200];
    let length = socket.recv(&mut bytes).unwrap();
    parse_message(MessageSource::Server, &bytes[..length], true).unwrap().payload
}

fn hear_data(socket: &UdpSocket) -> (SlotState, ControllerData) {
    match hear(socket) {
        MessagePayload::ControllerData { controller_info, controller_data, .. } => {
            (controller_info.slot_state, controller_data)
        }
        other => panic!("{other:?}"),
    }
}

/// An owner, a consumer that serves DSU, and a client's socket.
fn serve(desk: &Desk) -> (Node, Node, UdpSocket) {
    let mut owner = desk.owner();
    let args = ["use", &owner.address(), "--print", "--dsu=0"];
    let mut consumer = Node::start(&desk.path("office"), &args);
    let line = consumer.message("by DSU at");
    let server: SocketAddr =
        line.rsplit(' ').next().unwrap().trim_end_matches('.').parse().unwrap();
    owner.pair_with(&mut consumer);
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.connect(server).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    (owner, consumer, socket)
}

fn ask_for_player_1(socket: &UdpSocket) {
    let request = MessagePayload::ControllerDataRequest(ControllerDataRequest::SlotNumber(0));
    ask(socket, MessageType::ControllerData, request);
}

/// Player 1's packets, each of which is answered with a new request, as Cemu does it.
fn as_cemu(socket: &UdpSocket) -> impl Iterator<Item = (SlotState, ControllerData)> {
    ask_for_player_1(socket);
    std::iter::repeat_with(|| {
        let packet = hear_data(socket);
        ask_for_player_1(socket);
        packet
    })
}

#[test]
fn a_client_that_asks_after_every_packet_gets_one_for_each_change_and_a_few_a_second() {
    const CHANGES: u16 = 20;
    const STILL_PACKETS: usize = 6;
    let desk = Desk::new();
    let (_owner, consumer, socket) = serve(&desk);
    let mut pad = desk.fifo.plug("pad");
    pad.input(&json!({"buttons": [0]}));
    consumer.next("input");

    let (began, mut count) = (Instant::now(), 0);
    let mut packets = as_cemu(&socket).inspect(|_| count += 1);
    for step in 1..=CHANGES {
        pad.input(&json!({"axes": {"0": step << 8}}));
        packets.find(|(_, it)| u16::from(it.left_stick_x) == step).unwrap();
    }
    let is_last_state = |(_, it): (_, ControllerData)| u16::from(it.left_stick_x) == CHANGES;
    assert!(packets.take(STILL_PACKETS).all(is_last_state));

    // A slow machine only raises the allowance. The two are the greeting and the first press.
    let keep_alives = began.elapsed().as_millis() / 250;
    assert!(count <= 2 + u128::from(CHANGES) + keep_alives, "{count} in {:?}", began.elapsed());
}

#[test]
fn a_still_pad_is_sent_again_without_being_asked() {
    let desk = Desk::new();
    let (_owner, consumer, socket) = serve(&desk);
    let mut pad = desk.fifo.plug("pad");
    pad.input(&json!({"buttons": [0]}));
    consumer.next("input");
    ask_for_player_1(&socket);
    let held = std::iter::repeat_with(|| hear_data(&socket).1).skip_while(|it| !it.cross);
    assert_eq!(held.take(4).filter(|it| it.cross && it.connected).count(), 4);
}

#[test]
fn a_client_of_an_empty_slot_is_kept_subscribed_until_a_pad_comes() {
    let desk = Desk::new();
    let (mut owner, _consumer, socket) = serve(&desk);
    let mut packets = as_cemu(&socket).map(|(slot, it)| (slot, it.connected, it.left_stick_x));
    let (empty, plugged) =
        ((SlotState::NotConnected, false, 128), (SlotState::Connected, true, 128));
    // These take longer than one subscription lasts.
    assert!(packets.by_ref().take(24).all(|packet| packet == empty));

    let _pad = desk.fifo.plug("pad");
    assert_eq!(packets.find(|packet| *packet != empty), Some(plugged));
    owner.terminate();
    assert!(packets.skip_while(|packet| *packet == plugged).take(2).all(|packet| packet == empty));
}

#[test]
fn an_emulator_gets_buttons_touch_and_motion_in_its_own_units() {
    let desk = Desk::new();
    let (_owner, consumer, socket) = serve(&desk);
    let mut pad = desk.fifo.plug_device(json!({"id": "pad", "name": "Pad", "gyro": true}));
    pad.input(&json!({"battery": {"percent": 70}}));
    consumer.next("input");

    let slots =
        MessagePayload::ConnectedControllersRequest { amount: 2, slot_numbers: [0, 1, 0, 0] };
    ask(&socket, MessageType::ConnectedControllers, slots);
    let [first, second] = [(); 2].map(|()| match hear(&socket) {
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
    ask(&socket, MessageType::ControllerData, all);
    hear(&socket);
    pad.input(&json!({
        "buttons": [0, 5, 7], "povs": {"0": 27000}, "axes": {"0": 65535, "1": 0, "5": 32768},
        "gyro": [std::f32::consts::PI, std::f32::consts::FRAC_PI_2, 0], "accel": [0, 9.80665, 0],
        "touchpads": [{"fingers": [{"down": true, "id": 3, "x": 32768, "y": 65535}]}],
    }));
    let it = std::iter::repeat_with(|| hear_data(&socket).1).find(|it| it.cross).unwrap();
    assert_eq!([it.cross, it.r1, it.start, it.d_pad_left, it.r2], [true; 5]);
    assert_eq!([it.circle, it.square, it.l1, it.select, it.d_pad_up, it.l2], [false; 6]);
    assert_eq!([it.left_stick_x, it.left_stick_y, it.analog_r2], [255, 255, 128]);
    assert_eq!([it.gyroscope_pitch, it.gyroscope_yaw, it.accelerometer_y], [180.0, -90.0, -1.0]);
    let touch = it.first_touch;
    assert_eq!((touch.active, touch.id, touch.position_x, touch.position_y), (true, 3, 960, 941));
}
