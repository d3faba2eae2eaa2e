//! MIDI messages, and the state that stands for them on the wire.
//!
//! That state merges all channels, and has no place for velocity. So each held note is also an
//! analog key, whose depth is its velocity, with a code that no keyboard has.

use std::ops::RangeInclusive;

use padlink_link::wire::input::{AnalogKey, InputState, MAX_ANALOG_KEYS, Midi, axis};

const FIRST_NOTE_CODE: u16 = 0x600;
/// A velocity has 7 bits, and a depth 16.
const VELOCITY_SHIFT: u32 = 9;
/// For a note that comes without one, as a PadForge's do.
const USUAL_VELOCITY: u8 = 100;
/// A bend has 14 bits, and the wire 16.
const BEND_STEP: i32 = 4;
/// Sustain, portamento, sostenuto, soft, legato and hold.
const PEDALS: RangeInclusive<usize> = 64..=69;
const ALL_SOUND_OFF: u8 = 120;
const ALL_NOTES_OFF: u8 = 123;

/// Every number is below 128, but for a bend, which is from -8192 to 8191.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Message {
    NoteOn { note: u8, velocity: u8 },
    NoteOff { note: u8 },
    Controller { number: u8, value: u8 },
    PitchBend(i32),
}

impl Message {
    pub(super) fn apply_to(self, state: &mut InputState) {
        let midi = state.midi.get_or_insert_default();
        match self {
            Self::NoteOff { note } | Self::NoteOn { note, velocity: 0 } => {
                midi.notes.set(note.into(), false);
                state.analog_keys.retain(|key| key.code != code_of(note));
            }
            Self::NoteOn { note, velocity } => {
                midi.notes.set(note.into(), true);
                state.analog_keys.retain(|key| key.code != code_of(note));
                let mut key = AnalogKey::default();
                key.code = code_of(note);
                key.depth = u16::from(velocity) << VELOCITY_SHIFT;
                if state.analog_keys.len() < MAX_ANALOG_KEYS {
                    state.analog_keys.push(key);
                }
            }
            Self::Controller { number: ALL_SOUND_OFF | ALL_NOTES_OFF, .. } => {
                midi.notes = Default::default();
                state.analog_keys.clear();
            }
            Self::Controller { number, value } => midi.cc[usize::from(number)] = value,
            Self::PitchBend(bend) => {
                let bend = i32::from(axis::CENTER) + bend.clamp(-8192, 8191) * BEND_STEP;
                midi.pitch_bend = bend.try_into().unwrap_or(axis::CENTER);
            }
        }
    }
}

/// Gives `send` the messages that take an instrument from `shown` to `state`, and updates `shown`.
///
/// A state with no MIDI is a device that has been released. Its notes end and its pedals lift, but
/// its knobs stay where they were.
pub(super) fn catch_up(shown: &mut Midi, state: &InputState, mut send: impl FnMut(Message)) {
    let wanted = state.midi.clone().unwrap_or_else(|| {
        let mut released = Midi::default();
        released.cc = shown.cc;
        released.cc[PEDALS].fill(0);
        released
    });
    // Controllers come first, since they shape the notes that follow.
    for (number, (old, new)) in (0..).zip(shown.cc.into_iter().zip(wanted.cc)) {
        if old != new {
            send(Message::Controller { number, value: new.min(127) });
        }
    }
    if shown.pitch_bend != wanted.pitch_bend {
        send(Message::PitchBend(
            (i32::from(wanted.pitch_bend) - i32::from(axis::CENTER)) / BEND_STEP,
        ));
    }
    for note in (shown.notes ^ wanted.notes).iter().flat_map(u8::try_from) {
        send(if wanted.notes.contains(note.into()) {
            Message::NoteOn { note, velocity: velocity_of(note, state) }
        } else {
            Message::NoteOff { note }
        });
    }
    *shown = wanted;
}

fn code_of(note: u8) -> u16 {
    FIRST_NOTE_CODE + u16::from(note)
}

fn velocity_of(note: u8, state: &InputState) -> u8 {
    let key = state.analog_keys.iter().find(|key| key.code == code_of(note));
    key.and_then(|key| u8::try_from(key.depth >> VELOCITY_SHIFT).ok())
        .map_or(USUAL_VELOCITY, |it| it.max(1))
}

#[cfg(test)]
mod tests {
    use super::Message::{Controller, NoteOff, NoteOn, PitchBend};
    use super::*;

    fn sent(shown: &mut Midi, state: &InputState) -> Vec<Message> {
        let mut messages = Vec::new();
        catch_up(shown, state, |message| messages.push(message));
        messages
    }

    #[test]
    fn each_message_comes_out_of_a_frame_as_it_went_in() {
        let mut state = InputState::default();
        let mut shown = Midi::default();
        for message in [
            NoteOn { note: 127, velocity: 1 },
            NoteOn { note: 0, velocity: 127 },
            Controller { number: 7, value: 99 },
            PitchBend(-8192),
            PitchBend(8191),
            NoteOff { note: 127 },
        ] {
            message.apply_to(&mut state);
            let mut frame = Vec::new();
            state.encode(&mut frame);
            assert_eq!(sent(&mut shown, &InputState::decode(&frame).unwrap()), [message]);
        }
    }

    #[test]
    fn a_release_ends_notes_and_pedals_and_leaves_the_volume() {
        let mut shown = Midi::default();
        shown.notes.set(60, true);
        (shown.cc[7], shown.cc[64]) = (99, 127);
        let expected = [Controller { number: 64, value: 0 }, NoteOff { note: 60 }];
        assert_eq!(sent(&mut shown, &InputState::default()), expected);
    }
}
