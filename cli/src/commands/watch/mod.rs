//! `padlink watch`: a live view of the running node.
//!
//! It asks for the status at each frame, so watching adds nothing to the input path.

mod device;
mod history;
mod terminal;
mod view;

use std::io::{self, IsTerminal};
use std::pin::pin;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::ensure;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use tokio::time::{MissedTickBehavior, interval, timeout};

use crate::control::{Client, Request, Response};
use crate::daemon::termination;
use crate::home::Home;
use terminal::Screen;
use view::View;

const FRAME_INTERVAL: Duration = Duration::from_millis(40);
/// A node that has been suspended never answers, and the keys must go on working.
const NODE_TIMEOUT: Duration = Duration::from_millis(500);

pub(crate) async fn run(home: &Home) -> anyhow::Result<ExitCode> {
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        "`watch` needs a terminal. In a script, use `padlink status --json`"
    );
    let mut client = ReconnectingClient { home, client: Some(Client::connect(home).await?) };
    let mut signalled = pin!(termination()?);
    let mut screen = Screen::enter()?;
    let mut events = terminal::events();
    let mut view = View::default();
    let mut frames = interval(FRAME_INTERVAL);
    frames.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            biased;
            () = &mut signalled => break,
            event = events.recv() => {
                let Some(event) = event else { break };
                match event.as_key_press_event().and_then(|key| handle_key(key, &mut view)) {
                    Some(Action::Quit) => break,
                    Some(Action::Suspend) => screen = screen.suspend()?,
                    Some(Action::Send(request)) => client.send(&request).await,
                    None => {}
                }
            }
            _ = frames.tick() => view.update(match client.request(&Request::Status).await {
                Some(Response::Status(report)) => Some(*report),
                _ => None,
            }),
        }
        screen.draw(|frame| view.render(frame))?;
    }
    Ok(ExitCode::SUCCESS)
}

enum Action {
    Quit,
    Suspend,
    Send(Request),
}

fn handle_key(key: KeyEvent, view: &mut View) -> Option<Action> {
    let answer = |approve| Some(Action::Send(Request::Answer { sas: view.shown_code()?, approve }));
    match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
        (KeyCode::Char('c'), true) => return Some(Action::Quit),
        (KeyCode::Char('z'), true) => return Some(Action::Suspend),
        (_, true) => {}
        (KeyCode::Char('y' | 'Y'), _) => return answer(true),
        (KeyCode::Char('n' | 'N'), _) => return answer(false),
        (KeyCode::Char('q' | 'Q') | KeyCode::Esc, _) => return Some(Action::Quit),
        (KeyCode::Char('p' | 'P'), _) => {
            return Some(Action::Send(Request::Pair {
                dial: None,
                internet: false,
                guest_for_s: None,
            }));
        }
        (KeyCode::Down | KeyCode::Char('j'), _) => view.scroll(1),
        (KeyCode::Up | KeyCode::Char('k'), _) => view.scroll(-1),
        _ => {}
    }
    None
}

/// A client that connects again after a failure, so that `watch` survives a restart of the node.
struct ReconnectingClient<'a> {
    home: &'a Home,
    client: Option<Client>,
}

impl ReconnectingClient<'_> {
    async fn request(&mut self, request: &Request) -> Option<Response> {
        let exchange = async {
            let mut client = match self.client.take() {
                Some(client) => client,
                None => Client::connect(self.home).await.ok()?,
            };
            client.send(request).await.ok()?;
            let response = client.receive().await.ok()?;
            self.client = Some(client);
            Some(response)
        };
        timeout(NODE_TIMEOUT, exchange).await.ok()?
    }

    /// Ignores the response, since the next status shows the result. Pairing events may follow a
    /// response, so this also closes the connection.
    async fn send(&mut self, request: &Request) {
        self.request(request).await;
        self.client = None;
    }
}
