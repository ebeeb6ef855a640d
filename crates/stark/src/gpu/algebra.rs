//! Row-wise arithmetic on columns: linear combinations, quotients, FRI folds, samples and openings.

use gpu_core::{Buffer, Grid, Image, Kernel, Result, Stream};

use super::params::{
    BLOCK, CombineParams, DivideParams, Divisor, FoldParams, GatherParams, LOG_SAMPLE_ROWS,
    RunsParams, SampleParams, Secure,
};
use super::{BATCH, Gpu, bind, views};
use crate::engine::Sampling;
use crate::matrix::{Matrix, Words};
use crate::{M31, QM31};

static IMAGE: Image = gpu_core::image!("algebra");
static COMBINE: Kernel<CombineParams> = Kernel::new(&IMAGE, "stark_combine");
static DIVIDE: Kernel<DivideParams> = Kernel::new(&IMAGE, "stark_divide");
static FOLD: Kernel<FoldParams> = Kernel::new(&IMAGE, "stark_fold");
static SAMPLE: Kernel<SampleParams> = Kernel::new(&IMAGE, "stark_sample");
static RUN_TOTALS: Kernel<RunsParams> = Kernel::new(&IMAGE, "stark_run_totals");
static RUN_SUMS: Kernel<RunsParams> = Kernel::new(&IMAGE, "stark_run_sums");
static GATHER: Kernel<GatherParams> = Kernel::new(&IMAGE, "stark_gather");

/// There are few runs, so small blocks spread them over more multiprocessors.
const RUN_BLOCK: u32 = 64;

/// `values`, then zeros.
fn padded<const N: usize>(values: impl Iterator<Item = QM31>) -> [Secure; N] {
    let mut array = [Secure { words: [0; 4] }; N];
    array.iter_mut().zip(values).for_each(|(slot, value)| *slot = value.into());
    array
}

