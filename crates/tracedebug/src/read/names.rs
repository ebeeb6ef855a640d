//! Numbers for names, in memory that does not grow with the ids embedded in them.

use foldhash::HashMap;

/// The most distinct names of one kind.
pub(super) const MAX_NAMES: usize = (1 << 15) - 1;
/// Bytes kept of an operation's name, until there are too many.
const OPERATION_BYTES: usize = 256;

/// Numbers names as they first appear.
pub(crate) struct Names {
    numbers: HashMap<String, u32>,
    /// By number. Cutting may make some of them equal.
    names: Vec<String>,
    kept_bytes: usize,
}

impl Names {
    pub(super) fn services() -> Self {
        Self { numbers: HashMap::default(), names: Vec::new(), kept_bytes: usize::MAX }
    }

    pub(super) fn operations() -> Self {
        Self { kept_bytes: OPERATION_BYTES, ..Self::services() }
    }

    pub(super) fn is_overfull(&self) -> bool {
        self.numbers.len() > MAX_NAMES
    }

    /// Whether there were so many names that all were shortened.
    pub(crate) fn were_shortened(&self) -> bool {
        self.kept_bytes < OPERATION_BYTES
    }

    pub(super) fn number(&mut self, name: &str) -> u32 {
        let name = &name[..name.floor_char_boundary(self.kept_bytes)];
        if let Some(&number) = self.numbers.get(name) {
            return number;
        }
        let number = self.names.len() as u32;
        self.numbers.insert(name.to_owned(), number);
        self.names.push(name.to_owned());
        number
    }

    /// Halves the length of all names until few enough differ.
    ///
    /// More names never allow a greater length, so the outcome does not depend on their order.
    pub(super) fn shorten(&mut self) {
        while self.is_overfull() {
            self.kept_bytes /= 2;
            self.numbers.clear();
            for (name, number) in self.names.iter_mut().zip(0..) {
                name.truncate(name.floor_char_boundary(self.kept_bytes));
                self.numbers.entry(name.clone()).or_insert(number);
            }
        }
    }

    /// The distinct names in order, and for each number the name's place among them.
    pub(crate) fn into_sorted(self) -> (Vec<String>, Vec<u16>) {
        let mut sorted: Vec<String> = self.numbers.into_keys().collect();
        sorted.sort_unstable();
        let place = |name: &String| sorted.partition_point(|other| other < name) as u16;
        let places = self.names.iter().map(place).collect();
        (sorted, places)
    }
}

/// The name with each id in it replaced by `#`. Ids joined by dashes, as in a UUID, are one.
pub(super) fn template(name: &str) -> String {
    let mut template = String::new();
    let mut rest = name;
    while !rest.is_empty() {
        let word_end = rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len());
        let (word, after) = rest.split_at(word_end);
        let gap_end = after.find(|c: char| c.is_ascii_alphanumeric()).unwrap_or(after.len());
        let digits = word.bytes().filter(u8::is_ascii_digit).count();
        let hex = !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        let hex_id = digits == word.len() || word.len() >= if digits > 0 { 4 } else { 8 };
        if hex && word.len() >= 4 && template.ends_with("#-") {
            template.pop();
        } else if digits >= 3 || hex && hex_id {
            template.push('#');
        } else {
            template.push_str(word);
        }
        template.push_str(&after[..gap_end]);
        rest = &after[gap_end..];
    }
    template
}
