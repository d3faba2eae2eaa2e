//! Force feedback as a host drives it. Reports are made from the descriptor and the usages of the
//! PID specification, so these also check the descriptor against the decoder.

use std::time::Duration;

use padlink_link::ports::RumbleCommand::{AutoCenter, Erase, Gain, Play, UploadForce};
use padlink_link::ports::{Condition, Envelope, Force, Shape, Waveform};
use padlink_link::wire::output::ConditionAxis;

use super::*;
use crate::report_descriptor::parsed::{Parsed, Usage};
use crate::report_descriptor::{Collection, ReportDescriptor};

const SET_EFFECT: Usage = 0xf_0021;
const BLOCK: Usage = 0xf_0022;
const CONSTANT: Usage = 0xf_0026;
const DURATION: Usage = 0xf_0050;
const GAIN: Usage = 0xf_0052;
const DIRECTION_ENABLE: Usage = 0xf_0056;
const SET_CONSTANT: Usage = 0xf_0073;
const MAGNITUDE: Usage = 0xf_0070;
const START: Usage = 0xf_0079;
const SOLO: Usage = 0xf_007a;
const STOP: Usage = 0xf_007b;
const FREE: Usage = 0xf_0090;
const PLAYING: Usage = 0xf_0094;
const ENABLE: Usage = 0xf_0097;
const DISABLE: Usage = 0xf_0098;
const STOP_ALL: Usage = 0xf_0099;
const RESET: Usage = 0xf_009a;
const PAUSE: Usage = 0xf_009b;
const CONTINUE: Usage = 0xf_009c;
const ANGLE: Usage = 0xa_0001;

const FULL: i64 = 32767;
const ENDLESS: i64 = 0xffff;

struct Driver {
    pid: Pid,
    parsed: Parsed,
}

impl Driver {
    fn new() -> Self {
        let mut descriptor = ReportDescriptor::new();
        describe(descriptor.open(Collection::Application, 1, 4));
        descriptor.close();
        Self { pid: Pid::default(), parsed: Parsed::new(&descriptor.finish()) }
    }

    /// The commands that a report causes, or `None` if it is refused.
    fn send_bytes(&mut self, kind: ReportKind, report: &[u8]) -> Option<Vec<RumbleCommand>> {
        let mut feedback = Feedbacks::new();
        let is_taken = self.pid.set_report(kind, report, &mut feedback);
        assert!(is_taken || feedback.is_empty());
        let command = |feedback| match feedback {
            Feedback::Command(command) => command,
            other => panic!("{other:?}"),
        };
        is_taken.then(|| feedback.into_iter().map(command).collect())
    }

    fn send(&mut self, report: Usage, values: &[(Usage, i64)]) -> Vec<RumbleCommand> {
        let report = self.parsed.report_named(report);
        self.send_bytes(report.0, &self.parsed.write(report, values)).unwrap()
    }

    fn get(&self, report: Usage) -> Vec<(Usage, i64)> {
        let (kind, id) = self.parsed.report_named(report);
        self.parsed.read(kind, &self.pid.get_report(kind, id).unwrap())
    }

    /// Creates an effect at full gain that comes from the east, and returns its block.
    fn create(&mut self, effect_type: Usage) -> i64 {
        self.send(0xf_00ab, &[(effect_type, 1)]);
        let block = self.get(0xf_0089)[0].1;
        self.set_effect(block, &[(DURATION, ENDLESS), (GAIN, FULL), (ANGLE, 8192)]);
        block
    }

    /// It always names the constant type, as older Linux may for any effect.
    fn set_effect(&mut self, block: i64, values: &[(Usage, i64)]) -> Vec<RumbleCommand> {
        self.send(SET_EFFECT, &[&[(BLOCK, block), (CONSTANT, 1)], values].concat())
    }

    fn operate(&mut self, block: i64, operation: Usage, loops: i64) -> Vec<RumbleCommand> {
        self.send(0xf_0077, &[(BLOCK, block), (operation, 1), (0xf_007c, loops)])
    }

    fn control(&mut self, control: Usage) -> Vec<RumbleCommand> {
        self.send(0xf_0096, &[(control, 1)])
    }

