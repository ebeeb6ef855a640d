//! Blake2s-256 (RFC 7693) of 16 messages at once, for Merkle trees and the proof of work.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use gpu_core::Result;
use rayon::prelude::*;

use super::lanes::{LANES, Lanes, load, load_lifted, store, unit};
use super::{columns, columns_mut, slices, tasks};
use crate::engine::{Absorption, Digest};
use crate::gpu::params::LOG_NONCE_LOW;
use crate::matrix::Matrix;

const IV: Digest = [
    0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A, 0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19,
];
/// Each round's order of the message words, one hexadecimal digit each, read from the left.
const SCHEDULES: [u64; 10] = [
    0x0123456789abcdef,
    0xea489fd61c02b753,
    0xb8c052fdae367194,
    0x7931dcbe265a40f8,
    0x905724afe1bc683d,
    0x2c6a0b834d75fe19,
    0xc51fed4a0763928b,
    0xdb7ec13950f4862a,
    0x6fe9b308c2d714a5,
    0xa2847615fb9e3cd0,
];
/// No key, and 32 bytes of output.
const PARAMETERS: u32 = 0x0101_0020;
/// Nonces that a thread tries before it looks whether another has found one.
const GRIND_STEP: u64 = 1 << 14;

type State<S> = [Lanes<S>; 8];
type Message<S> = [Lanes<S>; 16];

#[inline(always)]
fn splat<S: Simd>(simd: S, words: Digest) -> State<S> {
    let mut state = [Lanes::splat(simd, 0); 8];
    for (lanes, word) in state.iter_mut().zip(words) {
        *lanes = Lanes::splat(simd, word);
    }
    state
}

#[inline(always)]
fn begin<S: Simd>(simd: S) -> State<S> {
    let mut state = splat(simd, IV);
    state[0] ^= PARAMETERS;
    state
}

#[inline(always)]
fn rotate<S: Simd>(x: Lanes<S>, bits: u32) -> Lanes<S> {
    unit!(x.simd, { (x >> bits) | (x << (32 - bits)) })
}

/// Mix number `I` of a round: four columns, then four diagonals.
#[inline(always)]
fn mix<S: Simd, const I: usize>(v: &mut Message<S>, m: &Message<S>, schedule: u64) {
    let (slant, words) = (I / 4, (schedule >> (56 - 8 * I)) as usize);
    let (a, b, c, d) =
        (I % 4, 4 + (I + slant) % 4, 8 + (I + 2 * slant) % 4, 12 + (I + 3 * slant) % 4);
    for (word, first, second) in [(words >> 4 & 15, 16, 12), (words & 15, 8, 7)] {
        v[a] = v[a] + m[word] + v[b];
        v[d] = rotate(v[d] ^ v[a], first);
        v[c] += v[d];
        v[b] = rotate(v[b] ^ v[c], second);
    }
}

/// `bytes` counts the input up to the end of this block.
#[inline(always)]
fn compress<S: Simd>(simd: S, h: &mut State<S>, m: &Message<S>, bytes: usize, is_last: bool) {
    let mut v = *m;
    v[..8].copy_from_slice(h);
    v[8..].copy_from_slice(&splat(simd, IV));
    v[12] ^= bytes as u32;
    v[14] ^= if is_last { u32::MAX } else { 0 };
    for schedule in SCHEDULES {
        macro_rules! round {
            ($($mix:literal)*) => { $(mix::<S, $mix>(&mut v, m, schedule);)* };
        }
        round!(0 1 2 3 4 5 6 7);
    }
    for word in 0..8 {
        h[word] ^= v[word] ^ v[8 + word];
    }
}

/// The nodes above level `level` of each of a tree's columns, and the nodes from that level on.
fn split(tree: &mut Matrix, level: u32) -> Result<[Vec<&mut [u32]>; 2]> {
    let halves = columns_mut(tree)?.into_iter().map(|words| words.split_at_mut(1 << level));
    Ok(halves.unzip().into())
}

pub(super) fn absorb(simd: Level, absorption: Absorption<'_>, tree: &mut Matrix) -> Result<()> {
    let (message, level) = (slices(absorption.columns)?, absorption.level);
    let [above, states] = split(tree, level)?;
    tasks(states, 1 << level).for_each(|(rows, mut states)| {
        dispatch!(simd, simd => {
            if let Some((_, from)) = absorption.before.filter(|&(_, from)| from < level) {
                for (state, above) in states.iter_mut().zip(&above) {
                    for row in rows.clone().step_by(LANES) {
                        store(load_lifted(simd, &above[1 << from..2 << from], row, level - from), state, row - rows.start);
                    }
                }
            }
            absorb_rows(simd, absorption, &message, rows, &mut states);
        });
    });
    Ok(())
}

