//! The pipeline's inner loops on a GPU.
//!
//! The events go up once. What comes back is two counts, the digests and the candidates.

mod hash;
pub(crate) mod learned;
mod motifs;
mod order;
pub(crate) mod params;
mod runs;
mod series;
mod table;

use gpu_core::{Grid, Scan, Sort, Staging, Stream};
use params::{
    BLOCK, Candidate, Column, Consensus, Event, Extent, Residual, Sign, Tally, Variant, Window,
};
use table::Table;

use crate::error::Result;
use crate::parameters::{Parameters, Profile};
use crate::stages::{Stages, TableDigests, Tables, row_bytes};

/// Scratch space that does not grow with the input.
pub(crate) const FIXED_BYTES: u64 = 2 << 20;

pub(crate) struct Workspace {
    stream: Stream,
    staging: Staging,
    sort: Sort,
    scan: Scan,
    /// The events as they were given.
    unsorted: Table<Event>,
    keys: Table<u64>,
    /// The sort's permutation, and after that flags and their prefix sums.
    indices: Table<u32>,
    opens_row: Table<u32>,
    extent: Table<Extent>,
    tally: Table<Tally>,
    /// The host's copy of `tally`.
    counts: Tally,
    events: Table<Event>,
    windows: Table<Window>,
    residuals: Table<Residual>,
    signs: Table<Sign>,
    masks: Table<u16>,
    consensus: Table<Consensus>,
    columns: Table<Column>,
    candidates: Table<Candidate>,
    /// Every level of every table's hash tree.
    trees: Table<u32>,
}

impl Workspace {
    pub(crate) fn new(stream: &Stream) -> Result<Self> {
        Ok(Self {
            stream: stream.clone(),
            staging: Staging::new(stream)?,
            sort: Sort::new(stream, 0)?,
            scan: Scan::new(stream)?,
            unsorted: Table::new(stream, "events")?,
            keys: Table::new(stream, "sort keys")?,
            indices: Table::new(stream, "indices")?,
            opens_row: Table::new(stream, "indices")?,
            extent: Table::new(stream, "counts")?,
            tally: Table::new(stream, "counts")?,
            counts: bytemuck::Zeroable::zeroed(),
            events: Table::new(stream, "events")?,
            windows: Table::new(stream, "windows")?,
            residuals: Table::new(stream, "residuals")?,
            signs: Table::new(stream, "signs")?,
            masks: Table::new(stream, "masks")?,
            consensus: Table::new(stream, "consensus")?,
            columns: Table::new(stream, "columns")?,
            candidates: Table::new(stream, "candidates")?,
            trees: Table::new(stream, "hash trees")?,
        })
    }
}

impl Stages for Workspace {
    fn order(&mut self, events: &[Event], window_ns: u64) -> Result<Tally> {
        self.counts = order::order(self, events, window_ns)?;
        Ok(self.counts)
    }

    fn series(&mut self, parameters: &Parameters) -> Result<()> {
        Ok(series::series(self, parameters)?)
    }

    fn motifs(&mut self, variants: &[Variant]) -> Result<()> {
        Ok(motifs::motifs(self, variants)?)
    }

    fn runs(&mut self) -> Result<()> {
        Ok(runs::runs(self)?)
    }

    fn finish(&mut self) -> Result<(TableDigests, Vec<Candidate>)> {
        Ok((hash::digests(self)?, self.stream.to_vec(&self.candidates)?))
    }

    fn tables(&self) -> Result<Tables> {
        Ok(Tables {
            events: self.stream.to_vec(&self.events)?,
            windows: self.stream.to_vec(&self.windows)?,
            residuals: self.stream.to_vec(&self.residuals)?,
            signs: self.stream.to_vec(&self.signs)?,
            masks: self.stream.to_vec(&self.masks)?,
            consensus: self.stream.to_vec(&self.consensus)?,
            candidates: self.stream.to_vec(&self.candidates)?,
        })
    }
}

/// One thread for each item.
fn grid(items: usize) -> Grid {
    Grid::covering(items, BLOCK)
}

/// The most device memory that an analysis takes: when each event is a row and a candidate.
pub(crate) fn bytes_needed(events: usize, profile: Profile) -> u64 {
    /// Keys, indices and flags, and the sort's own copy of the first two.
    const SORT_BYTES: usize = 28;
    let hashed = size_of::<Event>() + row_bytes(profile.scales()) + size_of::<Candidate>();
    let scratch = size_of::<Event>() + SORT_BYTES + 4 * size_of::<Column>() + hashed.div_ceil(31);
    FIXED_BYTES + (events as u64).saturating_mul((hashed + scratch) as u64)
}
