//! Devices, their input and their effects.

use std::time::Duration;

use super::{millis, seconds};

// Devices.

/// Devices that one node shares. A list holds 255, and PadForge stops here.
pub(crate) const MAX_SHARED_DEVICES: usize = 250;
/// The longest id that a device may have. Real ones take about 40 bytes.
pub const MAX_ID_BYTES: usize = 256;
/// Any other text about a peer's device is cut to this length: its name, serial and input names.
pub(crate) const MAX_DEVICE_TEXT_BYTES: usize = 256;
/// The first repeat of a changed state. The gap doubles from there.
pub(crate) const INPUT_REPEAT_FIRST: Duration = millis(2);
/// The first repeat after a button or hat changes.
pub(crate) const PRESS_REPEAT_FIRST: Duration = millis(1);
/// Between repeats for as long as that change can be recovered. After an outage of 100 ms this
/// leaves 15 tries, all lost once in 30 billion at 20% loss.
pub(crate) const PRESS_REPEAT: Duration = millis(10);
/// Between repeats during play and the pauses in it. A Wi-Fi radio may doze after 25 ms with no
/// packet, so this keeps it awake even if one is lost or late.
pub(crate) const INPUT_REPEAT_IN_PLAY: Duration = millis(11);
/// Between repeats at other times, while anything is held or deflected.
pub(crate) const INPUT_REPEAT_HELD: Duration = millis(20);
/// A pause is over, and play has stopped, after this long.
pub(crate) const LONGEST_PAUSE: Duration = seconds(60);
/// Between repeats at rest.
pub(crate) const INPUT_REPEAT_REST: Duration = millis(400);
/// Of 32768: a stick this near its centre is drifting, and below any game's dead zone.
pub(crate) const STICK_DRIFT: u16 = 2048;
/// An untouched stick flickers between neighbouring values. Most sticks have 8 bits.
pub(crate) const STICK_FLICKER: u16 = 257;
/// A move of an axis is play if it is longer than this. XInput's dead zone is this size.
pub(crate) const PLAY_AXIS_MOVE: u16 = 8192;
/// About 30 degrees a second. Aiming is faster, and a table that is bumped is slower.
pub(crate) const PLAY_TURN_RAD_PER_S: f32 = 0.5;
/// An optical mouse at rest can creep by this many counts at a time.
pub(crate) const MOUSE_CREEP_COUNTS: u32 = 1;
/// Between requests to start or stop sending motion, while frames show that none has arrived.
pub(crate) const MOTION_REQUEST_GAP: Duration = millis(100);
/// A silent device is released after this long, leaving a margin under the promised 500 ms.
pub(crate) const SILENCE_NEUTRAL: Duration = millis(450);
/// A silent device is offline after this long.
pub(crate) const SILENCE_OFFLINE: Duration = seconds(3);
/// The first repeat of a changed device list.
pub(crate) const LIST_REPEAT_FIRST: Duration = millis(20);
/// Between repeats of an unchanged device list.
pub(crate) const LIST_REPEAT: Duration = seconds(2);
/// How many lists a withdrawal accompanies.
pub(crate) const WITHDRAWAL_COPIES: u8 = 8;
/// A virtual pad outlives its source by a dropout of 60 s and the redial after it.
pub(crate) const PAD_LINGER: Duration = seconds(63);
/// The models of gamepad that one virtual pad remembers having been fed by.
pub(crate) const MAX_MODELS_PER_PAD: usize = 16;
/// The wait before a virtual device that has failed is made again. It doubles from there.
pub(crate) const REMAKE_FIRST: Duration = millis(500);
/// The longest such wait.
pub(crate) const REMAKE_SLOW: Duration = seconds(8);
/// A device that was made again counts as working once it has not failed for this long.
pub(crate) const REMAKE_TRIAL: Duration = seconds(1);
/// The same, for one that has passed that trial and then failed within this time.
pub(crate) const REMAKE_TRIAL_LONG: Duration = seconds(15);
/// PadForge takes mouse movement as a rate, so each distance is spread over this long.
pub(crate) const MOUSE_SPREAD: Duration = millis(4);
/// PadForge's mouse rate is taken to have held for at most this long: six of its frames.
pub(crate) const MOUSE_RATE_HOLD: Duration = millis(48);
/// Absent sources whose player number is remembered.
pub(crate) const MAX_REMEMBERED_SEATS: usize = 64;

// Controllers, and where they rest. Distances along an axis are out of 65535.