#[inline(always)]
fn absorb_rows<S: Simd>(
    simd: S,
    absorption: Absorption<'_>,
    message: &[&[u32]],
    rows: Range<usize>,
    states: &mut [&mut [u32]],
) {
    let mut words = absorption.before.map_or(0, |(words, _)| words);
    let end = words + message.len();
    for block in message.chunks(16) {
        let is_first = words == 0;
        words += if absorption.packed { 16 } else { block.len() };
        for row in rows.clone().step_by(LANES) {
            let (mut h, mut m) = (begin(simd), [Lanes::splat(simd, 0); 16]);
            for (index, column) in block.iter().enumerate() {
                if absorption.packed {
                    let (a, b) = load(simd, column, 4 * row).deinterleave(load(
                        simd,
                        column,
                        4 * row + LANES,
                    ));
                    let (c, d) = load(simd, column, 4 * row + 2 * LANES).deinterleave(load(
                        simd,
                        column,
                        4 * row + 3 * LANES,
                    ));
                    ((m[index], m[8 + index]), (m[4 + index], m[12 + index])) =
                        (a.deinterleave(c), b.deinterleave(d));
                } else {
                    m[index] =
                        load_lifted(simd, column, row, absorption.level - column.len().ilog2());
                }
            }
            for (h, state) in h.iter_mut().zip(&*states).filter(|_| !is_first) {
                *h = load(simd, state, row - rows.start);
            }
            compress(simd, &mut h, &m, 4 * words, absorption.is_last && words >= end);
            for (h, state) in h.into_iter().zip(&mut *states) {
                store(h, &mut state[..rows.len()], row - rows.start);
            }
        }
    }
}

pub(super) fn nodes(simd: Level, tree: &mut Matrix) -> Result<Digest> {
    for level in (0..tree.log_rows - 1).rev() {
        let [above, children] = split(tree, level + 1)?;
        let parents = above.into_iter().map(|words| &mut words[1 << level..]).collect();
        tasks(parents, 1 << level).for_each(|(rows, mut parents)| {
            dispatch!(simd, simd => for row in rows.clone().step_by(LANES) {
                let (mut h, mut m) = (begin(simd), [Lanes::splat(simd, 0); 16]);
                for (word, children) in children[..8].iter().enumerate() {
                    (m[word], m[8 + word]) = load(simd, children, 2 * row).deinterleave(load(simd, children, 2 * row + LANES));
                }
                compress(simd, &mut h, &m, 64, true);
                for (h, parents) in h.into_iter().zip(&mut parents) {
                    store(h, parents, row - rows.start);
                }
            });
        });
    }
    let columns = columns(tree)?;
    Ok(std::array::from_fn(|word| columns[word][1]))
}

pub(super) fn grind(simd: Level, seed: Digest, mask: u32, ranks: Range<u64>) -> Option<u64> {
    // Steps are handed out in order, so every rank below the least one found has been tried.
    let (next, found) = (AtomicU64::new(ranks.start), AtomicU64::new(ranks.end));
    (0..rayon::current_num_threads()).into_par_iter().for_each(|_| {
        while let first = next.fetch_add(GRIND_STEP, Ordering::Relaxed)
            && first < found.load(Ordering::Relaxed)
        {
            if let Some(rank) = dispatch!(simd, simd => grind_step(simd, seed, mask, first)) {
                found.fetch_min(rank, Ordering::Relaxed);
            }
        }
    });
    Some(found.into_inner()).filter(|rank| ranks.contains(rank))
}

#[inline(always)]
fn grind_step<S: Simd>(simd: S, seed: Digest, mask: u32, first: u64) -> Option<u64> {
    let mut m = [Lanes::splat(simd, 0); 16];
    m[..8].copy_from_slice(&splat(simd, seed));
    m[9] = Lanes::splat(simd, (first >> LOG_NONCE_LOW) as u32);
    for rank in (first..first + GRIND_STEP).step_by(LANES) {
        m[8] = Lanes::from_fn(simd, |lane| lane as u32) + (rank % (1 << LOG_NONCE_LOW)) as u32;
        let mut h = begin(simd);
        compress(simd, &mut h, &m, 40, true);
        if (h[0] & mask).simd_eq(0).any_true() {
            return (0..LANES).find(|&lane| h[0][lane] & mask == 0).map(|lane| rank + lane as u64);
        }
    }
    None
}
