//! Multigrid set-up, making the same choices as `coarsen.cu`.

use std::hint::select_unpredictable;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use gpu_core::{Array, Backend, Result};
use rayon::prelude::*;

use super::{Cpu, ROWS_PER_TASK, for_each_slice, pieces, runs};
use crate::Real;
use crate::gpu::params::{JOIN_STRENGTH, NO_ROW};
use crate::linear::{Aggregates, Coarsen, Links, Pattern, Rows, SLICE, entries};
use crate::lists::Lists;

/// A pattern in host memory.
#[derive(Clone, Copy)]
struct Graph<'a> {
    starts: &'a [u32],
    columns: &'a [u32],
}

impl<'a> Graph<'a> {
    fn new(pattern: &'a Pattern) -> Result<Self> {
        Ok(Self { starts: pattern.starts.host()?, columns: pattern.columns.host()? })
    }

    /// The position and the column of each of a row's entries.
    #[inline(always)]
    fn row(self, row: usize) -> impl ExactSizeIterator<Item = (usize, usize)> {
        entries(self.starts, row).map(move |entry| (entry, self.columns[entry] as usize))
    }

    /// Sets each entry of `out` to `value(weight, weight of the mirror image)`.
    fn mirror(
        self,
        weights: &[f32],
        symmetric: bool,
        out: &mut [f32],
        value: impl Fn(f32, f32) -> f32 + Sync,
    ) {
        if symmetric {
            return pieces(out, |first, piece| {
                piece.iter_mut().zip(&weights[first..]).for_each(|(out, &w)| *out = value(w, w));
            });
        }
        for_each_slice(self.starts, out, |slice, out| {
            for (at, out) in out.as_flattened_mut().iter_mut().enumerate() {
                let entry = self.starts[slice] as usize * SLICE + at;
                let row = self.row(self.columns[entry] as usize);
                let mirrors = row.filter(|link| link.1 == slice * SLICE + at % SLICE);
                *out = value(weights[entry], mirrors.map(|link| weights[link.0]).sum());
            }
        });
    }
}

/// An entry for each row of a slice: its column and its weight.
type Run = ([u32; SLICE], [f32; SLICE]);

/// Aggregates in host memory, with the matrix that they are made of.
struct Sets<'a> {
    fine: Graph<'a>,
    weights: &'a [f32],
    sums: &'a [f32],
    of_row: &'a [u32],
    starts: &'a [u32],
    members: &'a [u32],
}

impl<'a> Sets<'a> {
    fn new(fine: &'a Rows<f32>, aggregates: &'a Aggregates) -> Result<Self> {
        Ok(Self {
            fine: Graph::new(&fine.pattern)?,
            weights: fine.weights.host()?,
            sums: fine.sums.host()?,
            of_row: aggregates.of_row.host()?,
            starts: aggregates.starts.host()?,
            members: aggregates.members.host()?,
        })
    }

    fn write_sums(&self, coarse: &mut [f32]) {
        set_rows(coarse, |set| self.members(set).map(|row| self.sums[row]).sum());
    }

    fn members(&self, set: usize) -> impl Iterator<Item = usize> {
        let ends = self.starts.get(set..set + 2).unwrap_or(&[0; 2]);
        self.members[ends[0] as usize..ends[1] as usize].iter().map(|&row| row as usize)
    }

    /// The fine entries of a slice of aggregates, each in its lane: the other aggregate that an
    /// entry links to, or `NO_ROW`, and its weight.
    #[inline(always)]
    fn links(&self, slice: usize) -> Vec<Run> {
        let mut links = Vec::with_capacity(SLICE);
        for lane in 0..SLICE {
            let (set, mut count) = (slice * SLICE + lane, 0);
            for member in self.members(set) {
                let row = self.fine.row(member);
                let end = count + row.len();
                if links.len() < end {
                    links.resize(end, ([NO_ROW; SLICE], [0.0; SLICE]));
                }
                for ((others, values), (entry, column)) in links[count..end].iter_mut().zip(row) {
                    let other = self.of_row[column];
                    others[lane] = select_unpredictable(other as usize == set, NO_ROW, other);
                    values[lane] = self.weights[entry];
                }
                count = end;
            }
        }
        links
    }

