//! Formulas in `x`, `y`, `z` and `t`.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer};

/// The most characters of a formula, and the deepest nesting.
const MAX_LENGTH: usize = 4096;
const MAX_DEPTH: usize = 64;
const VARIABLES: [&str; 4] = ["x", "y", "z", "t"];
const TIME: usize = 3;

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

#[rustfmt::skip]
const UNARY: [(&str, Unary); 16] = [
    ("sin", f64::sin), ("cos", f64::cos), ("tan", f64::tan), ("asin", f64::asin),
    ("acos", f64::acos), ("atan", f64::atan), ("sinh", f64::sinh), ("cosh", f64::cosh),
    ("tanh", f64::tanh), ("exp", f64::exp), ("ln", f64::ln), ("log", f64::ln),
    ("log10", f64::log10), ("sqrt", f64::sqrt), ("abs", f64::abs), ("floor", f64::floor),
];
const BINARY: [(&str, Binary); 4] =
    [("min", f64::min), ("max", f64::max), ("atan2", f64::atan2), ("pow", f64::powf)];
/// Each with how tightly it binds to the left and to the right. Longer spellings come first.
const OPERATORS: [(&str, u8, u8, Binary); 10] = [
    ("<=", 1, 2, |a, b| f64::from(a <= b)),
    (">=", 1, 2, |a, b| f64::from(a >= b)),
    ("<", 1, 2, |a, b| f64::from(a < b)),
    (">", 1, 2, |a, b| f64::from(a > b)),
    ("+", 3, 4, |a, b| a + b),
    ("-", 3, 4, |a, b| a - b),
    ("**", 8, 7, f64::powf),
    ("^", 8, 7, f64::powf),
    ("*", 5, 6, |a, b| a * b),
    ("/", 5, 6, |a, b| a / b),
];
const SIGN_BINDING: u8 = 7;

#[derive(Debug, thiserror::Error)]
#[error("in {text:?}, expected {expected} at character {at}")]
pub(super) struct SyntaxError {
    text: String,
    expected: &'static str,
    at: usize,
}

#[derive(Clone, Debug)]
enum Node {
    Number(f64),
    Variable(usize),
    Unary(Unary, Box<Node>),
    Binary(Binary, Box<[Node; 2]>),
}

impl Node {
    fn value(&self, variables: &[f64; 4]) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Variable(index) => variables[*index],
            Self::Unary(function, a) => function(a.value(variables)),
            Self::Binary(function, both) => {
                function(both[0].value(variables), both[1].value(variables))
            }
        }
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    uses: [bool; 4],
}

