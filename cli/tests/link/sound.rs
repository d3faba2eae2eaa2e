//! Speaker sound, through SDL's file-backed sound device.

use std::fs::File;
use std::io::Read;

use crate::TestDir;
use crate::support::{Fifo, Node, failure, node_command};

/// A tenth of a second in which no sample is zero and no two are alike.
fn samples() -> Vec<i16> {
    (1..=4800).flat_map(|step| [step * 6, -step]).collect()
}

/// What the owner's speaker plays for a consumer with these flags, less the silence.
fn played_samples(dir: &TestDir, flags: &[&str], count: usize) -> Vec<i16> {
    let speaker = Fifo::new(dir.path("speaker"));
    let args = ["share", "--feed", dir.fifo.arg(), "--speaker", "default"];
    let mut owner = node_command(&dir.path("den"), &args);
    owner.env("SDL_AUDIO_DRIVER", "disk").env("SDL_AUDIO_DISK_OUTPUT_FILE", speaker.arg());
    let mut owner = Node::spawn(owner);
    let address = owner.address();
    let mut consumer =
        node_command(&dir.path("office"), &[&["use", &address, "--print"], flags].concat());
    consumer.env("SDL_AUDIO_DRIVER", "disk").env("SDL_AUDIO_DISK_INPUT_FILE", dir.path("raw"));
    let mut consumer = Node::spawn(consumer);
    owner.pair_with(&mut consumer);
    let _pad = dir.fifo.plug("pad");

    // Ten seconds, so that lost sound fails the test and does not hang it.
    let mut played = File::open(speaker.arg()).unwrap().take(48_000 * 4 * 10);
    let samples = std::iter::from_fn(|| {
        let mut sample = [0; 2];
        played.read_exact(&mut sample).ok().map(|()| i16::from_le_bytes(sample))
    });
    samples.filter(|&sample| sample != 0).take(count).collect()
}

fn write_wav(dir: &TestDir, channels: u16, bits_per_sample: u16, samples: &[i16]) -> String {
    let sample_rate = 48_000;
    let sample_format = hound::SampleFormat::Int;
    let spec = hound::WavSpec { channels, sample_rate, bits_per_sample, sample_format };
    let mut wav = hound::WavWriter::create(dir.path("sound.wav"), spec).unwrap();
    for &sample in samples {
        wav.write_sample(i32::from(sample) << (bits_per_sample - 16)).unwrap();
    }
    wav.finalize().unwrap();
    dir.path("sound.wav").to_str().unwrap().to_owned()
}

#[test]
fn a_wav_file_is_played_sample_for_sample() {
    let dir = TestDir::new();
    let samples = samples();
    let wav = write_wav(&dir, 2, 16, &samples);
    assert_eq!(played_samples(&dir, &["--sound-file", &wav], samples.len()), samples);
}

#[test]
fn a_mono_file_of_24_bits_is_played_in_both_ears() {
    let dir = TestDir::new();
    let samples = samples();
    let wav = write_wav(&dir, 1, 24, &samples);
    let doubled: Vec<_> = samples.iter().flat_map(|&sample| [sample; 2]).collect();
    assert_eq!(played_samples(&dir, &["--sound-file", &wav], doubled.len()), doubled);
}

#[test]
fn a_recording_is_played_sample_for_sample() {
    let dir = TestDir::new();
    let samples = samples();
    let raw: Vec<_> = samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
    std::fs::write(dir.path("raw"), raw).unwrap();
    assert_eq!(played_samples(&dir, &["--sound-from", "Default"], samples.len()), samples);
}

#[test]
fn a_source_that_cannot_be_used_is_named_at_the_start() {
    let dir = TestDir::new();
    std::fs::write(dir.path("song.mp3"), b"ID3\x04 and so on, for a good while").unwrap();
    let song = dir.path("song.mp3");
    let cases = [
        (["--sound-file", song.to_str().unwrap()], "song.mp3 as a WAV file"),
        (["--sound-from", "kazoo"], "\"kazoo\" in its name. There are: default"),
    ];
    for (flags, cause) in cases {
        let mut command = node_command(&dir.path("office"), &["use", "--print"]);
        let message = failure(command.args(flags).env("SDL_AUDIO_DRIVER", "dummy"));
        assert!(message.contains(cause), "{message}");
    }
}
