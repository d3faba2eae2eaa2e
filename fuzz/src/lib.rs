//! Fuzz targets for the engine. `ci/fuzz` runs them under libFuzzer.
//!
//! Each is a plain function of bytes that panics when a property fails, so tests can call it too.

mod clock;
mod drpc;
mod entropy;
mod executor;
mod generate;
mod golden;
mod node;
mod parsers;
pub mod round_trip;
mod usb;

pub use parsers::descriptions;
use parsers::{handshake, internet, maps, payloads, sealed, text};

/// Every target.
pub const TARGETS: &[Target] = &[
    Target { name: "node", checks: &[Check(node::check, entropy::seeds)] },
    Target { name: "pages", checks: &[Check(node::pages::check, node::pages::seeds)] },
    Target {
        name: "frames",
        checks: &[
            Check(payloads::input, || golden::frames("input")),
            Check(payloads::trailer, || golden::frames("trailer")),
            Check(payloads::output, || golden::frames("output")),
            Check(payloads::beacon, payloads::beacon_seeds),
            Check(payloads::assignments, payloads::assignments_seeds),
            Check(payloads::capabilities, payloads::capabilities_seeds),
            Check(payloads::private, payloads::private_seeds),
            Check(payloads::admission, payloads::admission_seeds),
            Check(sealed::datagram, sealed::seeds),
        ],
    },
    Target {
        name: "device-list",
        checks: &[Check(payloads::device_list, || golden::frames("device-list"))],
    },
    Target {
        name: "descriptions",
        checks: &[
            Check(descriptions::payload, descriptions::payload_seeds),
            Check(descriptions::entry, descriptions::entry_seeds),
            Check(descriptions::codes, entropy::seeds),
            Check(descriptions::round_trip, entropy::seeds),
        ],
    },
    Target { name: "handshake", checks: &[Check(handshake::check, handshake::seeds)] },
    Target {
        name: "internet",
        checks: &[
            Check(internet::code, internet::code_seeds),
            Check(internet::frame, internet::frame_seeds),
            Check(internet::stun_answer, || golden::frames("stun")),
            Check(internet::records, internet::record_seeds),
            Check(internet::offers, entropy::seeds),
            Check(internet::channel, entropy::seeds),
        ],
    },
    Target {
        name: "text",
        checks: &[
            Check(text::input, || golden::values("input")),
            Check(text::effect, || golden::values("output")),
            Check(text::device_list, || golden::values("device-list")),
            Check(text::identity_blob, text::identity_blob_seeds),
            Check(text::destination, text::destination_seeds),
            Check(maps::check, maps::seeds),
        ],
    },
    Target {
        name: "round-trip",
        checks: &[
            Check(round_trip::input, entropy::seeds),
            Check(round_trip::output, entropy::seeds),
            Check(round_trip::device_list, entropy::seeds),
            Check(round_trip::assignments, entropy::seeds),
            Check(sealed::round_trip, entropy::seeds),
        ],
    },
    Target {
        name: "usb",
        checks: &[
            Check(usb::stream, usb::stream_seeds),
            Check(usb::session, entropy::seeds),
            Check(usb::import, usb::import_seeds),
        ],
    },
    Target {
        name: "drpc",
        checks: &[
            Check(drpc::codec::frame, drpc::codec::frame_seeds),
            Check(drpc::codec::json, drpc::codec::json_seeds),
        ],
    },
    Target {
        name: "drpc-session",
        checks: &[
            Check(drpc::endpoint::check, drpc::endpoint::seeds),
            Check(drpc::controller::check, drpc::controller::seeds),
            Check(drpc::endpoint::check_proxy, drpc::endpoint::seeds),
        ],
    },
];

/// Checks that share one corpus. An input's first byte picks the check that gets the rest.
pub struct Target {
    /// What `ci/fuzz` calls it.
    pub name: &'static str,
    checks: &'static [Check],
}

/// A property, and the inputs to start from.
struct Check(fn(&[u8]), fn() -> Vec<Vec<u8>>);

impl Target {
    /// Panics if `input` breaks a property.
    pub fn run(&self, input: &[u8]) {
        if let Some((&choice, rest)) = input.split_first() {
            let Check(check, _) = self.checks[usize::from(choice) % self.checks.len()];
            check(rest);
        }
    }

    /// The inputs to start from.
    pub fn seeds(&self) -> impl Iterator<Item = Vec<u8>> {
        (0..=u8::MAX).zip(self.checks).flat_map(|(choice, Check(_, seeds))| {
            seeds().into_iter().map(move |seed| [vec![choice], seed].concat())
        })
    }
}
