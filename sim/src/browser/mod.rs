//! Browsers that play through the shipped node, with faults drawn from a seed.
//!
//! Their networks stall, their phones lock, and their pages are reloaded or cut off, while the host
//! mutes and kicks them and a game rumbles. With an odd seed the node only shares, and the game is
//! on a second computer.

mod checker;
mod page;
mod player;

use std::time::Duration;

use padlink_link::ports::RumbleCommand;
use padlink_link::{Access, Fingerprint};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

pub use checker::Counts;
use checker::require;
pub use page::Page;
use player::BrowserPlayer;

use crate::host::User;
use crate::time::{millis, seconds};
use crate::topology::HostId;
use crate::trace::TraceEvent;
use crate::world::World;

const PLAYERS: u8 = 3;
const STEP: Duration = millis(4);
const PLAY_TIME: Duration = seconds(20);
/// With no faults, and nobody touching anything.
const CALM_TIME: Duration = seconds(1);

struct Run {
    world: World,
    random: ChaCha8Rng,
    /// The computer with the game.
    game: HostId,
    /// The first is player 1.
    players: Vec<BrowserPlayer>,
    /// The owner and the id of the last player's pad, as the game's computer knows them.
    last_pad: (Fingerprint, String),
    /// What the host allows that pad, and since when.
    access: (Access, Duration),
    /// How many records of the trace have been checked.
    checked: usize,
}

/// Plays one seed. An error says when which promise was broken.
pub fn play(seed: u64) -> Result<Counts, String> {
    let mut run = Run::new(seed);
    run.play_for(PLAY_TIME, false)?;
    run.play_for(CALM_TIME, true)?;
    // So that the last state is one that no fault has touched.
    run.players.iter_mut().for_each(|player| player.toggle(&run.world));
    run.play_for(CALM_TIME, true)?;
    run.finish()
}

impl Run {
    fn new(seed: u64) -> Self {
        let mut world = World::new(seed);
        let game = world.add_host("game");
        let mut host = game;
        if seed % 2 == 1 {
            host = world.add_host("sharer");
            world.restart_with(host, |setup| setup.config.consume = false);
            world.pair(host, game);
        }
        world.set_user(host, User::ApprovesAfter(millis(50)));
        let link = world.node(host).browser_door().open();
        let players = (1..=PLAYERS).map(|it| BrowserPlayer::join(&mut world, host, &link, it));
        let players = players.collect();
        world.run_for(STEP);

        let remote = world.node(game).status().remote.into_iter();
        let last = remote.max_by_key(|device| device.players.clone()).expect("all have joined");
        let checked = world.trace().records().len();
        Self {
            random: world.fork_rng(),
            access: (Access::Allowed, world.now()),
            last_pad: (last.peer, last.info.id),
            world,
            game,
            players,
            checked,
        }
    }

    fn play_for(&mut self, span: Duration, is_calm: bool) -> Result<(), String> {
        let end = self.world.now() + span;
        while self.world.now() < end {
            self.step(is_calm).map_err(|broken| format!("at {:?}, {broken}", self.world.now()))?;
        }
        Ok(())
    }

    fn step(&mut self, is_calm: bool) -> Result<(), String> {
        for player in &mut self.players {
            player.step(&mut self.world, &mut self.random, is_calm);
        }
        if is_calm {
            self.set_access(Access::Allowed);
        } else if self.random.random_ratio(1, 400) {
            let choices = [Access::Allowed, Access::Allowed, Access::Muted, Access::Kicked];
            let access = choices[self.random.random_range(0..choices.len())];
            self.set_access(access);
        } else if self.random.random_ratio(1, 100) {
            let strength = self.random.random_range(0..4) * 20_000;
            self.rumble(strength);
        }
        self.world.run_for(STEP);
        self.check()
    }

    /// A sharing node is kicked with all of its pads, so there the last is muted instead.
    fn set_access(&mut self, access: Access) {
        let (before, since) = self.access;
        if access == before {
            return;
        }
        let node = self.world.node(self.game);
        let (owner, id) = &self.last_pad;
        let is_kicked = access == Access::Kicked && node.pairings().peers[owner].is_browser;
        // In this order, so that the pad is never let in between a mute and a kick.
        node.set_muted(*owner, Some(id), access != Access::Allowed).expect("it is paired");
        node.set_kicked(*owner, is_kicked).expect("it is paired");

        let now = self.world.now();
        let checker = &mut self.players.last_mut().expect("there are players").checker;
        checker.excuse(if before == Access::Allowed { now..now } else { since..now });
        self.access = (access, now);
    }

    /// Has the game rumble player 1 until further notice.
    fn rumble(&mut self, strong: u16) {
        let upload =
            RumbleCommand::Upload { id: 0, strong, weak: 0, delay: Duration::ZERO, length: None };
        self.world.rumble(self.game, 1, upload);
        self.world.rumble(self.game, 1, RumbleCommand::Play { id: 0, count: 1 });
    }

    fn check(&mut self) -> Result<(), String> {
        let records = self.world.trace().records();
        let unread = &records[std::mem::replace(&mut self.checked, records.len())..];
        for record in unread.iter().filter(|record| record.host == Some(self.game)) {
            match &record.event {
                TraceEvent::PadUpdated(player, state) => {
                    let player = self.players.get_mut(usize::from(player.number() - 1));
                    player.ok_or("P5: a ghost plays")?.checker.check_shown(record.at, state)?;
                }
                TraceEvent::PadCreated(player) | TraceEvent::PadDestroyed(player) => {
                    require(player.number() == PLAYERS, "P5: the game has not kept its pad")?
                }
                TraceEvent::Confirm(_) => return Err("P1: a known browser was asked about".into()),
                _ => {}
            }
        }
        for (number, player) in (1..).zip(&self.players) {
            let is_barred = number == PLAYERS && self.access.0 != Access::Allowed;
            player.checker.check_rest(self.world.now(), is_barred)?;
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Counts, String> {
        for strength in [30_000, 0] {
            self.rumble(strength);
            let page = &mut self.players[0].page;
            page.run_for(&mut self.world, millis(20));
            require(page.news()["rumble"][0] == strength, "P4: the page has the wrong rumble")?;
        }
        let mut total = Counts::default();
        for (number, player) in (1..).zip(self.players) {
            require(player.page.news()["player"] == number, "P5: a browser has changed seats")?;
            let counts = player.checker.finish().map_err(|it| format!("player {number}: {it}"))?;
            total.changes += counts.changes;
            total.instant_taps += counts.instant_taps;
            total.stale_changes += counts.stale_changes;
            total.releases += counts.releases;
        }
        Ok(total)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_keep_every_promise_and_reach_each_check() {
        let runs = Vec::from_iter((0..8).map(|seed| play(seed).map_err(|it| (seed, it)).unwrap()));
        let total = |count: fn(&Counts) -> usize| runs.iter().map(count).sum::<usize>();
        assert!(total(|it| it.changes) > 1000 && total(|it| it.instant_taps) > 200, "{runs:?}");
        assert!(total(|it| it.stale_changes) > 50 && total(|it| it.releases) > 10, "{runs:?}");
        assert_eq!(play(3), Ok(runs[3]));
    }
}
