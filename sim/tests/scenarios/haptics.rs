//! A game's haptics reach a wired DualSense as sound, and any other device as rumble.

use std::time::Duration;

use padlink_link::map::MapChange;
use padlink_link::reports::SonyModel;
use padlink_link::testing::MessageKind;
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::button;
use padlink_link::wire::output::Effect;
use padlink_sim::NatKind::Random;
use padlink_sim::{Conditions, Generation, TraceEvent, World, gamepad, millis, seconds};

use crate::fixture::{BAD_WIFI, Fixture, STRENGTH, assert_millis, untimed};

type Frame = [i16; 4];

const FRAMES_PER_MS: usize = 48;
const SILENCE: Frame = [0; 4];
/// The left actuator at half of the loudest sine wave's RMS, and the rumble that stands in for it.
const HUM: Frame = [0, 0, 11_585, 0];
const HUM_LEVEL: u16 = 128 * 257;

fn dualsense() -> DeviceInfo {
    let mut info = gamepad("pad");
    info.vendor_id = 0x054c;
    info.product_id = 0x0ce6;
    info
}

fn steady(frame: Frame, length_ms: usize) -> Vec<Frame> {
    vec![frame; length_ms * FRAMES_PER_MS]
}

/// Up to 680 ms of sound, in which the first channel counts the frames from 1.
fn counting(length_ms: usize) -> Vec<Frame> {
    let frame = |number: i16| [number, -number, 20_000 - number, number ^ 0x5555];
    (1..).take(length_ms * FRAMES_PER_MS).map(frame).collect()
}

impl Fixture {
    /// Swaps the den's pad for `device`, which plays haptics if it `has_sound_device`.
    fn with_device(mut self, device: DeviceInfo, has_sound_device: bool) -> Self {
        self.world.unplug(self.pad);
        let plug = if has_sound_device { World::plug_with_haptics } else { World::plug_device };
        self.pad = plug(&mut self.world, self.den, device);
        self.world.run_for(seconds(5));
        self
    }

    fn with_wired_dualsense() -> Self {
        Self::mixed([None, None]).with_device(dualsense(), true)
    }

    /// Has the office's game play `sound` in real time, `step_ms` at once.
    fn play_in_steps(&mut self, sound: &[Frame], step_ms: usize) {
        for step in sound.chunks(step_ms * FRAMES_PER_MS) {
            self.world.play_haptics(self.office, 1, &bytes_of(step));
            self.world.run_for(millis(step_ms as u64));
        }
    }

    fn play(&mut self, sound: &[Frame]) {
        self.play_in_steps(sound, 1);
    }

    /// Plays `sound`, and returns all that the pad's sound device plays until well after it.
    fn play_and_feel(&mut self, sound: &[Frame]) -> Vec<Frame> {
        let before = self.felt().len();
        self.play(sound);
        self.world.run_for(millis(200));
        self.felt().split_off(before)
    }

    /// Each block that the pad's sound device has been given, and when.
    fn blocks(&self) -> Vec<(Duration, Vec<u8>)> {
        self.world.trace().select(self.den, |event| match event {
            TraceEvent::Haptics { pcm, .. } => Some(pcm.clone()),
            _ => None,
        })
    }

    fn felt(&self) -> Vec<Frame> {
        let pcm = untimed(self.blocks()).concat();
        let samples: Vec<_> = pcm.as_chunks().0.iter().copied().map(i16::from_le_bytes).collect();
        samples.as_chunks().0.to_vec()
    }

    /// Each change of the left motor, whichever kind of effect made it.
    fn left_motor(&self) -> Vec<(Duration, u16)> {
        let level = |(at, effect)| match effect {
            Effect::Vibration(vibration) => Some((at, vibration.left)),
            Effect::SonyEffect(body) => Some((at, SonyModel::motor_levels(&body)?[0])),
            _ => None,
        };
        let levels = self.world.effects(self.pad).into_iter().filter_map(level);
        let mut changes: Vec<_> = levels.skip_while(|&(_, level)| level == 0).collect();
        changes.dedup_by_key(|&mut (_, level)| level);
        changes
    }

    fn left_levels(&self) -> Vec<u16> {
        untimed(self.left_motor())
    }

    /// The length of each datagram that the office sends during `play`.
    fn lengths_sent(&mut self, play: impl FnOnce(&mut Self)) -> Vec<usize> {
        let before = self.sent(self.office).len();
        play(self);
        self.sent(self.office)[before..].iter().map(|it| it.bytes.len()).collect()
    }

