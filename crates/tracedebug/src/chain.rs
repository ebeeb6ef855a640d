//! What every case file has: its format, the hash chain, and the way it is checked.

use serde::de::DeserializeOwned;
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

use crate::digest::Digest;
use crate::error::{Error, Mismatch, Result};

pub(crate) const FORMAT: &str = "tracedebug-case";
/// Rises whenever the same input and parameters would give another file.
pub(crate) const VERSION: u32 = 1;
/// The profile that a case file of the learned detectors names.
pub(crate) const LEARNED: &str = "learned";

/// One link of the chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Link {
    /// What the link adds.
    pub stage: &'static str,
    /// The digest of that alone.
    pub digest: Digest,
    /// SHA-256 of the stage's name, its digest and the previous link. The first is its digest.
    pub link: Digest,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Chain(Vec<Link>);

impl Chain {
    pub(crate) fn new(input: Digest) -> Self {
        Self(vec![Link { stage: "input", digest: input, link: input }])
    }

    pub(crate) fn append(&mut self, stage: &'static str, digest: Digest) {
        let link = Digest::of(&[stage.as_bytes(), &digest.0, &self.digest().0]);
        self.0.push(Link { stage, digest, link });
    }

    pub(crate) fn digest(&self) -> Digest {
        self.0.last().map(|last| last.link).expect("the chain starts with the input")
    }

    pub(crate) fn links(&self) -> &[Link] {
        &self.0
    }

    /// Writes the fields that come before a profile's findings.
    pub(crate) fn open_file<S: Serializer>(
        &self,
        serializer: S,
        parameters: &impl Serialize,
        counts: &impl Serialize,
    ) -> Result<S::SerializeMap, S::Error> {
        let mut file = serializer.serialize_map(None)?;
        file.serialize_entry("format", FORMAT)?;
        file.serialize_entry("version", &VERSION)?;
        file.serialize_entry("digest", &self.digest())?;
        file.serialize_entry("parameters", parameters)?;
        file.serialize_entry("counts", counts)?;
        file.serialize_entry("chain", &self.0)?;
        Ok(file)
    }
}

/// A case file as someone presents it. Only its parameters are used; the rest is compared.
#[derive(Clone, Debug)]
pub struct Claim {
    fields: Map<String, Value>,
}

impl Claim {
    /// Reads a case file of a format and version that this build can verify.
    pub fn parse(json: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: String,
            version: u32,
        }
        let fields = serde_json::from_slice(json).map_err(Error::NotACaseFile)?;
        let Header { format, version } =
            Header::deserialize(&fields).map_err(Error::NotACaseFile)?;
        if format != FORMAT || version != VERSION {
            return Err(Error::CaseFormat { format, version });
        }
        Ok(Self { fields })
    }

    /// Whether the learned detectors made it, and not a classic profile.
    pub fn is_learned(&self) -> bool {
        self.fields.get("parameters").is_some_and(|parameters| parameters["profile"] == LEARNED)
    }

    pub(crate) fn parameters<T: DeserializeOwned>(&self) -> Result<T> {
        #[derive(Deserialize)]
        struct Header<T> {
            parameters: T,
        }
        Ok(Header::deserialize(&self.fields).map_err(Error::NotACaseFile)?.parameters)
    }

    /// Compares with the recomputed case, and gives its digest.
    pub(crate) fn check(&self, case: &impl Serialize, links: &[Link]) -> Result<Digest> {
        let Ok(Value::Object(truth)) = serde_json::to_value(case) else {
            unreachable!("a case file serialises as an object")
        };
        if let Some(chain) = self.fields.get("chain") {
            for (index, link) in links.iter().enumerate() {
                if chain[index] != truth["chain"][index] {
                    return Err(Error::Rejected(Mismatch::Stage(link.stage)));
                }
            }
        }
        let mut names = truth.keys().chain(self.fields.keys());
        match names.find(|&name| truth.get(name) != self.fields.get(name)) {
            Some(name) => Err(Error::Rejected(Mismatch::Field(name.clone()))),
            None => Ok(links[links.len() - 1].link),
        }
    }
}
