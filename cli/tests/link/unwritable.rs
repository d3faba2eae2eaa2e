//! Standard output that cannot be written.

use std::fs::File;
use std::process::{Command, Stdio};

use crate::TestDir;
use crate::support::{failure_of, node_command, padlink};

fn commands(dir: &TestDir) -> Vec<Command> {
    let plain = |args: &[&str]| {
        let mut command = padlink(&dir.path("office"));
        command.current_dir(dir.path("")).args(args);
        command
    };
    vec![
        node_command(&dir.path("den"), &["share", "--feed", dir.fifo.arg()]),
        plain(&["use", "--print", "--bind", "127.0.0.1", "--port", "0"]),
        plain(&["drpc", "serve", "--socket", "game"]),
        plain(&["demo"]),
        plain(&["peers", "--json"]),
        plain(&["--help"]),
        plain(&["--version"]),
    ]
}

#[test]
fn a_full_disk_is_a_failure() {
    for mut command in commands(&TestDir::new()) {
        let full = File::options().write(true).open("/dev/full").unwrap();
        let message = failure_of(command.stdout(full).stderr(Stdio::piped()).spawn().unwrap());
        let expected = "cannot write to standard output: No space left";
        assert!(message.contains(expected), "{command:?}: {message}");
    }
}

#[test]
fn a_closed_pipe_is_a_quiet_end() {
    for mut command in commands(&TestDir::new()) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = command.stdout(writer).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !message.contains("cannot write"), "{message}");
    }
}
