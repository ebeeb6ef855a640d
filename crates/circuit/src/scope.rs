//! Sets of variables, stored so that similar sets share their memory.
//!
//! A set is a Patricia trie with 128-bit leaves. Its root is a plain value, and what lies below is
//! interned, so equal sets are equal values and an operation descends only where its operands
//! differ. A circuit with a million levels and as many variables therefore needs a few trie nodes
//! per level, where plain bit sets would need 125 kB. Recursion is bounded by the bits of a
//! variable's number.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// A leaf spans 2^7 members.
const LEAF_HEIGHT: u32 = 7;

/// A set whose members are within `start..start + 2^height`. Its halves are in a [`Scopes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scope {
    start: u32,
    height: u32,
    /// The low and high half: bits in a leaf, and above that the places of non-empty sets.
    halves: [u64; 2],
}

impl Scope {
    pub(crate) const EMPTY: Self = Self { start: 0, height: LEAF_HEIGHT, halves: [0; 2] };

    pub(crate) fn single(member: u32) -> Self {
        Self::leaf(member >> LEAF_HEIGHT << LEAF_HEIGHT, 1 << (member % (1 << LEAF_HEIGHT)))
    }

    fn leaf(start: u32, bits: u128) -> Self {
        let start = if bits == 0 { 0 } else { start };
        Self { start, height: LEAF_HEIGHT, halves: [bits as u64, (bits >> 64) as u64] }
    }

    fn bits(self) -> u128 {
        u128::from(self.halves[1]) << 64 | u128::from(self.halves[0])
    }

    /// The member that a leaf has beyond all of `bits`, if it has exactly one.
    fn only_member(self, bits: u128) -> Option<u32> {
        let extra = self.bits() ^ bits;
        (self.height == LEAF_HEIGHT && extra.is_power_of_two() && extra & bits == 0)
            .then(|| self.start + extra.trailing_zeros())
    }
}

/// A set that is neither looked up nor interned before it has to be.
#[derive(Clone, Copy, PartialEq)]
enum Operand {
    Empty,
    Interned(u64),
    Root(Scope),
}

impl From<Scope> for Operand {
    fn from(set: Scope) -> Self {
        if set == Scope::EMPTY { Self::Empty } else { Self::Root(set) }
    }
}

/// A non-empty set, taken apart.
pub(crate) enum Parts {
    Member(u32),
    Halves([Scope; 2]),
}

/// Owns the halves of sets.
#[derive(Debug, Default)]
pub(crate) struct Scopes {
    tries: IndexSet<Scope, FxBuildHasher>,
}

impl Scopes {
    pub(crate) fn len(&self) -> usize {
        self.tries.len()
    }

    /// Each trie comes with its hash and an index.
    pub(crate) fn bytes(&self) -> usize {
        self.tries.len() * size_of::<(Scope, u64)>() + self.tries.capacity() * size_of::<usize>()
    }

    /// The union of two sets, or a member that they share.
    pub(crate) fn disjoint_union(&mut self, a: Scope, b: Scope) -> Result<Scope, u32> {
        let mut common = self.merge::<false, true, false>(a, b);
        while common != Scope::EMPTY {
            match self.parts(common) {
                Parts::Member(member) => return Err(member),
                Parts::Halves([low, _]) => common = low,
            }
        }
        Ok(self.union(a, b))
    }

    pub(crate) fn union(&mut self, a: Scope, b: Scope) -> Scope {
        self.merge::<true, true, true>(a, b)
    }

    pub(crate) fn difference(&mut self, a: Scope, b: Scope) -> Scope {
        self.merge::<true, false, false>(a, b)
    }

    /// The member that makes `base` into `set`, if one does.
    pub(crate) fn extra_member(&self, mut set: Scope, mut base: Scope) -> Option<u32> {
        while set.height > LEAF_HEIGHT {
            let [low, high] = self.halves(set);
            let is_level = (set.start, set.height) == (base.start, base.height);
            (set, base) = match is_level.then(|| self.halves(base)) {
                Some([own_low, own_high]) if low == own_low => (high, own_high),
                Some([own_low, own_high]) if high == own_high => (low, own_low),
                None if low == base => (high, Scope::EMPTY),
                None if high == base => (low, Scope::EMPTY),
                _ => return None,
            };
        }
        let is_level = base == Scope::EMPTY || (set.start, set.height) == (base.start, base.height);
        set.only_member(base.bits()).filter(|_| is_level)
    }

