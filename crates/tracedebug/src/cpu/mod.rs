//! The inner loops on the CPU.

pub(crate) mod count;
mod learned;
mod motifs;
mod order;
mod runs;
mod series;
mod windows;

use std::{mem, ptr};

use bytemuck::{Pod, Zeroable};
use gpu_core::Backend;

use crate::digest::Digest;
use crate::error::Result;
use crate::gpu::params::{Candidate, Event, Tally, Variant, Window};
use crate::parameters::Parameters;
use crate::stages::{Keep, Stages, TableDigests, Tables, row_bytes};

/// Events or rows that are worth a task of their own.
const TASK_ITEMS: usize = 1 << 14;
/// How many items ahead a pass over a table fetches: the hardware stops at each page's end.
const READ_AHEAD: usize = 96;

/// A stretch of the tables that holds whole entities: the unit of parallel work.
#[derive(Clone, Copy, Default)]
struct Part {
    records: usize,
    rows: usize,
}

pub(crate) struct Workspace {
    backend: Backend,
    tables: Tables,
    parts: Vec<Part>,
    entities: u32,
    keep: Keep,
    /// Those of the tables that are no longer needed.
    digests: TableDigests,
}

impl Workspace {
    pub(crate) fn new(backend: &Backend) -> Self {
        Self {
            backend: backend.clone(),
            tables: Tables::default(),
            parts: Vec::new(),
            entities: 0,
            keep: Keep::All,
            digests: Zeroable::zeroed(),
        }
    }
}

/// Hashes a table after its last use, and frees it unless it is to be kept.
fn retire<T: Pod>(table: &mut Vec<T>, keep: bool) -> Digest {
    let digest = Digest::of_table(table);
    if !keep {
        *table = Vec::new();
    }
    digest
}

impl Stages for Workspace {
    fn keep(&mut self, keep: Keep) {
        self.keep = keep;
    }

    fn order(&mut self, events: &[Event], window_ns: u64) -> Result<Tally> {
        self.backend.check_memory("events", size_of_val(events) as u64)?;
        let tally;
        (tally, self.parts) =
            order::order(events, window_ns, &mut self.tables.events, order::settle_events);
        self.entities = tally.entities;
        Ok(tally)
    }

    fn sum_windows(&mut self, parameters: &Parameters) -> Result<usize> {
        let rows: usize = self.parts.iter().map(|part| part.rows).sum();
        let bytes =
            size_of_val(&*self.tables.events) + rows * row_bytes(parameters.profile.scales());
        self.backend.check_memory("events and stage tables", bytes as u64)?;
        let Tables { events, windows, .. } = &mut self.tables;
        windows::sum(events, &self.parts, parameters.window_ns(), windows);
        let [digest, ..] = &mut self.digests;
        *digest = retire(events, self.keep == Keep::All);
        Ok(rows)
    }

    fn series(&mut self, parameters: &Parameters) -> Result<()> {
        series::series(&mut self.tables, &self.parts, parameters);
        Ok(())
    }

    fn motifs(&mut self, variants: &[Variant]) -> Result<()> {
        motifs::motifs(&mut self.tables, variants);
        let [_, _, residuals, _, masks, ..] = &mut self.digests;
        *residuals = retire(&mut self.tables.residuals, self.keep == Keep::All);
        *masks = retire(&mut self.tables.masks, self.keep == Keep::All);
        Ok(())
    }

    fn runs(&mut self) -> Result<()> {
        runs::runs(&mut self.tables, &self.parts, self.entities);
        Ok(())
    }

    fn finish(&mut self) -> Result<(TableDigests, Vec<Candidate>)> {
        let (tables, keep) = (&mut self.tables, self.keep == Keep::All);
        let [_, windows, _, signs, _, consensus, candidates] = &mut self.digests;
        *windows = retire(&mut tables.windows, self.keep >= Keep::Windows);
        *signs = retire(&mut tables.signs, keep);
        *consensus = retire(&mut tables.consensus, keep);
        *candidates = Digest::of_table(&tables.candidates);
        let runs = if keep { tables.candidates.clone() } else { mem::take(&mut tables.candidates) };
        Ok((self.digests, runs))
    }

    fn take_windows(&mut self) -> Result<Vec<Window>> {
        Ok(mem::take(&mut self.tables.windows))
    }

    fn take_tables(&mut self) -> Result<Tables> {
        Ok(mem::take(&mut self.tables))
    }
}

/// Gives a table that is about to be overwritten its length, keeping its memory if that suffices.
fn fit<T: Pod>(table: &mut Vec<T>, len: usize) {
    if len > table.capacity() {
        *table = Vec::new();
        // Distributing into buckets is slower in huge pages, probably for conflicts in the cache.
        *table = bytemuck::zeroed_vec(len);
    }
    table.resize(len, T::zeroed());
}

/// Cuts consecutive slices of the given lengths off `items`.
pub(crate) fn split<T>(mut items: &mut [T], lengths: impl Iterator<Item = usize>) -> Vec<&mut [T]> {
    lengths.map(|len| items.split_off_mut(..len).expect("the lengths fit the table")).collect()
}

/// The items of a table that is not in cache.
pub(crate) fn fetched<T>(items: &[T]) -> impl Iterator<Item = &T> {
    items.iter().inspect(|&item| prefetch(ptr::from_ref(item).wrapping_add(READ_AHEAD)))
}

/// Starts loading the cache line at `address`, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction, and it accepts any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
