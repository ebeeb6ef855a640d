//! Low-degree extension by circle FFTs that recurse until a block fits the first-level cache.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use gpu_core::Result;
use rayon::prelude::*;

use super::lanes::{LANES, Lanes, add, load, load_twiddles, mul_doubled, store, sub};
use super::{Cpu, columns_mut, slices, tasks};
use crate::engine::Extension;
use crate::gpu::params::P;
use crate::matrix::{Flag, Matrix};
use crate::twiddles::twiddle;

/// The layers within two vectors.
const LOW_LAYERS: u32 = 5;
/// Log of the block that is transformed without leaving the first-level cache.
const LOG_LEAF: u32 = 11;
/// Blocks up to this log size stay with one thread.
const LOG_SERIAL: u32 = 17;

pub(super) fn extend(
    cpu: &Cpu,
    extension: Extension<'_>,
    target: &mut Matrix,
    flag: &mut Flag,
) -> Result<()> {
    let inverse = Fft::<false> { level: cpu.level, table: cpu.twiddles.inverse.host()? };
    let forward = Fft::<true> { level: cpu.level, table: cpu.twiddles.forward.host()? };
    let Extension { sources, node, first } = extension;
    let targets = columns_mut(target)?.into_par_iter().enumerate().skip(first);
    let failures = targets.zip(slices(sources)?).filter_map(|((column, target), source)| {
        let domain = target.len();
        let (head, rest) = target.split_at_mut(source.len());
        // 2³¹ is 1, so this is twice the inverse of the length.
        let scale = 1 << (32 - source.len().ilog2());
        let pieces = source.par_chunks(1 << LOG_SERIAL).zip(head.par_chunks_mut(1 << LOG_SERIAL));
        let largest = pieces
            .map(|(from, to)| dispatch!(cpu.level, simd => scaled_copy(simd, from, to, scale)))
            .max();
        if largest >= Some(P) {
            return source.iter().position(|&word| word >= P).map(|row| (column, row));
        }
        inverse.transform(head, node);
        rest.par_chunks_mut(head.len()).enumerate().for_each(|(index, block)| {
            block
                .par_chunks_mut(1 << LOG_SERIAL)
                .zip(head.par_chunks(1 << LOG_SERIAL))
                .for_each(|(to, from)| to.copy_from_slice(from));
            forward.transform(block, domain + (index + 1) * head.len());
        });
        forward.transform(head, domain);
        None
    });
    flag.raise(failures.min())
}

/// Copies `from` times `scale / 2`, and gives its largest word.
#[inline(always)]
fn scaled_copy<S: Simd>(simd: S, from: &[u32], to: &mut [u32], scale: u32) -> u32 {
    let mut largest = Lanes::splat(simd, 0);
    for at in (0..from.len()).step_by(LANES) {
        let words = load(simd, from, at);
        largest = largest.max(words);
        store(mul_doubled(words, Lanes::splat(simd, scale)), to, at);
    }
    largest.reduce_max()
}

#[derive(Clone, Copy)]
struct Fft<'a, const FORWARD: bool> {
    level: Level,
    table: &'a [u32],
}

