//! The simulator's own benchmark.

use std::time::Instant;

use padlink_link::wire::input::axis;

use crate::time::millis;
use crate::world::World;

const FRAMES: u16 = 60_000;

/// Streams a pad at 1 kHz between two nodes, and returns the simulated seconds per real second.
/// The nodes run with [`Setup::portable`](crate::Setup::portable) as given.
pub fn speed(portable: bool) -> f64 {
    let mut world = World::new(0);
    let den = world.add_host("den");
    let office = world.add_host("office");
    for host in [den, office] {
        world.restart_with(host, |setup| setup.portable = portable);
    }
    let pad = world.plug(den, "pad");
    world.pair(office, den);
    let real_start = Instant::now();
    let simulated_start = world.now();
    for position in 0..FRAMES {
        world.set_input(pad, |state| state.axes[axis::LEFT_X] = position);
        world.run_for(millis(1));
    }
    assert_eq!(world.virtual_state(office, 1), Some(world.real_state(pad)));
    (world.now() - simulated_start).div_duration_f64(real_start.elapsed())
}
