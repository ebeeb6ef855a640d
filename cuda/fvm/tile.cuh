// Reading a tile's tables.
#pragma once

#include "arithmetic.cuh"
#include "gpu_core.cuh"
#include "params.h"

namespace fvm {

static_assert(TILE_POINTS <= 1 << 16 && 2 * TILE_FLUXES <= 1 << 16, "entries have 16 bits");

// A cell's gradient and value, which together fill whole memory sectors.
template <typename Real>
struct alignas(16) Slope {
    Vector<Real> gradient;
    Real value;
};

// The components of a tile get neighbouring blocks, so they share its geometry through the cache.
struct Work {
    Tile tile;
    uint32_t component;

    __device__ Work(const Tile* tiles, uint32_t components)
        : tile(tiles[blockIdx.x / components]), component(blockIdx.x % components) {}
};

// Calls `stage(place, centre, cell)` for the tile's cells and halo, shared among the block.
template <typename Real, typename Stage>
__device__ inline void for_each_point(const TilesView<Real>& mesh, const Tile& tile, Stage stage) {
    const uint32_t* halo = mesh.halo + tile.first_halo;
    const auto halo_at = [&](uint32_t i) { return i < tile.halo ? __ldcs(halo + i) : 0u; };
    // Each index is asked for a step before it is needed.
    uint32_t next = halo_at(threadIdx.x);
    if (threadIdx.x < tile.cells) {
        const uint32_t cell = tile.first_cell + threadIdx.x;
        stage(threadIdx.x, mesh.centres + 3 * size_t(cell), cell);
    }
#pragma unroll 1
    for (uint32_t i = threadIdx.x; i < tile.halo; i += TILE_CELLS) {
        const uint32_t point = next;
        next = halo_at(i + TILE_CELLS);
        const uint32_t cell = point < mesh.cells ? point : mesh.images[point - mesh.cells];
        stage(tile.cells + i, mesh.centres + 3 * size_t(point), cell);
    }
}

// This thread's column of `neighbours` or `slots`. The entries of common shapes are loaded on
// construction, so that they arrive while the block waits at a barrier.
class Column {
    static constexpr uint32_t EARLY = 3;
    const uint32_t* words;
    uint32_t rows;
    uint32_t early[EARLY];

   public:
    __device__ Column(const uint32_t* table, const Tile& tile)
        : words(table + size_t(tile.first_row) * TILE_CELLS + threadIdx.x), rows(tile.rows) {
#pragma unroll
        for (uint32_t row = 0; row < EARLY; ++row) {
            early[row] = row < rows ? __ldcs(words + row * TILE_CELLS) : 0u;
        }
    }

    // Calls `visit` with each entry of this column, and the same entry of the `others`.
    template <typename Visit, typename... Others>
    __device__ void for_each(Visit visit, const Others&... others) const {
        const auto both = [&](auto... words) {
            visit((words & 0xffff)...);
            visit((words >> 16)...);
        };
#pragma unroll
        for (uint32_t row = 0; row < EARLY; ++row) {
            if (row < rows) both(early[row], others.early[row]...);
        }
#pragma unroll 1
        for (uint32_t row = EARLY; row < rows; ++row) {
            both(__ldcs(words + row * TILE_CELLS), __ldcs(others.words + row * TILE_CELLS)...);
        }
    }
};

// The first quantity of a face, in a table of runs.
template <uint32_t QUANTITIES, typename Real>
__device__ inline const Real* in_run(const Real* table, uint32_t face) {
    return table + size_t(face / FACE_RUN) * (FACE_RUN * QUANTITIES) + face % FACE_RUN;
}

// The harmonic mean, with weight `w` on the first cell's value in linear interpolation.
template <typename Real>
__device__ inline Real face_diffusivity(Real first, Real second, Real w) {
    w = clamp_to_unit(w);
    const Real mixed = w * first + (1 - w) * second;
    return mixed > 0 ? first * (second / mixed) : Real(0);
}

// How far a boundary face's value lies above `inner`.
template <typename Real>
__device__ inline Real boundary_step(const BoundaryLaw& law, Real inner) {
    return Real(law.pull) * (Real(law.target) - inner) + Real(law.lift);
}

}  // namespace fvm
