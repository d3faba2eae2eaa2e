use std::io;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use padlink_hw::Claims;
use padlink_link::{Destination, Node, PAIRING_WINDOW, Sas};
use tokio::io::BufReader;
use tokio::sync::broadcast::error::RecvError;

use super::protocol::{receive, send};
use super::socket::{ServerStream, Socket};
use super::{News, Report, Request, Response, actions};
use crate::home::Home;
use crate::run::Cues;

const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// Answers the control socket for a running node.
pub(crate) struct Server(Socket);

/// What every client's task needs.
struct Service {
    node: Node,
    cues: Arc<Cues>,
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
        cues: Arc<Cues>,
        claims: Claims,
        name: String,
        port: u16,
    ) {
        let service = Arc::new(Service { node, cues, claims, name, port });
        loop {
            match self.0.accept().await {
                Ok(stream) => drop(tokio::spawn(service.clone().converse(stream))),
                Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
            }
        }
    }
}

impl Service {
    async fn converse(self: Arc<Self>, stream: ServerStream) -> io::Result<()> {
        let (mut stream, mut line) = (BufReader::new(stream), Vec::new());
        let mut news = self.cues.news.subscribe();
        let request = match receive::<Request>(&mut stream, &mut line).await {
            Ok(Some(request)) => Ok(request),
            Ok(None) => return Ok(()),
            Err(error) => Err(error).context("the running padlink does not know that request"),
        };
        let wants_code = matches!(request, Ok(Request::Pair { internet: true, .. }));
        let response = async { self.respond(request?).await }.await;
        let response =
            response.unwrap_or_else(|error| Response::Error { message: format!("{error:#}") });
        send(&mut stream, &response).await?;
        if !matches!(response, Response::PairingOpen { .. }) {
            return Ok(());
        }

        let invitation = self.cues.invitation.lock().clone();
        if let Some(invitation) = invitation.filter(|_| wants_code) {
            send(&mut stream, &Response::News(News::Code(invitation))).await?;
        }
        let mut next = self.cues.open_prompt().as_ref().map(News::confirm);
        loop {
            if let Some(item) = next.take() {
                send(&mut stream, &Response::News(item)).await?;
            }
            tokio::select! {
                item = news.recv() => match item {
                    Err(RecvError::Closed) => return Ok(()),
                    item => next = item.ok(),
                },
                request = receive(&mut stream, &mut line) => match request? {
                    Some(Request::Answer { sas, approve }) => self.answer(&sas, approve),
                    _ => return Ok(()),
                },
            }
        }
    }

    async fn respond(&self, request: Request) -> anyhow::Result<Response> {
        let node = &self.node;
        match request {
            Request::Status => {
                Ok(Response::Status(Report::of(node, &self.claims, &self.name, self.port)))
            }
            Request::Pair { dial, internet } => {
                let destination = dial.map(|text| text.parse::<Destination>()).transpose()?;
                if internet || destination.as_ref().is_some_and(|it| it.code().is_some()) {
                    crate::internet::require()?;
                }
                node.open_pairing();
                if internet {
                    node.allow_internet();
                }
                if let Some(destination) = destination {
                    node.connect(destination.clone());
                    let node = node.clone();
                    tokio::spawn(async move {
                        tokio::time::sleep(PAIRING_WINDOW).await;
                        node.stop_connecting(destination);
                    });
                }
                Ok(Response::PairingOpen { seconds: PAIRING_WINDOW.as_secs() })
            }
            Request::Answer { .. } => anyhow::bail!("an answer must follow a request to pair"),
            Request::Revoke { peer } => actions::revoke(node, &peer).await,
            Request::ChangePeer { peer, change } => actions::change_peer(node, &peer, change).await,
            Request::Assignment { device, peer } => {
                actions::assign(node, &device, peer.as_deref(), None).await
            }
            Request::Assign { device, peer, player } => {
                actions::assign(node, &device, peer.as_deref(), Some(player)).await
            }
            Request::Identify { device, peer } => {
                actions::identify(node, device.as_deref(), peer.as_deref()).await
            }
        }
    }

    /// An answer names its code, so that it can never land on a later prompt.
    fn answer(&self, sas: &Sas, approve: bool) {
        if let Some(prompt) = self.cues.open_prompt().filter(|prompt| prompt.sas == *sas) {
            self.cues.answer_elsewhere(&self.node, &prompt, approve);
        }
    }
}
