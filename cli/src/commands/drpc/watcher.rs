//! A controller that keeps a view of the game for commands, and shares its connection.

use std::convert::Infallible;
use std::future::pending;
use std::pin::Pin;

use padlink_drpc::model::{ClientSnapshot, Hello};
use padlink_drpc::{Controller, Update};
use tokio::sync::watch;

use super::actor::{Actor, GameView};
use super::game::Game;
use super::reporter::Reporter;

/// Serves the guests, and never completes.
type ProxyTask = Pin<Box<dyn Future<Output = Infallible>>>;

pub(super) struct Watcher {
    /// It is first so that it is dropped first: whoever gets the game next
    /// must find the proxy's pipe free.
    proxy: Option<ProxyTask>,
    shares_connection: bool,
    controller: Controller,
    game: Game,
    view: watch::Sender<GameView>,
}

impl Watcher {
    pub(super) fn new(game: Game) -> Self {
        let controller = game.controller();
        Self {
            proxy: None,
            shares_connection: false,
            controller,
            game,
            view: watch::Sender::default(),
        }
    }

    /// One that shares its connection, once the state is known. Only the first connection has to
    /// succeed.
    pub(super) async fn synchronized(
        game: Game,
        reporter: &mut Reporter<'_>,
    ) -> anyhow::Result<Self> {
        let mut watcher = Self::new(game);
        watcher.share_connection();
        while watcher.state().is_none() {
            match watcher.next().await {
                Update::Disconnected(error) => return Err(watcher.game.explain(&error)),
                update => reporter.report(&update, watcher.state()),
            }
        }
        Ok(watcher)
    }

    /// Lets other `padlink drpc` commands reach the game through this one, from its next connection.
    pub(super) fn share_connection(&mut self) {
        self.shares_connection = true;
    }

    pub(super) fn actor(&self) -> Actor {
        Actor { commander: self.controller.commander(), view: self.view.subscribe() }
    }

    /// Reports each update, through gaps and reconnections. Never completes.
    pub(super) async fn follow(&mut self, reporter: &mut Reporter<'_>) {
        loop {
            let update = self.next().await;
            reporter.report(&update, self.state());
        }
    }

    /// Follows the game in silence. It completes only if the first connection fails.
    pub(super) async fn follow_quietly(&mut self) -> anyhow::Error {
        if let Update::Disconnected(error) = self.next().await {
            return self.game.explain(&error);
        }
        loop {
            self.next().await;
        }
    }

    /// Completes when this can end without leaving a guest unsure of its command. The game must be
    /// followed meanwhile.
    pub(super) fn drained(&mut self) -> impl Future<Output = ()> + use<> {
        let proxy = self.controller.proxy();
        async move { proxy.drain().await }
    }

    fn state(&self) -> Option<&ClientSnapshot> {
        self.controller.state()
    }

    async fn next(&mut self) -> Update {
        let guests = async {
            match &mut self.proxy {
                Some(proxy) => proxy.await,
                None => pending().await,
            }
        };
        let update = tokio::select! {
            update = self.controller.next() => update,
            never = guests => match never {},
        };
        match &update {
            Update::Connected(hello, _) if self.shares_connection => {
                self.proxy = self.open_proxy(hello)
            }
            // Before the next dial, which would otherwise reach our own proxy.
            Update::Disconnected(_) => self.proxy = None,
            _ => {}
        }
        self.view.send_modify(|view| view.record(&update, self.controller.state()));
        update
    }

    /// `None` if its pipe cannot be had, which is usual: we may be somebody's guest ourselves.
    fn open_proxy(&mut self, hello: &Hello) -> Option<ProxyTask> {
        let pipe = self.game.pipe_of(hello).of_proxy();
        let listener =
            pipe.listen().inspect_err(|error| tracing::debug!(%pipe, %error, "no proxy"));
        let listener = listener.ok()?;
        let proxy = self.controller.proxy();
        Some(Box::pin(async move {
            let error = proxy.run(&listener).await;
            tracing::warn!("other commands can no longer share this connection: {error}");
            drop(listener);
            pending().await
        }))
    }
}
