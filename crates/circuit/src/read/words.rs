//! Lines of words, which all the formats are made of.

use std::iter;
use std::str::{FromStr, SplitAsciiWhitespace};

use crate::{Error, Result};

/// How much of a wrong word an error repeats.
const QUOTED_CHARS: usize = 40;
/// The text that one thread reads at a time.
const PIECE_BYTES: usize = 1 << 16;

/// A line that is not blank.
pub(super) struct Record<'a> {
    /// Counted from 1.
    pub(super) line: u32,
    /// The first word.
    pub(super) head: &'a str,
    /// The words not yet taken.
    pub(super) rest: SplitAsciiWhitespace<'a>,
}

fn line_end(text: &str) -> Result<u8> {
    if text.len() >= u32::MAX as usize {
        return Err(Error::Unsupported("the text exceeds the limit of 4 GiB"));
    }
    // Lone carriage returns end the lines of a text that has no line feeds.
    Ok(if text.contains('\n') { b'\n' } else { b'\r' })
}

fn numbered(text: &str, end: u8, first_line: u32) -> impl Iterator<Item = Record<'_>> {
    text.split(char::from(end)).zip(first_line..).filter_map(|(text, line)| {
        let mut rest = text.split_ascii_whitespace();
        Some(Record { line, head: rest.next()?, rest })
    })
}

/// The lines that are not blank.
pub(super) fn lines(text: &str) -> Result<impl Iterator<Item = Record<'_>>> {
    Ok(numbered(text, line_end(text)?, 1))
}

/// The [`records`], in consecutive pieces that can be read on different threads.
pub(super) fn pieces(
    mut text: &str,
) -> Result<impl Iterator<Item = impl Iterator<Item = Record<'_>> + Send>> {
    let (end, mut line) = (line_end(text)?, 1);
    Ok(iter::from_fn(move || {
        let beyond = text.bytes().skip(PIECE_BYTES).position(|byte| byte == end);
        let piece;
        (piece, text) = text.split_at(beyond.map_or(text.len(), |beyond| PIECE_BYTES + beyond));
        let records = numbered(piece, end, line).filter(|record| !record.is_comment());
        line += piece.bytes().map(|byte| u32::from(byte == end)).sum::<u32>();
        (!piece.is_empty()).then_some(records)
    }))
}

/// The lines that are neither blank nor comments.
pub(super) fn records(text: &str) -> Result<impl Iterator<Item = Record<'_>>> {
    Ok(lines(text)?.filter(|record| !record.is_comment()))
}

/// Whether `word` is `keyword`, in either case.
pub(super) fn is(word: &str, keyword: &str) -> bool {
    word.eq_ignore_ascii_case(keyword)
}

pub(super) fn unexpected(expected: &'static str, found: &str) -> Error {
    let found = found.chars().take(QUOTED_CHARS).flat_map(char::escape_debug).collect();
    Error::Unexpected { expected, found }
}

pub(super) fn number<T: FromStr>(word: &str, what: &'static str) -> Result<T> {
    word.parse().map_err(|_| unexpected(what, word))
}

impl<'a> Record<'a> {
    /// Runs `read`, which must take every word, and places any error on this line.
    pub(super) fn read<T>(mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let result = read(&mut self).and_then(|value| self.end().map(|()| value));
        result.map_err(|error| error.at(self.line))
    }

    pub(super) fn end(&mut self) -> Result<()> {
        self.rest.next().map_or(Ok(()), |word| Err(unexpected("the end of the line", word)))
    }

    pub(super) fn is_comment(&self) -> bool {
        self.head.starts_with(['c', 'C'])
    }

    /// The first word in lower case, if it is one character.
    pub(super) fn letter(&self) -> Option<u8> {
        match self.head.as_bytes() {
            [letter] => Some(letter.to_ascii_lowercase()),
            _ => None,
        }
    }

    pub(super) fn word(&mut self, what: &'static str) -> Result<&'a str> {
        self.rest.next().ok_or(Error::Missing(what))
    }

    pub(super) fn number<T: FromStr>(&mut self, what: &'static str) -> Result<T> {
        number(self.word(what)?, what)
    }

    /// Takes a closing 0, which may be left out.
    pub(super) fn close(&mut self) -> Result<()> {
        match self.rest.next() {
            None | Some("0") => Ok(()),
            Some(word) => Err(unexpected("the closing 0", word)),
        }
    }
}
