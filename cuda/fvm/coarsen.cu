// Multigrid set-up: pairing rows, and summing a matrix over the aggregates. A thread has a row.
// Atomics only count and collect, so the result does not depend on their order.

#include "rows.cuh"

using namespace fvm;

// The weight of the entry that mirrors `entry` of `row`, or zero.
__device__ inline float mirrored(const PatternView& pattern, const float* weights, uint32_t row,
                                 size_t entry) {
    float sum = 0;
    for (const size_t other : Entries(pattern.starts, pattern.columns[entry])) {
        if (pattern.columns[other] == row) sum += weights[other];
    }
    return sum;
}

extern "C" __global__ void fvm_strength(const StrengthParams p) {
    const uint32_t row = thread_row();
    if (row >= p.pattern.rows) return;
    float strongest = 0;
    for (const size_t entry : Entries(p.pattern.starts, row)) {
        float strength = p.weights[entry];
        if (!p.symmetric) strength += mirrored(p.pattern, p.weights, row, entry);
        p.strengths[entry] = strength;
        strongest = fmaxf(strongest, strength);
    }
    p.strongest[row] = strongest;
}

__device__ inline bool is_paired(const uint32_t* choices, uint32_t row) {
    return choices[row] != NO_ROW && choices[choices[row]] == row;
}

// Among its strong links to free rows, a row chooses the one nearest in the tree of bisections.
extern "C" __global__ void fvm_propose(const ProposeParams p) {
    const uint32_t row = thread_row();
    if (row >= p.pattern.rows) return;
    uint32_t choice = p.earlier[row];
    if (!is_paired(p.earlier, row)) {
        choice = NO_ROW;
        for (const size_t entry : Entries(p.pattern.starts, row)) {
            const uint32_t column = p.pattern.columns[entry];
            const float least = p.threshold * fmaxf(p.strongest[row], p.strongest[column]);
            if (p.strengths[entry] > least && (column ^ row) < (choice ^ row) &&
                !is_paired(p.earlier, column)) {
                choice = column;
            }
        }
    }
    p.choices[row] = choice;
}

extern "C" __global__ void fvm_root(const RootParams p) {
    const uint32_t row = thread_row();
    if (row >= p.pattern.rows) return;
    uint32_t root = p.first && !(p.strongest[row] > 0) ? NO_ROW : row;
    if (is_paired(p.choices, row)) {
        root = min(row, p.choices[row]);
    } else {
        float best = JOIN_STRENGTH * p.strongest[row];
        for (const size_t entry : Entries(p.pattern.starts, row)) {
            const uint32_t column = p.pattern.columns[entry];
            if (p.strengths[entry] > best && is_paired(p.choices, column)) {
                best = p.strengths[entry];
                root = min(column, p.choices[column]);
            }
        }
    }
    p.roots[row] = root;
    p.is_root[row] = root == row;
}

extern "C" __global__ void fvm_merge(const MergeParams p) {
    const uint32_t row = thread_row();
    if (row >= p.rows) return;
    const uint32_t set = p.first ? row : p.of_row[row];
    const uint32_t root = set == NO_ROW ? NO_ROW : p.roots[set];
    p.of_row[row] = root == NO_ROW ? NO_ROW : p.numbers[root];
}

extern "C" __global__ void fvm_members(const MemberParams p) {
    const uint32_t row = thread_row();
    if (row >= p.rows || p.of_row[row] == NO_ROW) return;
    const uint32_t aggregate = p.of_row[row], place = atomicAdd(p.counts + aggregate, 1u);
    if (p.starts) p.members[p.starts[aggregate] + place] = row;
}

extern "C" __global__ void fvm_sort_members(const SortMembersParams p) {
    const uint32_t aggregate = thread_row();
    if (aggregate >= p.count) return;
    const uint32_t first = p.starts[aggregate], last = p.starts[aggregate + 1];
    for (uint32_t next = first + 1; next < last; ++next) {
        const uint32_t member = p.members[next];
        uint32_t at = next;
        for (; at > first && p.members[at - 1] > member; --at) p.members[at] = p.members[at - 1];
        p.members[at] = member;
    }
}

