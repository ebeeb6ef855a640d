//! Samples the committed columns outside their domain, and forms the quotient that FRI tests.

use std::collections::BTreeMap;

use gpu_core::Result;
use num_traits::Zero;
use stwo::core::circle::CirclePoint;
use stwo::core::constraints::complex_conjugate_line_coeffs;
use stwo::core::pcs::TreeVec;
use stwo::core::pcs::quotients::{PointSample, build_samples_with_randomness_and_periodicity};

use crate::commit::Committed;
use crate::engine::{Extension, Machine, Sampling};
use crate::gpu::params::Divisor;
use crate::matrix::{Flag, Matrix, Words};
use crate::{M31, QM31};

/// One list per column of each tree.
pub(crate) type PerColumn<T> = TreeVec<Vec<Vec<T>>>;

/// All committed columns of a proof. Only the first `1 / blowup` of each is read here, since that
/// determines the polynomial.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Columns<'a> {
    pub(crate) trees: &'a [&'a Committed],
    pub(crate) log_blowup: u32,
    /// The log size of the domain that all columns are lifted to.
    pub(crate) height: u32,
}

impl<'a> Columns<'a> {
    fn prefixes(self) -> impl Iterator<Item = Words<'a>> {
        let columns = self.trees.iter().flat_map(|tree| tree.columns());
        columns.map(move |column| column.block(0, column.log_rows() - self.log_blowup))
    }

    /// Each lifted column's value at each of its points.
    pub(crate) fn sample(
        self,
        machine: &Machine,
        points: PerColumn<CirclePoint<QM31>>,
    ) -> Result<PerColumn<PointSample>> {
        let _stage = machine.backend.stage("samples");
        let mut samples = points.map_cols(|points| {
            points
                .into_iter()
                .map(|point| PointSample { point, value: QM31::zero() })
                .collect::<Vec<_>>()
        });
        let mut groups: BTreeMap<_, (Vec<Words<'_>>, Vec<&mut QM31>)> = BTreeMap::new();
        for (column, samples) in self.prefixes().zip(samples.iter_mut().flatten()) {
            for PointSample { point, value } in samples {
                let (columns, values) =
                    groups.entry((column.log_rows(), point.x, point.y)).or_default();
                columns.push(column);
                values.push(value);
            }
        }
        let (mut samplings, mut targets) = (Vec::new(), Vec::new());
        for ((log_rows, x, y), (columns, values)) in groups {
            let log_extended = log_rows + self.log_blowup;
            let point = CirclePoint { x, y }.repeated_double(self.height - log_extended);
            let xs = std::iter::successors(Some(point.x), |&x| Some(CirclePoint::double_x(x)));
            let coordinates = [point.y].into_iter().chain(xs).take(log_rows as usize).collect();
            samplings.push(Sampling { columns, node: 1 << log_extended, coordinates });
            let scale = M31(1 << log_rows).inverse();
            targets.extend(values.into_iter().map(|value| (value, scale)));
        }
        for ((value, scale), sum) in targets.into_iter().zip(machine.engine.sample(&samplings)?) {
            *value = sum * scale;
        }
        Ok(samples)
    }

    /// Σ over the samples of a power of `challenge` times (c·f − a·y − b) / line, on the whole domain.
    pub(crate) fn quotient(
        self,
        machine: &Machine,
        samples: &PerColumn<PointSample>,
        challenge: QM31,
    ) -> Result<Matrix> {
        let _stage = machine.backend.stage("quotient");
        let log_sizes = self.trees.iter().map(|tree| tree.columns().map(Words::log_rows)).collect();
        let weighted = build_samples_with_randomness_and_periodicity(
            samples,
            log_sizes,
            self.height,
            challenge,
        );
        let mut shares: BTreeMap<_, Share<'_>> = BTreeMap::new();
        for (column, samples) in self.prefixes().zip(weighted.iter().flatten()) {
            for (sample, weight) in samples {
                let (a, b, c) = complex_conjugate_line_coeffs(sample, *weight);
                let share = shares.entry((sample.point.x, sample.point.y)).or_default();
                share.slope += a;
                share.offset += b;
                share.terms.entry(column.log_rows()).or_default().push((column, c));
            }
        }

        let mut quotient = machine.pool.matrix("quotient", 4, self.height - self.log_blowup)?;
        for (index, ((x, y), share)) in shares.into_iter().enumerate() {
            // The line through the point and its conjugate.
            let line = [x.0 * y.1 - y.0 * x.1, -y.1, x.1].map(|value| [value.0.0, value.1.0]);
            let divisor = Divisor {
                slope: share.slope.into(),
                offset: share.offset.into(),
                line,
                node: 1 << self.height,
                accumulate: u32::from(index > 0),
            };
            machine.engine.divide(&share.numerator(machine)?, divisor, &mut quotient)?;
        }
        let mut extended = machine.pool.matrix("FRI layer", 4, self.height)?;
        let extension = Extension {
            sources: &quotient.columns().collect::<Vec<_>>(),
            node: 1 << self.height,
            first: 0,
        };
        machine.engine.extend(extension, &mut extended, &mut Flag::new(&machine.backend)?)?;
        Ok(extended)
    }
}

/// The samples at one point.
#[derive(Debug, Default)]
struct Share<'a> {
    slope: QM31,
    offset: QM31,
    /// Columns with their factors, by log size.
    terms: BTreeMap<u32, Vec<(Words<'a>, QM31)>>,
}

impl Share<'_> {
    /// Sums the terms, each on its own rows: the sum so far is lifted when larger columns follow.
    fn numerator(&self, machine: &Machine) -> Result<Matrix> {
        let mut sum: Option<Matrix> = None;
        for (&log_rows, terms) in &self.terms {
            let terms: Vec<_> =
                sum.iter().flat_map(Matrix::terms).chain(terms.iter().copied()).collect();
            sum = Some(machine.combine(&terms, log_rows)?);
        }
        Ok(sum.expect("a share has a term"))
    }
}
