//! What a Steam Deck needs besides SDL: its motion sensors turned on, and its stick touch read.

use std::time::{Duration, Instant};

use padlink_link::reports::steam_deck;
use padlink_link::wire::input::InputState;

use super::hid::{Reader, Writer};
use super::report::Change;
use super::writer_thread::WriterThread;

/// Steam may turn them off again at any time, and asking too often would fight it.
const ASK_GAP: Duration = Duration::from_secs(4);

/// Steam turns the sensors off whenever its layout has no use for them, and SDL does not ask.
pub(super) struct SensorWaker {
    worker: Option<WriterThread<()>>,
    asked_at: Option<Instant>,
}

impl SensorWaker {
    pub(super) fn new(path: &str) -> Self {
        let paths = [path.to_owned()];
        let worker = WriterThread::start("motion sensors", move |()| {
            Writer::open(&paths)?.send_feature(&steam_deck::sensors_on());
            None
        });
        Self { worker, asked_at: None }
    }

    /// A sensor that is on feels gravity, so only one that is off reads all zeros.
    pub(super) fn watch(&mut self, state: &InputState) {
        let is_off = [state.gyro, state.accel] == [Some([0.0; 3]); 2];
        if is_off && self.asked_at.is_none_or(|asked_at| asked_at.elapsed() >= ASK_GAP) {
            self.asked_at = Some(Instant::now());
            if let Some(worker) = &self.worker {
                worker.order(());
            }
        }
    }
}

/// Reads the same reports as SDL does, for the bits that SDL has no event for.
pub(super) struct StickTouch(Reader);

impl StickTouch {
    /// Gives `None` unless SDL reads the Deck as a HID device, at `path`.
    pub(super) fn open(path: &str) -> Option<Self> {
        Reader::open(path).map(Self)
    }

    /// What the latest report says, if any has come.
    pub(super) fn read(&self) -> Option<Change> {
        let mut report = [0; steam_deck::REPORT_BYTES];
        let mut latest = None;
        while let Some(length) = self.0.read(&mut report) {
            latest = steam_deck::stick_touch(&report[..length]).or(latest);
        }
        latest.map(Change::StickTouch)
    }
}
