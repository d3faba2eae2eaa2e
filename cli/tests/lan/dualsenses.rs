//! An owner with many fed pads, each described as fully as a real DualSense.

use serde_json::json;
use tempfile::TempDir;

use crate::computer::Computer;
use crate::support::{FedPad, Fifo, Node};

pub struct DualSenses {
    fifos: Vec<Fifo>,
    _directory: TempDir,
}

impl DualSenses {
    pub fn new(count: usize) -> Self {
        let directory = TempDir::new().unwrap();
        let fifo = |number: usize| Fifo::new(directory.path().join(number.to_string()));
        Self { fifos: (0..count).map(fifo).collect(), _directory: directory }
    }

    /// Starts `share`, with none of them plugged in.
    pub fn share_on(&self, computer: &Computer) -> Node {
        let mut args = vec!["share"];
        args.extend(self.fifos.iter().flat_map(|fifo| ["--feed", fifo.arg()]));
        computer.start(&args)
    }

    pub fn id(number: usize) -> String {
        format!("054c0ce6{number:024x}")
    }

    pub fn plug(&self, number: usize) -> FedPad {
        self.fifos[number].plug_device(json!({
            "id": Self::id(number), "name": "DualSense Wireless Controller",
            "vendor_id": 0x054c, "product_id": 0x0ce6,
            "serial": format!("12:22:33:44:55:{number:02x}"),
            "sdl_guid": "030057564c050000e60c000000016800",
            "axes": 6, "buttons": 22, "hats": 1, "raw_axes": 6, "raw_buttons": 13,
            "supported_buttons": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 16],
            "rumble": true, "gyro": true, "accel": true, "touchpad": true, "touchpad_fingers": [2],
        }))
    }
}