// Calls `visit(entry, other)` for each fine entry that links an aggregate to another.
template <typename Visit>
__device__ inline void for_each_link(const PatternView& fine, const AggregatesView& aggregates,
                                     uint32_t aggregate, Visit visit) {
    for (uint32_t at = aggregates.starts[aggregate]; at < aggregates.starts[aggregate + 1]; ++at) {
        for (const size_t entry : Entries(fine.starts, aggregates.members[at])) {
            const uint32_t other = aggregates.of_row[fine.columns[entry]];
            if (other != aggregate && other != NO_ROW) visit(entry, other);
        }
    }
}

// Searching anew for each column needs no storage, so a row may have any length.
extern "C" __global__ void fvm_coarse_pattern(const CoarsePatternParams p) {
    const uint32_t row = thread_row();
    if (row >= p.aggregates.count) return;
    uint32_t from = 0;
    const auto next_column = [&] {
        uint32_t least = NO_ROW;
        if (from == NO_ROW) return least;
        for_each_link(p.fine, p.aggregates, row, [&](size_t, uint32_t other) {
            if (other >= from) least = min(least, other);
        });
        from = least == NO_ROW ? NO_ROW : least + 1;
        return least;
    };
    if (p.starts) {
        for (const size_t entry : Entries(p.starts, row)) {
            const uint32_t column = next_column();
            p.out[entry] = column == NO_ROW ? row : column;
        }
    } else {
        uint32_t width = 0;
        while (next_column() != NO_ROW) ++width;
        atomicMax(p.out + row / SLICE_ROWS, width);
    }
}

extern "C" __global__ void fvm_galerkin(const GalerkinParams p) {
    const uint32_t row = thread_row();
    if (row >= p.coarse.rows) return;
    const Entries entries(p.coarse.starts, row);
    for (const size_t entry : entries) p.weights[entry] = 0;
    for_each_link(p.fine, p.aggregates, row, [&](size_t link, uint32_t other) {
        size_t entry = entries.first;
        while (p.coarse.columns[entry] != other) entry += SLICE_ROWS;
        p.weights[entry] += p.fine_weights[link];
    });
    float sum = 0;
    for (uint32_t at = p.aggregates.starts[row]; at < p.aggregates.starts[row + 1]; ++at) {
        sum += p.fine_sums[p.aggregates.members[at]];
    }
    p.sums[row] = sum;
}

extern "C" __global__ void fvm_soften(const SoftenParams p) {
    const uint32_t row = thread_row();
    if (row >= p.pattern.rows) return;
    for (const size_t entry : Entries(p.pattern.starts, row)) {
        const float weight = p.weights[entry];
        const float mirror = p.symmetric ? weight : mirrored(p.pattern, p.weights, row, entry);
        p.softened[entry] = weight - p.share * fmaxf(fminf(weight, mirror), 0.0f);
    }
}

// Negative weights are left out, which enlarges the diagonal and keeps relaxation stable.
template <typename Real>
__device__ inline void diagonal(const DiagonalParams<Real>& p) {
    const uint32_t row = thread_row();
    if (row >= p.pattern.rows) return;
    Real sum = p.sums[row];
    for (const size_t entry : Entries(p.pattern.starts, row)) {
        sum += p.weights[entry] > 0 ? p.weights[entry] : Real(0);
    }
    p.inverse[row] = sum > 0 ? 1 / sum : Real(0);
}

extern "C" __global__ void fvm_diagonal_f32(const DiagonalParams<float> p) {
    diagonal(p);
}

extern "C" __global__ void fvm_diagonal_f64(const DiagonalParams<double> p) {
    diagonal(p);
}