impl<const FORWARD: bool> Fft<'_, FORWARD> {
    /// All layers of `block`, which starts at heap node `node`.
    fn transform(self, block: &mut [u32], node: usize) {
        let log_size = block.len().ilog2();
        if log_size <= LOG_LEAF {
            return dispatch!(self.level, simd => self.leaf(simd, block, node));
        }
        let layer = log_size - (log_size - LOG_LEAF).min(3);
        let top = |block: &mut [u32]| {
            let mut parts: Vec<_> = block.chunks_mut(1 << layer).collect();
            let pass = |parts: &mut [&mut [u32]]| dispatch!(self.level, simd => self.pass(simd, parts, layer, node));
            match log_size {
                ..=LOG_SERIAL => pass(&mut parts),
                _ => tasks(parts, 1 << layer).for_each(|(_, mut parts)| pass(&mut parts)),
            }
        };
        if FORWARD {
            top(block);
        }
        let descend =
            |(index, part): (usize, &mut [u32])| self.transform(part, node + (index << layer));
        match log_size {
            ..=LOG_SERIAL => block.chunks_mut(1 << layer).enumerate().for_each(descend),
            _ => block.par_chunks_mut(1 << layer).enumerate().for_each(descend),
        }
        if !FORWARD {
            top(block);
        }
    }

    /// Step `step` of `count`, in this direction's order of layers.
    #[inline(always)]
    fn nth(step: u32, count: u32) -> u32 {
        if FORWARD { count - 1 - step } else { step }
    }

    #[inline(always)]
    fn butterfly<S: Simd>(a: Lanes<S>, b: Lanes<S>, twiddle: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
        if FORWARD {
            let product = mul_doubled(b, twiddle);
            (add(a, product), sub(a, product))
        } else {
            (add(a, b), mul_doubled(sub(a, b), twiddle))
        }
    }

    #[inline(always)]
    fn leaf<S: Simd>(self, simd: S, block: &mut [u32], node: usize) {
        let log_size = block.len().ilog2();
        if log_size < LOW_LAYERS {
            return self.tiny(simd, block, node);
        }
        if !FORWARD {
            self.low_layers(simd, block, node);
        }
        let passes = (log_size - LOW_LAYERS).div_ceil(3);
        for step in 0..passes {
            let layer = LOW_LAYERS + 3 * Self::nth(step, passes);
            let count = 1 << (log_size - layer).min(3);
            for (index, group) in block.chunks_exact_mut(count << layer).enumerate() {
                let mut chunks = group.chunks_exact_mut(1 << layer);
                let mut parts: [&mut [u32]; 8] =
                    std::array::from_fn(|_| chunks.next().unwrap_or_default());
                self.pass(simd, &mut parts[..count], layer, node + ((index * count) << layer));
            }
        }
        if FORWARD {
            self.low_layers(simd, block, node);
        }
    }

    /// The layers from `layer` up that join 2, 4 or 8 `parts` of the block at `node`.
    #[inline(always)]
    fn pass<S: Simd>(self, simd: S, parts: &mut [&mut [u32]], layer: u32, node: usize) {
        match parts.len() {
            2 => self.radix::<S, 2>(simd, parts, layer, node),
            4 => self.radix::<S, 4>(simd, parts, layer, node),
            _ => self.radix::<S, 8>(simd, parts, layer, node),
        }
    }

    #[inline(always)]
    fn radix<S: Simd, const N: usize>(
        self,
        simd: S,
        parts: &mut [&mut [u32]],
        layer: u32,
        node: usize,
    ) {
        let parts = &mut parts[..N];
        // The block's own subtree of the heap, with its top layer's twiddle at 1.
        let mut twiddles = [Lanes::splat(simd, 0); N];
        let root = node >> (layer + N.ilog2());
        for (index, twiddle) in twiddles.iter_mut().enumerate().skip(1) {
            *twiddle = Lanes::splat(simd, self.table[((root - 1) << index.ilog2()) + index]);
        }
        for at in (0..parts[0].len()).step_by(LANES) {
            let mut v = twiddles;
            for (v, part) in v.iter_mut().zip(&*parts) {
                *v = Lanes::from_slice(simd, &part[at..at + LANES]);
            }
            Self::register_layer::<S, N, 0>(&mut v, &twiddles);
            Self::register_layer::<S, N, 1>(&mut v, &twiddles);
            Self::register_layer::<S, N, 2>(&mut v, &twiddles);
            for (v, part) in v.iter().zip(&mut *parts) {
                v.store_slice(&mut part[at..at + LANES]);
            }
        }
    }

    #[inline(always)]
    fn register_layer<S: Simd, const N: usize, const STEP: u32>(
        v: &mut [Lanes<S>; N],
        twiddles: &[Lanes<S>; N],
    ) {
        if STEP < N.ilog2() {
            let bit = Self::nth(STEP, N.ilog2());
            for pair in 0..N / 2 {
                let i = (pair >> bit << (bit + 1)) | (pair % (1 << bit));
                (v[i], v[i | 1 << bit]) =
                    Self::butterfly(v[i], v[i | 1 << bit], twiddles[(N + i) >> (bit + 1)]);
            }
        }
    }

    /// The lowest five layers. Each deinterleaving of two vectors rotates the five index bits, and
    /// brings the next layer's pairs into matching lanes; after five they are back in order.
    #[inline(always)]
    fn low_layers<S: Simd>(self, simd: S, block: &mut [u32], node: usize) {
        for (index, words) in block.as_chunks_mut::<{ 2 * LANES }>().0.iter_mut().enumerate() {
            let node = node + index * 2 * LANES;
            let twiddles = [
                load_twiddles(simd, self.table, 0, node),
                self.repeated::<S, 8>(simd, node >> 2),
                self.repeated::<S, 4>(simd, node >> 3),
                self.repeated::<S, 2>(simd, node >> 4),
                self.repeated::<S, 1>(simd, node >> 5),
            ];
            let (mut a, mut b) = (load(simd, words, 0), load(simd, words, LANES));
            for step in 0..LOW_LAYERS {
                if !FORWARD {
                    (a, b) = a.deinterleave(b);
                }
                (a, b) = Self::butterfly(a, b, twiddles[Self::nth(step, LOW_LAYERS) as usize]);
                if FORWARD {
                    (a, b) = a.interleave(b);
                }
            }
            store(a, words, 0);
            store(b, words, LANES);
        }
    }

    /// `N` table entries, over and over.
    #[inline(always)]
    fn repeated<S: Simd, const N: usize>(self, simd: S, first: usize) -> Lanes<S> {
        let entries = &self.table[first..first + N];
        Lanes::from_fn(simd, |lane| entries[lane % N])
    }

    /// A block shorter than two vectors, one butterfly at a time.
    #[inline(always)]
    fn tiny<S: Simd>(self, simd: S, block: &mut [u32], node: usize) {
        let log_size = block.len().ilog2();
        for layer in (0..log_size).map(|step| Self::nth(step, log_size)) {
            for i in (0..block.len()).filter(|i| i >> layer & 1 == 0) {
                let (j, factor) = (i + (1 << layer), twiddle(self.table, layer, node + i));
                let (a, b) = Self::butterfly(
                    Lanes::splat(simd, block[i]),
                    Lanes::splat(simd, block[j]),
                    Lanes::splat(simd, factor),
                );
                (block[i], block[j]) = (a[0], b[0]);
            }
        }
    }
}
