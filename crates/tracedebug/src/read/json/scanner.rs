//! A cursor over JSON text that hands out the values asked for and steps over the rest.
//!
//! It builds no tree, and holds only a window of a stream. `serde_json` takes twice as long over
//! spans; `sonic-rs` and `simd-json` save at most a third of that, and need whole documents.

use std::io::Read;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32};
use memchr::{memchr_iter, memrchr};
use serde::de::IgnoredAny;

use super::value::Value;
use crate::error::{Error, Fault, Place, Result};
use crate::read::blocks::{BLOCK_BYTES, LONGEST_LINE};

/// Bytes that can be read from the start of any token: the longest key, or one vector of a string.
/// Zeros stand for those past the end.
const LOOK_AHEAD: usize = 32;

/// Runs the arm that has the key at the cursor, which must consume the value. True if there is one.
macro_rules! take_member {
    ($json:ident { $($($key:literal)|+ => $read:expr,)* }) => {
        $(if $($json.take_key(concat!('"', $key, '"')))||+ {
            $json.colon()?;
            $read;
            true
        } else)* {
            false
        }
    };
}

/// Reads an object with [`take_member`]. Other members are skipped, and so is any other value.
macro_rules! members {
    ($json:ident $arms:tt) => {
        $json.members(
            #[inline(always)]
            |$json| Ok($crate::read::json::scanner::take_member!($json $arms)),
        )?
    };
}

/// Passes the next value, and gives what the expression makes of it or returns its fault.
macro_rules! parse {
    ($json:ident, $value:ident => $parse:expr) => {{
        let $value = $json.value()?;
        match $parse {
            Ok(parsed) => parsed,
            Err(fault) => return Err($json.here(fault)),
        }
    }};
}
pub(super) use {members, parse, take_member};

pub(super) struct Scanner<'a> {
    /// The window, and then [`LOOK_AHEAD`] zeros.
    text: Vec<u8>,
    at: usize,
    /// What follows the window.
    rest: Option<&'a mut dyn Read>,
    /// From here on, a token needs more of `rest` first.
    refill_at: usize,
    /// Why `rest` ended early.
    failure: Option<Fault>,
    /// The line at which the window starts, and the bytes of that line before it.
    origin: (u64, u64),
    /// The brackets that a skipped value has yet to close.
    unclosed: Vec<u8>,
    /// The last string that had escapes, without them.
    unescaped: Vec<u8>,
}

/// A mask of the quotes, backslashes and control characters.
#[inline(always)]
fn string_stops<S: Simd>(simd: S, text: &[u8]) -> u64 {
    let bytes = u8x32::from_slice(simd, &text[..LOOK_AHEAD]);
    (bytes.simd_eq(b'"') | bytes.simd_eq(b'\\') | (bytes & 0xe0).simd_eq(0)).to_bitmask()
}

/// Whether the byte can be part of a number, or of `true`, `null`, `NaN` and the like.
#[inline(always)]
fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.')
}

impl<'a> Scanner<'a> {
    pub(super) fn new(mut text: Vec<u8>, rest: Option<&'a mut dyn Read>, line: u64) -> Self {
        let refill_at = if rest.is_some() { 0 } else { usize::MAX };
        text.extend([0; LOOK_AHEAD]);
        let (unclosed, unescaped) = Default::default();
        Self { text, at: 0, rest, refill_at, failure: None, origin: (line, 0), unclosed, unescaped }
    }

    /// Gives the text's memory back.
    pub(super) fn into_buffer(self) -> Vec<u8> {
        self.text
    }

    fn end(&self) -> usize {
        self.text.len() - LOOK_AHEAD
    }

    /// The line of an offset, and the bytes of that line before it.
    fn locate(&self, offset: usize) -> (u64, u64) {
        let (before, (line, column)) = (&self.text[..offset], self.origin);
        let lines = memchr_iter(b'\n', before).count() as u64;
        let start = memrchr(b'\n', before);
        (line + lines, start.map_or(column + offset as u64, |at| (offset - at - 1) as u64))
    }

    /// Places a fault at the last byte that was consumed.
    #[cold]
    pub(super) fn here(&self, fault: Fault) -> Error {
        let (line, column) = self.locate(self.at);
        fault.at(Place::LineColumn(line, column))
    }

    #[cold]
    pub(super) fn expected(&mut self, what: &'static str) -> Error {
        if self.at == self.end() {
            let fault = self.failure.take().unwrap_or(Fault::Truncated);
            return self.here(fault);
        }
        let (line, column) = self.locate(self.at);
        Fault::Json { expected: what }.at(Place::LineColumn(line, column + 1))
    }

