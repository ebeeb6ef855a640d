//! The inner loops on a GPU.
//!
//! A classic profile's events go up once. What comes back is a few counts, the digests and the
//! candidates.

mod hash;
pub(crate) mod learned;
mod motifs;
mod order;
pub(crate) mod params;
mod runs;
mod series;
mod table;
mod windows;

use gpu_core::{Grid, Scan, Sort, Staging, Stream};
use params::{
    BLOCK, Candidate, Column, Consensus, Event, Extent, Limit, Observation, Residual, Sign,
    SignalWindow, Span, Tally, Variant, Window,
};
use table::Table;

use crate::error::Result;
use crate::parameters::{Parameters, Profile};
use crate::stages::{Stages, TableDigests, Tables, row_bytes};

/// Scratch space that does not grow with the input.
pub(crate) const FIXED_BYTES: u64 = 2 << 20;
/// Keys, indices and flags, and the sort's own copy of the first two.
const SORT_BYTES: usize = 28;

pub(crate) struct Workspace {
    stream: Stream,
    /// Hashes the events while `stream` goes on.
    beside: Stream,
    staging: Staging,
    sort: Sort,
    scan: Scan,
    keys: Table<u64>,
    /// The sort's permutation, and after that scratch.
    indices: Table<u32>,
    flags: Table<u32>,

    /// The events as they were given.
    unsorted: Table<Event>,
    extent: Table<Extent>,
    tally: Table<Tally>,
    entities: u32,
    events: Table<Event>,
    windows: Table<Window>,
    residuals: Table<Residual>,
    signs: Table<Sign>,
    masks: Table<u16>,
    consensus: Table<Consensus>,
    columns: Table<Column>,
    candidates: Table<Candidate>,
    /// The lowest level of the events' hash tree, or nothing if that is left to `trees`.
    event_leaves: Table<u32>,
    /// The other levels of every table's hash tree.
    trees: Table<u32>,

    spans: Table<Span>,
    distinct: Table<u64>,
    limits: Table<Limit>,
    shapes: Table<u64>,
    observations: Table<Observation>,
    signal_windows: Table<SignalWindow>,
}

impl Workspace {
    pub(crate) fn new(stream: &Stream) -> Result<Self> {
        Ok(Self {
            stream: stream.clone(),
            beside: stream.device().stream()?,
            staging: Staging::new(stream)?,
            sort: Sort::new(stream, 0)?,
            scan: Scan::new(stream)?,
            keys: Table::new(stream, "sort keys")?,
            indices: Table::new(stream, "indices")?,
            flags: Table::new(stream, "indices")?,
            unsorted: Table::new(stream, "events")?,
            extent: Table::new(stream, "counts")?,
            tally: Table::new(stream, "counts")?,
            entities: 0,
            events: Table::new(stream, "events")?,
            windows: Table::new(stream, "windows")?,
            residuals: Table::new(stream, "residuals")?,
            signs: Table::new(stream, "signs")?,
            masks: Table::new(stream, "masks")?,
            consensus: Table::new(stream, "consensus")?,
            columns: Table::new(stream, "columns")?,
            candidates: Table::new(stream, "candidates")?,
            event_leaves: Table::new(stream, "hash trees")?,
            trees: Table::new(stream, "hash trees")?,
            spans: Table::new(stream, "spans")?,
            distinct: Table::new(stream, "counts")?,
            limits: Table::new(stream, "norms")?,
            shapes: Table::new(stream, "norms")?,
            observations: Table::new(stream, "observations")?,
            signal_windows: Table::new(stream, "windows")?,
        })
    }

    /// Makes room to sort and flag this many items.
    fn reserve(&mut self, count: usize) -> gpu_core::Result<()> {
        self.keys.fit(&self.stream, count)?;
        self.indices.fit(&self.stream, count)?;
        self.flags.fit(&self.stream, count + 1)?;
        if self.sort.capacity() < count {
            // The old scratch space goes first, as in `Table::fit`.
            self.sort = Sort::new(&self.stream, 0)?;
            self.sort = Sort::new(&self.stream, count)?;
        }
        Ok(())
    }

    /// Sorts the indices by the lowest `bits` of the keys.
    fn sort(&mut self, bits: u32) -> gpu_core::Result<()> {
        self.sort.pairs(&self.stream, &mut self.keys, &mut self.indices, 0..bits)
    }
}

impl Stages for Workspace {
    fn order(&mut self, events: &[Event], _: u64) -> Result<Tally> {
        let tally = order::order(self, events)?;
        self.entities = tally.entities;
        hash::start_on_events(self)?;
        Ok(tally)
    }

    fn sum_windows(&mut self, parameters: &Parameters) -> Result<usize> {
        let Self { stream, scan, flags, events, windows, .. } = self;
        windows::sum(stream, scan, flags, events, parameters.window_ns(), windows)?;
        Ok(windows.len())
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

    fn take_windows(&mut self) -> Result<Vec<Window>> {
        Ok(self.stream.to_vec(&self.windows)?)
    }

    fn take_tables(&mut self) -> Result<Tables> {
        Ok(Tables {
            events: self.stream.to_vec(&self.events)?,
            windows: self.take_windows()?,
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
    let hashed = size_of::<Event>() + row_bytes(profile.scales()) + size_of::<Candidate>();
    let scratch = size_of::<Event>() + SORT_BYTES + 4 * size_of::<Column>() + hashed.div_ceil(31);
    FIXED_BYTES + (events as u64).saturating_mul((hashed + scratch) as u64)
}