/// One device's description and rest. The largest that can be allowed takes 1.6 kB.
pub(crate) const MAX_DESCRIPTION_BYTES: usize = 2048;
/// The longest name that Linux gives a HID device.
pub(crate) const MAX_DESCRIBED_NAME_BYTES: usize = 127;
/// An axis that is found this near the middle rests there. A worn stick is off by a tenth.
pub(crate) const CENTRE_SLACK: u16 = 9830;
/// An axis that is found this near an end is a pedal that is up, or a lever against its stop.
pub(crate) const PEDAL_SLACK: u16 = 4096;
/// A pedal that is found this near an end is said to rest at that very end.
pub(crate) const END_SLACK: u16 = 1310;
/// An axis that has moved no further than this is only jittering.
pub(crate) const STILL_SLACK: u16 = 655;
/// A device that reports at all without being touched does so this soon after it is opened.
pub(crate) const FIRST_REPORT_WITHIN: Duration = millis(500);
/// An axis that is left in mid-travel for this long, with nothing else moving, is a lever.
pub(crate) const LEVER_LEFT_FOR: Duration = seconds(5);
/// The least time for which a device must be left in a new pose for that to become its rest.
pub(crate) const NEW_REST_AFTER: Duration = seconds(20);
/// The same, if a foot seemed to be on one of its pedals at first.
pub(crate) const DOUBTFUL_REST_AFTER: Duration = seconds(1);
/// A button that is released this soon was tapped, and so is no switch.
pub(crate) const TAP_WITHIN: Duration = millis(400);
/// A selector takes at most this long from one position to the next.
pub(crate) const SELECTOR_GAP: Duration = millis(100);
/// A change of rest is announced after this long, together with any that follow it.
pub(crate) const REST_NOTICE: Duration = millis(20);

// Recovery.

/// Lost input older than this is dropped, and playback is never further behind.
pub(crate) const BACKLOG: Duration = millis(250);
/// Transitions in one trailer: 512 a second, where the fastest players make about 40.
pub(crate) const MAX_TRANSITIONS: usize = 128;
/// Trigger marks in one trailer: a pull and its release take two.
pub(crate) const MAX_TRIGGER_MARKS: usize = 64;
/// A trigger that turns back by this much has been pulled or released. It is an eighth of its travel,
/// and XInput's own threshold.
pub(crate) const TRIGGER_SWING: u16 = 8192;
/// Changes waiting to be shown. Beyond this they are shown without waiting.
pub(crate) const MAX_QUEUED_STEPS: usize = 256;
/// A change that is this far behind is held for [`TAP_DWELL`], so that the game sees it.
pub(crate) const LATE: Duration = millis(5);
/// So is one that the network or this computer held up for this long. Less is ordinary jitter.
pub(crate) const STALL: Duration = millis(30);
/// How long such a change is held: more than one frame of a game that polls at 60 Hz.
pub(crate) const TAP_DWELL: Duration = millis(20);

/// Frames that stay staler than [`BACKLOG`] for this long are on a slower path, and are played.
pub(crate) const SLOWER_PATH_AFTER: Duration = millis(100);
/// Unless their delay falls by this much, which shows a backlog that is draining.
pub(crate) const DRAINING: Duration = millis(15);
/// A lesser delay that every frame has had for this long is the path's own.
pub(crate) const USUAL_DELAY_AFTER: Duration = millis(500);
/// Stale frames show that a device is there, and keep its controls held for at most this long.
pub(crate) const STALE_HOLD: Duration = seconds(1);
/// Two clocks are taken to differ by at most one part in this many.
pub(crate) const CLOCK_DRIFT_DIVISOR: u64 = 1000;

// Effects.

