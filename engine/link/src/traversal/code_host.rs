//! Makes this computer's code, and looks in the DHT for calls to it.

use std::net::{SocketAddr, SocketAddrV4};

use padlink_core::Instant;

use super::call_answer::CallAnswer;
use super::candidates::LocalCandidates;
use super::channels::OpenChannel;
use super::connectivity::Connectivity;
use super::port_mapper::PortMapper;
use super::{InternetUse, Time};
use crate::actions::{Actions, InternetJob, ScheduledJob};
use crate::event::OwnedEvent;
use crate::internet::Mailbox;
use crate::limits::{CODE_LIFE, DHT_POLL, MAX_LIVE_CODES};
use crate::links::Links;
use crate::pacing::earliest;
use crate::signalling::{CallRecord, Code, Nat, Prefix, new_code};

/// The codes that are answered, the newest last.
#[derive(Default)]
pub(super) struct CodeHost {
    codes: Vec<HostedCode>,
    /// The addresses in the code that is shown. There are none once that has expired.
    shown_for: Option<CodeAddresses>,
}

/// A code has room for two IPv4 addresses.
#[derive(Clone, Copy, PartialEq, Eq)]
struct CodeAddresses {
    public: Option<SocketAddrV4>,
    private: Option<SocketAddrV4>,
}

struct HostedCode {
    code: Code,
    expires_at: Instant,
    mailbox: Mailbox,
    read: ScheduledJob<Option<Vec<u8>>>,
    latest_call: Option<CallRecord>,
    /// Only the latest call is answered, so that knowing a code starts one punch at a time.
    answer: Option<CallAnswer>,
}

impl CodeHost {
    pub(super) fn newest(&self) -> Option<&Code> {
        self.codes().last()
    }

    pub(super) fn codes(&self) -> impl Iterator<Item = &Code> {
        self.codes.iter().map(|hosted| &hosted.code)
    }

    /// Shows a new code if the last has expired or this computer has moved. Returns the channels
    /// to any callers that have been reached.
    pub(super) fn poll(
        &mut self,
        time: Time,
        internet_use: &InternetUse,
        port_mapper: &PortMapper,
        connectivity: &mut Connectivity,
        links: &Links,
        actions: &mut Actions,
    ) -> Vec<OpenChannel> {
        if self.codes.last().is_some_and(|newest| time.now >= newest.expires_at) {
            self.shown_for = None;
        }
        self.codes.retain(|hosted| time.now < hosted.expires_at);
        if internet_use.hosts_code
            && !port_mapper.expects_answer()
            && let Some(ours) = connectivity.prober.result()
            && self.shown_for != Some(CodeAddresses::of(ours))
        {
            self.show_new_code(time, ours, connectivity.prefix(), actions);
        }

        let ours = connectivity.prefix();
        let needs_no_answer = |caller: Prefix| {
            let mut reached = links.peers().chain(internet_use.admitting.iter().copied());
            caller == ours || reached.any(|peer| caller == peer.into())
        };
        let may_read = internet_use.is_pairing_open && connectivity.has_dht();
        let mut channels = Vec::new();
        for hosted in &mut self.codes {
            hosted.read_calls(time, may_read, connectivity, actions);
            hosted.answer.take_if(|answer| needs_no_answer(answer.caller()));
            channels.extend(hosted.poll_answer(time.now, connectivity, actions));
        }
        channels
    }

    pub(super) fn deadline(&self) -> Instant {
        earliest(self.codes.iter().map(HostedCode::deadline))
    }

    fn show_new_code(
        &mut self,
        time: Time,
        ours: &LocalCandidates,
        prefix: Prefix,
        actions: &mut Actions,
    ) {
        let addresses = CodeAddresses::of(ours);
        // A forwarded port is the same for every caller, so there is nothing to predict.
        let nat = if ours.mapped.is_some() { Nat::Cone } else { ours.nat };
        let public = addresses.public.map(|public| (public, nat.into()));
        let code = new_code(public, addresses.private, prefix, time.unix + CODE_LIFE);
        // A calendar that is far wrong must not make codes expire as fast as they are made.
        let expires_at = time.now + code.expiry().saturating_sub(time.unix).max(CODE_LIFE / 2);
        actions.emit(OwnedEvent::Code(code.clone()));
        self.shown_for = Some(addresses);

        let same_code = self.codes.extract_if(.., |hosted| hosted.code == code).next();
        let hosted = same_code.unwrap_or_else(|| HostedCode::new(code));
        self.codes.push(HostedCode { expires_at, ..hosted });
        if self.codes.len() > MAX_LIVE_CODES {
            self.codes.remove(0);
        }
    }
}

impl CodeAddresses {
    fn of(ours: &LocalCandidates) -> Self {
        let ipv4 = |address: &SocketAddr| match address {
            SocketAddr::V4(address) => Some(*address),
            SocketAddr::V6(_) => None,
        };
        Self {
            public: ours.mapped.or(ours.public).as_ref().and_then(ipv4),
            private: ours.local.iter().find_map(ipv4),
        }
    }
}

impl HostedCode {
    fn new(code: Code) -> Self {
        let (mailbox, _signer) = Mailbox::for_calls(&code);
        let read = ScheduledJob::due_now();
        Self { code, expires_at: Instant::NEVER, mailbox, read, latest_call: None, answer: None }
    }

    fn read_calls(
        &mut self,
        time: Time,
        may_read: bool,
        connectivity: &Connectivity,
        actions: &mut Actions,
    ) {
        let start = || {
            may_read
                .then(|| actions.start(|reply| InternetJob::DhtGet(self.mailbox.clone(), reply)))
        };
        self.read.start_if_due(time.now, start);
        let Some(result) = self.read.poll_result() else { return };
        self.read.schedule(time.now + DHT_POLL);

        if let Ok(Some(record)) = result
            && let Ok(call) = CallRecord::decode(&record)
            && call.is_fresh(time.unix_s())
            && self.latest_call.as_ref() != Some(&call)
        {
            self.answer = Some(CallAnswer::new(time.now, call.clone(), connectivity));
            self.latest_call = Some(call);
        }
    }

    fn poll_answer(
        &mut self,
        now: Instant,
        connectivity: &mut Connectivity,
        actions: &mut Actions,
    ) -> Option<OpenChannel> {
        let answer = self.answer.as_mut()?;
        let channel = answer.poll(now, connectivity, actions);
        self.answer.take_if(|answer| answer.is_over());
        channel
    }

    fn deadline(&self) -> Instant {
        let answer = self.answer.as_ref().map(CallAnswer::deadline);
        earliest([self.expires_at, self.read.deadline()].into_iter().chain(answer))
    }
}
