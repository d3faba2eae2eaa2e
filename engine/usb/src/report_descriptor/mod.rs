//! Writes HID report descriptors, which tell the host what each bit of a report means.

#[cfg(test)]
pub(crate) mod parsed;

use std::collections::BTreeMap;

use crate::hid::ReportKind;

/// The pages of the HID Usage Tables. A *usage* is a number on a page, and names a control.
pub(crate) mod page {
    pub(crate) const DESKTOP: u16 = 0x01;
    pub(crate) const SIMULATION: u16 = 0x02;
    pub(crate) const KEYBOARD: u16 = 0x07;
    pub(crate) const BUTTON: u16 = 0x09;
    pub(crate) const ORDINAL: u16 = 0x0a;
    pub(crate) const CONSUMER: u16 = 0x0c;
    pub(crate) const PID: u16 = 0x0f;
}

/// The first byte of each item, without the two bits that give its length (HID 1.11, 6.2.2).
mod tag {
    pub(super) const INPUT: u8 = 0x80;
    pub(super) const OUTPUT: u8 = 0x90;
    pub(super) const COLLECTION: u8 = 0xa0;
    pub(super) const FEATURE: u8 = 0xb0;
    pub(super) const END_COLLECTION: u8 = 0xc0;
    pub(super) const USAGE_PAGE: u8 = 0x04;
    pub(super) const LOGICAL_RANGE: [u8; 2] = [0x14, 0x24];
    pub(super) const PHYSICAL_RANGE: [u8; 2] = [0x34, 0x44];
    pub(super) const UNIT_EXPONENT: u8 = 0x54;
    pub(super) const UNIT: u8 = 0x64;
    pub(super) const REPORT_SIZE: u8 = 0x74;
    pub(super) const REPORT_ID: u8 = 0x84;
    pub(super) const REPORT_COUNT: u8 = 0x94;
    pub(super) const USAGE: u8 = 0x08;
    pub(super) const USAGE_RANGE: [u8; 2] = [0x18, 0x28];
}

/// How the host is to read a field. The values are the flags of its item.
#[derive(Clone, Copy)]
pub(crate) enum Meaning {
    /// The number, from 1, of one of its usages.
    Choice = 0x00,
    Absolute = 0x02,
    /// It never changes.
    Constant = 0x03,
    /// The change since the last report.
    Relative = 0x06,
    /// A value outside the range is no value, as for a centred hat.
    Optional = 0x42,
}

/// A group of fields.
#[derive(Clone, Copy)]
pub(crate) enum Collection {
    Physical = 0,
    /// Makes a device of its own. Its usage says of what kind.
    Application = 1,
    Logical = 2,
}

/// A unit's code, and the power of ten that it is multiplied by.
#[derive(Clone, Copy)]
pub(crate) struct Unit(i32, i32);

impl Unit {
    pub(crate) const NONE: Self = Self(0, 0);
    pub(crate) const MILLISECONDS: Self = Self(0x1003, -3);
    pub(crate) const DEGREES: Self = Self(0x14, 0);
    pub(crate) const CENTIDEGREES: Self = Self(0x14, -2);
}

/// The size and range of a field.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    bits: u8,
    meaning: Meaning,
    /// The least and greatest number in a report.
    logical: [i32; 2],
    /// What those two stand for.
    physical: [i32; 2],
    unit: Unit,
}

impl Field {
    pub(crate) const BIT: Self = Self::new(1, 0, 1);

    pub(crate) const fn new(bits: u8, least: i32, greatest: i32) -> Self {
        let range = [least, greatest];
        Self { bits, meaning: Meaning::Absolute, logical: range, physical: range, unit: Unit::NONE }
    }

    pub(crate) const fn standing_for(self, least: i32, greatest: i32) -> Self {
        Self { physical: [least, greatest], ..self }
    }

    pub(crate) const fn in_unit(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    pub(crate) const fn meaning(self, meaning: Meaning) -> Self {
        Self { meaning, ..self }
    }
}

/// A descriptor that is being written. A report's fields follow each other in the order in which
/// they are added, lowest bit first.
pub(crate) struct ReportDescriptor {
    bytes: Vec<u8>,
    /// The items that stay in force until they are replaced, by their tags.
    in_force: BTreeMap<u8, i32>,
    kind: ReportKind,
    /// How far the present report is into a byte.
    spare_bits: usize,
}

impl ReportDescriptor {
    pub(crate) fn new() -> Self {
        Self {
            bytes: Vec::new(),
            in_force: BTreeMap::new(),
            kind: ReportKind::Input,
            spare_bits: 0,
        }
    }

