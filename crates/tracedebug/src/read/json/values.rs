//! JSON values that accept anything, so that a value is judged only where it is used.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::error::Fault;
use crate::read::text;

/// The largest float below which every whole number is exact.
const EXACT_FLOATS: f64 = (1u64 << 53) as f64;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Value<'a> {
    /// Null, or no such field.
    #[default]
    Absent,
    Bool(bool),
    Whole(u64),
    /// Negative, fractional or beyond 64 bits.
    Float(f64),
    Text(Cow<'a, str>),
    /// An array or an object.
    Compound,
}

impl Value<'_> {
    /// Empty unless the value is a string.
    pub(super) fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    pub(super) fn is_true(&self) -> bool {
        *self == Self::Bool(true) || self.text().eq_ignore_ascii_case("true")
    }

    #[cold]
    pub(super) fn refuse(&self, field: &str, expected: &'static str) -> Fault {
        let shown = match self {
            Self::Absent => "null".into(),
            Self::Bool(value) => value.to_string(),
            Self::Whole(value) => value.to_string(),
            Self::Float(value) => format!("{value:?}"),
            Self::Text(text) => text.to_string(),
            Self::Compound => "an array or object".into(),
        };
        Fault::value(field, shown.as_bytes(), expected)
    }

    fn string(&self) -> Option<&[u8]> {
        matches!(self, Self::Absent | Self::Text(_)).then(|| self.text().as_bytes())
    }

    pub(super) fn name(&self, field: &str) -> Result<&[u8], Fault> {
        self.string().ok_or_else(|| self.refuse(field, "a string"))
    }

    pub(super) fn trace_id(&self, field: &str) -> Result<u128, Fault> {
        self.string().and_then(text::trace_id).ok_or_else(|| self.refuse(field, text::TRACE_ID))
    }

    pub(super) fn span_id(&self, field: &str) -> Result<u64, Fault> {
        self.string().and_then(text::span_id).ok_or_else(|| self.refuse(field, text::SPAN_ID))
    }

    pub(super) fn nanoseconds(&self, field: &str, unit_ns: u64) -> Result<Option<u64>, Fault> {
        let nanoseconds = match self {
            Self::Absent => return Ok(None),
            Self::Whole(units) => units.checked_mul(unit_ns),
            Self::Text(units) => text::nanoseconds(units.as_bytes(), unit_ns),
            Self::Float(units @ 0.0..EXACT_FLOATS) => {
                text::nanoseconds(units.to_string().as_bytes(), unit_ns)
            }
            _ => None,
        };
        nanoseconds.map(Some).ok_or_else(|| self.refuse(field, "an exact time, not negative"))
    }
}

pub(super) fn fields<'de, T: Deserialize<'de>, A: MapAccess<'de>>(map: A) -> Result<T, A::Error> {
    T::deserialize(MapAccessDeserializer::new(map))
}

/// An object's fields, or their defaults if the value is anything else.
#[derive(Default)]
pub(super) struct Object<T>(pub(super) T);

/// What to make of each kind of value.
trait Lenient<'de>: Sized {
    fn of(value: Value<'de>) -> Self;

    fn of_map<A: MapAccess<'de>>(map: A) -> Result<Self, A::Error> {
        IgnoredAny.visit_map(map).map(|_| Self::of(Value::Compound))
    }
}

impl<'de: 'a, 'a> Lenient<'de> for Value<'a> {
    fn of(value: Value<'de>) -> Self {
        value
    }
}

impl<'de, T: Default + Deserialize<'de>> Lenient<'de> for Object<T> {
    fn of(_: Value<'de>) -> Self {
        Self::default()
    }

    fn of_map<A: MapAccess<'de>>(map: A) -> Result<Self, A::Error> {
        fields(map).map(Self)
    }
}

struct Any<T>(PhantomData<T>);

impl<'de, T: Lenient<'de>> Visitor<'de> for Any<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<T, E> {
        Ok(T::of(Value::Absent))
    }

    fn visit_bool<E>(self, value: bool) -> Result<T, E> {
        Ok(T::of(Value::Bool(value)))
    }

    fn visit_u64<E>(self, value: u64) -> Result<T, E> {
        Ok(T::of(Value::Whole(value)))
    }

    fn visit_i64<E>(self, value: i64) -> Result<T, E> {
        Ok(T::of(Value::Float(value as f64)))
    }

    fn visit_f64<E>(self, value: f64) -> Result<T, E> {
        Ok(T::of(Value::Float(value)))
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<T, E> {
        Ok(T::of(Value::Text(text.into())))
    }

    fn visit_str<E>(self, text: &str) -> Result<T, E> {
        Ok(T::of(Value::Text(text.to_owned().into())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<T, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| T::of(Value::Compound))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::of_map(map)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Value<'a> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(Any(PhantomData))
    }
}

impl<'de, T: Default + Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(Any(PhantomData))
    }
}

/// A member of a list of keys and values. The value is kept only if its key may be wanted.
pub(super) struct Pair<'a, V> {
    pub(super) key: Value<'a>,
    pub(super) value: V,
}

/// The keys of attributes and tags that are read.
const WANTED: [&str; 3] = ["service.name", "error", "otel.status_code"];

impl<'de: 'a, 'a, V: Default + Deserialize<'de>> Lenient<'de> for Pair<'a, V> {
    fn of(_: Value<'de>) -> Self {
        Self { key: Value::Absent, value: V::default() }
    }

    fn of_map<A: MapAccess<'de>>(mut map: A) -> Result<Self, A::Error> {
        let mut pair = Self::of(Value::Absent);
        while let Some(field) = map.next_key::<Value>()? {
            match field.text() {
                "key" => pair.key = map.next_value()?,
                "value" if pair.key == Value::Absent || WANTED.contains(&pair.key.text()) => {
                    pair.value = map.next_value()?;
                }
                _ => super::skip(&mut map)?,
            }
        }
        Ok(pair)
    }
}

impl<'de: 'a, 'a, V: Default + Deserialize<'de>> Deserialize<'de> for Pair<'a, V> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(Any(PhantomData))
    }
}
