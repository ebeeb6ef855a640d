//! Large transfers through a reusable ring of pinned memory.

use std::ops::Range;

use bytemuck::Pod;
use rayon::prelude::*;

use crate::buffer::Access;
use crate::error::same_len;
use crate::{Event, Pinned, Result, Stream, View, ViewMut};

/// One slot is filled while another crosses the bus; the third absorbs jitter.
const SLOTS: usize = 3;
/// Large enough to reach the speed of the bus and to repay waking the threads.
const SLOT_BYTES: usize = 8 << 20;
/// What one thread fills at a time.
const PIECE_BYTES: usize = 64 << 10;
/// One thread fills this much in the time that it takes to wake the others, about 0.1 ms.
const SERIAL_BYTES: usize = 1 << 20;

/// Moves ordinary host memory to and from the device at nearly the speed of the bus.
///
/// All cores fill one slot of pinned memory while the previous one is copied on a second stream.
/// Slots are pinned on first use, 24 MiB at most.
#[derive(Debug)]
pub struct Staging {
    stream: Stream,
    copies: Stream,
    slots: [Slot; SLOTS],
}

#[derive(Debug)]
struct Slot {
    memory: Pinned<u8>,
    /// The end of the copy that is using `memory`.
    busy: Option<Event>,
}

impl Slot {
    /// The first `bytes` of the slot, once it is idle.
    fn take(&mut self, stream: &Stream, bytes: usize) -> Result<&mut [u8]> {
        self.busy.take().map_or(Ok(()), |copy| copy.synchronize())?;
        if self.memory.len() < bytes {
            self.memory = Pinned::zeros(stream.device(), bytes.next_power_of_two())?;
        }
        Ok(&mut self.memory[..bytes])
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let _ = self.busy.as_ref().map(Event::synchronize);
    }
}

/// Waits for a stream when dropped. A fault is remembered by the device, for the next call.
struct Awaited<'a>(&'a Stream);

impl Drop for Awaited<'_> {
    fn drop(&mut self) {
        let _ = self.0.synchronize();
    }
}

/// Cuts `0..len` into ranges that fit a slot.
fn chunks<T>(len: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    const { assert!(size_of::<T>() > 0 && size_of::<T>() <= PIECE_BYTES) };
    let step = SLOT_BYTES / size_of::<T>();
    (0..len).step_by(step).map(move |start| start..len.min(start + step))
}

/// Calls `fill` on all cores with pieces of `values`, and their positions counted from `first`.
fn fill_pieces<T: Pod + Send>(
    values: &mut [T],
    first: usize,
    fill: &(impl Fn(usize, &mut [T]) + Sync),
) {
    let piece = PIECE_BYTES / size_of::<T>();
    if size_of_val(values) <= SERIAL_BYTES {
        return fill(first, values);
    }
    values
        .par_chunks_mut(piece)
        .enumerate()
        .for_each(|(index, part)| fill(first + index * piece, part));
}

