//! Stable radix sort.

use std::mem;
use std::ops::Range;

use super::params::{BLOCK, DIGIT_BITS, MAX_CHUNKS, SortParams, TILE};
use super::{Scan, chunk_len};
use crate::error::same_len;
use crate::{Binder, Buffer, Error, Grid, Image, Kernel, Result, Stream, ViewMut};

static IMAGE: Image = crate::image!("sort");
static COUNT: Kernel<SortParams> = Kernel::new(&IMAGE, "gpu_core_sort_count");
static SCATTER: Kernel<SortParams> = Kernel::new(&IMAGE, "gpu_core_sort_scatter");

/// Stable sorting of key-value pairs on the device, without allocating.
#[derive(Debug)]
pub struct Sort {
    keys: Buffer<u64>,
    values: Buffer<u32>,
    counts: Buffer<u32>,
    scan: Scan,
}

fn at_most(operation: &'static str, len: usize, limit: usize) -> Result<()> {
    if len <= limit { Ok(()) } else { Err(Error::TooLong { operation, len, limit }) }
}

impl Sort {
    /// Allocates scratch space for `capacity` pairs, 12 bytes each. The limit is 2³² − 1 pairs.
    pub fn new(stream: &Stream, capacity: usize) -> Result<Self> {
        at_most("a sort", capacity, u32::MAX as usize)?;
        let label = "sort scratch";
        let chunks = capacity.div_ceil(TILE as usize).min(MAX_CHUNKS as usize);
        // SAFETY: each pass writes these before the next reads them.
        let (keys, values, counts) = unsafe {
            (
                stream.uninit(label, capacity)?,
                stream.uninit(label, capacity)?,
                stream.uninit(label, chunks << DIGIT_BITS)?,
            )
        };
        Ok(Self { keys, values, counts, scan: Scan::new(stream)? })
    }

    /// The most pairs that it can sort.
    pub fn capacity(&self) -> usize {
        self.keys.len()
    }

    /// Sorts the pairs in place by the given `bits` of their keys, at one pass per eight bits.
    pub fn pairs<'a, 'b>(
        &mut self,
        stream: &Stream,
        keys: impl Into<ViewMut<'a, u64>>,
        values: impl Into<ViewMut<'b, u32>>,
        bits: Range<u32>,
    ) -> Result<()> {
        let (mut keys, mut values) = (keys.into(), values.into());
        let (len, chunk) = (keys.len(), chunk_len(keys.len()));
        same_len("sort", len, values.len())?;
        at_most("this sort's scratch space", len, self.capacity())?;
        at_most("a sort's bit range", bits.end as usize, u64::BITS as usize)?;
        let grid = Grid::blocks(len.div_ceil(chunk), BLOCK);
        let mut counts = self.counts.slice_mut(..len.div_ceil(chunk) << DIGIT_BITS)?;
        let mut from = (keys.slice_mut(..)?, values.slice_mut(..)?);
        let mut to = (self.keys.slice_mut(..len)?, self.values.slice_mut(..len)?);
        let shifts = bits.clone().step_by(DIGIT_BITS as usize);
        for shift in shifts.clone() {
            let mut params = |b: &mut Binder<'_>, counts: &mut ViewMut<'_, u32>| SortParams {
                keys: b.read(&from.0),
                values: b.read(&from.1),
                keys_out: b.write(&mut to.0),
                values_out: b.write(&mut to.1),
                counts: b.write(counts),
                len: len as u64,
                chunk: chunk as u64,
                shift,
                digit_mask: (1 << DIGIT_BITS.min(bits.end - shift)) - 1,
            };
            // SAFETY: the four views hold `len` elements, and the scanned counts are positions in them.
            unsafe {
                stream.launch(&COUNT, grid, |b| params(b, &mut counts))?;
                self.scan.exclusive_in_place(stream, &mut counts)?;
                stream.launch(&SCATTER, grid, |b| params(b, &mut counts))?;
            }
            mem::swap(&mut from, &mut to);
        }
        if shifts.len() % 2 == 1 {
            stream.copy(&from.0, to.0)?;
            stream.copy(&from.1, to.1)?;
        }
        Ok(())
    }
}
