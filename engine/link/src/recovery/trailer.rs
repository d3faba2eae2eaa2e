//! The bytes that follow an input frame between padlinks.

use padlink_core::{DecodeError, Reader, Writer};

use super::switches::Flip;
use crate::limits::MAX_TRANSITIONS;

/// Below 0x80, where PadForge will never put an extension of its own.
const MARK: u8 = b'P';

const TRANSITIONS: u8 = 1;
const TRAVEL: u8 = 2;
const TURN: u8 = 4;
const SECOND_GYRO: u8 = 8;

const AGE_BITS: u32 = 20;
const FIRST_HAT: u32 = 256;
const FIRST_CENTRED_HAT: u32 = 260;

/// What a consumer needs to make up for the frames before this one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trailer<'a> {
    /// Changes when the device is plugged in again and its totals start over.
    pub epoch: u8,
    /// Encoded, newest first.
    transitions: &'a [u8],
    /// Mouse x and y, then the two wheels, summed since the device was plugged in. They wrap.
    pub travel: [i32; 4],
    /// Present once the device has given a sensor time.
    pub turn: Option<Turn>,
}

/// Where the frame's motion sample stands in the series.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Turn {
    /// The sample's time, on the device's own clock.
    pub sensor_us: u64,
    /// Since the sample before.
    pub interval_us: u32,
    /// For each gyro, the angles turned up to the sample before. They wrap.
    pub angles_urad: [[i32; 3]; 2],
}

impl<'a> Trailer<'a> {
    /// Separates a payload into its frame and its trailer.
    pub fn split(payload: &'a [u8]) -> Result<(&'a [u8], Self), DecodeError> {
        let whole = Reader::new("trailer", payload);
        let parts = payload.split_last_chunk().and_then(|(rest, length)| {
            rest.split_at_checked(rest.len().checked_sub(u16::from_le_bytes(*length).into())?)
        });
        let (frame, bytes) = parts.ok_or_else(|| whole.invalid("longer than its payload"))?;
        Self::read(&mut Reader::new("trailer", bytes)).map(|trailer| (frame, trailer))
    }

    /// Each flip and its age in microseconds at the frame's timestamp, newest first.
    pub fn transitions(&self) -> impl Iterator<Item = (u32, Flip)> {
        let mut reader = Reader::new("transitions", self.transitions);
        std::iter::from_fn(move || {
            (!reader.rest().is_empty()).then(|| read_transition(&mut reader).ok())?
        })
    }

    /// Appends a trailer with these `transitions` in place of its own.
    pub fn append(&self, transitions: impl Iterator<Item = (u32, Flip)>, payload: &mut Vec<u8>) {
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
            for (age_us, flip) in transitions {
                write_transition(&mut Writer::new(payload), age_us, flip);
                payload[count_at] += 1;
            }
        }
        let mut writer = Writer::new(payload);
        if sections & TRAVEL != 0 {
            self.travel.iter().for_each(|&total| _ = writer.i32(total));
        }
        if let Some(turn) = &self.turn {
            writer.u64(turn.sensor_us).u32(turn.interval_us);
            let angles = turn.angles_urad[..1 + usize::from(second_gyro)].as_flattened();
            angles.iter().for_each(|&angle| _ = writer.i32(angle));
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
            (0..count).try_for_each(|_| read_transition(reader).map(drop))?;
            trailer.transitions = &start[..start.len() - reader.rest().len()];
        }
        if sections & TRAVEL != 0 {
            read_totals(reader.field("travel"), &mut trailer.travel)?;
        }
        if sections & TURN != 0 {
            let (sensor_us, interval_us) = (reader.field("turn").u64()?, reader.u32()?);
            let turn = trailer.turn.insert(Turn { sensor_us, interval_us, ..Turn::default() });
            let gyros = 1 + usize::from(sections & SECOND_GYRO != 0);
            read_totals(reader, turn.angles_urad[..gyros].as_flattened_mut())?;
        }
        Ok(trailer)
    }
}

fn read_totals(reader: &mut Reader<'_>, totals: &mut [i32]) -> Result<(), DecodeError> {
    totals.iter_mut().try_for_each(|total| reader.i32().map(|read| *total = read))
}

fn write_transition(writer: &mut Writer<'_>, age_us: u32, flip: Flip) {
    let (control, direction) = match flip {
        Flip::Button(index) => (index.into(), None),
        Flip::Hat(hat, None) => (FIRST_CENTRED_HAT + u32::from(hat), None),
        Flip::Hat(hat, was) => (FIRST_HAT + u32::from(hat), was),
    };
    writer.u32(control << AGE_BITS | age_us);
    direction.into_iter().for_each(|direction| _ = writer.u16(direction));
}

fn read_transition(reader: &mut Reader<'_>) -> Result<(u32, Flip), DecodeError> {
    let word = reader.u32()?;
    let control = word >> AGE_BITS;
    let [index, ..] = control.to_le_bytes();
    let flip = match control {
        ..FIRST_HAT => Flip::Button(index),
        FIRST_HAT..FIRST_CENTRED_HAT => Flip::Hat(index, Some(reader.u16()?)),
        FIRST_CENTRED_HAT..=263 => Flip::Hat(index % 4, None),
        _ => return Err(reader.invalid("unknown control")),
    };
    Ok((word % (1 << AGE_BITS), flip))
}
