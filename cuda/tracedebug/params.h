// Table rows, constants and kernel parameters shared by the kernels and the Rust code.
//
// Values marked Q16 are integers in units of 2^-16.
#pragma once

#include <stdint.h>

/// Threads in a block, for every kernel but the hash.
constexpr uint32_t BLOCK = 256;
/// Threads in a block of the hash kernel.
constexpr uint32_t HASH_BLOCK = 128;
/// Bytes in one piece of a hash tree.
constexpr uint32_t PIECE_BYTES = 1024;
/// Tables that are hashed where they lie: events, five stage tables and candidates.
constexpr uint32_t HASHED_TABLES = 7;
/// Threshold scales in the widest profile.
constexpr uint32_t MAX_VARIANTS = 13;
/// Drift closes 2^-DRIFT_SHIFT of its distance to the norm in each window.
constexpr uint32_t DRIFT_SHIFT = 3;
/// Motifs in a mask.
constexpr uint32_t MOTIF_COUNT = 16;
/// Windows over which recent votes are summed.
constexpr uint32_t RECENT_WINDOWS = 5;
/// A window in which this many motifs fire belongs to a candidate.
constexpr uint32_t CANDIDATE_VOTES = 2;
/// A window with at least this norm (Q16) belongs to a candidate.
constexpr int64_t CANDIDATE_NORM = 3 << 16;
/// The longest latency accepted: 365 days.
constexpr uint64_t MAX_LATENCY_NS = 31536000000000000;

constexpr uint32_t SPIKE = 1 << 0;
constexpr uint32_t SUSTAINED = 1 << 1;
constexpr uint32_t RAMP = 1 << 2;
constexpr uint32_t SHOCK = 1 << 3;
constexpr uint32_t PLATEAU = 1 << 4;
constexpr uint32_t OSCILLATION = 1 << 5;
constexpr uint32_t DEADBAND_EXIT = 1 << 6;
constexpr uint32_t ERROR_BURST = 1 << 7;
constexpr uint32_t COUPLING = 1 << 8;
constexpr uint32_t ENTITY_LOCAL = 1 << 9;
constexpr uint32_t ROUTE_LOCAL = 1 << 10;
constexpr uint32_t FAN_OUT = 1 << 11;
constexpr uint32_t VARIANCE = 1 << 12;
constexpr uint32_t RECOVERY = 1 << 13;
constexpr uint32_t CLEAN = 1 << 14;
constexpr uint32_t TRANSIENT = 1 << 15;

/// One timed operation. Events that agree in every field count as one.
struct alignas(16) Event {
    /// Start, in nanoseconds from any origin, usually the Unix epoch.
    uint64_t start_ns;
    /// The time charged to the entity, in nanoseconds.
    uint64_t latency_ns;
    /// The span's id.
    uint64_t span;
    /// The parent span's id, or 0.
    uint64_t parent;
    /// The service or other unit that is watched.
    uint32_t entity;
    /// The trace's number.
    uint32_t trace;
    /// The operation's number.
    uint32_t route;
    /// 0 for success; anything else is an error.
    uint32_t status;
};

/// The events of one entity in one window. Empty windows have no row.
struct alignas(16) Window {
    /// Start time divided by the window length.
    uint64_t window;
    /// Sum of latencies, each cut to whole microseconds.
    uint64_t latency_us;
    /// The entity.
    uint32_t entity;
    /// Number of events.
    uint32_t count;
    /// Number of errors.
    uint32_t errors;
    /// Rows of the same series before this one.
    uint32_t position;
};

/// A window's distance from the baseline.
struct alignas(16) Residual {
    /// Mean latency less the baseline, in milliseconds (Q16).
    int64_t latency;
    /// Share of events that are errors (Q16).
    int64_t error;
};

/// The size and movement of a window's residual.
struct Sign {
    /// Sum of the residual's magnitudes (Q16).
    int64_t norm;
    /// Exponential moving average of the norm (Q16).
    int64_t drift;
    /// Change of the norm since the previous row of the series (Q16).
    int64_t slew;
};

/// What the detectors agree on in a window.
struct Consensus {
    /// Bit `m` is set if any variant of motif `m` fired.
    uint16_t motifs;
    /// Motifs fired, summed over the last five rows of the series.
    uint16_t recent_votes;
};

