//! The pipeline's inner loops on the CPU.

pub(crate) mod learned;
mod motifs;
mod order;
mod runs;
mod series;

use bytemuck::Pod;
use gpu_core::Backend;

use crate::error::Result;
use crate::gpu::params::{Candidate, Event, Tally, Variant};
use crate::parameters::Parameters;
use crate::stages::{Stages, TableDigests, Tables, row_bytes};

/// Events or rows that are worth a task of their own.
const TASK_ITEMS: usize = 1 << 14;

/// A stretch of the tables that holds whole entities: the unit of parallel work.
#[derive(Clone, Copy, Default)]
struct Part {
    events: usize,
    rows: usize,
}

pub(crate) struct Workspace {
    backend: Backend,
    tables: Tables,
    parts: Vec<Part>,
    entities: u32,
}

impl Workspace {
    pub(crate) fn new(backend: &Backend) -> Self {
        Self { backend: backend.clone(), tables: Tables::default(), parts: Vec::new(), entities: 0 }
    }
}

impl Stages for Workspace {
    fn order(&mut self, events: &[Event], window_ns: u64) -> Result<Tally> {
        self.backend.check_memory("events", size_of_val(events) as u64)?;
        let tally;
        (tally, self.parts) = order::order(events, window_ns, &mut self.tables.events);
        self.entities = tally.entities;
        Ok(tally)
    }

    fn series(&mut self, parameters: &Parameters) -> Result<()> {
        let rows: usize = self.parts.iter().map(|part| part.rows).sum();
        let bytes =
            size_of_val(&*self.tables.events) + rows * row_bytes(parameters.profile.scales());
        self.backend.check_memory("events and stage tables", bytes as u64)?;
        series::series(&mut self.tables, &self.parts, parameters);
        Ok(())
    }

    fn motifs(&mut self, variants: &[Variant]) -> Result<()> {
        motifs::motifs(&mut self.tables, variants);
        Ok(())
    }

    fn runs(&mut self) -> Result<()> {
        runs::runs(&mut self.tables, &self.parts, self.entities);
        Ok(())
    }

    fn finish(&mut self) -> Result<(TableDigests, Vec<Candidate>)> {
        Ok((self.tables.digests(), self.tables.candidates.clone()))
    }

    fn tables(&self) -> Result<Tables> {
        Ok(self.tables.clone())
    }
}

/// Gives a table that is about to be overwritten its length, keeping its memory if that suffices.
fn fit<T: Pod>(table: &mut Vec<T>, len: usize) {
    if len > table.capacity() {
        *table = Vec::new();
        *table = bytemuck::zeroed_vec(len);
    }
    table.resize(len, T::zeroed());
}

/// Cuts consecutive slices of the given lengths off `items`.
pub(crate) fn split<T>(mut items: &mut [T], lengths: impl Iterator<Item = usize>) -> Vec<&mut [T]> {
    lengths.map(|len| items.split_off_mut(..len).expect("the lengths fit the table")).collect()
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
