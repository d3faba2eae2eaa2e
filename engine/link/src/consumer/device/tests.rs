//! One device, with the tests in the place of its owner.

use super::*;
use crate::pacing::at_ms;
use crate::test_support::{HELD_FRAME, Outputs, identity, input_frame};

fn device(owner: Capabilities) -> PeerDevice {
    let info = DeviceInfo { online: true, ..DeviceInfo::default() };
    PeerDevice::new(identity(2).fingerprint(), Arc::new(info), None, owner)
}

#[test]
fn a_frame_from_before_an_unplug_is_not_read() {
    let mut outputs = Outputs::default();
    let mut device = device(Capabilities::default());
    device.update_listing(
        &mut outputs.at_ms(0),
        &mut Players::new(false, Default::default()),
        Arc::default(),
        Some(8),
    );

    let result = device.handle_frame(&mut outputs.at_ms(0), &input_frame(7, 1, HELD_FRAME));

    assert_eq!(result, Err(Refusal::OutOfOrder));
}

#[test]
fn a_padlink_s_drifting_stick_survives_a_lost_repeat() {
    let mut device = device(Capabilities { echo: true, ..Capabilities::default() });
    Arc::make_mut(&mut device.controls.real).axes[0] += 500;
    device.last_heard = LastHeard::at(at_ms(0));
    assert_eq!(device.deadline(), at_ms(3000));
}

#[test]
fn a_malformed_frame_is_no_sign_of_life() {
    let mut outputs = Outputs::default();
    let mut players = Players::new(false, Default::default());
    let mut device = device(Capabilities::default());
    assert_eq!(device.deadline(), Instant::NEVER);
    device.handle_frame(&mut outputs.at_ms(0), &input_frame(1, 1, HELD_FRAME)).unwrap();
    assert!(device.show_next_change(&mut outputs.at_ms(0), &mut players));

    let result = device.handle_frame(&mut outputs.at_ms(400), &input_frame(2, 400_001, &[9]));

    assert!(matches!(result, Err(Refusal::Malformed(_))));
    assert_eq!(device.poll_silence(at_ms(449)), None);
    assert_eq!(device.poll_silence(at_ms(450)), Some(Silence::Short));
    device.release_controls(&mut outputs.at_ms(450), &mut players);
    assert_eq!(*device.controls.real, InputState::default());
    assert_eq!(device.poll_silence(at_ms(2999)), None);
    assert_eq!(device.poll_silence(at_ms(3000)), Some(Silence::Long));
}

#[test]
fn stale_frames_keep_a_button_held_but_not_for_ever() {
    let mut outputs = Outputs::default();
    let mut device = device(Capabilities::default());
    device.handle_frame(&mut outputs.at_ms(0), &input_frame(1, 1, HELD_FRAME)).unwrap();
    assert!(
        device
            .show_next_change(&mut outputs.at_ms(0), &mut Players::new(false, Default::default()))
    );

    // Each is later than the one before, so they never pass for a slower path.
    let released_at = [(2, 400), (3, 800)].map(|(sequence, ms)| {
        let frame = input_frame(sequence, sequence.into(), HELD_FRAME);
        assert_eq!(device.handle_frame(&mut outputs.at_ms(ms), &frame), Err(Refusal::Stale));
        device.deadline()
    });

    assert_eq!(released_at, [at_ms(850), at_ms(1000)]);
}
