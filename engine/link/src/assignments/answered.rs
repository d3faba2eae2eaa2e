use std::collections::VecDeque;

use crate::limits::MAX_REMEMBERED_REPLIES;
use crate::wire::assignments::{Message, Reply};

/// The latest requests from one peer, with our replies.
#[derive(Debug, Default)]
pub(crate) struct Answered(VecDeque<(Message, Reply)>);

/// What is known of a request.
#[derive(Debug, PartialEq)]
pub(crate) enum Recall {
    New,
    Repeat(Reply),
    /// Its id was used for a different request.
    Clash,
}

impl Answered {
    pub(crate) fn recall(&self, request: &Message) -> Recall {
        match self.0.iter().find(|(earlier, _)| earlier.request_id == request.request_id) {
            None => Recall::New,
            Some((earlier, reply)) if earlier == request => Recall::Repeat(reply.clone()),
            Some(_) => Recall::Clash,
        }
    }

    pub(crate) fn remember(&mut self, request: &Message, reply: &Reply) {
        if self.0.len() == MAX_REMEMBERED_REPLIES {
            self.0.pop_front();
        }
        self.0.push_back((request.clone(), reply.clone()));
    }
}
