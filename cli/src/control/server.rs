//! The node's end of the control socket: one task for each client.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use padlink_link::{ConnectError, Destination, Node, PAIRING_WINDOW, RequestError, Sas};
use tokio::sync::broadcast::error::RecvError;

use super::framing::{Framed, MAX_REQUEST_BYTES, REQUEST_TOO_LONG, Received};
use super::run_state::Subscription;
use super::socket::{ServerStream, Socket};
use super::{
    PairingEvent, Reconfigure, Reconfigured, Report, Request, Response, RunState, ServePages,
    actions, checkup, guests, players,
};
use crate::home::Home;
use crate::output::{Invitation, error_chain, history, require_internet_feature};

const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(100);

/// Answers the control socket for a running node.
pub(crate) struct Server {
    socket: Socket,
    home: Home,
}

/// What every client's task needs.
struct Service {
    node: Node,
    state: Arc<RunState>,
    wiring: Arc<dyn Reconfigure>,
    pages: Arc<dyn ServePages>,
    home: Home,
    port: u16,
}

impl Server {
    pub(crate) fn listen(home: &Home) -> anyhow::Result<Self> {
        let socket = Socket::listen(home.path()).with_context(|| {
            let home = home.path().display();
            format!("cannot make the control socket in {home} (choose another place with --home)")
        })?;
        Ok(Self { socket, home: home.clone() })
    }

    /// Never completes.
    pub(crate) async fn serve(
        &self,
        node: Node,
        state: Arc<RunState>,
        wiring: Arc<dyn Reconfigure>,
        pages: Arc<dyn ServePages>,
        port: u16,
    ) {
        let home = self.home.clone();
        let service = Arc::new(Service { node, state, wiring, pages, home, port });
        loop {
            match self.socket.accept().await {
                Ok(stream) => drop(tokio::spawn(service.clone().handle_connection(stream))),
                Err(_) => tokio::time::sleep(ACCEPT_RETRY_DELAY).await,
            }
        }
    }
}

/// A computer to call.
struct Dial {
    typed: Destination,
    /// What that has turned out to mean.
    destination: Destination,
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
            let is_news = request.is_worth_recording();
            let response = self.respond(request).await;
            if is_news && let Some(summary) = response.as_ref().ok().and_then(Response::summary) {
                history::record(&summary);
            }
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
                let report = Report::of(node, self.wiring.setup(), &self.state, self.port);
                let web_port = self.pages.pad_port();
                Ok(Response::Status(Box::new(Report { web_port, ..report })))
            }
            Request::Pair { dial, internet, guest_for_s, prefer_paired, keep_guest_time } => {
                let earlier = node.guest_time().filter(|_| keep_guest_time);
                let guest_for = guest_for_s.map(|it| Duration::from_secs(it.get())).or(earlier);
                let dial = dial.map(|text| self.destination(&text, prefer_paired)).transpose()?;
                self.open_pairing(dial, internet, guest_for)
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
                players::assign(node, &device, peer.as_deref(), None).await
            }
            Request::Assign { device, peer, player, also, if_taken } => {
                let wanted = Vec::from_iter(player.into_iter().chain(also));
                players::assign(node, &device, peer.as_deref(), Some((&wanted, if_taken))).await
            }
            Request::Identify { device, peer } => {
                actions::identify(node, device.as_deref(), peer.as_deref()).await
            }
            Request::Mute { who, peer, muted } => guests::mute(node, &who, peer.as_deref(), muted),
            Request::Kick { peer, kicked } => guests::kick(node, &peer, kicked),
            Request::Map { who, peer, change } => {
                anyhow::ensure!(self.wiring.setup().role.consumes(), RequestError::NotConsuming);
                guests::map(node, &who, peer.as_deref(), &change).await
            }
            Request::Switch { to, device } => actions::switch(node, to, device.as_deref()),
            Request::Configure { settings } => {
                self.reconfigure(move |wiring| wiring.configure(&settings)).await
            }
            Request::Reload => self.reconfigure(|wiring| wiring.reload()).await,
            Request::Log => Ok(Response::Log { entries: history::entries() }),
            Request::Web { renew } => Ok(self.pages.pad_link(renew).into()),
            Request::Ui { renew } => Ok(Response::Ui { url: self.pages.control_url(renew)? }),
            Request::Doctor => {
                let checks = checkup::run(&self.home, self.wiring.setup().bind, None).await?;
                Ok(Response::Doctor(checks.into()))
            }
            Request::Stop => Ok(Response::Stopping),
        }
    }

    /// On another thread, since this one carries the input that goes through a relay.
    async fn reconfigure(
        &self,
        change: impl FnOnce(&dyn Reconfigure) -> anyhow::Result<Reconfigured> + Send + 'static,
    ) -> anyhow::Result<Response> {
        let wiring = self.wiring.clone();
        let Reconfigured { settings, changed, awaiting_restart } =
            tokio::task::spawn_blocking(move || change(&*wiring)).await??;
        Ok(Response::Settings { settings, changed, awaiting_restart })
    }

    /// Whom to dial. A name that a paired computer shares with a stranger nearby means the
    /// stranger, since that is who needs pairing.
    fn destination(&self, text: &str, prefer_paired: bool) -> anyhow::Result<Dial> {
        let typed: Destination = text.parse()?;
        let means_a_peer = !self.node.pairings().matching(text).is_empty();
        let destination = match self.node.status().strangers_named(&typed)[..] {
            _ if prefer_paired || !means_a_peer => typed.clone(),
            [] => typed.clone(),
            [address] => address.into(),
            ref several => {
                let error =
                    ConnectError::Namesakes(several.iter().map(ToString::to_string).collect());
                bail!("{error}. Give one of those in place of the name")
            }
        };
        Ok(Dial { typed, destination })
    }

    fn open_pairing(
        &self,
        dial: Option<Dial>,
        internet: bool,
        guest_for: Option<Duration>,
    ) -> anyhow::Result<Response> {
        let dialling = dial.as_ref().filter(|dial| dial.destination != dial.typed);
        let dialling = dialling.map(|dial| dial.destination.to_string());
        let destination = dial.map(|dial| dial.destination);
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
        Ok(Response::PairingOpen { seconds: PAIRING_WINDOW.as_secs(), dialling })
    }

    fn close_pairing(&self) -> Response {
        self.node.close_pairing();
        self.state.pairing_closed.notify_waiters();
        let message = "Pairing was closed.".to_owned();
        self.state.pairing_events.publish(PairingEvent::Failed {
            message,
            fatal: true,
            dialled: None,
        });
        Response::PairingClosed
    }

    /// An answer carries its code, so that it can never approve a later prompt.
    fn answer(&self, sas: &Sas, approve: bool) -> anyhow::Result<()> {
        let prompt = self.state.open_prompt().filter(|prompt| prompt.sas == *sas);
        let prompt = prompt.context("those digits are no longer waiting for an answer")?;
        self.state.answer_from_client(&self.node, &prompt, approve);
        Ok(())
    }
}

fn too_long() -> Response {
    Response::Error { message: REQUEST_TOO_LONG.into() }
}
