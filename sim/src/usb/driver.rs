//! A USB/IP driver, with a game behind it.

use padlink_usb::testing::{Host, Request, System};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::Pad;

/// One millisecond of four channels.
pub(super) const SOUND_PACKET_BYTES: u16 = 384;

pub(super) struct Driver {
    pub(super) host: Host,
    pad: Pad,
    /// How many reads it keeps waiting.
    read_depth: usize,
    is_reading: bool,
    is_playing: bool,
}

impl Driver {
    pub(super) fn new(system: System, pad: Pad) -> Self {
        let read_depth = if system == System::Linux { 1 } else { 4 };
        Self { host: Host::new(system), pad, read_depth, is_reading: true, is_playing: false }
    }

    /// What it asks now. Once it is calm, the game only reads.
    pub(super) fn act(&mut self, random: &mut ChaCha8Rng, is_calm: bool) -> Vec<Request> {
        let reads = self.waiting(|request| matches!(request, Request::Read { .. }));
        let plays = self.waiting(|request| matches!(request, Request::Play { .. }));
        let unlink =
            |all: &[u32]| Vec::from_iter(all.iter().map(|&target| Request::Unlink { target }));
        let mut requests = Vec::new();

        if is_calm {
            (self.is_reading, self.is_playing) = (true, false);
        } else if random.random_ratio(1, 2500) {
            self.is_reading = !self.is_reading;
            requests.extend(unlink(&reads));
        } else if self.pad == Pad::DualSense && random.random_ratio(1, 1500) {
            self.is_playing = !self.is_playing;
            requests.extend(unlink(&plays));
        } else if random.random_ratio(1, 100) {
            requests.push(self.rumble(random.random()));
        } else if random.random_ratio(1, 200) {
            // Nearly all of these stall. None of them writes, so none may change anything.
            let setup = [0x80 | random.random::<u8>(), 6, 0, random.random_range(0..8), 0, 0];
            requests.push(Request::get(setup, random.random()));
        }

        if self.is_reading && reads.len() < self.read_depth {
            let endpoint = if self.pad == Pad::Xbox360 { 0x81 } else { 0x84 };
            requests.push(Request::Read { endpoint, room_bytes: 64 });
        }
        if self.is_playing && plays.len() < 3 {
            let mut data = vec![0; random.random_range(1..=10) * usize::from(SOUND_PACKET_BYTES)];
            random.fill(&mut data[..]);
            requests.push(Request::Play { endpoint: 1, data, packet_bytes: SOUND_PACKET_BYTES });
        }
        requests
    }

    fn rumble(&self, level: u8) -> Request {
        match self.pad {
            Pad::Xbox360 => Request::Write { endpoint: 1, data: vec![0, 8, 0, level, 0, 0, 0, 0] },
            Pad::DualSense => Request::Write { endpoint: 3, data: vec![2, 3, 0, 0, level] },
        }
    }

    fn waiting(&self, is_wanted: fn(&Request) -> bool) -> Vec<u32> {
        let unanswered = self.host.unanswered().iter();
        unanswered
            .filter(|(_, request)| is_wanted(request))
            .map(|(&sequence, _)| sequence)
            .collect()
    }
}