    /// Moves the window's start to the cursor and reads on. Tells whether there was a stream left.
    #[cold]
    fn refill(&mut self) -> bool {
        let Some(rest) = self.rest.take() else { return false };
        self.origin = self.locate(self.at);
        self.text.truncate(self.end());
        self.text.drain(..std::mem::take(&mut self.at));
        let read = rest.take(BLOCK_BYTES as u64).read_to_end(&mut self.text);
        self.refill_at = usize::MAX;
        match read {
            Ok(..BLOCK_BYTES) => {}
            Ok(_) if self.text.len() > LONGEST_LINE => self.failure = Some(Fault::LongLine),
            Ok(_) => (self.rest, self.refill_at) = (Some(rest), self.text.len() - LOOK_AHEAD),
            Err(error) => self.failure = Some(Fault::Io(error)),
        }
        self.text.extend([0; LOOK_AHEAD]);
        true
    }

    /// Moves to the next token, and gives its first byte.
    #[inline(always)]
    pub(super) fn peek(&mut self) -> u8 {
        let byte = self.text[self.at];
        if byte > b' ' && self.at < self.refill_at { byte } else { self.peek_after_space() }
    }

    fn peek_after_space(&mut self) -> u8 {
        loop {
            let space = |byte: &&u8| matches!(byte, b' ' | b'\n' | b'\r' | b'\t');
            self.at += self.text[self.at..].iter().take_while(space).count();
            if self.at < self.refill_at || !self.refill() {
                return self.text[self.at];
            }
        }
    }

    /// Whether only white space is left.
    pub(super) fn is_finished(&mut self) -> bool {
        self.peek();
        self.at == self.end() && self.failure.is_none()
    }

    #[inline(always)]
    fn take(&mut self, mark: u8) -> bool {
        let found = self.text[self.at] == mark || self.peek() == mark;
        if found {
            self.at += 1;
        }
        found
    }

    /// Enters an object or array, and tells whether it has a first item. Skips any other value.
    #[inline(always)]
    fn open(&mut self, bracket: u8) -> Result<bool> {
        if self.take(bracket) {
            return Ok(!self.take(closing(bracket)));
        }
        self.skip().map(|()| false)
    }

    /// After an item, tells whether another follows before the closing bracket.
    #[inline(always)]
    fn advance(&mut self, bracket: u8) -> Result<bool> {
        if self.take(b',') {
            Ok(true)
        } else if self.take(bracket) {
            Ok(false)
        } else {
            Err(self.expected(if bracket == b'}' { "`,` or `}`" } else { "`,` or `]`" }))
        }
    }

    /// Reads an array: `read` must consume one item. A value that is no array is skipped.
    #[inline(always)]
    pub(super) fn items(&mut self, mut read: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let mut more = self.open(b'[')?;
        while more {
            read(self)?;
            more = self.advance(b']')?;
        }
        Ok(())
    }

    /// Reads an object: `take` may consume the member at the cursor, and tells whether it did.
    #[inline(always)]
    pub(super) fn members(
        &mut self,
        mut take: impl FnMut(&mut Self) -> Result<bool>,
    ) -> Result<()> {
        let mut more = self.open(b'{')?;
        while more {
            self.peek();
            if take(self)? || self.skip_member()? {
                more = self.advance(b'}')?;
            }
        }
        Ok(())
    }

