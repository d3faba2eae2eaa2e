//! A DualSense's sound function: USB Audio 1.0, with four channels out and a silent microphone.

use crate::descriptors::Interfaces;
use crate::setup::{Answer, DONE, Setup, kind};

const PLAYBACK_ENDPOINT: u8 = 0x01;
const MICROPHONE_ENDPOINT: u8 = 0x82;

/// One millisecond of the microphone's two channels.
pub(crate) const MICROPHONE_PACKET_BYTES: u32 = 192;
/// One sample for each of the four channels.
const FRAME_BYTES: usize = 8;
/// 48,000, as the class writes it.
const SAMPLE_RATE_HZ: [u8; 3] = [0x80, 0xbb, 0x00];

const CONTROL_CLASS: [u8; 3] = [1, 1, 0];
const STREAMING_CLASS: [u8; 3] = [1, 2, 0];
const CONTROL_INTERFACE: u8 = 0;

// The class's types of descriptor.
const ABOUT_INTERFACE: u8 = 0x24;
const ABOUT_ENDPOINT: u8 = 0x25;

// Its requests.
const SET_CURRENT: u8 = 0x01;
const SET_STEP: u8 = 0x04;
const GET_CURRENT: u8 = 0x81;
const GET_LEAST: u8 = 0x82;
const GET_GREATEST: u8 = 0x83;
const GET_STEP: u8 = 0x84;

// The units that have controls, and those controls.
const PLAYBACK_UNIT: u8 = 2;
const MICROPHONE_UNIT: u8 = 5;
const MUTE: u8 = 1;
const VOLUME: u8 = 2;

pub(crate) struct Sound {
    playback: Fader,
    microphone: Fader,
}

/// One unit's controls. Its volumes are in 256ths of a decibel.
struct Fader {
    is_muted: bool,
    volume: i16,
    least: i16,
    greatest: i16,
    step: i16,
}

impl Sound {
    /// Adds its three interfaces, which must be the device's first.
    pub(crate) fn new(interfaces: &mut Interfaces) -> Self {
        describe_units(interfaces);
        describe_stream(interfaces, 1, 4, (PLAYBACK_ENDPOINT, 0x09, 392));
        describe_stream(interfaces, 6, 2, (MICROPHONE_ENDPOINT, 0x05, 196));
        let fader =
            |least, greatest, step| Fader { is_muted: false, volume: 0, least, greatest, step };
        Self { playback: fader(-25600, 0, 256), microphone: fader(0, 12288, 122) }
    }

    pub(crate) fn is_addressed_by(setup: Setup) -> bool {
        match setup.kind {
            kind::CLASS_TO_ENDPOINT | kind::CLASS_FROM_ENDPOINT => true,
            _ => setup.index[0] == CONTROL_INTERFACE,
        }
    }

    pub(crate) fn control(&mut self, setup: Setup, data: &[u8]) -> Answer {
        match (setup.kind, setup.request, setup.index[1]) {
            // An endpoint's one control is its sample rate.
            (kind::CLASS_FROM_ENDPOINT, GET_CURRENT, _) => Some(SAMPLE_RATE_HZ.into()),
            (kind::CLASS_TO_ENDPOINT, SET_CURRENT, _) => (data == SAMPLE_RATE_HZ).then(Vec::new),
            (_, _, PLAYBACK_UNIT) => self.playback.control(setup, data),
            (_, _, MICROPHONE_UNIT) => self.microphone.control(setup, data),
            _ => None,
        }
    }

    /// The whole frames in `packets`, with the volume applied to the headphones and speaker. The
    /// actuators are not sound to the user, so turning that down leaves them alone.
    pub(crate) fn play<'a>(&self, packets: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
        let frames = packets.flat_map(|packet| packet.as_chunks::<FRAME_BYTES>().0);
        let gain = self.playback.gain();
        let mut pcm = Vec::new();
        for frame in frames {
            let (audible, actuators) = frame.split_at(FRAME_BYTES / 2);
            pcm.extend(audible.as_chunks().0.iter().flat_map(|&sample| scaled(sample, gain)));
            pcm.extend(actuators);
        }
        pcm
    }
}