    /// A slice of the coarse matrix, with ascending columns in each lane.
    #[inline(always)]
    fn slice(&self, slice: usize) -> Vec<Run> {
        let (links, last_row) = (self.links(slice), self.starts.len() - 2);
        let (mut runs, mut lowest) = (Vec::with_capacity(SLICE), [0; SLICE]);
        loop {
            let mut next = [NO_ROW; SLICE];
            for (others, _) in &links {
                for lane in 0..SLICE {
                    let open = if others[lane] >= lowest[lane] { others[lane] } else { NO_ROW };
                    next[lane] = next[lane].min(open);
                }
            }
            if next == [NO_ROW; SLICE] {
                // A copy of the right size, so that the larger one is used again.
                return runs.as_slice().into();
            }
            for lane in 0..SLICE {
                lowest[lane] = next[lane].saturating_add(1);
                let padding = last_row.min(slice * SLICE + lane) as u32;
                next[lane] = if next[lane] == NO_ROW { padding } else { next[lane] };
            }
            runs.push((next, total(&links, &next)));
        }
    }
}

/// For each lane, the sum of its links to one column.
#[inline(always)]
fn total(links: &[Run], columns: &[u32; SLICE]) -> [f32; SLICE] {
    let mut sum = [0.0; SLICE];
    for (others, weights) in links {
        for lane in 0..SLICE {
            sum[lane] += if others[lane] == columns[lane] { weights[lane] } else { 0.0 };
        }
    }
    sum
}

fn set_rows<T: Send>(out: &mut [T], value: impl Fn(usize) -> T + Sync) {
    pieces(out, |first, piece| {
        piece.iter_mut().zip(first..).for_each(|(out, row)| *out = value(row))
    });
}

/// Folds each row's `entries` into its element of `out`.
fn fold_rows<R: Real>(
    starts: &[u32],
    entries: &[R],
    out: &mut [R],
    step: impl Fn(R, R) -> R + Sync,
) {
    pieces(
        out,
        #[inline(always)]
        |first, piece| {
            for (slice, out) in (first / SLICE..).zip(piece.chunks_mut(SLICE)) {
                for run in runs(starts, entries, slice) {
                    out.iter_mut().zip(run).for_each(|(out, &entry)| *out = step(*out, entry));
                }
            }
        },
    );
}

#[inline(always)]
fn is_paired(choices: &[u32], row: usize) -> bool {
    choices.get(choices[row] as usize) == Some(&(row as u32))
}

fn diagonal<R: Real>(matrix: &Rows<R>, inverse: &mut Array<R>) -> Result<()> {
    let (starts, weights) = (matrix.pattern.starts.host()?, matrix.weights.host()?);
    inverse.copy_from(&matrix.sums)?;
    let (inverse, zero) = (inverse.host_mut()?, R::default());
    fold_rows(starts, weights, inverse, |sum, weight| {
        sum + if weight > zero { weight } else { zero }
    });
    pieces(inverse, |_, piece| {
        for sum in piece {
            *sum = if *sum > zero { R::from_f64(1.0) / *sum } else { zero };
        }
    });
    Ok(())
}

impl Coarsen for Cpu {
    fn strength(&self, weights: &Array<f32>, symmetric: bool, links: &mut Links) -> Result<()> {
        let (graph, strengths) = (Graph::new(links.pattern)?, links.strengths.host_mut()?);
        graph.mirror(weights.host()?, symmetric, strengths, |own, mirror| own + mirror);
        links.strongest.fill(0.0)?;
        fold_rows(graph.starts, strengths, links.strongest.host_mut()?, f32::max);
        Ok(())
    }

    fn propose(
        &self,
        links: &Links,
        threshold: f32,
        earlier: &Array<u32>,
        choices: &mut Array<u32>,
    ) -> Result<()> {
        let (graph, earlier) = (Graph::new(links.pattern)?, earlier.host()?);
        let (strengths, strongest) = (links.strengths.host()?, links.strongest.host()?);
        // What a link must exceed at each end. None reaches a row that is paired.
        let mut bars = vec![0.0; earlier.len()];
        set_rows(&mut bars, |row| {
            select_unpredictable(is_paired(earlier, row), f32::INFINITY, threshold * strongest[row])
        });
        set_rows(choices.host_mut()?, |row| {
            if bars[row] == f32::INFINITY {
                return earlier[row];
            }
            let nearness = graph.row(row).map(|(entry, column)| {
                let open = (strengths[entry] > bars[row]) & (strengths[entry] > bars[column]);
                select_unpredictable(open, (column ^ row) as u32, NO_ROW)
            });
            match nearness.fold(NO_ROW, u32::min) {
                NO_ROW => NO_ROW,
                near => near ^ row as u32,
            }
        });
        Ok(())
    }

