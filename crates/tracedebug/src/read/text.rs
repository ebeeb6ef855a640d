//! Ids and times from their text.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};

pub(super) const TRACE_ID: &str = "up to 32 hex digits, or base64";
pub(super) const SPAN_ID: &str = "up to 16 hex digits, or base64";

/// One in each byte.
const BYTES: u64 = u64::MAX / 255;

/// Whether the text is one of these words, in any letter case.
#[inline]
pub(super) fn among(text: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(text))
}

/// Eight hex digits at once. They are valid if spelling the result gives them back.
#[inline]
fn hex_word(digits: [u8; 8]) -> Option<u64> {
    let text = u64::from_be_bytes(digits);
    let letters = text >> 6 & BYTES;
    let nibbles = (text & (15 * BYTES)) + 9 * letters;
    let spelled = nibbles + 0x30 * BYTES + 0x27 * ((nibbles + 6 * BYTES) >> 4 & BYTES);
    let valid = spelled == text | letters << 5 && nibbles & (16 * BYTES) == 0;
    let bytes = (nibbles | nibbles >> 4) & 0x00ff_00ff_00ff_00ff;
    let halves = (bytes | bytes >> 8) & 0x0000_ffff_0000_ffff;
    valid.then_some((halves | halves >> 16) & 0xffff_ffff)
}

/// An id of at most `bytes` bytes. No text at all is 0.
#[inline]
fn id(text: &[u8], bytes: usize) -> Option<u128> {
    let hex = || {
        let (first, words) = text.as_rchunks();
        let digit =
            |id: u128, &byte: &u8| Some(id << 4 | u128::from(char::from(byte).to_digit(16)?));
        let start = first.iter().try_fold(0, digit)?;
        words.iter().try_fold(start, |id, &word| Some(id << 32 | u128::from(hex_word(word)?)))
    };
    (text.len() <= 2 * bytes).then(hex).flatten().or_else(|| unusual_id(text, bytes))
}

/// A UUID, or base64 in either alphabet.
#[cold]
fn unusual_id(text: &[u8], bytes: usize) -> Option<u128> {
    if text.len() == 36 && [8, 13, 18, 23].iter().all(|&at| text[at] == b'-') {
        return id(&text.iter().copied().filter(|&byte| byte != b'-').collect::<Vec<_>>(), bytes);
    }
    let text = text.strip_suffix(b"==").or(text.strip_suffix(b"=")).unwrap_or(text);
    let mut raw = [0; 18];
    let decoded = STANDARD_NO_PAD.decode_slice(text, &mut raw);
    let len = decoded.or_else(|_| URL_SAFE_NO_PAD.decode_slice(text, &mut raw)).ok()?;
    (len == 8 || len == bytes).then(|| big_endian(&raw[..len]))
}

pub(super) fn big_endian(bytes: &[u8]) -> u128 {
    bytes.iter().fold(0, |id, &byte| id << 8 | u128::from(byte))
}

#[inline]
pub(super) fn trace_id(text: &[u8]) -> Option<u128> {
    id(text, 16)
}

#[inline]
pub(super) fn span_id(text: &[u8]) -> Option<u64> {
    id(text, 8).map(|id| id as u64)
}

/// Eight decimal digits at once.
#[inline]
fn decimal_word(digits: [u8; 8]) -> Option<u64> {
    let values = u64::from_le_bytes(digits) ^ (0x30 * BYTES);
    ((values | values.wrapping_add(6 * BYTES)) & (0xf0 * BYTES) == 0).then(|| {
        let pairs = (values * 10 + (values >> 8)) & 0x00ff_00ff_00ff_00ff;
        let quads = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        (quads * 10_000 + (quads >> 32)) & 0xffff_ffff
    })
}

#[inline]
pub(super) fn whole(text: &[u8]) -> Option<u64> {
    let (first, words) = text.as_rchunks();
    let digit = |sum: u64, &byte: &u8| Some(10 * sum + u64::from(char::from(byte).to_digit(10)?));
    let start = first.iter().try_fold(0, digit).filter(|_| !text.is_empty())?;
    let word = |sum: u64, &word| sum.checked_mul(100_000_000)?.checked_add(decimal_word(word)?);
    words.iter().try_fold(start, word)
}

/// A decimal number of units, in nanoseconds. It never passes through a float.
#[inline]
pub(super) fn nanoseconds(text: &[u8], unit_ns: u64) -> Option<u64> {
    if let Some(units) = whole(text) {
        return units.checked_mul(unit_ns);
    }
    let (units, fraction) = text.split_at(text.iter().position(|&byte| byte == b'.')?);
    let mut place = unit_ns;
    fraction[1..].iter().try_fold(whole(units)?.checked_mul(unit_ns)?, |sum, &byte| {
        place /= 10;
        sum.checked_add(place * u64::from(char::from(byte).to_digit(10)?))
    })
}

/// A number of units since 1970, or a date and time as in RFC 3339. One with no offset is UTC.
#[inline]
pub(super) fn moment(text: &[u8], unit_ns: u64) -> Option<u64> {
    nanoseconds(text, unit_ns).or_else(|| {
        let text = str::from_utf8(text).ok().filter(|text| text.contains(':'))?;
        let as_utc = || jiff::tz::Offset::UTC.to_timestamp(text.parse().ok()?).ok();
        text.parse::<jiff::Timestamp>().ok().or_else(as_utc)?.as_nanosecond().try_into().ok()
    })
}
