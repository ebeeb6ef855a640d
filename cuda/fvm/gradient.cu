// Cell gradients and their limiters: a block for each tile and component, a thread for each cell.
//
// A boundary value depends on the gradient through the tangential offset. Moving that term to the
// other side leaves a ghost point with a known value, which is then a neighbour like any other.
//
// Where diffusivity jumps, so does the normal slope. The neighbour's distance from the face is then
// stretched by the ratio of diffusivities, which makes piecewise linear fields exact.

#include "tile.cuh"

namespace fvm {

template <typename Real>
struct Sample {
    Vector<double> centre;
    Real value;
    double diffusivity;
};
static_assert(sizeof(Sample<float>) == SAMPLE_BYTES && sizeof(Sample<double>) == SAMPLE_BYTES);

template <typename Real>
struct System {
    Vector<Real> x, y, z, right;

    // Cramer's rule. A singular system leaves `solution` as it is.
    __device__ bool solve(Vector<Real>& solution) const {
        const Vector<Real> yz = y.cross(z), zx = z.cross(x), xy = x.cross(y);
        const Real determinant = x.dot(yz), scale = (x.x + y.y + z.z) * Real(1.0 / 3);
        const Real least = Real(SINGULAR_EPSILONS) * EPSILON<Real> * fabs(scale * scale * scale);
        if (!(determinant > least)) return false;
        solution = (yz * right.x + zx * right.y + xy * right.z) * reciprocal(determinant);
        return true;
    }
};

template <typename Real>
struct Stencil {
    const GradientParams<Real>& p;
    const Tile& tile;
    const Sample<Real>* samples;
    Sample<Real> own;

    __device__ Vector<Real> towards(uint32_t point) const {
        return (samples[point].centre - own.centre).template as<Real>();
    }

    // `for_each(add)` calls `add(d, jump)` for each neighbour.
    template <typename ForEach>
    __device__ bool fit(ForEach for_each, Vector<Real>& gradient) const {
        Symmetric<Real> m = p.unspanned;
        Vector<Real> right{};
        for_each([&](Vector<Real> d, Real jump) {
            const Vector<Real> scaled = d * reciprocal(d.dot(d));
            m.xx += scaled.x * d.x, m.xy += scaled.x * d.y, m.xz += scaled.x * d.z;
            m.yy += scaled.y * d.y, m.yz += scaled.y * d.z, m.zz += scaled.z * d.z;
            right = right + scaled * jump;
        });
        const System<Real> system{
            {m.xx, m.xy, m.xz}, {m.xy, m.yy, m.yz}, {m.xz, m.yz, m.zz}, right};
        return system.solve(gradient);
    }

    __device__ bool least_squares(const Column& neighbours, Vector<Real>& gradient) const {
        const auto for_each = [&](auto add) {
            neighbours.for_each([&](uint32_t point) {
                if (point != threadIdx.x) add(towards(point), samples[point].value - own.value);
            });
        };
        return fit(for_each, gradient);
    }

    __device__ bool refracted(const Column& neighbours, Vector<Real>& gradient) const {
        const auto for_each = [&](auto add) {
            const auto visit = [&](uint32_t point, uint32_t slot) {
                if (point == threadIdx.x) return;
                Vector<Real> d = towards(point);
                Real jump = samples[point].value - own.value;
                if (slot / 2 < tile.faces && samples[point].diffusivity != own.diffusivity) {
                    const Real* record =
                        in_run<FACE_QUANTITIES>(p.mesh.faces, tile.first_face + slot / 2);
                    const Vector<Real> q = vector_at(record, FACE_RUN);
                    const Real w = clamp_to_unit(record[3 * FACE_RUN]);
                    const Real depth = (slot % 2 ? 1 - w : w) * q.dot(d) / q.dot(q);
                    const double other = samples[point].diffusivity;
                    const Real share = Real(other / (other + own.diffusivity));
                    d = d * share + q * ((1 - 2 * share) * depth);
                    jump *= share;
                }
                if (d.dot(d) > 0) add(d, jump);
            };
            neighbours.for_each(visit, Column(p.mesh.slots, tile));
        };
        return fit(for_each, gradient);
    }

    // A visitor of points and slots that calls `internal(point, face, enters)` or
    // `boundary(point, face)`.
    template <typename Internal, typename Boundary>
    __device__ auto by_kind(Internal internal, Boundary boundary) const {
        return [=](uint32_t point, uint32_t slot) {
            if (slot / 2 < tile.faces) {
                internal(point, tile.first_face + slot / 2, slot % 2 != 0);
            } else if (point != threadIdx.x) {
                boundary(point, p.mesh.boundary[tile.first_boundary + slot / 2 - tile.faces]);
            }
        };
    }

    __device__ Vector<Real> green_gauss() const {
        const Real per_volume = 1 / p.mesh.volumes[tile.first_cell + threadIdx.x];
        System<Real> system{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {}};
        const auto each_face = by_kind(
            [&](uint32_t point, uint32_t face, bool enters) {
                const Real* record = in_run<FACE_QUANTITIES>(p.mesh.faces, face);
                const Vector<Real> q = vector_at(record, FACE_RUN);
                const Real w = record[3 * FACE_RUN], jump = samples[point].value - own.value;
                const Vector<Real> area = q * (q.dot(towards(point)) * per_volume);
                system.right = system.right + area * ((enters ? w : 1 - w) * jump);
            },
            [&](uint32_t point, const BoundaryFace& face) {
                const Vector<Real> area = vector_at(face.area).template as<Real>() * per_volume;
                const auto rest = vector_at(face.offset).template as<Real>() - towards(point);
                system.x = system.x - rest * area.x;
                system.y = system.y - rest * area.y;
                system.z = system.z - rest * area.z;
                system.right = system.right + area * (samples[point].value - own.value);
            });
        // This loop stays rolled: as a fallback, it must not take registers from least squares.
#pragma unroll 1
        for (uint32_t entry = 0; entry < 2 * tile.rows; ++entry) {
            const size_t word = size_t(tile.first_row + entry / 2) * TILE_CELLS + threadIdx.x;
            const uint32_t shift = entry % 2 * 16;
            each_face(p.mesh.neighbours[word] >> shift & 0xffff,
                      p.mesh.slots[word] >> shift & 0xffff);
        }
        Vector<Real> gradient = system.right;
        system.solve(gradient);
        return gradient;
    }

