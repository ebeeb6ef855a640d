//! The names that a thread has met, for looking one up in every record.

use std::hash::{Hash, Hasher};

use foldhash::HashMap;

const WORD: usize = size_of::<u64>();

/// A name of one to `N` words, the last of which overlap.
///
/// Hashing and comparing it take no branch on its length, which the processor could not predict.
#[derive(Clone, Copy, Eq)]
struct Words<const N: usize> {
    len: usize,
    words: [u64; N],
}

impl<const N: usize> Words<N> {
    #[inline(always)]
    fn new(name: &[u8]) -> Option<Self> {
        let last = name.len().checked_sub(WORD).filter(|_| name.len() <= N * WORD)?;
        let mut words = [0; N];
        for (place, word) in words.iter_mut().enumerate() {
            *word = u64::from_le_bytes(*name[last.min(place * WORD)..].first_chunk()?);
        }
        Some(Self { len: name.len(), words })
    }
}

impl<const N: usize> PartialEq for Words<N> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        let pairs = self.words.iter().zip(&other.words);
        pairs.fold((self.len ^ other.len) as u64, |differ, (a, b)| differ | a ^ b) == 0
    }
}

impl<const N: usize> Hash for Words<N> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        for &[low, high] in self.words.as_chunks().0 {
            hasher.write_u128(u128::from(high) << 64 | u128::from(low));
        }
    }
}

/// A map from names, which is quickest for those of one to `N` words of eight bytes.
#[derive(Default)]
pub(super) struct Known<T, const N: usize> {
    usual: HashMap<Words<N>, T>,
    other: HashMap<Box<[u8]>, T>,
}

impl<T: Copy, const N: usize> Known<T, N> {
    #[inline(always)]
    pub(super) fn get(&self, name: &[u8]) -> Option<T> {
        match Words::new(name) {
            Some(words) => self.usual.get(&words).copied(),
            None => self.other.get(name).copied(),
        }
    }

    pub(super) fn insert(&mut self, name: &[u8], value: T) {
        match Words::new(name) {
            Some(words) => self.usual.insert(words, value),
            None => self.other.insert(name.into(), value),
        };
    }

    pub(super) fn len(&self) -> usize {
        self.usual.len() + self.other.len()
    }

    pub(super) fn clear(&mut self) {
        self.usual.clear();
        self.other.clear();
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_that_differ_in_one_byte_or_in_length_stay_apart() {
        let name = |len: usize, odd: usize| (0..len).map(|at| u8::from(at == odd)).collect();
        let names: Vec<Vec<u8>> =
            (0..40).flat_map(|len| (0..=len).map(move |odd| name(len, odd))).collect();
        let mut known = super::Known::<usize, 4>::default();
        for (number, name) in names.iter().enumerate() {
            assert_eq!(known.get(name), None);
            known.insert(name, number);
        }
        assert!(names.iter().enumerate().all(|(number, name)| known.get(name) == Some(number)));
    }
}