pub(super) fn combine(
    stream: &Stream,
    terms: &[(Words<'_>, QM31)],
    out: &mut Matrix,
) -> Result<()> {
    if terms.is_empty() {
        return out.array.fill(0);
    }
    let log_rows = out.log_rows;
    let mut out = out.array.device_mut()?;
    for (batch, terms) in terms.chunks(BATCH).enumerate() {
        let columns = views(terms.iter().map(|term| term.0))?;
        // SAFETY: `out` is a QM31 column, and each term has every row that lifting leads to.
        unsafe {
            stream.launch(&COMBINE, Grid::covering(1 << (log_rows - 1), BLOCK), |b| CombineParams {
                factors: padded(terms.iter().map(|term| term.1)),
                terms: bind(b, &columns, log_rows),
                out: b.write(&mut out),
                log_rows,
                accumulate: u32::from(batch > 0),
            })
        }?;
    }
    Ok(())
}

pub(super) fn divide(
    gpu: &Gpu,
    numerator: &Matrix,
    divisor: Divisor,
    out: &mut Matrix,
) -> Result<()> {
    let (log_numerator, log_rows) = (numerator.log_rows, out.log_rows);
    let (numerator, forward, out) =
        (numerator.array.device()?, gpu.twiddles.forward.device()?, out.array.device_mut()?);
    // SAFETY: both matrices are QM31 columns, and the twiddles cover the prover's largest domain.
    unsafe {
        gpu.stream.launch(&DIVIDE, Grid::covering(1 << log_rows, BLOCK), |b| DivideParams {
            divisor,
            numerator: b.read(numerator),
            forward: b.read(forward),
            out: b.write(out),
            log_numerator,
            log_rows,
        })
    }
}

pub(super) fn fold(
    gpu: &Gpu,
    source: &Matrix,
    challenge: QM31,
    is_circle: bool,
    out: &mut Matrix,
) -> Result<()> {
    let log_rows = out.log_rows;
    let (source, inverse, out) =
        (source.array.device()?, gpu.twiddles.inverse.device()?, out.array.device_mut()?);
    // SAFETY: `source` has twice the rows of `out`, and the twiddles cover the prover's largest domain.
    unsafe {
        gpu.stream.launch(&FOLD, Grid::covering(1 << log_rows, BLOCK), |b| FoldParams {
            challenge: challenge.into(),
            source: b.read(source),
            inverse: b.read(inverse),
            out: b.write(out),
            log_rows,
            is_circle: is_circle.into(),
        })
    }
}

pub(super) fn sample(gpu: &Gpu, samplings: &[Sampling<'_>]) -> Result<Vec<QM31>> {
    let inverse = gpu.twiddles.inverse.device()?;
    let mut sums = gpu.stream.zeros::<[u64; 4]>(
        "samples",
        samplings.iter().map(|sampling| sampling.columns.len()).sum(),
    )?;
    let mut done = 0;
    for sampling in samplings {
        let log_rows = sampling.columns[0].log_rows();
        let grid = Grid::covering(1 << log_rows.saturating_sub(LOG_SAMPLE_ROWS), BLOCK);
        for columns in views(sampling.columns.iter().copied())?.chunks(BATCH) {
            let sums = sums.slice_mut(done..done + columns.len())?;
            done += columns.len();
            // SAFETY: the columns start at columns of matrices, which keeps them aligned; they have
            // equal lengths, and a sum each; the twiddles cover their domain.
            unsafe {
                gpu.stream.launch(&SAMPLE, grid, |b| SampleParams {
                    coordinates: padded(sampling.coordinates.iter().copied()),
                    sampled: bind(b, columns, log_rows),
                    inverse: b.read(inverse),
                    sums: b.write(sums).cast(),
                    node: sampling.node as u32,
                    log_rows,
                })
            }?;
        }
    }
    Ok(gpu
        .stream
        .to_vec(&sums)?
        .into_iter()
        .map(|sums| QM31::from_m31_array(sums.map(M31::reduce)))
        .collect())
}

/// Totals each run of the last QM31 column into `runs`. With `shift`, it instead subtracts that
/// from each value and leaves the running sums, which start from `runs`, in the column.
pub(super) fn walk_runs(
    stream: &Stream,
    matrix: &mut Matrix,
    runs: &mut Buffer<u32>,
    shift: Option<QM31>,
) -> Result<()> {
    let (log_rows, log_runs, first) =
        (matrix.log_rows, (runs.len() / 4).ilog2(), matrix.width() - 4);
    let mut matrix = matrix.array.device_mut()?;
    let columns = matrix.slice_mut(first << log_rows..)?;
    let kernel = if shift.is_some() { &RUN_SUMS } else { &RUN_TOTALS };
    // SAFETY: there are four columns, each with a word of `runs` and at least two rows per run.
    unsafe {
        stream.launch(kernel, Grid::covering(1 << log_runs, RUN_BLOCK).rows(4), |b| RunsParams {
            columns: b.write(columns),
            runs: b.write(runs),
            shift: shift.unwrap_or_default().into(),
            log_rows,
            log_runs,
        })
    }
}

pub(super) fn gather(stream: &Stream, requests: &[(&Matrix, Vec<u32>)]) -> Result<Vec<u32>> {
    assert!(
        requests.iter().all(|(matrix, rows)| rows.iter().all(|row| row >> matrix.log_rows == 0))
    );
    let all_rows: Vec<u32> = requests.iter().flat_map(|(_, rows)| rows).copied().collect();
    let all_rows = stream.buffer_from("openings", &all_rows)?;
    let mut words = stream.zeros(
        "openings",
        requests.iter().map(|(matrix, rows)| matrix.width() * rows.len()).sum(),
    )?;
    let (mut first_row, mut first_word) = (0, 0);
    for (matrix, rows) in requests {
        let (width, count, source) =
            (matrix.width(), matrix.width() * rows.len(), matrix.array.device()?);
        let (rows, out) = (
            all_rows.slice(first_row..first_row + rows.len())?,
            words.slice_mut(first_word..first_word + count)?,
        );
        (first_row, first_word) = (first_row + rows.len(), first_word + count);
        // SAFETY: the rows exist, as checked above, and `out` has room for them.
        unsafe {
            stream.launch(&GATHER, Grid::covering(count, BLOCK), |b| GatherParams {
                matrix: b.read(source),
                rows: b.read(rows),
                out: b.write(out),
                count: count as u64,
                width: width as u32,
                log_rows: matrix.log_rows,
            })
        }?;
    }
    stream.to_vec(&words)
}
