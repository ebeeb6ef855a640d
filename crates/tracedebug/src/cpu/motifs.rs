//! The sixteen motifs, on tiles of rows turned into columns so that every loop vectorises.

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::{TASK_ITEMS, fit};
use crate::gpu::params::{
    CLEAN, COUPLING, Consensus, DEADBAND_EXIT, ENTITY_LOCAL, ERROR_BURST, FAN_OUT, OSCILLATION,
    PLATEAU, RAMP, RECOVERY, ROUTE_LOCAL, Residual, SHOCK, SPIKE, SUSTAINED, Sign, TRANSIENT,
    VARIANCE, Variant, Window,
};
use crate::parameters::LONGEST_LOOK_BACK as HALO;
use crate::stages::Tables;

/// Rows in a tile, whose columns stay in the first-level cache.
const TILE: usize = 128;

type Lanes = [i64; TILE];

/// One field of a tile's rows, after that of the rows before it.
struct History([i64; HALO + TILE]);

impl History {
    /// For each row of the tile, the value `lag` rows earlier.
    #[inline(always)]
    fn back(&self, lag: u32) -> &Lanes {
        self.0[HALO - lag as usize..].first_chunk().expect("the halo precedes a whole tile")
    }
}

/// Lanes beyond the table's end, and history before a series' start, hold stale values that
/// reach no result.
struct Tile {
    norm: History,
    drift: History,
    slew: History,
    latency: Lanes,
    error: Lanes,
    /// Rows of the series up to and including this one.
    depth: Lanes,
}

pub(super) fn motifs(tables: &mut Tables, variants: &[Variant]) {
    let Tables { windows, residuals, signs, masks, consensus, .. } = tables;
    fit(masks, windows.len() * variants.len());
    fit(consensus, windows.len());
    let level = Level::new();
    let tiles = masks.par_chunks_mut(TILE * variants.len()).zip(consensus.par_chunks_mut(TILE));
    tiles.enumerate().with_min_len(TASK_ITEMS / TILE).for_each_init(
        Tile::new,
        |tile, (index, (masks, consensus))| {
            let rows = index * TILE..index * TILE + consensus.len();
            tile.load(&windows[rows.clone()], &residuals[rows.clone()], &signs[..rows.end]);
            dispatch!(level, _ => tile.evaluate(variants, masks, consensus));
        },
    );
}

#[inline(always)]
fn bit(fires: bool, motif: u32) -> i64 {
    i64::from(fires) * i64::from(motif)
}

impl Tile {
    fn new() -> Self {
        let history = || History([0; HALO + TILE]);
        let (latency, error, depth) = ([0; TILE], [0; TILE], [0; TILE]);
        Self { norm: history(), drift: history(), slew: history(), latency, error, depth }
    }

    /// `signs` ends with the tile's rows.
    fn load(&mut self, windows: &[Window], residuals: &[Residual], signs: &[Sign]) {
        for (at, sign) in (0..HALO + windows.len()).rev().zip(signs.iter().rev()) {
            (self.norm.0[at], self.drift.0[at], self.slew.0[at]) =
                (sign.norm, sign.drift, sign.slew);
        }
        for (lane, (window, residual)) in (0..TILE).zip(windows.iter().zip(residuals)) {
            (self.latency[lane], self.error[lane]) = (residual.latency, residual.error);
            self.depth[lane] = i64::from(window.position) + 1;
        }
    }

    #[inline(always)]
    fn evaluate(&self, variants: &[Variant], masks: &mut [u16], consensus: &mut [Consensus]) {
        consensus.fill(Consensus::zeroed());
        for (index, variant) in variants.iter().enumerate() {
            let rows = masks.chunks_exact_mut(variants.len()).zip(&mut *consensus);
            for ((masks, consensus), mask) in rows.zip(self.masks(variant)) {
                masks[index] = mask;
                consensus.motifs |= mask;
            }
        }
    }

