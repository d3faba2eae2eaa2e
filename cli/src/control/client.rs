//! The client's end of the control socket.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};

use super::framing::{
    Framed, MAX_REQUEST_BYTES, MAX_RESPONSE_BYTES, REQUEST_TOO_LONG, Received, encode,
};
use super::liveness::{is_not_accepting, not_answering, while_answering, within};
use super::{Report, Request, Response, socket};
use crate::home::Home;
use crate::output::with_progress;

/// For a node that answers pings, but cannot finish a request, as on a disk that has hung.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);

/// Well over what a node takes to stop the motors, say goodbye and save.
const EXIT_TIMEOUT: Duration = Duration::from_secs(20);

/// A connection to the running node. Every wait on it fails if the node stops answering.
pub(crate) struct Client {
    connection: Framed<socket::ClientStream>,
    home: PathBuf,
}

impl Client {
    /// `None` if no node is running from `home`.
    pub(crate) async fn find(home: &Home) -> anyhow::Result<Option<Self>> {
        use io::ErrorKind::{ConnectionRefused, NotADirectory, NotFound};
        match socket::connect(home.path()).await {
            Ok(stream) => Ok(Some(Self {
                connection: Framed::new(stream, MAX_RESPONSE_BYTES),
                home: home.path().to_owned(),
            })),
            Err(error) if matches!(error.kind(), NotFound | ConnectionRefused) => Ok(None),
            Err(error) if is_not_accepting(&error) => Err(not_answering(home.path())),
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
        let response = within(REQUEST_TIMEOUT, self.receive());
        with_progress("Waiting for the running padlink", response).await.context(
            "the running padlink has not finished that in a minute, though it still may. Check \
             its messages",
        )?
    }

    pub(crate) async fn status(&mut self) -> anyhow::Result<Report> {
        match self.request(&Request::Status).await? {
            Response::Status(report) => Ok(*report),
            _ => unexpected_response(),
        }
    }

    /// Asks the node to exit, and waits until its home is free for another.
    pub(crate) async fn stop(mut self) -> anyhow::Result<()> {
        let Response::Stopping = self.request(&Request::Stop).await? else {
            return unexpected_response();
        };
        let hung_up = within(EXIT_TIMEOUT, self.connection.receive::<Response>()).await;
        hung_up.map(drop).context("padlink was asked to stop, and has not yet. Check its messages")
    }

    pub(crate) async fn send(&mut self, request: &Request) -> anyhow::Result<()> {
        ensure!(encode(request)?.trim_ascii_end().len() <= MAX_REQUEST_BYTES, REQUEST_TOO_LONG);
        let sent = while_answering(&self.home, self.connection.send(request)).await?;
        sent.context("the running padlink has stopped")
    }

    /// The next response, however long a live node takes. One that reports an error becomes that
    /// error. Cancel safe.
    pub(crate) async fn receive(&mut self) -> anyhow::Result<Response> {
        let response = while_answering(&self.home, self.connection.receive()).await?;
        match response.context("cannot understand the running padlink. Restart it")? {
            Received::Message(Response::Error { message }) => Err(anyhow!(message)),
            Received::Message(response) => Ok(response),
            Received::TooLong => {
                bail!("the running padlink's answer is longer than 64 MiB. Restart it")
            }
            Received::Closed => bail!("the running padlink has stopped"),
        }
    }
}

/// The error for a response that does not fit its request.
pub(crate) fn unexpected_response<T>() -> anyhow::Result<T> {
    Err(anyhow!("the running padlink answered another question. Restart it"))
}
