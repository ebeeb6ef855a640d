//! What the mesh readers say about a malformed file.

use std::fmt;

/// The most bytes of a file that an error quotes.
const EXCERPT: usize = 40;

/// Where in a file a problem is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// In an ASCII file, counting from 1.
    Line(usize),
    /// In a binary file, counting from 0.
    Byte(usize),
}

impl Place {
    /// The place of what was read last, when `at` is the next byte.
    pub(crate) fn of(bytes: &[u8], at: usize, binary: bool) -> Self {
        let lines = || bytes[..at].trim_ascii_end().iter().filter(|&&byte| byte == b'\n').count();
        if binary { Self::Byte(at) } else { Self::Line(1 + lines()) }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Byte(byte) => write!(f, "byte {byte}"),
        }
    }
}

/// What is wrong at a place in a file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum Problem {
    #[error("expected {expected}, found {found:?}")]
    Unexpected { expected: &'static str, found: String },
    #[error("the file ends where {expected} should be")]
    Truncated { expected: &'static str },
    #[error("section ${section} has no $End{section}")]
    Unclosed { section: String },
    #[error("{what} is {count}, more than the rest of the file can hold")]
    Count { what: &'static str, count: u64 },
    #[error("the section announces {announced} entries, but has {found}")]
    Total { announced: usize, found: usize },
    #[error("MSH version {0} is not supported; save the mesh as version 4.2, 4.1 or 2.2")]
    Version(String),
    #[error("element type {0} is not supported")]
    ElementType(i32),
    #[error("node {0} is not in $Nodes")]
    UnknownNode(u64),
    #[error("node {0} is defined twice")]
    RepeatedNode(u64),
}

impl Problem {
    /// Nothing is `found` at the end of the file.
    pub(crate) fn unexpected(expected: &'static str, found: &[u8]) -> Self {
        match found {
            [] => Self::Truncated { expected },
            _ => Self::Unexpected { expected, found: excerpt(found) },
        }
    }
}

pub(crate) fn excerpt(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..bytes.len().min(EXCERPT)]).into_owned()
}

pub(crate) fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// The number of the digits that `bytes` starts with, and their value if a `u32` holds it. Most of
/// a mesh in ASCII is such indices.
#[inline]
pub(crate) fn leading_index(bytes: &[u8]) -> Option<(usize, u32)> {
    let (mut len, mut value) = (0, 0_u64);
    while let Some(digit @ b'0'..=b'9') = bytes.get(len).filter(|_| value >> 32 == 0) {
        (len, value) = (len + 1, 10 * value + u64::from(digit - b'0'));
    }
    Some((len, u32::try_from(value).ok().filter(|_| len > 0)?))
}
