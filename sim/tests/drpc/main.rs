//! The shipped daRPC controller and endpoint in the simulator.

mod commands;
mod following;
mod health;
mod polls;
mod proxy;
mod seeds;

use padlink_drpc::model::{CommandKind, CommandOperation, CommandResult, CommandState};
use padlink_drpc::{Client, ClientOptions, EndpointOptions};
use padlink_sim::drpc::Rig;

/// A game, and a bare connection to it.
struct Fixture {
    rig: Rig,
    client: Client,
}

impl Fixture {
    fn new() -> Self {
        Self::with(EndpointOptions::new(0))
    }

    fn with(options: EndpointOptions) -> Self {
        let mut rig = Rig::new(0, options);
        let client = rig.connect(&ClientOptions::default()).expect("the game is running");
        Self { rig, client }
    }

    fn command(&mut self, operation: CommandOperation) -> CommandResult {
        self.rig.world.finish(self.client.command(operation)).expect("the connection holds")
    }

    fn submit(&mut self, kind: CommandKind, timeout_ms: u16, wait_ms: u16) -> CommandResult {
        self.command(CommandOperation::Submit { kind, timeout_ms, wait_ms })
    }
}

/// A game, and a controller that has caught up with it.
fn followed(options: EndpointOptions) -> Rig {
    let mut rig = Rig::new(0, options);
    rig.follow(ClientOptions::default());
    assert_eq!(rig.converge(padlink_sim::seconds(1)), Ok(()));
    rig
}

fn state(result: &CommandResult) -> Option<CommandState> {
    result.status().map(|status| status.state)
}
