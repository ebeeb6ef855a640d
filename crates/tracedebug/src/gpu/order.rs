//! Launches `order.cu`: canonical order, and the removal of duplicates.

use std::ops::Range;

use gpu_core::{Grid, Image, Kernel, Result, ViewMut};

use super::params::{
    BLOCK, CompactParams, Event, ExtentParams, FieldParams, MarkParams, PlaceParams, PrefixParams,
    Tally,
};
use super::{Workspace, grid};

static IMAGE: Image = gpu_core::image!("order");
static EXTENT: Kernel<ExtentParams> = Kernel::new(&IMAGE, "tracedebug_extent");
static PREFIX_KEYS: Kernel<PrefixParams> = Kernel::new(&IMAGE, "tracedebug_prefix_keys");
static FIELD_KEYS: Kernel<FieldParams> = Kernel::new(&IMAGE, "tracedebug_field_keys");
static PLACE: Kernel<PlaceParams> = Kernel::new(&IMAGE, "tracedebug_place");
static MARK: Kernel<MarkParams> = Kernel::new(&IMAGE, "tracedebug_mark");
static COMPACT: Kernel<CompactParams> = Kernel::new(&IMAGE, "tracedebug_compact");

/// The first attempt has at least 2^SPARE_KEY_BITS keys for each event.
const SPARE_KEY_BITS: u32 = 2;
/// The most events with one key that are ranked by comparing them all with each other.
const MAX_TIES: u32 = 128;
/// Blocks of the kernels that end in a few atomics for each block.
const FOLDING_BLOCKS: usize = 1024;
/// From this many events on, an upload repays moving to a thread of the pool that does the copying.
const POOLED_UPLOAD_EVENTS: usize = 1 << 19;
/// The widths of an event's fields, most significant first.
const FIELD_BITS: [u32; 8] = [32, 64, 64, 64, 64, 32, 32, 32];

/// Leaves the distinct events in `w.events`.
///
/// Short keys settle most inputs. Events that bunch in time need long keys, and only masses with
/// one timestamp need every field sorted. Each attempt takes linear time.
pub(super) fn order(w: &mut Workspace, events: &[Event]) -> Result<Tally> {
    upload(w, events)?;
    let short = (events.len().next_power_of_two().ilog2() + SPARE_KEY_BITS).next_multiple_of(8);
    let mut tally = bytemuck::Zeroable::zeroed();
    for key_bits in [Some(short), Some(u64::BITS), None] {
        match key_bits {
            Some(bits) => sort_by_prefix(w, bits)?,
            None => sort_by_fields(w)?,
        }
        place(w, key_bits.map_or(0, |_| MAX_TIES))?;
        tally = mark(w)?;
        if tally.crowded == 0 {
            break;
        }
    }
    if tally.duplicates > 0 {
        compact(w, events.len() - tally.duplicates as usize)?;
        tally = Tally { duplicates: tally.duplicates, ..mark(w)? };
    }
    Ok(tally)
}

fn folding_grid(items: usize) -> Grid {
    Grid::blocks(items.div_ceil(BLOCK as usize).min(FOLDING_BLOCKS), BLOCK)
}

/// Each part is added to the extent while the next is on its way.
fn upload(w: &mut Workspace, events: &[Event]) -> Result<()> {
    let count = events.len();
    w.unsorted.fit(&w.stream, count)?;
    w.events.fit(&w.stream, count)?;
    w.reserve(count)?;
    w.extent.clear(&w.stream, 1)?;
    let measure = |arrived: ViewMut<'_, Event>, part: Range<usize>| {
        let part = arrived.view().slice(part)?;
        // SAFETY: the kernel is given the length of `part`, and there is one extent.
        unsafe {
            w.stream.launch(&EXTENT, folding_grid(part.len()), |b| ExtentParams {
                events: b.read(part),
                extent: b.write(&mut w.extent),
                count: part.len() as u32,
            })
        }
    };
    let upload = || w.staging.upload_all(&[events], &mut w.unsorted, measure);
    if count < POOLED_UPLOAD_EVENTS { upload() } else { rayon::scope(|_| upload()) }
}

fn sort_by_prefix(w: &mut Workspace, key_bits: u32) -> Result<()> {
    let count = w.unsorted.len();
    // SAFETY: events, keys and indices hold `count` elements.
    unsafe {
        w.stream.launch(&PREFIX_KEYS, grid(count), |b| PrefixParams {
            events: b.read(&w.unsorted),
            extent: b.read(&w.extent),
            keys: b.write(&mut w.keys),
            order: b.write(&mut w.indices),
            count: count as u32,
            key_bits,
        })
    }?;
    w.sort(key_bits)
}

fn sort_by_fields(w: &mut Workspace) -> Result<()> {
    let count = w.unsorted.len();
    // A prefix of no bits leaves the identity in `indices`.
    sort_by_prefix(w, 0)?;
    for (field, bits) in FIELD_BITS.into_iter().enumerate().rev() {
        // SAFETY: the indices are a permutation of the `count` events, and there are as many keys.
        unsafe {
            w.stream.launch(&FIELD_KEYS, grid(count), |b| FieldParams {
                events: b.read(&w.unsorted),
                order: b.read(&w.indices),
                keys: b.write(&mut w.keys),
                count: count as u32,
                field: field as u32,
            })
        }?;
        w.sort(bits)?;
    }
    Ok(())
}

fn place(w: &mut Workspace, max_ties: u32) -> Result<()> {
    let count = w.unsorted.len();
    w.tally.clear(&w.stream, 1)?;
    // SAFETY: the indices are a permutation of the `count` events, and each event is placed among
    // the positions of its own key.
    unsafe {
        w.stream.launch(&PLACE, grid(count), |b| PlaceParams {
            events: b.read(&w.unsorted),
            keys: b.read(&w.keys),
            order: b.read(&w.indices),
            sorted: b.write(&mut w.events),
            tally: b.write(&mut w.tally),
            count: count as u32,
            max_ties,
        })
    }
}

/// Adds to the tally and downloads it. Leaves the flags of distinct events in `w.flags`.
fn mark(w: &mut Workspace) -> Result<Tally> {
    let count = w.events.len();
    w.flags.fit(&w.stream, count)?;
    // SAFETY: events and flags hold `count` elements, and no address depends on an event.
    unsafe {
        w.stream.launch(&MARK, folding_grid(count), |b| MarkParams {
            sorted: b.read(&w.events),
            distinct: b.write(&mut w.flags),
            tally: b.write(&mut w.tally),
            count: count as u32,
        })
    }?;
    Ok(w.stream.to_vec(&w.tally)?[0])
}

fn compact(w: &mut Workspace, distinct: usize) -> Result<()> {
    let count = w.events.len();
    w.scan.exclusive(&w.stream, &w.flags, &mut w.indices)?;
    // SAFETY: every table holds `count` elements, and a sum of earlier flags is less than that.
    unsafe {
        w.stream.launch(&COMPACT, grid(count), |b| CompactParams {
            sorted: b.read(&w.events),
            distinct: b.read(&w.flags),
            slots: b.read(&w.indices),
            compacted: b.write(&mut w.unsorted),
            count: count as u32,
        })
    }?;
    std::mem::swap(&mut w.events, &mut w.unsorted);
    w.events.fit(&w.stream, distinct)?;

    w.tally.clear(&w.stream, 1)
}
