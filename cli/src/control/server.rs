//! The node's end of the control socket: one task for each client.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use padlink_hw::Claims;
use padlink_link::{Destination, Node, PAIRING_WINDOW, Sas};
use tokio::sync::broadcast::error::RecvError;

use super::framing::{Framed, MAX_REQUEST_BYTES, REQUEST_TOO_LONG, Received};
use super::run_state::Subscription;
use super::socket::{ServerStream, Socket};
use super::{PairingEvent, Report, Request, Response, RunState, actions, guests};
use crate::home::Home;
use crate::output::Invitation;
use crate::output::error_chain;
use crate::output::require_internet_feature;

const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(100);

/// Answers the control socket for a running node.
pub(crate) struct Server(Socket);

/// What every client's task needs.
struct Service {
    node: Node,
    state: Arc<RunState>,
    claims: Claims,
    name: String,
    port: u16,
}

impl Server {
    pub(crate) fn listen(home: &Home) -> anyhow::Result<Self> {
        Socket::listen(home.path()).map(Self).with_context(|| {
            let home = home.path().display();
            format!("cannot make the control socket in {home} (choose another place with --home)")
        })
    }

    /// Never completes.
    pub(crate) async fn serve(
        &self,
        node: Node,
        state: Arc<RunState>,
        claims: Claims,
        name: String,
        port: u16,
    ) {
        let service = Arc::new(Service { node, state, claims, name, port });
        loop {
            match self.0.accept().await {
                Ok(stream) => drop(tokio::spawn(service.clone().handle_connection(stream))),
                Err(_) => tokio::time::sleep(ACCEPT_RETRY_DELAY).await,
            }
        }
    }
}

/// One client.
type Connection = Framed<ServerStream>;

impl Service {
    async fn handle_connection(self: Arc<Self>, stream: ServerStream) -> io::Result<()> {
        let mut connection = Framed::new(stream, MAX_REQUEST_BYTES);
        loop {
            let request = match connection.receive().await {
                Ok(Received::Message(request)) => request,
                Ok(Received::TooLong) => {
                    connection.send(&too_long()).await?;
                    continue;
                }
                Ok(Received::Closed) => return Ok(()),
                Err(error) => {
                    let message =
                        format!("the running padlink does not know that request: {error}");
                    return connection.send(&Response::Error { message }).await;
                }
            };
            // Subscribe before pairing opens, so that no event is missed.
            let events = self.state.pairing_events.subscribe();
            // A code that is made from now on comes as one of those events.
            let wants_code = matches!(request, Request::Pair { internet: true, .. });
            let known_code = self.state.invitation.lock().clone().filter(|_| wants_code);
            let response = self.respond(request).await;
            let response =
                response.unwrap_or_else(|error| Response::Error { message: error_chain(&error) });
            match response {
                Response::PairingOpen { .. } => {
                    connection.send(&response).await?;
                    return self.stream_pairing_events(connection, events, known_code).await;
                }
                Response::Following => return self.stream_device_events(connection).await,
                Response::Stopping => {
                    let sent = connection.send(&response).await;
                    self.state.stop_requested.notify_one();
                    sent?;
                }
                _ => connection.send(&response).await?,
            }
        }
    }

    async fn stream_pairing_events(
        &self,
        mut connection: Connection,
        mut events: Subscription,
        known_code: Option<Invitation>,
    ) -> io::Result<()> {
        let mut unsent = self.pairing_state(known_code);
        let mut has_missed_events = false;
        loop {
            // Restated only once the older events have been sent, so that none contradicts it.
            if has_missed_events && events.all.is_empty() {
                has_missed_events = false;
                let code = self.state.invitation.lock().clone();
                unsent.extend(self.pairing_state(code));
                unsent.extend(events.take_outcomes());
            }
            for event in unsent.drain(..) {
                connection.send(&Response::News(event)).await?;
            }
            tokio::select! {
                event = events.all.recv() => match event {
                    Ok(event) => unsent.push(event),
                    Err(RecvError::Lagged(_)) => has_missed_events = true,
                    Err(RecvError::Closed) => return Ok(()),
                },
                request = connection.receive() => match request? {
                    Received::Message(Request::Answer { sas, approve }) => {
                        self.answer(&sas, approve).ok();
                    }
                    Received::TooLong => connection.send(&too_long()).await?,
                    _ => return Ok(()),
                },
            }
        }
    }

