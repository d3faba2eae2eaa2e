//! What the codec costs on three of the reference's frames, and on the largest that can be sent.

#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "it times the engine")]

mod frames;

use std::hint::black_box;
use std::time::Instant;

use frames::{decode, encode, golden, worst_cases};
use serde_json::Value;

const ROUNDS: usize = 101;
/// A round takes about this many bytes, so that reading the clock does not show.
const ROUND_BYTES: usize = 1 << 18;

const FRAMES: [&str; 3] = ["basic/ping", "snapshot/full", "reduce/long/events-192"];

fn main() {
    println!("| Frame | Bytes | Decode | Against JSON | Encode |\n|---|--:|--:|--:|--:|");
    for name in FRAMES {
        let bytes = golden(name);
        let frame = decode(&bytes);
        let size = bytes.len();
        let json = serde_json::to_vec(&frame).expect("a frame has JSON");
        let [decode_ns, encode_ns, json_ns] = medians_ns([
            (size, &|| drop(black_box(decode(black_box(&bytes))))),
            (size, &|| drop(black_box(encode(black_box(&frame))))),
            (size, &|| drop(black_box(serde_json::from_slice::<Value>(black_box(&json))))),
        ]);
        let against_json = decode_ns / json_ns;
        println!(
            "| `{name}` | {size} | {decode_ns:.0} ns | {against_json:.2} | {encode_ns:.0} ns |"
        );
    }

    println!("\n| Bytes | Decode, for each byte | Against the smallest |\n|--:|--:|--:|");
    let frames = worst_cases();
    let jobs = frames.each_ref().map(|bytes| || drop(black_box(decode(black_box(bytes)))));
    let times_ns =
        medians_ns([0, 1, 2].map(|index| (frames[index].len(), &jobs[index] as &dyn Fn())));
    let smallest_ns = times_ns[0] / frames[0].len() as f64;
    for (bytes, time_ns) in frames.iter().zip(times_ns) {
        let byte_ns = time_ns / bytes.len() as f64;
        println!("| {} | {byte_ns:.2} ns | {:.2} |", bytes.len(), byte_ns / smallest_ns);
    }
}

/// The median time of each job, given with its size in bytes. The jobs alternate, so that a
/// change in the speed of the machine affects all alike.
fn medians_ns<const N: usize>(jobs: [(usize, &dyn Fn()); N]) -> [f64; N] {
    let time_ns = |(bytes, job): (usize, &dyn Fn())| {
        let repeats = ROUND_BYTES.div_ceil(bytes);
        let began = Instant::now();
        (0..repeats).for_each(|_| job());
        began.elapsed().as_secs_f64() * 1e9 / repeats as f64
    };
    let mut rounds: Vec<_> = (0..ROUNDS).map(|_| jobs.map(time_ns)).collect();
    std::array::from_fn(|job| {
        rounds.sort_by(|one, other| one[job].total_cmp(&other[job]));
        rounds[ROUNDS / 2][job]
    })
}
