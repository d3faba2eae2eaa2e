//! The frames that are measured.

use padlink_drpc::model::{ClientSnapshot, LegendMark, Message, ProfileEntry, SnapshotResult};
use padlink_drpc::model::{PlayerProfile, WorldObject};
use padlink_drpc::{Frame, MAX_FRAME_BYTES, Version};

const VERSION: Version = Version::V1_9;

/// A sixteenth of the largest frame, a quarter of it, and all of it.
pub fn worst_cases() -> [Vec<u8>; 3] {
    let players =
        (MAX_FRAME_BYTES - worst_case(0).len()) / (worst_case(1).len() - worst_case(0).len());
    [players / 16, players / 4, players].map(worst_case)
}

/// The costliest kind of frame: a snapshot of players whose profiles come in the wrong order, and
/// hold as many small texts as they can.
fn worst_case(players: usize) -> Vec<u8> {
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

pub fn golden(name: &str) -> Vec<u8> {
    let row = padlink_golden::rows("drpc").into_iter().find(|row| row["name"] == name);
    padlink_golden::bytes(&row.expect("the row exists")["hex"])
}

pub fn decode(bytes: &[u8]) -> Frame {
    Frame::decode(bytes, VERSION).expect("the frame is valid")
}

pub fn encode(frame: &Frame) -> Vec<u8> {
    frame.encode(VERSION).expect("the frame is valid")
}
