//! Consensus, and the runs of suspicious rows that become candidates.

use std::mem;
use std::ops::Range;

use bytemuck::Zeroable;
use foldhash::HashMap;
use rayon::prelude::*;

use super::{Part, fit, split};
use crate::gpu::params::{
    CANDIDATE_NORM, CANDIDATE_VOTES, Candidate, Consensus, MOTIF_COUNT, RECENT_WINDOWS, Window,
};
use crate::parameters::ONE;
use crate::stages::Tables;

/// One motif's share of all, in Q16.
const VOTE: u32 = ONE as u32 / MOTIF_COUNT;

/// Motifs fired over all entities, by window.
type Columns = HashMap<u64, u64>;

pub(super) fn runs(tables: &mut Tables, parts: &[Part], entities: u32) {
    let rows = || parts.iter().map(|part| part.rows);
    // With a window for most records, growing and merging maps would exceed the memory for a span.
    let records: usize = parts.iter().map(|part| part.records).sum();
    let (least_parts, room) = match may_exceed(&tables.windows, records / 2) {
        true => (parts.len(), tables.windows.len()),
        false => (1, 0),
    };
    let empty = || Columns::with_capacity_and_hasher(room, Default::default());
    let columns = (split(&mut tables.windows, rows()), split(&mut tables.consensus, rows()))
        .into_par_iter()
        .with_min_len(least_parts)
        .fold(empty, |columns, (windows, consensus)| vote(windows, consensus, columns))
        .reduce_with(|mut columns, more| {
            more.into_iter()
                .for_each(|(window, votes)| *columns.entry(window).or_default() += votes);
            columns
        })
        .unwrap_or_default();

    let ranges: Vec<Range<usize>> =
        rows().scan(0, |end, rows| Some(mem::replace(end, *end + rows)..*end)).collect();
    // A list takes half the memory, which the candidates may need.
    let mut columns: Vec<_> = columns.into_iter().collect();
    columns.par_sort_unstable();

    let mut candidates = mem::take(&mut tables.candidates);
    let grid = Grid { tables, columns, entities };
    let counts: Vec<_> = ranges.par_iter().map(|rows| grid.runs(rows.clone()).count()).collect();
    fit(&mut candidates, counts.iter().sum());
    (split(&mut candidates, counts.into_iter()), ranges).into_par_iter().for_each(
        |(slots, rows)| {
            slots
                .iter_mut()
                .zip(grid.runs(rows))
                .for_each(|(slot, run)| *slot = grid.summarise(run));
        },
    );
    tables.candidates = candidates;
}

/// Whether the rows may hold more than `limit` distinct windows.
fn may_exceed(rows: &[Window], limit: usize) -> bool {
    let windows = || rows.par_iter().map(|row| row.window);
    let range = || windows().max().zip(windows().min()).map_or(0, |(last, first)| last - first);
    rows.len() > limit && range() >= limit as u64
}

/// Fills in the recent votes, and adds each row's own to its column.
fn vote(windows: &[Window], consensus: &mut [Consensus], mut columns: Columns) -> Columns {
    let mut recent = [0; RECENT_WINDOWS as usize];
    for (window, consensus) in windows.iter().zip(consensus) {
        if window.position == 0 {
            recent.fill(0);
        }
        let votes = consensus.motifs.count_ones() as u16;
        recent = std::array::from_fn(|lag| if lag == 0 { votes } else { recent[lag - 1] });
        consensus.recent_votes = recent.iter().sum();
        *columns.entry(window.window).or_default() += u64::from(votes);
    }
    columns
}

struct Grid<'a> {
    tables: &'a Tables,
    /// Sorted by window.
    columns: Vec<(u64, u64)>,
    entities: u32,
}

impl Grid<'_> {
    fn suspicious(&self, row: usize) -> bool {
        self.tables.consensus[row].motifs.count_ones() >= CANDIDATE_VOTES
            || self.tables.signs[row].norm >= CANDIDATE_NORM
    }

    fn runs(&self, mut rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        std::iter::from_fn(move || {
            let first = rows.find(|&row| self.suspicious(row))?;
            let stops =
                |&row: &usize| self.tables.windows[row].position == 0 || !self.suspicious(row);
            rows.start = rows.clone().find(stops).unwrap_or(rows.end);
            Some(first..rows.start)
        })
    }

    fn summarise(&self, rows: Range<usize>) -> Candidate {
        let Tables { windows, signs, consensus, .. } = self.tables;
        let mut run = Candidate {
            start_window: windows[rows.start].window,
            end_window: windows[rows.end - 1].window + 1,
            entity: windows[rows.start].entity,
            first_row: rows.start as u32,
            rows: rows.len() as u32,
            ..Candidate::zeroed()
        };
        let (mut own_votes, mut all_votes) = (0, 0);
        let first = self.columns.partition_point(|&(window, _)| window < run.start_window);
        let mut columns = &self.columns[first..];
        for row in rows {
            let (sign, Consensus { motifs, recent_votes }) = (signs[row], consensus[row]);
            run.peak_norm = run.peak_norm.max(sign.norm);
            run.peak_drift = run.peak_drift.max(sign.drift);
            run.peak_slew = run.peak_slew.max(sign.slew.abs());
            run.motifs |= u32::from(motifs);
            run.peak_temporal =
                run.peak_temporal.max(u32::from(recent_votes) * VOTE / RECENT_WINDOWS);
            run.peak_consensus = run.peak_consensus.max(motifs.count_ones() * VOTE);
            own_votes += u64::from(motifs.count_ones());
            // Columns are distinct windows, which bounds how far ahead this one can be.
            let reach = (windows[row].window - columns[0].0).min(columns.len() as u64) as usize;
            columns = &columns[columns[..reach].partition_point(|c| c.0 < windows[row].window)..];
            all_votes += columns[0].1;
        }
        let mean = |votes: u64, cells: u64| (votes * u64::from(VOTE) / cells) as u32;
        run.entity_mean = mean(own_votes, run.rows.into());
        run.grid_mean = mean(all_votes, u64::from(run.rows) * u64::from(self.entities));
        run
    }
}