#[expect(clippy::cast_possible_truncation, reason = "the gain is at most 1")]
fn scaled(sample: [u8; 2], gain: f32) -> [u8; 2] {
    ((f32::from(i16::from_le_bytes(sample)) * gain) as i16).to_le_bytes()
}

impl Fader {
    fn control(&mut self, setup: Setup, data: &[u8]) -> Answer {
        let level = |level: i16| Some(level.to_le_bytes().into());
        match (setup.kind, setup.request, setup.value[1], data) {
            (kind::CLASS_FROM_INTERFACE, GET_CURRENT, MUTE, _) => Some(vec![self.is_muted.into()]),
            (kind::CLASS_FROM_INTERFACE, GET_CURRENT, VOLUME, _) => level(self.volume),
            (kind::CLASS_FROM_INTERFACE, GET_LEAST, VOLUME, _) => level(self.least),
            (kind::CLASS_FROM_INTERFACE, GET_GREATEST, VOLUME, _) => level(self.greatest),
            (kind::CLASS_FROM_INTERFACE, GET_STEP, VOLUME, _) => level(self.step),
            (kind::CLASS_TO_INTERFACE, SET_CURRENT, MUTE, &[is_muted]) => {
                self.is_muted = is_muted != 0;
                DONE
            }
            (kind::CLASS_TO_INTERFACE, SET_CURRENT, VOLUME, &[low, high]) => {
                self.volume = i16::from_le_bytes([low, high]).clamp(self.least, self.greatest);
                DONE
            }
            // Linux tries this while it probes, and then reads the step back.
            (kind::CLASS_TO_INTERFACE, SET_STEP, VOLUME, _) => DONE,
            _ => None,
        }
    }

    fn gain(&self) -> f32 {
        if self.is_muted { 0.0 } else { 10_f32.powf(f32::from(self.volume) / 256.0 / 20.0) }
    }
}

#[rustfmt::skip]
fn describe_units(interfaces: &mut Interfaces) {
    let units: [&[u8]; 7] = [
        &[1, 0x00, 0x01, 73, 0, 2, 1, 2],                 // Audio 1.0, streamed by interfaces 1 and 2.
        &[2, 1, 0x01, 0x01, 6, 4, 0x33, 0, 0, 0],         // Terminal 1 has four channels from USB,
        &[6, PLAYBACK_UNIT, 1, 1, 0x03, 0, 0, 0, 0, 0],   // which pass a mute and a volume
        &[3, 3, 0x01, 0x03, 4, PLAYBACK_UNIT, 0],         // to terminal 3, a speaker.
        &[2, 4, 0x02, 0x04, 3, 2, 0x03, 0, 0, 0],         // Terminal 4 has two from a headset,
        &[6, MICROPHONE_UNIT, 4, 1, 0x03, 0, 0],          // which pass a mute and a volume
        &[3, 6, 0x01, 0x01, 1, MICROPHONE_UNIT, 0],       // to terminal 6, which is USB.
    ];
    interfaces.interface(CONTROL_CLASS, 0, 0);
    for unit in units {
        interfaces.descriptor(ABOUT_INTERFACE, unit);
    }
}

/// An interface that is idle in its first setting, and streams 16-bit PCM in its second.
fn describe_stream(
    interfaces: &mut Interfaces,
    terminal: u8,
    channels: u8,
    (address, attributes, packet_bytes): (u8, u8, u16),
) {
    let format = [&[2, 1, channels, 2, 16, 1][..], &SAMPLE_RATE_HZ].concat();
    interfaces
        .interface(STREAMING_CLASS, 0, 0)
        .setting(STREAMING_CLASS, 1, 0)
        .descriptor(ABOUT_INTERFACE, &[1, terminal, 1, 1, 0])
        .descriptor(ABOUT_INTERFACE, &format)
        .isochronous(address, attributes, packet_bytes)
        .descriptor(ABOUT_ENDPOINT, &[1, 0, 0, 0, 0]);
}
