//! A JSON value as it is written, which is judged only where it is used.

use crate::error::Fault;
use crate::read::text;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Value<'a> {
    /// A string, without its quotes and escapes.
    Text(&'a [u8]),
    /// A number, `true`, `null` or the like.
    Word(&'a [u8]),
    /// An array or an object.
    Compound,
}

impl<'a> Value<'a> {
    pub(super) fn is_null(self) -> bool {
        self == Self::Word(b"null")
    }

    /// The value, unless it is null.
    pub(super) fn given(self) -> Option<Self> {
        (!self.is_null()).then_some(self)
    }

    /// Whether it reads as one of these, in any letter case and with or without quotes.
    #[inline]
    pub(super) fn is_among(self, words: &[&str]) -> bool {
        matches!(self, Self::Text(text) | Self::Word(text) if text::among(text, words))
    }

    /// Empty unless the value is a string.
    pub(super) fn text(self) -> &'a [u8] {
        if let Self::Text(text) = self { text } else { b"" }
    }

    #[cold]
    fn refuse(self, field: &str, expected: &'static str) -> Fault {
        match self {
            Self::Text(text) | Self::Word(text) => Fault::value(field, text, expected),
            Self::Compound => Fault::value(field, b"an array or object", expected),
        }
    }

    /// Null is the empty string.
    #[inline(always)]
    fn string(self) -> Option<&'a [u8]> {
        if let Self::Text(text) = self { Some(text) } else { self.is_null().then_some(b"") }
    }

    #[inline(always)]
    pub(super) fn name(self, field: &str) -> Result<&'a [u8], Fault> {
        self.string().ok_or_else(|| self.refuse(field, "a string"))
    }

    #[inline(always)]
    pub(super) fn trace_id(self, field: &str) -> Result<u128, Fault> {
        self.string().and_then(text::trace_id).ok_or_else(|| self.refuse(field, text::TRACE_ID))
    }

    #[inline(always)]
    pub(super) fn span_id(self, field: &str) -> Result<u64, Fault> {
        self.string().and_then(text::span_id).ok_or_else(|| self.refuse(field, text::SPAN_ID))
    }

    /// Null is no time.
    #[inline(always)]
    pub(super) fn nanoseconds(self, field: &str, unit_ns: u64) -> Result<Option<u64>, Fault> {
        let nanoseconds = match self {
            _ if self.is_null() => return Ok(None),
            Self::Text(units) | Self::Word(units) => text::scientific(units, unit_ns),
            Self::Compound => None,
        };
        nanoseconds.map(Some).ok_or_else(|| self.refuse(field, "an exact time, not negative"))
    }
}
