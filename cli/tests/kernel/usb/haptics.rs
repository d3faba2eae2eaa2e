//! `use --haptics`: sound that `aplay` plays on the virtual DualSense, on its way to the owner.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::Duration;

use padlink_link::reports::SonyModel;
use padlink_link::wire::output::Effect;
use padlink_usb::Feedback;
use rustix::time::{ClockId, clock_gettime};
use serde_json::json;
use tempfile::NamedTempFile;

use super::UsbDrivers;
use super::wired_dualsense::WiredDualSense;
use crate::consumer::dualsense::{FIRST_ADDRESS, dualsense};
use crate::consumer::feed_link::FeedLink;
use crate::nodes::Nodes;
use crate::support::eventually;

/// The start of the id that padlink gives to `WiredDualSense::plug(2)`, from its address.
const SECOND_PAD_ID: &str = "6dd6bd61";
const FRAME_BYTES: usize = 8;
const FRAMES_PER_MS: usize = 48;
/// Only a hung test waits this long.
const TIMEOUT: Duration = Duration::from_secs(60);

/// Sound in which no sample is zero, and no two frames are alike.
fn counting(length_ms: usize) -> Vec<u8> {
    let frame = |number: i16| [number, -number, 30_000 - number, number - 30_000];
    (1..).take(length_ms * FRAMES_PER_MS).flat_map(frame).flat_map(i16::to_le_bytes).collect()
}

/// The sound card on the same USB device as the DualSense that has this Bluetooth address.
struct Card(u32);

impl Card {
    fn of(address: &str) -> Self {
        let children = |path: &Path| {
            fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path())
        };
        let has_address = |hid: &PathBuf| {
            fs::read_to_string(hid.join("uevent")).is_ok_and(|it| it.contains(address))
        };
        let find = || {
            let hid = children(Path::new("/sys/bus/hid/devices")).find(has_address)?;
            let card =
                children(&hid.join("../..")).find_map(|it| children(&it.join("sound")).next())?;
            let card = Self(card.file_name()?.to_str()?.strip_prefix("card")?.parse().ok()?);
            Path::new(&card.playback_node()).exists().then_some(card)
        };
        eventually(|| find().is_some());
        find().unwrap()
    }

    fn playback_node(&self) -> String {
        format!("/dev/snd/pcmC{}D0p", self.0)
    }

    /// Up to a second fits in the card's buffer, so it does not matter how slowly `aplay` runs.
    fn play(&self, file: impl AsRef<Path>) -> Playing {
        let mut aplay = Command::new("aplay");
        aplay.args("-q --nonblock -t raw -f S16_LE -r 48000 -c 4 --buffer-size 48000".split(' '));
        aplay.arg(format!("-Dhw:{}", self.0)).arg(file.as_ref());
        Playing(aplay.spawn().unwrap())
    }

    /// How long ago, by the kernel's clock, it began to play.
    fn playing_for(&self) -> Option<Duration> {
        let now = Duration::try_from(clock_gettime(ClockId::Monotonic)).unwrap();
        let status = fs::read_to_string(format!("/proc/asound/card{}/pcm0p/sub0/status", self.0));
        let status = status.unwrap();
        let began_s = status.lines().find_map(|line| line.strip_prefix("trigger_time:"))?;
        now.checked_sub(Duration::from_secs_f64(began_s.trim().parse().ok()?))
    }
}

/// Dropping it stops the sound.
struct Playing(Child);

impl Drop for Playing {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// A file with `sound`, and then silence for the rest of a minute.
fn file_of(sound: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, sound).unwrap();
    file.as_file().set_len(60_000 * (FRAMES_PER_MS * FRAME_BYTES) as u64).unwrap();
    file
}

#[expect(clippy::explicit_write, reason = "the test harness would hide `eprintln!`")]
fn report(measurement: &str) {
    writeln!(std::io::stderr(), "{measurement}").unwrap();
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn four_channels_reach_a_feed_byte_for_byte() {
    let _drivers = UsbDrivers::load();
    let first_line = json!({"device": dualsense(), "haptics": true});
    let link = FeedLink::start_with_line(&["env"], &first_line, &["--haptics"]);
    let card = Card::of(FIRST_ADDRESS);
    // The owner's socket has room for all of it, so none is lost however slowly the owner runs.
    let sound = counting(180);
    let file = file_of(&sound);
    let _playing = card.play(&file);

    let next_block = || hex::decode(link.owner.next("haptics")["pcm"].as_str().unwrap()).unwrap();
    let mut arrived = next_block();
    if let Some(delay) = card.playing_for() {
        report(&format!("the first sound reached the owner {delay:.0?} after aplay began it"));
    }
    while arrived.len() < sound.len() {
        arrived.extend(next_block());
    }
    assert!(arrived[..sound.len()] == sound);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn the_right_one_of_two_wired_dualsenses_plays_them_and_rumbles_if_its_card_is_taken() {
    let _drivers = UsbDrivers::load();
    let other = WiredDualSense::plug(1);
    Card::of(&other.address);
    let pad = WiredDualSense::plug(2);
    Card::of(&pad.address);
    let nodes = Nodes::link(&["share", "--device", SECOND_PAD_ID], &["use", "--haptics"]);
    let virtual_card = Card::of(FIRST_ADDRESS);

    // The owner can queue all of it, so none is dropped however slowly the pad plays.
    let sound = counting(15);
    let file = file_of(&sound);
    let playing = virtual_card.play(&file);
    let played = played_until(&pad, &sound[sound.len() - FRAME_BYTES..]);
    let is_silent = |frame: &&[u8]| *frame == [0; FRAME_BYTES];
    let head_start_ms = played.chunks(FRAME_BYTES).take_while(is_silent).count() / FRAMES_PER_MS;
    report(&format!("the owner queued {head_start_ms} ms ahead of the first sound"));
    let felt = Vec::from_iter(played.chunks(FRAME_BYTES).filter(|it| !is_silent(it))).concat();
    assert!(felt == sound, "{} bytes of {}", felt.len(), sound.len());
    drop(playing);

    // padlink keeps a card for a while, so it can be taken only from a new pad.
    drop(pad);
    nodes.owner.message("No longer sharing");
    let pad = WiredDualSense::plug(2);
    let _taken = File::create(Card::of(&pad.address).playback_node()).unwrap();
    let _playing = virtual_card.play("/dev/urandom");
    nodes.owner.message("another program is using its sound card");
    while !runs_both_motors(pad.feedback.recv_timeout(TIMEOUT).unwrap()) {}
    assert!(!other.feedback.try_iter().any(|it| matches!(it, Feedback::Sound(_))));
}

/// All that the pad's sound device plays, until it has played `last_frame`.
fn played_until(pad: &WiredDualSense, last_frame: &[u8]) -> Vec<u8> {
    let mut played = Vec::new();
    while !played.chunks(FRAME_BYTES).any(|frame| frame == last_frame) {
        if let Feedback::Sound(pcm) = pad.feedback.recv_timeout(TIMEOUT).unwrap() {
            played.extend(pcm);
        }
    }
    played
}

fn runs_both_motors(feedback: Feedback) -> bool {
    let Feedback::Effect(Effect::SonyEffect(body)) = feedback else { return false };
    SonyModel::motor_levels(&body).is_some_and(|levels| !levels.contains(&0))
}
