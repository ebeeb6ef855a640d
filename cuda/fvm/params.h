// The tables that both backends read, and the kernels' parameters.
#pragma once

#include <stdint.h>

/// The most cells in a tile, and the threads of the block that works on it.
constexpr uint32_t TILE_CELLS = 256;
/// The most points that a tile stages: its cells, its halo and a ghost for each boundary face.
constexpr uint32_t TILE_POINTS = 2048;
/// The most fluxes that a tile holds.
constexpr uint32_t TILE_FLUXES = 4096;
/// Face tables hold runs of this many faces, one quantity after another.
constexpr uint32_t FACE_RUN = 16;
/// The quantities of a run in `TilesView::faces`: the three entries of `S / sqrt(S·d)`, then `w`.
constexpr uint32_t FACE_QUANTITIES = 4;
/// Shared memory per point in the gradient pass. An odd number of words spreads over the banks.
constexpr uint32_t SAMPLE_BYTES = 40;
/// A gradient's matrix is singular if its scaled determinant is below this many epsilons.
constexpr uint32_t SINGULAR_EPSILONS = 64;

constexpr uint32_t CONVECTION_BLEND = 0;
constexpr uint32_t CONVECTION_CLAMPED_BLEND = 1;
constexpr uint32_t CONVECTION_MINMOD = 2;
constexpr uint32_t CONVECTION_VAN_LEER = 3;
constexpr uint32_t CONVECTION_SUPERBEE = 4;
constexpr uint32_t CONVECTION_LINEAR_UPWIND = 5;

constexpr uint32_t LIMITER_NONE = 0;
constexpr uint32_t LIMITER_BARTH_JESPERSEN = 1;
constexpr uint32_t LIMITER_VENKATAKRISHNAN = 2;

/// Threads per block of the sparse product.
constexpr uint32_t CSR_BLOCK = 256;

/// Consecutive cells, with their ranges in the other tables.
///
/// A tile numbers its points as cells, then halo, then ghosts; and its fluxes as faces, then
/// boundary faces, then one zero. A face between two tiles is in both, with the same direction.
struct alignas(16) Tile {
    uint32_t first_cell;
    uint32_t cells;
    uint32_t first_halo;
    uint32_t halo;
    uint32_t first_face;
    /// A multiple of `FACE_RUN`: the last run is padded with faces that no cell refers to.
    uint32_t faces;
    uint32_t first_boundary;
    uint32_t boundary;
    /// Rows of `TILE_CELLS` words in `neighbours` and `slots`, two 16-bit entries to a word.
    uint32_t first_row;
    uint32_t rows;
    uint32_t unused[2];
};

/// The geometry of a boundary face.
struct BoundaryFace {
    /// The outward area vector.
    double area[3];
    /// From the cell's centroid to the face's.
    double offset[3];
    /// The part of `offset` that is parallel to the face.
    double tangent[3];
    /// The cell's place in its tile.
    uint64_t cell;
};

/// Any boundary condition, on one face and for one component. With `inner` the cell's value carried
/// along the tangent, the face has `inner + pull (target - inner) + lift`, and the outward flux is
/// `mass` times that, plus `conductance (inner - target) + flux`.
struct BoundaryLaw {
    double pull;
    double target;
    double lift;
    double conductance;
    double flux;
    double mass;
};

/// The mesh, cut into tiles.
template <typename Real>
struct TilesView {
    const Tile* tiles;
    /// Three coordinates for each cell, then for each periodic image. Differences of these are
    /// small, so they keep full precision whatever `Real` is.
    const double* centres;
    /// The cell that each periodic image shows.
    const uint32_t* images;
    /// Indices into `centres`.
    const uint32_t* halo;
    /// For each face of each cell, the point beyond it; the cell itself as padding.
    const uint32_t* neighbours;
    /// For each face of each cell, twice its flux's number, plus one if that flux enters.
    const uint32_t* slots;
    /// For each face, the point that it leaves and, in the upper half, the one that it enters.
    const uint32_t* ends;
    const Real* faces;
    /// Runs of the three entries of the vector from the first point to the face's centroid.
    const Real* offsets;
    /// `S·S / S·d` for each face.
    const Real* conductances;
    const Real* volumes;
    const BoundaryFace* boundary;
    uint32_t cells;
    uint32_t boundary_faces;
};

/// A symmetric matrix.
template <typename Real>
struct Symmetric {
    Real xx, xy, xz, yy, yz, zz;
};

/// Cell arrays hold one component after another.
template <typename Real>
struct GradientParams {
    TilesView<Real> mesh;
    const BoundaryLaw* laws;
    const Real* values;
    /// Four numbers for each cell: its gradient, then a copy of its value.
    Real* slopes;
    /// The factor that keeps each cell's reconstruction in bounds. Written if there is a limiter.
    Real* limits;
    /// The projector on the directions in which the mesh has no extent.
    Symmetric<Real> unspanned;
    Real smoothing;
    uint32_t components;
    uint32_t green_gauss;
    uint32_t limiter;
};

/// A null pointer stands for zero mass flux, no sources, no limiter or uniform diffusivity.
template <typename Real>
struct FluxParams {
    TilesView<Real> mesh;
    const BoundaryLaw* laws;
    const Real* values;
    const Real* slopes;
    const Real* limits;
    const Real* mass;
    /// One for each component.
    const Real* diffusivity;
    const Real* cell_diffusivity;
    const Real* sources;
    Real* residual;
    Real blend;
    uint32_t components;
    uint32_t convection;
    uint32_t corrected;
};

template <typename Real>
struct CsrParams {
    const uint32_t* starts;
    const uint32_t* columns;
    const Real* values;
    const Real* x;
    Real* y;
    uint32_t rows;
    /// A row is shared by two to this power threads, at most a warp.
    uint32_t log_lanes;
};