    /// The block of each state report at that time, and whether it is playing.
    fn news(&mut self, at_ms: u64) -> Vec<[i64; 2]> {
        self.pid.advance(Instant::from_micros(at_ms * 1000));
        let next = || {
            let mut report = Vec::new();
            self.pid.next_state_report(&mut report).then_some(())?;
            let state = self.parsed.read(ReportKind::Input, &report);
            Some([BLOCK, PLAYING].map(|usage| state.iter().find(|it| it.0 == usage).unwrap().1))
        };
        std::iter::from_fn(next).collect()
    }
}

fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

#[track_caller]
fn force(commands: &[RumbleCommand]) -> Force {
    match commands {
        [UploadForce { force, .. }] => *force,
        other => panic!("{other:?}"),
    }
}

fn from_the_east(shape: Shape) -> Force {
    Force::Directional { shape, direction: 0x4000, envelope: Envelope::default() }
}

#[test]
fn a_constant_force_keeps_its_sign_times_and_envelope_and_takes_its_gain() {
    let mut driver = Driver::new();
    let block = driver.create(CONSTANT);
    let pushed = driver.send(SET_CONSTANT, &[(BLOCK, block), (MAGNITUDE, -32768)]);
    assert_eq!(force(&pushed), from_the_east(Shape::Constant { level: -32767 }));
    assert_eq!(driver.send(SET_CONSTANT, &[(BLOCK, block), (MAGNITUDE, -FULL)]), []);

    let envelope = [(0xf_005b, 1000), (0xf_005c, 30), (0xf_005d, 2000), (0xf_005e, 40)];
    driver.send(0xf_005a, &[&[(BLOCK, block)], &envelope[..]].concat());
    let settings = [(DURATION, 500), (0xf_00a7, 20), (GAIN, FULL / 2), (ANGLE, 24576)];
    let envelope = Envelope { attack: ms(30), attack_level: 499, fade: ms(40), fade_level: 999 };
    let force = Force::Directional {
        shape: Shape::Constant { level: -16383 },
        direction: 0xc000,
        envelope,
    };
    let upload = UploadForce { id: 0, force, delay: ms(20), length: Some(ms(500)) };
    assert_eq!(driver.set_effect(block, &settings), [upload]);
}

#[test]
fn ramps_waves_and_conditions_keep_their_types_and_values() {
    let mut driver = Driver::new();
    let block = driver.create(0xf_0027);
    let ramp = driver.send(0xf_0074, &[(BLOCK, block), (0xf_0075, -5), (0xf_0076, 9)]);
    assert_eq!(force(&ramp), from_the_east(Shape::Ramp { start: -5, end: 9 }));

    let waves =
        [Waveform::Square, Waveform::Sine, Waveform::Triangle, Waveform::SawUp, Waveform::SawDown];
    for (usage, waveform) in (0xf_0030..).zip(waves) {
        let block = driver.create(usage);
        let values =
            [(BLOCK, block), (MAGNITUDE, 6), (0xf_006f, -7), (0xf_0071, 8192), (0xf_0072, 50)];
        let shape =
            Shape::Periodic { waveform, magnitude: 6, offset: -7, period: ms(50), phase: 0x4000 };
        assert_eq!(force(&driver.send(0xf_006e, &values)), from_the_east(shape));
    }

    let mut y = ConditionAxis::default();
    y.offset = -1;
    y.positive_coefficient = 10000;
    y.negative_coefficient = -3;
    y.positive_saturation = 4;
    y.negative_saturation = 5;
    y.dead_band = 6;
    let kinds = [Condition::Spring, Condition::Damper, Condition::Inertia, Condition::Friction];
    for (usage, kind) in (0xf_0040..).zip(kinds) {
        let mut values = vec![(BLOCK, driver.create(usage)), (0xf_0023, 1)];
        values.extend((0xf_0060..).zip([-1, 20000, -3, 4, 5, 6]));
        let axes = [ConditionAxis::default(), y];
        assert_eq!(force(&driver.send(0xf_005f, &values)), Force::Condition { kind, axes });
    }
}

