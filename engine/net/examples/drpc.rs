//! A daRPC controller walks a simulated character to a tile, over a real pipe.

use std::error::Error;
use std::sync::Arc;

use padlink_drpc::model::{CommandKind, TilePosition, WalkTarget};
use padlink_drpc::{ClientOptions, Controller, Endpoint, EndpointOptions, Update, Village};
use padlink_net::{OsEntropy, Pipe, SystemClock};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    // For the real game, use its process id and leave out the endpoint.
    let (pid, clock) = (std::process::id(), Arc::new(SystemClock));
    let listener = Pipe::of_game(pid).listen()?;
    let game =
        Endpoint::new(Village::default(), clock.clone(), &OsEntropy, &EndpointOptions::new(pid));
    tokio::spawn(async move { game.run(&listener, drop).await });

    let mut controller =
        Controller::new(Box::new(Pipe::of_game(pid)), clock, ClientOptions::default());
    let (commander, x, y) = (controller.commander(), 10, 13);
    let walk = CommandKind::Walk { target: WalkTarget::Destination { x, y } };
    tokio::spawn(async move { commander.submit(walk, 1000, 0).await });

    loop {
        if let Update::Disconnected(error) = controller.next().await {
            return Err(error.into());
        }
        let character = controller.state().and_then(|state| state.character.as_ref());
        if character.and_then(|it| it.location.as_ref()?.position) == Some(TilePosition { x, y }) {
            println!("Arrived at {x} {y}.");
            return Ok(());
        }
    }
}