    #[inline(always)]
    fn masks(&self, v: &Variant) -> [u16; TILE] {
        let (falls, breaks) = (self.drift_falls(v.ramp_rows), self.plateau_breaks(v));
        let (changes, range) =
            (self.sign_changes(v.oscillation_rows), self.norm_range(v.variance_rows));
        let mut masks = [0; TILE];
        for (i, out) in masks.iter_mut().enumerate() {
            let (norm, drift, slew) =
                (self.norm.back(0)[i], self.drift.back(0)[i], self.slew.back(0)[i].abs());
            let (last_norm, last_drift) = (self.norm.back(1)[i], self.drift.back(1)[i]);
            let (latency, error) = (self.latency[i], self.error[i]);
            let has = |rows: u32| self.depth[i] >= rows.into();
            let spike = norm > v.spike.into();
            let leaves_deadband =
                (last_norm < v.deadband_low.into()) & (norm > v.deadband_high.into());
            let coupled = (latency > v.coupling_latency.into()) & (error > v.coupling_error.into());
            let mask = bit(spike, SPIKE)
                | bit(drift > v.sustained.into(), SUSTAINED)
                | bit(has(v.ramp_rows) & (falls[i] == 0), RAMP)
                | bit(slew > v.shock.into(), SHOCK)
                | bit(has(v.plateau_rows) & (breaks[i] == 0), PLATEAU)
                | bit(has(v.oscillation_rows) & (changes[i] >= v.sign_changes.into()), OSCILLATION)
                | bit(has(2) & leaves_deadband, DEADBAND_EXIT)
                | bit(error > v.error_burst.into(), ERROR_BURST)
                | bit(coupled, COUPLING)
                | bit((drift > 0) & (2 * norm > i64::from(v.local_halves) * drift), ENTITY_LOCAL)
                | bit(spike & (error > 0), ROUTE_LOCAL)
                | bit((drift > v.fan_out.into()) & (error > 0), FAN_OUT)
                | bit(has(v.variance_rows) & (range[i] > v.variance.into()), VARIANCE)
                | bit(has(2) & (drift < last_drift) & (norm > v.recovery.into()), RECOVERY)
                | bit(
                    has(2) & (norm > v.transient.into()) & (last_norm <= v.clean.into()),
                    TRANSIENT,
                );
            let clean = (mask == 0) & (norm.max(drift).max(slew) <= v.clean.into());
            *out = (mask | bit(clean, CLEAN)) as u16 & v.enabled as u16;
        }
        masks
    }

    /// How often the drift fails to rise over the last rows.
    #[inline(always)]
    fn drift_falls(&self, rows: u32) -> Lanes {
        let mut falls = [0; TILE];
        for lag in 1..rows {
            let (earlier, later) = (self.drift.back(lag), self.drift.back(lag - 1));
            for i in 0..TILE {
                falls[i] += i64::from(earlier[i] >= later[i]);
            }
        }
        falls
    }

    /// How many of the last rows are too low or too steep for a plateau.
    #[inline(always)]
    fn plateau_breaks(&self, v: &Variant) -> Lanes {
        let mut breaks = [0; TILE];
        for lag in 0..v.plateau_rows {
            let (norm, slew) = (self.norm.back(lag), self.slew.back(lag));
            for i in 0..TILE {
                let (low, steep) =
                    (norm[i] < v.plateau_norm.into(), slew[i].abs() > v.plateau_slew.into());
                breaks[i] += i64::from(low | steep);
            }
        }
        breaks
    }

    #[inline(always)]
    fn sign_changes(&self, rows: u32) -> Lanes {
        let (mut changes, mut last) = ([0; TILE], [0; TILE]);
        for lag in 0..rows {
            let slew = self.slew.back(lag);
            for i in 0..TILE {
                changes[i] +=
                    i64::from((slew[i] > 0) & (last[i] < 0) | (slew[i] < 0) & (last[i] > 0));
                last[i] = if slew[i] == 0 { last[i] } else { slew[i] };
            }
        }
        changes
    }

    #[inline(always)]
    fn norm_range(&self, rows: u32) -> Lanes {
        let (mut low, mut high) = (*self.norm.back(0), *self.norm.back(0));
        for lag in 1..rows {
            let norm = self.norm.back(lag);
            for i in 0..TILE {
                (low[i], high[i]) = (low[i].min(norm[i]), high[i].max(norm[i]));
            }
        }
        for i in 0..TILE {
            high[i] -= low[i];
        }
        high
    }
}
