// A stable counting sort of people by cell, which drops those who have left.
// Order of launches: count, an exclusive scan of the counts into the starts, scatter, reorder.

#include "gpu_core.cuh"
#include "lattice.cuh"

extern "C" __global__ void crowd_count(const CountParams p) {
    const uint64_t i = gpu_core::thread_index();
    if (i >= p.capacity) return;
    Ticket ticket = {NONE, 0};
    if (i < p.starts[p.cells]) {
        const Spot at = p.spots[i];
        if (at.x != GONE) {
            ticket.cell = cell_of(p.map, at);
            if (p.members.cells_each < p.cells) ticket.cell += first_cell(p.members, p.intents[i]);
            ticket.place = atomicAdd(&p.counts[ticket.cell], 1u);
        }
    }
    p.tickets[i] = ticket;
}

// Lists each cell's members, and clears the counts for the next sort.
extern "C" __global__ void crowd_scatter(const ScatterParams p) {
    const uint64_t i = gpu_core::thread_index();
    if (i >= p.capacity) return;
    const Ticket ticket = p.tickets[i];
    if (ticket.cell == NONE) return;
    p.members[p.starts[ticket.cell] + ticket.place] = uint32_t(i);
    if (ticket.place == 0) p.counts[ticket.cell] = 0;
}

// Ranks members by their old slot, so that the order of the atomics leaves no trace.
extern "C" __global__ void crowd_reorder(const ReorderParams p) {
    const uint64_t i = gpu_core::thread_index();
    if (i == 0) ++*p.sorts;
    if (i >= p.capacity) return;
    const uint32_t cell = p.tickets[i].cell;
    if (cell == NONE) return;
    const Spot at = p.spots[i];
    const Vector velocity = p.velocities[i];
    const float radius = p.radii[i];
    const Intent intent = p.intents[i];
    const uint32_t begin = p.starts[cell], end = p.starts[cell + 1];
    uint32_t slot = begin;
#pragma unroll 1
    for (uint32_t k = begin; k < end; ++k) slot += p.members[k] < i;
    p.sorted_spots[slot] = at;
    p.sorted_velocities[slot] = velocity;
    p.sorted_radii[slot] = radius;
    p.sorted_intents[slot] = intent;
}
