//! Launches `hash.cu`: the hash trees of all tables, one launch for each level.

use std::array;

use bytemuck::Pod;
use gpu_core::{Binder, Grid, Image, Kernel, Result};

use super::Workspace;
use super::params::{HASH_BLOCK, HASHED_TABLES, HashParams, LevelView, PIECE_BYTES};
use super::table::Table;
use crate::digest::Digest;
use crate::stages::TableDigests;

static IMAGE: Image = gpu_core::image!("hash");
static HASH: Kernel<HashParams> = Kernel::new(&IMAGE, "tracedebug_hash");

const TABLES: usize = HASHED_TABLES as usize;
const DIGEST_WORDS: usize = size_of::<Digest>() / size_of::<u32>();

/// Events of fewer bytes are hashed with the other tables.
const EARLY_BYTES: usize = 2 << 20;
/// Enough to keep the arithmetic busy, and few enough to leave room for the other stages.
const EARLY_BLOCKS_PER_SM: usize = 4;

/// One level of one tree. Places count digests from the start of `Workspace::trees`.
#[derive(Clone, Copy, Default)]
struct Level {
    /// The place of the level below, or `None` for the table itself.
    source: Option<usize>,
    target: usize,
    bytes: usize,
    pieces: usize,
}

/// Lays the trees out, with their tops first. Returns the levels and the number of digests.
fn plan(table_bytes: [usize; TABLES]) -> (Vec<[Level; TABLES]>, usize) {
    let (mut levels, mut end) = (Vec::new(), TABLES);
    for (table, mut bytes) in table_bytes.into_iter().enumerate() {
        let mut source = None;
        for height in 0.. {
            if height == levels.len() {
                levels.push([Level::default(); TABLES]);
            }
            let pieces = bytes.div_ceil(PIECE_BYTES as usize).max(1);
            let target = if pieces == 1 { table } else { end };
            levels[height][table] = Level { source, target, bytes, pieces };
            if pieces == 1 {
                break;
            }
            (source, bytes, end) = (Some(target), pieces * size_of::<Digest>(), end + pieces);
        }
    }
    (levels, end)
}

/// A table of any row type.
trait Bytes {
    fn bytes(&self) -> usize;
    fn bind(&self, binder: &mut Binder<'_>) -> *const u8;
}

impl<T: Pod> Bytes for Table<T> {
    fn bytes(&self) -> usize {
        self.len() * size_of::<T>()
    }

    fn bind(&self, binder: &mut Binder<'_>) -> *const u8 {
        binder.read(self).cast()
    }
}

/// Starts on the lowest level of a large table of events, beside the stages that follow. Those
/// mostly wait for memory, and leave the arithmetic units to the hash.
pub(super) fn start_on_events(w: &mut Workspace) -> Result<()> {
    let bytes = w.events.bytes();
    let pieces = if bytes < EARLY_BYTES { 0 } else { bytes.div_ceil(PIECE_BYTES as usize) };
    w.event_leaves.fit(&w.stream, pieces * DIGEST_WORDS)?;
    if pieces == 0 {
        return Ok(());
    }
    let grid = Grid::blocks(EARLY_BLOCKS_PER_SM * w.stream.device().info().sm_count, HASH_BLOCK);
    // SAFETY: there is a digest for each piece, and the grid has one row, for the first table.
    unsafe {
        w.beside.launch(&HASH, grid, |b| {
            let leaves = LevelView {
                bytes: w.events.bind(b),
                digests: b.write(&mut w.event_leaves),
                length: bytes as u64,
                pieces: pieces as u32,
                level: 0,
            };
            HashParams { tables: [leaves; TABLES] }
        })
    }
}

pub(super) fn digests(w: &mut Workspace) -> Result<TableDigests> {
    let mut tables: [&dyn Bytes; TABLES] =
        [&w.events, &w.windows, &w.residuals, &w.signs, &w.masks, &w.consensus, &w.candidates];
    let (lengths, mut first_levels) = (tables.map(Bytes::bytes), [0; TABLES]);
    if w.event_leaves.len() > 0 {
        (tables[0], first_levels[0]) = (&w.event_leaves, 1);
    }
    let (levels, digests) = plan(tables.map(Bytes::bytes));
    w.trees.fit(&w.stream, digests * DIGEST_WORDS)?;
    for (level, trees) in (0..).zip(levels) {
        let widest = trees.iter().map(|tree| tree.pieces).fold(0, usize::max);
        let params = |b: &mut Binder<'_>| {
            let start = b.write(&mut w.trees);
            let at = |place: usize| start.wrapping_add(place * DIGEST_WORDS);
            let tables = array::from_fn(|table| {
                let Level { source, target, bytes, pieces } = trees[table];
                LevelView {
                    bytes: source.map_or_else(
                        || tables[table].bind(b),
                        |place| at(place).cast_const().cast(),
                    ),
                    digests: at(target),
                    length: bytes as u64,
                    pieces: pieces as u32,
                    level: first_levels[table] + level,
                }
            });
            HashParams { tables }
        };
        // SAFETY: the plan gives each level a stretch of `trees` of its own, and every source
        // starts on a 16-byte boundary: a buffer's start, or a whole number of digests after it.
        unsafe { w.stream.launch(&HASH, Grid::covering(widest, HASH_BLOCK).rows(TABLES), params) }?;
    }
    let mut tops = [[0; DIGEST_WORDS]; TABLES];
    w.stream.download(w.trees.view().slice(..TABLES * DIGEST_WORDS)?, tops.as_flattened_mut())?;
    Ok(array::from_fn(|table| Digest::seal(lengths[table], bytemuck::cast(tops[table]))))
}
