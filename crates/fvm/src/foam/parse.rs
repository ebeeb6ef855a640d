//! OpenFOAM's file syntax: a header, then lists and dictionaries whose numbers may be binary.

use super::{Error, Result};
use crate::syntax::{leading_index, without_mark};
use crate::{Place, Problem};

/// The deepest nesting of dictionaries.
const MAX_DEPTH: usize = 32;
/// The longest list that `N{value}` may stand for, beyond the length of its file.
const MAX_REPEATED: usize = 1 << 16;

/// What follows a keyword, with parentheses dropped.
#[derive(Debug, Default)]
pub(super) struct Entry {
    pub name: String,
    pub words: Vec<String>,
    pub numbers: Vec<f64>,
    /// Whether the numbers are a list that came with its length.
    pub counted: bool,
    pub entries: Vec<Entry>,
}

impl Entry {
    /// A later entry overrides an earlier one.
    pub(super) fn get(&self, name: &str) -> Option<&Self> {
        self.entries.iter().rfind(|entry| entry.name == name)
    }

    pub(super) fn word(&self, name: &str) -> Option<&str> {
        Some(self.get(name)?.words.first()?)
    }

    pub(super) fn index(&self, name: &str) -> Option<usize> {
        let number = *self.get(name)?.numbers.first()?;
        (number >= 0.0 && number.fract() == 0.0).then_some(number as usize)
    }
}

pub(super) struct Parser<'a> {
    file: &'static str,
    bytes: &'a [u8],
    at: usize,
    pub class: String,
    binary: bool,
    big_endian: bool,
    label_bytes: usize,
    scalar_bytes: usize,
}

fn ends_word(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b'(' | b')' | b'{' | b'}' | b'[' | b']' | b';')
}

impl<'a> Parser<'a> {
    /// Reads the header.
    pub(super) fn new(file: &'static str, bytes: &'a [u8]) -> Result<Self> {
        let mut parser = Self {
            file,
            bytes: without_mark(bytes),
            at: 0,
            class: String::new(),
            binary: false,
            big_endian: false,
            label_bytes: 4,
            scalar_bytes: 8,
        };
        let first = parser.word();
        if first != b"FoamFile" {
            return Err(parser.unexpected("the header FoamFile", first));
        }
        parser.expect(b'{', "the header's {")?;
        let header = Entry { entries: parser.dictionary(1)?, ..Entry::default() };
        let arch = header.word("arch").unwrap_or_default();
        parser.class = header.word("class").unwrap_or_default().to_owned();
        parser.binary = header.word("format") == Some("binary");
        parser.big_endian = arch.contains("MSB");
        parser.label_bytes = if arch.contains("label=64") { 8 } else { 4 };
        parser.scalar_bytes = if arch.contains("scalar=32") { 4 } else { 8 };
        Ok(parser)
    }

    fn error(&self, problem: Problem) -> Error {
        let place = Place::of(self.bytes, self.at, self.binary);
        Error::Syntax { file: self.file, place, problem }
    }

    #[cold]
    fn unexpected(&self, expected: &'static str, found: &[u8]) -> Error {
        let found = if found.is_empty() { self.rest().get(..1).unwrap_or_default() } else { found };
        self.error(Problem::unexpected(expected, found))
    }

    fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    fn skip_past(&mut self, end: &[u8]) {
        let found = self.rest().windows(end.len()).position(|window| window == end);
        self.at = found.map_or(self.bytes.len(), |found| self.at + found + end.len());
    }

