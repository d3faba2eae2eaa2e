//! A daRPC controller walks a simulated character to a tile, over a real pipe.

use std::error::Error;
use std::sync::Arc;

use padlink_drpc::model::{CommandKind, TilePosition, WalkTarget};
use padlink_drpc::{ClientOptions, Controller, Endpoint, EndpointOptions, SimulatedGame, Update};
use padlink_net::{OsEntropy, Pipe, SystemClock};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    // For the real game, use its process id and leave out the endpoint.
    let pid = std::process::id();
    let clock = Arc::new(SystemClock);
    let listener = Pipe::of_game(pid).listen()?;
    let options = EndpointOptions::new(pid);
    let endpoint = Endpoint::new(SimulatedGame::default(), clock.clone(), &OsEntropy, &options);
    tokio::spawn(async move { endpoint.run(&listener, drop).await });

    let mut controller =
        Controller::new(Box::new(Pipe::of_game(pid)), clock, ClientOptions::default());
    let commander = controller.commander();
    let (x, y) = (10, 13);
    let walk = CommandKind::Walk { target: WalkTarget::Destination { x, y } };
    tokio::spawn(async move { commander.submit(walk, 1000, 0).await });

    loop {
        if let Update::Disconnected(error) = controller.next().await {
            return Err(error.into());
        }
        let character = controller.state().and_then(|state| state.character.as_ref());
        let position = character.and_then(|character| character.location.as_ref()?.position);
        if position == Some(TilePosition { x, y }) {
            println!("Arrived at {x} {y}.");
            return Ok(());
        }
    }
}