    // The share of a reconstructed `change` to keep, given `room` up to the neighbours' extreme.
    __device__ Real allowed(Real room, Real change) const {
        if (!(room < 2 * change)) return 1;
        if (p.limiter == LIMITER_BARTH_JESPERSEN) return smaller(room / change, Real(1));
        const Real scale = larger(change, p.smoothing);
        const Real a = room / scale, b = change / scale, e = p.smoothing / scale;
        return (a * a + e * e + 2 * a * b) / (a * a + e * e + a * b + 2 * b * b);
    }

    __device__ Real limit(const Column& neighbours, Vector<Real> gradient) const {
        Real above = 0, below = 0, rise = 0, fall = 0;
        const auto visit = [&](uint32_t point, Vector<Real> offset) {
            const Real jump = samples[point].value - own.value, change = gradient.dot(offset);
            above = larger(jump, above), below = larger(-jump, below);
            rise = larger(change, rise), fall = larger(-change, fall);
        };
        const auto each_face = by_kind(
            [&](uint32_t point, uint32_t face, bool enters) {
                const Vector<Real> offset = vector_at(in_run<3>(p.mesh.offsets, face), FACE_RUN);
                visit(point, enters ? offset + towards(point) : offset);
            },
            [&](uint32_t point, const BoundaryFace& face) {
                visit(point, vector_at(face.offset).template as<Real>());
                // What the face carries is reconstructed along it.
                visit(point, vector_at(face.tangent).template as<Real>());
            });
        neighbours.for_each(each_face, Column(p.mesh.slots, tile));
        return smaller(allowed(above, rise), allowed(below, fall));
    }
};

template <typename Real, bool LIMITED, bool MATERIALS>
__device__ void gradient(const GradientParams<Real>& p) {
    const Work work(p.mesh.tiles, p.components);
    const Tile& tile = work.tile;
    const size_t base = size_t(work.component) * p.mesh.cells;
    const Real* values = p.values + base;
    Sample<Real>* samples = gpu_core::dynamic_shared<Sample<Real>>();

    const Column neighbours(p.mesh.neighbours, tile);
    for_each_point(p.mesh, tile, [&](uint32_t place, const double* centre, uint32_t cell) {
        const Real value = __ldg(values + cell);
        samples[place].centre = {__ldg(centre), __ldg(centre + 1), __ldg(centre + 2)};
        samples[place].value = value;
        if (MATERIALS) samples[place].diffusivity = p.cell_diffusivity[base + cell];
    });
#pragma unroll 1
    for (uint32_t i = threadIdx.x; i < tile.boundary; i += TILE_CELLS) {
        const uint32_t index = tile.first_boundary + i;
        const BoundaryFace& face = p.mesh.boundary[index];
        const BoundaryLaw law = p.laws[size_t(work.component) * p.mesh.boundary_faces + index];
        const size_t cell = tile.first_cell + face.cell;
        const auto reach = vector_at(face.offset) - vector_at(face.tangent) * (1 - law.pull);
        const Real value = values[cell];
        Sample<Real>& ghost = samples[tile.cells + tile.halo + i];
        ghost.centre = vector_at(p.mesh.centres + 3 * cell) + reach;
        ghost.value = value + boundary_step(law, value);
    }
    __syncthreads();
    if (threadIdx.x >= tile.cells) return;

    const Stencil<Real> stencil{p, tile, samples, samples[threadIdx.x]};
    Vector<Real> gradient;
    if (p.green_gauss || !(MATERIALS ? stencil.refracted(neighbours, gradient)
                                     : stencil.least_squares(neighbours, gradient))) {
        gradient = stencil.green_gauss();
    }
    const size_t cell = base + tile.first_cell + threadIdx.x;
    reinterpret_cast<Slope<Real>*>(p.slopes)[cell] = {gradient, stencil.own.value};
    if (LIMITED && p.limits) p.limits[cell] = stencil.limit(neighbours, gradient);
}

}  // namespace fvm

// Blocks per multiprocessor that the registers must allow.
constexpr int PLAIN_BLOCKS = 5;
constexpr int LIMITED_BLOCKS = 4;

#define GRADIENT_KERNEL(name, Real, limited, materials, blocks)      \
    extern "C" __global__ void __launch_bounds__(TILE_CELLS, blocks) \
        name(const GradientParams<Real> p) {                         \
        fvm::gradient<Real, limited, materials>(p);                  \
    }

GRADIENT_KERNEL(fvm_gradient_f32, float, false, false, PLAIN_BLOCKS)
GRADIENT_KERNEL(fvm_gradient_f64, double, false, false, PLAIN_BLOCKS)
GRADIENT_KERNEL(fvm_limited_gradient_f32, float, true, false, LIMITED_BLOCKS)
GRADIENT_KERNEL(fvm_limited_gradient_f64, double, true, false, LIMITED_BLOCKS)
GRADIENT_KERNEL(fvm_refracted_gradient_f32, float, true, true, LIMITED_BLOCKS)
GRADIENT_KERNEL(fvm_refracted_gradient_f64, double, true, true, LIMITED_BLOCKS)