#[test]
fn a_force_along_one_axis_takes_only_its_side_from_the_angle() {
    let [x, y] = [0x1_0030, 0x1_0031];
    let cases = [
        (x, 0, 0x4000),
        (x, 20000, 0xc000),
        (y, 10000, 0x8000),
        (y, 1, 0),
        (DIRECTION_ENABLE, 32768, 0),
    ];
    for (enabled, angle, expected) in cases {
        let mut driver = Driver::new();
        let block = driver.create(CONSTANT);
        let force = force(&driver.set_effect(block, &[(enabled, 1), (ANGLE, angle)]));
        assert!(
            matches!(force, Force::Directional { direction, .. } if direction == expected),
            "{force:?}"
        );
    }
}

#[test]
fn effects_start_loop_play_solo_and_stop() {
    let mut driver = Driver::new();
    let [first, second] = [(); 2].map(|()| driver.create(CONSTANT));
    let play = |id, count| Play { id, count };
    assert_eq!(driver.operate(first, START, 300), [play(0, 300)]);
    assert_eq!(driver.operate(second, SOLO, 0x7fff), [play(0, 0), play(1, u32::MAX)]);
    assert_eq!(driver.operate(second, STOP, 1), [play(1, 0)]);
    assert_eq!(driver.control(STOP_ALL), [play(0, 0), play(1, 0)]);
    assert_eq!(driver.send(FREE, &[(BLOCK, first)]), [Erase { id: 0 }]);
    assert_eq!(driver.control(RESET), [Erase { id: 1 }]);
}

#[test]
fn nothing_is_felt_while_paused_or_disabled_and_a_reset_never_raises_the_gain() {
    let mut driver = Driver::new();
    assert_eq!(driver.control(PAUSE), [Gain(0)]);
    assert_eq!(driver.send(0xf_007d, &[(0xf_007e, 8192)]), []);
    assert_eq!(driver.control(DISABLE), []);
    assert_eq!(driver.get(0xf_0092)[..2], [(0xf_009f, 1), (0xf_00a0, 0)]);
    assert_eq!(driver.control(CONTINUE), []);
    assert_eq!(driver.control(ENABLE), [Gain(16384)]);
    assert_eq!(driver.control(RESET), []);
    driver.control(PAUSE);
    assert_eq!(driver.control(RESET), [Gain(16384)]);
}

#[test]
fn the_pool_holds_sixteen_effects_and_a_freed_block_is_used_afresh() {
    let mut driver = Driver::new();
    assert_eq!(
        driver.get(0xf_007f),
        [(0xf_0080, 4096), (0xf_0083, 16), (0xf_00a9, 1), (0xf_00aa, 0)]
    );
    let blocks = Vec::from_iter((0..16).map(|_| driver.create(CONSTANT)));
    assert_eq!(blocks, Vec::from_iter(2..=17));
    assert_eq!(driver.send(0xf_00ab, &[(CONSTANT, 1)]), []);
    assert_eq!(driver.get(0xf_0089), [(BLOCK, 0), (0xf_008d, 1), (0xf_00ac, 0)]);

    driver.send(SET_CONSTANT, &[(BLOCK, 9), (MAGNITUDE, FULL)]);
    driver.send(FREE, &[(BLOCK, 9)]);
    let created = force(&driver.send(0xf_00ab, &[(CONSTANT, 1)]));
    assert!(matches!(created, Force::Directional { shape: Shape::Constant { level: 0 }, .. }));
    assert_eq!(driver.get(0xf_0089), [(BLOCK, 9), (0xf_008c, 1), (0xf_00ac, 0)]);
}

#[test]
fn the_spring_that_linux_turns_on_by_itself_is_not_played_but_a_game_s_is() {
    let mut driver = Driver::new();
    let trial = driver.create(CONSTANT);
    assert_eq!(driver.operate(1, START, 1), []);
    assert_eq!(driver.set_effect(1, &[(GAIN, FULL)]), []);
    driver.send(FREE, &[(BLOCK, trial)]);

    assert_eq!(driver.operate(1, START, 1), []);
    assert_eq!(driver.set_effect(1, &[(GAIN, 8192)]), [AutoCenter(16384)]);
    assert_eq!(driver.control(DISABLE), [Gain(0), AutoCenter(0)]);
    assert_eq!(driver.control(ENABLE), [Gain(65535), AutoCenter(16384)]);
    assert_eq!(driver.operate(1, STOP, 1), [AutoCenter(0)]);

    driver.pid.start_over();
    assert_eq!(driver.set_effect(1, &[(GAIN, FULL)]), []);
}