/// The first repeat of a changed effect.
pub(crate) const EFFECT_REPEAT_FIRST: Duration = millis(10);
/// A stop or a light is repeated as often as a force for this long, since a late stop is felt.
pub(crate) const EFFECT_URGENT_FOR: Duration = millis(250);
/// The longest gap between repeats of a stop or a light, and so the longest that they lag behind
/// the end of an outage.
pub(crate) const EFFECT_REPEAT: Duration = seconds(1);
/// How long they are repeated: longer than a link can be silent.
pub(crate) const EFFECT_REPEAT_FOR: Duration = seconds(16);
/// Between repeats of a force that is playing.
pub(crate) const FORCE_REFRESH: Duration = millis(50);
/// Between samples of a force that changes by itself, such as a wave or a ramp.
pub(crate) const FORCE_SAMPLE: Duration = millis(4);
/// A force that its consumer promised to refresh ends after this long without.
pub(crate) const FORCE_LAPSE: Duration = millis(480);
/// A tone ends after this long without a repeat, whoever sent it.
pub(crate) const TONE_LAPSE: Duration = millis(250);
/// Between renewals of a rumble on a real pad. A DualShock 4 stops by itself after about 5 s.
pub(crate) const RUMBLE_RENEWAL: Duration = seconds(2);
/// Between a Switch pad's rumble reports. It falls silent unless they keep coming, and drops its
/// connection if they come much faster.
pub(crate) const HD_RUMBLE_INTERVAL: Duration = millis(30);
/// Effects that wait for a real device's thread: far more than a game sends between two wake-ups.
pub(crate) const MAX_QUEUED_EFFECTS: usize = 64;
/// Presses and releases that wait for a virtual pad's busy driver. Beyond this the oldest go.
pub(crate) const MAX_QUEUED_REPORTS: usize = 32;
/// One consumer alone drives a device until this long after its last effect.
pub(crate) const LEASE: Duration = seconds(3);
/// Between repeats of a demand.
pub(crate) const DEMAND_REPEAT: Duration = seconds(1);
/// A sensor stays on this long after the last demand for it.
pub(crate) const DEMAND_LIFE: Duration = seconds(10);
/// Sound in one datagram: 5.33 ms.
pub(crate) const AUDIO_BLOCK_BYTES: usize = 1024;
/// One sample for each ear.
pub(crate) const AUDIO_FRAME_BYTES: usize = 4;
/// How many times a pad buzzes to say which it is.
pub(crate) const IDENTIFY_PULSES: usize = 3;
/// The length of each buzz, and of the pause after it.
pub(crate) const IDENTIFY_PULSE: Duration = millis(150);

// Haptics. A frame is one sample of each channel, and there are 48 in a millisecond.

/// Sound in one datagram: 3 ms.
pub(crate) const HAPTICS_BLOCK_FRAMES: usize = 144;
/// Less than a block is sent once the game has played nothing for this long. Drivers hand over up
/// to 10 ms at a time.
pub(crate) const HAPTICS_FLUSH: Duration = millis(12);
/// The 30 ms of silence after a sound are sent too, so that a short pause keeps its length.
pub(crate) const HAPTICS_TRAILING_FRAMES: usize = 1440;
/// The most sound that is handled under the node's lock at once, so that input never waits long.
pub(crate) const HAPTICS_FRAMES_PER_LOCK: usize = 4 * HAPTICS_BLOCK_FRAMES;
/// A block waits this long for those that it has overtaken.
pub(crate) const HAPTICS_REORDER_WAIT: Duration = millis(6);
/// Blocks that may wait in that way.
pub(crate) const MAX_HELD_HAPTICS_BLOCKS: usize = 8;
/// Up to 12 ms of lost sound is replaced by silence.
pub(crate) const MAX_HAPTICS_GAP_FRAMES: usize = 4 * HAPTICS_BLOCK_FRAMES;
/// Each 20 ms of sound gives one level of rumble. That is a whole period of a deep, 50 Hz tone.
pub(crate) const HAPTICS_WINDOW_FRAMES: u64 = 960;
/// An RMS below this, which is 40 dB below full scale, gives no rumble.
pub(crate) const HAPTICS_NOISE_FLOOR: u64 = 328;
/// That rumble ends once the game has played nothing, not even silence, for this long.
pub(crate) const HAPTICS_LAPSE: Duration = millis(60);

// Running ahead of a game.

/// The threads that do so get one part in this many of one core. Sixteen pads need a twentieth.
pub(crate) const PRIORITY_SHARE_DIVISOR: u32 = 3;
/// They may be over that share by this much.
pub(crate) const PRIORITY_BURST: Duration = millis(50);
/// One that has lost its priority must keep to the share for this long.
pub(crate) const PRIORITY_PROBATION: Duration = seconds(5);

// Assignments.

/// Between repeats of an unanswered request.
pub(crate) const ASK_REPEAT: Duration = millis(500);
/// A request is given up after this long.
pub(crate) const ASK_TIMEOUT: Duration = seconds(5);
/// Unanswered requests to one peer.
pub(crate) const MAX_OPEN_ASKS: usize = 4;
/// Replies kept for each peer, so that a repeated request is not carried out twice.
pub(crate) const MAX_REMEMBERED_REPLIES: usize = 64;
/// Tries at a change that keeps finding the table changed.
pub(crate) const ASSIGN_ATTEMPTS: usize = 3;
/// A pulse of the buzz that counts to the computer that a device was switched to, and the gap after.
pub(crate) const SWITCH_PULSE: Duration = millis(130);
/// The pulse for a device that was taken back. It ends before a force would lapse.
pub(crate) const SWITCH_LONG_PULSE: Duration = millis(400);
