//! What the codec costs on three of the reference's frames, and on the largest that can be sent.

#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "it times the engine")]

use std::hint::black_box;
use std::time::Instant;

use padlink_drpc::model::{ClientSnapshot, LegendMark, Message, ProfileEntry, SnapshotResult};
use padlink_drpc::model::{PlayerProfile, WorldObject};
use padlink_drpc::{Frame, MAX_FRAME_BYTES, Version};
use serde_json::Value;

const VERSION: Version = Version::V1_9;
const ROUNDS: usize = 101;
/// A round takes about this many bytes, so that reading the clock does not show.
const ROUND_BYTES: usize = 1 << 18;

/// Each frame's name, and the reference's published times to encode and to decode it.
const REFERENCE_NS: [(&str, f64, f64); 3] = [
    ("basic/ping", 36.0, 122.0),
    ("snapshot/full", 9000.0, 31_000.0),
    ("reduce/long/events-192", 5100.0, 24_000.0),
];

fn main() {
    println!(
        "| Frame | Bytes | Decode | Against the reference | Against JSON | Encode | Against the reference |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (name, their_encode_ns, their_decode_ns) in REFERENCE_NS {
        let bytes = golden(name);
        let (frame, size) = (decode(&bytes), bytes.len());
        let json = serde_json::to_vec(&frame).expect("a frame has JSON");
        let [decode_ns, encode_ns, json_ns] = medians_ns([
            (size, &|| drop(black_box(decode(black_box(&bytes))))),
            (size, &|| drop(black_box(encode(black_box(&frame))))),
            (size, &|| drop(black_box(serde_json::from_slice::<Value>(black_box(&json))))),
        ]);
        println!(
            "| `{name}` | {size} | {decode_ns:.0} ns | {:.2} | {:.2} | {encode_ns:.0} ns | {:.2} |",
            decode_ns / their_decode_ns,
            decode_ns / json_ns,
            encode_ns / their_encode_ns,
        );
    }

    println!(
        "\n| Bytes | Decode, for each byte | Against the smallest | Peak memory, for each byte |"
    );
    println!("|--:|--:|--:|--:|");
    let players = (MAX_FRAME_BYTES - crowd(0).len()) / (crowd(1).len() - crowd(0).len());
    let frames = [players / 16, players / 4, players].map(crowd);
    let jobs = frames.each_ref().map(|bytes| || drop(black_box(decode(black_box(bytes)))));
    let times_ns = medians_ns([0, 1, 2].map(|it| (frames[it].len(), &jobs[it] as &dyn Fn())));
    let smallest_ns = times_ns[0] / frames[0].len() as f64;
    for ((bytes, job), time_ns) in frames.iter().zip(jobs).zip(times_ns) {
        let (size, peak_bytes) = (bytes.len() as f64, allocation_counter::measure(job).bytes_max);
        let (byte_ns, memory) = (time_ns / size, peak_bytes as f64 / size);
        println!("| {size} | {byte_ns:.2} ns | {:.2} | {memory:.2} bytes |", byte_ns / smallest_ns);
    }
}

/// The median time of each job, given with its size in bytes. They take turns.
fn medians_ns<const N: usize>(jobs: [(usize, &dyn Fn()); N]) -> [f64; N] {
    let time_ns = |(bytes, job): (usize, &dyn Fn())| {
        let (repeats, began) = (ROUND_BYTES.div_ceil(bytes), Instant::now());
        (0..repeats).for_each(|_| job());
        began.elapsed().as_secs_f64() * 1e9 / repeats as f64
    };
    let mut rounds: Vec<_> = (0..ROUNDS).map(|_| jobs.map(time_ns)).collect();
    std::array::from_fn(|job| {
        rounds.sort_by(|one, other| one[job].total_cmp(&other[job]));
        rounds[ROUNDS / 2][job]
    })
}

/// The costliest kind of frame: a snapshot of players whose profiles come in the wrong order, and
/// hold as many small texts as they can.
fn crowd(players: usize) -> Vec<u8> {
    let mut frame = decode(&golden("snapshot/full"));
    let Message::SnapshotResponse { result: SnapshotResult::Ready { snapshot }, .. } =
        &mut frame.message
    else {
        panic!("that frame is a snapshot");
    };
    let ClientSnapshot { objects: Some(objects), profiles, legend: Some(marks), .. } =
        &mut **snapshot
    else {
        panic!("it has objects and a legend");
    };
    let mark = LegendMark { tag: "short".into(), text: "words".into(), ..marks[0].clone() };
    let profile = PlayerProfile { legend: vec![mark; 255], ..profiles[0].profile.clone() };
    let player = objects
        .iter()
        .find(|it| matches!(it, WorldObject::Player { .. }))
        .expect("and a player")
        .clone();
    let ids = 1..=u32::try_from(players).expect("a frame holds few");
    *objects = ids.clone().map(|id| with_id(player.clone(), id)).collect();
    *profiles = ids.rev().map(|id| ProfileEntry { id, profile: profile.clone() }).collect();
    encode(&frame)
}

fn with_id(mut player: WorldObject, new: u32) -> WorldObject {
    if let WorldObject::Player { id, .. } = &mut player {
        *id = new;
    }
    player
}

fn golden(name: &str) -> Vec<u8> {
    let row = padlink_golden::rows("drpc").into_iter().find(|row| row["name"] == name);
    padlink_golden::bytes(&row.expect("the row exists")["hex"])
}

fn decode(bytes: &[u8]) -> Frame {
    Frame::decode(bytes, VERSION).expect("the frame is sound")
}

fn encode(frame: &Frame) -> Vec<u8> {
    frame.encode(VERSION).expect("the frame is sound")
}
