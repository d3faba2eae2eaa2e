//! The force-feedback reports, as the host is told of them.
//!
//! Every amount has 16 bits. The three feature reports are those of the specification's example.
//! The state is an input report, as it is there: Windows' `pid.dll` has been seen to crash with a
//! descriptor that made it a fourth feature.

use padlink_link::ports::RumbleCommand;
use padlink_link::wire::output::FULL_SCALE;

use crate::hid::ReportKind::{self, Feature, Input, Output};
use crate::report_descriptor::{Collection, Field, Meaning, ReportDescriptor, Unit, page};

/// The reports' ids. The joystick's own input report is 1.
pub(super) mod id {
    pub const STATE: u8 = 2;
    pub const SET_EFFECT: u8 = 3;
    pub const SET_ENVELOPE: u8 = 4;
    pub const SET_CONDITION: u8 = 5;
    pub const SET_PERIODIC: u8 = 6;
    pub const SET_CONSTANT: u8 = 7;
    pub const SET_RAMP: u8 = 8;
    pub const OPERATION: u8 = 9;
    pub const BLOCK_FREE: u8 = 10;
    pub const DEVICE_CONTROL: u8 = 11;
    pub const DEVICE_GAIN: u8 = 12;
    pub const CREATE_EFFECT: u8 = 13;
    pub const BLOCK_LOAD: u8 = 14;
    pub const POOL: u8 = 15;
}

/// A *block* holds one effect. The first is the device's own centring spring.
pub(super) const SPRING_BLOCK: u8 = 1;
pub(super) const FIRST_GAME_BLOCK: u8 = 2;
const LAST_BLOCK: u8 = SPRING_BLOCK + RumbleCommand::MAX_EFFECTS;

/// The greatest force and the greatest gain.
pub(super) const FULL_LEVEL: i16 = i16::MAX;
/// A whole turn. Linux multiplies this by 65535 in 32 bits, so it cannot be 36000.
pub(super) const FULL_TURN: u16 = 0x8000;
/// The duration of an effect that plays until it is stopped.
pub(super) const ENDLESS_MS: u16 = u16::MAX;
/// The loop count of one that repeats until it is stopped.
pub(super) const ENDLESS_LOOPS: u16 = 0x7fff;

const FULL: i32 = FULL_SCALE as i32;
const BLOCK: Field = Field::new(8, SPRING_BLOCK as i32, LAST_BLOCK as i32);
const LEVEL: Field =
    Field::new(16, -FULL_LEVEL as i32, FULL_LEVEL as i32).standing_for(-FULL, FULL);
const STRENGTH: Field = Field::new(16, 0, FULL_LEVEL as i32).standing_for(0, FULL);
const TIME: Field = Field::new(16, 0, ENDLESS_MS as i32 - 1).in_unit(Unit::MILLISECONDS);
const ANGLE: Field =
    Field::new(16, 0, FULL_TURN as i32).standing_for(0, 36000).in_unit(Unit::CENTIDEGREES);
const MEMORY: Field = Field::new(16, 0, u16::MAX as i32);

/// Usages of the PID page that more than one report has.
const BLOCK_INDEX: u16 = 0x22;
const EFFECT_TYPE: u16 = 0x25;
const MAGNITUDE: u16 = 0x70;
/// Constant, ramp, five waves and four conditions, in the order of `request::EFFECT_TYPES`.
const EFFECT_TYPES: [u16; 11] = [0x26, 0x27, 0x30, 0x31, 0x32, 0x33, 0x34, 0x40, 0x41, 0x42, 0x43];

/// Adds the reports to a joystick's collection.
pub(in crate::joystick) fn describe(descriptor: &mut ReportDescriptor) {
    let mut reports = Reports(descriptor);
    reports.state();
    reports.set_effect();
    reports.parameters();
    reports.commands();
    reports.memory();
}

/// Writes usages of the PID page, each of which is named in the comment beside it.
struct Reports<'a>(&'a mut ReportDescriptor);