/// A maximal run of suspicious windows of one entity.
struct Candidate {
    /// The first window.
    uint64_t start_window;
    /// One past the last window.
    uint64_t end_window;
    /// Largest norm (Q16).
    int64_t peak_norm;
    /// Largest drift (Q16).
    int64_t peak_drift;
    /// Largest magnitude of slew (Q16).
    int64_t peak_slew;
    /// The entity.
    uint32_t entity;
    /// Where the run begins in the stage tables.
    uint32_t first_row;
    /// Windows with events in the run.
    uint32_t rows;
    /// Union of the motifs fired.
    uint32_t motifs;
    /// Largest share of motifs fired over five rows (Q16).
    uint32_t peak_temporal;
    /// Largest share of motifs fired in one row (Q16).
    uint32_t peak_consensus;
    /// Mean share of motifs fired in the run (Q16).
    uint32_t entity_mean;
    /// The same mean over all entities, in the run's windows (Q16).
    uint32_t grid_mean;
};

/// The sixteen motifs' thresholds (Q16) and look-backs (rows) at one scale.
struct Variant {
    int32_t spike;
    int32_t sustained;
    int32_t shock;
    int32_t plateau_norm;
    int32_t plateau_slew;
    int32_t deadband_low;
    int32_t deadband_high;
    int32_t error_burst;
    int32_t coupling_latency;
    int32_t coupling_error;
    /// The entity-local factor, in halves.
    int32_t local_halves;
    int32_t fan_out;
    int32_t variance;
    int32_t recovery;
    int32_t clean;
    int32_t transient;
    uint32_t ramp_rows;
    uint32_t plateau_rows;
    uint32_t oscillation_rows;
    uint32_t variance_rows;
    uint32_t sign_changes;
    /// The motifs that the profile keeps at this scale.
    uint32_t enabled;
};

/// Maxima over the events, from which sort keys are scaled.
struct Extent {
    /// The complement of the earliest start, so that zero is every field's identity.
    uint64_t not_earliest_ns;
    uint64_t latest_ns;
    uint64_t last_entity;
};

/// Counts over events in canonical order.
struct Tally {
    uint64_t longest_ns;
    /// Sum of latencies, each cut to units of 2^32 ns.
    uint64_t coarse_latency;
    uint32_t entities;
    uint32_t duplicates;
    /// Nonzero if too many events shared a sort key, so that the order is not canonical yet.
    uint64_t crowded;
};

/// Motifs fired in one window, over all entities: a slot of an open-addressed table.
struct Column {
    /// The window plus one, or 0 in a free slot.
    uint64_t key;
    uint64_t votes;
};

struct ExtentParams {
    const Event* events;
    Extent* extent;
    uint32_t count;
};

struct PrefixParams {
    const Event* events;
    const Extent* extent;
    uint64_t* keys;
    uint32_t* order;
    uint32_t count;
    uint32_t key_bits;
};

struct FieldParams {
    const Event* events;
    const uint32_t* order;
    uint64_t* keys;
    uint32_t count;
    uint32_t field;
};

struct PlaceParams {
    const Event* events;
    const uint64_t* keys;
    const uint32_t* order;
    Event* sorted;
    Tally* tally;
    uint32_t count;
    /// The most events with one key that are ranked by comparison; 0 if `order` is final.
    uint32_t max_ties;
};

struct MarkParams {
    const Event* sorted;
    uint32_t* distinct;
    Tally* tally;
    uint32_t count;
};

struct CompactParams {
    const Event* sorted;
    const uint32_t* distinct;
    const uint32_t* slots;
    Event* compacted;
    uint32_t count;
};

struct WindowsParams {
    /// Events or observations, sorted by entity and start.
    const void* records;
    /// Which records open a row, and then the sums of that. There is one more than `count`.
    uint32_t* rows_before;
    /// Rows of the records' own kind.
    void* rows;
    uint64_t window_ns;
    uint32_t count;
};

struct SignsParams {
    Window* windows;
    Residual* residuals;
    Sign* signs;
    uint32_t rows;
    uint32_t baseline_us;
    uint32_t max_gap;
};

struct MotifsParams {
    const Window* windows;
    const Residual* residuals;
    const Sign* signs;
    uint16_t* masks;
    Consensus* consensus;
    uint32_t rows;
    uint32_t variant_count;
    Variant variants[MAX_VARIANTS];
};

struct RunsParams {
    const Window* windows;
    const Sign* signs;
    Consensus* consensus;
    Column* columns;
    /// One more than `rows`, so that the scan ends with the number of runs.
    uint32_t* opens_run;
    uint32_t rows;
    uint32_t column_bits;
};

struct CandidatesParams {
    const Window* windows;
    const Sign* signs;
    const Consensus* consensus;
    const Column* columns;
    const uint32_t* runs_before;
    Candidate* candidates;
    uint32_t rows;
    uint32_t column_bits;
    uint32_t entities;
};

