//! SHA-256 digests, and the hash tree over a table's bytes.

#[cfg(target_arch = "x86_64")]
mod lanes;

use std::fmt;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use serde::{Serialize, Serializer};
use sha2::{Digest as _, Sha256};

use crate::gpu::params::PIECE_BYTES;

const _: () = assert!(cfg!(target_endian = "little"), "tables are hashed as they lie in memory");

/// Pieces that are worth a task of their own.
const PIECES_PER_TASK: usize = 256;

/// A SHA-256 digest. It prints as lower-case hex.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Digest(pub [u8; 32]);

impl Digest {
    /// SHA-256 of the concatenated parts.
    pub(crate) fn of(parts: &[&[u8]]) -> Self {
        let mut hasher = Sha256::new();
        parts.iter().for_each(|part| hasher.update(part));
        Self(hasher.finalize().into())
    }

    /// The first eight bytes.
    pub(crate) fn short(self) -> u64 {
        u64::from_be_bytes(self.0.as_chunks().0[0])
    }

    /// SHA-256 of the value as compact JSON.
    pub(crate) fn of_json(value: &impl Serialize) -> Self {
        Self::of(&[&serde_json::to_vec(value).expect("plain data serialises")])
    }

    /// The digest of a table.
    ///
    /// Each level cuts its bytes into pieces and hashes each piece followed by the level's
    /// number; the digests are the next level's bytes. The last level has one piece.
    pub(crate) fn of_table<T: Pod>(rows: &[T]) -> Self {
        let bytes: &[u8] = bytemuck::cast_slice(rows);
        Self::seal(bytes.len(), tree_top(bytes, 0))
    }

    /// Binds the top of a table's tree to the table's length, and so to the tree's shape.
    pub(crate) fn seal(bytes: usize, top: Self) -> Self {
        Self::of(&[&(bytes as u64).to_le_bytes(), &top.0])
    }
}

fn tree_top(bytes: &[u8], level: u8) -> Digest {
    if bytes.len() <= PIECE_BYTES as usize {
        return hash_piece(bytes, level);
    }
    let mut digests = vec![Digest::zeroed(); bytes.len().div_ceil(PIECE_BYTES as usize)];
    let tasks = bytes.par_chunks(PIECES_PER_TASK * PIECE_BYTES as usize);
    tasks.zip(digests.par_chunks_mut(PIECES_PER_TASK)).for_each(|(bytes, digests)| {
        #[cfg(target_arch = "x86_64")]
        let done = lanes::hash_pieces(bytes, level, digests);
        #[cfg(not(target_arch = "x86_64"))]
        let done = 0;
        for (piece, digest) in bytes.chunks(PIECE_BYTES as usize).zip(digests).skip(done) {
            *digest = hash_piece(piece, level);
        }
    });
    tree_top(bytemuck::cast_slice(&digests), level + 1)
}

fn hash_piece(piece: &[u8], level: u8) -> Digest {
    Digest::of(&[piece, &[level]])
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .as_chunks()
            .0
            .iter()
            .try_for_each(|half| write!(f, "{:032x}", u128::from_be_bytes(*half)))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
