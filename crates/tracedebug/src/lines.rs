//! The layout of a classic case file. It may hold thousands of findings, so each takes one line,
//! which suits `grep` and `diff` and is written in half the time of a line for each field.

use std::io::{Result, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

/// What starts a line at each depth. Anything deeper stays on its line.
const BREAKS: [&[u8]; 3] = [b"\n", b"\n  ", b"\n    "];

pub(crate) fn write_json(case: &impl Serialize, mut out: impl Write) -> Result<()> {
    case.serialize(&mut Serializer::with_formatter(&mut out, Lines::default()))?;
    out.write_all(b"\n")
}

#[derive(Default)]
struct Lines {
    depth: usize,
    is_empty: bool,
}

impl Lines {
    fn open<W: Write + ?Sized>(&mut self, out: &mut W, bracket: u8) -> Result<()> {
        (self.depth, self.is_empty) = (self.depth + 1, true);
        out.write_all(&[bracket])
    }

    #[inline]
    fn item<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        if !std::mem::take(&mut self.is_empty) {
            out.write_all(if self.depth < BREAKS.len() { b"," } else { b", " })?;
        }
        BREAKS.get(self.depth).map_or(Ok(()), |line| out.write_all(line))
    }

    fn close<W: Write + ?Sized>(&mut self, out: &mut W, bracket: u8) -> Result<()> {
        if !std::mem::take(&mut self.is_empty) && self.depth < BREAKS.len() {
            out.write_all(BREAKS[self.depth - 1])?;
        }
        self.depth -= 1;
        out.write_all(&[bracket])
    }
}

impl Formatter for Lines {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.open(out, b'[')
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, _: bool) -> Result<()> {
        self.item(out)
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.close(out, b']')
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.open(out, b'{')
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, _: bool) -> Result<()> {
        self.item(out)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        out.write_all(b": ")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.close(out, b'}')
    }
}
