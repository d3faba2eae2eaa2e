use padlink_link::wire::input::{Finger, InputState, Touchpad, hat};

/// The report at millisecond `step` of a DualSense with everything in use: sticks and triggers
/// moving, two fingers down, the motion sensors on, and a button that changes 20 times a second.
/// Its first axis is `step`.
pub fn busy_dualsense(step: u16) -> InputState {
    let mut state = InputState::default();
    state.axes[..6].copy_from_slice(&[step, !step, 9_000, step ^ 0x5555, 51_000, 65_535]);
    state.povs[0] = Some(hat::UP);
    state.buttons.set(4, true);
    state.buttons.set(0, step % 100 < 50);
    let sway = f32::from(step % 200) / 100.0;
    state.gyro = Some([sway, -0.4, 0.02]);
    state.accel = Some([0.3, 9.7, sway]);
    state.sensor_us = Some(u64::from(step) * 1000);
    state.battery.percent = Some(80);

    let mut touchpad = Touchpad::default();
    touchpad.fingers.extend([1, 2].map(|id| {
        let mut finger = Finger::default();
        finger.down = true;
        finger.id = Some(id);
        finger.x = step;
        finger.y = 30_000;
        finger
    }));
    state.touchpads.push(touchpad);
    state
}
