//! The primitives' launches, one module per `.cu` file.

mod elementwise;
pub(crate) mod params;
pub(crate) mod reduce;
mod scan;
mod sort;

pub(crate) use elementwise::probe;
pub use scan::Scan;
pub use sort::Sort;

/// How many of `len` elements each block takes: whole tiles, in at most `MAX_CHUNKS` chunks.
pub(crate) fn chunk_len(len: usize) -> usize {
    len.div_ceil(params::MAX_CHUNKS as usize).max(1).next_multiple_of(params::TILE as usize)
}
