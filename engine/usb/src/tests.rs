//! The server and its two gamepads, as a host sees them.

use std::time::Duration;

use padlink_core::Instant;
use padlink_link::ports::Player;
use padlink_link::reports::dualsense::Address;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::{InputState, button};
use padlink_link::wire::output::{Effect, Vibration};

use crate::testing::{CANCELLED, Host, Reply, Request, STALLED, System};
use crate::{Attachment, Device, Feedback, Serial, Violation, import};

/// A host with a device attached.
pub(crate) struct Bench {
    pub(crate) attachment: Attachment,
    pub(crate) now: Instant,
    host: Host,
}

impl Bench {
    pub(crate) fn new(device: Device) -> Self {
        let host = Host::new(System::Windows);
        Self { attachment: Attachment::new(device), now: Instant::from_micros(0), host }
    }

    /// Sends a request, and returns its number.
    pub(crate) fn send(&mut self, request: Request) -> u32 {
        let (sequence, bytes) = self.host.send(request);
        self.attachment.receive(self.now, &bytes).unwrap();
        sequence
    }

    pub(crate) fn replies(&mut self) -> Vec<Reply> {
        let replies = self.host.receive(self.attachment.unsent()).unwrap();
        self.attachment.mark_sent(usize::MAX);
        replies
    }

    /// The data of a request that is answered at once, or `None` if it stalls.
    pub(crate) fn ask(&mut self, request: Request) -> Option<Vec<u8>> {
        self.send(request);
        let [reply] = self.replies().try_into().unwrap();
        (reply.status != STALLED).then_some(reply.data)
    }

    pub(crate) fn feedback(&mut self) -> Vec<Feedback> {
        std::iter::from_fn(|| self.attachment.next_feedback()).collect()
    }

    pub(crate) fn wait_ms(&mut self, ms: u64) {
        self.now = self.now + Duration::from_millis(ms);
        self.attachment.tick(self.now);
    }

    fn descriptor(&mut self, descriptor_type: u8, index: u8) -> Option<String> {
        self.ask(Request::get([0x80, 6, index, descriptor_type, 0, 0], 1024)).map(hex::encode)
    }

    fn hold(&mut self, buttons: &[usize]) {
        let mut state = InputState::default();
        state.buttons = buttons.iter().copied().collect();
        self.attachment.show(self.now, &state);
    }
}

fn xbox() -> Bench {
    Bench::new(Device::xbox360(Serial(1)))
}

fn dualsense(has_sound: bool) -> Bench {
    let address = Address::of_virtual_pad(Player::from_number(2).unwrap(), 0);
    Bench::new(Device::dualsense(
        &DeviceInfo::default(),
        address,
        has_sound,
        Instant::from_micros(0),
    ))
}

fn read(endpoint: u8) -> Request {
    Request::Read { endpoint, room_bytes: 64 }
}

fn play(data: Vec<u8>) -> Request {
    Request::Play { endpoint: 1, data, packet_bytes: 384 }
}

#[test]
fn the_xbox_pad_has_a_retail_pad_s_descriptors() {
    let mut pad = xbox();
    assert_eq!(pad.descriptor(1, 0).unwrap(), "12010002ffffff085e048e02140101020301");
    let configuration = "09029900040100a0fa\
        0904000002ff5d0100 1121000101258114000000001301080000 07058103200004 07050103200008\
        0904010004ff5d0300 1b2100010101824001022016830000000000001603000000000000\
        07058203200002 07050203200004 07058303200040 07050303200010\
        0904020001ff5d0200 092100010122840700 07058403200010\
        0904030000fffd1304 064100010103";
    assert_eq!(pad.descriptor(2, 0).unwrap(), configuration.replace(' ', ""));
    assert_eq!(pad.descriptor(3, 3).unwrap(), "14035000410044004c0049004e004b0030003100");
    assert_eq!([pad.descriptor(6, 0), pad.descriptor(3, 0xee)], [None, None]);
    let capabilities = pad.ask(Request::get([0xc1, 1, 0, 1, 0, 0], 20)).unwrap();
    assert_eq!(hex::encode(capabilities), "0014fff7ffffc0ffc0ffc0ffc0ff000000000000");
}

