//! Merkle trees and the proof of work.

use gpu_core::{Grid, Image, Kernel, Result, Stream};

use super::params::{
    AbsorbParams, BLOCK, BLOCK_LEVELS, GrindParams, NONCES_PER_THREAD, NodesParams,
};
use super::{BATCH, bind, views};
use crate::engine::{Absorption, Digest};
use crate::matrix::Matrix;

static IMAGE: Image = gpu_core::image!("hash");
static ABSORB: Kernel<AbsorbParams> = Kernel::new(&IMAGE, "stark_hash_absorb");
static NODES: Kernel<NodesParams> = Kernel::new(&IMAGE, "stark_hash_nodes");
static GRIND: Kernel<GrindParams> = Kernel::new(&IMAGE, "stark_hash_grind");

/// Up to this level, latency matters more than idle threads, and a launch climbs many levels.
const LAST_NARROW_LEVEL: u32 = 16;

pub(super) fn absorb(stream: &Stream, absorption: Absorption<'_>, tree: &mut Matrix) -> Result<()> {
    let Absorption { level, packed, .. } = absorption;
    let (mut words_before, mut from_level) = absorption.before.unwrap_or((0, level));
    assert!(from_level <= level && level < tree.log_rows);
    let mut columns = views(absorption.columns.iter().copied())?;
    assert!(
        columns.is_sorted_by_key(|column| column.len())
            && (!packed || columns[0].len() == 4 << level)
    );
    if packed {
        columns = (0..16).map(|word| columns[word % 4].slice(word / 4..)).collect::<Result<_>>()?;
    }
    let (end, log_nodes) = (words_before + columns.len(), tree.log_rows);
    let mut tree = tree.array.device_mut()?;
    for columns in columns.chunks(BATCH) {
        // SAFETY: the tree has both levels, and each column has every row that lifting leads to.
        unsafe {
            stream.launch(&ABSORB, Grid::covering(1 << level, BLOCK), |b| AbsorbParams {
                message: bind(b, columns, level),
                tree: b.write(&mut tree),
                log_nodes,
                from_level,
                level,
                words_before: words_before as u32,
                spread: if packed { 2 } else { 0 },
                is_last: u32::from(absorption.is_last && words_before + columns.len() == end),
            })
        }?;
        (words_before, from_level) = (words_before + columns.len(), level);
    }
    Ok(())
}

pub(super) fn nodes(stream: &Stream, tree: &mut Matrix) -> Result<Digest> {
    let (log_nodes, mut digest) = (tree.log_rows, Digest::default());
    // SAFETY: a tree has two leaves or more, so the last launch writes the root.
    let mut root = unsafe { stream.uninit("Merkle root", digest.len()) }?;
    let mut tree = tree.array.device_mut()?;
    let mut remaining = log_nodes - 1;
    while let Some(level) = remaining.checked_sub(1) {
        let levels = if level > LAST_NARROW_LEVEL { 1 } else { BLOCK_LEVELS.min(remaining) };
        // SAFETY: `level` is above the leaves, and the launch climbs no further than the root.
        unsafe {
            stream.launch(&NODES, Grid::covering(1 << level, BLOCK), |b| NodesParams {
                tree: b.write(&mut tree),
                root: b.write(&mut root),
                log_nodes,
                level,
                levels,
            })
        }?;
        remaining -= levels;
    }
    stream.download(&root, &mut digest)?;
    Ok(digest)
}

pub(super) fn grind(
    stream: &Stream,
    seed: Digest,
    mask: u32,
    first_rank: u64,
    count: u64,
) -> Result<Option<u64>> {
    let mut found = stream.buffer_from("nonce", &[u64::MAX])?;
    let grid = Grid::covering((count / u64::from(NONCES_PER_THREAD)) as usize, BLOCK);
    // SAFETY: the kernel touches one word.
    unsafe {
        stream.launch(&GRIND, grid, |b| GrindParams {
            seed,
            found: b.write(&mut found),
            first_rank,
            mask,
        })
    }?;
    Ok(Some(stream.to_vec(&found)?[0]).filter(|&rank| rank != u64::MAX))
}
