//! The bank of rules that turns candidates into named episodes.

use serde::Serialize;

use crate::digest::Digest;
use crate::gpu::params::{
    Candidate, ERROR_BURST, FAN_OUT, OSCILLATION, RAMP, ROUTE_LOCAL, SHOCK, SPIKE, SUSTAINED,
    TRANSIENT,
};
use crate::parameters::ONE;

/// What the bank takes an episode to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum EpisodeKind {
    /// A short, abrupt change.
    SlewShockRecovery,
    /// Latency that keeps growing.
    LatencyRamp,
    /// A high share of errors.
    ErrorBurst,
    /// Latency that stays high.
    SustainedDegradation,
    /// Latency that swings back and forth.
    OscillationInstability,
    /// A spike together with errors.
    LocalizedRouteFault,
    /// Drift together with errors.
    FanoutCascadeCandidate,
    /// A spike of one or two windows out of a quiet state.
    ConfuserTransient,
}

impl EpisodeKind {
    /// The name used in case files.
    pub fn name(self) -> &'static str {
        match self {
            Self::SlewShockRecovery => "slew_shock_recovery",
            Self::LatencyRamp => "latency_ramp",
            Self::ErrorBurst => "error_burst",
            Self::SustainedDegradation => "sustained_degradation",
            Self::OscillationInstability => "oscillation_instability",
            Self::LocalizedRouteFault => "localized_route_fault",
            Self::FanoutCascadeCandidate => "fanout_cascade_candidate",
            Self::ConfuserTransient => "confuser_transient",
        }
    }
}

impl From<EpisodeKind> for &'static str {
    fn from(kind: EpisodeKind) -> Self {
        kind.name()
    }
}

/// A candidate that the bank has admitted. Nothing else can make one:
///
/// ```compile_fail,E0451
/// fn forge(evidence: tracedebug::Candidate) -> tracedebug::Episode {
///     tracedebug::Episode { kind: tracedebug::EpisodeKind::ErrorBurst, evidence }
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Episode {
    kind: EpisodeKind,
    evidence: Candidate,
}

impl Episode {
    /// The first rule of the bank that matched.
    pub fn kind(&self) -> EpisodeKind {
        self.kind
    }

    /// The entity, the windows and what was measured in them.
    pub fn evidence(&self) -> &Candidate {
        &self.evidence
    }
}

/// What a candidate needs to be admitted. Levels are the least peaks, in Q16.
#[derive(Serialize)]
struct Rule {
    kind: EpisodeKind,
    motifs: u32,
    min_rows: u32,
    max_rows: u32,
    norm: i32,
    /// Needed as well when the transient motif fired.
    transient_norm: i32,
    drift: i32,
    slew: i32,
    temporal: i32,
    consensus: i32,
    /// The entity must stand out from the others.
    local: bool,
}

const fn rule(kind: EpisodeKind, motifs: u32, min_rows: u32) -> Rule {
    Rule {
        kind,
        motifs,
        min_rows,
        max_rows: u32::MAX,
        norm: 0,
        transient_norm: 0,
        drift: 0,
        slew: 0,
        temporal: 0,
        consensus: ONE / 16,
        local: true,
    }
}

const RULES: [Rule; 8] = [
    Rule { max_rows: 8, slew: 20 * ONE, ..rule(EpisodeKind::SlewShockRecovery, SHOCK, 1) },
    Rule {
        norm: 10 * ONE,
        transient_norm: 15 * ONE,
        drift: 5 * ONE,
        temporal: ONE / 8,
        consensus: ONE / 8,
        ..rule(EpisodeKind::LatencyRamp, SPIKE | SUSTAINED | RAMP, 3)
    },
    Rule { transient_norm: ONE / 8, ..rule(EpisodeKind::ErrorBurst, ERROR_BURST, 2) },
    Rule {
        norm: 5 * ONE,
        transient_norm: 10 * ONE,
        drift: 5 * ONE,
        temporal: ONE / 8,
        ..rule(EpisodeKind::SustainedDegradation, SUSTAINED, 5)
    },
    Rule { temporal: ONE / 16, ..rule(EpisodeKind::OscillationInstability, OSCILLATION, 3) },
    Rule { norm: 5 * ONE, ..rule(EpisodeKind::LocalizedRouteFault, ROUTE_LOCAL, 2) },
    Rule { drift: 3 * ONE, ..rule(EpisodeKind::FanoutCascadeCandidate, FAN_OUT, 2) },
    Rule {
        max_rows: 2,
        norm: 5 * ONE,
        local: false,
        ..rule(EpisodeKind::ConfuserTransient, TRANSIENT, 1)
    },
];

impl Rule {
    fn admits(&self, run: &Candidate, stands_out: bool) -> bool {
        run.motifs & self.motifs == self.motifs
            && (self.min_rows..=self.max_rows).contains(&run.rows)
            && run.peak_norm >= self.norm.into()
            && (run.motifs & TRANSIENT == 0 || run.peak_norm >= self.transient_norm.into())
            && run.peak_drift >= self.drift.into()
            && run.peak_slew >= self.slew.into()
            && run.peak_temporal >= self.temporal.cast_unsigned()
            && run.peak_consensus >= self.consensus.cast_unsigned()
            && (stands_out || !self.local)
    }
}

/// Names the candidates that match a rule. A lone entity has none to be compared with.
pub(crate) fn admit(candidates: &[Candidate], entities: u32) -> Vec<Episode> {
    let name = |&evidence: &Candidate| {
        let stands_out = entities == 1 || evidence.entity_mean > evidence.grid_mean;
        let rule = RULES.iter().find(|rule| rule.admits(&evidence, stands_out))?;
        Some(Episode { kind: rule.kind, evidence })
    };
    candidates.iter().filter_map(name).collect()
}

/// The digest of every rule's name, order and thresholds.
pub(crate) fn digest() -> Digest {
    Digest::of_json(&RULES)
}
