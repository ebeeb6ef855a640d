// The learned pipeline's work on each span: counting it for the norms, and judging it by them.
#include "common.cuh"

namespace {

__device__ uint64_t class_key(const Span& span) {
    return uint64_t{span.service} << 32 | uint32_t{span.operation} << 16 | span.callee;
}

__device__ uint32_t signal_of(const Span& span) {
    return uint32_t{span.service} << 16 | span.callee;
}

__device__ uint64_t shape_key(const Span& span) {
    return class_key(span) >> 16 << SHAPE_BITS | span.shape;
}

__device__ uint32_t bin(uint32_t us) {
    const uint32_t width = 32 - __clz(us);
    const uint32_t shift = width > PRECISION_BITS ? width - PRECISION_BITS : 0;
    return (shift << (PRECISION_BITS - 1)) + (us >> shift);
}

__device__ uint32_t period(const Periods& periods, const Span& span) {
    uint32_t passed = 0;
    for (const uint64_t start_ns : periods.starts_ns) passed += span.trace_start_ns >= start_ns;
    return passed;
}

/// The first of `count` places that is not `before` the one sought.
template <typename Before>
__device__ uint32_t search(uint32_t count, Before before) {
    uint32_t low = 0, high = count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (before(middle)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

__device__ uint32_t latency_marks(const JudgeParams& p, const Span& span) {
    const uint64_t key = class_key(span);
    const uint32_t at = search(p.limit_count, [&](uint32_t i) { return p.limits[i].key < key; });
    if (at == p.limit_count || p.limits[at].key != key) return 0;
    const uint64_t slow_us = p.limits[at].slow_us;
    return (span.charged_us > slow_us ? SLOW : 0) |
           (span.charged_us > STALL_FACTOR * slow_us ? STALLED : 0);
}

/// Whether shapes are known for the span's operation, and its own is not among them.
__device__ bool is_odd(const JudgeParams& p, const Span& span) {
    const uint64_t key = shape_key(span);
    const uint32_t at = search(p.shape_count, [&](uint32_t i) { return p.shapes[i] < key; });
    if (at < p.shape_count && p.shapes[at] == key) return false;
    const auto same_operation = [&](uint32_t i) { return (p.shapes[i] ^ key) >> SHAPE_BITS == 0; };
    return (at < p.shape_count && same_operation(at)) || (at > 0 && same_operation(at - 1));
}

}  // namespace

extern "C" __global__ void tracedebug_latency_keys(const ProfileParams p) {
    const uint64_t i = gpu_core::thread_index();
    if (i >= p.count) return;
    const Span span = p.spans[i];
    const uint64_t group = class_key(span) << PERIOD_BITS | period(p.periods, span);
    p.keys[i] = group << BIN_BITS | bin(span.charged_us);
}

extern "C" __global__ void tracedebug_shape_keys(const ProfileParams p) {
    const uint64_t i = gpu_core::thread_index();
    if (i >= p.count) return;
    const Span span = p.spans[i];
    p.keys[i] = shape_key(span) << PERIOD_BITS | period(p.periods, span);
}

/// Leaves each span's flags above its marks, so that `tracedebug_observe` reads one word a span.
extern "C" __global__ void tracedebug_judge(const JudgeParams p) {
    const uint64_t i = gpu_core::thread_index();
    if (i >= p.count) return;
    const Span span = p.spans[i];
    p.marks[i] = uint32_t{span.flags} << MARK_BITS | latency_marks(p, span) |
                 (span.flags & ERRED_FIRST ? FAILED : 0) | (is_odd(p, span) ? ODD : 0);
}

extern "C" __global__ void tracedebug_start_keys(const ArrangeParams p) {
    const uint64_t i = gpu_core::thread_index();
    if (i >= p.count) return;
    p.keys[i] = p.spans[i].trace_start_ns;
    p.order[i] = i;
}

/// A span that does not open its signal gets a key above every signal's.
extern "C" __global__ void tracedebug_signal_keys(const ArrangeParams p) {
    const uint64_t i = gpu_core::thread_index();
    if (i >= p.count) return;
    const Span& span = p.spans[p.order[i]];
    p.keys[i] = span.flags & OPENS_SIGNAL ? signal_of(span) : UINT32_MAX;
}

/// The first span of a signal in a trace gathers the marks of the rest.
extern "C" __global__ void tracedebug_observe(const ObserveParams p) {
    const uint64_t slot = gpu_core::thread_index();
    if (slot >= p.observation_count) return;
    const uint32_t i = p.order[slot];
    const Span span = p.spans[i];
    // Errors and shapes count for the service, whichever of its spans has them.
    const uint32_t service_marks = span.callee == NO_CALLEE ? FAILED | ODD : 0;
    const uint32_t last = span.callee == NO_CALLEE ? OPENS_SERVICE : OPENS_SIGNAL;
    uint32_t wanted = SLOW | STALLED | service_marks, marks = p.marks[i] & wanted;
    for (uint32_t j = i + 1; j < p.span_count; ++j) {
        const uint32_t next = p.marks[j];
        if (next >> MARK_BITS & last) break;
        if (next >> MARK_BITS & OPENS_SIGNAL) wanted = service_marks;
        marks |= next & wanted;
    }
    p.observations[slot] = {span.trace_start_ns, signal_of(span), marks};
}

extern "C" __global__ void tracedebug_heads(const HeadsParams p) {
    const uint64_t i = gpu_core::thread_index();
    if (i <= p.count) p.heads[i] = i < p.count && (i == 0 || p.keys[i] != p.keys[i - 1]);
}

extern "C" __global__ void tracedebug_distinct(const DistinctParams p) {
    const uint64_t i = gpu_core::thread_index();
    if (i >= p.count || (i + 1 < p.count && p.keys[i + 1] == p.keys[i])) return;
    const uint32_t slot = p.heads_before[i + 1] - 1;
    p.distinct[slot] = p.keys[i];
    p.ends[slot] = i + 1;
}
