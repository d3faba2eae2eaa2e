//! An owner asks a consumer which player its device is, or changes that. Requests travel as
//! datagrams, so the asker repeats them and the answerer remembers what it replied.

mod answered;
mod asker;

pub(crate) use answered::{Answered, Recall};
pub(crate) use asker::Asker;