    /// The code and the open prompt, as events.
    fn pairing_state(&self, code: Option<Invitation>) -> Vec<PairingEvent> {
        let prompt = self.state.open_prompt().as_ref().map(PairingEvent::confirm);
        code.map(PairingEvent::Code).into_iter().chain(prompt).collect()
    }

    async fn stream_device_events(&self, mut connection: Connection) -> io::Result<()> {
        let tap = &self.state.tap;
        let mut subscription = tap.subscribe();
        let _sensors = self.state.sensor_users.add(&self.node);
        let mut unsent = tap.snapshot(&self.node.status());
        subscription.note_delivered(&unsent);
        connection.send(&Response::Following).await?;
        loop {
            for event in unsent.drain(..) {
                connection.send(&Response::Traffic(event)).await?;
            }
            tokio::select! {
                event = subscription.next() => unsent.extend(event),
                _ = connection.receive::<Request>() => return Ok(()),
            }
        }
    }

    async fn respond(&self, request: Request) -> anyhow::Result<Response> {
        let node = &self.node;
        match request {
            Request::Status => {
                let report = Report::of(node, &self.claims, &self.state, &self.name, self.port);
                Ok(Response::Status(Box::new(report)))
            }
            Request::Pair { dial, internet, guest_for_s } => {
                let guest_for = guest_for_s.map(|seconds| Duration::from_secs(seconds.get()));
                self.open_pairing(dial.as_deref(), internet, guest_for)
            }
            Request::ClosePairing => Ok(self.close_pairing()),
            Request::Ping => Ok(Response::Pong),
            Request::Follow => Ok(Response::Following),
            Request::Answer { sas, approve } => {
                self.answer(&sas, approve).map(|()| Response::Answered)
            }
            Request::Revoke { peer } => actions::revoke(node, &peer).await,
            Request::ChangePeer { peer, change } => actions::change_peer(node, &peer, change).await,
            Request::Assignment { device, peer } => {
                actions::assign(node, &device, peer.as_deref(), None).await
            }
            Request::Assign { device, peer, player, also } => {
                let players = Vec::from_iter(player.into_iter().chain(also));
                actions::assign(node, &device, peer.as_deref(), Some(&players)).await
            }
            Request::Identify { device, peer } => {
                actions::identify(node, device.as_deref(), peer.as_deref()).await
            }
            Request::Mute { who, peer, muted } => guests::mute(node, &who, peer.as_deref(), muted),
            Request::Kick { peer, kicked } => guests::kick(node, &peer, kicked),
            Request::Stop => Ok(Response::Stopping),
        }
    }

    fn open_pairing(
        &self,
        dial: Option<&str>,
        internet: bool,
        guest_for: Option<Duration>,
    ) -> anyhow::Result<Response> {
        let destination = dial.map(str::parse::<Destination>).transpose()?;
        if internet || destination.as_ref().is_some_and(|peer| peer.code().is_some()) {
            require_internet_feature()?;
        }
        match guest_for {
            Some(span) => self.node.open_pairing_for_guests(span),
            None => self.node.open_pairing(),
        }
        if internet {
            self.node.allow_internet();
        }
        if let Some(destination) = destination {
            self.node.connect(destination.clone());
            let node = self.node.clone();
            let state = self.state.clone();
            tokio::spawn(async move {
                tokio::time::timeout(PAIRING_WINDOW, state.pairing_closed.notified()).await.ok();
                node.stop_connecting(destination);
            });
        }
        Ok(Response::PairingOpen { seconds: PAIRING_WINDOW.as_secs() })
    }

    fn close_pairing(&self) -> Response {
        self.node.close_pairing();
        self.state.pairing_closed.notify_waiters();
        let message = "Pairing was closed.".to_owned();
        self.state.pairing_events.publish(PairingEvent::Failed { message, fatal: true });
        Response::PairingClosed
    }

    /// An answer carries its code, so that it can never approve a later prompt.
    fn answer(&self, sas: &Sas, approve: bool) -> anyhow::Result<()> {
        let prompt = self.state.open_prompt().filter(|prompt| prompt.sas == *sas);
        let prompt = prompt.context("that code is no longer waiting for an answer")?;
        self.state.answer_from_client(&self.node, &prompt, approve);
        Ok(())
    }
}

fn too_long() -> Response {
    Response::Error { message: REQUEST_TOO_LONG.into() }
}
