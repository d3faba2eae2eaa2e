//! Every router against every router: how soon input arrives, and by which path it ends up going.

mod page;

use std::time::Duration;

use padlink_link::Path;
use padlink_link::wire::input::button;

use crate::conditions::Conditions;
use crate::host::User;
use crate::padforge::Generation;
use crate::time::{millis, seconds};
use crate::topology::NatKind;
use crate::world::World;

/// Half of the round trip between any two places.
const DELAY: Duration = millis(25);
/// How long a code takes to reach the other user: longer than the shortest mapping lasts.
const CODE_AGE: Duration = seconds(45);
/// PadForge is running before its user can enter a code. padlink is started with one.
const PADFORGE_UPTIME: Duration = seconds(10);
/// The path that a link has this long after its first input is final.
const SETTLED_AFTER: Duration = seconds(40);
/// A padlink caller must have its first input within this.
const TARGET: Duration = seconds(3);

/// How one call to a code went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallResult {
    /// From entering the code until the caller's game sees the host's pad.
    pub first_input: Duration,
    /// Direct only if it is so in both directions.
    pub path: Path,
}

impl CallResult {
    /// Plays a call. Each pair is the host's and then the caller's, and `None` runs padlink.
    pub fn measure(seed: u64, routers: [NatKind; 2], programs: [Option<Generation>; 2]) -> Self {
        let mut world = World::new(seed);
        world.set_conditions(Conditions { delay: DELAY, ..Conditions::WIRED });
        let [host, caller] = [("den", 0), ("office", 1)].map(|(name, side)| {
            let computer = world.add_host_running(name, programs[side]);
            world.set_user(computer, User::ApprovesAfter(Duration::ZERO));
            world.put_behind(computer, routers[side]);
            computer
        });
        world.restart_with(host, |setup| setup.internet = true);
        world.open_pairing(host);
        let pad = world.plug(host, "pad");
        world.set_input(pad, |state| state.buttons.set(button::SOUTH, true));
        world.run_for(CODE_AGE - PADFORGE_UPTIME);
        world.restart_with(caller, |setup| setup.internet = programs[1].is_some());
        world.run_for(PADFORGE_UPTIME);

        world.dial_code(caller, &world.code(host).expect("the host shows a code"));
        let pressed = Some(world.real_state(pad));
        let first_input = world.run_until(seconds(90), |it| it.virtual_state(caller, 1) == pressed);
        world.unplug(pad);
        world.run_for(SETTLED_AFTER);
        let paths = [world.path(host, caller), world.path(caller, host)];
        assert!(!paths.contains(&None), "{routers:?}, {programs:?}: the link ended");
        let path = if paths == [Some(Path::Direct); 2] { Path::Direct } else { Path::Relay };
        Self { first_input, path }
    }
}

/// By the host's router and then the caller's.
type Grid = [[CallResult; NatKind::ALL.len()]; NatKind::ALL.len()];

/// The outcomes for every pair of routers. It prints as a Markdown page.
pub struct NatTable {
    padlink: Grid,
    padforge: Grid,
    padlink_calls_padforge: Grid,
    padforge_calls_padlink: Grid,
}

impl NatTable {
    /// Plays every call.
    pub fn measure() -> Self {
        let model = Some(Generation::V5_2);
        // Two of 5.2 answer each other's pings in mid-dial, and so would be an unfair comparison.
        let newest = Some(Generation::V6_0);
        let grids = std::thread::scope(|scope| {
            [[None, None], [newest, newest], [model, None], [None, model]]
                .map(|programs| {
                    let row = move |host| {
                        NatKind::ALL.map(|caller| CallResult::measure(1, [host, caller], programs))
                    };
                    scope.spawn(move || NatKind::ALL.map(row))
                })
                .map(|thread| thread.join().expect("every call connects"))
        });
        let [padlink, padforge, padlink_calls_padforge, padforge_calls_padlink] = grids;
        Self { padlink, padforge, padlink_calls_padforge, padforge_calls_padlink }
    }

    /// Whether a padlink caller always has input within three seconds, no pair is worse off for
    /// having a padlink in it, and two padlinks go direct more often than two PadForges.
    pub fn is_ok(&self) -> bool {
        let quick = |grid: &Grid| slowest(grid) <= TARGET;
        let no_worse = |grid: &Grid| {
            let mut pairs = grid.as_flattened().iter().zip(self.padforge.as_flattened());
            pairs.all(|(ours, model)| ours.path == Path::Direct || model.path == Path::Relay)
        };
        quick(&self.padlink)
            && quick(&self.padlink_calls_padforge)
            && [&self.padlink, &self.padlink_calls_padforge, &self.padforge_calls_padlink]
                .into_iter()
                .all(no_worse)
            && direct_pairs(&self.padlink) > direct_pairs(&self.padforge)
    }
}

fn slowest(grid: &Grid) -> Duration {
    grid.as_flattened().iter().map(|it| it.first_input).max().unwrap_or_default()
}

fn direct_pairs(grid: &Grid) -> usize {
    grid.as_flattened().iter().filter(|it| it.path == Path::Direct).count()
}
