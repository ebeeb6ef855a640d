//! SHA-256 (FIPS 180-4) of sixteen pieces at once, one in each lane of an AVX-512 register.
//!
//! The SHA instructions hash one message at a time, and are slower than this. With narrower
//! vectors they win.

use fearless_simd::prelude::*;
use fearless_simd::{Avx512, Level, u8x64, u32x16};

use super::Digest;
use crate::cpu::prefetch;
use crate::gpu::params::PIECE_BYTES;

const LANES: usize = 16;
const BLOCK_BYTES: usize = 64;
const GROUP_BYTES: usize = LANES * PIECE_BYTES as usize;

const INITIAL_STATE: [u32; 8] = prime_roots(2);
const ROUND_CONSTANTS: [u32; 64] = prime_roots(3);

/// The first 32 fractional bits of the `degree`th roots of the first primes.
const fn prime_roots<const N: usize>(degree: u32) -> [u32; N] {
    let (mut roots, mut found, mut number) = ([0; N], 0, 2u128);
    while found < N {
        let mut divisor = 2;
        while number % divisor != 0 {
            divisor += 1;
        }
        if divisor == number {
            let (mut root, mut bit) = (0u128, 1 << 36);
            while bit > 0 {
                if (root + bit).pow(degree) <= number << (32 * degree) {
                    root += bit;
                }
                bit /= 2;
            }
            roots[found] = root as u32;
            found += 1;
        }
        number += 1;
    }
    roots
}

type Words = u32x16<Avx512>;

/// Hashes as many whole groups of pieces as it can, and returns the number of pieces done.
pub(super) fn hash_pieces(bytes: &[u8], level: u8, digests: &mut [Digest]) -> usize {
    let Some(simd) = Level::new().as_avx512() else { return 0 };
    let (groups, _) = bytes.as_chunks::<GROUP_BYTES>();
    for (group, digests) in groups.iter().zip(digests.as_chunks_mut().0) {
        simd.vectorize(
            #[inline(always)]
            || hash_group(simd, group, level, digests),
        );
    }
    groups.len() * LANES
}

#[inline(always)]
fn hash_group(simd: Avx512, group: &[u8; GROUP_BYTES], level: u8, digests: &mut [Digest; LANES]) {
    let zero = Words::splat(simd, 0);
    let mut state = [zero; 8];
    for (word, initial) in state.iter_mut().zip(INITIAL_STATE) {
        *word += initial;
    }
    for offset in (0..PIECE_BYTES as usize).step_by(BLOCK_BYTES) {
        let mut block = [zero; 16];
        for (lane, row) in block.iter_mut().enumerate() {
            let bytes = &group[lane * PIECE_BYTES as usize + offset..][..BLOCK_BYTES];
            *row = u8x64::from_slice(simd, bytes).bitcast::<Words>().swap_bytes();
            // The hardware does not foresee strided reads, so the next group is fetched in order.
            let ahead = GROUP_BYTES + LANES * offset + lane * BLOCK_BYTES;
            prefetch(group.as_ptr().wrapping_add(ahead));
        }
        compress(&mut state, transpose(block));
    }
    let mut trailer = [zero; 16];
    trailer[0] += u32::from_be_bytes([level, 0x80, 0, 0]);
    trailer[15] += 8 * (PIECE_BYTES + 1);
    compress(&mut state, trailer);
    for (index, words) in state.iter().enumerate() {
        for (digest, word) in digests.iter_mut().zip(words.as_slice()) {
            digest.0.as_chunks_mut().0[index] = word.to_be_bytes();
        }
    }
}

/// Four perfect shuffles swap rows and columns.
#[inline(always)]
fn transpose(mut rows: [Words; 16]) -> [Words; 16] {
    for _ in 0..4 {
        let before = rows;
        for index in 0..8 {
            (rows[2 * index], rows[2 * index + 1]) = before[index].interleave(before[index + 8]);
        }
    }
    rows
}

#[inline(always)]
fn rotate(words: Words, bits: u32) -> Words {
    words >> bits | words << (32 - bits)
}

#[inline(always)]
fn compress(state: &mut [Words; 8], mut w: [Words; 16]) {
    let mut working = *state;
    for (pass, constants) in ROUND_CONSTANTS.as_chunks::<16>().0.iter().enumerate() {
        // Spelling the steps out keeps the schedule in registers.
        macro_rules! steps {
            ($($t:literal)*) => {
                if pass > 0 {
                    $(extend(&mut w, $t);)*
                }
                $(working = round(working, w[$t] + constants[$t]);)*
            };
        }
        steps!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    }
    for (word, change) in state.iter_mut().zip(working) {
        *word += change;
    }
}

/// Replaces word `t` of the message schedule by word `t + 16`.
#[inline(always)]
fn extend(w: &mut [Words; 16], t: usize) {
    let (early, middle, late) = (w[(t + 1) % 16], w[(t + 9) % 16], w[(t + 14) % 16]);
    w[t] += (rotate(early, 7) ^ rotate(early, 18) ^ early >> 3)
        + middle
        + (rotate(late, 17) ^ rotate(late, 19) ^ late >> 10);
}

#[inline(always)]
fn round([a, b, c, d, e, f, g, h]: [Words; 8], input: Words) -> [Words; 8] {
    let first = h + input + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + (g ^ e & (f ^ g));
    let second = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + (a & b | c & (a | b));
    [first + second, a, b, c, d + first, e, f, g]
}