/// Copies with stores that go straight to memory, which saves reading each line of `target` first.
#[cfg(target_arch = "x86_64")]
fn copy_past_cache<T: Pod>(source: &[T], target: &mut [T]) {
    use std::arch::x86_64::{__m128i, _MM_HINT_T1, _mm_prefetch, _mm_sfence, _mm_stream_si128};

    /// The hardware's own prefetching stops at the end of each page.
    const AHEAD_BYTES: usize = 4096;

    let source: &[u8] = bytemuck::cast_slice(source);
    let target: &mut [u8] = bytemuck::cast_slice_mut(target);
    let (head, lines, tail) = bytemuck::pod_align_to_mut::<u8, [__m128i; 4]>(target);
    let (source_head, rest) = source.split_at(head.len());
    let (source_lines, source_tail) = rest.split_at(size_of_val(lines));
    head.copy_from_slice(source_head);
    tail.copy_from_slice(source_tail);
    // SAFETY: every x86-64 CPU has these instructions, a prefetch accepts any address, the stores
    // go through aligned references, and the fence completes them before anything can read them.
    unsafe {
        for (line, bytes) in lines.iter_mut().zip(source_lines.as_chunks::<64>().0) {
            _mm_prefetch::<_MM_HINT_T1>(bytes.as_ptr().wrapping_add(AHEAD_BYTES).cast());
            for (word, value) in line.iter_mut().zip(bytemuck::cast::<_, [__m128i; 4]>(*bytes)) {
                _mm_stream_si128(word, value);
            }
        }
        _mm_sfence();
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn copy_past_cache<T: Pod>(source: &[T], target: &mut [T]) {
    target.copy_from_slice(source);
}

impl Staging {
    /// A ring whose transfers are ordered with the work on `stream`.
    pub fn new(stream: &Stream) -> Result<Self> {
        stream.live("a staged transfer")?;
        let slot = || Pinned::zeros(stream.device(), 0).map(|memory| Slot { memory, busy: None });
        Ok(Self {
            stream: stream.clone(),
            copies: stream.device().stream()?,
            slots: [slot()?, slot()?, slot()?],
        })
    }

    /// Copies `source` to the device. Pinned memory goes directly.
    ///
    /// A long upload is faster inside [`rayon::scope`], where the caller need not sleep and wake
    /// again for each slot.
    pub fn upload<'a, T: Pod + Send + Sync>(
        &mut self,
        source: &[T],
        target: impl Into<ViewMut<'a, T>>,
    ) -> Result<()> {
        self.upload_all(&[source], target, |_, _| Ok(()))
    }

    /// Copies `sources` to the device, end to end, calling `arrived` as [`Staging::produce`] does.
    /// If all of them are pinned they go directly.
    pub fn upload_all<'a, T: Pod + Send + Sync>(
        &mut self,
        sources: &[&[T]],
        target: impl Into<ViewMut<'a, T>>,
        mut arrived: impl FnMut(ViewMut<'_, T>, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let mut target = target.into();
        let (mut starts, mut len, mut pinned) = (Vec::new(), 0, true);
        for source in sources {
            starts.push(len);
            len += source.len();
            pinned = pinned && self.stream.is_pinned(source)?;
        }
        same_len("upload", len, target.len())?;
        if !pinned {
            let copy_part: fn(&[T], &mut [T]) = match len * size_of::<T>() > SLOT_BYTES {
                true => copy_past_cache,
                false => |source, target| target.copy_from_slice(source),
            };
            let copy = |mut first: usize, mut piece: &mut [T]| {
                while !piece.is_empty() {
                    let index = starts.partition_point(|&start| start <= first) - 1;
                    let source = &sources[index][first - starts[index]..];
                    let (part, rest) = piece.split_at_mut(source.len().min(piece.len()));
                    copy_part(&source[..part.len()], part);
                    (first, piece) = (first + part.len(), rest);
                }
            };
            return self.produce(target, copy, arrived);
        }
        self.begin_upload(&target)?;
        let _reading = Awaited(&self.copies);
        for (source, start) in sources.iter().zip(starts) {
            let range = start..start + source.len();
            let address = target.slice_mut(range.clone())?.span.address;
            // SAFETY: the range fits the target, and `_reading` awaits the copy within the borrow.
            unsafe { self.copies.start_upload(bytemuck::cast_slice(source), address) }?;
            self.deliver(&target)?;
            arrived(target.slice_mut(..range.end)?, range)?;
        }
        Ok(())
    }

    /// Makes the copies so far count as the stream's own write, which other streams await.
    fn deliver<T>(&self, target: &ViewMut<'_, T>) -> Result<()> {
        self.stream.wait(&self.copies.queue.mark()?)?;
        target.span.acquire(&self.stream, Access::Write)
    }

    /// Holds the copies back until earlier work on `target` is done.
    fn begin_upload<T>(&self, target: &ViewMut<'_, T>) -> Result<()> {
        target.span.acquire(&self.stream, Access::Write)?;
        self.copies.wait(&self.stream.queue.mark()?)
    }

    /// Computes the elements of `target` straight into pinned memory, and uploads them.
    ///
    /// `fill(first, piece)` must write all of `piece`, which is `target[first..][..piece.len()]`;
    /// it runs on all cores. `arrived(prefix, range)` is called, in order, once `range` is on its
    /// way. `prefix` is `target[..range.end]`. Work that it queues on the stream sees that data,
    /// and overlaps the rest of the upload.
    pub fn produce<'a, T: Pod + Send>(
        &mut self,
        target: impl Into<ViewMut<'a, T>>,
        fill: impl Fn(usize, &mut [T]) + Sync,
        mut arrived: impl FnMut(ViewMut<'_, T>, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let mut target = target.into();
        self.begin_upload(&target)?;
        for (index, range) in chunks::<T>(target.len()).enumerate() {
            let slot = &mut self.slots[index % SLOTS];
            let bytes = slot.take(&self.stream, range.len() * size_of::<T>())?;
            fill_pieces(bytemuck::cast_slice_mut(bytes), range.start, &fill);
            // SAFETY: the range fits the target, and `busy` guards the slot until the copy ends.
            unsafe {
                self.copies.start_upload(bytes, target.slice_mut(range.clone())?.span.address)
            }?;
            slot.busy = Some(self.copies.queue.mark()?);
            self.deliver(&target)?;
            arrived(target.slice_mut(..range.end)?, range)?;
        }
        Ok(())
    }

    /// Waits for queued work and copies `source` to the host.
    pub fn download<'a, T: Pod + Send + Sync>(
        &mut self,
        source: impl Into<View<'a, T>>,
        target: &mut [T],
    ) -> Result<()> {
        let source = source.into();
        same_len("download", source.len(), target.len())?;
        if target.is_empty() || self.stream.is_pinned(target)? {
            return self.stream.download(source, target);
        }
        source.span.acquire(&self.stream, Access::Read)?;
        let mut ahead = chunks::<T>(source.len()).enumerate().peekable();
        for (index, range) in chunks::<T>(source.len()).enumerate() {
            while let Some((next, range)) = ahead.next_if(|(next, _)| *next < index + SLOTS) {
                let slot = &mut self.slots[next % SLOTS];
                let bytes = slot.take(&self.stream, range.len() * size_of::<T>())?;
                // SAFETY: the range fits the source, and `busy` guards the slot until the copy ends.
                unsafe { self.stream.start_download(source.slice(range)?.span.address, bytes) }?;
                slot.busy = Some(self.stream.queue.mark()?);
            }
            let bytes =
                self.slots[index % SLOTS].take(&self.stream, range.len() * size_of::<T>())?;
            let values: &[T] = bytemuck::cast_slice(bytes);
            let copy = |first: usize, piece: &mut [T]| {
                piece.copy_from_slice(&values[first..][..piece.len()])
            };
            fill_pieces(&mut target[range], 0, &copy);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn copying_past_the_cache_takes_any_alignment_and_length() {
        let source: Vec<u8> = (1..=255).collect();
        for (offset, len) in (0..17).flat_map(|offset| (0..200).map(move |len| (offset, len))) {
            let (mut target, mut expected) = ([0; 256], [0; 256]);
            super::copy_past_cache(&source[3..][..len], &mut target[offset..][..len]);
            expected[offset..][..len].copy_from_slice(&source[3..][..len]);
            assert_eq!(target, expected);
        }
    }
}
