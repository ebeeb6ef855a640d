// The residual: a block for each tile and component stages its points, computes each face's flux
// once into shared memory, and lets each cell add up its own in a fixed order.

#include "tile.cuh"

namespace fvm {

// The difference `jump` across a face, cut down by the difference `upstream` of it: ψ(r) jump.
template <typename Real>
__device__ inline Real limited(uint32_t convection, Real upstream, Real jump) {
    const Real a = jump < 0 ? -upstream : upstream, b = fabs(jump);
    Real size;
    if (convection == CONVECTION_VAN_LEER) {
        size = 2 * b * (a * reciprocal(a + b));
    } else if (convection == CONVECTION_MINMOD) {
        size = smaller(a, b);
    } else {
        size = larger(smaller(2 * a, b), smaller(a, 2 * b));
    }
    return a >= SMALLEST<Real> ? copysign(size, jump) : Real(0);
}

// Which data a scheme needs. Each family has its own kernels, to keep registers few.
enum class Family {
    // Upwind, linear or a blend, without correction: no gradients at all.
    compact,
    // Any scheme but linear upwind.
    sloped,
    // Linear upwind, which also reads the faces' offsets and the limiter.
    reconstructed,
};

// What a point holds in shared memory.
template <typename Real, bool GRADIENTS>
struct Point {
    Real value;
};

template <typename Real>
struct Point<Real, true> {
    Vector<double> centre;
    Vector<Real> gradient;
    Real value;
};

// What a face reads from the tables. Members that a kernel does not use take no registers.
template <typename Real>
struct Record {
    uint32_t ends;
    Real mass, w, conductance;
    Vector<Real> q, offset;
};

// `MATERIALS` says whether diffusivity is given by cell.
template <typename Real, Family FAMILY, bool MATERIALS>
struct Faces {
    static constexpr bool GRADIENTS = FAMILY != Family::compact;
    static constexpr bool RECONSTRUCTED = FAMILY == Family::reconstructed;

    const FluxParams<Real>& p;
    Point<Real, GRADIENTS>* points;
    Real* limits;
    Real* diffusivities;
    Real diffusivity;

    __device__ void stage(uint32_t place, const double* centre, size_t cell) const {
        if constexpr (GRADIENTS) {
            const auto slope = reinterpret_cast<const Slope<Real>*>(p.slopes)[cell];
            points[place] = {vector_at(centre), slope.gradient, slope.value};
        } else {
            points[place].value = p.values[cell];
        }
        if (RECONSTRUCTED) limits[place] = p.limits ? p.limits[cell] : Real(1);
        if (MATERIALS) diffusivities[place] = p.cell_diffusivity[cell];
    }

    // Records are read once, so they should not push cell data out of the cache.
    __device__ Record<Real> load(uint32_t face) const {
        const auto stream = [](const Real* run) -> Vector<Real> {
            return {__ldcs(run), __ldcs(run + FACE_RUN), __ldcs(run + 2 * FACE_RUN)};
        };
        const Real* geometry = in_run<FACE_QUANTITIES>(p.mesh.faces, face);
        Record<Real> record{};
        record.ends = __ldcs(p.mesh.ends + face);
        if (p.mass) record.mass = __ldcs(p.mass + face);
        if (GRADIENTS || MATERIALS || p.blend != 0) record.w = __ldcs(geometry + 3 * FACE_RUN);
        if (GRADIENTS) record.q = stream(geometry);
        if (!GRADIENTS) record.conductance = __ldcs(p.mesh.conductances + face);
        if (RECONSTRUCTED) record.offset = stream(in_run<3>(p.mesh.offsets, face));
        return record;
    }

    // The share of the downwind cell in a blend, if it has `share` in linear interpolation.
    __device__ Real blended(Real share) const {
        const Real blend = p.blend * share;
        return p.convection == CONVECTION_CLAMPED_BLEND ? clamp_to_unit(blend) : blend;
    }

    __device__ Real internal(const Record<Real>& face) const {
        const uint32_t from = face.ends & 0xffff, to = face.ends >> 16;
        const Point<Real, GRADIENTS> first = points[from], second = points[to];
        const bool forward = face.mass >= 0;
        const Real w = face.w, share = forward ? 1 - w : w, jump = second.value - first.value;
        // The value that the mass flux carries, and `S·∇φ`.
        Real carried = forward ? first.value : second.value, normal;
        if constexpr (GRADIENTS) {
            const Vector<Real> d = (second.centre - first.centre).template as<Real>(), q = face.q;
            const Real along_first = first.gradient.dot(d), along_second = second.gradient.dot(d);
            const Real along = w * along_first + (1 - w) * along_second;
            const Real across = w * q.dot(first.gradient) + (1 - w) * q.dot(second.gradient);
            // With `q = S / sqrt(S·d)`, the conductance is `q·q` and `S` is `(q·d) q`.
            normal = p.corrected ? q.dot(q) * (jump - along) + q.dot(d) * across : q.dot(q) * jump;
            if constexpr (RECONSTRUCTED) {
                const Real change = forward ? first.gradient.dot(face.offset)
                                            : second.gradient.dot(face.offset) - along_second;
                carried += limits[forward ? from : to] * change;
            } else if (p.convection >= CONVECTION_MINMOD) {
                const Real upstream = 2 * (forward ? along_first : along_second) - jump;
                carried += (forward ? share : -share) * limited(p.convection, upstream, jump);
            } else {
                carried += blended(share) * (forward ? jump : -jump);
            }
        } else {
            normal = face.conductance * jump;
            if (p.blend != 0) carried += blended(share) * (forward ? jump : -jump);
        }
        const Real gamma =
            MATERIALS ? face_diffusivity(diffusivities[from], diffusivities[to], w) : diffusivity;
        return face.mass * carried - gamma * normal;
    }

