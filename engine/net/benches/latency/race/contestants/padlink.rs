//! Two real nodes, from the owner's `input` call to the consumer's virtual pad.

use anyhow::Result;
use padlink_link::ports::DeviceHub;
use padlink_link::wire::input::InputState;

use super::{Input, Log, Route};
use crate::host::{Computer, wait_for};
use crate::race::taps::BUTTONS;
use crate::support::{Screen, plug};

pub fn connect(route: Route, seen: Log) -> Result<Input> {
    let (mut owner, mut consumer) = (Computer::new(route.local)?, Computer::new(route.local)?);
    owner.parts.pair_with(&mut consumer.parts);
    consumer.parts.pads = Box::new(Screen(move |state: &InputState| {
        seen.note((0..BUTTONS).map(|it| u8::from(state.buttons.contains(it.into())) << it).sum());
    }));
    let address = route.to(owner.parts.address);
    let (owner, consumer) = (owner.start()?, consumer.start()?);
    let pad = plug(&owner, "pad")?;
    consumer.connect(address.into());
    wait_for("padlink to link", || !consumer.status().remote.is_empty())?;

    let mut state = InputState::default();
    Ok(Box::new(move |buttons| {
        (0..BUTTONS).for_each(|it| state.buttons.set(it.into(), buttons >> it & 1 != 0));
        owner.input(pad, &state);
        Ok(())
    }))
}
