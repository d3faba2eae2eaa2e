//! Puts the terminal into raw mode, and restores it.

use std::io;

use ratatui::crossterm::event::{self, Event};
use ratatui::style::Color;
use ratatui::{DefaultTerminal, Frame};
use tokio::sync::mpsc;

use crate::output::colour_allowed;

/// The alternate screen, in raw mode. A drop or a panic restores the terminal.
pub(super) struct Screen {
    terminal: DefaultTerminal,
    coloured: bool,
}

impl Screen {
    pub(super) fn enter() -> io::Result<Self> {
        let terminal = ratatui::try_init().inspect_err(|_| _ = ratatui::try_restore())?;
        Ok(Self { terminal, coloured: colour_allowed() })
    }

    pub(super) fn draw(&mut self, render: impl FnOnce(&mut Frame<'_>)) -> io::Result<()> {
        let drawn = self.terminal.draw(|frame| {
            render(frame);
            if !self.coloured {
                frame.buffer_mut().content.iter_mut().for_each(|cell| cell.fg = Color::Reset);
            }
        });
        drawn.map(drop)
    }

    /// Does what Ctrl-Z would have done outside raw mode, and returns after `fg`.
    pub(super) fn suspend(self) -> io::Result<Self> {
        drop(self);
        #[cfg(unix)]
        rustix::process::kill_current_process_group(rustix::process::Signal::TSTP)?;
        Self::enter()
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        ratatui::try_restore().ok();
    }
}

/// Keys and changes of size. The receiver ends if the terminal goes away.
pub(super) fn events() -> mpsc::Receiver<Event> {
    let (sender, events) = mpsc::channel(16);
    std::thread::spawn(move || {
        while event::read().is_ok_and(|event| sender.blocking_send(event).is_ok()) {}
    });
    events
}
