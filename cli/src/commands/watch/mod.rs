//! `padlink watch`: a live view of the running node.
//!
//! It asks for the status at each frame, so watching adds nothing to the input path.

mod command_line;
mod device;
mod history;
mod keys;
mod terminal;
mod view;

use std::io::{self, IsTerminal};
use std::pin::pin;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::ensure;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use tokio::task::JoinSet;
use tokio::time::{MissedTickBehavior, interval, timeout};

use crate::control::{Client, Request, Response};
use crate::daemon::termination;
use crate::home::Home;
use crate::output::error_chain;
use terminal::Screen;
use view::{Page, View};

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
    let mut requests = JoinSet::new();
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
                    Some(Action::Send(request)) => _ = requests.spawn(carry_out(home.clone(), request)),
                    None => {}
                }
            }
            Some(Ok(outcome)) = requests.join_next() => match outcome {
                Ok(Response::Log { entries }) => view.page = Page::Log(entries),
                Ok(response) => view.outcome = response.summary(),
                Err(error) => view.outcome = Some(error_chain(&error)),
            },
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
    match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
        (KeyCode::Char('c'), true) => return Some(Action::Quit),
        (KeyCode::Char('z'), true) => return Some(Action::Suspend),
        (_, true) => return None,
        _ => {}
    }
    view.outcome = None;
    let request = if view.typed.is_some() {
        edit_command(key.code, view)?
    } else if !matches!(std::mem::take(&mut view.page), Page::Live) {
        return None;
    } else if matches!(key.code, KeyCode::Char('q' | 'Q') | KeyCode::Esc) {
        return Some(Action::Quit);
    } else {
        press(key.code, view)?
    };
    request.map_err(|mistake| view.outcome = Some(mistake)).ok().map(Action::Send)
}

/// Takes a key on the live page. Returns what it asks of the node, if anything.
fn press(key: KeyCode, view: &mut View) -> Option<Result<Request, String>> {
    let answer = |approve| Some(Ok(Request::Answer { sas: view.shown_digits()?, approve }));
    match key {
        KeyCode::Char('y' | 'Y') => return answer(true),
        KeyCode::Char('n' | 'N') => return answer(false),
        KeyCode::Down | KeyCode::Char('j') => view.select(1),
        KeyCode::Up | KeyCode::Char('k') => view.select(-1),
        KeyCode::Char(':') => view.typed = Some(String::new()),
        KeyCode::Char('?') => view.page = Page::Keys,
        KeyCode::Char('l' | 'L') => return Some(Ok(Request::Log)),
        KeyCode::Char(letter) => {
            let request = keys::request(letter.to_ascii_lowercase(), view.selected())?;
            return Some(request.map_err(Into::into));
        }
        _ => {}
    }
    None
}

/// Takes a key while a command is being typed. Returns the command once it is entered.
fn edit_command(key: KeyCode, view: &mut View) -> Option<Result<Request, String>> {
    let typed = view.typed.as_mut()?;
    match key {
        KeyCode::Char(letter) => typed.push(letter),
        KeyCode::Backspace if typed.pop().is_some() => {}
        KeyCode::Backspace | KeyCode::Esc => view.typed = None,
        KeyCode::Enter => {
            let line = view.typed.take().filter(|line| !line.trim().is_empty())?;
            return Some(command_line::parse(&line));
        }
        _ => {}
    }
    None
}

/// On a connection of its own, since a buzz takes a second, and pairing events may follow.
async fn carry_out(home: Home, request: Request) -> anyhow::Result<Response> {
    let mut client = Client::connect(&home).await?;
    client.send(&request).await?;
    client.receive().await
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
}
