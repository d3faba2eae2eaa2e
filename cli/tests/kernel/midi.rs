//! From a MIDI keyboard on the kernel's virtual sound card to ALSA's own `aseqdump`.

use std::fs::{self, File};
use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::Receiver;
use std::time::Duration;

use crate::nodes::Nodes;
use crate::support::lines_of;
use crate::wait;

/// What is written to its raw device comes out of its sequencer port, as if it had been played.
struct Keyboard(File);

impl Keyboard {
    fn plug() -> Self {
        modprobe(&["snd-virmidi", "midi_devs=1"]);
        let open = || File::options().write(true).open("/dev/snd/midiC0D0");
        wait::until("the card's device opens", true, || open().is_ok());
        Self(open().unwrap())
    }

    fn play(&mut self, bytes: &[u8]) {
        self.0.write_all(bytes).unwrap();
    }
}

/// Prints what a synthesiser would be sent.
struct Listener {
    process: Child,
    lines: Receiver<String>,
}

impl Listener {
    fn of(client: &str) -> Self {
        wait::until("the port is listed", true, || clients().contains(client));
        let mut command = Command::new("stdbuf");
        command.args(["-oL", "aseqdump", "-p", client]).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let listener = Self { lines: lines_of(process.stdout.take().unwrap()), process };
        while !listener.next().starts_with("Event") {}
        listener
    }

    /// The next line, without the port that it came from.
    fn next(&self) -> String {
        let line = self.lines.recv_timeout(Duration::from_secs(25)).unwrap();
        line.split_whitespace().skip(1).collect::<Vec<_>>().join(" ")
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn modprobe(args: &[&str]) {
    assert!(Command::new("/usr/sbin/modprobe").args(args).status().unwrap().success());
}

fn clients() -> String {
    fs::read_to_string("/proc/asound/seq/clients").unwrap()
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_named_keyboard_is_refused_then_played_with_its_velocities_and_leaves_no_note_hanging() {
    modprobe(&["snd-seq"]);
    let mut nodes = Nodes::link(&["share", "--device", "midi 0-0"], &["use"]);
    let mut keyboard = Keyboard::plug();
    nodes.consumer.message("can control programs by MIDI");
    assert!(!clients().contains("padlink MIDI"));

    nodes.allow_keyboard();
    let listener = Listener::of("padlink MIDI");
    // Instruments send clock ticks and system messages among their notes.
    let dump = [&[0xf0][..], &[1; 3000], &[0xf7, 0xf8]].concat();
    keyboard.play(&dump);
    for (bytes, expected) in [
        ([0x90, 60, 33], "Note on 0, note 60, velocity 33"),
        ([0x95, 64, 127], "Note on 0, note 64, velocity 127"),
        ([0xb0, 64, 127], "Control change 0, controller 64, value 127"),
        ([0xe0, 0x7f, 0x7f], "Pitch bend 0, value 8191"),
        ([0x90, 60, 0], "Note off 0, note 60, velocity 0"),
    ] {
        keyboard.play(&bytes);
        assert_eq!(listener.next(), expected);
    }

    nodes.owner.kill();
    let expected = [
        "Control change 0, controller 64, value 0",
        "Pitch bend 0, value 0",
        "Note off 0, note 64, velocity 0",
    ];
    assert_eq!(expected.map(|_| listener.next()), expected);
    wait::until("the port is listed", false, || clients().contains("padlink MIDI"));
}
