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
#[doc = " A solver's matrix holds slices of this many rows, each padded to its longest row."]
pub const SLICE_ROWS: u32 = 32;
#[doc = " Threads per block of the kernels that give each row a thread."]
pub const ROW_BLOCK: u32 = 256;
#[doc = " No row: the partner or the aggregate of a row that has none."]
pub const NO_ROW: u32 = 4294967295;
#[doc = " A row without a partner joins a pair if their link has this share of its strongest link."]
pub const JOIN_STRENGTH: f32 = 0.25;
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
    #[doc = " Read only by the kernels for materials."]
    pub cell_diffusivity: *const Real,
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
#[doc = " Where a matrix has entries off its diagonal. Row `i` of its product with `x` is\n `sums[i] x[i] + Σ weights[e] (x[i] - x[columns[e]])`, a form that cancels nothing."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct PatternView {
    #[doc = " Where each slice begins, in runs of `SLICE_ROWS` entries: one from each of its rows."]
    pub starts: *const u32,
    #[doc = " Padding refers to the row itself."]
    pub columns: *const u32,
    pub rows: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of PatternView"][::std::mem::size_of::<PatternView>() - 24usize];
    ["Alignment of PatternView"][::std::mem::align_of::<PatternView>() - 8usize];
    ["Offset of field: PatternView::starts"][::std::mem::offset_of!(PatternView, starts) - 0usize];
    ["Offset of field: PatternView::columns"]
        [::std::mem::offset_of!(PatternView, columns) - 8usize];
    ["Offset of field: PatternView::rows"][::std::mem::offset_of!(PatternView, rows) - 16usize];
};
#[doc = " Sets of rows, each of which is one row of a coarser matrix."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct AggregatesView {
    pub of_row: *const u32,
    pub starts: *const u32,
    pub members: *const u32,
    pub count: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of AggregatesView"][::std::mem::size_of::<AggregatesView>() - 32usize];
    ["Alignment of AggregatesView"][::std::mem::align_of::<AggregatesView>() - 8usize];
    ["Offset of field: AggregatesView::of_row"]
        [::std::mem::offset_of!(AggregatesView, of_row) - 0usize];
    ["Offset of field: AggregatesView::starts"]
        [::std::mem::offset_of!(AggregatesView, starts) - 8usize];
    ["Offset of field: AggregatesView::members"]
        [::std::mem::offset_of!(AggregatesView, members) - 16usize];
    ["Offset of field: AggregatesView::count"]
        [::std::mem::offset_of!(AggregatesView, count) - 24usize];
};
#[doc = " Null pointers are as in `FluxParams`. All arrays are those of one component."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct AssembleParams {
    pub mesh: TilesView<f64>,
    pub laws: *const BoundaryLaw,
    pub mass: *const f64,
    pub diffusivity: *const f64,
    pub cell_diffusivity: *const f64,
    pub pattern: PatternView,
    pub weights: *mut f64,
    pub sums: *mut f64,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of AssembleParams"][::std::mem::size_of::<AssembleParams>() - 176usize];
    ["Alignment of AssembleParams"][::std::mem::align_of::<AssembleParams>() - 8usize];
    ["Offset of field: AssembleParams::mesh"]
        [::std::mem::offset_of!(AssembleParams, mesh) - 0usize];
    ["Offset of field: AssembleParams::laws"]
        [::std::mem::offset_of!(AssembleParams, laws) - 104usize];
    ["Offset of field: AssembleParams::mass"]
        [::std::mem::offset_of!(AssembleParams, mass) - 112usize];
    ["Offset of field: AssembleParams::diffusivity"]
        [::std::mem::offset_of!(AssembleParams, diffusivity) - 120usize];
    ["Offset of field: AssembleParams::cell_diffusivity"]
        [::std::mem::offset_of!(AssembleParams, cell_diffusivity) - 128usize];
    ["Offset of field: AssembleParams::pattern"]
        [::std::mem::offset_of!(AssembleParams, pattern) - 136usize];
    ["Offset of field: AssembleParams::weights"]
        [::std::mem::offset_of!(AssembleParams, weights) - 160usize];
    ["Offset of field: AssembleParams::sums"]
        [::std::mem::offset_of!(AssembleParams, sums) - 168usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ConnectParams {
    pub mesh: TilesView<f64>,
    pub starts: *const u32,
    pub columns: *mut u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of ConnectParams"][::std::mem::size_of::<ConnectParams>() - 120usize];
    ["Alignment of ConnectParams"][::std::mem::align_of::<ConnectParams>() - 8usize];
    ["Offset of field: ConnectParams::mesh"][::std::mem::offset_of!(ConnectParams, mesh) - 0usize];
    ["Offset of field: ConnectParams::starts"]
        [::std::mem::offset_of!(ConnectParams, starts) - 104usize];
    ["Offset of field: ConnectParams::columns"]
        [::std::mem::offset_of!(ConnectParams, columns) - 112usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct StrengthParams {
    pub pattern: PatternView,
    pub weights: *const f32,
    pub strengths: *mut f32,
    pub strongest: *mut f32,
    pub symmetric: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of StrengthParams"][::std::mem::size_of::<StrengthParams>() - 56usize];
    ["Alignment of StrengthParams"][::std::mem::align_of::<StrengthParams>() - 8usize];
    ["Offset of field: StrengthParams::pattern"]
        [::std::mem::offset_of!(StrengthParams, pattern) - 0usize];
    ["Offset of field: StrengthParams::weights"]
        [::std::mem::offset_of!(StrengthParams, weights) - 24usize];
    ["Offset of field: StrengthParams::strengths"]
        [::std::mem::offset_of!(StrengthParams, strengths) - 32usize];
    ["Offset of field: StrengthParams::strongest"]
        [::std::mem::offset_of!(StrengthParams, strongest) - 40usize];
    ["Offset of field: StrengthParams::symmetric"]
        [::std::mem::offset_of!(StrengthParams, symmetric) - 48usize];
};
#[doc = " Two rows are a pair once they choose each other."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ProposeParams {
    pub pattern: PatternView,
    pub strengths: *const f32,
    pub strongest: *const f32,
    pub earlier: *const u32,
    pub choices: *mut u32,
    pub threshold: f32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of ProposeParams"][::std::mem::size_of::<ProposeParams>() - 64usize];
    ["Alignment of ProposeParams"][::std::mem::align_of::<ProposeParams>() - 8usize];
    ["Offset of field: ProposeParams::pattern"]
        [::std::mem::offset_of!(ProposeParams, pattern) - 0usize];
    ["Offset of field: ProposeParams::strengths"]
        [::std::mem::offset_of!(ProposeParams, strengths) - 24usize];
    ["Offset of field: ProposeParams::strongest"]
        [::std::mem::offset_of!(ProposeParams, strongest) - 32usize];
    ["Offset of field: ProposeParams::earlier"]
        [::std::mem::offset_of!(ProposeParams, earlier) - 40usize];
    ["Offset of field: ProposeParams::choices"]
        [::std::mem::offset_of!(ProposeParams, choices) - 48usize];
    ["Offset of field: ProposeParams::threshold"]
        [::std::mem::offset_of!(ProposeParams, threshold) - 56usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct RootParams {
    pub pattern: PatternView,
    pub strengths: *const f32,
    pub strongest: *const f32,
    pub choices: *const u32,
    #[doc = " The row that stands for each row's set, and whether that is the row itself."]
    pub roots: *mut u32,
    pub is_root: *mut u32,
    #[doc = " Whether rows without links get no root."]
    pub first: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of RootParams"][::std::mem::size_of::<RootParams>() - 72usize];
    ["Alignment of RootParams"][::std::mem::align_of::<RootParams>() - 8usize];
    ["Offset of field: RootParams::pattern"][::std::mem::offset_of!(RootParams, pattern) - 0usize];
    ["Offset of field: RootParams::strengths"]
        [::std::mem::offset_of!(RootParams, strengths) - 24usize];
    ["Offset of field: RootParams::strongest"]
        [::std::mem::offset_of!(RootParams, strongest) - 32usize];
    ["Offset of field: RootParams::choices"][::std::mem::offset_of!(RootParams, choices) - 40usize];
    ["Offset of field: RootParams::roots"][::std::mem::offset_of!(RootParams, roots) - 48usize];
    ["Offset of field: RootParams::is_root"][::std::mem::offset_of!(RootParams, is_root) - 56usize];
    ["Offset of field: RootParams::first"][::std::mem::offset_of!(RootParams, first) - 64usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct MergeParams {
    pub roots: *const u32,
    pub numbers: *const u32,
    pub of_row: *mut u32,
    pub rows: u32,
    #[doc = " Whether each row is still on its own, and `of_row` not yet written."]
    pub first: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of MergeParams"][::std::mem::size_of::<MergeParams>() - 32usize];
    ["Alignment of MergeParams"][::std::mem::align_of::<MergeParams>() - 8usize];
    ["Offset of field: MergeParams::roots"][::std::mem::offset_of!(MergeParams, roots) - 0usize];
    ["Offset of field: MergeParams::numbers"]
        [::std::mem::offset_of!(MergeParams, numbers) - 8usize];
    ["Offset of field: MergeParams::of_row"][::std::mem::offset_of!(MergeParams, of_row) - 16usize];
    ["Offset of field: MergeParams::rows"][::std::mem::offset_of!(MergeParams, rows) - 24usize];
    ["Offset of field: MergeParams::first"][::std::mem::offset_of!(MergeParams, first) - 28usize];
};
#[doc = " Counts the members of aggregates, and then, with `counts` summed into `starts`, lists them."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct MemberParams {
    pub of_row: *const u32,
    pub starts: *const u32,
    pub counts: *mut u32,
    pub members: *mut u32,
    pub rows: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of MemberParams"][::std::mem::size_of::<MemberParams>() - 40usize];
    ["Alignment of MemberParams"][::std::mem::align_of::<MemberParams>() - 8usize];
    ["Offset of field: MemberParams::of_row"]
        [::std::mem::offset_of!(MemberParams, of_row) - 0usize];
    ["Offset of field: MemberParams::starts"]
        [::std::mem::offset_of!(MemberParams, starts) - 8usize];
    ["Offset of field: MemberParams::counts"]
        [::std::mem::offset_of!(MemberParams, counts) - 16usize];
    ["Offset of field: MemberParams::members"]
        [::std::mem::offset_of!(MemberParams, members) - 24usize];
    ["Offset of field: MemberParams::rows"][::std::mem::offset_of!(MemberParams, rows) - 32usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct SortMembersParams {
    pub starts: *const u32,
    pub members: *mut u32,
    pub count: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of SortMembersParams"][::std::mem::size_of::<SortMembersParams>() - 24usize];
    ["Alignment of SortMembersParams"][::std::mem::align_of::<SortMembersParams>() - 8usize];
    ["Offset of field: SortMembersParams::starts"]
        [::std::mem::offset_of!(SortMembersParams, starts) - 0usize];
    ["Offset of field: SortMembersParams::members"]
        [::std::mem::offset_of!(SortMembersParams, members) - 8usize];
    ["Offset of field: SortMembersParams::count"]
        [::std::mem::offset_of!(SortMembersParams, count) - 16usize];
};
#[doc = " Finds the widths of the coarse slices, and then, with those summed into `starts`, the columns."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CoarsePatternParams {
    pub fine: PatternView,
    pub aggregates: AggregatesView,
    pub starts: *const u32,
    pub out: *mut u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of CoarsePatternParams"][::std::mem::size_of::<CoarsePatternParams>() - 72usize];
    ["Alignment of CoarsePatternParams"][::std::mem::align_of::<CoarsePatternParams>() - 8usize];
    ["Offset of field: CoarsePatternParams::fine"]
        [::std::mem::offset_of!(CoarsePatternParams, fine) - 0usize];
    ["Offset of field: CoarsePatternParams::aggregates"]
        [::std::mem::offset_of!(CoarsePatternParams, aggregates) - 24usize];
    ["Offset of field: CoarsePatternParams::starts"]
        [::std::mem::offset_of!(CoarsePatternParams, starts) - 56usize];
    ["Offset of field: CoarsePatternParams::out"]
        [::std::mem::offset_of!(CoarsePatternParams, out) - 64usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct GalerkinParams {
    pub fine: PatternView,
    pub fine_weights: *const f32,
    pub fine_sums: *const f32,
    pub aggregates: AggregatesView,
    pub coarse: PatternView,
    pub weights: *mut f32,
    pub sums: *mut f32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of GalerkinParams"][::std::mem::size_of::<GalerkinParams>() - 112usize];
    ["Alignment of GalerkinParams"][::std::mem::align_of::<GalerkinParams>() - 8usize];
    ["Offset of field: GalerkinParams::fine"]
        [::std::mem::offset_of!(GalerkinParams, fine) - 0usize];
    ["Offset of field: GalerkinParams::fine_weights"]
        [::std::mem::offset_of!(GalerkinParams, fine_weights) - 24usize];
    ["Offset of field: GalerkinParams::fine_sums"]
        [::std::mem::offset_of!(GalerkinParams, fine_sums) - 32usize];
    ["Offset of field: GalerkinParams::aggregates"]
        [::std::mem::offset_of!(GalerkinParams, aggregates) - 40usize];
    ["Offset of field: GalerkinParams::coarse"]
        [::std::mem::offset_of!(GalerkinParams, coarse) - 72usize];
    ["Offset of field: GalerkinParams::weights"]
        [::std::mem::offset_of!(GalerkinParams, weights) - 96usize];
    ["Offset of field: GalerkinParams::sums"]
        [::std::mem::offset_of!(GalerkinParams, sums) - 104usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct SoftenParams {
    pub pattern: PatternView,
    pub weights: *const f32,
    pub softened: *mut f32,
    pub share: f32,
    pub symmetric: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of SoftenParams"][::std::mem::size_of::<SoftenParams>() - 48usize];
    ["Alignment of SoftenParams"][::std::mem::align_of::<SoftenParams>() - 8usize];
    ["Offset of field: SoftenParams::pattern"]
        [::std::mem::offset_of!(SoftenParams, pattern) - 0usize];
    ["Offset of field: SoftenParams::weights"]
        [::std::mem::offset_of!(SoftenParams, weights) - 24usize];
    ["Offset of field: SoftenParams::softened"]
        [::std::mem::offset_of!(SoftenParams, softened) - 32usize];
    ["Offset of field: SoftenParams::share"][::std::mem::offset_of!(SoftenParams, share) - 40usize];
    ["Offset of field: SoftenParams::symmetric"]
        [::std::mem::offset_of!(SoftenParams, symmetric) - 44usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct DiagonalParams<Real> {
    pub pattern: PatternView,
    pub weights: *const Real,
    pub sums: *const Real,
    pub inverse: *mut Real,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ProductParams {
    pub pattern: PatternView,
    pub weights: *const f64,
    pub sums: *const f64,
    pub x: *const f64,
    pub y: *mut f64,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of ProductParams"][::std::mem::size_of::<ProductParams>() - 56usize];
    ["Alignment of ProductParams"][::std::mem::align_of::<ProductParams>() - 8usize];
    ["Offset of field: ProductParams::pattern"]
        [::std::mem::offset_of!(ProductParams, pattern) - 0usize];
    ["Offset of field: ProductParams::weights"]
        [::std::mem::offset_of!(ProductParams, weights) - 24usize];
    ["Offset of field: ProductParams::sums"][::std::mem::offset_of!(ProductParams, sums) - 32usize];
    ["Offset of field: ProductParams::x"][::std::mem::offset_of!(ProductParams, x) - 40usize];
    ["Offset of field: ProductParams::y"][::std::mem::offset_of!(ProductParams, y) - 48usize];
};
#[doc = " Writes `x + damping inverse (b - A x)`, or `b - A x` if `inverse` is null."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct RelaxParams {
    pub pattern: PatternView,
    pub weights: *const f32,
    pub sums: *const f32,
    pub inverse: *const f32,
    pub b: *const f32,
    pub x: *const f32,
    pub out: *mut f32,
    pub damping: f32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of RelaxParams"][::std::mem::size_of::<RelaxParams>() - 80usize];
    ["Alignment of RelaxParams"][::std::mem::align_of::<RelaxParams>() - 8usize];
    ["Offset of field: RelaxParams::pattern"]
        [::std::mem::offset_of!(RelaxParams, pattern) - 0usize];
    ["Offset of field: RelaxParams::weights"]
        [::std::mem::offset_of!(RelaxParams, weights) - 24usize];
    ["Offset of field: RelaxParams::sums"][::std::mem::offset_of!(RelaxParams, sums) - 32usize];
    ["Offset of field: RelaxParams::inverse"]
        [::std::mem::offset_of!(RelaxParams, inverse) - 40usize];
    ["Offset of field: RelaxParams::b"][::std::mem::offset_of!(RelaxParams, b) - 48usize];
    ["Offset of field: RelaxParams::x"][::std::mem::offset_of!(RelaxParams, x) - 56usize];
    ["Offset of field: RelaxParams::out"][::std::mem::offset_of!(RelaxParams, out) - 64usize];
    ["Offset of field: RelaxParams::damping"]
        [::std::mem::offset_of!(RelaxParams, damping) - 72usize];
};
#[doc = " Sums a residual over aggregates into `b`, and relaxes once from zero into `x`."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct RestrictParams {
    pub aggregates: AggregatesView,
    pub residual: *const f32,
    pub inverse: *const f32,
    pub b: *mut f32,
    pub x: *mut f32,
    pub damping: f32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of RestrictParams"][::std::mem::size_of::<RestrictParams>() - 72usize];
    ["Alignment of RestrictParams"][::std::mem::align_of::<RestrictParams>() - 8usize];
    ["Offset of field: RestrictParams::aggregates"]
        [::std::mem::offset_of!(RestrictParams, aggregates) - 0usize];
    ["Offset of field: RestrictParams::residual"]
        [::std::mem::offset_of!(RestrictParams, residual) - 32usize];
    ["Offset of field: RestrictParams::inverse"]
        [::std::mem::offset_of!(RestrictParams, inverse) - 40usize];
    ["Offset of field: RestrictParams::b"][::std::mem::offset_of!(RestrictParams, b) - 48usize];
    ["Offset of field: RestrictParams::x"][::std::mem::offset_of!(RestrictParams, x) - 56usize];
    ["Offset of field: RestrictParams::damping"]
        [::std::mem::offset_of!(RestrictParams, damping) - 64usize];
};
#[doc = " Narrows a residual into `b`, and relaxes once from zero into `x`."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct EnterParams {
    pub residual: *const f64,
    pub inverse: *const f32,
    pub b: *mut f32,
    pub x: *mut f32,
    pub damping: f32,
    pub rows: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of EnterParams"][::std::mem::size_of::<EnterParams>() - 40usize];
    ["Alignment of EnterParams"][::std::mem::align_of::<EnterParams>() - 8usize];
    ["Offset of field: EnterParams::residual"]
        [::std::mem::offset_of!(EnterParams, residual) - 0usize];
    ["Offset of field: EnterParams::inverse"]
        [::std::mem::offset_of!(EnterParams, inverse) - 8usize];
    ["Offset of field: EnterParams::b"][::std::mem::offset_of!(EnterParams, b) - 16usize];
    ["Offset of field: EnterParams::x"][::std::mem::offset_of!(EnterParams, x) - 24usize];
    ["Offset of field: EnterParams::damping"]
        [::std::mem::offset_of!(EnterParams, damping) - 32usize];
    ["Offset of field: EnterParams::rows"][::std::mem::offset_of!(EnterParams, rows) - 36usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ProlongParams {
    pub of_row: *const u32,
    pub coarse: *const f32,
    pub x: *mut f32,
    pub rows: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of ProlongParams"][::std::mem::size_of::<ProlongParams>() - 32usize];
    ["Alignment of ProlongParams"][::std::mem::align_of::<ProlongParams>() - 8usize];
    ["Offset of field: ProlongParams::of_row"]
        [::std::mem::offset_of!(ProlongParams, of_row) - 0usize];
    ["Offset of field: ProlongParams::coarse"]
        [::std::mem::offset_of!(ProlongParams, coarse) - 8usize];
    ["Offset of field: ProlongParams::x"][::std::mem::offset_of!(ProlongParams, x) - 16usize];
    ["Offset of field: ProlongParams::rows"][::std::mem::offset_of!(ProlongParams, rows) - 24usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct DenseParams {
    pub inverse: *const f64,
    pub b: *const f32,
    pub x: *mut f32,
    pub rows: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of DenseParams"][::std::mem::size_of::<DenseParams>() - 32usize];
    ["Alignment of DenseParams"][::std::mem::align_of::<DenseParams>() - 8usize];
    ["Offset of field: DenseParams::inverse"]
        [::std::mem::offset_of!(DenseParams, inverse) - 0usize];
    ["Offset of field: DenseParams::b"][::std::mem::offset_of!(DenseParams, b) - 8usize];
    ["Offset of field: DenseParams::x"][::std::mem::offset_of!(DenseParams, x) - 16usize];
    ["Offset of field: DenseParams::rows"][::std::mem::offset_of!(DenseParams, rows) - 24usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ConvertParams<From, To> {
    pub x: *const From,
    pub y: *mut To,
    pub scale: f64,
    pub len: u64,
}
#[doc = " `y = a x z + b y`, where a null `z` stands for ones, and `y` is not read if `b` is zero."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CombineParams {
    pub x: *const f64,
    pub z: *const f64,
    pub y: *mut f64,
    pub a: f64,
    pub b: f64,
    pub len: u64,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of CombineParams"][::std::mem::size_of::<CombineParams>() - 48usize];
    ["Alignment of CombineParams"][::std::mem::align_of::<CombineParams>() - 8usize];
    ["Offset of field: CombineParams::x"][::std::mem::offset_of!(CombineParams, x) - 0usize];
    ["Offset of field: CombineParams::z"][::std::mem::offset_of!(CombineParams, z) - 8usize];
    ["Offset of field: CombineParams::y"][::std::mem::offset_of!(CombineParams, y) - 16usize];
    ["Offset of field: CombineParams::a"][::std::mem::offset_of!(CombineParams, a) - 24usize];
    ["Offset of field: CombineParams::b"][::std::mem::offset_of!(CombineParams, b) - 32usize];
    ["Offset of field: CombineParams::len"][::std::mem::offset_of!(CombineParams, len) - 40usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct TightenParams {
    pub wanted: *const f64,
    pub limits: *mut f64,
    pub margin: f64,
    pub len: u64,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of TightenParams"][::std::mem::size_of::<TightenParams>() - 32usize];
    ["Alignment of TightenParams"][::std::mem::align_of::<TightenParams>() - 8usize];
    ["Offset of field: TightenParams::wanted"]
        [::std::mem::offset_of!(TightenParams, wanted) - 0usize];
    ["Offset of field: TightenParams::limits"]
        [::std::mem::offset_of!(TightenParams, limits) - 8usize];
    ["Offset of field: TightenParams::margin"]
        [::std::mem::offset_of!(TightenParams, margin) - 16usize];
    ["Offset of field: TightenParams::len"][::std::mem::offset_of!(TightenParams, len) - 24usize];
};
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of template specialization: TilesView_open0_double_close0"]
        [::std::mem::size_of::<TilesView<f64>>() - 104usize];
    ["Align of template specialization: TilesView_open0_double_close0"]
        [::std::mem::align_of::<TilesView<f64>>() - 8usize];
};
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of template specialization: TilesView_open0_double_close0"]
        [::std::mem::size_of::<TilesView<f64>>() - 104usize];
    ["Align of template specialization: TilesView_open0_double_close0"]
        [::std::mem::align_of::<TilesView<f64>>() - 8usize];
};
