//! Hands blocks of whole lines to all cores.
//!
//! Each worker fetches the next block, waits for its turn to take over the unfinished line of the
//! block before, and then parses on its own. Only one block for each worker is in memory.

use std::fs::File;
use std::io::{self, Read};
use std::mem;
use std::sync::{Condvar, Mutex};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};
use memchr::{memrchr, memrchr2_iter};
use rayon::prelude::*;

use super::sink::Sink;
use super::{Reader, Stream};
use crate::error::{Error, Fault, Place, Result};

/// Small enough that a block and its records stay in a core's own cache.
pub(super) const BLOCK_BYTES: usize = 1 << 19;
/// The longest line: 256 MiB.
pub(super) const LONGEST_LINE: usize = 1 << 28;

/// Where the bytes after the head come from.
pub(super) enum Source<'a> {
    Stream(Stream<'a>),
    /// Read at many offsets at once.
    File {
        file: &'a File,
        offset: u64,
    },
}

/// How a text falls into lines.
#[derive(Clone, Copy)]
pub(super) struct Lines {
    pub(super) terminator: u8,
    /// Whether a terminator between double quotes is data.
    pub(super) quoted: bool,
    /// The number of the head's first line.
    pub(super) first: u64,
}

/// What passes from one block to the next.
struct Relay {
    turn: u64,
    unfinished: Vec<u8>,
    line: u64,
}

struct Dealer<'a> {
    lines: Lines,
    /// The next block's number and its source, until the input has ended or failed.
    next: Mutex<Option<(u64, Source<'a>)>>,
    relay: Mutex<Relay>,
    turn_changed: Condvar,
}

/// Calls `parse` with every block and the number of its first line. Returns the earliest error.
pub(super) fn for_each(
    reader: &Reader,
    mut head: Vec<u8>,
    rest: Option<Source>,
    lines: Lines,
    parse: impl Fn(&mut Vec<u8>, u64, &mut Sink) -> Result<()> + Sync,
) -> Result<()> {
    let Some(rest) = rest else { return parse(&mut head, lines.first, &mut reader.sink()) };
    let dealer = Dealer {
        lines,
        next: Mutex::new(Some((0, rest))),
        relay: Mutex::new(Relay { turn: 0, unfinished: head, line: lines.first }),
        turn_changed: Condvar::new(),
    };
    let work = |_| {
        let (mut sink, mut block) = (reader.sink(), Vec::new());
        while let Some((number, fetched)) = dealer.fetch(&mut block) {
            let line = dealer.join(number, &mut block, fetched);
            if let Err(error) = line.and_then(|line| parse(&mut block, line, &mut sink)) {
                dealer.stop();
                return Some((number, error));
            }
        }
        None
    };
    let failures = (0..rayon::current_num_threads()).into_par_iter().with_max_len(1);
    failures.filter_map(work).min_by_key(|&(number, _)| number).map_or(Ok(()), |(_, e)| Err(e))
}

impl Dealer<'_> {
    fn stop(&self) {
        *self.next.lock().expect("no worker panicked") = None;
    }

    /// Fills `block`, which is short only at the end of the input.
    fn fetch(&self, block: &mut Vec<u8>) -> Option<(u64, io::Result<()>)> {
        let mut next = self.next.lock().expect("no worker panicked");
        let (count, source) = next.as_mut()?;
        let number = mem::replace(count, *count + 1);
        let outcome = match source {
            Source::Stream(stream) => {
                block.clear();
                let outcome = stream.take(BLOCK_BYTES as u64).read_to_end(block).map(drop);
                drop(next);
                outcome
            }
            &mut Source::File { file, offset } => {
                drop(next);
                read_at(file, offset + number * BLOCK_BYTES as u64, block)
            }
        };
        if block.len() < BLOCK_BYTES {
            self.stop();
        }
        Some((number, outcome))
    }

    /// Makes the block whole lines, and gives the number of the first.
    fn join(&self, number: u64, block: &mut Vec<u8>, fetched: io::Result<()>) -> Result<u64> {
        let count = |text: &[u8]| dispatch!(Level::new(), simd => count_marks(simd, text, self.lines.terminator));
        let [block_lines, block_quotes] = count(block);

        let relay = self.relay.lock().expect("no worker panicked");
        let waited = self.turn_changed.wait_while(relay, |relay| relay.turn != number);
        let mut relay = waited.expect("no worker panicked");
        relay.turn += 1;
        self.turn_changed.notify_all();
        let line = relay.line;
        let located = |fault: Fault, line: u64| -> Error { fault.at(Place::Line(line)) };
        if block.len() == BLOCK_BYTES && block_lines == 0 {
            relay.unfinished.append(block);
            return match relay.unfinished.len() <= LONGEST_LINE {
                true => Ok(line),
                false => Err(located(Fault::LongLine, line)),
            };
        }
        let start = mem::take(&mut relay.unfinished);
        let [start_lines, start_quotes] = count(&start);
        let end = line + start_lines + block_lines;
        fetched.map_err(|error| located(Fault::Io(error), end))?;
        if block.len() == BLOCK_BYTES {
            let cut = last_line_end(block, self.lines, start_quotes + block_quotes);
            relay.unfinished = block.split_off(cut);
            relay.line = end - count(&relay.unfinished)[0];
        }
        drop(relay);
        // `splice` would move the start byte by byte.
        let len = block.len();
        block.resize(start.len() + len, 0);
        block.copy_within(..len, start.len());
        block[..start.len()].copy_from_slice(&start);
        Ok(line)
    }
}

/// Counts the terminators and the double quotes, several times as fast as `memchr` does.
#[inline(always)]
fn count_marks<S: Simd>(simd: S, text: &[u8], terminator: u8) -> [u64; 2] {
    let (groups, rest) = text.as_chunks::<64>();
    let mut counts =
        [terminator, b'"'].map(|mark| rest.iter().filter(|&&b| b == mark).count() as u64);
    for group in groups {
        let bytes = u8x64::from_slice(simd, group);
        counts[0] += u64::from(bytes.simd_eq(terminator).to_bitmask().count_ones());
        counts[1] += u64::from(bytes.simd_eq(b'"').to_bitmask().count_ones());
    }
    counts
}

/// The offset after the last terminator outside quotes, given the quotes up to the block's end.
///
/// If a stray quote leaves none outside, the last terminator serves.
fn last_line_end(block: &[u8], lines: Lines, mut quotes: u64) -> usize {
    let closes = |&at: &usize| {
        quotes -= u64::from(block[at] == b'"');
        block[at] != b'"' && quotes.is_multiple_of(2)
    };
    let outside = lines.quoted.then(|| memrchr2_iter(lines.terminator, b'"', block).find(closes));
    outside.flatten().or_else(|| memrchr(lines.terminator, block)).map_or(0, |at| at + 1)
}

#[cfg(unix)]
fn read_at(file: &File, offset: u64, block: &mut Vec<u8>) -> io::Result<()> {
    use std::os::unix::fs::FileExt;
    block.resize(BLOCK_BYTES, 0);
    let mut filled = 0;
    let outcome = loop {
        match file.read_at(&mut block[filled..], offset + filled as u64) {
            Ok(read) if read == 0 || filled + read == BLOCK_BYTES => {
                filled += read;
                break Ok(());
            }
            Ok(read) => filled += read,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => break Err(error),
        }
    };
    block.truncate(filled);
    outcome
}

#[cfg(not(unix))]
fn read_at(_: &File, _: u64, _: &mut Vec<u8>) -> io::Result<()> {
    unreachable!("files are streamed on this platform")
}
