//! The trailer: the bytes that follow an input frame between padlinks. `docs/recovery.md` has the
//! layout.

use padlink_core::{DecodeError, Reader, Writer};

use super::digital::Transition;
use super::triggers::TriggerMark;
use crate::limits::{MAX_TRANSITIONS, MAX_TRIGGER_MARKS};
use crate::wire::split_suffix;

/// The trailer's first byte. It is below 0x80, where PadForge will never put an extension of its
/// own.
const MARK: u8 = b'P';

// The flags that say which sections are present.
const TRANSITIONS: u8 = 1;
const TRAVEL: u8 = 2;
const TURN: u8 = 4;
const SECOND_GYRO: u8 = 8;
const TRIGGER_MARKS: u8 = 32;
/// This one has no bytes.
const MOTION_WITHHELD: u8 = 64;

// A transition is one word: its age in the low bits, and a control's number above them. Buttons
// come first, then hats that left a direction, and then hats that left the centre.
const AGE_BITS: u32 = 20;
const FIRST_HAT: u32 = 256;
const FIRST_CENTRED_HAT: u32 = 260;

// A trigger mark is such a word, with these two bits above its age, and then a position.
const RIGHT_TRIGGER: u32 = 1 << AGE_BITS;
const PULL: u32 = 2 << AGE_BITS;
const MARK_BYTES: usize = 6;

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
    /// The recent trigger marks, still encoded, newest first.
    trigger_marks: &'a [u8],
    /// The owner leaves the device's motion out, at this consumer's request.
    pub is_motion_withheld: bool,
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

    /// Each trigger mark, newest first, after its age in microseconds at the frame's timestamp.
    pub fn trigger_marks(&self) -> impl Iterator<Item = (u32, TriggerMark)> {
        let (marks, _) = self.trigger_marks.as_chunks::<MARK_BYTES>();
        marks.iter().map(|&[word @ .., low, high]| {
            let word = u32::from_le_bytes(word);
            let mark = TriggerMark {
                is_right: word & RIGHT_TRIGGER != 0,
                is_pull: word & PULL != 0,
                position: u16::from_le_bytes([low, high]),
            };
            (word % (1 << AGE_BITS), mark)
        })
    }

    /// Appends a trailer with these `transitions` and `trigger_marks` in place of its own.
    pub fn append(
        &self,
        transitions: impl Iterator<Item = (u32, Transition)>,
        trigger_marks: impl Iterator<Item = (u32, TriggerMark)>,
        payload: &mut Vec<u8>,
    ) {
        let start = payload.len();
        // The flags are filled in once it is known which sections had anything to write.
        payload.extend_from_slice(&[MARK, 0, self.epoch]);
        let mut sections = 0;
        if write_counted(payload, transitions.take(MAX_TRANSITIONS), write_transition) {
            sections |= TRANSITIONS;
        }
        sections |= self.write_motion(&mut Writer::new(payload));
        if write_counted(payload, trigger_marks.take(MAX_TRIGGER_MARKS), write_trigger_mark) {
            sections |= TRIGGER_MARKS;
        }
        if self.is_motion_withheld {
            sections |= MOTION_WITHHELD;
        }
        payload[start + 1] = sections;

        let length = u16::try_from(payload.len() - start).expect("a trailer is under 2 kB");
        Writer::new(payload).u16(length);
    }

    /// Writes the sections for a mouse's travel and a gyro's turn, and returns their flags.
    fn write_motion(&self, writer: &mut Writer<'_>) -> u8 {
        let mut sections = 0;
        if self.travel != [0; 4] {
            sections |= TRAVEL;
            write_totals(writer, self.travel);
        }
        if let Some(Turn { sensor_us, interval_us, angles_urad: [first, second] }) = self.turn {
            sections |= TURN;
            writer.u64(sensor_us).u32(interval_us);
            write_totals(writer, first);
            if second != [0; 3] {
                sections |= SECOND_GYRO;
                write_totals(writer, second);
            }
        }
        sections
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
        if sections & TRIGGER_MARKS != 0 {
            let count = usize::from(reader.field("trigger marks").u8()?);
            if count > MAX_TRIGGER_MARKS {
                return Err(reader.invalid("too many"));
            }
            trailer.trigger_marks = reader.bytes(count * MARK_BYTES)?;
        }
        trailer.is_motion_withheld = sections & MOTION_WITHHELD != 0;
        Ok(trailer)
    }
}

/// Writes how many `entries` there are, and then each with its age. With none, it writes nothing
/// and returns false.
fn write_counted<T>(
    payload: &mut Vec<u8>,
    entries: impl Iterator<Item = (u32, T)>,
    write: impl Fn(&mut Writer<'_>, u32, T),
) -> bool {
    let count_at = payload.len();
    payload.push(0);
    let mut count = 0;
    for (age_us, entry) in entries {
        write(&mut Writer::new(payload), age_us, entry);
        count += 1;
    }
    match count {
        0 => payload.truncate(count_at),
        _ => payload[count_at] = count,
    }
    count > 0
}

fn write_trigger_mark(writer: &mut Writer<'_>, age_us: u32, mark: TriggerMark) {
    let flags = (u32::from(mark.is_right) * RIGHT_TRIGGER) | (u32::from(mark.is_pull) * PULL);
    writer.u32(flags | age_us).u16(mark.position);
}

fn write_totals<const N: usize>(writer: &mut Writer<'_>, totals: [i32; N]) {
    writer.bytes(totals.map(i32::to_le_bytes).as_flattened());
}

fn read_totals(reader: &mut Reader<'_>, totals: &mut [i32]) -> Result<(), DecodeError> {
    for total in totals {
        *total = reader.i32()?;
    }
    Ok(())
}

#[inline]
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

#[inline(always)]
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
