//! Multigrid set-up, making the same choices as `coarsen.cu`.

use gpu_core::{Array, Backend, Result};
use rayon::prelude::*;

use super::{Cpu, ROWS_PER_TASK, for_each_slice};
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
    fn row(self, row: usize) -> impl Iterator<Item = (usize, usize)> {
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
        for_each_slice(self.starts, out, |slice, out| {
            for (at, out) in out.iter_mut().enumerate() {
                let entry = self.starts[slice] as usize * SLICE + at;
                let mirror = || {
                    let row = self.row(self.columns[entry] as usize);
                    row.filter(|link| link.1 == slice * SLICE + at % SLICE)
                        .map(|l| weights[l.0])
                        .sum()
                };
                *out = value(weights[entry], if symmetric { weights[entry] } else { mirror() });
            }
        });
    }
}

/// Aggregates in host memory, with the pattern that they are made of.
struct Sets<'a> {
    fine: Graph<'a>,
    of_row: &'a [u32],
    starts: &'a [u32],
    members: &'a [u32],
}

impl<'a> Sets<'a> {
    fn new(fine: &'a Pattern, aggregates: &'a Aggregates) -> Result<Self> {
        let Aggregates { of_row, starts, members } = aggregates;
        let (of_row, starts, members) = (of_row.host()?, starts.host()?, members.host()?);
        Ok(Self { fine: Graph::new(fine)?, of_row, starts, members })
    }

    fn members(&self, set: usize) -> impl Iterator<Item = usize> {
        let ends = self.starts.get(set..set + 2).unwrap_or(&[0; 2]);
        self.members[ends[0] as usize..ends[1] as usize].iter().map(|&row| row as usize)
    }

    /// Calls `visit(entry, other)` for each fine entry that links an aggregate to another.
    #[inline(always)]
    fn for_each_link(&self, set: usize, mut visit: impl FnMut(usize, u32)) {
        for member in self.members(set) {
            for (entry, column) in self.fine.row(member) {
                if self.of_row[column] as usize != set && self.of_row[column] != NO_ROW {
                    visit(entry, self.of_row[column]);
                }
            }
        }
    }
}

fn set_rows<T: Send>(out: &mut [T], value: impl Fn(usize) -> T + Sync) {
    out.par_iter_mut()
        .enumerate()
        .with_min_len(ROWS_PER_TASK)
        .for_each(|(row, out)| *out = value(row));
}

fn is_paired(choices: &[u32], row: usize) -> bool {
    choices.get(choices[row] as usize) == Some(&(row as u32))
}

fn diagonal<R: Real>(matrix: &Rows<R>, inverse: &mut Array<R>) -> Result<()> {
    let (starts, weights) = (matrix.pattern.starts.host()?, matrix.weights.host()?);
    let (sums, zero) = (matrix.sums.host()?, R::default());
    set_rows(inverse.host_mut()?, |row| {
        let positive = entries(starts, row).map(|entry| weights[entry]).filter(|&w| w > zero);
        let sum = positive.fold(sums[row], |sum, weight| sum + weight);
        if sum > zero { R::from_f64(1.0) / sum } else { zero }
    });
    Ok(())
}

impl Coarsen for Cpu {
    fn strength(&self, weights: &Array<f32>, symmetric: bool, links: &mut Links) -> Result<()> {
        let (graph, strengths) = (Graph::new(links.pattern)?, links.strengths.host_mut()?);
        graph.mirror(weights.host()?, symmetric, strengths, |own, mirror| own + mirror);
        set_rows(links.strongest.host_mut()?, |row| {
            entries(graph.starts, row).map(|entry| strengths[entry]).fold(0.0, f32::max)
        });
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
        set_rows(choices.host_mut()?, |row| {
            if is_paired(earlier, row) {
                return earlier[row];
            }
            let open = graph.row(row).filter(|&(entry, column)| {
                strengths[entry] > threshold * strongest[row].max(strongest[column])
                    && !is_paired(earlier, column)
            });
            open.map(|(_, column)| column ^ row).min().map_or(NO_ROW, |near| (near ^ row) as u32)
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
        let member = |row: usize| (sets[row] != NO_ROW).then_some((sets[row], row as u32));
        let lists = Lists::group(count, sets.len(), member);
        let starts = Backend::cpu().array_from("aggregates", lists.starts())?;
        let members = Backend::cpu().array_from("aggregates", lists.items())?;
        Ok(Aggregates { of_row, starts, members })
    }

    fn coarse_pattern(&self, fine: &Pattern, aggregates: &Aggregates) -> Result<Pattern> {
        let (sets, rows) = (Sets::new(fine, aggregates)?, aggregates.count());
        let slice = |found: &mut Vec<u32>, first: usize| {
            let padding: [u32; SLICE] =
                std::array::from_fn(|lane| (rows - 1).min(first + lane) as u32);
            let mut runs = Vec::with_capacity(SLICE / 2);
            for lane in 0..SLICE {
                found.clear();
                sets.for_each_link(first + lane, |_, other| found.push(other));
                found.sort_unstable();
                found.dedup();
                runs.resize(runs.len().max(found.len()), padding);
                runs.iter_mut().zip(&*found).for_each(|(run, &column)| run[lane] = column);
            }
            runs
        };
        let firsts = (0..rows).into_par_iter().step_by(SLICE);
        let slices: Vec<_> = firsts.map_init(Vec::new, slice).collect();
        let mut starts = vec![0];
        slices.iter().for_each(|runs| starts.push(starts[starts.len() - 1] + runs.len() as u32));
        let entries = starts[slices.len()] as usize * SLICE;
        let mut columns = Backend::cpu().zeros("matrix columns", entries)?;
        for_each_slice(&starts, columns.host_mut()?, |slice, out| {
            out.copy_from_slice(slices[slice].as_flattened());
        });
        Ok(Pattern { starts: Backend::cpu().array_from("matrix slices", &starts)?, columns, rows })
    }

    fn galerkin(
        &self,
        fine: &Rows<f32>,
        aggregates: &Aggregates,
        coarse: &mut Rows<f32>,
    ) -> Result<()> {
        let (sets, graph) = (Sets::new(&fine.pattern, aggregates)?, Graph::new(&coarse.pattern)?);
        let (weights, sums) = (fine.weights.host()?, fine.sums.host()?);
        for_each_slice(graph.starts, coarse.weights.host_mut()?, |slice, out| {
            let columns = &graph.columns[graph.starts[slice] as usize * SLICE..];
            out.fill(0.0);
            for lane in 0..SLICE {
                sets.for_each_link(slice * SLICE + lane, |link, other| {
                    let mut at = lane;
                    while columns[at] != other {
                        at += SLICE;
                    }
                    out[at] += weights[link];
                });
            }
        });
        set_rows(coarse.sums.host_mut()?, |set| sets.members(set).map(|row| sums[row]).sum());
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
