//! Two Remote Link nodes pair on loopback, and a press goes from one to the other.

use std::net::{Ipv4Addr, SocketAddr};

use padlink_link::ports::{DeviceHub, NoActuator};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::{InputState, button};
use padlink_link::{Config, OwnedEvent};
use padlink_net::Sockets;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bind = || Sockets::bind(Some(Ipv4Addr::LOCALHOST.into()), 0);
    let sockets = bind()?;
    let den_address = SocketAddr::new(sockets.address, sockets.port);
    let (den, mut den_events) = sockets.into_builder(Config::new("den")).build();
    let (office, mut office_events) = bind()?.into_builder(Config::new("office")).build();
    for node in [den.clone(), office.clone()] {
        tokio::spawn(async move { node.run().await });
    }

    let mut info = DeviceInfo::default();
    info.id = "pad".into();
    info.device_type = device_type::GAMEPAD;
    let pad = den.plug(info, Box::new(NoActuator))?;
    let mut pressed = InputState::default();
    pressed.buttons.set(button::SOUTH, true);
    den.input(pad, &pressed);

    den.open_pairing();
    office.connect(den_address.into());
    loop {
        let (node, event) = tokio::select! {
            Some(event) = den_events.recv() => (&den, event),
            Some(event) = office_events.recv() => (&office, event),
        };
        match event {
            // A real program first asks its user whether the other side shows `prompt.sas`.
            OwnedEvent::Confirm(prompt) => _ = node.answer(&prompt, true),
            OwnedEvent::Input { input, .. } if *input == pressed => break,
            _ => {}
        }
    }
    println!("office sees den's A button pressed.");
    Ok(())
}
