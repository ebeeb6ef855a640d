//! Kernel parameters and constants. `cargo xtask bindings` generates this from `params.h`.

#![allow(dead_code, missing_docs, non_camel_case_types, unreachable_pub, clippy::all)]

#[doc = " The most cells in a tile, and the threads of the block that works on it."]
pub const TILE_CELLS: u32 = 256;
#[doc = " The most points that a tile stages: its cells, its halo and a ghost for each boundary face."]
pub const TILE_POINTS: u32 = 2048;
#[doc = " The most fluxes that a tile holds."]
pub const TILE_FLUXES: u32 = 4096;
#[doc = " Face tables hold runs of this many faces, one quantity after another."]
pub const FACE_RUN: u32 = 16;
#[doc = " The quantities of a run in `TilesView::faces`: the three entries of `S / sqrt(S·d)`, then `w`."]
pub const FACE_QUANTITIES: u32 = 4;
#[doc = " Shared memory per point in the gradient pass. An odd number of words spreads over the banks."]
pub const SAMPLE_BYTES: u32 = 40;
#[doc = " A gradient's matrix is singular if its scaled determinant is below this many epsilons."]
pub const SINGULAR_EPSILONS: u32 = 64;
pub const CONVECTION_BLEND: u32 = 0;
pub const CONVECTION_CLAMPED_BLEND: u32 = 1;
pub const CONVECTION_MINMOD: u32 = 2;
pub const CONVECTION_VAN_LEER: u32 = 3;
pub const CONVECTION_SUPERBEE: u32 = 4;
pub const CONVECTION_LINEAR_UPWIND: u32 = 5;
pub const LIMITER_NONE: u32 = 0;
pub const LIMITER_BARTH_JESPERSEN: u32 = 1;
pub const LIMITER_VENKATAKRISHNAN: u32 = 2;
#[doc = " Threads per block of the sparse product."]
pub const CSR_BLOCK: u32 = 256;
#[doc = " Consecutive cells, with their ranges in the other tables.\n\n A tile numbers its points as cells, then halo, then ghosts; and its fluxes as faces, then\n boundary faces, then one zero. A face between two tiles is in both, with the same direction."]
#[repr(C)]
#[repr(align(16))]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Tile {
    pub first_cell: u32,
    pub cells: u32,
    pub first_halo: u32,
    pub halo: u32,
    pub first_face: u32,
    #[doc = " A multiple of `FACE_RUN`: the last run is padded with faces that no cell refers to."]
    pub faces: u32,
    pub first_boundary: u32,
    pub boundary: u32,
    #[doc = " Rows of `TILE_CELLS` words in `neighbours` and `slots`, two 16-bit entries to a word."]
    pub first_row: u32,
    pub rows: u32,
    pub unused: [u32; 2usize],
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Tile"][::std::mem::size_of::<Tile>() - 48usize];
    ["Alignment of Tile"][::std::mem::align_of::<Tile>() - 16usize];
    ["Offset of field: Tile::first_cell"][::std::mem::offset_of!(Tile, first_cell) - 0usize];
    ["Offset of field: Tile::cells"][::std::mem::offset_of!(Tile, cells) - 4usize];
    ["Offset of field: Tile::first_halo"][::std::mem::offset_of!(Tile, first_halo) - 8usize];
    ["Offset of field: Tile::halo"][::std::mem::offset_of!(Tile, halo) - 12usize];
    ["Offset of field: Tile::first_face"][::std::mem::offset_of!(Tile, first_face) - 16usize];
    ["Offset of field: Tile::faces"][::std::mem::offset_of!(Tile, faces) - 20usize];
    ["Offset of field: Tile::first_boundary"]
        [::std::mem::offset_of!(Tile, first_boundary) - 24usize];
    ["Offset of field: Tile::boundary"][::std::mem::offset_of!(Tile, boundary) - 28usize];
    ["Offset of field: Tile::first_row"][::std::mem::offset_of!(Tile, first_row) - 32usize];
    ["Offset of field: Tile::rows"][::std::mem::offset_of!(Tile, rows) - 36usize];
    ["Offset of field: Tile::unused"][::std::mem::offset_of!(Tile, unused) - 40usize];
};
#[doc = " The geometry of a boundary face."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct BoundaryFace {
    #[doc = " The outward area vector."]
    pub area: [f64; 3usize],
    #[doc = " From the cell's centroid to the face's."]
    pub offset: [f64; 3usize],
    #[doc = " The part of `offset` that is parallel to the face."]
    pub tangent: [f64; 3usize],
    #[doc = " The cell's place in its tile."]
    pub cell: u64,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of BoundaryFace"][::std::mem::size_of::<BoundaryFace>() - 80usize];
    ["Alignment of BoundaryFace"][::std::mem::align_of::<BoundaryFace>() - 8usize];
    ["Offset of field: BoundaryFace::area"][::std::mem::offset_of!(BoundaryFace, area) - 0usize];
    ["Offset of field: BoundaryFace::offset"]
        [::std::mem::offset_of!(BoundaryFace, offset) - 24usize];
    ["Offset of field: BoundaryFace::tangent"]
        [::std::mem::offset_of!(BoundaryFace, tangent) - 48usize];
    ["Offset of field: BoundaryFace::cell"][::std::mem::offset_of!(BoundaryFace, cell) - 72usize];
};
#[doc = " Any boundary condition, on one face and for one component. With `inner` the cell's value carried\n along the tangent, the face has `inner + pull (target - inner) + lift`, and the outward flux is\n `mass` times that, plus `conductance (inner - target) + flux`."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct BoundaryLaw {
    pub pull: f64,
    pub target: f64,
    pub lift: f64,
    pub conductance: f64,
    pub flux: f64,
    pub mass: f64,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of BoundaryLaw"][::std::mem::size_of::<BoundaryLaw>() - 48usize];
    ["Alignment of BoundaryLaw"][::std::mem::align_of::<BoundaryLaw>() - 8usize];
    ["Offset of field: BoundaryLaw::pull"][::std::mem::offset_of!(BoundaryLaw, pull) - 0usize];
    ["Offset of field: BoundaryLaw::target"][::std::mem::offset_of!(BoundaryLaw, target) - 8usize];
    ["Offset of field: BoundaryLaw::lift"][::std::mem::offset_of!(BoundaryLaw, lift) - 16usize];
    ["Offset of field: BoundaryLaw::conductance"]
        [::std::mem::offset_of!(BoundaryLaw, conductance) - 24usize];
    ["Offset of field: BoundaryLaw::flux"][::std::mem::offset_of!(BoundaryLaw, flux) - 32usize];
    ["Offset of field: BoundaryLaw::mass"][::std::mem::offset_of!(BoundaryLaw, mass) - 40usize];
};
#[doc = " The mesh, cut into tiles."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct TilesView<Real> {
    pub tiles: *const Tile,
    #[doc = " Three coordinates for each cell, then for each periodic image. Differences of these are\n small, so they keep full precision whatever `Real` is."]
    pub centres: *const f64,
    #[doc = " The cell that each periodic image shows."]
    pub images: *const u32,
    #[doc = " Indices into `centres`."]
    pub halo: *const u32,
    #[doc = " For each face of each cell, the point beyond it; the cell itself as padding."]
    pub neighbours: *const u32,
    #[doc = " For each face of each cell, twice its flux's number, plus one if that flux enters."]
    pub slots: *const u32,
    #[doc = " For each face, the point that it leaves and, in the upper half, the one that it enters."]
    pub ends: *const u32,
    pub faces: *const Real,
    #[doc = " Runs of the three entries of the vector from the first point to the face's centroid."]
    pub offsets: *const Real,
    #[doc = " `S·S / S·d` for each face."]
    pub conductances: *const Real,
    pub volumes: *const Real,
    pub boundary: *const BoundaryFace,
    pub cells: u32,
    pub boundary_faces: u32,
}
#[doc = " A symmetric matrix."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct Symmetric<Real> {
    pub xx: Real,
    pub xy: Real,
    pub xz: Real,
    pub yy: Real,
    pub yz: Real,
    pub zz: Real,
}
#[doc = " Cell arrays hold one component after another."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct GradientParams<Real> {
    pub mesh: TilesView<Real>,
    pub laws: *const BoundaryLaw,
    pub values: *const Real,
    #[doc = " Four numbers for each cell: its gradient, then a copy of its value."]
    pub slopes: *mut Real,
    #[doc = " The factor that keeps each cell's reconstruction in bounds. Written if there is a limiter."]
    pub limits: *mut Real,
    #[doc = " The projector on the directions in which the mesh has no extent."]
    pub unspanned: Symmetric<Real>,
    pub smoothing: Real,
    pub components: u32,
    pub green_gauss: u32,
    pub limiter: u32,
}
#[doc = " A null pointer stands for zero mass flux, no sources, no limiter or uniform diffusivity."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct FluxParams<Real> {
    pub mesh: TilesView<Real>,
    pub laws: *const BoundaryLaw,
    pub values: *const Real,
    pub slopes: *const Real,
    pub limits: *const Real,
    pub mass: *const Real,
    #[doc = " One for each component."]
    pub diffusivity: *const Real,
    pub cell_diffusivity: *const Real,
    pub sources: *const Real,
    pub residual: *mut Real,
    pub blend: Real,
    pub components: u32,
    pub convection: u32,
    pub corrected: u32,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CsrParams<Real> {
    pub starts: *const u32,
    pub columns: *const u32,
    pub values: *const Real,
    pub x: *const Real,
    pub y: *mut Real,
    pub rows: u32,
    #[doc = " A row is shared by two to this power threads, at most a warp."]
    pub log_lanes: u32,
}
