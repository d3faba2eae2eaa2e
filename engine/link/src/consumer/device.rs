//! One of a peer's devices, as the consumer sees it: its state, its place, and its silences.

use std::sync::Arc;

use padlink_core::Instant;

use super::bookmarks::Bookmark;
use super::controls::Controls;
use super::desktop::{Desktop, DesktopDevice};
use super::feedback::{FeedbackSender, FeedbackState};
use super::frames::FrameReader;
use super::players::{PadShape, PadSource, Players};
use super::sensors::{MotionChoice, SensorUse};
use super::silence::{LastHeard, Silence};
use crate::capabilities::{Capabilities, Feature};
use crate::controller::Rest;
use crate::devices::{DeviceUsage, is_at_rest};
use crate::effects::{Demand, EffectEncoder, Playing};
use crate::event::{OwnedEvent, OwnedProblem};
use crate::map::PadMap;
use crate::outbox::Outbox;
use crate::pacing::earliest;
use crate::player::{Placement, PlayerSet};
use crate::ports::DeviceKey;
use crate::refusal::Refusal;
use crate::session::{Extension, Opened};
use crate::trust::Fingerprint;
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;

pub(super) struct PeerDevice {
    peer: Fingerprint,
    owner: Capabilities,
    info: Arc<DeviceInfo>,
    controls: Controls,
    /// Their state came from a frame. Otherwise nothing has arrived yet, or it was released since.
    is_heard: bool,
    is_online: bool,
    /// Its frames show that it is there, and are otherwise thrown away.
    is_muted: bool,
    last_heard: LastHeard,
    placement: Placement,
    players: PlayerSet,
    /// Its virtual device does not work. It keeps its place, but is not shown to have it.
    is_failing: bool,
    frames: FrameReader,
    feedback: FeedbackState,
    motion: MotionChoice,
    desktop_device: Option<DesktopDevice>,
}

/// What the status shows of a peer's device. It is cheap to take.
pub(crate) struct PeerDeviceSnapshot {
    pub(crate) peer: Fingerprint,
    pub(crate) info: Arc<DeviceInfo>,
    pub(crate) input: InputState,
    pub(crate) playing: Playing,
    pub(crate) placement: Placement,
    pub(crate) players: PlayerSet,
    pub(crate) is_muted: bool,
}

impl PeerDevice {
    /// `list_sequence` is that of the list that brought it, unless it was the handshake's.
    pub(super) fn new(
        peer: Fingerprint,
        info: Arc<DeviceInfo>,
        list_sequence: Option<u32>,
        owner: Capabilities,
    ) -> Self {
        Self {
            peer,
            owner,
            controls: Controls::new(&info),
            is_heard: false,
            is_online: info.online,
            is_muted: false,
            last_heard: LastHeard::NEVER,
            placement: Placement::Offline,
            players: PlayerSet::default(),
            is_failing: false,
            frames: FrameReader::new(owner.supports(Feature::InputRecovery), list_sequence),
            feedback: FeedbackState::default(),
            motion: MotionChoice::default(),
            desktop_device: None,
            info,
        }
    }

    pub(super) fn peer(&self) -> Fingerprint {
        self.peer
    }

    pub(super) fn info(&self) -> &Arc<DeviceInfo> {
        &self.info
    }

    pub(super) fn usage(&self) -> DeviceUsage {
        DeviceUsage::of(&self.info)
    }

    pub(super) fn is_online(&self) -> bool {
        self.is_online
    }

    pub(super) fn wants_player(&self) -> bool {
        self.is_online && self.usage() == DeviceUsage::Player
    }

    /// The players that it feeds.
    pub(super) fn players(&self) -> PlayerSet {
        self.players
    }

