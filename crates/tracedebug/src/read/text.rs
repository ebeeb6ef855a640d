//! Ids and times from their text.

use std::cmp::Ordering;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u16x8, u64x2};

pub(super) const TRACE_ID: &str = "up to 32 hex digits, or base64";
pub(super) const SPAN_ID: &str = "up to 16 hex digits, or base64";

/// One in each byte.
const BYTES: u64 = u64::MAX / 255;

/// Whether the text is one of these words, in any letter case.
#[inline]
pub(super) fn among(text: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(text))
}

/// Sixteen hex digits at once.
#[inline(always)]
fn hex_word<S: Simd>(simd: S, digits: &[u8; 16]) -> Option<u64> {
    let text = u8x16::from_slice(simd, digits);
    let (decimals, letters) = (text - b'0', (text | 0x20) - b'a');
    let valid = decimals.simd_le(9) | letters.simd_le(5);
    // The reading that does not apply is the greater, since differences wrap.
    let pairs: u16x8<S> = decimals.min(letters + 10).bitcast();
    let spread = pairs << 4 | pairs >> 8;
    let bytes: u64x2<S> = simd.narrow_u16x8(spread, spread).bitcast();
    valid.all_true().then_some(bytes[0].swap_bytes())
}

#[inline(always)]
pub(super) fn hex(text: &[u8]) -> Option<u128> {
    let (first, words) = text.as_rchunks();
    let mut id = 0;
    for &byte in first {
        id = id << 4 | u128::from(char::from(byte).to_digit(16)?);
    }
    for word in words {
        id = id << 64 | u128::from(dispatch!(const { Level::baseline() }, s => hex_word(s, word))?);
    }
    Some(id)
}

/// An id of at most `bytes` bytes. No text at all is 0.
#[inline(always)]
fn id(text: &[u8], bytes: usize) -> Option<u128> {
    // At the full width, which is usual, the compiler knows the length and leaves no loop.
    let id = match text.len().cmp(&(2 * bytes)) {
        Ordering::Equal => hex(&text[..2 * bytes]),
        Ordering::Less => hex(text),
        Ordering::Greater => None,
    };
    id.or_else(|| unusual_id(text, bytes))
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

#[inline(always)]
pub(super) fn trace_id(text: &[u8]) -> Option<u128> {
    id(text, 16)
}

#[inline(always)]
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

#[inline(always)]
pub(super) fn whole(text: &[u8]) -> Option<u64> {
    let (first, words) = text.as_rchunks();
    let mut sum: u64 = 0;
    for &byte in first {
        sum = 10 * sum + u64::from(char::from(byte).to_digit(10)?);
    }
    for &word in words {
        sum = sum.checked_mul(100_000_000)?.checked_add(decimal_word(word)?)?;
    }
    (!text.is_empty()).then_some(sum)
}

/// A decimal number of units, in nanoseconds. It never passes through a float.
#[inline(always)]
pub(super) fn nanoseconds(text: &[u8], unit_ns: u64) -> Option<u64> {
    match whole(text) {
        Some(units) => units.checked_mul(unit_ns),
        None => with_fraction(text, unit_ns),
    }
}

fn with_fraction(text: &[u8], unit_ns: u64) -> Option<u64> {
    let (units, fraction) = text.split_at(text.iter().position(|&byte| byte == b'.')?);
    let mut place = unit_ns;
    fraction[1..].iter().try_fold(whole(units)?.checked_mul(unit_ns)?, |sum, &byte| {
        place /= 10;
        sum.checked_add(place * u64::from(char::from(byte).to_digit(10)?))
    })
}

/// The same, or a float with an exponent, as Python writes `1e-05`.
#[inline(always)]
pub(super) fn scientific(text: &[u8], unit_ns: u64) -> Option<u64> {
    nanoseconds(text, unit_ns).or_else(|| with_exponent(text, unit_ns))
}

#[cold]
fn with_exponent(text: &[u8], unit_ns: u64) -> Option<u64> {
    /// Below this, every whole number is exact.
    const EXACT_FLOATS: f64 = (1u64 << 53) as f64;
    let units: f64 = str::from_utf8(text).ok()?.parse().ok().filter(|&n| n < EXACT_FLOATS)?;
    nanoseconds(units.to_string().as_bytes(), unit_ns)
}

/// A number of units since 1970, or a date and time as in RFC 3339. One with no offset is UTC.
/// An exponent is refused: it is the mark of a spreadsheet that has rounded the time.
#[inline(always)]
pub(super) fn moment(text: &[u8], unit_ns: u64) -> Option<u64> {
    nanoseconds(text, unit_ns).or_else(|| date_and_time(text))
}

fn date_and_time(text: &[u8]) -> Option<u64> {
    let text = str::from_utf8(text).ok().filter(|text| text.contains(':'))?;
    let as_utc = || jiff::tz::Offset::UTC.to_timestamp(text.parse().ok()?).ok();
    text.parse::<jiff::Timestamp>().ok().or_else(as_utc)?.as_nanosecond().try_into().ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_byte_at_any_place_of_a_hex_id_reads_as_in_the_standard_library() {
        for (place, byte) in (0..32).flat_map(|place| (0..=255).map(move |byte| (place, byte))) {
            let mut text = *b"0123456789abcdefFEDCBA9876543210";
            text[place] = byte;
            let digits = str::from_utf8(&text).ok().filter(|_| byte != b'+');
            assert_eq!(super::hex(&text), digits.and_then(|d| u128::from_str_radix(d, 16).ok()));
        }
    }
}