    fn set_rumble_strength(&mut self, percent: &str) {
        let mut change = MapChange::default();
        change.rumble = percent.parse().ok();
        self.edit_peer(self.office, self.den, |peer| peer.maps.change(None, &change));
    }
}

fn bytes_of(sound: &[Frame]) -> Vec<u8> {
    sound.as_flattened().iter().flat_map(|sample| sample.to_le_bytes()).collect()
}

#[test]
fn all_four_channels_arrive_exactly_however_the_game_hands_them_over() {
    let sound = [counting(100), steady(SILENCE, 20), steady(HUM, 50), counting(2)].concat();
    for step_ms in [1, 5, 10, 172] {
        let mut fixture = Fixture::with_wired_dualsense();
        fixture.play_in_steps(&sound, step_ms);
        fixture.world.run_for(millis(20));
        assert!(fixture.felt() == sound, "in steps of {step_ms} ms");
        assert_eq!(fixture.left_levels(), [0; 0]);
    }
}

#[test]
fn a_sound_is_on_its_way_within_three_milliseconds() {
    let mut fixture = Fixture::with_wired_dualsense();
    let start = fixture.world.now();
    fixture.play(&counting(10));
    assert_millis(fixture.blocks()[0].0 - start, 3..=3);
}

#[test]
fn datagrams_fit_a_packet_and_a_silent_pair_or_game_costs_nothing() {
    let mut fixture = Fixture::with_wired_dualsense();
    fixture.world.run_for(seconds(30));
    let longest = |lengths: Vec<usize>| lengths.into_iter().max();
    assert_eq!(longest(fixture.lengths_sent(|it| it.play(&counting(30)))), Some(1193));
    assert_eq!(longest(fixture.lengths_sent(|it| it.play(&steady(HUM, 30)))), Some(617));
    fixture.play(&steady(SILENCE, 50));

    let while_silent = fixture.lengths_sent(|it| it.play(&steady(SILENCE, 6000)));
    let with_no_game = fixture.lengths_sent(|it| it.world.run_for(seconds(6)));
    assert_eq!(while_silent, with_no_game);
}

#[test]
fn blocks_that_are_shuffled_and_doubled_are_played_as_they_were_made() {
    for seed in 0..4 {
        let mut fixture = Fixture::linked(seed).with_device(dualsense(), true);
        let shuffled = Conditions { jitter: millis(8), duplication: 0.3, ..Conditions::WIRED };
        fixture.world.set_conditions(shuffled);
        assert!(fixture.play_and_feel(&counting(600)) == counting(600), "seed {seed}");
    }
}

#[test]
fn a_lost_block_is_replaced_by_silence_and_the_rest_keeps_its_time() {
    let mut fixture = Fixture::with_wired_dualsense();
    let mut sound = counting(60);
    let lost = 30 * FRAMES_PER_MS..36 * FRAMES_PER_MS;
    fixture.play(&sound[..lost.start]);
    fixture.world.cut(fixture.office, fixture.den);
    fixture.play(&sound[lost.clone()]);
    fixture.world.heal();
    fixture.play_and_feel(&sound[lost.end..]);
    sound[lost].fill(SILENCE);
    assert!(fixture.felt() == sound);
}

#[test]
fn a_bad_network_costs_some_blocks_and_never_alters_or_reorders_the_rest() {
    for seed in 0..4 {
        let mut fixture = Fixture::linked(seed).with_device(dualsense(), true);
        fixture.world.set_conditions(BAD_WIFI);
        let sound = counting(600);
        let mut felt = fixture.play_and_feel(&sound);
        felt.retain(|&frame| frame != SILENCE);
        assert!(felt.is_sorted_by(|earlier, later| earlier[0] < later[0]));
        assert!(felt.iter().all(|frame| *frame == sound[frame[0].unsigned_abs() as usize - 1]));
        assert!(felt.len() > sound.len() * 6 / 10, "{} frames of {}", felt.len(), sound.len());
    }
}

#[test]
fn presses_take_no_longer_while_haptics_play() {
    let mut fixture = Fixture::with_wired_dualsense();
    for (step, is_held) in counting(200).chunks(480).zip([true, false].into_iter().cycle()) {
        fixture.world.play_haptics(fixture.office, 1, &bytes_of(step));
        fixture.world.set_input(fixture.pad, |state| state.buttons.set(button::SOUTH, is_held));
        fixture.wait_for_state(millis(1));
        fixture.world.run_for(millis(9));
    }
    assert!(fixture.felt().len() > 190 * FRAMES_PER_MS);
}