#[test]
fn the_dualsense_has_a_retail_pad_s_descriptors_but_for_its_configuration_s_name() {
    let mut pad = dualsense(true);
    assert_eq!(pad.descriptor(3, 4).unwrap(), "10035000410044004c0049004e004b00");
    assert_eq!(pad.descriptor(1, 0).unwrap(), "12010002000000404c05e60c000101020001");
    let configuration = "0902e300040104c0fa\
        090400000001010000 0a240100014900020102 0c2402010101060433000000 0c2406020101030000000000\
        092403030103040200 0c2402040204030203000000 092406050401030000 092403060101010500\
        090401000001020000 090401010101020000 07240101010100 0b2402010402100180bb00\
        090501098801040000 07250100000000\
        090402000001020000 090402010101020000 07240106010100 0b2402010202100180bb00\
        09058205c400040000 07250100000000\
        090403000203000000 092111010001221101 07058403400006 07050303400006";
    assert_eq!(pad.descriptor(2, 0).unwrap(), configuration.replace(' ', ""));
    assert_eq!(pad.ask(Request::get([0x81, 6, 0, 0x22, 3, 0], 4096)).unwrap().len(), 273);
    let pairing = pad.ask(Request::get([0xa1, 1, 9, 3, 3, 0], 7)).unwrap();
    assert_eq!(pairing, [9, 2, 0, 0, 0x6c, 0x70, 0x72]);
}

#[test]
fn without_sound_a_dualsense_has_one_interface() {
    let configuration =
        "09022900010104c0fa 090400000203000000 092111010001221101 07058403400006 07050303400006";
    assert_eq!(dualsense(false).descriptor(2, 0).unwrap(), configuration.replace(' ', ""));
}

#[test]
fn only_settings_that_exist_can_be_chosen() {
    let mut pad = dualsense(true);
    assert!(!pad.attachment.is_configured());
    assert_eq!(pad.ask(Request::set([0, 9, 2, 0, 0, 0], &[])), None);
    pad.ask(Request::set([0, 9, 1, 0, 0, 0], &[])).unwrap();
    assert!(pad.attachment.is_configured());
    pad.ask(Request::set([1, 11, 1, 0, 2, 0], &[])).unwrap();
    assert_eq!(pad.ask(Request::set([1, 11, 1, 0, 3, 0], &[])), None);
    assert_eq!(pad.ask(Request::get([0x81, 10, 0, 0, 2, 0], 1)), Some(vec![1]));
}

#[test]
fn a_read_waits_for_a_change_and_a_tap_between_reads_is_kept() {
    let mut pad = xbox();
    assert_eq!(pad.ask(read(0x81)).unwrap()[..4], [0, 20, 0, 0]);
    pad.send(read(0x81));
    pad.hold(&[]);
    pad.wait_ms(100);
    assert_eq!((pad.replies(), pad.attachment.deadline()), (vec![], Instant::NEVER));

    pad.hold(&[button::SOUTH]);
    pad.hold(&[button::EAST]);
    pad.hold(&[]);
    assert_eq!(pad.replies()[0].data[3], 0x10);
    assert_eq!([0, 1].map(|_| pad.ask(read(0x81)).unwrap()[3]), [0x20, 0]);
}

#[test]
fn what_was_pressed_while_nobody_read_is_not_replayed() {
    let mut pad = xbox();
    pad.ask(read(0x81));
    pad.hold(&[button::SOUTH]);
    pad.hold(&[button::EAST]);
    pad.wait_ms(251);
    assert_eq!(pad.ask(read(0x81)).unwrap()[3], 0x20);
}

#[test]
fn showing_a_state_allocates_nothing() {
    for (mut pad, endpoint) in [(xbox(), 0x81), (dualsense(true), 0x84)] {
        pad.ask(read(endpoint));
        pad.send(read(endpoint));
        assert_eq!(allocation_counter::measure(|| pad.hold(&[button::SOUTH])).count_total, 0);
        assert_eq!(pad.replies().len(), 1);
    }
}

