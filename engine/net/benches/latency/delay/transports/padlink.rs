//! Two real nodes, from the owner's `input` call to the consumer's virtual pad.

use anyhow::Result;
use padlink_link::ports::DeviceHub;
use padlink_link::wire::input::InputState;

use super::{ButtonLog, Route, SendButtons};
use crate::delay::taps::BUTTONS;
use crate::host::{UnstartedNode, wait_for};
use crate::support::{PadCallback, plug};

pub fn connect(route: Route, seen: ButtonLog) -> Result<SendButtons> {
    let mut owner = UnstartedNode::new(route.local)?;
    let mut consumer = UnstartedNode::new(route.local)?;
    owner.parts.pair_with(&mut consumer.parts);
    consumer.parts.pads = Box::new(PadCallback(move |state: &InputState| {
        let held = (0..BUTTONS).filter(|&button| state.buttons.contains(button.into()));
        seen.record(held.map(|button| 1 << button).sum());
    }));
    let address = route.to(owner.parts.address);
    let owner = owner.start()?;
    let consumer = consumer.start()?;
    let pad = plug(&owner, "pad")?;
    consumer.connect(address.into());
    wait_for("padlink to link", || !consumer.status().remote.is_empty())?;

    let mut state = InputState::default();
    Ok(Box::new(move |buttons| {
        for button in 0..BUTTONS {
            state.buttons.set(button.into(), buttons >> button & 1 != 0);
        }
        owner.input(pad, &state);
        Ok(())
    }))
}
