// The matrix of two-point diffusion and upwind convection: a block for each tile, a thread for each
// cell. A row's entries follow the cell's faces, and a boundary face leaves padding.

#include "rows.cuh"
#include "tile.cuh"

using namespace fvm;

// The `index`th entry of this thread's column of `neighbours` or `slots`.
__device__ inline uint32_t entry_of(const uint32_t* table, const Tile& tile, uint32_t index) {
    const size_t word = size_t(tile.first_row + index / 2) * TILE_CELLS + threadIdx.x;
    return table[word] >> (index % 2 * 16) & 0xffff;
}

extern "C" __global__ void fvm_connect(const ConnectParams p) {
    const Tile tile = p.mesh.tiles[blockIdx.x];
    if (threadIdx.x >= tile.cells) return;
    const uint32_t row = tile.first_cell + threadIdx.x;
    uint32_t index = 0;
    for (const size_t entry : Entries(p.starts, row)) {
        const uint32_t point =
            index < 2 * tile.rows ? entry_of(p.mesh.neighbours, tile, index++) : threadIdx.x;
        uint32_t column = row;
        if (point < tile.cells) {
            column = tile.first_cell + point;
        } else if (point < tile.cells + tile.halo) {
            column = p.mesh.halo[tile.first_halo + point - tile.cells];
            if (column >= p.mesh.cells) column = p.mesh.images[column - p.mesh.cells];
        }
        p.columns[entry] = column;
    }
}

extern "C" __global__ void fvm_assemble(const AssembleParams p) {
    const Tile tile = p.mesh.tiles[blockIdx.x];
    if (threadIdx.x >= tile.cells) return;
    const uint32_t row = tile.first_cell + threadIdx.x;
    uint32_t index = 0;
    double outflow = 0, held = 0;
    for (const size_t entry : Entries(p.pattern.starts, row)) {
        if (index == 2 * tile.rows) break;
        const uint32_t slot = entry_of(p.mesh.slots, tile, index++);
        const uint32_t column = p.pattern.columns[entry];
        double weight = 0;
        if (slot / 2 < tile.faces) {
            const uint32_t face = tile.first_face + slot / 2;
            const bool enters = slot % 2 != 0;
            const double mass = !p.mass ? 0 : enters ? -p.mass[face] : p.mass[face];
            double gamma = *p.diffusivity;
            if (p.cell_diffusivity) {
                gamma = face_diffusivity(p.cell_diffusivity[enters ? column : row],
                                         p.cell_diffusivity[enters ? row : column],
                                         in_run<FACE_QUANTITIES>(p.mesh.faces, face)[3 * FACE_RUN]);
            }
            if (column != row) weight = gamma * p.mesh.conductances[face] + larger(-mass, 0.0);
            outflow += mass;
        } else if (slot / 2 < tile.faces + tile.boundary) {
            const BoundaryLaw law = p.laws[tile.first_boundary + slot / 2 - tile.faces];
            outflow += law.mass;
            held += law.conductance - law.mass * law.pull;
        }
        p.weights[entry] = weight;
    }
    p.sums[row] = larger(outflow + held, 0.0);
}