    /// The next byte after spaces and comments.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.rest() {
                [byte, ..] if byte.is_ascii_whitespace() => self.at += 1,
                [b'/', b'/', ..] => self.skip_past(b"\n"),
                [b'/', b'*', ..] => self.skip_past(b"*/"),
                _ => return self.rest().first().copied(),
            }
        }
    }

    #[inline]
    fn take(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    #[inline]
    fn expect(&mut self, byte: u8, expected: &'static str) -> Result<()> {
        if self.take(byte) {
            return Ok(());
        }
        let found = self.word();
        Err(self.unexpected(expected, found))
    }

    /// A word, or what is between quotes.
    #[inline]
    fn word(&mut self) -> &'a [u8] {
        let quoted = self.take(b'"');
        let ends = |&byte: &u8| if quoted { byte == b'"' } else { ends_word(byte) };
        let word = self.rest().split(ends).next().unwrap_or_default();
        self.at = self.bytes.len().min(self.at + word.len() + usize::from(quoted));
        word
    }

    #[inline]
    fn label(&mut self, expected: &'static str) -> Result<u32> {
        self.peek();
        if let Some((len, index)) = leading_index(self.rest())
            && self.rest().get(len).is_none_or(|&byte| ends_word(byte))
        {
            self.at += len;
            return Ok(index);
        }
        let found = self.word();
        Err(self.unexpected(expected, found))
    }

    #[inline]
    fn scalar(&mut self) -> Result<f64> {
        let word = self.word();
        let value = str::from_utf8(word).ok().and_then(|word| word.parse().ok());
        value.ok_or_else(|| self.unexpected("a number", word))
    }

    /// A list of items of `size` numbers each, `width` bytes wide if they are binary.
    #[inline]
    fn list<T: Copy>(
        &mut self,
        values: &mut Vec<T>,
        (size, width): (usize, usize),
        decode: impl Fn(u64) -> T,
        parse: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<()> {
        let count = self.label("the length of a list")? as usize;
        let (repeated, numbers) = (self.take(b'{'), count * size);
        let room = match (repeated, self.binary) {
            (true, _) => self.bytes.len() + MAX_REPEATED,
            (false, binary) => self.rest().len() / if binary { width } else { 2 },
        };
        if numbers > room {
            return Err(self.error(Problem::Count { what: "a list's length", count: count as u64 }));
        }
        let item = |parser: &mut Self, values: &mut Vec<T>| {
            if size == 1 {
                return parse(parser).map(|value| values.push(value));
            }
            parser.expect(b'(', "(")?;
            (0..size).try_for_each(|_| parse(parser).map(|value| values.push(value)))?;
            parser.expect(b')', ")")
        };
        if repeated {
            let mut one = Vec::new();
            item(self, &mut one)?;
            values.extend(one.into_iter().cycle().take(numbers));
            return self.expect(b'}', "}");
        } else if count == 0 && self.peek() != Some(b'(') {
            return Ok(());
        }
        self.expect(b'(', "the ( of a list")?;
        values.reserve(numbers);
        if self.binary {
            let bytes = self
                .rest()
                .get(..numbers * width)
                .ok_or_else(|| self.error(Problem::Truncated { expected: "a list" }))?;
            match (width, self.big_endian) {
                (4, false) => values.extend(
                    bytes.as_chunks().0.iter().map(|&b| decode(u32::from_le_bytes(b).into())),
                ),
                (8, false) => values
                    .extend(bytes.as_chunks().0.iter().map(|&b| decode(u64::from_le_bytes(b)))),
                _ => values.extend(
                    bytes
                        .chunks(width)
                        .map(|b| decode(b.iter().fold(0, |all, &b| all << 8 | u64::from(b)))),
                ),
            }
            self.at += bytes.len();
        } else {
            (0..count).try_for_each(|_| item(self, values))?;
        }
        self.expect(b')', "the ) of a list")
    }

    /// Appends a list of indices. One that no mesh can have becomes `u32::MAX`.
    #[inline]
    pub(super) fn labels(&mut self, values: &mut Vec<u32>) -> Result<()> {
        let decode = |bits| u32::try_from(bits).unwrap_or(u32::MAX);
        self.list(values, (1, self.label_bytes), decode, |parser| parser.label("an index"))
    }

    /// Appends a list of scalars, vectors or tensors.
    pub(super) fn scalars(&mut self, values: &mut Vec<f64>, size: usize) -> Result<()> {
        let width = self.scalar_bytes;
        let decode = |bits| {
            if width == 4 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
        };
        self.list(values, (size, width), decode, Self::scalar)
    }

    /// Calls `item` for each item of a list of lists or of dictionaries.
    pub(super) fn each(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let count = self.label("the length of a list")?;
        if count as usize > self.rest().len() {
            return Err(self.error(Problem::Count { what: "a list's length", count: count.into() }));
        } else if count == 0 {
            return Ok(());
        }
        self.expect(b'(', "the ( of a list")?;
        (0..count).try_for_each(|_| item(self))?;
        self.expect(b')', "the ) of a list")
    }

    /// The entries up to the closing brace or, at depth zero, the end of the file.
    pub(super) fn dictionary(&mut self, depth: usize) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        loop {
            match self.peek() {
                None if depth == 0 => return Ok(entries),
                Some(b'}') if depth > 0 && self.take(b'}') => return Ok(entries),
                Some(b';') => self.at += 1,
                // What a directive would have added is missed when it is needed.
                Some(b'#') => self.skip_past(b"\n"),
                _ => entries.push(self.entry(depth)?),
            }
        }
    }

    pub(super) fn entry(&mut self, depth: usize) -> Result<Entry> {
        let name = self.word();
        if name.is_empty() || depth > MAX_DEPTH {
            return Err(self.unexpected("a keyword, at most 32 levels deep", name));
        }
        let mut entry = Entry { name: String::from_utf8_lossy(name).into(), ..Entry::default() };
        if self.take(b'{') {
            return Ok(Entry { entries: self.dictionary(depth + 1)?, ..entry });
        }
        while !self.take(b';') {
            if b"()[]".iter().any(|&bracket| self.take(bracket)) {
                continue;
            }
            let (start, word) = (self.at, String::from_utf8_lossy(self.word()));
            let numbers = &mut entry.numbers;
            match &*word {
                _ if self.at == start => return Err(self.unexpected("a value or ;", b"")),
                "List<label>" => {
                    self.list(numbers, (1, self.label_bytes), |bits| bits as f64, Self::scalar)?
                }
                "List<bool>" => self.list(
                    numbers,
                    (1, 1),
                    |bits| bits as f64,
                    |p| Ok(f64::from(p.word() == b"1")),
                )?,
                "List<scalar>" => self.scalars(numbers, 1)?,
                "List<vector>" => self.scalars(numbers, 3)?,
                _ => {
                    match word.parse() {
                        Ok(_) if !entry.counted && self.peek() == Some(b'(') => {
                            entry.counted = true
                        }
                        Ok(number) => numbers.push(number),
                        Err(_) => entry.words.push(word.into()),
                    }
                    continue;
                }
            }
            entry.counted = true;
        }
        Ok(entry)
    }
}
