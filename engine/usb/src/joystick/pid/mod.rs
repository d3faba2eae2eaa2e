//! Force feedback by USB's *Physical Interface Device* class (PID 1.0), which Linux's `hid-pidff`
//! and Windows' DirectInput drive with no maker's driver.
//!
//! A host creates an effect, reads back which block it got, sends its parameters and starts it.
//! Each step becomes a [`RumbleCommand`], and the engine keeps the time and mixes.

mod block;
mod descriptor;
mod effect;
mod request;
#[cfg(test)]
mod tests;

use padlink_core::{Instant, Writer};
use padlink_link::ports::RumbleCommand;

pub(super) use descriptor::describe;

use crate::feedback::{Feedback, Feedbacks};
use crate::hid::ReportKind;
use crate::report_descriptor::append_bits;
use block::Block;
use descriptor::{FIRST_GAME_BLOCK, FULL_LEVEL, SPRING_BLOCK, id};
use effect::{Effect, EffectType, Parameters};
use request::{BlockRequest, Control, Request};

/// The memory that an effect is said to take. Hosts only show how much is in use.
const BLOCK_BYTES: u16 = 256;

/// How the last creation of an effect went. The values are those of the block load report.
#[derive(Clone, Copy)]
enum LoadStatus {
    Success = 1,
    Full = 2,
    /// There has been none.
    Error = 3,
}

pub(super) struct Pid {
    /// By the engine's numbers for them.
    blocks: [Option<Block>; RumbleCommand::MAX_EFFECTS as usize],
    /// The last creation's block, or 0.
    loaded_block: u8,
    load_status: LoadStatus,
    /// The device's gain and its centring spring, up to [`FULL_LEVEL`]. Both outlast a reset: Linux
    /// resets the device before a game's first effect, which is after the game has set them.
    gain: u16,
    centring: u16,
    is_paused: bool,
    are_actuators_enabled: bool,
    /// The host has yet to be told of a change in those two.
    has_news: bool,
    /// Linux first creates a trial effect, and turns the centring spring fully on before it frees
    /// that. No game has asked for this, so the spring is ignored until then (P11).
    has_freed_a_block: bool,
    /// Only Linux sets the centring spring, and it does so before any game can make an effect.
    is_linux: bool,
}

impl Default for Pid {
    fn default() -> Self {
        Self {
            blocks: Default::default(),
            loaded_block: 0,
            load_status: LoadStatus::Error,
            gain: FULL_LEVEL.cast_unsigned(),
            centring: 0,
            is_paused: false,
            are_actuators_enabled: true,
            has_news: true,
            has_freed_a_block: false,
            is_linux: false,
        }
    }
}

impl Pid {
    /// Returns false, and changes nothing, if the report is malformed or for a block not in use.
    pub(super) fn set_report(
        &mut self,
        kind: ReportKind,
        report: &[u8],
        feedback: &mut Feedbacks,
    ) -> bool {
        let Ok(request) = Request::decode(kind, report) else { return false };
        let send = &mut |command| feedback.push_back(Feedback::Command(command));
        let strengths_before = self.strengths();
        match request {
            Request::Create(effect_type) => self.create(effect_type, send),
            Request::Block(SPRING_BLOCK, request) => self.handle_spring(&request),
            Request::Block(number, request) => {
                return self.handle_block(number, request, send).is_some();
            }
            Request::Control(control) => self.control(control, send),
            Request::Gain(gain) => self.gain = gain,
        }
        self.strengths().into_iter().filter(|it| !strengths_before.contains(it)).for_each(send);
        true
    }

    /// A driver that starts afresh will turn the spring on again unasked.
    pub(super) fn start_over(&mut self) {
        self.has_freed_a_block = false;
    }

    pub(super) fn get_report(&self, kind: ReportKind, id: u8) -> Option<Vec<u8>> {
        const DEVICE_MANAGES_POOL: u8 = 1;
        let mut report = Vec::new();
        let mut writer = Writer::new(&mut report);
        match (kind, id) {
            (ReportKind::Input, id::STATE) => self.append_state(SPRING_BLOCK, false, &mut report),
            (ReportKind::Feature, id::BLOCK_LOAD) => {
                let free = self.blocks.iter().filter(|block| block.is_none());
                let free_bytes = free.map(|_| BLOCK_BYTES).sum();
                writer.u8(id).u8(self.loaded_block).u8(self.load_status as u8).u16(free_bytes);
            }
            (ReportKind::Feature, id::POOL) => {
                let most = RumbleCommand::MAX_EFFECTS;
                writer.u8(id).u16(u16::from(most) * BLOCK_BYTES).u8(most).u8(DEVICE_MANAGES_POOL);
            }
            _ => return None,
        }
        Some(report)
    }

