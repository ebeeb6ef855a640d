//! The case file: findings, and the hash chain that ties them to input and rules.

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

use crate::analyzer::Input;
use crate::bank::{self, Episode};
use crate::digest::Digest;
use crate::error::{Error, Mismatch, Result};
use crate::gpu::params::{CANDIDATE_NORM, CANDIDATE_VOTES, Candidate, DRIFT_SHIFT, RECENT_WINDOWS};
use crate::parameters::Parameters;
use crate::stages::TableDigests;

const FORMAT: &str = "tracedebug-case";
/// Rises whenever the same input and parameters would give another file.
const VERSION: u32 = 1;

/// The sizes of the tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// Distinct events.
    pub events: u32,
    /// Entities with events.
    pub entities: u32,
    /// Pairs of entity and window with events.
    pub windows: u32,
    /// Runs of suspicious windows.
    pub candidates: u32,
}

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

/// What a backend hands to the bank.
pub(crate) struct Evidence {
    pub(crate) counts: Counts,
    pub(crate) digests: TableDigests,
    pub(crate) candidates: Vec<Candidate>,
}

/// The outcome of an analysis, which anyone with the input can recompute.
#[derive(Clone, Debug, PartialEq)]
pub struct CaseFile {
    parameters: Parameters,
    counts: Counts,
    entity_names: Vec<String>,
    chain: Vec<Link>,
    candidates: Vec<Candidate>,
    episodes: Vec<Episode>,
}

impl CaseFile {
    pub(crate) fn new(input: Input, parameters: &Parameters, evidence: Evidence) -> Self {
        let Evidence { counts, digests, candidates } = evidence;
        let [events, windows, residuals, signs, masks, consensus, runs] = digests;
        let variants = parameters.profile.variants();
        let pipeline =
            (FORMAT, VERSION, DRIFT_SHIFT, RECENT_WINDOWS, CANDIDATE_VOTES, CANDIDATE_NORM);
        let input_digest = input.digest(events);
        let mut case = Self {
            parameters: *parameters,
            counts,
            entity_names: input.entity_names().to_vec(),
            chain: vec![Link { stage: "input", digest: input_digest, link: input_digest }],
            candidates,
            episodes: Vec::new(),
        };
        case.append("parameters", Digest::of_json(parameters));
        case.append("bank", bank::digest());
        case.append("detectors", Digest::of_table(&variants));
        case.append("pipeline", Digest::of_json(&pipeline));
        case.append("windows", windows);
        case.append("residuals", residuals);
        case.append("signs", signs);
        case.append("masks", masks);
        case.append("consensus", consensus);
        case.append("candidates", runs);
        if !parameters.evidence_only {
            case.episodes = bank::admit(&case.candidates, counts.entities);
            // The candidates' link already binds what was measured in each run.
            let row = |episode: &Episode| [episode.evidence().first_row, episode.kind() as u32];
            let rows: Vec<[u32; 2]> = case.episodes.iter().map(row).collect();
            case.append("episodes", Digest::of_table(&rows));
        }
        case
    }

    fn append(&mut self, stage: &'static str, digest: Digest) {
        let link = Digest::of(&[stage.as_bytes(), &digest.0, &self.digest().0]);
        self.chain.push(Link { stage, digest, link });
    }

    /// The last link, which stands for the whole case.
    pub fn digest(&self) -> Digest {
        self.chain.last().map(|last| last.link).expect("the chain starts with the input")
    }

    /// Twelve links from the input to the episodes; eleven in evidence-only mode.
    pub fn chain(&self) -> &[Link] {
        &self.chain
    }

    /// The settings used.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// The sizes of the tables.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// The entities' names, by number. Empty if the input was bare events.
    pub fn entity_names(&self) -> &[String] {
        &self.entity_names
    }

    /// Every run of suspicious windows, by entity and then time.
    pub fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    /// The candidates that the bank admitted, in the same order. Empty in evidence-only mode.
    pub fn episodes(&self) -> &[Episode] {
        &self.episodes
    }