    /// Reads an object whose keys are data: `read` gets each, and must consume its value.
    pub(super) fn entries(
        &mut self,
        mut read: impl FnMut(&mut Self, Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        self.members(|json| {
            let (len, _) = json.key()?;
            let key = json.unescape(len)?;
            json.colon()?;
            read(json, key).map(|()| true)
        })
    }

    #[inline(always)]
    pub(super) fn colon(&mut self) -> Result<()> {
        if self.take(b':') { Ok(()) } else { Err(self.expected("`:`")) }
    }

    /// Passes this key, quotes included, if it is at the cursor.
    #[inline(always)]
    pub(super) fn take_key(&mut self, key: &str) -> bool {
        let (ahead, key) = (&self.text[self.at..][..LOOK_AHEAD], key.as_bytes());
        // One comparison of a word rules out most keys.
        let word = 1 << key.len().min(8).ilog2();
        let found = ahead[..word] == key[..word] && ahead[..key.len()] == *key;
        if found {
            self.at += key.len();
        }
        found
    }

    /// Skips a member and gives true; unless its key has needless escapes, which are spelled out so
    /// that it can be compared again.
    #[inline(always)]
    fn skip_member(&mut self) -> Result<bool> {
        if let (len, true) = self.key()?
            && self.respell(len)?
        {
            return Ok(false);
        }
        self.colon()?;
        self.skip().map(|()| true)
    }

    #[cold]
    fn respell(&mut self, len: usize) -> Result<bool> {
        let key = self.unescape(len)?;
        let plain = key.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if plain {
            self.at -= key.len() + 2;
            self.text[self.at] = b'"';
            self.text[self.at + 1..][..key.len()].copy_from_slice(&key);
        }
        Ok(plain)
    }

    #[inline(always)]
    fn key(&mut self) -> Result<(usize, bool)> {
        if self.peek() == b'"' { self.string() } else { Err(self.expected("a key in quotes")) }
    }

    /// Passes a string. Gives its length with the quotes, and whether it has escapes.
    #[inline(always)]
    fn string(&mut self) -> Result<(usize, bool)> {
        let (mut len, mut escaped) = (1, false);
        loop {
            let ahead = &self.text[self.at + len..];
            let stops = dispatch!(const { Level::baseline() }, simd => string_stops(simd, ahead));
            if stops == 0 {
                len += LOOK_AHEAD;
                continue;
            }
            len += stops.trailing_zeros() as usize;
            if self.text[self.at + len] == b'"' {
                self.at += len + 1;
                return Ok((len + 1, escaped));
            }
            let step = self.pass_escape(len)?;
            (len, escaped) = (len + step, escaped || step > 0);
        }
    }

    /// Deals with a stop that is no quote, `len` bytes into a string. Gives the bytes to pass.
    fn pass_escape(&mut self, len: usize) -> Result<usize> {
        let stop = self.at + len;
        if self.text[stop] == b'\\' && self.text[stop + 1] >= b' ' {
            return Ok(2);
        }
        if stop + 1 >= self.end() && self.refill() {
            return Ok(0);
        }
        self.at = stop + usize::from(self.text[stop] == b'\\');
        Err(self.expected("the string's closing quote"))
    }

    /// The text of the string of `len` bytes that was just passed. Escapes that are well-formed
    /// but spell no text, as half of a surrogate pair does, stay as they are.
    #[cold]
    fn unescape(&self, len: usize) -> Result<Vec<u8>> {
        let quoted = &self.text[self.at - len..self.at];
        let as_written = |_: IgnoredAny| quoted[1..len - 1].to_vec();
        let text = serde_json::from_slice(quoted).map(String::into_bytes);
        text.or_else(|_| serde_json::from_slice(quoted).map(as_written))
            .map_err(|_| self.here(Fault::Json { expected: "valid escapes in the string" }))
    }

    /// Passes a word, and gives its length.
    #[inline(always)]
    fn word(&mut self) -> Result<usize> {
        let mut len = 0;
        loop {
            len += self.text[self.at + len..].iter().take_while(|&&byte| in_word(byte)).count();
            if self.at + len < self.end() || !self.refill() {
                break;
            }
        }
        self.at += len;
        // A word is always inside brackets, so one that ends the input is cut short.
        if len > 0 && self.at < self.end() { Ok(len) } else { Err(self.expected("a value")) }
    }

    /// Passes any value, however deep. Brackets and quotes must match; words are not judged.
    #[inline(always)]
    pub(super) fn skip(&mut self) -> Result<()> {
        match self.peek() {
            b'"' => self.string().map(drop),
            b'{' | b'[' => self.skip_compound(),
            _ => self.word().map(drop),
        }
    }

    fn skip_compound(&mut self) -> Result<()> {
        loop {
            let mut more = match self.peek() {
                b'"' => self.string().map(|_| false)?,
                bracket @ (b'{' | b'[') => {
                    self.at += 1;
                    let filled = !self.take(closing(bracket));
                    if filled {
                        self.unclosed.push(closing(bracket));
                    }
                    filled
                }
                _ => self.word().map(|_| false)?,
            };
            while !more {
                let Some(&bracket) = self.unclosed.last() else { return Ok(()) };
                more = self.advance(bracket)?;
                if !more {
                    self.unclosed.pop();
                }
            }
            if self.unclosed.last() == Some(&b'}') {
                self.key()?;
                self.colon()?;
            }
        }
    }

    /// Passes the next value, and gives it.
    #[inline(always)]
    pub(super) fn value(&mut self) -> Result<Value<'_>> {
        Ok(match self.peek() {
            b'"' => match self.string()? {
                (len, false) => Value::Text(&self.text[self.at + 1 - len..self.at - 1]),
                (len, true) => {
                    self.unescaped = self.unescape(len)?;
                    Value::Text(&self.unescaped)
                }
            },
            b'{' | b'[' => self.skip_compound().map(|()| Value::Compound)?,
            _ => {
                let len = self.word()?;
                Value::Word(&self.text[self.at - len..self.at])
            }
        })
    }

    /// Passes a string of `len` bytes if `parse`, which must refuse quotes and escapes, takes it.
    ///
    /// That is quicker than searching for its end, which all that follows would have to wait for.
    #[inline(always)]
    pub(super) fn usual<T>(&mut self, len: usize, parse: fn(&[u8]) -> Option<T>) -> Option<T> {
        let [b'"', inner @ .., b'"'] = self.text.get(self.at..self.at + len + 2)? else {
            return None;
        };
        let parsed = parse(inner)?;
        self.at += len + 2;
        Some(parsed)
    }

    /// Places a fault, if there is one, at the last byte that was consumed.
    #[inline(always)]
    pub(super) fn located<T>(&self, outcome: Result<T, Fault>) -> Result<T> {
        outcome.map_err(|fault| self.here(fault))
    }
}

const fn closing(bracket: u8) -> u8 {
    if bracket == b'{' { b'}' } else { b']' }
}
