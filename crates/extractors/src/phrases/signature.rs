//! A test of two instructions for whether a pattern can start at a word.

use std::ops::BitOr;

use super::vocabulary::ClassId;
use super::words::{Key, Shape};

/// What a word is, or what the first word of a pattern may be. Bits are shared, so an overlap proves nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct Signature {
    spellings: u128,
    sorts: u128,
}

/// The bits of `sorts` below this are for places and shapes.
const FIRST_CLASS_BIT: usize = 16;

impl Signature {
    /// Every place has it, even the end.
    pub const ANYWHERE: Self = Self::sort(0);
    /// The first place of a stretch has it.
    pub const START: Self = Self::sort(1);

    const fn sort(bit: usize) -> Self {
        Self { spellings: 0, sorts: 1 << bit }
    }

    pub fn spelling(key: Key) -> Self {
        Self { spellings: 1 << (key >> (Key::BITS - u128::BITS.ilog2())), sorts: 0 }
    }

    pub fn shape(shape: Shape) -> Self {
        Self::sort(2 + shape as usize)
    }

    pub fn class(class: ClassId) -> Self {
        Self::sort(FIRST_CLASS_BIT + class.0 % (u128::BITS as usize - FIRST_CLASS_BIT))
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.spellings & other.spellings | self.sorts & other.sorts != 0
    }
}

impl BitOr for Signature {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { spellings: self.spellings | other.spellings, sorts: self.sorts | other.sorts }
    }
}
