//! Large tables, on large pages.

use bytemuck::Pod;

/// A table of zeros, most of which is going to be written.
///
/// Taking fresh memory 4 KiB at a time costs a third of an analysis, so Linux is asked for 2 MiB.
pub(crate) fn zeroed_table<T: Pod>(len: usize) -> Vec<T> {
    #[cfg_attr(not(target_os = "linux"), expect(unused_mut))]
    let mut table = bytemuck::zeroed_vec(len);
    #[cfg(target_os = "linux")]
    advise_huge_pages(bytemuck::cast_slice_mut(&mut table));
    table
}

#[cfg(target_os = "linux")]
fn advise_huge_pages(bytes: &mut [u8]) {
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = bytes.as_ptr().align_offset(HUGE_PAGE).min(bytes.len());
    let pages = bytes[skipped..].as_chunks_mut::<HUGE_PAGE>().0;
    if !pages.is_empty() {
        // SAFETY: the pages are ours, and this advice leaves their contents alone. If it is refused,
        // they stay small.
        unsafe {
            libc::madvise(pages.as_mut_ptr().cast(), size_of_val(pages), libc::MADV_HUGEPAGE)
        };
    }
}