impl Parser<'_> {
    fn error(&self, expected: &'static str) -> SyntaxError {
        let at = self.text[..self.text.len() - self.rest.len()].chars().count() + 1;
        SyntaxError { text: self.text.chars().take(200).collect(), expected, at }
    }

    fn take(&mut self, symbol: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    /// An expression between two symbols, of which the first may be empty.
    fn between(&mut self, ends: [&'static str; 2], depth: usize) -> Result<Node, SyntaxError> {
        if !self.take(ends[0]) {
            return Err(self.error(ends[0]));
        }
        let node = self.expression(0, depth + 1)?;
        if self.take(ends[1]) { Ok(node) } else { Err(self.error(ends[1])) }
    }

    fn operand(&mut self, depth: usize) -> Result<Node, SyntaxError> {
        if self.take("-") {
            return Ok(Node::Unary(|a| -a, Box::new(self.expression(SIGN_BINDING, depth + 1)?)));
        } else if self.take("+") {
            return self.expression(SIGN_BINDING, depth + 1);
        } else if self.rest.starts_with('(') {
            return self.between(["(", ")"], depth);
        }
        let (start, numeric) =
            (self.rest, self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.'));
        let continues = |&(at, c): &(usize, char)| {
            let exponent = numeric && "+-".contains(c) && start[..at].ends_with(['e', 'E']);
            c.is_ascii_alphanumeric() || c == '.' || exponent
        };
        let word;
        (word, self.rest) = start.split_at(start.char_indices().take_while(continues).count());
        let named = |name: &str| name.eq_ignore_ascii_case(word);
        // `T` is not taken for `t`: it would mean a temperature.
        if let Some(index) = VARIABLES.iter().position(|&name| name == word) {
            self.uses[index] = true;
            Ok(Node::Variable(index))
        } else if let Some(&(_, function)) = UNARY.iter().find(|known| named(known.0)) {
            Ok(Node::Unary(function, Box::new(self.between(["(", ")"], depth)?)))
        } else if let Some(&(_, function)) = BINARY.iter().find(|known| named(known.0)) {
            let both = [self.between(["(", ","], depth)?, self.between(["", ")"], depth)?];
            Ok(Node::Binary(function, Box::new(both)))
        } else if named("pi") {
            Ok(Node::Number(std::f64::consts::PI))
        } else if numeric && let Ok(number) = word.parse() {
            Ok(Node::Number(number))
        } else {
            self.rest = start;
            Err(self.error("a number, x, y, z, t, pi or a function"))
        }
    }

    fn expression(&mut self, binding: u8, depth: usize) -> Result<Node, SyntaxError> {
        if depth > MAX_DEPTH {
            return Err(self.error("at most 64 levels of nesting"));
        }
        let mut node = self.operand(depth)?;
        while let Some(&(symbol, left, right, function)) =
            OPERATORS.iter().find(|operator| self.rest.trim_start().starts_with(operator.0))
            && left >= binding
        {
            self.take(symbol);
            node = Node::Binary(function, Box::new([node, self.expression(right, depth + 1)?]));
        }
        Ok(node)
    }
}

/// A number, or a formula in a string.
#[derive(Clone, Debug)]
pub(super) struct Expression {
    text: String,
    root: Node,
    uses: [bool; 4],
}

impl Expression {
    pub(super) fn parse(text: &str) -> Result<Self, SyntaxError> {
        let mut parser = Parser { text, rest: text, uses: [false; 4] };
        if text.len() > MAX_LENGTH {
            return Err(parser.error("at most 4096 characters"));
        }
        let root = parser.expression(0, 0)?;
        if !parser.take("") || !parser.rest.is_empty() {
            return Err(parser.error("an operator"));
        }
        Ok(Self { text: text.into(), root, uses: parser.uses })
    }

    pub(super) fn at(&self, [x, y, z]: [f64; 3], time: f64) -> f64 {
        self.root.value(&[x, y, z, time])
    }

    pub(super) fn is_uniform(&self) -> bool {
        !self.uses[..TIME].contains(&true)
    }

    pub(super) fn varies_in_time(&self) -> bool {
        self.uses[TIME]
    }
}

impl From<f64> for Expression {
    fn from(number: f64) -> Self {
        Self { text: number.to_string(), root: Node::Number(number), uses: [false; 4] }
    }
}

impl PartialEq for Expression {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

struct Visitor;

impl de::Visitor<'_> for Visitor {
    type Value = Expression;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number, or a formula in quotes")
    }

    fn visit_f64<E>(self, number: f64) -> Result<Expression, E> {
        Ok(number.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Expression, E> {
        Ok((number as f64).into())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Expression, E> {
        Expression::parse(text).map_err(E::custom)
    }
}

impl<'de> Deserialize<'de> for Expression {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Visitor)
    }
}

#[cfg(test)]
mod tests {
    use super::Expression;

    #[test]
    fn formulas_read_as_in_mathematics() {
        for (text, value) in [
            ("-x^2", -4.0),
            ("2**3**2", 512.0),
            ("2^-1 * 4", 2.0),
            ("x - y - z", -5.0),
            ("12 / x / y", 2.0),
            ("1e-1*x+1E+1", 10.2),
            (" (x < y) * max(t, -z) + (x >= y) ", 5.0),
            ("cos(PI) * -t", 5.0),
        ] {
            assert_eq!(Expression::parse(text).unwrap().at([2.0, 3.0, 4.0], 5.0), value, "{text}");
        }
        for text in ["", "2x", "x y", "T", "sin x", "(x", "min(x)", "1,5", "é", &"(".repeat(999)] {
            assert!(Expression::parse(text).is_err(), "{text}");
        }
    }
}
