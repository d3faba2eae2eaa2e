//! The DSU server, read by a client that is not ours.

use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use pad_motion::protocol::{
    BatteryStatus, ControllerDataRequest, DeviceType, Message, MessageHeader, MessagePayload,
    MessageSource, MessageType, PROTOCOL_VERSION, SlotState, encode_message, parse_message,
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

#[test]
fn an_emulator_gets_buttons_touch_and_motion_in_its_own_units() {
    let desk = Desk::new();
    let mut owner = desk.owner();
    let args = ["use", &owner.address(), "--print", "--dsu=0"];
    let mut consumer = Node::start(&desk.path("office"), &args);
    let line = consumer.message("by DSU at");
    let server: SocketAddr =
        line.rsplit(' ').next().unwrap().trim_end_matches('.').parse().unwrap();
    owner.pair_with(&mut consumer);
    let mut pad = desk.fifo.plug_device(json!({"id": "pad", "name": "Pad", "gyro": true}));
    pad.input(&json!({"battery": {"percent": 70}}));
    consumer.next("input");

    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.connect(server).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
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
    let MessagePayload::ControllerData { controller_data: it, .. } = hear(&socket) else {
        panic!()
    };
    assert_eq!([it.cross, it.r1, it.start, it.d_pad_left, it.r2], [true; 5]);
    assert_eq!([it.circle, it.square, it.l1, it.select, it.d_pad_up, it.l2], [false; 6]);
    assert_eq!([it.left_stick_x, it.left_stick_y, it.analog_r2], [255, 255, 128]);
    assert_eq!([it.gyroscope_pitch, it.gyroscope_yaw, it.accelerometer_y], [180.0, -90.0, -1.0]);
    let touch = it.first_touch;
    assert_eq!((touch.active, touch.id, touch.position_x, touch.position_y), (true, 3, 960, 941));
}
