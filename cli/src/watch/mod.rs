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
use crate::home::Home;
use crate::signals::termination;
use terminal::Screen;
use view::View;

const FRAME: Duration = Duration::from_millis(40);
/// A node that has been suspended never answers, and the keys must go on working.
const NODE_PATIENCE: Duration = Duration::from_millis(500);

pub(crate) async fn run(home: &Home) -> anyhow::Result<ExitCode> {
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        "`watch` needs a terminal. In a script, use `padlink status --json`"
    );
    let mut node = Node { home, client: Some(Client::connect(home).await?) };
    let mut signalled = pin!(termination()?);
    let (mut screen, mut events) = (Screen::take()?, terminal::events());
    let (mut view, mut frames) = (View::default(), interval(FRAME));
    frames.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            biased;
            () = &mut signalled => break,
            event = events.recv() => {
                let Some(event) = event else { break };
                match event.as_key_press_event().and_then(|key| act(key, &mut view)) {
                    Some(Action::Quit) => break,
                    Some(Action::Suspend) => screen = screen.suspend()?,
                    Some(Action::Tell(request)) => node.tell(&request).await,
                    None => {}
                }
            }
            _ = frames.tick() => view.update(match node.ask(&Request::Status).await {
                Some(Response::Status(report)) => Some(report),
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
    Tell(Request),
}

fn act(key: KeyEvent, view: &mut View) -> Option<Action> {
    let answer = |approve| Some(Action::Tell(Request::Answer { sas: view.shown_code()?, approve }));
    match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
        (KeyCode::Char('c'), true) => return Some(Action::Quit),
        (KeyCode::Char('z'), true) => return Some(Action::Suspend),
        (_, true) => {}
        (KeyCode::Char('y' | 'Y'), _) => return answer(true),
        (KeyCode::Char('n' | 'N'), _) => return answer(false),
        (KeyCode::Char('q' | 'Q') | KeyCode::Esc, _) => return Some(Action::Quit),
        (KeyCode::Char('p' | 'P'), _) => {
            return Some(Action::Tell(Request::Pair { dial: None, internet: false }));
        }
        (KeyCode::Down | KeyCode::Char('j'), _) => view.scroll(1),
        (KeyCode::Up | KeyCode::Char('k'), _) => view.scroll(-1),
        _ => {}
    }
    None
}

/// The running node, through its restarts.
struct Node<'a> {
    home: &'a Home,
    client: Option<Client>,
}

impl Node<'_> {
    async fn ask(&mut self, request: &Request) -> Option<Response> {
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
        timeout(NODE_PATIENCE, exchange).await.ok()?
    }

    /// The next status shows what came of it. News may follow the answer, so this hangs up.
    async fn tell(&mut self, request: &Request) {
        self.ask(request).await;
        self.client = None;
    }
}
