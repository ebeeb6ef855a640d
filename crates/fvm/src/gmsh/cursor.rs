//! Numbers, lines and sections of a file whose numbers may be text or binary.

use std::str::FromStr;

use super::{Error, Place, Problem, Result};
use crate::syntax::{excerpt, leading_index};

pub(super) struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
    binary_file: bool,
    /// Whether the next number is binary. Binary files have text between their blocks.
    binary: bool,
    big_endian: bool,
    /// The bytes of a binary count or tag.
    size_bytes: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0, binary_file: false, binary: false, big_endian: false, size_bytes: 4 }
    }

    pub(super) fn error(&self, problem: Problem) -> Error {
        Error::Syntax { place: Place::of(self.bytes, self.at, self.binary_file), problem }
    }

    #[cold]
    fn unexpected(&self, expected: &'static str, found: impl AsRef<[u8]>) -> Error {
        self.error(Problem::unexpected(expected, found.as_ref()))
    }

    fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    /// The rest of the current line, trimmed.
    pub(super) fn line(&mut self) -> &'a [u8] {
        let line = self.rest().split_inclusive(|byte| b"\r\n".contains(byte)).next();
        let line = line.unwrap_or_default();
        self.at += line.len();
        self.at += usize::from(line.ends_with(b"\r") && self.rest().starts_with(b"\n"));
        line.trim_ascii()
    }

    #[inline]
    fn word(&mut self) -> &'a [u8] {
        let rest = self.rest().trim_ascii_start();
        let word = rest.split(u8::is_ascii_whitespace).next().unwrap_or_default();
        self.at = self.bytes.len() - rest.len() + word.len();
        word
    }

    /// Consumes the next word if it is `keyword`.
    pub(super) fn keyword(&mut self, keyword: &str) -> bool {
        let found = self.rest().trim_ascii_start().starts_with(keyword.as_bytes());
        found && !self.word().is_empty()
    }

    /// Moves past the next line that starts with `$`, and returns the name on it.
    pub(super) fn next_section(&mut self) -> Option<&'a [u8]> {
        while self.at < self.bytes.len() {
            if let Some(name) = self.line().strip_prefix(b"$") {
                return Some(name);
            }
        }
        None
    }

    /// Moves to the marker that ends a section.
    pub(super) fn skip_section(&mut self, name: &[u8]) -> Result<()> {
        let marker = [b"$End", name].concat();
        let distance = self.rest().windows(marker.len()).position(|window| window == marker);
        self.at +=
            distance.ok_or_else(|| self.error(Problem::Unclosed { section: excerpt(name) }))?;
        Ok(())
    }

    pub(super) fn end_section(&mut self, name: &[u8]) -> Result<()> {
        self.binary = false;
        self.at = self.bytes.len() - self.rest().trim_ascii_start().len();
        match self.line() {
            line if line.strip_prefix(b"$End") == Some(name) => Ok(()),
            line => Err(self.unexpected("the end of the section", line)),
        }
    }

    /// Reads the body of `$MeshFormat` and returns the major and minor version.
    pub(super) fn format(&mut self) -> Result<(u8, u8)> {
        let version: f64 = self.text("the format's version")?;
        let (major, minor) = match version {
            2.0..3.0 => (2, 2),
            4.1 => (4, 1),
            4.2 => (4, 2),
            _ => return Err(self.error(Problem::Version(version.to_string()))),
        };
        let binary = self.text::<u8>("0 for ASCII or 1 for binary")? != 0;
        let size: usize = self.text("the data size")?;
        if binary {
            if size != 8 && (size != 4 || major == 2) {
                return Err(self.unexpected("a data size of 8", size.to_string()));
            }
            self.size_bytes = if major == 2 { 4 } else { size };
            self.line();
            self.binary_file = true;
            self.big_endian = match self.raw::<4>("the byte order mark")? {
                1 => self.big_endian,
                0x0100_0000 => !self.big_endian,
                other => return Err(self.unexpected("the binary number 1", other.to_string())),
            };
        }
        Ok((major, minor))
    }

    /// Switches to binary numbers, if the file has them, until the section ends.
    pub(super) fn begin_data(&mut self) -> bool {
        self.binary = self.binary_file;
        self.binary
    }

    #[inline]
    fn text<T: FromStr>(&mut self, expected: &'static str) -> Result<T> {
        let word = self.word();
        let value = str::from_utf8(word).ok().and_then(|word| word.parse().ok());
        value.ok_or_else(|| self.unexpected(expected, word))
    }

    #[inline]
    fn integer<T: FromStr + TryFrom<u32>>(&mut self, expected: &'static str) -> Result<T> {
        let rest = self.rest().trim_ascii_start();
        if let Some((len, index)) = leading_index(rest)
            && rest.get(len).is_none_or(u8::is_ascii_whitespace)
            && let Ok(value) = index.try_into()
        {
            self.at = self.bytes.len() - rest.len() + len;
            return Ok(value);
        }
        self.text(expected)
    }

    #[inline]
    fn raw<const WIDTH: usize>(&mut self, expected: &'static str) -> Result<u64> {
        let bytes = self.rest().get(..WIDTH).ok_or_else(|| self.unexpected(expected, ""))?.iter();
        self.at += WIDTH;
        let append = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
        Ok(if self.big_endian { bytes.fold(0, append) } else { bytes.rev().fold(0, append) })
    }

    pub(super) fn int(&mut self, expected: &'static str) -> Result<i32> {
        if self.binary { Ok(self.raw::<4>(expected)? as i32) } else { self.integer(expected) }
    }

    #[inline]
    pub(super) fn tag(&mut self, expected: &'static str) -> Result<u64> {
        match (self.binary, self.size_bytes) {
            (true, 4) => self.raw::<4>(expected),
            (true, _) => self.raw::<8>(expected),
            (false, _) => self.integer(expected),
        }
    }

    pub(super) fn real(&mut self, expected: &'static str) -> Result<f64> {
        if self.binary { self.raw::<8>(expected).map(f64::from_bits) } else { self.text(expected) }
    }

    pub(super) fn skip_reals(&mut self, expected: &'static str, count: usize) -> Result<()> {
        (0..count).try_for_each(|_| self.real(expected).map(drop))
    }

    /// A number of entries, each of which takes at least a byte of the file.
    pub(super) fn count(&mut self, what: &'static str) -> Result<usize> {
        match self.tag(what)? {
            count if count <= self.rest().len() as u64 => Ok(count as usize),
            count => Err(self.error(Problem::Count { what, count })),
        }
    }

    pub(super) fn dimension(&mut self) -> Result<usize> {
        const EXPECTED: &str = "a dimension from 0 to 3";
        match self.int(EXPECTED)? {
            dimension @ 0..=3 => Ok(dimension as usize),
            other => Err(self.unexpected(EXPECTED, other.to_string())),
        }
    }

    pub(super) fn point(&mut self) -> Result<[f64; 3]> {
        let mut coordinate = || match self.real("a coordinate")? {
            value if value.is_finite() => Ok(value),
            value => Err(self.unexpected("a finite coordinate", value.to_string())),
        };
        Ok([coordinate()?, coordinate()?, coordinate()?])
    }

    pub(super) fn check_total(&self, announced: usize, found: usize) -> Result<()> {
        if announced == found {
            Ok(())
        } else {
            Err(self.error(Problem::Total { announced, found }))
        }
    }
}
