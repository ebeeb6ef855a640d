//! Kernel parameters and constants. `cargo xtask bindings` generates this from `params.h`.

#![allow(dead_code, missing_docs, non_camel_case_types, unreachable_pub, clippy::all)]

#[doc = " Slots that hold their own number, and fill the operands that an operation does not need."]
pub const ZERO: u32 = 0;
pub const ONE: u32 = 1;
#[doc = " The `share` of a forward operation that multiplies its two terms."]
pub const PRODUCT: u32 = 1;
#[doc = " The `share` of an operation that has none."]
pub const NO_SHARE: u32 = 0;
#[doc = " Operands of one operation."]
pub const INPUTS: u32 = 6;
#[doc = " What a tape gives for each literal: see `Query`."]
pub const VALUE: u32 = 0;
pub const MARGINALS: u32 = 1;
pub const EXPLANATION: u32 = 2;
pub const GRADIENT: u32 = 3;
pub const LN_DERIVATIVES: u32 = 4;
#[doc = " The exponent of zero: below any other, yet `INPUTS` of them add up without overflow."]
pub const ZERO_EXPONENT: i32 = -268435456;
#[doc = " The size of the mantissas that one thread handles when a batch is in device memory."]
pub const THREAD_BYTES: u32 = 16;
#[doc = " Threads per block, except where a block steps through levels. Small blocks spread a narrow level\n over more multiprocessors."]
pub const BLOCK: u32 = 64;
#[doc = " The same for a level that fills the GPU many times over."]
pub const WIDE_BLOCK: u32 = 128;
#[doc = " The most threads of a block that steps through levels."]
pub const WALK_BLOCK: u32 = 512;
#[doc = " One step of the tape. Every field but a special `share` is a slot.\n\n Forward, the first and the last three inputs each multiply to a term. `out` gets the terms'\n product, or their sum, and then `share` gets the smaller term's part of that sum, negated if it\n is the second. Backward, the inputs add up to a flow. It goes to `out`, or is divided by the\n value in `share`: the first term's part replaces that value and the second's goes to `out`."]
#[repr(C)]
#[repr(align(16))]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Op {
    pub out: u32,
    pub share: u32,
    pub inputs: [u32; 6usize],
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Op"][::std::mem::size_of::<Op>() - 32usize];
    ["Alignment of Op"][::std::mem::align_of::<Op>() - 16usize];
    ["Offset of field: Op::out"][::std::mem::offset_of!(Op, out) - 0usize];
    ["Offset of field: Op::share"][::std::mem::offset_of!(Op, share) - 4usize];
    ["Offset of field: Op::inputs"][::std::mem::offset_of!(Op, inputs) - 8usize];
};
#[doc = " Where a variable enters the tape."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Leaf {
    #[doc = " Slots for its two weights over a scale, and for that scale. `ZERO` if nothing reads it."]
    pub values: [u32; 3usize],
    #[doc = " If set, the scale is the weights' sum, or for `EXPLANATION` the larger. Otherwise it is 1."]
    pub is_scaled: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Leaf"][::std::mem::size_of::<Leaf>() - 16usize];
    ["Alignment of Leaf"][::std::mem::align_of::<Leaf>() - 4usize];
    ["Offset of field: Leaf::values"][::std::mem::offset_of!(Leaf, values) - 0usize];
    ["Offset of field: Leaf::is_scaled"][::std::mem::offset_of!(Leaf, is_scaled) - 12usize];
};
#[doc = " Where one root's results for a variable leave the tape."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Outlet {
    #[doc = " The flows into its two literals and into its gap, or the derivatives by its two weights."]
    pub slots: [u32; 3usize],
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Outlet"][::std::mem::size_of::<Outlet>() - 12usize];
    ["Alignment of Outlet"][::std::mem::align_of::<Outlet>() - 4usize];
    ["Offset of field: Outlet::slots"][::std::mem::offset_of!(Outlet, slots) - 0usize];
};
#[doc = " A plan on the device."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct TapeView {
    pub ops: *const Op,
    #[doc = " Level `l` is `ops[starts[l]..starts[l + 1]]`."]
    pub starts: *const u32,
    pub leaves: *const Leaf,
    #[doc = " The slot of each root's Z."]
    pub totals: *const u32,
    #[doc = " As `[root][variable]`. Not used for `VALUE`."]
    pub outlets: *const Outlet,
    pub op_count: u32,
    pub levels: u32,
    pub forward_levels: u32,
    pub variables: u32,
    pub roots: u32,
    pub query: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of TapeView"][::std::mem::size_of::<TapeView>() - 64usize];
    ["Alignment of TapeView"][::std::mem::align_of::<TapeView>() - 8usize];
    ["Offset of field: TapeView::ops"][::std::mem::offset_of!(TapeView, ops) - 0usize];
    ["Offset of field: TapeView::starts"][::std::mem::offset_of!(TapeView, starts) - 8usize];
    ["Offset of field: TapeView::leaves"][::std::mem::offset_of!(TapeView, leaves) - 16usize];
    ["Offset of field: TapeView::totals"][::std::mem::offset_of!(TapeView, totals) - 24usize];
    ["Offset of field: TapeView::outlets"][::std::mem::offset_of!(TapeView, outlets) - 32usize];
    ["Offset of field: TapeView::op_count"][::std::mem::offset_of!(TapeView, op_count) - 40usize];
    ["Offset of field: TapeView::levels"][::std::mem::offset_of!(TapeView, levels) - 44usize];
    ["Offset of field: TapeView::forward_levels"]
        [::std::mem::offset_of!(TapeView, forward_levels) - 48usize];
    ["Offset of field: TapeView::variables"][::std::mem::offset_of!(TapeView, variables) - 52usize];
    ["Offset of field: TapeView::roots"][::std::mem::offset_of!(TapeView, roots) - 56usize];
    ["Offset of field: TapeView::query"][::std::mem::offset_of!(TapeView, query) - 60usize];
};
#[doc = " The caller's arrays, from the first row that a launch handles."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct BatchView {
    pub weights: *const ::std::os::raw::c_void,
    pub ln_z: *mut f64,
    #[doc = " Not used for `VALUE`."]
    pub results: *mut ::std::os::raw::c_void,
    pub rows: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of BatchView"][::std::mem::size_of::<BatchView>() - 32usize];
    ["Alignment of BatchView"][::std::mem::align_of::<BatchView>() - 8usize];
    ["Offset of field: BatchView::weights"][::std::mem::offset_of!(BatchView, weights) - 0usize];
    ["Offset of field: BatchView::ln_z"][::std::mem::offset_of!(BatchView, ln_z) - 8usize];
    ["Offset of field: BatchView::results"][::std::mem::offset_of!(BatchView, results) - 16usize];
    ["Offset of field: BatchView::rows"][::std::mem::offset_of!(BatchView, rows) - 24usize];
};
#[doc = " Values in device memory, as `[slot][row]`."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct StoreView {
    pub reals: *mut ::std::os::raw::c_void,
    pub exponents: *mut i32,
    #[doc = " Threads' worth of rows."]
    pub groups: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of StoreView"][::std::mem::size_of::<StoreView>() - 24usize];
    ["Alignment of StoreView"][::std::mem::align_of::<StoreView>() - 8usize];
    ["Offset of field: StoreView::reals"][::std::mem::offset_of!(StoreView, reals) - 0usize];
    ["Offset of field: StoreView::exponents"]
        [::std::mem::offset_of!(StoreView, exponents) - 8usize];
    ["Offset of field: StoreView::groups"][::std::mem::offset_of!(StoreView, groups) - 16usize];
};
#[doc = " For the kernel that keeps a row in shared memory."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ResidentParams {
    pub tape: TapeView,
    pub batch: BatchView,
    #[doc = " Reals that precede the exponents."]
    pub slots: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of ResidentParams"][::std::mem::size_of::<ResidentParams>() - 104usize];
    ["Alignment of ResidentParams"][::std::mem::align_of::<ResidentParams>() - 8usize];
    ["Offset of field: ResidentParams::tape"]
        [::std::mem::offset_of!(ResidentParams, tape) - 0usize];
    ["Offset of field: ResidentParams::batch"]
        [::std::mem::offset_of!(ResidentParams, batch) - 64usize];
    ["Offset of field: ResidentParams::slots"]
        [::std::mem::offset_of!(ResidentParams, slots) - 96usize];
};
#[doc = " For the kernels that move a batch into or out of the store."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct EdgeParams {
    pub tape: TapeView,
    pub batch: BatchView,
    pub store: StoreView,
    #[doc = " `2^lane_bits` neighbouring threads handle one variable."]
    pub lane_bits: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of EdgeParams"][::std::mem::size_of::<EdgeParams>() - 128usize];
    ["Alignment of EdgeParams"][::std::mem::align_of::<EdgeParams>() - 8usize];
    ["Offset of field: EdgeParams::tape"][::std::mem::offset_of!(EdgeParams, tape) - 0usize];
    ["Offset of field: EdgeParams::batch"][::std::mem::offset_of!(EdgeParams, batch) - 64usize];
    ["Offset of field: EdgeParams::store"][::std::mem::offset_of!(EdgeParams, store) - 96usize];
    ["Offset of field: EdgeParams::lane_bits"]
        [::std::mem::offset_of!(EdgeParams, lane_bits) - 120usize];
};
#[doc = " For the kernels that run one level."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct LevelParams {
    pub ops: *const Op,
    pub store: StoreView,
    pub count: u32,
    #[doc = " `2^lane_bits` neighbouring threads handle one operation."]
    pub lane_bits: u32,
    #[doc = " Whether the last rows go first. Alternating it starts each level on rows still in the cache."]
    pub reversed: u32,
    pub query: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of LevelParams"][::std::mem::size_of::<LevelParams>() - 48usize];
    ["Alignment of LevelParams"][::std::mem::align_of::<LevelParams>() - 8usize];
    ["Offset of field: LevelParams::ops"][::std::mem::offset_of!(LevelParams, ops) - 0usize];
    ["Offset of field: LevelParams::store"][::std::mem::offset_of!(LevelParams, store) - 8usize];
    ["Offset of field: LevelParams::count"][::std::mem::offset_of!(LevelParams, count) - 32usize];
    ["Offset of field: LevelParams::lane_bits"]
        [::std::mem::offset_of!(LevelParams, lane_bits) - 36usize];
    ["Offset of field: LevelParams::reversed"]
        [::std::mem::offset_of!(LevelParams, reversed) - 40usize];
    ["Offset of field: LevelParams::query"][::std::mem::offset_of!(LevelParams, query) - 44usize];
};
#[doc = " For the kernel that steps through `first..last` levels."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct WalkParams {
    pub tape: TapeView,
    pub store: StoreView,
    pub first: u32,
    pub last: u32,
    pub lane_bits: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of WalkParams"][::std::mem::size_of::<WalkParams>() - 104usize];
    ["Alignment of WalkParams"][::std::mem::align_of::<WalkParams>() - 8usize];
    ["Offset of field: WalkParams::tape"][::std::mem::offset_of!(WalkParams, tape) - 0usize];
    ["Offset of field: WalkParams::store"][::std::mem::offset_of!(WalkParams, store) - 64usize];
    ["Offset of field: WalkParams::first"][::std::mem::offset_of!(WalkParams, first) - 88usize];
    ["Offset of field: WalkParams::last"][::std::mem::offset_of!(WalkParams, last) - 92usize];
    ["Offset of field: WalkParams::lane_bits"]
        [::std::mem::offset_of!(WalkParams, lane_bits) - 96usize];
};