/// One level of one table's hash tree.
struct LevelView {
    const uint8_t* bytes;
    /// Eight words for each piece.
    uint32_t* digests;
    uint64_t length;
    /// 0 once the table's tree is complete.
    uint32_t pieces;
    uint32_t level;
};

struct HashParams {
    LevelView tables[HASHED_TABLES];
};

/// The callee of a span whose time is its service's own.
constexpr uint16_t NO_CALLEE = 0xffff;

/// The span is the first of its service in its trace.
constexpr uint16_t OPENS_SERVICE = 1 << 0;
/// The span is the first of its service and callee in its trace.
constexpr uint16_t OPENS_SIGNAL = 1 << 1;
/// The span reports an error.
constexpr uint16_t ERRED = 1 << 2;
/// The span reports an error, and none of its children does.
constexpr uint16_t ERRED_FIRST = 1 << 3;

/// Marks of an observation: a span over its limit, one far over it, an error that began here, and
/// a set of children that is not known.
constexpr uint32_t SLOW = 1 << 0;
constexpr uint32_t STALLED = 1 << 1;
constexpr uint32_t FAILED = 1 << 2;
constexpr uint32_t ODD = 1 << 3;
constexpr uint32_t MARK_BITS = 4;
/// A span has stalled if it takes this many times its limit.
constexpr uint64_t STALL_FACTOR = 10;

/// Leading bits of a time that choose its bin, which is thus at most 1/32 of the time wide.
constexpr uint32_t PRECISION_BITS = 6;
constexpr uint32_t BIN_BITS = 10;
/// With no baseline, the input's traces are cut into 2^PERIOD_BITS periods.
constexpr uint32_t PERIOD_BITS = 2;
constexpr uint32_t PERIODS = 1 << PERIOD_BITS;
constexpr uint32_t SHAPE_BITS = 32 - PERIOD_BITS;

/// A linked span. A trace's spans lie together, by service and then callee, `NO_CALLEE` first.
struct Span {
    uint64_t start_ns;
    uint64_t self_ns;
    uint64_t trace_start_ns;
    /// The time that is judged: the service's own, or the network's on the way to the callee.
    uint32_t charged_us;
    /// A hash of `SHAPE_BITS` bits over the set of its children's names.
    uint32_t shape;
    uint16_t service;
    uint16_t operation;
    uint16_t callee;
    uint16_t flags;
};

/// When each period but the first begins.
struct Periods {
    uint64_t starts_ns[PERIODS - 1];
};

/// The longest charged time that is normal for a class: a service, an operation and a callee.
struct Limit {
    uint64_t key;
    uint64_t slow_us;
};

/// One trace's passage through one signal: a service's own work, or the network to one callee.
struct alignas(16) Observation {
    /// The trace's start.
    uint64_t start_ns;
    /// The service above the callee, in 16 bits each.
    uint32_t signal;
    uint32_t marks;
};

/// The traces that start in one window and pass through one signal: a service's own work, or the
/// network between it and one callee.
struct SignalWindow {
    /// The traces' start divided by the window length.
    uint64_t window;
    /// The service, by its place among the diagnosis's services.
    uint16_t service;
    /// The callee in the same way, or 65,535 for the service's own work.
    uint16_t callee;
    /// The traces.
    uint32_t traces;
    /// Those in which a span took longer than its limit.
    uint32_t slow;
    /// Those in which one took ten times as long.
    uint32_t stalled;
    /// Those in which an error began in the service.
    uint32_t failed;
    /// Those in which a span of the service had an unknown set of children.
    uint32_t odd;
};

struct ProfileParams {
    const Span* spans;
    uint64_t* keys;
    Periods periods;
    uint32_t count;
};

struct JudgeParams {
    const Span* spans;
    /// Sorted by key.
    const Limit* limits;
    /// The known shapes' keys, sorted, with no period.
    const uint64_t* shapes;
    uint32_t* marks;
    uint32_t count;
    uint32_t limit_count;
    uint32_t shape_count;
};

struct ArrangeParams {
    const Span* spans;
    uint64_t* keys;
    uint32_t* order;
    uint32_t count;
};

struct ObserveParams {
    const Span* spans;
    const uint32_t* marks;
    /// The spans that open a signal come first.
    const uint32_t* order;
    Observation* observations;
    uint32_t span_count;
    uint32_t observation_count;
};

struct HeadsParams {
    const uint64_t* keys;
    /// One more than `count`, so that the scan ends with the number of distinct keys.
    uint32_t* heads;
    uint32_t count;
};

struct DistinctParams {
    const uint64_t* keys;
    const uint32_t* heads_before;
    uint64_t* distinct;
    /// One past the last position of each distinct key.
    uint32_t* ends;
    uint32_t count;
};
