//! The USB server, against a driver that sends anything.

use std::time::Duration;

use arbitrary::{Result, Unstructured};
use padlink_core::Instant;
use padlink_link::reports::dualsense::Address;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_usb::testing::{Host, Request, System};
use padlink_usb::{Attachment, Device, Feedback, JoystickInterface, Serial, Violation};

use crate::generate;

const START: Instant = Instant::from_micros(0);
const DEVICE_KINDS: u8 = 7;

/// A device, and its interrupt endpoints.
fn device(kind: u8, source: &DeviceInfo) -> (Device, [u8; 2]) {
    let dualsense = |has_sound| Device::dualsense(source, Address([0; 6]), has_sound, START);
    let wheel = |interface| {
        let mut source = source.clone();
        source.haptic = true;
        Device::joystick(&source, Serial(1), interface)
    };
    match kind % DEVICE_KINDS {
        0 => (dualsense(true), [0x84, 3]),
        1 => (dualsense(false), [0x84, 3]),
        2 => (Device::xbox360(Serial(1)), [0x81, 1]),
        3 => (wheel(JoystickInterface::Evdev), [0x81, 1]),
        4 => (wheel(JoystickInterface::DirectInput), [0x81, 1]),
        5 => (Device::keyboard(Serial(1)), [0x81, 1]),
        _ => (Device::mouse(Serial(1)), [0x81, 1]),
    }
}

/// Any bytes give the same outcome however they are cut. The first two pick the device and the cut.
pub(crate) fn stream(input: &[u8]) {
    let [kind, piece_bytes, stream @ ..] = input else { return };
    let outcome = |piece_bytes: usize| {
        let mut server = Attachment::new(device(*kind, &DeviceInfo::default()).0);
        let verdict = stream.chunks(piece_bytes).try_for_each(|piece| server.receive(START, piece));
        server.tick(START + Duration::from_secs(2));
        let feedback = Vec::from_iter(std::iter::from_fn(|| server.next_feedback()));
        (verdict, server.unsent().to_vec(), feedback)
    };
    assert_eq!(outcome(usize::from(*piece_bytes) + 1), outcome(usize::MAX));
}

pub(crate) fn stream_seeds() -> Vec<Vec<u8>> {
    let seed = |kind| {
        let [read, write] = device(kind, &DeviceInfo::default()).1;
        let requests = [
            Request::get([0x80, 6, 0, 2, 0, 0], 255),
            Request::set([0x21, 9, 2, 2, 0, 0], &[2, 3, 0, 9, 9]),
            Request::Read { endpoint: read, room_bytes: 64 },
            Request::Read { endpoint: read, room_bytes: 64 },
            Request::Write { endpoint: write, data: vec![0, 8, 0, 9, 9, 0, 0, 0] },
            Request::Unlink { target: 4 },
            // A wheel creates a constant force, sets it and starts it.
            Request::set([0x21, 9, 13, 3, 0, 0], &[13, 1, 0, 0]),
            Request::Write { endpoint: write, data: [&[3, 2, 1][..], &[9; 17]].concat() },
            Request::Write { endpoint: write, data: vec![7, 2, 9, 9] },
            Request::Write { endpoint: write, data: vec![9, 2, 1, 1, 0] },
            Request::Play { endpoint: 1, data: vec![7; 32], packet_bytes: 16 },
            Request::Record { endpoint: 0x82, packets: 2, packet_bytes: 196 },
        ];
        let mut host = Host::new(System::Linux);
        [kind, 6].into_iter().chain(requests.into_iter().flat_map(|it| host.send(it).1)).collect()
    };
    (0..DEVICE_KINDS).map(seed).collect()
}

/// Well-formed transfers with any contents get replies that a real driver accepts.
pub(crate) fn session(input: &[u8]) {
    // Running out of choices only ends the session.
    play_session(&mut Unstructured::new(input)).ok();
}

fn play_session(choices: &mut Unstructured) -> Result<()> {
    let kind = choices.int_in_range(0..=DEVICE_KINDS - 1)?;
    let (device, endpoints) = device(kind, &generate::controller(choices, 0)?);
    let mut server = Attachment::new(device);
    let mut host = Host::new(*choices.choose(&[System::Linux, System::Windows])?);
    let mut now = START;
    while !choices.is_empty() {
        match choices.int_in_range(0..=9)? {
            0 => server.show(now, &generate::input(choices)?),
            1 => {
                now = now + Duration::from_millis(choices.arbitrary::<u8>()?.into());
                server.tick(now);
            }
            _ => match server.receive(now, &host.send(request(choices, endpoints, kind == 0)?).1) {
                Err(Violation::TooManyWaiting) => return Ok(()),
                verdict => verdict.expect("a well-formed transfer was refused"),
            },
        }
        host.receive(server.unsent()).expect("a driver would not accept a reply");
        server.mark_sent(usize::MAX);
        assert!(server.deadline() > now, "the server's thread would spin");
        while let Some(feedback) = server.next_feedback() {
            let is_torn = matches!(feedback, Feedback::Sound(pcm) if pcm.len() % 8 != 0);
            assert!(!is_torn, "sound ends in the middle of a frame");
        }
    }
    Ok(())
}

fn request(choices: &mut Unstructured, [read, write]: [u8; 2], has_sound: bool) -> Result<Request> {
    let data = |choices: &mut Unstructured| {
        let length = choices.int_in_range(1..=64)?;
        Ok(choices.bytes(length)?.to_vec())
    };
    // Most kinds of control request are refused at once, so those that a device knows are favoured.
    let setup = |choices: &mut Unstructured, kinds: &[u8]| {
        let [request, value_low, value_high, interface, unit] = choices.arbitrary::<[u8; 5]>()?;
        Ok([
            *choices.choose(kinds)?,
            request & 0x8f,
            value_low,
            value_high,
            interface % 4,
            unit % 8,
        ])
    };
    Ok(match choices.int_in_range(0..=if has_sound { 6 } else { 4 })? {
        0 => Request::get(
            setup(choices, &[0x80, 0x81, 0x82, 0xa1, 0xa2, 0xc1])?,
            choices.arbitrary()?,
        ),
        1 => Request::set(setup(choices, &[0x00, 0x01, 0x02, 0x21, 0x22, 0x23])?, &data(choices)?),
        2 => Request::Read { endpoint: read, room_bytes: choices.arbitrary::<u8>()?.into() },
        3 => Request::Write { endpoint: write, data: data(choices)? },
        4 => Request::Unlink { target: choices.arbitrary::<u8>()?.into() },
        5 => Request::Play {
            endpoint: 1,
            data: data(choices)?,
            packet_bytes: choices.int_in_range(1..=64)?,
        },
        _ => {
            let packets = choices.int_in_range(1..=1024)?;
            Request::Record {
                endpoint: 0x82,
                packets,
                packet_bytes: choices.int_in_range(1..=400)?,
            }
        }
    })
}

/// Only a request that names the device is answered.
pub(crate) fn import(input: &[u8]) {
    let Some(request) = input.first_chunk() else { return };
    if let Ok(reply) = padlink_usb::import::answer(request, "1-1", &Device::xbox360(Serial(1))) {
        assert_eq!((&request[8..12], reply.len()), (&b"1-1\0"[..], 320));
    }
}

pub(crate) fn import_seeds() -> Vec<Vec<u8>> {
    vec![[&b"\x01\x11\x80\x03\0\0\0\x001-1"[..], &[0; 29]].concat()]
}
