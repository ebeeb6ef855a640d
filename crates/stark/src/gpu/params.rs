//! Kernel parameters and constants. `cargo xtask bindings` generates this from `params.h`.

#![allow(dead_code, missing_docs, non_camel_case_types, unreachable_pub, clippy::all)]

#[doc = " The modulus, 2^31 - 1."]
pub const P: u32 = 2147483647;
#[doc = " Threads per block."]
pub const BLOCK: u32 = 256;
#[doc = " The most columns that one launch names."]
pub const MAX_COLUMNS: u32 = 128;
#[doc = " The log size of the largest domain."]
pub const MAX_LOG_SIZE: u32 = 30;
#[doc = " Words in a Blake2s message block."]
pub const MESSAGE_WORDS: u32 = 16;
#[doc = " Words in a Blake2s digest."]
pub const DIGEST_WORDS: u32 = 8;
#[doc = " (a + bi) + (c + di)u, with i^2 = -1 and u^2 = 2 + i."]
#[repr(C)]
#[repr(align(16))]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Secure {
    pub words: [u32; 4usize],
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Secure"][::std::mem::size_of::<Secure>() - 16usize];
    ["Alignment of Secure"][::std::mem::align_of::<Secure>() - 16usize];
    ["Offset of field: Secure::words"][::std::mem::offset_of!(Secure, words) - 0usize];
};
#[doc = " Columns that are read as if lifted to the launch's rows."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ColumnsView {
    pub columns: [*const u32; 128usize],
    #[doc = " By how many doublings each is lifted."]
    pub lifts: [u8; 128usize],
    pub count: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of ColumnsView"][::std::mem::size_of::<ColumnsView>() - 1160usize];
    ["Alignment of ColumnsView"][::std::mem::align_of::<ColumnsView>() - 8usize];
    ["Offset of field: ColumnsView::columns"]
        [::std::mem::offset_of!(ColumnsView, columns) - 0usize];
    ["Offset of field: ColumnsView::lifts"][::std::mem::offset_of!(ColumnsView, lifts) - 1024usize];
    ["Offset of field: ColumnsView::count"][::std::mem::offset_of!(ColumnsView, count) - 1152usize];
};
#[doc = " Log of the elements that one block transforms."]
pub const LOG_TILE: u32 = 13;
#[doc = " The most layers of a pass whose tile is not contiguous."]
pub const STRIDED_LAYERS: u32 = 9;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct FftParams {
    pub sources: ColumnsView,
    pub target: *mut u32,
    pub forward: *const u32,
    pub inverse: *const u32,
    #[doc = " Receives the least (column << 32 | row) whose word is not below P."]
    pub flag: *mut u64,
    #[doc = " The number that the flag gives to the first source."]
    pub first_column: u32,
    #[doc = " The heap node of each source's first row."]
    pub source_node: u32,
    pub log_source: u32,
    pub log_target: u32,
    #[doc = " A strided pass does layers `first_layer..end_layer`."]
    pub first_layer: u32,
    pub end_layer: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of FftParams"][::std::mem::size_of::<FftParams>() - 1216usize];
    ["Alignment of FftParams"][::std::mem::align_of::<FftParams>() - 8usize];
    ["Offset of field: FftParams::sources"][::std::mem::offset_of!(FftParams, sources) - 0usize];
    ["Offset of field: FftParams::target"][::std::mem::offset_of!(FftParams, target) - 1160usize];
    ["Offset of field: FftParams::forward"][::std::mem::offset_of!(FftParams, forward) - 1168usize];
    ["Offset of field: FftParams::inverse"][::std::mem::offset_of!(FftParams, inverse) - 1176usize];
    ["Offset of field: FftParams::flag"][::std::mem::offset_of!(FftParams, flag) - 1184usize];
    ["Offset of field: FftParams::first_column"]
        [::std::mem::offset_of!(FftParams, first_column) - 1192usize];
    ["Offset of field: FftParams::source_node"]
        [::std::mem::offset_of!(FftParams, source_node) - 1196usize];
    ["Offset of field: FftParams::log_source"]
        [::std::mem::offset_of!(FftParams, log_source) - 1200usize];
    ["Offset of field: FftParams::log_target"]
        [::std::mem::offset_of!(FftParams, log_target) - 1204usize];
    ["Offset of field: FftParams::first_layer"]
        [::std::mem::offset_of!(FftParams, first_layer) - 1208usize];
    ["Offset of field: FftParams::end_layer"]
        [::std::mem::offset_of!(FftParams, end_layer) - 1212usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct AbsorbParams {
    pub message: ColumnsView,
    pub tree: *mut u32,
    pub log_nodes: u32,
    #[doc = " The level that holds the state so far, if `words_before` is not zero."]
    pub from_level: u32,
    pub level: u32,
    pub words_before: u32,
    #[doc = " Rows are 2^spread words apart."]
    pub spread: u32,
    pub is_last: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of AbsorbParams"][::std::mem::size_of::<AbsorbParams>() - 1192usize];
    ["Alignment of AbsorbParams"][::std::mem::align_of::<AbsorbParams>() - 8usize];
    ["Offset of field: AbsorbParams::message"]
        [::std::mem::offset_of!(AbsorbParams, message) - 0usize];
    ["Offset of field: AbsorbParams::tree"][::std::mem::offset_of!(AbsorbParams, tree) - 1160usize];
    ["Offset of field: AbsorbParams::log_nodes"]
        [::std::mem::offset_of!(AbsorbParams, log_nodes) - 1168usize];
    ["Offset of field: AbsorbParams::from_level"]
        [::std::mem::offset_of!(AbsorbParams, from_level) - 1172usize];
    ["Offset of field: AbsorbParams::level"]
        [::std::mem::offset_of!(AbsorbParams, level) - 1176usize];
    ["Offset of field: AbsorbParams::words_before"]
        [::std::mem::offset_of!(AbsorbParams, words_before) - 1180usize];
    ["Offset of field: AbsorbParams::spread"]
        [::std::mem::offset_of!(AbsorbParams, spread) - 1184usize];
    ["Offset of field: AbsorbParams::is_last"]
        [::std::mem::offset_of!(AbsorbParams, is_last) - 1188usize];
};
#[doc = " A block of the tree kernel can climb this many levels."]
pub const BLOCK_LEVELS: u32 = 9;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NodesParams {
    pub tree: *mut u32,
    pub root: *mut u32,
    pub log_nodes: u32,
    #[doc = " The level of the first parents to compute, and the number of levels."]
    pub level: u32,
    pub levels: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of NodesParams"][::std::mem::size_of::<NodesParams>() - 32usize];
    ["Alignment of NodesParams"][::std::mem::align_of::<NodesParams>() - 8usize];
    ["Offset of field: NodesParams::tree"][::std::mem::offset_of!(NodesParams, tree) - 0usize];
    ["Offset of field: NodesParams::root"][::std::mem::offset_of!(NodesParams, root) - 8usize];
    ["Offset of field: NodesParams::log_nodes"]
        [::std::mem::offset_of!(NodesParams, log_nodes) - 16usize];
    ["Offset of field: NodesParams::level"][::std::mem::offset_of!(NodesParams, level) - 20usize];
    ["Offset of field: NodesParams::levels"][::std::mem::offset_of!(NodesParams, levels) - 24usize];
};
#[doc = " A nonce is hi 2^32 + lo with lo below 2^LOG_NONCE_LOW, and its rank hi 2^LOG_NONCE_LOW + lo."]
pub const LOG_NONCE_LOW: u32 = 20;
pub const NONCES_PER_THREAD: u32 = 8;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct GrindParams {
    pub seed: [u32; 8usize],
    #[doc = " Receives the least rank whose hash has none of the bits of `mask`."]
    pub found: *mut u64,
    pub first_rank: u64,
    pub mask: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of GrindParams"][::std::mem::size_of::<GrindParams>() - 56usize];
    ["Alignment of GrindParams"][::std::mem::align_of::<GrindParams>() - 8usize];
    ["Offset of field: GrindParams::seed"][::std::mem::offset_of!(GrindParams, seed) - 0usize];
    ["Offset of field: GrindParams::found"][::std::mem::offset_of!(GrindParams, found) - 32usize];
    ["Offset of field: GrindParams::first_rank"]
        [::std::mem::offset_of!(GrindParams, first_rank) - 40usize];
    ["Offset of field: GrindParams::mask"][::std::mem::offset_of!(GrindParams, mask) - 48usize];
};
#[repr(C)]
#[repr(align(16))]
#[derive(Debug, Copy, Clone)]
pub struct CombineParams {
    pub factors: [Secure; 128usize],
    pub terms: ColumnsView,
    pub out: *mut u32,
    pub log_rows: u32,
    pub accumulate: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of CombineParams"][::std::mem::size_of::<CombineParams>() - 3232usize];
    ["Alignment of CombineParams"][::std::mem::align_of::<CombineParams>() - 16usize];
    ["Offset of field: CombineParams::factors"]
        [::std::mem::offset_of!(CombineParams, factors) - 0usize];
    ["Offset of field: CombineParams::terms"]
        [::std::mem::offset_of!(CombineParams, terms) - 2048usize];
    ["Offset of field: CombineParams::out"][::std::mem::offset_of!(CombineParams, out) - 3208usize];
    ["Offset of field: CombineParams::log_rows"]
        [::std::mem::offset_of!(CombineParams, log_rows) - 3216usize];
    ["Offset of field: CombineParams::accumulate"]
        [::std::mem::offset_of!(CombineParams, accumulate) - 3220usize];
};
#[doc = " One sample point's share of the quotient: (numerator - slope y - offset) / line."]
#[repr(C)]
#[repr(align(16))]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Divisor {
    pub slope: Secure,
    pub offset: Secure,
    #[doc = " The line is line[0] + line[1] x + line[2] y, in CM31."]
    pub line: [[u32; 2usize]; 3usize],
    #[doc = " The heap node of the first row."]
    pub node: u32,
    pub accumulate: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Divisor"][::std::mem::size_of::<Divisor>() - 64usize];
    ["Alignment of Divisor"][::std::mem::align_of::<Divisor>() - 16usize];
    ["Offset of field: Divisor::slope"][::std::mem::offset_of!(Divisor, slope) - 0usize];
    ["Offset of field: Divisor::offset"][::std::mem::offset_of!(Divisor, offset) - 16usize];
    ["Offset of field: Divisor::line"][::std::mem::offset_of!(Divisor, line) - 32usize];
    ["Offset of field: Divisor::node"][::std::mem::offset_of!(Divisor, node) - 56usize];
    ["Offset of field: Divisor::accumulate"][::std::mem::offset_of!(Divisor, accumulate) - 60usize];
};
#[repr(C)]
#[repr(align(16))]
#[derive(Debug, Copy, Clone)]
pub struct DivideParams {
    pub divisor: Divisor,
    pub numerator: *const u32,
    pub forward: *const u32,
    pub out: *mut u32,
    pub log_numerator: u32,
    pub log_rows: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of DivideParams"][::std::mem::size_of::<DivideParams>() - 96usize];
    ["Alignment of DivideParams"][::std::mem::align_of::<DivideParams>() - 16usize];
    ["Offset of field: DivideParams::divisor"]
        [::std::mem::offset_of!(DivideParams, divisor) - 0usize];
    ["Offset of field: DivideParams::numerator"]
        [::std::mem::offset_of!(DivideParams, numerator) - 64usize];
    ["Offset of field: DivideParams::forward"]
        [::std::mem::offset_of!(DivideParams, forward) - 72usize];
    ["Offset of field: DivideParams::out"][::std::mem::offset_of!(DivideParams, out) - 80usize];
    ["Offset of field: DivideParams::log_numerator"]
        [::std::mem::offset_of!(DivideParams, log_numerator) - 88usize];
    ["Offset of field: DivideParams::log_rows"]
        [::std::mem::offset_of!(DivideParams, log_rows) - 92usize];
};
#[repr(C)]
#[repr(align(16))]
#[derive(Debug, Copy, Clone)]
pub struct FoldParams {
    pub challenge: Secure,
    pub source: *const u32,
    pub inverse: *const u32,
    pub out: *mut u32,
    pub log_rows: u32,
    pub is_circle: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of FoldParams"][::std::mem::size_of::<FoldParams>() - 48usize];
    ["Alignment of FoldParams"][::std::mem::align_of::<FoldParams>() - 16usize];
    ["Offset of field: FoldParams::challenge"]
        [::std::mem::offset_of!(FoldParams, challenge) - 0usize];
    ["Offset of field: FoldParams::source"][::std::mem::offset_of!(FoldParams, source) - 16usize];
    ["Offset of field: FoldParams::inverse"][::std::mem::offset_of!(FoldParams, inverse) - 24usize];
    ["Offset of field: FoldParams::out"][::std::mem::offset_of!(FoldParams, out) - 32usize];
    ["Offset of field: FoldParams::log_rows"]
        [::std::mem::offset_of!(FoldParams, log_rows) - 40usize];
    ["Offset of field: FoldParams::is_circle"]
        [::std::mem::offset_of!(FoldParams, is_circle) - 44usize];
};
pub const LOG_SAMPLE_ROWS: u32 = 3;
#[repr(C)]
#[repr(align(16))]
#[derive(Debug, Copy, Clone)]
pub struct SampleParams {
    #[doc = " The point's y, x, 2x^2 - 1, ...: one per layer, then zeros."]
    pub coordinates: [Secure; 30usize],
    pub sampled: ColumnsView,
    pub inverse: *const u32,
    #[doc = " Four unreduced sums per column, which start at zero."]
    pub sums: *mut u64,
    pub node: u32,
    pub log_rows: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of SampleParams"][::std::mem::size_of::<SampleParams>() - 1664usize];
    ["Alignment of SampleParams"][::std::mem::align_of::<SampleParams>() - 16usize];
    ["Offset of field: SampleParams::coordinates"]
        [::std::mem::offset_of!(SampleParams, coordinates) - 0usize];
    ["Offset of field: SampleParams::sampled"]
        [::std::mem::offset_of!(SampleParams, sampled) - 480usize];
    ["Offset of field: SampleParams::inverse"]
        [::std::mem::offset_of!(SampleParams, inverse) - 1640usize];
    ["Offset of field: SampleParams::sums"][::std::mem::offset_of!(SampleParams, sums) - 1648usize];
    ["Offset of field: SampleParams::node"][::std::mem::offset_of!(SampleParams, node) - 1656usize];
    ["Offset of field: SampleParams::log_rows"]
        [::std::mem::offset_of!(SampleParams, log_rows) - 1660usize];
};
#[repr(C)]
#[repr(align(16))]
#[derive(Debug, Copy, Clone)]
pub struct RunsParams {
    pub columns: *mut u32,
    #[doc = " One word per run and coordinate: totals to write, or carries to start from."]
    pub runs: *mut u32,
    pub shift: Secure,
    pub log_rows: u32,
    pub log_runs: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of RunsParams"][::std::mem::size_of::<RunsParams>() - 48usize];
    ["Alignment of RunsParams"][::std::mem::align_of::<RunsParams>() - 16usize];
    ["Offset of field: RunsParams::columns"][::std::mem::offset_of!(RunsParams, columns) - 0usize];
    ["Offset of field: RunsParams::runs"][::std::mem::offset_of!(RunsParams, runs) - 8usize];
    ["Offset of field: RunsParams::shift"][::std::mem::offset_of!(RunsParams, shift) - 16usize];
    ["Offset of field: RunsParams::log_rows"]
        [::std::mem::offset_of!(RunsParams, log_rows) - 32usize];
    ["Offset of field: RunsParams::log_runs"]
        [::std::mem::offset_of!(RunsParams, log_runs) - 36usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct GatherParams {
    pub matrix: *const u32,
    pub rows: *const u32,
    pub out: *mut u32,
    pub count: u64,
    pub width: u32,
    pub log_rows: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of GatherParams"][::std::mem::size_of::<GatherParams>() - 40usize];
    ["Alignment of GatherParams"][::std::mem::align_of::<GatherParams>() - 8usize];
    ["Offset of field: GatherParams::matrix"]
        [::std::mem::offset_of!(GatherParams, matrix) - 0usize];
    ["Offset of field: GatherParams::rows"][::std::mem::offset_of!(GatherParams, rows) - 8usize];
    ["Offset of field: GatherParams::out"][::std::mem::offset_of!(GatherParams, out) - 16usize];
    ["Offset of field: GatherParams::count"][::std::mem::offset_of!(GatherParams, count) - 24usize];
    ["Offset of field: GatherParams::width"][::std::mem::offset_of!(GatherParams, width) - 32usize];
    ["Offset of field: GatherParams::log_rows"]
        [::std::mem::offset_of!(GatherParams, log_rows) - 36usize];
};
#[doc = " So many words of a generated kernel's table fit among its parameters."]
pub const INLINE_WORDS: u32 = 1000;
#[doc = " The argument of a kernel that was generated from an AIR."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ProgramParams {
    #[doc = " The table holds its columns' addresses, then its constants. This is the start of it."]
    pub table: [u32; 1000usize],
    pub rest_of_table: *const u32,
    pub out: *mut u32,
    #[doc = " Receives the least (check << 32 | row) that fails."]
    pub flag: *mut u64,
    pub log_rows: u32,
    pub accumulate: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of ProgramParams"][::std::mem::size_of::<ProgramParams>() - 4032usize];
    ["Alignment of ProgramParams"][::std::mem::align_of::<ProgramParams>() - 8usize];
    ["Offset of field: ProgramParams::table"]
        [::std::mem::offset_of!(ProgramParams, table) - 0usize];
    ["Offset of field: ProgramParams::rest_of_table"]
        [::std::mem::offset_of!(ProgramParams, rest_of_table) - 4000usize];
    ["Offset of field: ProgramParams::out"][::std::mem::offset_of!(ProgramParams, out) - 4008usize];
    ["Offset of field: ProgramParams::flag"]
        [::std::mem::offset_of!(ProgramParams, flag) - 4016usize];
    ["Offset of field: ProgramParams::log_rows"]
        [::std::mem::offset_of!(ProgramParams, log_rows) - 4024usize];
    ["Offset of field: ProgramParams::accumulate"]
        [::std::mem::offset_of!(ProgramParams, accumulate) - 4028usize];
};
