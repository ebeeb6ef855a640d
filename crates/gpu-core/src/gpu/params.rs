//! Kernel parameters and constants. `cargo xtask bindings` generates this from `params.h`.

#![allow(dead_code, missing_docs, non_camel_case_types, unreachable_pub, clippy::all)]

#[doc = " Threads per block, for every primitive."]
pub const BLOCK: u32 = 256;
#[doc = " The most blocks that share a reduction, scan or sort. Each takes one contiguous chunk."]
pub const MAX_CHUNKS: u32 = 1024;
#[doc = " Elements per thread in one tile of a scan or sort."]
pub const ITEMS: u32 = 8;
#[doc = " Chunks are whole numbers of tiles."]
pub const TILE: u32 = 2048;
#[doc = " Key bits per sorting pass."]
pub const DIGIT_BITS: u32 = 8;
#[doc = " The largest element that can be filled in, in bytes."]
pub const MAX_PATTERN: u32 = 256;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct FillParams {
    pub out: *mut u8,
    #[doc = " Length of `out` and of `pattern`, in the kernel's words."]
    pub words: u64,
    pub period: u64,
    pub pattern: [u8; 256usize],
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of FillParams"][::std::mem::size_of::<FillParams>() - 280usize];
    ["Alignment of FillParams"][::std::mem::align_of::<FillParams>() - 8usize];
    ["Offset of field: FillParams::out"][::std::mem::offset_of!(FillParams, out) - 0usize];
    ["Offset of field: FillParams::words"][::std::mem::offset_of!(FillParams, words) - 8usize];
    ["Offset of field: FillParams::period"][::std::mem::offset_of!(FillParams, period) - 16usize];
    ["Offset of field: FillParams::pattern"][::std::mem::offset_of!(FillParams, pattern) - 24usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CopyParams {
    pub input: *const u8,
    pub out: *mut u8,
    pub words: u64,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of CopyParams"][::std::mem::size_of::<CopyParams>() - 24usize];
    ["Alignment of CopyParams"][::std::mem::align_of::<CopyParams>() - 8usize];
    ["Offset of field: CopyParams::input"][::std::mem::offset_of!(CopyParams, input) - 0usize];
    ["Offset of field: CopyParams::out"][::std::mem::offset_of!(CopyParams, out) - 8usize];
    ["Offset of field: CopyParams::words"][::std::mem::offset_of!(CopyParams, words) - 16usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct AxpyParams<Real> {
    pub x: *const Real,
    pub y: *mut Real,
    pub len: u64,
    pub a: Real,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct MaskParams<Real> {
    pub keep: *const u8,
    pub y: *mut Real,
    pub len: u64,
}
#[doc = " Sum of x."]
pub const REDUCE_SUM: u32 = 0;
#[doc = " Sum of x y."]
pub const REDUCE_DOT: u32 = 1;
#[doc = " Sum of (scale x)^2."]
pub const REDUCE_SQUARES: u32 = 2;
#[doc = " Largest |x|, or NaN if there is one."]
pub const REDUCE_MAX_ABS: u32 = 3;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ReduceParams<Real> {
    pub x: *const Real,
    pub y: *const Real,
    #[doc = " One result per block."]
    pub out: *mut f64,
    pub len: u64,
    pub chunk: u64,
    pub scale: f64,
    pub kind: u32,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ScanParams {
    pub input: *const u32,
    pub out: *mut u32,
    #[doc = " One sum per chunk."]
    pub totals: *mut u32,
    pub len: u64,
    pub chunk: u64,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of ScanParams"][::std::mem::size_of::<ScanParams>() - 40usize];
    ["Alignment of ScanParams"][::std::mem::align_of::<ScanParams>() - 8usize];
    ["Offset of field: ScanParams::input"][::std::mem::offset_of!(ScanParams, input) - 0usize];
    ["Offset of field: ScanParams::out"][::std::mem::offset_of!(ScanParams, out) - 8usize];
    ["Offset of field: ScanParams::totals"][::std::mem::offset_of!(ScanParams, totals) - 16usize];
    ["Offset of field: ScanParams::len"][::std::mem::offset_of!(ScanParams, len) - 24usize];
    ["Offset of field: ScanParams::chunk"][::std::mem::offset_of!(ScanParams, chunk) - 32usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct SortParams {
    pub keys: *const u64,
    pub values: *const u32,
    pub keys_out: *mut u64,
    pub values_out: *mut u32,
    #[doc = " Indexed [digit][chunk]: counts after counting, first output positions after the scan."]
    pub counts: *mut u32,
    pub len: u64,
    pub chunk: u64,
    pub shift: u32,
    pub digit_mask: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of SortParams"][::std::mem::size_of::<SortParams>() - 64usize];
    ["Alignment of SortParams"][::std::mem::align_of::<SortParams>() - 8usize];
    ["Offset of field: SortParams::keys"][::std::mem::offset_of!(SortParams, keys) - 0usize];
    ["Offset of field: SortParams::values"][::std::mem::offset_of!(SortParams, values) - 8usize];
    ["Offset of field: SortParams::keys_out"]
        [::std::mem::offset_of!(SortParams, keys_out) - 16usize];
    ["Offset of field: SortParams::values_out"]
        [::std::mem::offset_of!(SortParams, values_out) - 24usize];
    ["Offset of field: SortParams::counts"][::std::mem::offset_of!(SortParams, counts) - 32usize];
    ["Offset of field: SortParams::len"][::std::mem::offset_of!(SortParams, len) - 40usize];
    ["Offset of field: SortParams::chunk"][::std::mem::offset_of!(SortParams, chunk) - 48usize];
    ["Offset of field: SortParams::shift"][::std::mem::offset_of!(SortParams, shift) - 56usize];
    ["Offset of field: SortParams::digit_mask"]
        [::std::mem::offset_of!(SortParams, digit_mask) - 60usize];
};