    /// The file's bytes: JSON whose numbers are all integers.
    pub fn to_json(&self) -> Vec<u8> {
        const HEADER_BYTES: usize = 4096;
        const EPISODE_BYTES: usize = 300;
        let mut json = Vec::with_capacity(HEADER_BYTES + EPISODE_BYTES * self.episodes.len());
        serde_json::to_writer_pretty(&mut json, self).expect("plain data serialises");
        json.push(b'\n');
        json
    }
}

impl Serialize for CaseFile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut file = serializer.serialize_struct("CaseFile", 8)?;
        file.serialize_field("format", FORMAT)?;
        file.serialize_field("version", &VERSION)?;
        file.serialize_field("digest", &self.digest())?;
        file.serialize_field("parameters", &self.parameters)?;
        file.serialize_field("counts", &self.counts)?;
        file.serialize_field("chain", &self.chain)?;
        file.serialize_field("entity_names", &self.entity_names)?;
        if self.parameters.evidence_only {
            file.serialize_field("candidates", &self.candidates)?;
        } else {
            file.serialize_field("episodes", &self.episodes)?;
        }
        file.end()
    }
}

/// Writes the fields that episodes and candidates share.
fn outline<S: SerializeStruct>(run: &Candidate, fields: &mut S) -> Result<(), S::Error> {
    fields.serialize_field("entity", &run.entity)?;
    fields.serialize_field("start_window", &run.start_window)?;
    fields.serialize_field("end_window", &run.end_window)?;
    fields.serialize_field("motifs", &run.motifs)?;
    fields.serialize_field("peak_norm", &run.peak_norm)?;
    fields.serialize_field("peak_drift", &run.peak_drift)?;
    fields.serialize_field("peak_slew", &run.peak_slew)
}

impl Serialize for Episode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Episode", 8)?;
        fields.serialize_field("kind", &self.kind())?;
        outline(self.evidence(), &mut fields)?;
        fields.end()
    }
}

impl Serialize for Candidate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Candidate", 13)?;
        outline(self, &mut fields)?;
        fields.serialize_field("first_row", &self.first_row)?;
        fields.serialize_field("rows", &self.rows)?;
        fields.serialize_field("peak_temporal", &self.peak_temporal)?;
        fields.serialize_field("peak_consensus", &self.peak_consensus)?;
        fields.serialize_field("entity_mean", &self.entity_mean)?;
        fields.serialize_field("grid_mean", &self.grid_mean)?;
        fields.end()
    }
}

/// A case file as someone presents it. Only its parameters are used; the rest is compared.
pub(crate) struct Claim {
    pub(crate) parameters: Parameters,
    fields: Map<String, Value>,
}

impl Claim {
    pub(crate) fn parse(json: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: String,
            version: u32,
        }
        #[derive(Deserialize)]
        struct Settings {
            parameters: Parameters,
        }
        let fields = serde_json::from_slice(json).map_err(Error::NotACaseFile)?;
        let Header { format, version } =
            Header::deserialize(&fields).map_err(Error::NotACaseFile)?;
        if format != FORMAT || version != VERSION {
            return Err(Error::CaseFormat { format, version });
        }
        let Settings { parameters } =
            Settings::deserialize(&fields).map_err(Error::NotACaseFile)?;
        Ok(Self { parameters, fields })
    }

    pub(crate) fn check(&self, case: &CaseFile) -> Result<(), Mismatch> {
        let Ok(Value::Object(truth)) = serde_json::to_value(case) else {
            unreachable!("a case file serialises as an object")
        };
        if let Some(chain) = self.fields.get("chain") {
            for (index, link) in case.chain.iter().enumerate() {
                if chain[index] != truth["chain"][index] {
                    return Err(Mismatch::Stage(link.stage));
                }
            }
        }
        let mut names = truth.keys().chain(self.fields.keys());
        match names.find(|&name| truth.get(name) != self.fields.get(name)) {
            Some(name) => Err(Mismatch::Field(name.clone())),
            None => Ok(()),
        }
    }
}
