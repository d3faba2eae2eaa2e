//! Why a node did not do what its user asked.

use std::io;

use crate::player::Player;
use crate::wire::assignments::Status;

/// Why a request was not carried out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RequestError {
    /// The fingerprint is not a paired peer's.
    #[error("that computer is not paired")]
    NotPaired,
    /// No device has that id.
    #[error("there is no such device")]
    NoSuchDevice,
    /// Only gamepads, joysticks and wheels can be players.
    #[error("only a gamepad, joystick or wheel can be a player")]
    NotAGamepad,
    /// A consumer holds the device's lease.
    #[error("a game has used its motors in the last three seconds")]
    Leased,
    /// The id does not fit an assignment request.
    #[error("its id is longer than the 128 bytes that a request can carry")]
    IdTooLong,
    /// The peer did not reply in five seconds.
    #[error("the other computer did not answer")]
    NoAnswer,
    /// The peer replied with a status other than ok.
    #[error("the other computer refused")]
    Refused(Status),
    /// The change holds for this run, and the node keeps trying to store it.
    #[error("the change is in force but not saved yet: {0}")]
    NotSaved(#[from] io::Error),
    /// The node takes no devices from its peers.
    #[error("this computer only shares. Do that on the one with the game")]
    NotConsuming,
    /// A pad that is plugged into this computer is that player.
    #[error("{0} is a pad that is plugged in here, and only the system can move that")]
    LocalPlayer(Player),
    /// No computer that would use the devices is linked.
    #[error("no computer that uses this one's pads is linked")]
    NobodyToSwitchTo,
    /// The peer is a browser, and only a computer will do.
    #[error("that is a browser, which has no game to play with this computer's pads")]
    IsBrowser,
}