impl Reports<'_> {
    fn state(&mut self) {
        self.begin(0x92, Input, id::STATE);
        self.add(&[0x9f, 0xa0, 0xa6, 0x94], Field::BIT); // Paused, enabled, powered, playing
        // The safety switch. Linux would make a button of it, if it could change.
        self.add(&[0xa4], Field::BIT.meaning(Meaning::Constant)).0.pad();
        self.add(&[BLOCK_INDEX], BLOCK).end();
    }

    fn set_effect(&mut self) {
        self.begin_for_block(0x21, id::SET_EFFECT).choice(EFFECT_TYPE, &EFFECT_TYPES);
        self.add(&[0x50, 0xa7], TIME); // Duration, start delay
        self.add(&[0x52], STRENGTH); // Gain
        self.open(0x55).0.fields(page::DESKTOP, &[0x30, 0x31], Field::BIT).close(); // Axes enable
        self.add(&[0x56], Field::BIT).0.pad(); // Direction enable
        self.open(0x57).0.fields(page::ORDINAL, &[1, 2], ANGLE).close(); // Direction
        // Hosts expect these, and they change nothing.
        self.add(&[0x54, 0x51], TIME); // Trigger repeat interval, sample period
        self.add(&[0x53], Field::new(16, 1, 8)).end(); // Trigger button
    }

    fn parameters(&mut self) {
        self.begin_for_block(0x5a, id::SET_ENVELOPE);
        self.add(&[0x5b, 0x5d], STRENGTH); // Attack and fade level
        self.add(&[0x5c, 0x5e], TIME).end(); // Attack and fade time

        self.begin_for_block(0x5f, id::SET_CONDITION);
        self.add(&[0x23], Field::new(4, 0, 1)); // Parameter block offset, which is the axis
        let offsets = Field::new(2, 0, 1);
        self.open(0x58).0.fields(page::ORDINAL, &[1, 2], offsets).close(); // Type-specific offsets
        self.add(&[0x60, 0x61, 0x62], Field::new(16, -FULL, FULL)); // Centre, + and - coefficient
        self.add(&[0x63, 0x64, 0x65], Field::new(16, 0, FULL)).end(); // Saturations, dead band

        self.begin_for_block(0x6e, id::SET_PERIODIC).add(&[MAGNITUDE], STRENGTH);
        self.add(&[0x6f], LEVEL).add(&[0x71], ANGLE); // Offset, phase
        self.add(&[0x72], TIME).end(); // Period

        self.begin_for_block(0x73, id::SET_CONSTANT).add(&[MAGNITUDE], LEVEL).end();
        self.begin_for_block(0x74, id::SET_RAMP).add(&[0x75, 0x76], LEVEL).end(); // Start, end
    }

    fn commands(&mut self) {
        self.begin_for_block(0x77, id::OPERATION);
        self.choice(0x78, &[0x79, 0x7a, 0x7b]); // Start, start solo, stop
        self.add(&[0x7c], Field::new(16, 0, ENDLESS_LOOPS.into())).end(); // Loop count

        self.begin_for_block(0x90, id::BLOCK_FREE).end();

        // In the order of `request::CONTROLS`.
        let controls = [0x97, 0x98, 0x99, 0x9a, 0x9b, 0x9c];
        self.begin(0x95, Output, id::DEVICE_CONTROL).choice(0x96, &controls).end();
        self.begin(0x7d, Output, id::DEVICE_GAIN).add(&[0x7e], STRENGTH).end();
    }

    fn memory(&mut self) {
        self.begin(0xab, Feature, id::CREATE_EFFECT).choice(EFFECT_TYPE, &EFFECT_TYPES);
        self.0.fields(page::DESKTOP, &[0x3b], MEMORY).close(); // Byte count

        self.begin(0x89, Feature, id::BLOCK_LOAD).add(&[BLOCK_INDEX], BLOCK);
        self.choice(0x8b, &[0x8c, 0x8d, 0x8e]); // Success, full, error
        self.add(&[0xac], MEMORY).end(); // Available

        self.begin(0x7f, Feature, id::POOL).add(&[0x80], MEMORY); // Size
        self.add(&[0x83], Field::new(8, 0, u8::MAX.into())); // Most effects at once
        self.add(&[0xa9, 0xaa], Field::BIT).0.pad().close(); // Device-managed, shared blocks
    }

    fn begin(&mut self, usage: u16, kind: ReportKind, id: u8) -> &mut Self {
        self.open(usage).0.report(kind, id);
        self
    }

    /// Begins an output report whose first field says which effect it is for.
    fn begin_for_block(&mut self, usage: u16, id: u8) -> &mut Self {
        self.begin(usage, Output, id).add(&[BLOCK_INDEX], BLOCK)
    }

    fn open(&mut self, usage: u16) -> &mut Self {
        self.0.open(Collection::Logical, page::PID, usage);
        self
    }

    fn add(&mut self, usages: &[u16], field: Field) -> &mut Self {
        self.0.fields(page::PID, usages, field);
        self
    }

    fn choice(&mut self, usage: u16, options: &[u16]) -> &mut Self {
        self.open(usage).0.choice(page::PID, options).close();
        self
    }

    fn end(&mut self) {
        self.0.close();
    }
}