    /// Begins a collection, which lasts until the matching [`Self::close`].
    pub(crate) fn open(&mut self, collection: Collection, page: u16, usage: u16) -> &mut Self {
        self.usages(page, &[usage]);
        self.item(tag::COLLECTION, &[collection as u8])
    }

    pub(crate) fn close(&mut self) -> &mut Self {
        self.item(tag::END_COLLECTION, &[])
    }

    /// Says which report the next fields belong to.
    pub(crate) fn report(&mut self, kind: ReportKind, id: u8) -> &mut Self {
        self.kind = kind;
        self.set(tag::REPORT_ID, id.into())
    }

    /// Adds one field for each usage.
    pub(crate) fn fields(&mut self, page: u16, usages: &[u16], field: Field) -> &mut Self {
        self.usages(page, usages).add(field, usages.len())
    }

    /// Adds a bit for each of `count` buttons, and pads them to a whole byte.
    pub(crate) fn buttons(&mut self, count: u8) -> &mut Self {
        let [first, last] = tag::USAGE_RANGE;
        self.set(tag::USAGE_PAGE, page::BUTTON.into()).item(first, &[1]).item(last, &[count]);
        self.add(Field::BIT, count.into()).pad()
    }

    /// Adds a byte that holds the number, from 1, of one of `usages`.
    pub(crate) fn choice(&mut self, page: u16, usages: &[u16]) -> &mut Self {
        let field = Field::new(8, 1, number(usages.len())).meaning(Meaning::Choice);
        self.usages(page, usages).add(field, 1)
    }

    /// Fills the rest of a byte.
    pub(crate) fn pad(&mut self) -> &mut Self {
        match self.spare_bits {
            0 => self,
            used => self.add(Field::BIT.meaning(Meaning::Constant), 8 - used),
        }
    }

    pub(crate) fn finish(self) -> Vec<u8> {
        self.bytes
    }

    fn usages(&mut self, page: u16, usages: &[u16]) -> &mut Self {
        self.set(tag::USAGE_PAGE, page.into());
        for usage in usages {
            match u8::try_from(*usage) {
                Ok(short) => self.item(tag::USAGE, &[short]),
                Err(_) => self.item(tag::USAGE, &usage.to_le_bytes()),
            };
        }
        self
    }

    fn add(&mut self, field: Field, count: usize) -> &mut Self {
        for end in 0..2 {
            self.set(tag::LOGICAL_RANGE[end], field.logical[end]);
            self.set(tag::PHYSICAL_RANGE[end], field.physical[end]);
        }
        let Unit(unit, exponent) = field.unit;
        self.set(tag::UNIT, unit).set(tag::UNIT_EXPONENT, exponent);
        self.set(tag::REPORT_SIZE, field.bits.into()).set(tag::REPORT_COUNT, number(count));
        self.spare_bits = (self.spare_bits + usize::from(field.bits) * count) % 8;
        let tag = match self.kind {
            ReportKind::Input => tag::INPUT,
            ReportKind::Output => tag::OUTPUT,
            ReportKind::Feature => tag::FEATURE,
        };
        self.item(tag, &[field.meaning as u8])
    }

    /// Writes an item that stays in force, in as few bytes as keep its sign.
    fn set(&mut self, tag: u8, value: i32) -> &mut Self {
        if self.in_force.insert(tag, value) == Some(value) {
            return self;
        }
        let length = match value {
            -0x80..0x80 => 1,
            _ if i16::try_from(value).is_ok() => 2,
            _ => 4,
        };
        self.item(tag, &value.to_le_bytes()[..length])
    }

    fn item(&mut self, tag: u8, data: &[u8]) -> &mut Self {
        let length_code = match data.len() {
            0 => 0,
            1 => 1,
            2 => 2,
            _ => 3,
        };
        self.bytes.push(tag | length_code);
        self.bytes.extend(data);
        self
    }
}

fn number(count: usize) -> i32 {
    i32::try_from(count).expect("a report has a few hundred fields at most")
}

/// Appends `bits` to a report, lowest first, and pads them to a whole byte.
pub(crate) fn append_bits(report: &mut Vec<u8>, bits: impl IntoIterator<Item = bool>) {
    for (index, is_set) in bits.into_iter().enumerate() {
        if index % 8 == 0 {
            report.push(0);
        }
        let last = report.len() - 1;
        report[last] |= u8::from(is_set) << (index % 8);
    }
}
