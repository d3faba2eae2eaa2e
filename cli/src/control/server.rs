use std::io;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use padlink_hw::Claims;
use padlink_link::{Destination, Node, PAIRING_WINDOW, Sas};
use tokio::io::BufReader;
use tokio::sync::broadcast::{Receiver, error::RecvError};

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

/// One client.
struct Caller {
    stream: BufReader<ServerStream>,
    line: Vec<u8>,
}

impl Caller {
    async fn receive(&mut self) -> io::Result<Option<Request>> {
        receive(&mut self.stream, &mut self.line).await
    }

    async fn send(&mut self, response: &Response) -> io::Result<()> {
        send(&mut self.stream, response).await
    }
}

impl Service {
    async fn converse(self: Arc<Self>, stream: ServerStream) -> io::Result<()> {
        let mut caller = Caller { stream: BufReader::new(stream), line: Vec::new() };
        loop {
            let request = match caller.receive().await {
                Ok(Some(request)) => request,
                Ok(None) => return Ok(()),
                Err(error) => {
                    let message =
                        format!("the running padlink does not know that request: {error}");
                    return caller.send(&Response::Error { message }).await;
                }
            };
            // Before pairing opens, so that no news is missed.
            let news = self.cues.news.0.subscribe();
            let wants_code = matches!(request, Request::Pair { internet: true, .. });
            let response = self.respond(request).await;
            let response =
                response.unwrap_or_else(|error| Response::Error { message: format!("{error:#}") });
            match response {
                Response::PairingOpen { .. } => {
                    caller.send(&response).await?;
                    return self.tell_news(caller, news, wants_code).await;
                }
                Response::Following => return self.tell_traffic(caller).await,
                _ => caller.send(&response).await?,
            }
        }
    }

    async fn tell_news(
        &self,
        mut caller: Caller,
        mut news: Receiver<News>,
        wants_code: bool,
    ) -> io::Result<()> {
        let invitation = self.cues.invitation.lock().clone();
        if let Some(invitation) = invitation.filter(|_| wants_code) {
            caller.send(&Response::News(News::Code(invitation))).await?;
        }
        let mut next = self.cues.open_prompt().as_ref().map(News::confirm);
        loop {
            if let Some(item) = next.take() {
                caller.send(&Response::News(item)).await?;
            }
            tokio::select! {
                item = news.recv() => match item {
                    Err(RecvError::Closed) => return Ok(()),
                    item => next = item.ok(),
                },
                request = caller.receive() => match request? {
                    Some(Request::Answer { sas, approve }) => _ = self.answer(&sas, approve),
                    _ => return Ok(()),
                },
            }
        }
    }

    async fn tell_traffic(&self, mut caller: Caller) -> io::Result<()> {
        let tap = &self.cues.tap;
        let (mut follower, mut unsent) = (tap.follow(), tap.recap(&self.node.status()));
        caller.send(&Response::Following).await?;
        loop {
            for traffic in unsent.drain(..) {
                caller.send(&Response::Traffic(traffic)).await?;
            }
            tokio::select! {
                traffic = follower.next() => unsent.extend(traffic),
                _ = caller.receive() => return Ok(()),
            }
        }
    }

    async fn respond(&self, request: Request) -> anyhow::Result<Response> {
        let node = &self.node;
        match request {
            Request::Status => {
                let report = Report::of(node, &self.claims, &self.cues, &self.name, self.port);
                Ok(Response::Status(report))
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
            Request::Follow => Ok(Response::Following),
            Request::Answer { sas, approve } => {
                self.answer(&sas, approve).map(|()| Response::Answered)
            }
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
    fn answer(&self, sas: &Sas, approve: bool) -> anyhow::Result<()> {
        let prompt = self.cues.open_prompt().filter(|prompt| prompt.sas == *sas);
        let prompt = prompt.context("that code is no longer waiting for an answer")?;
        self.cues.answer_elsewhere(&self.node, &prompt, approve);
        Ok(())
    }
}
