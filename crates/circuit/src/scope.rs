//! Sets of variables, stored so that similar sets share their memory.
//!
//! A set is a Patricia trie with 128-bit leaves. Tries are interned, so equal sets have equal
//! handles and an operation descends only where its operands differ. A circuit with a million
//! levels and as many variables therefore needs a few trie nodes per level, where plain bit sets
//! would need 125 kB. Recursion is bounded by the bits of a variable's number.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// A leaf spans 2^7 members.
const LEAF_HEIGHT: u32 = 7;

/// A handle to a set in [`Scopes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scope(u32);

impl Scope {
    pub(crate) const EMPTY: Self = Self(u32::MAX);
}

/// The members within `start..start + 2^height`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Trie {
    start: u32,
    height: u32,
    /// The low and high half: bits in a leaf, handles of non-empty sets above.
    halves: [u64; 2],
}

impl Trie {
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

/// A non-empty set, taken apart.
pub(crate) enum Parts {
    Member(u32),
    Halves([Scope; 2]),
}

/// Owns the sets.
#[derive(Debug, Default)]
pub(crate) struct Scopes {
    tries: IndexSet<Trie, FxBuildHasher>,
}

impl Scopes {
    pub(crate) fn len(&self) -> usize {
        self.tries.len()
    }

    /// Each trie comes with its hash and an index.
    pub(crate) fn bytes(&self) -> usize {
        self.tries.len() * size_of::<(Trie, u64)>() + self.tries.capacity() * size_of::<usize>()
    }

    pub(crate) fn single(&mut self, member: u32) -> Scope {
        self.leaf(member >> LEAF_HEIGHT << LEAF_HEIGHT, 1 << (member % (1 << LEAF_HEIGHT)))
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

    /// The member that makes `base` into `set`, if one does. It stores nothing new.
    pub(crate) fn extra_member(&self, mut set: Scope, mut base: Scope) -> Option<u32> {
        loop {
            let x = *self.tries.get_index(set.0 as usize)?;
            let Some(&y) = self.tries.get_index(base.0 as usize) else {
                return x.only_member(0);
            };
            let [low, high] = x.halves.map(|half| Scope(half as u32));
            let [own_low, own_high] = y.halves.map(|half| Scope(half as u32));
            (set, base) = match (x.start, x.height) == (y.start, y.height) {
                true if x.height == LEAF_HEIGHT => return x.only_member(y.bits()),
                true if low == own_low => (high, own_high),
                true if high == own_high => (low, own_low),
                false if x.height > LEAF_HEIGHT && low == base => (high, Scope::EMPTY),
                false if x.height > LEAF_HEIGHT && high == base => (low, Scope::EMPTY),
                _ => return None,
            };
        }
    }

    /// Splits at the most aligned boundary, so that similar sets have equal parts.
    pub(crate) fn parts(&mut self, set: Scope) -> Parts {
        let trie = self.tries[set.0 as usize];
        if trie.height > LEAF_HEIGHT {
            return Parts::Halves(trie.halves.map(|half| Scope(half as u32)));
        }
        let bits = trie.bits();
        let (first, last) = (bits.trailing_zeros(), bits.ilog2());
        let Some(level) = (first ^ last).checked_ilog2() else {
            return Parts::Member(trie.start + first);
        };
        let below = (1 << (last >> level << level)) - 1;
        Parts::Halves([bits & below, bits & !below].map(|half| self.leaf(trie.start, half)))
    }

    /// Keeps the members found only in `a`, in both, or only in `b`, as the parameters say.
    fn merge<const A: bool, const BOTH: bool, const B: bool>(
        &mut self,
        a: Scope,
        b: Scope,
    ) -> Scope {
        let keep = |wanted, set| if wanted { set } else { Scope::EMPTY };
        if a == b {
            return keep(BOTH, a);
        } else if b == Scope::EMPTY {
            return keep(A, a);
        } else if a == Scope::EMPTY {
            return keep(B, b);
        }
        let (x, y) = (self.tries[a.0 as usize], self.tries[b.0 as usize]);
        let height = x.height.max(y.height).max(u32::BITS - (x.start ^ y.start).leading_zeros());
        let start = x.start >> height << height;
        if height == LEAF_HEIGHT {
            let keep = |wanted, bits| if wanted { bits } else { 0 };
            let (x, y) = (x.bits(), y.bits());
            let bits = keep(A, x & !y) | keep(BOTH, x & y) | keep(B, y & !x);
            return match bits {
                _ if bits == x => a,
                _ if bits == y => b,
                _ => self.leaf(start, bits),
            };
        }
        let [of_a, of_b] =
            [(a, x), (b, y)].map(|(set, trie)| match trie.start >> (height - 1) & 1 {
                _ if trie.height == height => trie.halves.map(|half| Scope(half as u32)),
                0 => [set, Scope::EMPTY],
                _ => [Scope::EMPTY, set],
            });
        match [0, 1].map(|side| self.merge::<A, BOTH, B>(of_a[side], of_b[side])) {
            halves if halves == of_a => a,
            halves if halves == of_b => b,
            [only, Scope::EMPTY] | [Scope::EMPTY, only] => only,
            halves => self.intern(Trie { start, height, halves: halves.map(|half| half.0.into()) }),
        }
    }

    fn leaf(&mut self, start: u32, bits: u128) -> Scope {
        if bits == 0 {
            return Scope::EMPTY;
        }
        self.intern(Trie { start, height: LEAF_HEIGHT, halves: [bits as u64, (bits >> 64) as u64] })
    }

    fn intern(&mut self, trie: Trie) -> Scope {
        Scope(self.tries.insert_full(trie).0 as u32)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{RngExt, SeedableRng, rngs::SmallRng};

    use super::*;

    fn members(scopes: &mut Scopes, set: Scope) -> BTreeSet<u32> {
        if set == Scope::EMPTY {
            return BTreeSet::new();
        }
        match scopes.parts(set) {
            Parts::Member(member) => BTreeSet::from([member]),
            Parts::Halves([low, high]) => &members(scopes, low) | &members(scopes, high),
        }
    }

    #[test]
    fn operations_agree_with_ordered_sets_and_equal_sets_share_a_handle() {
        let mut rng = SmallRng::seed_from_u64(1);
        for range in [5, 300, 1 << 23] {
            let mut scopes = Scopes::default();
            let mut pool = vec![(Scope::EMPTY, BTreeSet::new())];
            for _ in 0..40 {
                let member = rng.random_range(0..range);
                pool.push((scopes.single(member), BTreeSet::from([member])));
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
                assert_eq!(&members(&mut scopes, *set), expected);
                assert!(pool.iter().all(|(other, its)| (other == set) == (its == expected)));
            }
        }
    }
}