    /// Notes which effects have ended by `now`.
    pub(super) fn advance(&mut self, now: Instant) {
        self.blocks.iter_mut().flatten().for_each(|block| block.advance(now));
    }

    /// Appends a report of something that has changed, if anything has. DirectInput passes these on
    /// to games that ask whether an effect is still playing.
    pub(super) fn next_state_report(&mut self, report: &mut Vec<u8>) -> bool {
        let of_effect =
            self.in_use().find_map(|(id, block)| Some((FIRST_GAME_BLOCK + id, block.take_news()?)));
        let of_device = std::mem::take(&mut self.has_news).then_some((SPRING_BLOCK, false));
        let Some((number, is_playing)) = of_effect.or(of_device) else { return false };
        self.append_state(number, is_playing, report);
        true
    }

    fn append_state(&self, block_number: u8, is_playing: bool, report: &mut Vec<u8>) {
        let [is_powered, is_safe] = [true; 2];
        report.push(id::STATE);
        append_bits(
            report,
            [self.is_paused, self.are_actuators_enabled, is_powered, is_playing, is_safe],
        );
        report.push(block_number);
    }

    fn in_use(&mut self) -> impl Iterator<Item = (u8, &mut Block)> {
        (0..).zip(&mut self.blocks).filter_map(|(id, block)| Some((id, block.as_mut()?)))
    }

    fn create(&mut self, effect_type: EffectType, send: &mut impl FnMut(RumbleCommand)) {
        let Some((id, free)) = (0..).zip(&mut self.blocks).find(|(_, block)| block.is_none())
        else {
            self.loaded_block = 0;
            self.load_status = LoadStatus::Full;
            return;
        };
        let effect = Effect::new(effect_type, self.is_linux);
        send(effect.upload(id));
        *free = Some(Block::new(effect));
        self.loaded_block = FIRST_GAME_BLOCK + id;
        self.load_status = LoadStatus::Success;
    }

    /// Linux offers games auto-centring on a device that keeps its first block for itself. It
    /// starts that block and then sets its gain, or stops it.
    fn handle_spring(&mut self, request: &BlockRequest) {
        match request {
            BlockRequest::Set(Parameters::Settings(settings)) => {
                self.is_linux = true;
                self.centring = if self.has_freed_a_block { settings.gain } else { 0 };
            }
            BlockRequest::Play { count: 0, .. } => self.centring = 0,
            _ => {}
        }
    }

    /// `None` if that block is not in use.
    fn handle_block(
        &mut self,
        number: u8,
        request: BlockRequest,
        send: &mut impl FnMut(RumbleCommand),
    ) -> Option<()> {
        let id = number.checked_sub(FIRST_GAME_BLOCK)?;
        let slot = self.blocks.get_mut(usize::from(id))?;
        let block = slot.as_mut()?;
        match request {
            BlockRequest::Set(parameters) => {
                block.set(id, parameters).into_iter().for_each(send);
            }
            BlockRequest::Play { count, is_solo } => {
                let start = block.play(id, count);
                let others = self.in_use().filter(|&(other, _)| is_solo && other != id);
                others.for_each(|(other, block)| send(block.play(other, 0)));
                send(start);
            }
            BlockRequest::Free => {
                *slot = None;
                self.has_freed_a_block = true;
                send(RumbleCommand::Erase { id });
            }
        }
        Some(())
    }

    fn control(&mut self, control: Control, send: &mut impl FnMut(RumbleCommand)) {
        self.has_news = true;
        match control {
            Control::EnableActuators => self.are_actuators_enabled = true,
            Control::DisableActuators => self.are_actuators_enabled = false,
            Control::Pause => self.is_paused = true,
            Control::Continue => self.is_paused = false,
            Control::StopAll => self.in_use().for_each(|(id, block)| send(block.play(id, 0))),
            Control::Reset => {
                self.in_use().for_each(|(id, _)| send(RumbleCommand::Erase { id }));
                self.blocks = Default::default();
                self.is_paused = false;
                self.are_actuators_enabled = true;
            }
        }
    }

    /// What the engine is to be told of the gain and the spring. The engine cannot pause, so a
    /// pause silences effects while their time runs on.
    fn strengths(&self) -> [RumbleCommand; 2] {
        let is_felt = self.are_actuators_enabled && !self.is_paused;
        let widened = |strength: u16| {
            let wide =
                u32::from(strength) * u32::from(u16::MAX) / u32::from(FULL_LEVEL.cast_unsigned());
            if is_felt { u16::try_from(wide).unwrap_or(u16::MAX) } else { 0 }
        };
        [RumbleCommand::Gain(widened(self.gain)), RumbleCommand::AutoCenter(widened(self.centring))]
    }
}
