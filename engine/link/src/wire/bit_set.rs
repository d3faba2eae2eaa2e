//! A fixed-size set of small numbers, and helpers for the wire's bit masks.

/// A set of the indices below `8 * BYTES`, laid out as on the wire: lowest bit first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct BitSet<const BYTES: usize>([u8; BYTES]);

impl<const BYTES: usize> BitSet<BYTES> {
    /// Whether `index` is a member.
    #[inline]
    pub fn contains(&self, index: usize) -> bool {
        self.0.get(index / 8).is_some_and(|byte| byte & (1 << (index % 8)) != 0)
    }

    /// Adds or removes `index`. An index out of range is ignored.
    #[inline]
    pub fn set(&mut self, index: usize, member: bool) {
        if let Some(byte) = self.0.get_mut(index / 8) {
            *byte = *byte & !(1 << (index % 8)) | u8::from(member) << (index % 8);
        }
    }

    /// Whether there are no members.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0 == [0; BYTES]
    }

    /// The members, ascending.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        members(&self.0)
    }

    /// The set that `mask` describes. Bytes past the set's range are ignored.
    #[inline]
    pub(super) fn from_mask(mask: &[u8]) -> Self {
        let mut set = Self::default();
        set.copy_mask(mask);
        set
    }

    /// Replaces as much of its own mask as `mask` covers.
    #[inline]
    pub(super) fn copy_mask(&mut self, mask: &[u8]) {
        self.0.iter_mut().zip(mask).for_each(|(byte, mask)| *byte = *mask);
    }

    /// The mask at its full length.
    #[inline]
    pub(super) fn mask(&self) -> &[u8; BYTES] {
        &self.0
    }

    /// The mask, ending at the byte of the highest member.
    #[inline]
    pub(super) fn shortest_mask(&self) -> &[u8] {
        let mut mask = self.0.as_slice();
        // Nearly all of a mask is unused, so eight bytes are dropped at a time at first.
        while let Some(used) = mask.strip_suffix(&[0; 8]) {
            mask = used;
        }
        while let Some(used) = mask.strip_suffix(&[0]) {
            mask = used;
        }
        mask
    }
}

impl<const BYTES: usize> Default for BitSet<BYTES> {
    fn default() -> Self {
        Self([0; BYTES])
    }
}

impl<const BYTES: usize> FromIterator<usize> for BitSet<BYTES> {
    fn from_iter<I: IntoIterator<Item = usize>>(indices: I) -> Self {
        let mut set = Self::default();
        indices.into_iter().for_each(|index| set.set(index, true));
        set
    }
}

impl<const BYTES: usize> std::ops::BitOrAssign for BitSet<BYTES> {
    fn bitor_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(byte, other)| *byte |= other);
    }
}

impl<const BYTES: usize> std::ops::BitXor for BitSet<BYTES> {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] ^ other.0[at]))
    }
}

impl<const BYTES: usize> std::fmt::Debug for BitSet<BYTES> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_set().entries(self.iter()).finish()
    }
}

/// The indices of the bits that are set in a mask of any length, ascending.
pub(super) fn members(mask: &[u8]) -> impl Iterator<Item = usize> {
    let bytes = mask.iter().enumerate();
    bytes.flat_map(|(at, &byte)| set_bits(byte.into()).map(move |bit| at * 8 + bit))
}

/// The word whose bit `n` is the `n`th of `flags`.
#[inline]
pub(super) fn pack(flags: impl IntoIterator<Item = bool>) -> u32 {
    flags.into_iter().enumerate().fold(0, |word, (bit, flag)| word | u32::from(flag) << bit)
}

/// The byte whose bit `n` is `flags[n]`.
#[inline]
pub(super) fn pack_byte<const N: usize>(flags: [bool; N]) -> u8 {
    const { assert!(N <= 8) };
    pack(flags).to_le_bytes()[0]
}

/// The lowest `N` bits of `byte`, lowest first.
#[inline]
pub(super) fn unpack_byte<const N: usize>(byte: u8) -> [bool; N] {
    std::array::from_fn(|bit| byte >> bit & 1 != 0)
}

/// The indices of the bits that are set in `word`, ascending.
#[inline]
pub(super) fn set_bits(mut word: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = word.trailing_zeros() as usize;
        // This clears the lowest bit, or ends the iteration if none is left.
        word &= word.checked_sub(1)?;
        Some(lowest)
    })
}