#[test]
fn a_dualsense_at_rest_reports_every_8_ms_while_it_is_read() {
    let mut pad = dualsense(false);
    assert_eq!(pad.attachment.deadline(), Instant::NEVER);
    assert_eq!(pad.ask(read(0x84)).unwrap().len(), 64);
    pad.send(read(0x84));
    assert_eq!(pad.attachment.deadline(), Instant::from_micros(8000));
    pad.wait_ms(8);
    assert_eq!(pad.replies().len(), 1);
}

#[test]
fn a_dualsense_s_touchpad_is_silent_unless_it_is_allowed() {
    let mut pad = dualsense(false);
    let clicks = [false, true].map(|allowed| {
        pad.attachment.allow_touch(allowed);
        pad.hold(&[button::TOUCHPAD]);
        pad.ask(read(0x84)).unwrap()[10]
    });
    assert_eq!(clicks, [0, 2]);

    pad.hold(&[button::TOUCHPAD]);
    pad.attachment.allow_touch(false);
    pad.wait_ms(8);
    assert_eq!(pad.ask(read(0x84)).unwrap()[10], 0);
}

#[test]
fn the_xbox_pad_s_rumble_and_light_come_back() {
    let mut pad = xbox();
    for data in [&[0, 8, 0, 0xff, 1, 0, 0, 0][..], &[1, 3, 7], &[1, 3, 10], &[0, 8], &[]] {
        pad.ask(Request::Write { endpoint: 1, data: data.into() }).unwrap();
    }
    pad.ask(Request::Write { endpoint: 2, data: vec![0, 8, 0, 9, 9, 0, 0, 0] }).unwrap();
    let rumble = Effect::Vibration(Vibration::rumble(65535, 257));
    assert_eq!(pad.feedback(), [Feedback::Effect(rumble), Feedback::RingLight(1)]);
}

#[test]
fn a_dualsense_s_output_comes_back_by_either_way_and_its_features_do_not() {
    let mut pad = dualsense(true);
    let report = [&[2][..], &[7; 47]].concat();
    pad.ask(Request::Write { endpoint: 3, data: report.clone() }).unwrap();
    pad.ask(Request::set([0x21, 9, 2, 2, 3, 0], &report)).unwrap();
    pad.ask(Request::set([0x21, 9, 2, 3, 3, 0], &report)).unwrap();
    assert_eq!(pad.feedback(), vec![Feedback::Effect(Effect::SonyEffect(vec![7; 47])); 2]);
}

#[test]
fn sound_is_passed_on_at_once_and_answered_on_the_beat() {
    let mut pad = dualsense(true);
    let sound = Vec::from_iter((0..=255).cycle().take(5 * 384));
    pad.send(play(sound.clone()));
    assert_eq!(pad.feedback(), [Feedback::Sound(sound.clone())]);

    let mut due_ms = Vec::new();
    for late_ms in [7, 5, 40] {
        due_ms.push(pad.attachment.deadline().as_micros() / 1000);
        pad.wait_ms(late_ms);
        assert_eq!(pad.replies().len(), 1);
        pad.send(play(sound.clone()));
    }
    due_ms.push(pad.attachment.deadline().as_micros() / 1000);
    assert_eq!(due_ms, [5, 10, 15, 57]);
}

#[test]
fn the_volume_turns_down_the_speaker_and_not_the_actuators() {
    let mut pad = dualsense(true);
    let frame = |samples: [i16; 4]| samples.map(i16::to_le_bytes).concat();
    pad.ask(Request::set([0x21, 1, 0, 2, 0, 2], &(-20_i16 * 256).to_le_bytes())).unwrap();
    pad.send(play(frame([10_005, -10_005, 3, 4])));
    pad.ask(Request::set([0x21, 1, 0, 1, 0, 2], &[1])).unwrap();
    pad.send(play(frame([10_005, -10_005, 3, 4])));
    let played = [[1000, -1000, 3, 4], [0, 0, 3, 4]].map(|it| Feedback::Sound(frame(it)));
    assert_eq!(pad.feedback(), played);
    assert_eq!(pad.ask(Request::get([0xa1, 0x82, 0, 2, 0, 2], 2)), Some(vec![0x00, 0x9c]));
}

