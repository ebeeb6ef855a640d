//! The settings of an analysis, and the detectors that they select.

use serde::{Deserialize, Serialize};

use crate::gpu::params::{MAX_VARIANTS, MOTIF_COUNT, Variant};

/// One in Q16.
pub(crate) const ONE: i32 = 1 << 16;

/// The motifs' names, by their bit in a mask.
pub const MOTIF_NAMES: [&str; MOTIF_COUNT as usize] = [
    "spike",
    "sustained",
    "ramp",
    "shock",
    "plateau",
    "oscillation",
    "deadband_exit",
    "error_burst",
    "coupling",
    "entity_local",
    "route_local",
    "fan_out",
    "variance",
    "recovery",
    "clean",
    "transient",
];

/// Threshold scales in eighths. A profile uses the first few.
const SCALES: [u32; MAX_VARIANTS as usize] = [8, 4, 12, 6, 2, 10, 16, 24, 3, 5, 7, 9, 14];

/// The longest look-back of any variant, in rows: six, at three times the scale.
pub(crate) const LONGEST_LOOK_BACK: usize = 18;

/// A set of classic detectors: the sixteen motifs at one or more scales of their thresholds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Profile {
    /// One scale.
    #[default]
    D16,
    /// Four scales, from 0.5 to 1.5.
    D64,
    /// Eight scales, from 0.25 to 3.
    D128,
    /// Thirteen scales, less the last three detectors.
    D205,
}

impl Profile {
    /// The number of detectors.
    pub fn detectors(self) -> u32 {
        match self {
            Self::D16 => 16,
            Self::D64 => 64,
            Self::D128 => 128,
            Self::D205 => 205,
        }
    }

    /// The number of scales.
    pub fn scales(self) -> usize {
        self.detectors().div_ceil(MOTIF_COUNT) as usize
    }

    pub(crate) fn variants(self) -> Vec<Variant> {
        let scales = self.scales() as u32;
        (0..scales)
            .map(|index| {
                let kept =
                    (0..MOTIF_COUNT).filter(|motif| motif * scales + index < self.detectors());
                variant(SCALES[index as usize], kept.map(|motif| 1 << motif).sum())
            })
            .collect()
    }
}

fn variant(eighths: u32, enabled: u32) -> Variant {
    let scaled = |threshold: i32| threshold * eighths as i32 / 8;
    let rows = |rows: u32| ((rows * eighths + 4) / 8).max(1);
    Variant {
        spike: scaled(10 * ONE),
        sustained: scaled(5 * ONE),
        shock: scaled(20 * ONE),
        plateau_norm: scaled(5 * ONE),
        plateau_slew: scaled(ONE),
        deadband_low: scaled(2 * ONE),
        deadband_high: scaled(4 * ONE),
        error_burst: scaled(ONE / 4),
        coupling_latency: scaled(5 * ONE),
        coupling_error: scaled(ONE / 16),
        local_halves: scaled(8),
        fan_out: scaled(3 * ONE),
        variance: scaled(30 * ONE),
        recovery: scaled(5 * ONE),
        clean: scaled(ONE),
        transient: scaled(10 * ONE),
        ramp_rows: rows(4),
        plateau_rows: rows(3),
        oscillation_rows: rows(6),
        variance_rows: rows(5),
        sign_changes: 3,
        enabled,
    }
}

/// The settings of a classic analysis. The case file records and binds all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameters {
    /// The detectors.
    pub profile: Profile,
    /// The length of a window. Windows are aligned to time zero.
    pub window_ms: u32,
    /// The mean latency that counts as normal, for every entity.
    pub baseline_us: u32,
    /// After more empty windows than this, an entity starts afresh, with no drift or history.
    pub max_gap: u32,
    /// Stop at the candidates: list them in the case file, and name no episodes.
    pub evidence_only: bool,
}

impl Default for Parameters {
    fn default() -> Self {
        Self {
            profile: Profile::default(),
            window_ms: 1000,
            baseline_us: 1000,
            max_gap: 30,
            evidence_only: false,
        }
    }
}

impl Parameters {
    pub(crate) fn window_ns(&self) -> u64 {
        u64::from(self.window_ms) * 1_000_000
    }
}