    pub(super) fn as_source(&self) -> PadSource<'_> {
        PadSource {
            info: &self.info,
            stated_rest: self.shown_rest().filter(|_| self.info.rest.is_some()),
            model: self.controls.map().and_then(|map| map.model),
            takes_wheel_frames: EffectEncoder::of(&self.info, self.owner).is_for_wheel(),
        }
    }

    /// The state that a game sees, unless that only stands in for a device that is not being heard.
    pub(super) fn heard_state(&self) -> Option<&InputState> {
        self.is_heard.then(|| &**self.controls.shown())
    }

    /// Where a game sees its controls rest, unless that is a gamepad's neutral or is not known yet.
    pub(super) fn shown_rest(&self) -> Option<&Rest> {
        self.controls.shown_rest(&self.info)
    }

    pub(super) fn feedback<'a, 'b>(
        &'a mut self,
        outbox: &'a mut Outbox<'b>,
    ) -> FeedbackSender<'a, 'b> {
        FeedbackSender {
            outbox,
            state: &mut self.feedback,
            peer: self.peer,
            device: &self.info,
            input: &self.controls.real,
            map: self.controls.map(),
            placement: self.placement,
        }
    }

    /// Takes its owner's word on whether it can play haptics as sound.
    pub(super) fn handle_haptics_notice(&mut self, plays_sound: bool) {
        self.feedback.handle_haptics_notice(plays_sound);
    }

    /// Asks for the sensors that the program reads or a virtual device shows, and for no others.
    pub(super) fn choose_sensors(
        &mut self,
        outbox: &mut Outbox,
        players: &Players,
        uses: SensorUse,
    ) {
        let has_port = self.desktop_device.is_some();
        self.feedback(outbox)
            .demand_sensors(|demand| uses.reads_all || (has_port && demand == Demand::Midi));
        self.motion.set_wanted(uses.reads_motion() || players.any_shows_motion(self.players));
        self.request_motion(outbox);
    }

    fn request_motion(&mut self, outbox: &mut Outbox) {
        if let Some(is_wanted) = self.motion.poll(outbox.now()) {
            outbox.send_extension(self.peer, self.info.slot, Extension::WantsMotion(is_wanted));
        }
    }

    /// When the game's effect must be worked out again, because a trigger has moved.
    pub(super) fn effect_outdated_at(&self) -> Instant {
        let is_outdated = self.feedback.is_outdated_by(&self.controls.real);
        if is_outdated { self.last_heard.played_at() } else { Instant::NEVER }
    }

    /// Carries on from where it was when it went.
    pub(super) fn resume(&mut self, bookmark: Bookmark) {
        if bookmark.process == self.owner_process() {
            self.frames.resume(bookmark.position);
        }
        if self.controls.rest_tracker.is_some() && bookmark.rest_tracker.is_some() {
            self.controls.rest_tracker = bookmark.rest_tracker;
        }
    }

    /// Plays back nothing from before `now`, until when it was kept out.
    pub(super) fn ignore_input_before(&mut self, now: Instant) {
        self.frames.ignore_presses_before(now);
    }

    pub(super) fn set_muted(&mut self, outbox: &mut Outbox, players: &mut Players, is_muted: bool) {
        let was_muted = std::mem::replace(&mut self.is_muted, is_muted);
        if is_muted {
            self.release_controls(outbox, players);
        } else if was_muted {
            self.ignore_input_before(outbox.now());
        }
    }

    /// Uses this map from now on. Its pads show the result when the devices are next placed.
    pub(super) fn set_map(&mut self, outbox: &mut Outbox, players: &mut Players, map: &PadMap) {
        let unchanged = PadMap::default();
        let map = if self.usage() == DeviceUsage::Player { map } else { &unchanged };
        let shown_before = self.controls.shown().clone();
        let is_new = self.controls.replace_map(map);
        // Its rest may be new, even if its map is not.
        self.controls.update_shown(outbox, &self.info);
        if self.is_heard && *self.controls.shown() != shown_before {
            self.report_input(outbox);
        }
        if is_new && let desired @ Some(_) = players.desired_effects(self.players) {
            self.feedback(outbox).send_desired(desired);
            let resting = self.shown_rest().map(Rest::untouched).unwrap_or_default();
            players.set_resting_state(self.players, &self.info, &resting);
        }
    }

    pub(super) fn handle_new_link(&mut self, now: Instant) {
        self.frames.handle_new_link();
        self.feedback.restart_repeats(now);
    }

    /// Takes what a later list says of the same device.
    pub(super) fn update_listing(
        &mut self,
        outbox: &mut Outbox,
        players: &mut Players,
        info: Arc<DeviceInfo>,
        list_sequence: Option<u32>,
    ) {
        let old = std::mem::replace(&mut self.info, info.clone());
        // A new slot or rest is nothing that an observer could show.
        let rest_mask = if info.rest.is_some() { info.rest_mask } else { old.rest_mask };
        if *info
            != (DeviceInfo {
                slot: info.slot,
                rest: info.rest.clone(),
                rest_mask,
                ..(*old).clone()
            })
        {
            outbox.emit(OwnedEvent::DeviceChanged { peer: self.peer, device: info.clone() });
        }
        let was_unplugged = old.online && !info.online;
        if was_unplugged || info.slot != old.slot {
            self.frames.ignore_frames_before(list_sequence);
        }
        if info.online != old.online {
            self.is_online = info.online;
        }
        // The names of its inputs say which key each is.
        if info.device_type != old.device_type || info.objects != old.objects {
            self.destroy_desktop_device(outbox);
        }
        if PadShape::of(&info) != PadShape::of(&old) {
            self.controls.forget_rest(&info);
        }
        if !self.is_online {
            self.release_controls(outbox, players);
        }
    }

    /// Gives it its place, with a virtual device on the desktop if that calls for one. Returns
    /// whether the place is new.
    pub(super) fn place(
        &mut self,
        outbox: &mut Outbox,
        desktop: &mut Desktop,
        players: &Players,
        (placement, feeds): (Placement, PlayerSet),
    ) -> bool {
        if placement != Placement::Desktop || !desktop.is_enabled {
            self.destroy_desktop_device(outbox);
        } else if self.desktop_device.is_none() {
            self.desktop_device = desktop.create(outbox, &self.info);
        }
        let shown_before = self.shown_placement();
        let has_moved = (self.placement, self.players) != (placement, feeds);
        self.placement = placement;
        self.players = feeds;
        self.report_placement(outbox, players, shown_before);
        has_moved
    }

    /// Reports if its virtual device now works, or no longer does.
    pub(super) fn recheck_health(&mut self, outbox: &mut Outbox, players: &Players) {
        self.report_placement(outbox, players, self.shown_placement());
    }

    fn report_placement(&mut self, outbox: &mut Outbox, players: &Players, before: Placement) {
        self.is_failing = self.players.iter().any(|player| players.is_failing(player))
            || self.desktop_device.as_ref().is_some_and(DesktopDevice::is_failing);
        let placement = self.shown_placement();
        if placement != before {
            let device = self.info.clone();
            outbox.emit(OwnedEvent::Placed { peer: self.peer, device, placement });
        }
    }

    /// Notes that a virtual keyboard or mouse has failed, which may be its own.
    pub(super) fn handle_desktop_failure(
        &mut self,
        outbox: &mut Outbox,
        key: DeviceKey,
        reason: &str,
    ) {
        if let Some(desktop_device) = &mut self.desktop_device
            && desktop_device.handle_failure(outbox.now(), key, reason)
        {
            let device = self.info.clone();
            let reason = reason.to_owned();
            outbox.report(OwnedProblem::DesktopDeviceFailed { peer: self.peer, device, reason });
        }
    }

    /// Repairs its virtual keyboard or mouse, if that is due. Returns whether anything changed.
    pub(super) fn repair(&mut self, outbox: &mut Outbox, desktop: &mut Desktop) -> bool {
        let Some(desktop_device) = &mut self.desktop_device else { return false };
        desktop_device.repair(outbox, desktop, &self.info, &self.controls.real)
    }

    /// Takes an input frame. What it changes comes out of [`PeerDevice::show_next_change`].
    pub(super) fn handle_frame(
        &mut self,
        outbox: &mut Outbox,
        frame: &Opened<'_>,
    ) -> Result<(), Refusal> {
        let now = outbox.now();
        let taken = self.frames.handle_frame(now, frame);
        if taken == Err(Refusal::Stale) && self.is_heard {
            self.last_heard.note_stale_frame(now);
        }
        self.motion.note_frame(taken?);
        self.request_motion(outbox);
        self.last_heard = LastHeard::at(now);
        self.is_online = true;
        if self.is_muted {
            self.frames.discard_pending();
            return Ok(());
        }
        self.is_heard = true;

        if let Some(desktop_device) = &mut self.desktop_device
            && let Some(rates) = self.frames.latest_rates()
        {
            let at_us = match frame.message.timestamp_us {
                0 => now.as_micros(),
                timestamp_us => timestamp_us,
            };
            desktop_device.show_rates(outbox, at_us, rates);
        }
        Ok(())
    }

    /// Shows one change that is due, and returns whether there was one. A pad that it shares with
    /// another device is left to the caller.
    pub(super) fn show_next_change(&mut self, outbox: &mut Outbox, players: &mut Players) -> bool {
        let now = outbox.now();
        // Asked first, since `make_mut` copies a state whose callbacks are still queued.
        if !self.frames.has_pending(now, &self.controls.real)
            || !self.frames.advance(now, outbox.make_mut(&mut self.controls.real))
        {
            return false;
        }
        self.controls.learn_rest(now, &self.info);
        if !self.controls.update_shown(outbox, &self.info) {
            return true;
        }
        if let Some(desktop_device) =
            self.desktop_device.as_ref().filter(|_| self.frames.gives_distances())
        {
            desktop_device.show(outbox, self.controls.real.clone());
        }
        for player in self.players.iter() {
            if players.is_shared(player) {
                continue;
            }
            if let Some(rest) = self.shown_rest() {
                players.set_rest(outbox, player, rest);
            }
            players.show(outbox, player, self.controls.shown().clone());
        }
        self.report_input(outbox);
        true
    }

    /// When [`PeerDevice::show_next_change`] will next have something.
    pub(super) fn next_change_at(&self) -> Instant {
        self.frames.deadline(&self.controls.real)
    }

    /// Lets go of every control, as if the player had taken their hands and feet off.
    pub(super) fn release_controls(&mut self, outbox: &mut Outbox, players: &mut Players) {
        self.frames.discard_pending();
        if let Some(desktop_device) = &self.desktop_device {
            let released = outbox.share(&InputState::default());
            desktop_device.show(outbox, released);
        }
        if !std::mem::take(&mut self.is_heard) {
            return;
        }
        if self.controls.release(outbox, &self.info, self.last_heard.played_at()) {
            self.report_input(outbox);
        }
        players.set_resting_state(self.players, &self.info, self.controls.shown());
    }

    pub(super) fn set_offline(&mut self) {
        self.is_online = false;
        self.last_heard = LastHeard::NEVER;
    }

    /// Any silence that has not been acted on yet.
    pub(super) fn poll_silence(&self, now: Instant) -> Option<Silence> {
        if now >= self.release_at() {
            Some(Silence::Short)
        } else if now >= self.last_heard.reaches(Silence::Long) {
            Some(Silence::Long)
        } else {
            None
        }
    }

    /// Releases its controls and tells the observer that it is gone.
    pub(super) fn remove(mut self, outbox: &mut Outbox, players: &mut Players) -> Bookmark {
        self.release_controls(outbox, players);
        outbox.emit(OwnedEvent::DeviceRemoved { peer: self.peer, device: self.info.clone() });
        self.destroy_desktop_device(outbox);
        Bookmark {
            id: self.info.id.clone(),
            slot: self.info.slot,
            process: self.owner_process(),
            position: self.frames.position(),
            rest_tracker: self.controls.rest_tracker,
        }
    }

    pub(super) fn deadline(&self) -> Instant {
        earliest([
            self.release_at(),
            self.last_heard.reaches(Silence::Long),
            self.feedback.deadline(),
            self.effect_outdated_at(),
            self.next_change_at(),
            self.desktop_device.as_ref().map_or(Instant::NEVER, DesktopDevice::deadline),
        ])
    }

    pub(super) fn snapshot(&self) -> PeerDeviceSnapshot {
        PeerDeviceSnapshot {
            peer: self.peer,
            info: self.info.clone(),
            input: (**self.controls.shown()).clone(),
            playing: self.feedback.playing(),
            placement: self.shown_placement(),
            players: self.players,
            is_muted: self.is_muted,
        }
    }

    fn owner_process(&self) -> Option<u32> {
        self.owner.incarnation.map(|run| run.process)
    }

    fn shown_placement(&self) -> Placement {
        if self.is_failing { Placement::Failed } else { self.placement }
    }

    fn report_input(&self, outbox: &mut Outbox) {
        outbox.emit(OwnedEvent::Input {
            peer: self.peer,
            device: self.info.clone(),
            input: self.controls.shown().clone(),
        });
    }

    fn destroy_desktop_device(&mut self, outbox: &mut Outbox) {
        if let Some(desktop_device) = self.desktop_device.take() {
            desktop_device.destroy(outbox);
        }
    }

    fn release_at(&self) -> Instant {
        let nothing_can_stick = if self.controls.real_rest(&self.info).is_some() {
            !self.is_heard
        } else if self.owner.supports(Feature::SlowRepeatsAtRest) {
            // One lost repeat would look like a silence, so a stick's drift is left alone.
            is_at_rest(&self.controls.real)
        } else {
            *self.controls.real == InputState::default()
        };
        if nothing_can_stick { Instant::NEVER } else { self.last_heard.reaches(Silence::Short) }
    }
}

#[cfg(test)]
mod tests;
