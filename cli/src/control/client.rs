//! The client's end of the control socket.

use std::io;

use anyhow::{Context, anyhow};
use tokio::io::BufReader;

use super::protocol::{receive, send};
use super::{Report, Request, Response, socket};
use crate::home::Home;
use crate::output::with_progress;

/// A connection to the running node.
pub(crate) struct Client {
    stream: BufReader<socket::ClientStream>,
    line: Vec<u8>,
}

impl Client {
    /// `None` if no node is running from `home`.
    pub(crate) async fn find(home: &Home) -> anyhow::Result<Option<Self>> {
        use io::ErrorKind::{ConnectionRefused, NotADirectory, NotFound};
        match socket::connect(home.path()).await {
            Ok(stream) => Ok(Some(Self { stream: BufReader::new(stream), line: Vec::new() })),
            Err(error) if matches!(error.kind(), NotFound | ConnectionRefused) => Ok(None),
            Err(error) if error.kind() == NotADirectory => {
                Err(anyhow!("{} is not a directory. Check --home", home.path().display()))
            }
            Err(error) => Err(anyhow!(
                "cannot reach the padlink in {}: {error}. Run this as the user who started it",
                home.path().display()
            )),
        }
    }

    pub(crate) async fn connect(home: &Home) -> anyhow::Result<Self> {
        Self::find(home).await?.with_context(|| {
            format!(
                "padlink is not running from {}. Start `padlink share`, `use` or `up` first, with \
                 the same --home",
                home.path().display()
            )
        })
    }

    pub(crate) async fn request(&mut self, request: &Request) -> anyhow::Result<Response> {
        tracing::debug!(?request, "asking the running padlink");
        self.send(request).await?;
        with_progress("Waiting for the running padlink", self.receive()).await
    }

    pub(crate) async fn status(&mut self) -> anyhow::Result<Report> {
        match self.request(&Request::Status).await? {
            Response::Status(report) => Ok(report),
            _ => unexpected_response(),
        }
    }

    pub(crate) async fn send(&mut self, request: &Request) -> anyhow::Result<()> {
        send(&mut self.stream, request).await.context("the running padlink has stopped")
    }

    /// The next response. One that reports an error becomes that error.
    pub(crate) async fn receive(&mut self) -> anyhow::Result<Response> {
        let response = receive(&mut self.stream, &mut self.line).await;
        match response.context("cannot understand the running padlink. Restart it")? {
            Some(Response::Error { message }) => Err(anyhow!(message)),
            response => response.context("the running padlink has stopped"),
        }
    }
}

/// The error for a response that does not fit its request.
pub(crate) fn unexpected_response<T>() -> anyhow::Result<T> {
    Err(anyhow!("the running padlink answered another question. Restart it"))
}
