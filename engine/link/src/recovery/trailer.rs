//! The trailer: the bytes that follow an input frame between padlinks. `docs/recovery.md` has the
//! layout.

use padlink_core::{DecodeError, Reader, Writer};

use super::digital::Transition;
use crate::limits::MAX_TRANSITIONS;
use crate::wire::split_suffix;

/// The trailer's first byte. It is below 0x80, where PadForge will never put an extension of its
/// own.
const MARK: u8 = b'P';

// The flags that say which sections are present.
const TRANSITIONS: u8 = 1;
const TRAVEL: u8 = 2;
const TURN: u8 = 4;
const SECOND_GYRO: u8 = 8;

// A transition is one word: its age in the low bits, and a control's number above them. Buttons
// come first, then hats that left a direction, and then hats that left the centre.
const AGE_BITS: u32 = 20;
const FIRST_HAT: u32 = 256;
const FIRST_CENTRED_HAT: u32 = 260;

/// What a consumer needs to make up for the frames before this one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trailer<'a> {
    /// Changes when the device is plugged in again and its totals start over.
    pub epoch: u8,
    /// The recent transitions, still encoded, newest first.
    transitions: &'a [u8],
    /// Mouse x and y, then the two wheels, summed since the device was plugged in. They wrap.
    pub travel: [i32; 4],
    /// Present once the device has given a sensor time.
    pub turn: Option<Turn>,
}

/// The trailer's section for rotation: when the frame's gyro sample was taken, and how far the
/// device had turned before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Turn {
    /// The sample's time, on the device's own clock.
    pub sensor_us: u64,
    /// The time since the previous sample, or 0 if that is unknown.
    pub interval_us: u32,
    /// For each gyro, the total pitch, yaw and roll up to the previous sample. They wrap.
    pub angles_urad: [[i32; 3]; 2],
}

impl<'a> Trailer<'a> {
    /// Separates a payload into its frame and its trailer.
    pub fn split(payload: &'a [u8]) -> Result<(&'a [u8], Self), DecodeError> {
        let Some((frame, bytes)) = split_suffix(payload) else {
            return Err(Reader::new("trailer", payload).invalid("longer than its payload"));
        };
        let trailer = Self::read(&mut Reader::new("trailer", bytes))?;
        Ok((frame, trailer))
    }

    /// Each transition, newest first, after its age in microseconds at the frame's timestamp.
    pub fn transitions(&self) -> impl Iterator<Item = (u32, Transition)> {
        let mut reader = Reader::new("transitions", self.transitions);
        std::iter::from_fn(move || {
            if reader.rest().is_empty() {
                return None;
            }
            read_transition(&mut reader).ok()
        })
    }

    /// Appends a trailer with these `transitions` in place of its own.
    pub fn append(
        &self,
        transitions: impl Iterator<Item = (u32, Transition)>,
        payload: &mut Vec<u8>,
    ) {
        let start = payload.len();
        let second_gyro = self.turn.is_some_and(|turn| turn.angles_urad[1] != [0; 3]);
        let mut transitions = transitions.take(MAX_TRANSITIONS).peekable();
        let sections = [
            (TRANSITIONS, transitions.peek().is_some()),
            (TRAVEL, self.travel != [0; 4]),
            (TURN, self.turn.is_some()),
            (SECOND_GYRO, second_gyro),
        ];
        let sections: u8 =
            sections.iter().filter(|(_, present)| *present).map(|(bit, _)| bit).sum();
        Writer::new(payload).u8(MARK).u8(sections).u8(self.epoch);

        if sections & TRANSITIONS != 0 {
            let count_at = payload.len();
            payload.push(0);
            for (age_us, transition) in transitions {
                write_transition(&mut Writer::new(payload), age_us, transition);
                payload[count_at] += 1;
            }
        }
        let mut writer = Writer::new(payload);
        if sections & TRAVEL != 0 {
            write_totals(&mut writer, &self.travel);
        }
        if let Some(turn) = &self.turn {
            writer.u64(turn.sensor_us).u32(turn.interval_us);
            let gyros = 1 + usize::from(second_gyro);
            write_totals(&mut writer, turn.angles_urad[..gyros].as_flattened());
        }
        let length = u16::try_from(payload.len() - start).expect("a trailer is under a kilobyte");
        Writer::new(payload).u16(length);
    }

    /// Sections that a later version may add after these are left unread.
    fn read(reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        if reader.u8()? != MARK {
            return Err(reader.invalid("no mark"));
        }
        let sections = reader.u8()?;
        let mut trailer = Self { epoch: reader.u8()?, ..Self::default() };
        if sections & TRANSITIONS != 0 {
            let count = usize::from(reader.field("transitions").u8()?);
            if count > MAX_TRANSITIONS {
                return Err(reader.invalid("too many"));
            }
            let start = reader.rest();
            for _ in 0..count {
                read_transition(reader)?;
            }
            trailer.transitions = &start[..start.len() - reader.rest().len()];
        }
        if sections & TRAVEL != 0 {
            read_totals(reader.field("travel"), &mut trailer.travel)?;
        }
        if sections & TURN != 0 {
            let sensor_us = reader.field("turn").u64()?;
            let interval_us = reader.u32()?;
            let turn = trailer.turn.insert(Turn { sensor_us, interval_us, ..Turn::default() });
            let gyros = 1 + usize::from(sections & SECOND_GYRO != 0);
            read_totals(reader, turn.angles_urad[..gyros].as_flattened_mut())?;
        }
        Ok(trailer)
    }
}

fn write_totals(writer: &mut Writer<'_>, totals: &[i32]) {
    for &total in totals {
        writer.i32(total);
    }
}

fn read_totals(reader: &mut Reader<'_>, totals: &mut [i32]) -> Result<(), DecodeError> {
    for total in totals {
        *total = reader.i32()?;
    }
    Ok(())
}

fn write_transition(writer: &mut Writer<'_>, age_us: u32, transition: Transition) {
    let (control, direction) = match transition {
        Transition::Button(index) => (index.into(), None),
        Transition::Hat(hat, None) => (FIRST_CENTRED_HAT + u32::from(hat), None),
        Transition::Hat(hat, was) => (FIRST_HAT + u32::from(hat), was),
    };
    writer.u32(control << AGE_BITS | age_us);
    if let Some(direction) = direction {
        writer.u16(direction);
    }
}

fn read_transition(reader: &mut Reader<'_>) -> Result<(u32, Transition), DecodeError> {
    let word = reader.u32()?;
    let control = word >> AGE_BITS;
    let [index, ..] = control.to_le_bytes();
    let transition = match control {
        ..FIRST_HAT => Transition::Button(index),
        FIRST_HAT..FIRST_CENTRED_HAT => Transition::Hat(index, Some(reader.u16()?)),
        FIRST_CENTRED_HAT..=263 => Transition::Hat(index % 4, None),
        _ => return Err(reader.invalid("unknown control")),
    };
    Ok((word % (1 << AGE_BITS), transition))
}