    __device__ Real boundary(const BoundaryFace& face, const BoundaryLaw& law) const {
        const Point<Real, GRADIENTS>& cell = points[face.cell];
        Real inner = cell.value, carried = cell.value;
        if constexpr (GRADIENTS) {
            if (p.corrected) {
                const Real shift = cell.gradient.dot(vector_at(face.tangent).template as<Real>());
                inner += shift;
                // Upwind would lose its bounds by it.
                const bool upwind = p.convection < CONVECTION_MINMOD && p.blend == 0;
                carried += RECONSTRUCTED ? limits[face.cell] * shift : upwind ? 0 : shift;
            }
        }
        return Real(law.mass) * (carried + boundary_step(law, carried)) +
               Real(law.conductance) * (inner - Real(law.target)) + Real(law.flux);
    }
};

template <typename Real, Family FAMILY, bool MATERIALS>
__device__ void flux(const FluxParams<Real>& p) {
    using Scheme = Faces<Real, FAMILY, MATERIALS>;
    const Work work(p.mesh.tiles, p.components);
    const Tile& tile = work.tile;
    const size_t base = size_t(work.component) * p.mesh.cells;
    const uint32_t staged = tile.cells + tile.halo;
    auto* points = gpu_core::dynamic_shared<Point<Real, Scheme::GRADIENTS>>();
    Real* limits = reinterpret_cast<Real*>(points + staged);
    Real* diffusivities = limits + (Scheme::RECONSTRUCTED ? staged : 0);
    Real* fluxes = diffusivities + (MATERIALS ? staged : 0);
    const Scheme faces{p, points, limits, diffusivities, p.diffusivity[work.component]};

    for_each_point(p.mesh, tile, [&](uint32_t place, const double* centre, uint32_t cell) {
        faces.stage(place, centre, base + cell);
    });
    __syncthreads();

#pragma unroll 1
    for (uint32_t i = threadIdx.x; i < tile.faces; i += TILE_CELLS) {
        fluxes[i] = faces.internal(faces.load(tile.first_face + i));
    }
    const Column slots(p.mesh.slots, tile);
    const size_t cell = base + tile.first_cell + threadIdx.x;
    Real sum = p.sources && threadIdx.x < tile.cells ? -__ldcs(p.sources + cell) : Real(0);
    const BoundaryLaw* laws = p.laws + size_t(work.component) * p.mesh.boundary_faces;
    // The last threads had the fewest faces.
#pragma unroll 1
    for (uint32_t i = TILE_CELLS - 1 - threadIdx.x; i < tile.boundary; i += TILE_CELLS) {
        const uint32_t index = tile.first_boundary + i;
        fluxes[tile.faces + i] = faces.boundary(p.mesh.boundary[index], laws[index]);
    }
    if (threadIdx.x == 0) fluxes[tile.faces + tile.boundary] = 0;
    __syncthreads();
    if (threadIdx.x >= tile.cells) return;

    slots.for_each([&](uint32_t slot) { sum += slot % 2 ? -fluxes[slot / 2] : fluxes[slot / 2]; });
    p.residual[cell] = sum;
}

}  // namespace fvm

// The registers that let eight, five and four blocks share a multiprocessor. Eight is more than
// some cards can hold, so it cannot be asked for as such.
#define COMPACT_BOUNDS __maxnreg__(32)
#define SLOPED_BOUNDS __launch_bounds__(TILE_CELLS, 5)
#define RECONSTRUCTED_BOUNDS __launch_bounds__(TILE_CELLS, 4)

#define FLUX_KERNEL(name, Real, family, materials, bounds)             \
    extern "C" __global__ void bounds name(const FluxParams<Real> p) { \
        fvm::flux<Real, fvm::Family::family, materials>(p);            \
    }

#define FLUX_FAMILY(family, bounds)                                        \
    FLUX_KERNEL(fvm_##family##_f32, float, family, false, bounds)          \
    FLUX_KERNEL(fvm_##family##_f64, double, family, false, bounds)         \
    FLUX_KERNEL(fvm_##family##_materials_f32, float, family, true, bounds) \
    FLUX_KERNEL(fvm_##family##_materials_f64, double, family, true, bounds)

FLUX_FAMILY(compact, COMPACT_BOUNDS)
FLUX_FAMILY(sloped, SLOPED_BOUNDS)
FLUX_FAMILY(reconstructed, RECONSTRUCTED_BOUNDS)
