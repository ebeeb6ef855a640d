//! Cuts the ordered cells into tiles that fit in shared memory, and numbers what each one needs.

use std::ops::Range;

use rayon::prelude::*;

use super::links::Links;
use crate::gpu::params::{FACE_RUN, TILE_CELLS, TILE_FLUXES, TILE_POINTS, Tile};
use crate::mesh::Side;

/// Marks the faces that pad a run.
pub(super) const NO_SIDE: Side = Side::MAX;

/// One tile's share of each table. See `TilesView` for their meaning.
#[derive(Default)]
pub(super) struct Draft {
    cells: Range<usize>,
    pub halo: Vec<u32>,
    pub ends: Vec<u32>,
    /// For each face, the side of the point that it leaves.
    pub sides: Vec<Side>,
    pub boundary: Vec<Side>,
    pub neighbours: Vec<u32>,
    pub slots: Vec<u32>,
}

/// One face of one cell.
struct Entry {
    side: Side,
    beyond: Option<u32>,
    slot: usize,
}

impl Draft {
    fn new(links: &Links, order: &[u32], cells: Range<usize>) -> Self {
        let mut draft = Self { cells: cells.clone(), ..Self::default() };
        let (mut entries, mut starts) = (Vec::with_capacity(6 * cells.len()), vec![0]);
        for &cell in &order[cells.clone()] {
            if links.mesh.is_active(cell as usize) {
                let sides = links.mesh.sides(cell as usize).iter();
                entries.extend(sides.map(|&side| Entry { side, beyond: None, slot: 0 }));
            }
            starts.push(entries.len());
        }
        // In a loop of their own, the misses of the cache overlap.
        entries.iter_mut().for_each(|entry| entry.beyond = links.beyond(entry.side));
        let outside = |point: &u32| !cells.contains(&(*point as usize));
        draft.halo = entries.iter().filter_map(|entry| entry.beyond).filter(outside).collect();
        let faces = (entries.len() + draft.halo.len()) / 2 + FACE_RUN as usize;
        draft.ends.reserve_exact(faces);
        draft.sides.reserve_exact(faces);
        draft.halo.sort_unstable();
        draft.halo.dedup();

        // A face leaves the lower of its two points, so both of its tiles compute the same bits.
        for (own, place) in cells.clone().enumerate() {
            for index in starts[own]..starts[own + 1] {
                let Entry { side, beyond: Some(point), .. } = entries[index] else { continue };
                let (other, enters) = (draft.local(point), (point as usize) < place);
                entries[index].slot = if other < own {
                    let mut earlier = entries[starts[other]..starts[other + 1]].iter();
                    earlier.find(|entry| entry.side == side ^ 1).expect("a face has two sides").slot
                        + 1
                } else {
                    let (from, to) = if enters { (other, own) } else { (own, other) };
                    draft.ends.push((from | to << 16) as u32);
                    draft.sides.push(side ^ Side::from(enters));
                    2 * (draft.ends.len() - 1) + usize::from(enters)
                };
                entries[index].beyond = Some(other as u32);
            }
        }
        let faces = draft.ends.len().next_multiple_of(FACE_RUN as usize);
        draft.ends.resize(faces, 0);
        draft.sides.resize(faces, NO_SIDE);
        for entry in entries.iter_mut().filter(|entry| entry.beyond.is_none()) {
            entry.beyond = Some((draft.staged() + draft.boundary.len()) as u32);
            entry.slot = 2 * (faces + draft.boundary.len());
            draft.boundary.push(entry.side);
        }

        let width = starts.windows(2).map(|ends| ends[1] - ends[0]).max().unwrap_or(0);
        let zero = 2 * (draft.fluxes() - 1) as u32;
        let words = width.div_ceil(2) * TILE_CELLS as usize;
        draft.neighbours.reserve_exact(words);
        draft.slots.reserve_exact(words);
        for row in 0..width.div_ceil(2) {
            for own in 0..TILE_CELLS as usize {
                let faces = if own < cells.len() { starts[own]..starts[own + 1] } else { 0..0 };
                let [low, high] =
                    [2 * row, 2 * row + 1].map(|i| match entries[faces.clone()].get(i) {
                        Some(&Entry { beyond: Some(point), slot, .. }) => (point, slot as u32),
                        _ => (own as u32, zero),
                    });
                draft.neighbours.push(low.0 | high.0 << 16);
                draft.slots.push(low.1 | high.1 << 16);
            }
        }
        draft
    }

    fn local(&self, point: u32) -> usize {
        if self.cells.contains(&(point as usize)) {
            point as usize - self.cells.start
        } else {
            self.cells.len() + self.halo.partition_point(|&other| other < point)
        }
    }

    fn staged(&self) -> usize {
        self.cells.len() + self.halo.len()
    }

    fn fluxes(&self) -> usize {
        self.ends.len() + self.boundary.len() + 1
    }

    fn fits(&self) -> bool {
        self.staged() + self.boundary.len() <= TILE_POINTS as usize
            && self.fluxes() <= TILE_FLUXES as usize
            && crate::gpu::flux::fits(self.staged(), self.fluxes())
    }
}

/// A tile of these cells, or of each half if that is too large. One cell always fits.
fn fitted(links: &Links, order: &[u32], cells: Range<usize>) -> Vec<Draft> {
    let draft = Draft::new(links, order, cells.clone());
    if draft.fits() {
        return vec![draft];
    }
    let middle = cells.start.midpoint(cells.end);
    [cells.start..middle, middle..cells.end]
        .into_iter()
        .flat_map(|half| fitted(links, order, half))
        .collect()
}

pub(super) fn drafts(links: &Links, order: &[u32]) -> Vec<Draft> {
    let (cells, tile) = (order.len(), TILE_CELLS as usize);
    let starts = (0..cells).into_par_iter().step_by(tile);
    starts.flat_map_iter(|start| fitted(links, order, start..cells.min(start + tile))).collect()
}

/// Where each draft lands when the tables are joined.
pub(super) fn headers(drafts: &[Draft]) -> Vec<Tile> {
    let next = |last: &mut Tile, draft: &Draft| {
        *last = Tile {
            first_cell: last.first_cell + last.cells,
            cells: draft.cells.len() as u32,
            first_halo: last.first_halo + last.halo,
            halo: draft.halo.len() as u32,
            first_face: last.first_face + last.faces,
            faces: draft.ends.len() as u32,
            first_boundary: last.first_boundary + last.boundary,
            boundary: draft.boundary.len() as u32,
            first_row: last.first_row + last.rows,
            rows: draft.slots.len() as u32 / TILE_CELLS,
            unused: [0; 2],
        };
        Some(*last)
    };
    drafts.iter().scan(bytemuck::Zeroable::zeroed(), next).collect()
}
