//! Our replies to one peer's latest requests, so that a repeat is not carried out twice.

use std::collections::VecDeque;

use crate::limits::MAX_REMEMBERED_REPLIES;
use crate::wire::assignments::{Message, Reply};

#[derive(Debug, Default)]
pub(crate) struct ReplyCache(VecDeque<(Message, Reply)>);

/// What is known of a request.
#[derive(Debug, PartialEq)]
pub(crate) enum Cached {
    New,
    Repeat(Reply),
    /// Its id was used for a different request.
    IdReused,
}

impl ReplyCache {
    pub(crate) fn look_up(&self, request: &Message) -> Cached {
        match self.0.iter().find(|(earlier, _)| earlier.request_id == request.request_id) {
            None => Cached::New,
            Some((earlier, reply)) if earlier == request => Cached::Repeat(reply.clone()),
            Some(_) => Cached::IdReused,
        }
    }

    pub(crate) fn insert(&mut self, request: &Message, reply: &Reply) {
        if self.0.len() == MAX_REMEMBERED_REPLIES {
            self.0.pop_front();
        }
        self.0.push_back((request.clone(), reply.clone()));
    }
}