#[test]
fn the_microphone_is_silent_at_48_khz() {
    let mut pad = dualsense(true);
    pad.send(Request::Record { endpoint: 0x82, packets: 3, packet_bytes: 196 });
    pad.wait_ms(3);
    assert_eq!(pad.replies()[0].data, [0; 3 * 192]);
}

#[test]
fn an_unlink_is_answered_at_once_and_its_transfer_never() {
    for (mut pad, request) in [(xbox(), read(0x83)), (dualsense(true), play(vec![0; 384]))] {
        let target = pad.send(request);
        for expected in [CANCELLED, 0] {
            pad.send(Request::Unlink { target });
            assert_eq!(pad.replies()[0].status, expected);
        }
        pad.wait_ms(10);
        assert_eq!(pad.replies(), []);
    }
}

#[test]
fn each_malformed_transfer_is_named() {
    let refusal = |request: Request, offset: usize, value: u32| {
        let (_, mut bytes) = Host::new(System::Linux).send(request);
        bytes[offset..][..4].copy_from_slice(&value.to_be_bytes());
        dualsense(true).attachment.receive(Instant::from_micros(0), &bytes).unwrap_err().to_string()
    };
    let sound = || play(vec![0; 768]);
    let refusals = [
        (refusal(read(0x84), 0, 7), "unknown command"),
        (refusal(read(0x84), 12, 2), "no such direction or endpoint"),
        (refusal(read(0x84), 16, 5), "endpoint 0x85, which the device does not have"),
        (refusal(sound(), 24, u32::MAX), "4294967295 bytes, where the most is 524288"),
        (refusal(sound(), 32, 1025), "1025 packets, where 1 to 1024"),
        (refusal(sound(), 32, 0), "0 packets"),
        (refusal(sound(), 48 + 768 + 16, 383), "overlaps another"),
        (refusal(sound(), 48 + 768 + 20, u32::MAX), "outside its transfer"),
    ];
    for (refusal, cause) in refusals {
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_host_that_floods_or_never_reads_is_cut_off() {
    let flood = |request: Request| {
        let Bench { mut attachment, now, mut host } = xbox();
        let mut sent = (1..).map(|count| (count, host.send(request.clone()).1));
        sent.find_map(|(count, bytes)| Some((count, attachment.receive(now, &bytes).err()?)))
            .unwrap()
    };
    assert_eq!(flood(read(0x82)), (257, Violation::TooManyWaiting));
    assert_eq!(flood(Request::get([0x80, 6, 0, 2, 0, 0], 255)).1, Violation::NotReading);
}

#[test]
fn an_import_is_answered_only_for_the_bus_id_that_was_given_out() {
    let device = Device::xbox360(Serial(1));
    let mut request = [0xaa; import::REQUEST_BYTES];
    request[..12].copy_from_slice(b"\x01\x11\x80\x03\0\0\0\x001-7\0");
    let reply = import::answer(&request, "1-7", &device).unwrap();
    assert_eq!((reply.len(), &reply[264..268]), (320, &b"1-7\0"[..]));
    assert_eq!(hex::encode(&reply[..8]), "0111000300000000");
    assert_eq!(hex::encode(&reply[296..]), "000000010000000100000002045e028e0114ffffff010104");

    assert_eq!(import::answer(&request, "1-77", &device), Err(Violation::UnknownBusId));
    request[3] = 5;
    assert!(
        import::answer(&request, "1-7", &device)
            .unwrap_err()
            .to_string()
            .contains("only an import")
    );
}

#[test]
fn what_is_held_is_reported_again_once_linux_has_stopped_ignoring_reports() {
    let left_shift = 0xa0;
    for (device, held) in [(Device::keyboard(Serial(0)), left_shift), (Device::mouse(Serial(0)), 0)]
    {
        let mut bench = Bench::new(device);
        bench.hold(&[held]);
        let ignored = bench.ask(read(0x81)).unwrap();
        bench.send(read(0x81));
        assert_eq!(bench.attachment.deadline(), Instant::from_micros(100_000));
        bench.wait_ms(100);
        assert_eq!(bench.replies()[0].data, ignored);
    }
}
