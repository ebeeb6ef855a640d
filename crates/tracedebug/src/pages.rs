//! Large tables in host memory.

use bytemuck::Zeroable;

/// `len` zeros, for a table that will be written throughout, in long runs.
///
/// A large one asks Linux for huge pages, which are many times quicker to fault in and to free.
pub(crate) fn zeroed_table<T: Zeroable>(len: usize) -> Vec<T> {
    let mut table = bytemuck::zeroed_vec(len);
    ask_for_huge_pages(&mut table);
    table
}

#[cfg(target_os = "linux")]
fn ask_for_huge_pages<T>(table: &mut [T]) {
    const HUGE_PAGE_BYTES: usize = 2 << 20;
    let start = table.as_mut_ptr().cast::<u8>();
    let skipped = start.addr().next_multiple_of(HUGE_PAGE_BYTES) - start.addr();
    let pages = size_of_val(table).saturating_sub(skipped) / HUGE_PAGE_BYTES;
    if pages > 0 {
        let (first, advice) = (start.wrapping_add(skipped), rustix::mm::Advice::LinuxHugepage);
        // SAFETY: the range lies within the table, and this advice changes no contents. A kernel
        // that refuses it leaves ordinary pages.
        let _ = unsafe { rustix::mm::madvise(first.cast(), pages * HUGE_PAGE_BYTES, advice) };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages<T>(_: &mut [T]) {}