    fn merge(
        &self,
        links: &Links,
        choices: &Array<u32>,
        of_row: &mut Array<u32>,
        of_fine: Option<&mut Array<u32>>,
    ) -> Result<usize> {
        let (graph, choices) = (Graph::new(links.pattern)?, choices.host()?);
        let (strengths, strongest) = (links.strengths.host()?, links.strongest.host()?);
        let mut roots = vec![0; choices.len()];
        set_rows(&mut roots, |row| {
            if is_paired(choices, row) {
                return choices[row].min(row as u32);
            }
            let mut root =
                if strongest[row] > 0.0 || of_fine.is_some() { row as u32 } else { NO_ROW };
            let mut best = JOIN_STRENGTH * strongest[row];
            for (entry, column) in graph.row(row) {
                if strengths[entry] > best && is_paired(choices, column) {
                    (best, root) = (strengths[entry], choices[column].min(column as u32));
                }
            }
            root
        });
        let mut count = 0;
        let number = |(&root, row)| {
            count += u32::from(root == row);
            count.wrapping_sub(1)
        };
        let numbers: Vec<u32> = roots.iter().zip(0..).map(number).collect();
        let through = |table: &[u32], at: u32| table.get(at as usize).map_or(NO_ROW, |&set| set);
        let of_row = of_row.host_mut()?;
        set_rows(of_row, |row| through(&numbers, roots[row]));
        if let Some(of_fine) = of_fine {
            let sets = of_fine.host_mut()?.par_iter_mut().with_min_len(ROWS_PER_TASK);
            sets.for_each(|set| *set = through(of_row, *set));
        }
        Ok(count as usize)
    }

    fn members(&self, of_row: Array<u32>, count: usize) -> Result<Aggregates> {
        let sets = of_row.host()?;
        let lists = Lists::group(count, sets.len(), |row| sets[row]);
        let starts = Backend::cpu().array_from("aggregates", lists.starts())?;
        let members = Backend::cpu().array_from("aggregates", lists.items())?;
        Ok(Aggregates { of_row, starts, members })
    }

    fn coarse_matrix(&self, fine: &Rows<f32>, aggregates: &Aggregates) -> crate::Result<Rows<f32>> {
        let (sets, rows) = (Sets::new(fine, aggregates)?, aggregates.count());
        let (level, cpu) = (Level::new(), Backend::cpu());
        let slices = (0..rows.div_ceil(SLICE)).into_par_iter();
        let slices: Vec<_> = slices.map(|slice| dispatch!(level, _ => sets.slice(slice))).collect();
        let mut pattern = Pattern::with_widths(&cpu, rows, slices.iter().map(Vec::len))?;
        for_each_slice(pattern.starts.host()?, pattern.columns.host_mut()?, |slice, out| {
            out.iter_mut().zip(&slices[slice]).for_each(|(out, run)| *out = run.0);
        });
        let mut coarse = Rows::zeros(&cpu, Arc::new(pattern))?;
        for_each_slice(coarse.pattern.starts.host()?, coarse.weights.host_mut()?, |slice, out| {
            out.iter_mut().zip(&slices[slice]).for_each(|(out, run)| *out = run.1);
        });
        sets.write_sums(coarse.sums.host_mut()?);
        Ok(coarse)
    }

    fn galerkin(
        &self,
        fine: &Rows<f32>,
        aggregates: &Aggregates,
        coarse: &mut Rows<f32>,
    ) -> Result<()> {
        let (sets, graph) = (Sets::new(fine, aggregates)?, Graph::new(&coarse.pattern)?);
        for_each_slice(
            graph.starts,
            coarse.weights.host_mut()?,
            #[inline(always)]
            |slice, out| {
                let links = sets.links(slice);
                for (out, columns) in out.iter_mut().zip(runs(graph.starts, graph.columns, slice)) {
                    *out = total(&links, columns);
                }
            },
        );
        sets.write_sums(coarse.sums.host_mut()?);
        Ok(())
    }

    fn soften(
        &self,
        matrix: &Rows<f32>,
        share: f32,
        symmetric: bool,
        softened: &mut Array<f32>,
    ) -> Result<()> {
        let soften = |own: f32, mirror: f32| own - share * own.min(mirror).max(0.0);
        let (weights, softened) = (matrix.weights.host()?, softened.host_mut()?);
        Graph::new(&matrix.pattern)?.mirror(weights, symmetric, softened, soften);
        Ok(())
    }

    fn diagonal_f32(&self, matrix: &Rows<f32>, inverse: &mut Array<f32>) -> Result<()> {
        diagonal(matrix, inverse)
    }

    fn diagonal_f64(&self, matrix: &Rows<f64>, inverse: &mut Array<f64>) -> Result<()> {
        diagonal(matrix, inverse)
    }
}