#[test]
fn any_other_pad_owner_or_path_gets_rumble_that_ends_with_the_sound() {
    let padforge = || Fixture::mixed([Some(Generation::V5_2), None]);
    // Rumble for PadForge's DualSense is in the older mode, which is twice as strong.
    for (mut fixture, level, delay_ms) in [
        (Fixture::linked(1), HUM_LEVEL, 1),
        (Fixture::linked(1).with_device(dualsense(), false), HUM_LEVEL, 1),
        (padforge(), HUM_LEVEL, 1),
        (padforge().with_device(dualsense(), true), HUM_LEVEL / 2, 1),
        (Fixture::linked_on_internet([Random; 2]).with_device(dualsense(), true), HUM_LEVEL, 50),
    ] {
        let start = fixture.world.now() + millis(delay_ms);
        let felt = fixture.play_and_feel(&[steady(HUM, 200), steady(SILENCE, 200)].concat());
        assert_eq!(fixture.left_motor(), [(start + millis(19), level), (start + millis(219), 0)]);
        assert_eq!(felt, [] as [Frame; 0]);
    }
}

#[test]
fn a_padforge_is_sent_no_extension() {
    let mut fixture = Fixture::mixed([Some(Generation::V5_2), None]).with_device(dualsense(), true);
    fixture.play(&counting(100));
    let arrivals = |wanted| {
        fixture.count(
            fixture.den,
            |it| matches!(it, TraceEvent::Arrived { kind, .. } if *kind == wanted),
        )
    };
    assert_eq!(arrivals(MessageKind::EXTENSION), 0);
    assert!(arrivals(MessageKind::OUTPUT) > 0);
}

#[test]
fn the_rumble_ends_when_the_game_stops_in_the_middle_of_a_sound() {
    let mut fixture = Fixture::linked(1);
    fixture.play(&steady(HUM, 50));
    let stopped = fixture.world.now();
    fixture.world.run_for(seconds(30));
    assert_eq!(fixture.left_levels(), [HUM_LEVEL, 0]);
    assert_millis(fixture.left_motor()[1].0 - stopped, 60..=60);
}

#[test]
fn the_stronger_of_rumble_and_haptics_is_felt_and_neither_ends_the_other() {
    let mut fixture = Fixture::linked(1);
    fixture.rumble_at((fixture.office, 1), 1000, None);
    fixture.play(&steady(HUM, 100));
    fixture.rumble_at((fixture.office, 1), STRENGTH, Some(millis(50)));
    fixture.play(&steady(HUM, 100));
    fixture.rumble_at((fixture.office, 1), 1000, None);
    fixture.play(&steady(SILENCE, 100));
    assert_eq!(fixture.left_levels(), [1000, HUM_LEVEL, STRENGTH, HUM_LEVEL, 1000]);
}

#[test]
fn a_game_s_own_reports_neither_cut_the_rumble_short_nor_leave_it_running() {
    let mut fixture = Fixture::linked(1).with_device(dualsense(), false);
    let report =
        |motors, red| Effect::SonyEffect(SonyModel::DualSense.output(motors, Some([red; 3])));
    fixture.play(&steady(HUM, 40));
    fixture.world.set_effect(fixture.office, 1, &report(Some([0, 0]), 1));
    fixture.play(&steady(HUM, 40));
    assert_eq!(fixture.left_levels(), [HUM_LEVEL]);
    for red in 2..100 {
        fixture.world.set_effect(fixture.office, 1, &report(None, red));
        fixture.world.run_for(millis(1));
    }
    assert_eq!(fixture.left_levels(), [HUM_LEVEL, 0]);
}

#[test]
fn a_wheel_feels_the_loudest_haptics_at_a_quarter_of_its_torque_at_most() {
    let mut wheel = gamepad("pad");
    wheel.vendor_id = 0x046d;
    wheel.product_id = 0xc24f;
    wheel.device_type = device_type::DRIVING;
    wheel.haptic = true;
    let mut fixture = Fixture::linked(1).with_device(wheel, false);
    fixture.play_and_feel(&steady([i16::MIN; 4], 200));
    let torques = untimed(fixture.world.trace().select(fixture.den, |event| match event {
        TraceEvent::Torque { level, .. } => Some(*level),
        _ => None,
    }));
    assert!((7000..=8192).contains(torques.iter().max().unwrap()), "{torques:?}");
    assert_eq!(fixture.world.pad_outputs(fixture.pad).torque(), 0);
}