#[test]
fn a_duration_of_zero_is_endless_only_from_linux() {
    for (is_linux, expected) in [(false, Some(Duration::ZERO)), (true, None)] {
        let mut driver = Driver::new();
        if is_linux {
            driver.set_effect(1, &[(GAIN, FULL)]);
        }
        let block = driver.create(CONSTANT);
        let commands = driver.set_effect(block, &[(DURATION, 0)]);
        assert!(matches!(commands[..], [UploadForce { length, .. }] if length == expected));
    }
}

#[test]
fn the_wave_that_linux_makes_of_rumble_is_rumble_again() {
    let mut driver = Driver::new();
    driver.set_effect(1, &[(GAIN, FULL)]);
    let block = driver.create(0xf_0031);
    let mut wave = |ms| driver.send(0xf_006e, &[(BLOCK, block), (MAGNITUDE, FULL), (0xf_0072, ms)]);
    assert!(matches!(wave(50)[..], [RumbleCommand::Upload { strong: 65534, weak: 65534, .. }]));
    assert!(matches!(wave(51)[..], [UploadForce { .. }]));
}

#[test]
fn the_host_hears_when_an_effect_starts_and_ends() {
    let mut driver = Driver::new();
    let [timed, endless] = [(); 2].map(|()| driver.create(CONSTANT));
    driver.set_effect(timed, &[(DURATION, 100), (0xf_00a7, 10)]);
    driver.operate(timed, START, 2);
    driver.operate(endless, START, 1);
    assert_eq!(driver.news(1000), [[timed, 1], [endless, 1]]);
    assert!(driver.news(1219).is_empty());
    assert_eq!(driver.news(1220), [[timed, 0]]);
    driver.control(STOP_ALL);
    assert_eq!(driver.news(9000), [[endless, 0]]);
}

#[test]
fn short_reports_unknown_choices_and_unused_blocks_are_refused() {
    let mut driver = Driver::new();
    let block = driver.create(CONSTANT);
    let report = driver.parsed.report_named(SET_EFFECT);
    let write =
        |driver: &Driver, block| driver.parsed.write(report, &[(BLOCK, block), (CONSTANT, 1)]);
    let whole = write(&driver, block);
    let mut refused = Vec::from_iter((0..whole.len()).map(|length| whole[..length].to_vec()));
    refused.extend([0, block + 1, 18, 255].map(|block| write(&driver, block)));
    refused.extend([0, 7].map(|choice| vec![id::DEVICE_CONTROL, choice]));
    refused.push([&[id::SET_CONDITION, 2, 2][..], &[0; 12]].concat());
    for report in refused {
        assert_eq!(driver.send_bytes(ReportKind::Output, &report), None, "{report:?}");
    }
    assert_eq!(driver.send_bytes(ReportKind::Feature, &whole), None);
    assert!(driver.send_bytes(ReportKind::Output, &[&whole[..], &[0; 40]].concat()).is_some());
}

#[test]
fn extreme_values_in_every_report_stay_within_full_strength() {
    for fill in [0x7f, 0x80, 0xff] {
        let mut driver = Driver::new();
        driver.create(CONSTANT);
        let mut levels = Vec::new();
        for id in (id::SET_EFFECT..=id::OPERATION).rev() {
            let choice = [1].repeat(usize::from(id != id::SET_CONSTANT));
            let report = [&[id, 2][..], &choice, &[fill; 24]].concat();
            for command in driver.send_bytes(ReportKind::Output, &report).unwrap() {
                if let UploadForce {
                    force: Force::Directional { shape: Shape::Constant { level }, envelope, .. },
                    ..
                } = command
                {
                    levels.extend([
                        level.unsigned_abs(),
                        envelope.attack_level,
                        envelope.fade_level,
                    ]);
                }
            }
            driver.news(0);
        }
        assert!(levels.iter().max().is_some_and(|&level| level <= 32767), "{levels:?}");
    }
}
