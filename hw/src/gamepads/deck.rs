//! Turns a Steam Deck's motion sensors back on.
//!
//! Steam turns them off whenever its layout has no use for them, and SDL does nothing to ask.

use std::time::{Duration, Instant};

use padlink_link::wire::input::InputState;

use super::hid::Writer;
use super::writer_thread::WriterThread;

/// Steam may turn them off again at any time, and asking too often would fight it.
const ASK_GAP: Duration = Duration::from_secs(4);

/// "Set settings", three bytes long: the sensors' mode is raw acceleration and raw rotation.
const SENSORS_ON: [u8; 6] = [0x00, 0x87, 0x03, 0x30, 0x18, 0x00];
const REPORT_BYTES: usize = 65;

pub(super) struct SensorWaker {
    worker: Option<WriterThread<()>>,
    asked_at: Option<Instant>,
}

impl SensorWaker {
    pub(super) fn new(path: &str) -> Self {
        let paths = [path.to_owned()];
        let mut report = [0; REPORT_BYTES];
        report[..SENSORS_ON.len()].copy_from_slice(&SENSORS_ON);
        let worker = WriterThread::start("motion sensors", move |()| {
            Writer::open(&paths)?.send_feature(&report);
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
