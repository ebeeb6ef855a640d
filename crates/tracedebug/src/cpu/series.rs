//! Residuals and signs: each entity's windows as a series of rows.

use rayon::prelude::*;

use super::{Part, fit, split};
use crate::gpu::params::{DRIFT_SHIFT, Residual, Sign, Window};
use crate::parameters::{ONE, Parameters};
use crate::stages::Tables;

pub(super) fn series(tables: &mut Tables, parts: &[Part], parameters: &Parameters) {
    let rows = || parts.iter().map(|part| part.rows);

    fit(&mut tables.residuals, rows().sum());
    fit(&mut tables.signs, rows().sum());
    let parts = (
        split(&mut tables.windows, rows()),
        split(&mut tables.residuals, rows()),
        split(&mut tables.signs, rows()),
    );
    parts.into_par_iter().for_each(|(windows, residuals, signs)| {
        let mut last: Option<(Window, Sign)> = None;
        for ((window, residual), sign) in windows.iter_mut().zip(residuals).zip(signs) {
            *residual = residual_of(window, parameters.baseline_us);
            let norm = residual.latency.abs() + residual.error;
            *sign = match last {
                Some((previous, before)) if continues(&previous, window, parameters.max_gap) => {
                    window.position = previous.position + 1;
                    Sign { norm, drift: next_drift(before.drift, norm), slew: norm - before.norm }
                }
                _ => Sign { norm, drift: next_drift(0, norm), slew: 0 },
            };
            last = Some((*window, *sign));
        }
    });
}

fn residual_of(window: &Window, baseline_us: u32) -> Residual {
    let mean_us = (window.latency_us / u64::from(window.count)).cast_signed();
    Residual {
        latency: (mean_us - i64::from(baseline_us)) * i64::from(ONE) / 1000,
        error: i64::from(window.errors) * i64::from(ONE) / i64::from(window.count),
    }
}

fn continues(previous: &Window, window: &Window, max_gap: u32) -> bool {
    previous.entity == window.entity && window.window - previous.window - 1 <= max_gap.into()
}

/// One step of the moving average, rounding half to even.
fn next_drift(drift: i64, norm: i64) -> i64 {
    let distance = norm - drift;
    let odd = (distance >> DRIFT_SHIFT) & 1;
    drift + ((distance + (1 << (DRIFT_SHIFT - 1)) - 1 + odd) >> DRIFT_SHIFT)
}
