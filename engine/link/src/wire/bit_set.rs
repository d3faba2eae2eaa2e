/// A set of the indices below `8 * BYTES`, laid out as on the wire: lowest bit first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitSet<const BYTES: usize>([u8; BYTES]);

impl<const BYTES: usize> BitSet<BYTES> {
    /// Whether `index` is a member.
    pub fn contains(&self, index: usize) -> bool {
        self.0.get(index / 8).is_some_and(|byte| byte & (1 << (index % 8)) != 0)
    }

    /// Adds or removes `index`. An index out of range is ignored.
    pub fn set(&mut self, index: usize, member: bool) {
        if let Some(byte) = self.0.get_mut(index / 8) {
            *byte = *byte & !(1 << (index % 8)) | u8::from(member) << (index % 8);
        }
    }

    /// Whether there are no members.
    pub fn is_empty(&self) -> bool {
        self.0 == [0; BYTES]
    }

    /// The members, ascending.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        (0..BYTES * 8).filter(|&index| self.contains(index))
    }
}

impl<const BYTES: usize> Default for BitSet<BYTES> {
    fn default() -> Self {
        Self([0; BYTES])
    }
}

impl<const BYTES: usize> std::ops::BitOrAssign for BitSet<BYTES> {
    fn bitor_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(byte, other)| *byte |= other);
    }
}
