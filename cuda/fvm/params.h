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

/// A solver's matrix holds slices of this many rows, each padded to its longest row.
constexpr uint32_t SLICE_ROWS = 32;
/// Threads per block of the kernels that give each row a thread.
constexpr uint32_t ROW_BLOCK = 256;
/// No row: the partner or the aggregate of a row that has none.
constexpr uint32_t NO_ROW = 0xffffffff;
/// A row without a partner joins a pair if their link has this share of its strongest link.
constexpr float JOIN_STRENGTH = 0.25f;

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
    /// Read only by the kernels for materials.
    const Real* cell_diffusivity;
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

/// Where a matrix has entries off its diagonal. Row `i` of its product with `x` is
/// `sums[i] x[i] + Σ weights[e] (x[i] - x[columns[e]])`, a form that cancels nothing.
struct PatternView {
    /// Where each slice begins, in runs of `SLICE_ROWS` entries: one from each of its rows.
    const uint32_t* starts;
    /// Padding refers to the row itself.
    const uint32_t* columns;
    uint32_t rows;
};

/// Sets of rows, each of which is one row of a coarser matrix.
struct AggregatesView {
    const uint32_t* of_row;
    const uint32_t* starts;
    const uint32_t* members;
    uint32_t count;
};

/// Null pointers are as in `FluxParams`. All arrays are those of one component.
struct AssembleParams {
    TilesView<double> mesh;
    const BoundaryLaw* laws;
    const double* mass;
    const double* diffusivity;
    const double* cell_diffusivity;
    PatternView pattern;
    double* weights;
    double* sums;
};

struct ConnectParams {
    TilesView<double> mesh;
    const uint32_t* starts;
    uint32_t* columns;
};

struct StrengthParams {
    PatternView pattern;
    const float* weights;
    float* strengths;
    float* strongest;
    uint32_t symmetric;
};

/// Two rows are a pair once they choose each other.
struct ProposeParams {
    PatternView pattern;
    const float* strengths;
    const float* strongest;
    const uint32_t* earlier;
    uint32_t* choices;
    float threshold;
};

struct RootParams {
    PatternView pattern;
    const float* strengths;
    const float* strongest;
    const uint32_t* choices;
    /// The row that stands for each row's set, and whether that is the row itself.
    uint32_t* roots;
    uint32_t* is_root;
    /// Whether rows without links get no root.
    uint32_t first;
};

struct MergeParams {
    const uint32_t* roots;
    const uint32_t* numbers;
    uint32_t* of_row;
    uint32_t rows;
    /// Whether each row is still on its own, and `of_row` not yet written.
    uint32_t first;
};

/// Counts the members of aggregates, and then, with `counts` summed into `starts`, lists them.
struct MemberParams {
    const uint32_t* of_row;
    const uint32_t* starts;
    uint32_t* counts;
    uint32_t* members;
    uint32_t rows;
};

struct SortMembersParams {
    const uint32_t* starts;
    uint32_t* members;
    uint32_t count;
};

/// Finds the widths of the coarse slices, and then, with those summed into `starts`, the columns.
struct CoarsePatternParams {
    PatternView fine;
    AggregatesView aggregates;
    const uint32_t* starts;
    uint32_t* out;
};

struct GalerkinParams {
    PatternView fine;
    const float* fine_weights;
    const float* fine_sums;
    AggregatesView aggregates;
    PatternView coarse;
    float* weights;
    float* sums;
};

struct SoftenParams {
    PatternView pattern;
    const float* weights;
    float* softened;
    float share;
    uint32_t symmetric;
};

template <typename Real>
struct DiagonalParams {
    PatternView pattern;
    const Real* weights;
    const Real* sums;
    Real* inverse;
};

struct ProductParams {
    PatternView pattern;
    const double* weights;
    const double* sums;
    const double* x;
    double* y;
};

/// Writes `x + damping inverse (b - A x)`, or `b - A x` if `inverse` is null.
struct RelaxParams {
    PatternView pattern;
    const float* weights;
    const float* sums;
    const float* inverse;
    const float* b;
    const float* x;
    float* out;
    float damping;
};

/// Sums a residual over aggregates into `b`, and relaxes once from zero into `x`.
struct RestrictParams {
    AggregatesView aggregates;
    const float* residual;
    const float* inverse;
    float* b;
    float* x;
    float damping;
};

/// Narrows a residual into `b`, and relaxes once from zero into `x`.
struct EnterParams {
    const double* residual;
    const float* inverse;
    float* b;
    float* x;
    float damping;
    uint32_t rows;
};

struct ProlongParams {
    const uint32_t* of_row;
    const float* coarse;
    float* x;
    uint32_t rows;
};

struct DenseParams {
    const double* inverse;
    const float* b;
    float* x;
    uint32_t rows;
};

template <typename From, typename To>
struct ConvertParams {
    const From* x;
    To* y;
    double scale;
    uint64_t len;
};

/// `y = a x z + b y`, where a null `z` stands for ones, and `y` is not read if `b` is zero.
struct CombineParams {
    const double* x;
    const double* z;
    double* y;
    double a;
    double b;
    uint64_t len;
};

struct TightenParams {
    const double* wanted;
    double* limits;
    double margin;
    uint64_t len;
};