    /// Splits at the most aligned boundary, so that similar sets have equal parts.
    pub(crate) fn parts(&self, set: Scope) -> Parts {
        if set.height > LEAF_HEIGHT {
            return Parts::Halves(self.halves(set));
        }
        let bits = set.bits();
        let (first, last) = (bits.trailing_zeros(), bits.ilog2());
        let Some(level) = (first ^ last).checked_ilog2() else {
            return Parts::Member(set.start + first);
        };
        let below = (1 << (last >> level << level)) - 1;
        Parts::Halves([bits & below, bits & !below].map(|half| Scope::leaf(set.start, half)))
    }

    /// Of a set that is not a leaf.
    fn halves(&self, set: Scope) -> [Scope; 2] {
        set.halves.map(|place| self.tries[place as usize])
    }

    /// Keeps the members found only in `a`, in both, or only in `b`, as the parameters say.
    fn merge<const A: bool, const BOTH: bool, const B: bool>(
        &mut self,
        a: Scope,
        b: Scope,
    ) -> Scope {
        let merged = self.descend::<A, BOTH, B>(a.into(), b.into());
        self.look_up(merged)
    }

    fn descend<const A: bool, const BOTH: bool, const B: bool>(
        &mut self,
        a: Operand,
        b: Operand,
    ) -> Operand {
        let keep = |wanted, set| if wanted { set } else { Operand::Empty };
        if a == b {
            return keep(BOTH, a);
        } else if b == Operand::Empty {
            return keep(A, a);
        } else if a == Operand::Empty {
            return keep(B, b);
        }
        let (x, y) = (self.look_up(a), self.look_up(b));
        let height = x.height.max(y.height).max(u32::BITS - (x.start ^ y.start).leading_zeros());
        let start = x.start >> height << height;
        if height == LEAF_HEIGHT {
            let keep = |wanted, bits| if wanted { bits } else { 0 };
            let (x, y) = (x.bits(), y.bits());
            let bits = keep(A, x & !y) | keep(BOTH, x & y) | keep(B, y & !x);
            return match bits {
                _ if bits == x => a,
                _ if bits == y => b,
                _ => Scope::leaf(start, bits).into(),
            };
        }
        let [of_a, of_b] = [(a, x), (b, y)].map(|(own, set)| match set.start >> (height - 1) & 1 {
            _ if set.height == height => set.halves.map(Operand::Interned),
            0 => [own, Operand::Empty],
            _ => [Operand::Empty, own],
        });
        match [0, 1].map(|side| self.descend::<A, BOTH, B>(of_a[side], of_b[side])) {
            halves if halves == of_a => a,
            halves if halves == of_b => b,
            [only, Operand::Empty] | [Operand::Empty, only] => only,
            halves => Scope { start, height, halves: halves.map(|half| self.intern(half)) }.into(),
        }
    }

    fn look_up(&self, set: Operand) -> Scope {
        match set {
            Operand::Empty => Scope::EMPTY,
            Operand::Interned(place) => self.tries[place as usize],
            Operand::Root(set) => set,
        }
    }

    fn intern(&mut self, set: Operand) -> u64 {
        match set {
            Operand::Interned(place) => place,
            _ => self.tries.insert_full(self.look_up(set)).0 as u64,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{RngExt, SeedableRng, rngs::SmallRng};

    use super::*;

    fn members(scopes: &Scopes, set: Scope) -> BTreeSet<u32> {
        if set == Scope::EMPTY {
            return BTreeSet::new();
        }
        match scopes.parts(set) {
            Parts::Member(member) => BTreeSet::from([member]),
            Parts::Halves([low, high]) => &members(scopes, low) | &members(scopes, high),
        }
    }

    #[test]
    fn operations_agree_with_ordered_sets_and_equal_sets_are_equal() {
        let mut rng = SmallRng::seed_from_u64(1);
        for range in [5, 300, 1 << 23] {
            let mut scopes = Scopes::default();
            let mut pool = vec![(Scope::EMPTY, BTreeSet::new())];
            for _ in 0..40 {
                let member = rng.random_range(0..range);
                pool.push((Scope::single(member), BTreeSet::from([member])));
            }
            for _ in 0..400 {
                let [(a, x), (b, y)] =
                    [0; 2].map(|_| pool[rng.random_range(0..pool.len())].clone());
                match scopes.disjoint_union(a, b) {
                    Ok(_) => assert!(x.is_disjoint(&y)),
                    Err(shared) => assert!(x.contains(&shared) && y.contains(&shared)),
                }
                let extra =
                    (y.is_subset(&x) && x.len() == y.len() + 1).then(|| (&x - &y).pop_first());
                assert_eq!(scopes.extra_member(a, b), extra.flatten());
                pool.extend([(scopes.union(a, b), &x | &y), (scopes.difference(a, b), &x - &y)]);
            }
            for (set, expected) in &pool {
                assert_eq!(&members(&scopes, *set), expected);
                assert!(pool.iter().all(|(other, its)| (other == set) == (its == expected)));
            }
        }
    }
}
