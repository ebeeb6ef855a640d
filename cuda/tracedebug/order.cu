// Puts events into canonical order and removes duplicates.
//
// A radix sort on a short prefix of (entity, start) does nearly all the work; the few events that
// share a prefix are ranked by comparing every field as they are moved.
#include "common.cuh"
#include "gpu_core_block.cuh"

namespace {

constexpr uint32_t FIELDS = 8;

/// The fields in order of significance.
__device__ uint64_t field(const Event& event, uint32_t index) {
    switch (index) {
        case 0:
            return event.entity;
        case 1:
            return event.start_ns;
        case 2:
            return event.latency_ns;
        case 3:
            return event.span;
        case 4:
            return event.parent;
        case 5:
            return event.trace;
        case 6:
            return event.route;
        default:
            return event.status;
    }
}

/// Negative, zero or positive as `a` comes before, equals or comes after `b`.
__device__ int compare(const Event& a, const Event& b) {
#pragma unroll
    for (uint32_t index = 0; index < FIELDS; ++index) {
        const uint64_t left = field(a, index), right = field(b, index);
        if (left != right) return left < right ? -1 : 1;
    }
    return 0;
}

__device__ uint32_t bit_width(uint64_t value) {
    return 64 - __clzll(value);
}

/// Raises `*maximum` to the block's largest `value`.
__device__ void raise(uint64_t* maximum, uint64_t value) {
    value = gpu_core::block_reduce<BLOCK>(value, Larger{});
    if (threadIdx.x == 0) atomicMax(atomic_word(maximum), value);
}

/// Adds the block's sum of `value` to `*total`.
template <typename T>
__device__ void accumulate(T* total, T value) {
    value = gpu_core::block_reduce<BLOCK>(value, Plus{});
    if (threadIdx.x == 0) atomicAdd(total, value);
}

}  // namespace

extern "C" __global__ void tracedebug_extent(const ExtentParams p) {
    Extent extent{};
    for (uint64_t i = gpu_core::thread_index(); i < p.count; i += gpu_core::grid_threads()) {
        const uint64_t start = p.events[i].start_ns, entity = p.events[i].entity;
        extent.not_earliest_ns = Larger{}(extent.not_earliest_ns, ~start);
        extent.latest_ns = Larger{}(extent.latest_ns, start);
        extent.last_entity = Larger{}(extent.last_entity, entity);
    }
    raise(&p.extent->not_earliest_ns, extent.not_earliest_ns);
    raise(&p.extent->latest_ns, extent.latest_ns);
    raise(&p.extent->last_entity, extent.last_entity);
}

/// Keys are the leading `key_bits` of the entity followed by the time since the earliest event.
extern "C" __global__ void tracedebug_prefix_keys(const PrefixParams p) {
    const uint64_t i = gpu_core::thread_index();
    if (i >= p.count) return;
    const uint64_t earliest = ~p.extent->not_earliest_ns;
    const uint32_t time_bits = bit_width(p.extent->latest_ns - earliest);
    const uint32_t bits = time_bits + bit_width(p.extent->last_entity);
    const unsigned __int128 entity = p.events[i].entity;
    const unsigned __int128 key = entity << time_bits | (p.events[i].start_ns - earliest);
    p.keys[i] = static_cast<uint64_t>(key >> (bits > p.key_bits ? bits - p.key_bits : 0));
    p.order[i] = i;
}

extern "C" __global__ void tracedebug_field_keys(const FieldParams p) {
    const uint64_t i = gpu_core::thread_index();
    if (i < p.count) p.keys[i] = field(p.events[p.order[i]], p.field);
}

extern "C" __global__ void tracedebug_place(const PlaceParams p) {
    const uint64_t i = gpu_core::thread_index();
    if (i >= p.count) return;
    const Event event = p.events[p.order[i]];
    uint32_t begin = i, end = i + 1;
    if (p.max_ties > 0) {
        const uint64_t key = p.keys[i];
        while (begin > 0 && end - begin <= p.max_ties && p.keys[begin - 1] == key) --begin;
        while (end < p.count && end - begin <= p.max_ties && p.keys[end] == key) ++end;
        if (end - begin > p.max_ties) {
            if (begin == i) atomicMax(atomic_word(&p.tally->crowded), 1ull);
            return;
        }
    }
    uint32_t place = begin;
    for (uint32_t j = begin; j < end; ++j) {
        if (j == i) continue;
        const int side = compare(p.events[p.order[j]], event);
        place += side < 0 || (side == 0 && j < i);
    }
    p.sorted[place] = event;
}

/// Flags the events that differ from their predecessor.
extern "C" __global__ void tracedebug_mark(const MarkParams p) {
    Tally tally{};
    unsigned long long coarse_latency = 0;
    for (uint64_t i = gpu_core::thread_index(); i < p.count; i += gpu_core::grid_threads()) {
        const Event event = p.sorted[i];
        const Event previous = p.sorted[i > 0 ? i - 1 : 0];
        const bool distinct = i == 0 || compare(previous, event) != 0;
        p.distinct[i] = distinct;
        tally.entities += i == 0 || event.entity != previous.entity;
        tally.duplicates += !distinct;
        tally.longest_ns = Larger{}(tally.longest_ns, event.latency_ns);
        coarse_latency += event.latency_ns >> 32;
    }
    accumulate(&p.tally->entities, tally.entities);
    accumulate(&p.tally->duplicates, tally.duplicates);
    accumulate(atomic_word(&p.tally->coarse_latency), coarse_latency);
    raise(&p.tally->longest_ns, tally.longest_ns);
}

extern "C" __global__ void tracedebug_compact(const CompactParams p) {
    const uint64_t i = gpu_core::thread_index();
    if (i < p.count && p.distinct[i]) p.compacted[p.slots[i]] = p.sorted[i];
}
