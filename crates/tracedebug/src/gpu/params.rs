//! Kernel parameters and constants. `cargo xtask bindings` generates this from `params.h`.

#![allow(dead_code, missing_docs, non_camel_case_types, unreachable_pub, clippy::all)]

#[doc = " Threads in a block, for every kernel but the hash."]
pub const BLOCK: u32 = 256;
#[doc = " Threads in a block of the hash kernel."]
pub const HASH_BLOCK: u32 = 128;
#[doc = " Bytes in one piece of a hash tree."]
pub const PIECE_BYTES: u32 = 1024;
#[doc = " Tables that are hashed where they lie: events, five stage tables and candidates."]
pub const HASHED_TABLES: u32 = 7;
#[doc = " Threshold scales in the widest profile."]
pub const MAX_VARIANTS: u32 = 13;
#[doc = " Drift closes 2^-DRIFT_SHIFT of its distance to the norm in each window."]
pub const DRIFT_SHIFT: u32 = 3;
#[doc = " Motifs in a mask."]
pub const MOTIF_COUNT: u32 = 16;
#[doc = " Windows over which recent votes are summed."]
pub const RECENT_WINDOWS: u32 = 5;
#[doc = " A window in which this many motifs fire belongs to a candidate."]
pub const CANDIDATE_VOTES: u32 = 2;
#[doc = " A window with at least this norm (Q16) belongs to a candidate."]
pub const CANDIDATE_NORM: i64 = 196608;
#[doc = " The longest latency accepted: 365 days."]
pub const MAX_LATENCY_NS: u64 = 31536000000000000;
pub const SPIKE: u32 = 1;
pub const SUSTAINED: u32 = 2;
pub const RAMP: u32 = 4;
pub const SHOCK: u32 = 8;
pub const PLATEAU: u32 = 16;
pub const OSCILLATION: u32 = 32;
pub const DEADBAND_EXIT: u32 = 64;
pub const ERROR_BURST: u32 = 128;
pub const COUPLING: u32 = 256;
pub const ENTITY_LOCAL: u32 = 512;
pub const ROUTE_LOCAL: u32 = 1024;
pub const FAN_OUT: u32 = 2048;
pub const VARIANCE: u32 = 4096;
pub const RECOVERY: u32 = 8192;
pub const CLEAN: u32 = 16384;
pub const TRANSIENT: u32 = 32768;
#[doc = " One timed operation. Events that agree in every field count as one."]
#[repr(C)]
#[repr(align(16))]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Event {
    #[doc = " Start, in nanoseconds from any origin, usually the Unix epoch."]
    pub start_ns: u64,
    #[doc = " The time charged to the entity, in nanoseconds."]
    pub latency_ns: u64,
    #[doc = " The span's id."]
    pub span: u64,
    #[doc = " The parent span's id, or 0."]
    pub parent: u64,
    #[doc = " The service or other unit that is watched."]
    pub entity: u32,
    #[doc = " The trace's number."]
    pub trace: u32,
    #[doc = " The operation's number."]
    pub route: u32,
    #[doc = " 0 for success; anything else is an error."]
    pub status: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Event"][::std::mem::size_of::<Event>() - 48usize];
    ["Alignment of Event"][::std::mem::align_of::<Event>() - 16usize];
    ["Offset of field: Event::start_ns"][::std::mem::offset_of!(Event, start_ns) - 0usize];
    ["Offset of field: Event::latency_ns"][::std::mem::offset_of!(Event, latency_ns) - 8usize];
    ["Offset of field: Event::span"][::std::mem::offset_of!(Event, span) - 16usize];
    ["Offset of field: Event::parent"][::std::mem::offset_of!(Event, parent) - 24usize];
    ["Offset of field: Event::entity"][::std::mem::offset_of!(Event, entity) - 32usize];
    ["Offset of field: Event::trace"][::std::mem::offset_of!(Event, trace) - 36usize];
    ["Offset of field: Event::route"][::std::mem::offset_of!(Event, route) - 40usize];
    ["Offset of field: Event::status"][::std::mem::offset_of!(Event, status) - 44usize];
};
#[doc = " The events of one entity in one window. Empty windows have no row."]
#[repr(C)]
#[repr(align(16))]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Window {
    #[doc = " Start time divided by the window length."]
    pub window: u64,
    #[doc = " Sum of latencies, each cut to whole microseconds."]
    pub latency_us: u64,
    #[doc = " The entity."]
    pub entity: u32,
    #[doc = " Number of events."]
    pub count: u32,
    #[doc = " Number of errors."]
    pub errors: u32,
    #[doc = " Rows of the same series before this one."]
    pub position: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Window"][::std::mem::size_of::<Window>() - 32usize];
    ["Alignment of Window"][::std::mem::align_of::<Window>() - 16usize];
    ["Offset of field: Window::window"][::std::mem::offset_of!(Window, window) - 0usize];
    ["Offset of field: Window::latency_us"][::std::mem::offset_of!(Window, latency_us) - 8usize];
    ["Offset of field: Window::entity"][::std::mem::offset_of!(Window, entity) - 16usize];
    ["Offset of field: Window::count"][::std::mem::offset_of!(Window, count) - 20usize];
    ["Offset of field: Window::errors"][::std::mem::offset_of!(Window, errors) - 24usize];
    ["Offset of field: Window::position"][::std::mem::offset_of!(Window, position) - 28usize];
};
#[doc = " A window's distance from the baseline."]
#[repr(C)]
#[repr(align(16))]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Residual {
    #[doc = " Mean latency less the baseline, in milliseconds (Q16)."]
    pub latency: i64,
    #[doc = " Share of events that are errors (Q16)."]
    pub error: i64,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Residual"][::std::mem::size_of::<Residual>() - 16usize];
    ["Alignment of Residual"][::std::mem::align_of::<Residual>() - 16usize];
    ["Offset of field: Residual::latency"][::std::mem::offset_of!(Residual, latency) - 0usize];
    ["Offset of field: Residual::error"][::std::mem::offset_of!(Residual, error) - 8usize];
};
#[doc = " The size and movement of a window's residual."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Sign {
    #[doc = " Sum of the residual's magnitudes (Q16)."]
    pub norm: i64,
    #[doc = " Exponential moving average of the norm (Q16)."]
    pub drift: i64,
    #[doc = " Change of the norm since the previous row of the series (Q16)."]
    pub slew: i64,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Sign"][::std::mem::size_of::<Sign>() - 24usize];
    ["Alignment of Sign"][::std::mem::align_of::<Sign>() - 8usize];
    ["Offset of field: Sign::norm"][::std::mem::offset_of!(Sign, norm) - 0usize];
    ["Offset of field: Sign::drift"][::std::mem::offset_of!(Sign, drift) - 8usize];
    ["Offset of field: Sign::slew"][::std::mem::offset_of!(Sign, slew) - 16usize];
};
#[doc = " What the detectors agree on in a window."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Consensus {
    #[doc = " Bit `m` is set if any variant of motif `m` fired."]
    pub motifs: u16,
    #[doc = " Motifs fired, summed over the last five rows of the series."]
    pub recent_votes: u16,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Consensus"][::std::mem::size_of::<Consensus>() - 4usize];
    ["Alignment of Consensus"][::std::mem::align_of::<Consensus>() - 2usize];
    ["Offset of field: Consensus::motifs"][::std::mem::offset_of!(Consensus, motifs) - 0usize];
    ["Offset of field: Consensus::recent_votes"]
        [::std::mem::offset_of!(Consensus, recent_votes) - 2usize];
};
#[doc = " A maximal run of suspicious windows of one entity."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Candidate {
    #[doc = " The first window."]
    pub start_window: u64,
    #[doc = " One past the last window."]
    pub end_window: u64,
    #[doc = " Largest norm (Q16)."]
    pub peak_norm: i64,
    #[doc = " Largest drift (Q16)."]
    pub peak_drift: i64,
    #[doc = " Largest magnitude of slew (Q16)."]
    pub peak_slew: i64,
    #[doc = " The entity."]
    pub entity: u32,
    #[doc = " Where the run begins in the stage tables."]
    pub first_row: u32,
    #[doc = " Windows with events in the run."]
    pub rows: u32,
    #[doc = " Union of the motifs fired."]
    pub motifs: u32,
    #[doc = " Largest share of motifs fired over five rows (Q16)."]
    pub peak_temporal: u32,
    #[doc = " Largest share of motifs fired in one row (Q16)."]
    pub peak_consensus: u32,
    #[doc = " Mean share of motifs fired in the run (Q16)."]
    pub entity_mean: u32,
    #[doc = " The same mean over all entities, in the run's windows (Q16)."]
    pub grid_mean: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Candidate"][::std::mem::size_of::<Candidate>() - 72usize];
    ["Alignment of Candidate"][::std::mem::align_of::<Candidate>() - 8usize];
    ["Offset of field: Candidate::start_window"]
        [::std::mem::offset_of!(Candidate, start_window) - 0usize];
    ["Offset of field: Candidate::end_window"]
        [::std::mem::offset_of!(Candidate, end_window) - 8usize];
    ["Offset of field: Candidate::peak_norm"]
        [::std::mem::offset_of!(Candidate, peak_norm) - 16usize];
    ["Offset of field: Candidate::peak_drift"]
        [::std::mem::offset_of!(Candidate, peak_drift) - 24usize];
    ["Offset of field: Candidate::peak_slew"]
        [::std::mem::offset_of!(Candidate, peak_slew) - 32usize];
    ["Offset of field: Candidate::entity"][::std::mem::offset_of!(Candidate, entity) - 40usize];
    ["Offset of field: Candidate::first_row"]
        [::std::mem::offset_of!(Candidate, first_row) - 44usize];
    ["Offset of field: Candidate::rows"][::std::mem::offset_of!(Candidate, rows) - 48usize];
    ["Offset of field: Candidate::motifs"][::std::mem::offset_of!(Candidate, motifs) - 52usize];
    ["Offset of field: Candidate::peak_temporal"]
        [::std::mem::offset_of!(Candidate, peak_temporal) - 56usize];
    ["Offset of field: Candidate::peak_consensus"]
        [::std::mem::offset_of!(Candidate, peak_consensus) - 60usize];
    ["Offset of field: Candidate::entity_mean"]
        [::std::mem::offset_of!(Candidate, entity_mean) - 64usize];
    ["Offset of field: Candidate::grid_mean"]
        [::std::mem::offset_of!(Candidate, grid_mean) - 68usize];
};
#[doc = " The sixteen motifs' thresholds (Q16) and look-backs (rows) at one scale."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Variant {
    pub spike: i32,
    pub sustained: i32,
    pub shock: i32,
    pub plateau_norm: i32,
    pub plateau_slew: i32,
    pub deadband_low: i32,
    pub deadband_high: i32,
    pub error_burst: i32,
    pub coupling_latency: i32,
    pub coupling_error: i32,
    #[doc = " The entity-local factor, in halves."]
    pub local_halves: i32,
    pub fan_out: i32,
    pub variance: i32,
    pub recovery: i32,
    pub clean: i32,
    pub transient: i32,
    pub ramp_rows: u32,
    pub plateau_rows: u32,
    pub oscillation_rows: u32,
    pub variance_rows: u32,
    pub sign_changes: u32,
    #[doc = " The motifs that the profile keeps at this scale."]
    pub enabled: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Variant"][::std::mem::size_of::<Variant>() - 88usize];
    ["Alignment of Variant"][::std::mem::align_of::<Variant>() - 4usize];
    ["Offset of field: Variant::spike"][::std::mem::offset_of!(Variant, spike) - 0usize];
    ["Offset of field: Variant::sustained"][::std::mem::offset_of!(Variant, sustained) - 4usize];
    ["Offset of field: Variant::shock"][::std::mem::offset_of!(Variant, shock) - 8usize];
    ["Offset of field: Variant::plateau_norm"]
        [::std::mem::offset_of!(Variant, plateau_norm) - 12usize];
    ["Offset of field: Variant::plateau_slew"]
        [::std::mem::offset_of!(Variant, plateau_slew) - 16usize];
    ["Offset of field: Variant::deadband_low"]
        [::std::mem::offset_of!(Variant, deadband_low) - 20usize];
    ["Offset of field: Variant::deadband_high"]
        [::std::mem::offset_of!(Variant, deadband_high) - 24usize];
    ["Offset of field: Variant::error_burst"]
        [::std::mem::offset_of!(Variant, error_burst) - 28usize];
    ["Offset of field: Variant::coupling_latency"]
        [::std::mem::offset_of!(Variant, coupling_latency) - 32usize];
    ["Offset of field: Variant::coupling_error"]
        [::std::mem::offset_of!(Variant, coupling_error) - 36usize];
    ["Offset of field: Variant::local_halves"]
        [::std::mem::offset_of!(Variant, local_halves) - 40usize];
    ["Offset of field: Variant::fan_out"][::std::mem::offset_of!(Variant, fan_out) - 44usize];
    ["Offset of field: Variant::variance"][::std::mem::offset_of!(Variant, variance) - 48usize];
    ["Offset of field: Variant::recovery"][::std::mem::offset_of!(Variant, recovery) - 52usize];
    ["Offset of field: Variant::clean"][::std::mem::offset_of!(Variant, clean) - 56usize];
    ["Offset of field: Variant::transient"][::std::mem::offset_of!(Variant, transient) - 60usize];
    ["Offset of field: Variant::ramp_rows"][::std::mem::offset_of!(Variant, ramp_rows) - 64usize];
    ["Offset of field: Variant::plateau_rows"]
        [::std::mem::offset_of!(Variant, plateau_rows) - 68usize];
    ["Offset of field: Variant::oscillation_rows"]
        [::std::mem::offset_of!(Variant, oscillation_rows) - 72usize];
    ["Offset of field: Variant::variance_rows"]
        [::std::mem::offset_of!(Variant, variance_rows) - 76usize];
    ["Offset of field: Variant::sign_changes"]
        [::std::mem::offset_of!(Variant, sign_changes) - 80usize];
    ["Offset of field: Variant::enabled"][::std::mem::offset_of!(Variant, enabled) - 84usize];
};
#[doc = " Maxima over the events, from which sort keys are scaled."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Extent {
    #[doc = " The complement of the earliest start, so that zero is every field's identity."]
    pub not_earliest_ns: u64,
    pub latest_ns: u64,
    pub last_entity: u64,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Extent"][::std::mem::size_of::<Extent>() - 24usize];
    ["Alignment of Extent"][::std::mem::align_of::<Extent>() - 8usize];
    ["Offset of field: Extent::not_earliest_ns"]
        [::std::mem::offset_of!(Extent, not_earliest_ns) - 0usize];
    ["Offset of field: Extent::latest_ns"][::std::mem::offset_of!(Extent, latest_ns) - 8usize];
    ["Offset of field: Extent::last_entity"][::std::mem::offset_of!(Extent, last_entity) - 16usize];
};
#[doc = " Counts over events in canonical order."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Tally {
    pub longest_ns: u64,
    #[doc = " Sum of latencies, each cut to units of 2^32 ns."]
    pub coarse_latency: u64,
    pub entities: u32,
    pub duplicates: u32,
    #[doc = " Nonzero if too many events shared a sort key, so that the order is not canonical yet."]
    pub crowded: u64,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Tally"][::std::mem::size_of::<Tally>() - 32usize];
    ["Alignment of Tally"][::std::mem::align_of::<Tally>() - 8usize];
    ["Offset of field: Tally::longest_ns"][::std::mem::offset_of!(Tally, longest_ns) - 0usize];
    ["Offset of field: Tally::coarse_latency"]
        [::std::mem::offset_of!(Tally, coarse_latency) - 8usize];
    ["Offset of field: Tally::entities"][::std::mem::offset_of!(Tally, entities) - 16usize];
    ["Offset of field: Tally::duplicates"][::std::mem::offset_of!(Tally, duplicates) - 20usize];
    ["Offset of field: Tally::crowded"][::std::mem::offset_of!(Tally, crowded) - 24usize];
};
#[doc = " Motifs fired in one window, over all entities: a slot of an open-addressed table."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Column {
    #[doc = " The window plus one, or 0 in a free slot."]
    pub key: u64,
    pub votes: u64,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Column"][::std::mem::size_of::<Column>() - 16usize];
    ["Alignment of Column"][::std::mem::align_of::<Column>() - 8usize];
    ["Offset of field: Column::key"][::std::mem::offset_of!(Column, key) - 0usize];
    ["Offset of field: Column::votes"][::std::mem::offset_of!(Column, votes) - 8usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ExtentParams {
    pub events: *const Event,
    pub extent: *mut Extent,
    pub count: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of ExtentParams"][::std::mem::size_of::<ExtentParams>() - 24usize];
    ["Alignment of ExtentParams"][::std::mem::align_of::<ExtentParams>() - 8usize];
    ["Offset of field: ExtentParams::events"]
        [::std::mem::offset_of!(ExtentParams, events) - 0usize];
    ["Offset of field: ExtentParams::extent"]
        [::std::mem::offset_of!(ExtentParams, extent) - 8usize];
    ["Offset of field: ExtentParams::count"][::std::mem::offset_of!(ExtentParams, count) - 16usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct PrefixParams {
    pub events: *const Event,
    pub extent: *const Extent,
    pub keys: *mut u64,
    pub order: *mut u32,
    pub count: u32,
    pub key_bits: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of PrefixParams"][::std::mem::size_of::<PrefixParams>() - 40usize];
    ["Alignment of PrefixParams"][::std::mem::align_of::<PrefixParams>() - 8usize];
    ["Offset of field: PrefixParams::events"]
        [::std::mem::offset_of!(PrefixParams, events) - 0usize];
    ["Offset of field: PrefixParams::extent"]
        [::std::mem::offset_of!(PrefixParams, extent) - 8usize];
    ["Offset of field: PrefixParams::keys"][::std::mem::offset_of!(PrefixParams, keys) - 16usize];
    ["Offset of field: PrefixParams::order"][::std::mem::offset_of!(PrefixParams, order) - 24usize];
    ["Offset of field: PrefixParams::count"][::std::mem::offset_of!(PrefixParams, count) - 32usize];
    ["Offset of field: PrefixParams::key_bits"]
        [::std::mem::offset_of!(PrefixParams, key_bits) - 36usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct FieldParams {
    pub events: *const Event,
    pub order: *const u32,
    pub keys: *mut u64,
    pub count: u32,
    pub field: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of FieldParams"][::std::mem::size_of::<FieldParams>() - 32usize];
    ["Alignment of FieldParams"][::std::mem::align_of::<FieldParams>() - 8usize];
    ["Offset of field: FieldParams::events"][::std::mem::offset_of!(FieldParams, events) - 0usize];
    ["Offset of field: FieldParams::order"][::std::mem::offset_of!(FieldParams, order) - 8usize];
    ["Offset of field: FieldParams::keys"][::std::mem::offset_of!(FieldParams, keys) - 16usize];
    ["Offset of field: FieldParams::count"][::std::mem::offset_of!(FieldParams, count) - 24usize];
    ["Offset of field: FieldParams::field"][::std::mem::offset_of!(FieldParams, field) - 28usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct PlaceParams {
    pub events: *const Event,
    pub keys: *const u64,
    pub order: *const u32,
    pub sorted: *mut Event,
    pub tally: *mut Tally,
    pub count: u32,
    #[doc = " The most events with one key that are ranked by comparison; 0 if `order` is final."]
    pub max_ties: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of PlaceParams"][::std::mem::size_of::<PlaceParams>() - 48usize];
    ["Alignment of PlaceParams"][::std::mem::align_of::<PlaceParams>() - 8usize];
    ["Offset of field: PlaceParams::events"][::std::mem::offset_of!(PlaceParams, events) - 0usize];
    ["Offset of field: PlaceParams::keys"][::std::mem::offset_of!(PlaceParams, keys) - 8usize];
    ["Offset of field: PlaceParams::order"][::std::mem::offset_of!(PlaceParams, order) - 16usize];
    ["Offset of field: PlaceParams::sorted"][::std::mem::offset_of!(PlaceParams, sorted) - 24usize];
    ["Offset of field: PlaceParams::tally"][::std::mem::offset_of!(PlaceParams, tally) - 32usize];
    ["Offset of field: PlaceParams::count"][::std::mem::offset_of!(PlaceParams, count) - 40usize];
    ["Offset of field: PlaceParams::max_ties"]
        [::std::mem::offset_of!(PlaceParams, max_ties) - 44usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct MarkParams {
    pub sorted: *const Event,
    pub distinct: *mut u32,
    pub tally: *mut Tally,
    pub count: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of MarkParams"][::std::mem::size_of::<MarkParams>() - 32usize];
    ["Alignment of MarkParams"][::std::mem::align_of::<MarkParams>() - 8usize];
    ["Offset of field: MarkParams::sorted"][::std::mem::offset_of!(MarkParams, sorted) - 0usize];
    ["Offset of field: MarkParams::distinct"]
        [::std::mem::offset_of!(MarkParams, distinct) - 8usize];
    ["Offset of field: MarkParams::tally"][::std::mem::offset_of!(MarkParams, tally) - 16usize];
    ["Offset of field: MarkParams::count"][::std::mem::offset_of!(MarkParams, count) - 24usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CompactParams {
    pub sorted: *const Event,
    pub distinct: *const u32,
    pub slots: *const u32,
    pub compacted: *mut Event,
    pub count: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of CompactParams"][::std::mem::size_of::<CompactParams>() - 40usize];
    ["Alignment of CompactParams"][::std::mem::align_of::<CompactParams>() - 8usize];
    ["Offset of field: CompactParams::sorted"]
        [::std::mem::offset_of!(CompactParams, sorted) - 0usize];
    ["Offset of field: CompactParams::distinct"]
        [::std::mem::offset_of!(CompactParams, distinct) - 8usize];
    ["Offset of field: CompactParams::slots"]
        [::std::mem::offset_of!(CompactParams, slots) - 16usize];
    ["Offset of field: CompactParams::compacted"]
        [::std::mem::offset_of!(CompactParams, compacted) - 24usize];
    ["Offset of field: CompactParams::count"]
        [::std::mem::offset_of!(CompactParams, count) - 32usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct WindowsParams {
    #[doc = " Events or observations, sorted by entity and start."]
    pub records: *const ::std::os::raw::c_void,
    #[doc = " Which records open a row, and then the sums of that. There is one more than `count`."]
    pub rows_before: *mut u32,
    #[doc = " Rows of the records' own kind."]
    pub rows: *mut ::std::os::raw::c_void,
    pub window_ns: u64,
    pub count: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of WindowsParams"][::std::mem::size_of::<WindowsParams>() - 40usize];
    ["Alignment of WindowsParams"][::std::mem::align_of::<WindowsParams>() - 8usize];
    ["Offset of field: WindowsParams::records"]
        [::std::mem::offset_of!(WindowsParams, records) - 0usize];
    ["Offset of field: WindowsParams::rows_before"]
        [::std::mem::offset_of!(WindowsParams, rows_before) - 8usize];
    ["Offset of field: WindowsParams::rows"][::std::mem::offset_of!(WindowsParams, rows) - 16usize];
    ["Offset of field: WindowsParams::window_ns"]
        [::std::mem::offset_of!(WindowsParams, window_ns) - 24usize];
    ["Offset of field: WindowsParams::count"]
        [::std::mem::offset_of!(WindowsParams, count) - 32usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct SignsParams {
    pub windows: *mut Window,
    pub residuals: *mut Residual,
    pub signs: *mut Sign,
    pub rows: u32,
    pub baseline_us: u32,
    pub max_gap: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of SignsParams"][::std::mem::size_of::<SignsParams>() - 40usize];
    ["Alignment of SignsParams"][::std::mem::align_of::<SignsParams>() - 8usize];
    ["Offset of field: SignsParams::windows"]
        [::std::mem::offset_of!(SignsParams, windows) - 0usize];
    ["Offset of field: SignsParams::residuals"]
        [::std::mem::offset_of!(SignsParams, residuals) - 8usize];
    ["Offset of field: SignsParams::signs"][::std::mem::offset_of!(SignsParams, signs) - 16usize];
    ["Offset of field: SignsParams::rows"][::std::mem::offset_of!(SignsParams, rows) - 24usize];
    ["Offset of field: SignsParams::baseline_us"]
        [::std::mem::offset_of!(SignsParams, baseline_us) - 28usize];
    ["Offset of field: SignsParams::max_gap"]
        [::std::mem::offset_of!(SignsParams, max_gap) - 32usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct MotifsParams {
    pub windows: *const Window,
    pub residuals: *const Residual,
    pub signs: *const Sign,
    pub masks: *mut u16,
    pub consensus: *mut Consensus,
    pub rows: u32,
    pub variant_count: u32,
    pub variants: [Variant; 13usize],
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of MotifsParams"][::std::mem::size_of::<MotifsParams>() - 1192usize];
    ["Alignment of MotifsParams"][::std::mem::align_of::<MotifsParams>() - 8usize];
    ["Offset of field: MotifsParams::windows"]
        [::std::mem::offset_of!(MotifsParams, windows) - 0usize];
    ["Offset of field: MotifsParams::residuals"]
        [::std::mem::offset_of!(MotifsParams, residuals) - 8usize];
    ["Offset of field: MotifsParams::signs"][::std::mem::offset_of!(MotifsParams, signs) - 16usize];
    ["Offset of field: MotifsParams::masks"][::std::mem::offset_of!(MotifsParams, masks) - 24usize];
    ["Offset of field: MotifsParams::consensus"]
        [::std::mem::offset_of!(MotifsParams, consensus) - 32usize];
    ["Offset of field: MotifsParams::rows"][::std::mem::offset_of!(MotifsParams, rows) - 40usize];
    ["Offset of field: MotifsParams::variant_count"]
        [::std::mem::offset_of!(MotifsParams, variant_count) - 44usize];
    ["Offset of field: MotifsParams::variants"]
        [::std::mem::offset_of!(MotifsParams, variants) - 48usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct RunsParams {
    pub windows: *const Window,
    pub signs: *const Sign,
    pub consensus: *mut Consensus,
    pub columns: *mut Column,
    #[doc = " One more than `rows`, so that the scan ends with the number of runs."]
    pub opens_run: *mut u32,
    pub rows: u32,
    pub column_bits: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of RunsParams"][::std::mem::size_of::<RunsParams>() - 48usize];
    ["Alignment of RunsParams"][::std::mem::align_of::<RunsParams>() - 8usize];
    ["Offset of field: RunsParams::windows"][::std::mem::offset_of!(RunsParams, windows) - 0usize];
    ["Offset of field: RunsParams::signs"][::std::mem::offset_of!(RunsParams, signs) - 8usize];
    ["Offset of field: RunsParams::consensus"]
        [::std::mem::offset_of!(RunsParams, consensus) - 16usize];
    ["Offset of field: RunsParams::columns"][::std::mem::offset_of!(RunsParams, columns) - 24usize];
    ["Offset of field: RunsParams::opens_run"]
        [::std::mem::offset_of!(RunsParams, opens_run) - 32usize];
    ["Offset of field: RunsParams::rows"][::std::mem::offset_of!(RunsParams, rows) - 40usize];
    ["Offset of field: RunsParams::column_bits"]
        [::std::mem::offset_of!(RunsParams, column_bits) - 44usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CandidatesParams {
    pub windows: *const Window,
    pub signs: *const Sign,
    pub consensus: *const Consensus,
    pub columns: *const Column,
    pub runs_before: *const u32,
    pub candidates: *mut Candidate,
    pub rows: u32,
    pub column_bits: u32,
    pub entities: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of CandidatesParams"][::std::mem::size_of::<CandidatesParams>() - 64usize];
    ["Alignment of CandidatesParams"][::std::mem::align_of::<CandidatesParams>() - 8usize];
    ["Offset of field: CandidatesParams::windows"]
        [::std::mem::offset_of!(CandidatesParams, windows) - 0usize];
    ["Offset of field: CandidatesParams::signs"]
        [::std::mem::offset_of!(CandidatesParams, signs) - 8usize];
    ["Offset of field: CandidatesParams::consensus"]
        [::std::mem::offset_of!(CandidatesParams, consensus) - 16usize];
    ["Offset of field: CandidatesParams::columns"]
        [::std::mem::offset_of!(CandidatesParams, columns) - 24usize];
    ["Offset of field: CandidatesParams::runs_before"]
        [::std::mem::offset_of!(CandidatesParams, runs_before) - 32usize];
    ["Offset of field: CandidatesParams::candidates"]
        [::std::mem::offset_of!(CandidatesParams, candidates) - 40usize];
    ["Offset of field: CandidatesParams::rows"]
        [::std::mem::offset_of!(CandidatesParams, rows) - 48usize];
    ["Offset of field: CandidatesParams::column_bits"]
        [::std::mem::offset_of!(CandidatesParams, column_bits) - 52usize];
    ["Offset of field: CandidatesParams::entities"]
        [::std::mem::offset_of!(CandidatesParams, entities) - 56usize];
};
#[doc = " One level of one table's hash tree."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct LevelView {
    pub bytes: *const u8,
    #[doc = " Eight words for each piece."]
    pub digests: *mut u32,
    pub length: u64,
    #[doc = " 0 once the table's tree is complete."]
    pub pieces: u32,
    pub level: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of LevelView"][::std::mem::size_of::<LevelView>() - 32usize];
    ["Alignment of LevelView"][::std::mem::align_of::<LevelView>() - 8usize];
    ["Offset of field: LevelView::bytes"][::std::mem::offset_of!(LevelView, bytes) - 0usize];
    ["Offset of field: LevelView::digests"][::std::mem::offset_of!(LevelView, digests) - 8usize];
    ["Offset of field: LevelView::length"][::std::mem::offset_of!(LevelView, length) - 16usize];
    ["Offset of field: LevelView::pieces"][::std::mem::offset_of!(LevelView, pieces) - 24usize];
    ["Offset of field: LevelView::level"][::std::mem::offset_of!(LevelView, level) - 28usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct HashParams {
    pub tables: [LevelView; 7usize],
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of HashParams"][::std::mem::size_of::<HashParams>() - 224usize];
    ["Alignment of HashParams"][::std::mem::align_of::<HashParams>() - 8usize];
    ["Offset of field: HashParams::tables"][::std::mem::offset_of!(HashParams, tables) - 0usize];
};
#[doc = " The callee of a span whose time is its service's own."]
pub const NO_CALLEE: u16 = 65535;
#[doc = " The span is the first of its service in its trace."]
pub const OPENS_SERVICE: u16 = 1;
#[doc = " The span is the first of its service and callee in its trace."]
pub const OPENS_SIGNAL: u16 = 2;
#[doc = " The span reports an error."]
pub const ERRED: u16 = 4;
#[doc = " The span reports an error, and none of its children does."]
pub const ERRED_FIRST: u16 = 8;
#[doc = " Marks of an observation: a span over its limit, one far over it, an error that began here, and\n a set of children that is not known."]
pub const SLOW: u32 = 1;
pub const STALLED: u32 = 2;
pub const FAILED: u32 = 4;
pub const ODD: u32 = 8;
pub const MARK_BITS: u32 = 4;
#[doc = " A span has stalled if it takes this many times its limit."]
pub const STALL_FACTOR: u64 = 10;
#[doc = " Leading bits of a time that choose its bin, which is thus at most 1/32 of the time wide."]
pub const PRECISION_BITS: u32 = 6;
pub const BIN_BITS: u32 = 10;
#[doc = " With no baseline, the input's traces are cut into 2^PERIOD_BITS periods."]
pub const PERIOD_BITS: u32 = 2;
pub const PERIODS: u32 = 4;
pub const SHAPE_BITS: u32 = 30;
#[doc = " A linked span. A trace's spans lie together, by service and then callee, `NO_CALLEE` first."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Span {
    pub start_ns: u64,
    pub self_ns: u64,
    pub trace_start_ns: u64,
    #[doc = " The time that is judged: the service's own, or the network's on the way to the callee."]
    pub charged_us: u32,
    #[doc = " A hash of `SHAPE_BITS` bits over the set of its children's names."]
    pub shape: u32,
    pub service: u16,
    pub operation: u16,
    pub callee: u16,
    pub flags: u16,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Span"][::std::mem::size_of::<Span>() - 40usize];
    ["Alignment of Span"][::std::mem::align_of::<Span>() - 8usize];
    ["Offset of field: Span::start_ns"][::std::mem::offset_of!(Span, start_ns) - 0usize];
    ["Offset of field: Span::self_ns"][::std::mem::offset_of!(Span, self_ns) - 8usize];
    ["Offset of field: Span::trace_start_ns"]
        [::std::mem::offset_of!(Span, trace_start_ns) - 16usize];
    ["Offset of field: Span::charged_us"][::std::mem::offset_of!(Span, charged_us) - 24usize];
    ["Offset of field: Span::shape"][::std::mem::offset_of!(Span, shape) - 28usize];
    ["Offset of field: Span::service"][::std::mem::offset_of!(Span, service) - 32usize];
    ["Offset of field: Span::operation"][::std::mem::offset_of!(Span, operation) - 34usize];
    ["Offset of field: Span::callee"][::std::mem::offset_of!(Span, callee) - 36usize];
    ["Offset of field: Span::flags"][::std::mem::offset_of!(Span, flags) - 38usize];
};
#[doc = " When each period but the first begins."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Periods {
    pub starts_ns: [u64; 3usize],
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Periods"][::std::mem::size_of::<Periods>() - 24usize];
    ["Alignment of Periods"][::std::mem::align_of::<Periods>() - 8usize];
    ["Offset of field: Periods::starts_ns"][::std::mem::offset_of!(Periods, starts_ns) - 0usize];
};
#[doc = " The longest charged time that is normal for a class: a service, an operation and a callee."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Limit {
    pub key: u64,
    pub slow_us: u64,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Limit"][::std::mem::size_of::<Limit>() - 16usize];
    ["Alignment of Limit"][::std::mem::align_of::<Limit>() - 8usize];
    ["Offset of field: Limit::key"][::std::mem::offset_of!(Limit, key) - 0usize];
    ["Offset of field: Limit::slow_us"][::std::mem::offset_of!(Limit, slow_us) - 8usize];
};
#[doc = " One trace's passage through one signal: a service's own work, or the network to one callee."]
#[repr(C)]
#[repr(align(16))]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Observation {
    #[doc = " The trace's start."]
    pub start_ns: u64,
    #[doc = " The service above the callee, in 16 bits each."]
    pub signal: u32,
    pub marks: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Observation"][::std::mem::size_of::<Observation>() - 16usize];
    ["Alignment of Observation"][::std::mem::align_of::<Observation>() - 16usize];
    ["Offset of field: Observation::start_ns"]
        [::std::mem::offset_of!(Observation, start_ns) - 0usize];
    ["Offset of field: Observation::signal"][::std::mem::offset_of!(Observation, signal) - 8usize];
    ["Offset of field: Observation::marks"][::std::mem::offset_of!(Observation, marks) - 12usize];
};
#[doc = " The traces that start in one window and pass through one signal: a service's own work, or the\n network between it and one callee."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct SignalWindow {
    #[doc = " The traces' start divided by the window length."]
    pub window: u64,
    #[doc = " The service, by its place among the diagnosis's services."]
    pub service: u16,
    #[doc = " The callee in the same way, or 65,535 for the service's own work."]
    pub callee: u16,
    #[doc = " The traces."]
    pub traces: u32,
    #[doc = " Those in which a span took longer than its limit."]
    pub slow: u32,
    #[doc = " Those in which one took ten times as long."]
    pub stalled: u32,
    #[doc = " Those in which an error began in the service."]
    pub failed: u32,
    #[doc = " Those in which a span of the service had an unknown set of children."]
    pub odd: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of SignalWindow"][::std::mem::size_of::<SignalWindow>() - 32usize];
    ["Alignment of SignalWindow"][::std::mem::align_of::<SignalWindow>() - 8usize];
    ["Offset of field: SignalWindow::window"]
        [::std::mem::offset_of!(SignalWindow, window) - 0usize];
    ["Offset of field: SignalWindow::service"]
        [::std::mem::offset_of!(SignalWindow, service) - 8usize];
    ["Offset of field: SignalWindow::callee"]
        [::std::mem::offset_of!(SignalWindow, callee) - 10usize];
    ["Offset of field: SignalWindow::traces"]
        [::std::mem::offset_of!(SignalWindow, traces) - 12usize];
    ["Offset of field: SignalWindow::slow"][::std::mem::offset_of!(SignalWindow, slow) - 16usize];
    ["Offset of field: SignalWindow::stalled"]
        [::std::mem::offset_of!(SignalWindow, stalled) - 20usize];
    ["Offset of field: SignalWindow::failed"]
        [::std::mem::offset_of!(SignalWindow, failed) - 24usize];
    ["Offset of field: SignalWindow::odd"][::std::mem::offset_of!(SignalWindow, odd) - 28usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ProfileParams {
    pub spans: *const Span,
    pub keys: *mut u64,
    pub periods: Periods,
    pub count: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of ProfileParams"][::std::mem::size_of::<ProfileParams>() - 48usize];
    ["Alignment of ProfileParams"][::std::mem::align_of::<ProfileParams>() - 8usize];
    ["Offset of field: ProfileParams::spans"]
        [::std::mem::offset_of!(ProfileParams, spans) - 0usize];
    ["Offset of field: ProfileParams::keys"][::std::mem::offset_of!(ProfileParams, keys) - 8usize];
    ["Offset of field: ProfileParams::periods"]
        [::std::mem::offset_of!(ProfileParams, periods) - 16usize];
    ["Offset of field: ProfileParams::count"]
        [::std::mem::offset_of!(ProfileParams, count) - 40usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct JudgeParams {
    pub spans: *const Span,
    #[doc = " Sorted by key."]
    pub limits: *const Limit,
    #[doc = " The known shapes' keys, sorted, with no period."]
    pub shapes: *const u64,
    pub marks: *mut u32,
    pub count: u32,
    pub limit_count: u32,
    pub shape_count: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of JudgeParams"][::std::mem::size_of::<JudgeParams>() - 48usize];
    ["Alignment of JudgeParams"][::std::mem::align_of::<JudgeParams>() - 8usize];
    ["Offset of field: JudgeParams::spans"][::std::mem::offset_of!(JudgeParams, spans) - 0usize];
    ["Offset of field: JudgeParams::limits"][::std::mem::offset_of!(JudgeParams, limits) - 8usize];
    ["Offset of field: JudgeParams::shapes"][::std::mem::offset_of!(JudgeParams, shapes) - 16usize];
    ["Offset of field: JudgeParams::marks"][::std::mem::offset_of!(JudgeParams, marks) - 24usize];
    ["Offset of field: JudgeParams::count"][::std::mem::offset_of!(JudgeParams, count) - 32usize];
    ["Offset of field: JudgeParams::limit_count"]
        [::std::mem::offset_of!(JudgeParams, limit_count) - 36usize];
    ["Offset of field: JudgeParams::shape_count"]
        [::std::mem::offset_of!(JudgeParams, shape_count) - 40usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ArrangeParams {
    pub spans: *const Span,
    pub keys: *mut u64,
    pub order: *mut u32,
    pub count: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of ArrangeParams"][::std::mem::size_of::<ArrangeParams>() - 32usize];
    ["Alignment of ArrangeParams"][::std::mem::align_of::<ArrangeParams>() - 8usize];
    ["Offset of field: ArrangeParams::spans"]
        [::std::mem::offset_of!(ArrangeParams, spans) - 0usize];
    ["Offset of field: ArrangeParams::keys"][::std::mem::offset_of!(ArrangeParams, keys) - 8usize];
    ["Offset of field: ArrangeParams::order"]
        [::std::mem::offset_of!(ArrangeParams, order) - 16usize];
    ["Offset of field: ArrangeParams::count"]
        [::std::mem::offset_of!(ArrangeParams, count) - 24usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ObserveParams {
    pub spans: *const Span,
    pub marks: *const u32,
    #[doc = " The spans that open a signal come first."]
    pub order: *const u32,
    pub observations: *mut Observation,
    pub span_count: u32,
    pub observation_count: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of ObserveParams"][::std::mem::size_of::<ObserveParams>() - 40usize];
    ["Alignment of ObserveParams"][::std::mem::align_of::<ObserveParams>() - 8usize];
    ["Offset of field: ObserveParams::spans"]
        [::std::mem::offset_of!(ObserveParams, spans) - 0usize];
    ["Offset of field: ObserveParams::marks"]
        [::std::mem::offset_of!(ObserveParams, marks) - 8usize];
    ["Offset of field: ObserveParams::order"]
        [::std::mem::offset_of!(ObserveParams, order) - 16usize];
    ["Offset of field: ObserveParams::observations"]
        [::std::mem::offset_of!(ObserveParams, observations) - 24usize];
    ["Offset of field: ObserveParams::span_count"]
        [::std::mem::offset_of!(ObserveParams, span_count) - 32usize];
    ["Offset of field: ObserveParams::observation_count"]
        [::std::mem::offset_of!(ObserveParams, observation_count) - 36usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct HeadsParams {
    pub keys: *const u64,
    #[doc = " One more than `count`, so that the scan ends with the number of distinct keys."]
    pub heads: *mut u32,
    pub count: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of HeadsParams"][::std::mem::size_of::<HeadsParams>() - 24usize];
    ["Alignment of HeadsParams"][::std::mem::align_of::<HeadsParams>() - 8usize];
    ["Offset of field: HeadsParams::keys"][::std::mem::offset_of!(HeadsParams, keys) - 0usize];
    ["Offset of field: HeadsParams::heads"][::std::mem::offset_of!(HeadsParams, heads) - 8usize];
    ["Offset of field: HeadsParams::count"][::std::mem::offset_of!(HeadsParams, count) - 16usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct DistinctParams {
    pub keys: *const u64,
    pub heads_before: *const u32,
    pub distinct: *mut u64,
    #[doc = " One past the last position of each distinct key."]
    pub ends: *mut u32,
    pub count: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of DistinctParams"][::std::mem::size_of::<DistinctParams>() - 40usize];
    ["Alignment of DistinctParams"][::std::mem::align_of::<DistinctParams>() - 8usize];
    ["Offset of field: DistinctParams::keys"]
        [::std::mem::offset_of!(DistinctParams, keys) - 0usize];
    ["Offset of field: DistinctParams::heads_before"]
        [::std::mem::offset_of!(DistinctParams, heads_before) - 8usize];
    ["Offset of field: DistinctParams::distinct"]
        [::std::mem::offset_of!(DistinctParams, distinct) - 16usize];
    ["Offset of field: DistinctParams::ends"]
        [::std::mem::offset_of!(DistinctParams, ends) - 24usize];
    ["Offset of field: DistinctParams::count"]
        [::std::mem::offset_of!(DistinctParams, count) - 32usize];
};
