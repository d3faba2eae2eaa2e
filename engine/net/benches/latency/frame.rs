//! The time to process one frame of a busy DualSense, compared with the cipher's time alone.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use padlink_core::Writer;
use padlink_link::Secret;
use padlink_link::testing::{MessageKind, Message, Side, Session, Trailer};
use padlink_link::wire::input::InputState;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};
use serde::{Deserialize, Serialize};

use crate::support::{Bridge, busy_dualsense};

const ROUNDS: usize = 600;
const FRAMES_PER_ROUND: u16 = 500;
const KEY: [u8; 32] = [7; 32];
const HEADER: [u8; 14] = [1; 14];

/// Each time is for one frame, in the median round.
#[derive(Serialize, Deserialize)]
pub struct Cost {
    pub payload_bytes: usize,
    pub cipher_ns: f64,
    /// Encode, seal, open and decode, with the trailer.
    pub codec_ns: f64,
    /// Everything that two nodes do, short of the system calls.
    pub nodes_ns: f64,
    pub allocations: u64,
}

pub fn measure() -> Result<Cost> {
    let states: Vec<_> = (1..=FRAMES_PER_ROUND).map(busy_dualsense).collect();
    let trailer = busy_trailer();
    let mut codec = Codec::new(Trailer::split(&trailer)?.1)?;
    codec.round_trip(&states[0])?;
    let key = UnboundKey::new(&CHACHA20_POLY1305, &KEY).map_err(|_| anyhow!("a bad key"))?;
    let cipher = LessSafeKey::new(key);
    let mut bytes = codec.payload.clone();
    let bridge = Bridge::new()?;

    let mut round = || -> Result<[f64; 3]> {
        Ok([
            time_each(&states, |_| seal_and_open(&cipher, &mut bytes))?,
            time_each(&states, |state| codec.round_trip(state))?,
            time_each(&states, |state| {
                bridge.carry(state);
                Ok(())
            })?,
        ])
    };
    let rounds = (0..ROUNDS).map(|_| round()).collect::<Result<Vec<_>>>()?;
    let allocations = allocation_counter::measure(|| _ = round()).count_total;
    ensure!(bridge.shown() > (ROUNDS * states.len()) as u64, "frames were not shown");

    let [cipher_ns, codec_ns, nodes_ns] = [0, 1, 2].map(|column| {
        let mut times: Vec<_> = rounds.iter().map(|round| round[column]).collect();
        *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
    });
    Ok(Cost { payload_bytes: bytes.len(), cipher_ns, codec_ns, nodes_ns, allocations })
}

/// The mean time, in nanoseconds, that `work` takes for one state.
fn time_each(
    states: &[InputState],
    mut work: impl FnMut(&InputState) -> Result<()>,
) -> Result<f64> {
    let began = Instant::now();
    states.iter().try_for_each(|state| work(black_box(state)))?;
    Ok(began.elapsed().as_secs_f64() * 1e9 / states.len() as f64)
}

fn seal_and_open(cipher: &LessSafeKey, bytes: &mut [u8]) -> Result<()> {
    let nonce = || Nonce::assume_unique_for_key(black_box([0; 12]));
    let header = Aad::from(HEADER);
    let refused = |_| anyhow!("the cipher refused its own output");
    let tag = cipher.seal_in_place_separate_tag(nonce(), header, bytes).map_err(refused)?;
    cipher.open_in_place_separate_tag(nonce(), header, tag, bytes, 0..).map_err(refused)?;
    Ok(())
}

/// The trailer of [`busy_dualsense`]: five recent transitions, and a gyro's totals.
/// docs/recovery.md has the layout.
fn busy_trailer() -> Vec<u8> {
    let mut bytes = b"P\x05\x01\x05".to_vec();
    let mut writer = Writer::new(&mut bytes);
    for transition in 0..5 {
        writer.u32(transition * 50_000);
    }
    writer.u64(1_000_000).u32(1000).i32(990_000).i32(-400_000).i32(20_000).u16(48);
    bytes
}

/// Both ends of a session, with buffers that are reused from frame to frame.
struct Codec<'a> {
    trailer: Trailer<'a>,
    sender: Session,
    receiver: Session,
    payload: Vec<u8>,
    sealed: Vec<u8>,
    plaintext: Vec<u8>,
}

impl<'a> Codec<'a> {
    fn new(trailer: Trailer<'a>) -> Result<Self> {
        let key = Secret::from_slice(&KEY).context("the key is not 32 bytes")?;
        Ok(Self {
            trailer,
            sender: Session::new(&key, Side::Initiator),
            receiver: Session::new(&key, Side::Responder),
            payload: Vec::new(),
            sealed: Vec::new(),
            plaintext: Vec::new(),
        })
    }

    fn round_trip(&mut self, state: &InputState) -> Result<()> {
        self.payload.clear();
        state.encode(&mut self.payload);
        let trailer = &self.trailer;
        trailer.append(trailer.transitions(), trailer.trigger_marks(), &mut self.payload);
        let message =
            Message { kind: MessageKind::INPUT, slot: 0, timestamp_us: 1, payload: &self.payload };
        self.sender.seal(&message, &mut self.sealed).context("it was not sealed")?;

        let opened = self.receiver.open(&self.sealed, &mut self.plaintext);
        let (frame, trailer) = Trailer::split(opened.context("it did not open")?.message.payload)?;
        black_box((&InputState::decode(frame)?, &trailer));
        Ok(())
    }
}
