//! The window stage of every profile: sorted records are summed by entity and window.

use rayon::prelude::*;

use super::{Part, fetched, fit, split};
use crate::windows::Timed;

/// Each window of each entity, with its records.
pub(super) fn cells<R: Timed>(
    mut records: &[R],
    window_ns: u64,
) -> impl Iterator<Item = (u64, &[R])> {
    std::iter::from_fn(move || {
        let first = records.first()?;
        let (entity, window) = (first.entity(), first.start_ns() / window_ns);
        let inside = |record: &&R| {
            record.entity() == entity && record.start_ns() - window * window_ns < window_ns
        };
        let len = records.iter().take_while(inside).count();
        Some((window, records.split_off(..len)?))
    })
}

/// Makes `rows` hold a row for each cell.
pub(super) fn sum<R: Timed>(
    records: &mut [R],
    parts: &[Part],
    window_ns: u64,
    rows: &mut Vec<R::Row>,
) {
    fit(rows, parts.iter().map(|part| part.rows).sum());
    let records = split(records, parts.iter().map(|part| part.records));
    let rows = split(rows, parts.iter().map(|part| part.rows));
    (records, rows).into_par_iter().for_each(|(records, rows)| {
        for (row, (window, cell)) in rows.iter_mut().zip(cells(records, window_ns)) {
            *row = R::empty_row(cell[0].entity(), window);
            fetched(cell).for_each(|record| record.add_to(row));
        }
    });
}