#[test]
fn a_dualsense_is_taken_out_of_rumble_mode_once_its_motors_are_still() {
    let mut fixture = Fixture::with_wired_dualsense();
    let no_flags = Effect::SonyEffect(vec![0; 47]);
    let releases = |it: &Fixture| {
        it.world.effects(it.pad).iter().filter(|(_, effect)| *effect == no_flags).count()
    };
    fixture.play(&steady(HUM, 50));
    assert_eq!(releases(&fixture), 1);
    fixture.start_rumble(Some(millis(100)));
    fixture.play(&steady(HUM, 90));
    assert_eq!(releases(&fixture), 1);
    fixture.play(&steady(HUM, 500));
    assert_eq!(releases(&fixture), 2);
    assert_eq!(untimed(fixture.world.effects(fixture.pad)).last(), Some(&no_flags));
}

#[test]
fn a_sound_device_that_fails_gives_way_to_rumble_until_it_works_again() {
    let mut fixture = Fixture::with_wired_dualsense();
    fixture.play(&steady(HUM, 100));
    fixture.world.set_plays_haptics(fixture.pad, false);
    fixture.play(&steady(HUM, 20));
    assert_eq!(fixture.left_levels(), [HUM_LEVEL]);

    fixture.world.set_plays_haptics(fixture.pad, true);
    fixture.play(&[steady(SILENCE, 40), steady(HUM, 2100)].concat());
    assert_eq!(fixture.left_levels(), [HUM_LEVEL, 0, HUM_LEVEL, 0]);
    assert!(fixture.play_and_feel(&counting(30)).ends_with(&counting(30)));
}

#[test]
fn a_map_weakens_the_actuators_and_their_rumble_but_not_the_speaker() {
    let mut fixture = Fixture::with_wired_dualsense();
    for (percent, expected) in [("50", [100, -100, 500, -500]), ("0", [100, -100, 0, 0])] {
        fixture.set_rumble_strength(percent);
        assert!(fixture.play_and_feel(&steady([100, -100, 1000, -1000], 9)) == steady(expected, 9));
    }
    let mut fixture = Fixture::linked(1);
    fixture.set_rumble_strength("50");
    fixture.play(&steady(HUM, 30));
    assert_eq!(fixture.left_levels(), [HUM_LEVEL / 2]);
}

#[test]
fn a_muted_pad_still_feels_them_and_a_kicked_one_only_once_it_is_let_back() {
    let mut fixture = Fixture::with_wired_dualsense();
    let office = fixture.world.node(fixture.office);
    let den = fixture.world.fingerprint(fixture.den);
    office.set_muted(den, None, true).unwrap();
    assert!(fixture.play_and_feel(&counting(30)) == counting(30));

    let old_pad = fixture.world.feedback(fixture.office, 1);
    office.set_kicked(den, true).unwrap();
    old_pad.haptics(&bytes_of(&counting(30)));
    fixture.world.run_for(seconds(1));
    assert!(fixture.felt() == counting(30));

    office.set_kicked(den, false).unwrap();
    fixture.world.run_for(seconds(3));
    assert!(fixture.play_and_feel(&counting(30)) == counting(30));
}

#[test]
fn haptics_hold_the_lease_and_wait_for_it_as_rumble_does() {
    let mut fixture = Fixture::with_wired_dualsense();
    let attic = fixture.add_peer_of(fixture.den, "attic");
    fixture.world.run_for(seconds(1));
    fixture.play(&counting(30));
    fixture.rumble_at((attic, 1), STRENGTH, Some(seconds(4)));
    fixture.world.run_for(millis(2900));
    assert_eq!(fixture.left_levels(), [0; 0]);
    fixture.world.run_for(millis(200));
    assert_eq!(fixture.left_levels().len(), 1);

    assert_eq!(fixture.play_and_feel(&counting(30)), [] as [Frame; 0]);
    fixture.world.run_for(seconds(4));
    assert!(fixture.play_and_feel(&counting(30)).ends_with(&counting(30)));
}

#[test]
fn nothing_plays_on_after_the_consumer_and_its_next_run_is_felt_again() {
    for leave in [World::stop, World::kill, World::cut_power] {
        for has_sound_device in [true, false] {
            let mut fixture = Fixture::linked(1).with_device(dualsense(), has_sound_device);
            fixture.play(&steady(HUM, 99));
            leave(&mut fixture.world, fixture.office);
            fixture.world.run_for(millis(500));
            let (sound, rumble) = match has_sound_device {
                true => (steady(HUM, 99), vec![]),
                false => (vec![], vec![HUM_LEVEL, 0]),
            };
            assert!(fixture.felt() == sound);
            assert_eq!(fixture.left_levels(), rumble);

            fixture.world.start(fixture.office);
            fixture.world.run_for(seconds(10));
            assert!(fixture.play_and_feel(&steady(HUM, 99)) == sound);
        }
    }
}
