//! A Sony output report changes only the parts that its flags name. What a pad is doing therefore
//! depends on every report so far, and repeating the last one would not make up for a lost one.

use std::ops::Range;

/// Every part that a series of reports has set, as one report.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct SonyState(Vec<u8>);

/// A flag's byte and bits, and the bytes that it brings into force.
type Part = (usize, u8, Range<usize>);

/// Where one model's report keeps what.
#[derive(PartialEq, Eq)]
pub(super) struct Layout {
    length: usize,
    /// The right motor, then the left.
    motors: Part,
    lightbar: Part,
    triggers: &'static [Part],
    others: &'static [Part],
}

pub(super) const DUALSHOCK_4: Layout = Layout {
    length: 31,
    motors: (0, 0x01, 3..5),
    lightbar: (0, 0x02, 5..8),
    triggers: &[],
    // The lightbar's blinking.
    others: &[(0, 0x04, 8..10)],
};

pub(super) const DUALSENSE: Layout = Layout {
    length: 47,
    motors: (0, 0x03, 2..4),
    lightbar: (1, 0x04, 44..47),
    triggers: &[(0, 0x04, 10..21), (0, 0x08, 21..32)],
    others: &[
        // Three volumes and the audio routing.
        (0, 0x10, 4..5),
        (0, 0x20, 5..6),
        (0, 0x40, 6..7),
        (0, 0x80, 7..8),
        // The mute light, the microphone, the player lights and motor power.
        (1, 0x01, 8..9),
        (1, 0x02, 9..10),
        (1, 0x10, 43..44),
        (1, 0x40, 36..37),
        // More audio control, the lights' brightness, and the lightbar's fade.
        (1, 0x80, 37..38),
        (38, 0x01, 42..43),
        (38, 0x02, 41..42),
    ],
};

/// Newer DualSense firmware takes this in place of the first motor flag.
const NEWER_RUMBLE: (usize, u8) = (38, 0x04);
const OLDER_RUMBLE: u8 = 0x01;
const TRIGGER_OFF: u8 = 0x05;

impl SonyState {
    pub(super) fn note(&mut self, body: &[u8]) {
        let layout = layout_of(body);
        if self.0.len() != layout.length {
            self.0 = vec![0; layout.length];
        }
        let byte = |offset: usize| body.get(offset).copied().unwrap_or(0);
        let flagged = |(at, bits, _): &&Part| byte(*at) & bits != 0;
        let spinning = layout.motors.2.clone().any(|offset| byte(offset) != 0);
        // SDL stops the motors with a report that has no flags at all.
        let motors = spinning || flagged(&&layout.motors) || (byte(0), byte(1)) == (0, 0);

        let parts =
            layout.triggers.iter().chain(layout.others).chain([&layout.lightbar]).filter(flagged);
        for (at, bits, bytes) in parts.chain(motors.then_some(&layout.motors)) {
            self.0[*at] = self.0[*at] & !bits | byte(*at) & bits;
            bytes.clone().for_each(|offset| self.0[offset] = byte(offset));
        }
        let (at, bit) = NEWER_RUMBLE;
        if let Some(flags) = self.0.get_mut(at).filter(|_| motors) {
            *flags = *flags & !bit | byte(at) & bit;
        }
        // Beside other parts' flags, a stop with none of its own would read as no change.
        if motors && !spinning {
            self.0[layout.motors.0] |= layout.motors.1;
        }
    }

    /// The one report that has the effect of all so far.
    pub(super) fn report(&self) -> &[u8] {
        &self.0
    }

    /// The left and right motors.
    pub(super) fn motors(&self) -> [u16; 2] {
        match self.0.get(layout_of(&self.0).motors.2.clone()) {
            Some(&[right, left]) => [left, right].map(|level| u16::from(level) * 257),
            _ => [0; 2],
        }
    }

    pub(super) fn lightbar(&self) -> Option<[u8; 3]> {
        let (at, bit, bytes) = &layout_of(&self.0).lightbar;
        self.0.get(bytes.clone()).filter(|_| self.0[*at] & bit != 0)?.try_into().ok()
    }

    /// Whether an adaptive trigger is on.
    pub(super) fn resists(&self) -> bool {
        self.stop().is_some_and(|stop| stop[0] != layout_of(&stop).motors.1)
    }

    /// The report that ends whatever is spinning or resisting, if anything is.
    pub(super) fn stop(&self) -> Option<Vec<u8>> {
        let layout = layout_of(&self.0);
        let mut playing = self.0.get(layout.motors.2.clone())? != [0, 0];
        let mut stop = vec![0; layout.length];
        stop[0] = layout.motors.1;
        for (_, flag, bytes) in layout.triggers {
            if ![0, TRIGGER_OFF].contains(&self.0[bytes.start]) {
                stop[0] |= flag;
                stop[bytes.start] = TRIGGER_OFF;
                playing = true;
            }
        }
        playing.then_some(stop)
    }
}

impl Layout {
    pub(super) fn fits(&self, body: &[u8]) -> bool {
        !body.is_empty() && layout_of(body) == self
    }

    /// As [`Layout::report`], for a DualSense, in the mode that its firmware has had since 2022.
    /// That one is as strong as an Xbox pad at the same levels, and the older mode twice as strong.
    pub(super) fn newer_report(&self, motors: [u16; 2], colour: Option<[u8; 3]>) -> Vec<u8> {
        let mut body = self.report(motors, colour);
        body[0] &= !OLDER_RUMBLE;
        body[NEWER_RUMBLE.0] |= NEWER_RUMBLE.1;
        body
    }

    /// A report that sets the left and right motors, and the lightbar if there is a colour.
    pub(super) fn report(&self, [left, right]: [u16; 2], colour: Option<[u8; 3]>) -> Vec<u8> {
        let mut body = vec![0; self.length];
        let mut set = |(at, bits, bytes): &Part, value: &[u8]| {
            body[*at] |= bits;
            body[bytes.clone()].copy_from_slice(value);
        };
        set(&self.motors, &[right, left].map(|level| level.div_ceil(257).to_le_bytes()[0]));
        colour.inspect(|colour| set(&self.lightbar, colour));
        body
    }
}

fn layout_of(body: &[u8]) -> &'static Layout {
    if body.len() == DUALSHOCK_4.length { &DUALSHOCK_4 } else { &DUALSENSE }
}
