//! Reads a report descriptor as a host does, so that tests reach each field by its usage alone.
//!
//! It takes its numbers from the HID specification, and shares none with the writer.

use std::collections::BTreeMap;

use padlink_core::Instant;

use crate::hid::{Hid, ReportKind};

/// A usage with its page in the high half.
pub(crate) type Usage = u32;

#[derive(Clone, Debug)]
pub(crate) struct ParsedField {
    pub(crate) kind: ReportKind,
    pub(crate) id: u8,
    /// One usage, or all those that a choice has. Padding has none.
    pub(crate) usages: Vec<Usage>,
    /// The usages of the collections that it is in, outermost first.
    pub(crate) within: Vec<Usage>,
    pub(crate) range: [i64; 2],
    is_choice: bool,
    first_bit: usize,
    bits: usize,
}

pub(crate) struct Parsed(pub(crate) Vec<ParsedField>);

impl Parsed {
    /// Panics at what Windows or Linux would refuse.
    pub(crate) fn new(mut bytes: &[u8]) -> Self {
        assert!(bytes.len() <= 4096);
        let mut parsed = Self(Vec::new());
        let mut globals = BTreeMap::new();
        let mut usages: Vec<Usage> = Vec::new();
        let mut within = Vec::new();
        while let [prefix, rest @ ..] = bytes {
            let data;
            (data, bytes) = rest.split_at([0, 1, 2, 4][usize::from(prefix & 3)]);
            let unsigned = data.iter().rev().fold(0, |sum, &byte| sum << 8 | u32::from(byte));
            let usage = || u32::try_from(globals[&0x04]).unwrap() << 16 | unsigned;
            match prefix & 0xfc {
                0x08 | 0x18 => usages.push(usage()),
                0x28 => usages.extend(usages[usages.len() - 1] + 1..=usage()),
                0xa0 => within.append(&mut usages),
                0xc0 => assert!(within.pop().is_some()),
                0x80 => parsed.add(ReportKind::Input, unsigned, &globals, &mut usages, &within),
                0x90 => parsed.add(ReportKind::Output, unsigned, &globals, &mut usages, &within),
                0xb0 => parsed.add(ReportKind::Feature, unsigned, &globals, &mut usages, &within),
                tag => drop(globals.insert(tag, signed(unsigned.into(), data.len() * 8))),
            }
        }
        assert!(within.is_empty() && usages.is_empty());
        assert!(
            parsed.0.iter().all(|field| parsed.bits_in(field.kind, field.id).is_multiple_of(8))
        );
        parsed
    }

    /// Reads every input report that `hid` has at `now`.
    pub(crate) fn inputs(hid: &mut impl Hid, now: Instant) -> Vec<Vec<(Usage, i64)>> {
        let parsed = Self::new(hid.report_descriptor());
        let next = || {
            let mut report = Vec::new();
            hid.next_report(now, &mut report).then(|| parsed.read(ReportKind::Input, &report))
        };
        std::iter::from_fn(next).collect()
    }

    fn add(
        &mut self,
        kind: ReportKind,
        flags: u32,
        globals: &BTreeMap<u8, i64>,
        usages: &mut Vec<Usage>,
        within: &[Usage],
    ) {
        let [bits, id, count] =
            [0x74, 0x84, 0x94].map(|tag| usize::try_from(globals[&tag]).unwrap());
        let id = u8::try_from(id).unwrap();
        let range = [globals[&0x14], globals[&0x24]];
        let is_choice = flags & 2 == 0;
        assert!(range[0] < range[1] && range[1] - range[0] < 1 << bits, "{usages:x?}");
        assert!(count > 0 && (is_choice || usages.is_empty() || usages.len() == count));
        for _ in 0..count {
            let own = if is_choice { usages.len() } else { usages.len().min(1) };
            let usages = usages.drain(..own).collect();
            let first_bit = self.bits_in(kind, id);
            let within = within.to_vec();
            self.0.push(ParsedField {
                kind,
                id,
                usages,
                within,
                range,
                is_choice,
                first_bit,
                bits,
            });
        }
    }

    fn fields(&self, kind: ReportKind, id: u8) -> impl Iterator<Item = &ParsedField> {
        self.0.iter().filter(move |field| (field.kind, field.id) == (kind, id))
    }

    /// With the byte for its id.
    fn bits_in(&self, kind: ReportKind, id: u8) -> usize {
        8 + self.fields(kind, id).map(|field| field.bits).sum::<usize>()
    }

    /// The kind and id of the report whose fields are in the collection with this usage.
    pub(crate) fn report_named(&self, collection: Usage) -> (ReportKind, u8) {
        let field = self.0.iter().find(|field| field.within.contains(&collection)).unwrap();
        (field.kind, field.id)
    }

    /// Each usage in `report`, and its value. What a choice has chosen has the value 1.
    pub(crate) fn read(&self, kind: ReportKind, report: &[u8]) -> Vec<(Usage, i64)> {
        assert_eq!(report.len() * 8, self.bits_in(kind, report[0]));
        let read = |field: &ParsedField| {
            let bit = |at: usize| i64::from(report[at / 8] >> (at % 8) & 1);
            let raw = (0..field.bits).map(|index| bit(field.first_bit + index) << index).sum();
            let value = if field.range[0] < 0 { signed(raw, field.bits) } else { raw };
            match field.is_choice {
                true => Some((field.usages[usize::try_from(value - 1).unwrap()], 1)),
                false => Some((*field.usages.first()?, value)),
            }
        };
        self.fields(kind, report[0]).filter_map(read).collect()
    }

    /// The report that has these values, and zeros elsewhere. Any value chooses a choice's usage.
    pub(crate) fn write(&self, (kind, id): (ReportKind, u8), values: &[(Usage, i64)]) -> Vec<u8> {
        let mut report = vec![0; self.bits_in(kind, id) / 8];
        report[0] = id;
        for &(usage, value) in values {
            let mut fields =
                self.fields(kind, id).filter(|it| it.usages.contains(&usage)).peekable();
            assert!(fields.peek().is_some(), "report {id} has no usage {usage:x}");
            for field in fields {
                let chosen = (1..).zip(&field.usages).find(|(_, it)| **it == usage).unwrap().0;
                let value = if field.is_choice { chosen } else { value };
                for (index, at) in (field.first_bit..).take(field.bits).enumerate() {
                    report[at / 8] |= u8::from(value >> index & 1 == 1) << (at % 8);
                }
            }
        }
        report
    }
}

fn signed(raw: i64, bits: usize) -> i64 {
    raw << (64 - bits) >> (64 - bits)
}
