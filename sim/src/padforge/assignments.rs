//! Assignments on one of the model's links. It neither repeats a request nor remembers a reply.

use padlink_link::Fingerprint;
use padlink_link::ports::Player;
use padlink_link::wire::assignments::{Body, Message, Reply, Status};

use super::consumer::RemoteDevices;
use super::controllers::Controllers;

#[derive(Default)]
pub(super) struct Assignments {
    requests_made: u8,
    /// The controller that our user has ticked, until the table has come.
    ticked: Option<Player>,
}

impl Assignments {
    /// Starts to put one of our devices on one more of the peer's controllers.
    pub(super) fn tick(&mut self, id: &str, player: Player) -> Message {
        self.ticked = Some(player);
        self.request(id, Body::Query)
    }

    /// Takes a message from `peer`, and returns the one to send next, if any.
    pub(super) fn handle(
        &mut self,
        peer: Fingerprint,
        message: Message,
        remotes: &RemoteDevices,
        controllers: &mut Controllers,
    ) -> Option<Message> {
        if let Body::Reply(Reply { revision, .. }) = message.body {
            let slot = self.ticked.take()?.number() - 1;
            let set = Body::Set { revision, slot, assigned: true };
            return Some(self.request(&message.device_id, set));
        }
        let reply = match remotes.devices().find(|device| device.id == message.device_id) {
            Some(device) => controllers.answer(peer, device, &message.body),
            None => Reply {
                status: Status::Unavailable,
                revision: 0,
                profile: String::new(),
                slots: Vec::new(),
            },
        };
        Some(Message { body: Body::Reply(reply), ..message })
    }

    fn request(&mut self, id: &str, body: Body) -> Message {
        self.requests_made += 1;
        Message { request_id: [self.requests_made; 16], device_id: id.to_owned(), body }
    }
}
