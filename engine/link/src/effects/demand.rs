//! Sensors that cost battery stay off until a consumer asks for them, and keeps asking.

use std::collections::BTreeMap;

use padlink_core::Instant;
use serde::{Deserialize, Serialize};

use crate::limits::{DEMAND_LIFE, DEMAND_REPEAT};
use crate::models::Fact;
use crate::trust::Fingerprint;
use crate::wire::device_list::{DeviceInfo, device_type};

/// A sensor that is on only while it is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Demand {
    /// An NFC reader.
    Nfc = 1,
    /// A Ring-Con.
    RingCon = 2,
    /// A right Joy-Con's infrared camera.
    IrCamera = 3,
    /// A MIDI input, whose port a PadForge may otherwise keep closed.
    Midi = 4,
}

impl Demand {
    pub(crate) const ALL: [Self; 4] = [Self::Nfc, Self::RingCon, Self::IrCamera, Self::Midi];

    pub(crate) fn decode(payload: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|&kind| payload.first() == Some(&(kind as u8)))
    }

    /// Whether `device` has this sensor, or can have it attached.
    pub(crate) fn is_found_on(self, device: &DeviceInfo) -> bool {
        match self {
            Self::Nfc => device.nfc_reader || device.device_type == device_type::NFC_READER,
            Self::RingCon | Self::IrCamera => {
                device.is(Fact::JoyConRight) || device.is(Fact::JoyConPair)
            }
            Self::Midi => device.device_type == device_type::MIDI,
        }
    }
}

/// The consumer's side. There is no message for off: it just stops asking.
#[derive(Debug, Default)]
pub(crate) struct DemandSender {
    requests: BTreeMap<Demand, Request>,
}

#[derive(Debug, Default)]
struct Request {
    /// Something on this computer would use the sensor's data.
    has_use: bool,
    /// What a program has said, which overrules that.
    choice: Option<bool>,
    /// When it may next be sent.
    due: Instant,
}

impl Request {
    fn is_wanted(&self) -> bool {
        self.choice.unwrap_or(self.has_use)
    }
}

impl DemandSender {
    pub(crate) fn set(&mut self, demand: Demand, on: bool) {
        self.requests.entry(demand).or_default().choice = Some(on);
    }

    pub(crate) fn set_has_use(&mut self, demand: Demand, has_use: bool) {
        self.requests.entry(demand).or_default().has_use = has_use;
    }

    /// The demands to send now.
    pub(crate) fn poll(&mut self, now: Instant) -> Vec<Demand> {
        let mut sending = Vec::new();
        for (&demand, request) in &mut self.requests {
            if request.is_wanted() && now >= request.due {
                request.due = now + DEMAND_REPEAT;
                sending.push(demand);
            }
        }
        sending
    }

    pub(crate) fn deadline(&self) -> Instant {
        let wanted = self.requests.values().filter(|request| request.is_wanted());
        wanted.map(|request| request.due).min().unwrap_or(Instant::NEVER)
    }
}

/// The owner's side: who last asked for each sensor, and until when that holds.
#[derive(Debug, Default)]
pub(crate) struct DemandLatch(BTreeMap<Demand, (Fingerprint, Instant)>);

impl DemandLatch {
    /// Keeps the sensor on for a while longer, and returns whether it was off.
    pub(crate) fn renew(&mut self, now: Instant, peer: Fingerprint, demand: Demand) -> bool {
        self.0.insert(demand, (peer, now + DEMAND_LIFE)).is_none()
    }

    /// The sensors to turn off.
    pub(crate) fn poll_lapses(&mut self, now: Instant) -> Vec<(Fingerprint, Demand)> {
        let lapsed = self.0.extract_if(.., |_, (_, until)| now >= *until);
        lapsed.map(|(demand, (peer, _))| (peer, demand)).collect()
    }

    pub(crate) fn deadline(&self) -> Instant {
        self.0.values().map(|&(_, until)| until).min().unwrap_or(Instant::NEVER)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;

    #[test]
    fn switching_a_demand_on_and_off_sends_it_no_more_than_once_a_second() {
        let mut sender = DemandSender::default();
        let sent = (0..2500).filter(|ms| {
            sender.set(Demand::Nfc, ms % 2 == 0);
            !sender.poll(at_ms(*ms)).is_empty()
        });
        assert_eq!(sent.collect::<Vec<_>>(), [0, 1000, 2000]);
    }

    #[test]
    fn further_bytes_are_ignored_and_unknown_kinds_are_nothing() {
        let payloads: [&[u8]; 4] = [&[2, 9], &[], &[0], &[5]];
        assert_eq!(payloads.map(Demand::decode), [Some(Demand::RingCon), None, None, None]);
    }
}
