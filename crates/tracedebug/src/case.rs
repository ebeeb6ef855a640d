//! The case file of the classic profiles.

use std::io::{self, Write};

use serde::ser::{SerializeMap, SerializeStruct};
use serde::{Serialize, Serializer};

use crate::bank::{self, Episode};
use crate::chain::{Chain, FORMAT, Link, VERSION};
use crate::digest::Digest;
use crate::gpu::params::{CANDIDATE_NORM, CANDIDATE_VOTES, Candidate, DRIFT_SHIFT, RECENT_WINDOWS};
use crate::input::Origin;
use crate::lines;
use crate::parameters::Parameters;
use crate::stages::TableDigests;

/// About what the file takes without its findings, and for each.
const HEAD_BYTES: usize = 4096;
const EPISODE_BYTES: usize = 192;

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

/// What a backend hands to the bank.
pub(crate) struct Evidence {
    pub(crate) counts: Counts,
    pub(crate) digests: TableDigests,
    pub(crate) candidates: Vec<Candidate>,
}

/// What a classic profile found, which anyone with the input can recompute.
#[derive(Clone, Debug, PartialEq)]
pub struct CaseFile {
    parameters: Parameters,
    counts: Counts,
    entity_names: Vec<String>,
    chain: Chain,
    candidates: Vec<Candidate>,
    episodes: Vec<Episode>,
}

impl CaseFile {
    pub(crate) fn new(origin: Origin, parameters: &Parameters, evidence: Evidence) -> Self {
        let Evidence { counts, digests, candidates } = evidence;
        let [events, windows, residuals, signs, masks, consensus, runs] = digests;
        let variants = parameters.profile.variants();
        let pipeline =
            (FORMAT, VERSION, DRIFT_SHIFT, RECENT_WINDOWS, CANDIDATE_VOTES, CANDIDATE_NORM);
        let mut case = Self {
            parameters: *parameters,
            counts,
            chain: Chain::new(origin.digest(events)),
            entity_names: origin.entity_names,
            candidates,
            episodes: Vec::new(),
        };
        case.chain.append("parameters", Digest::of_json(parameters));
        case.chain.append("bank", bank::digest());
        case.chain.append("detectors", Digest::of_table(&variants));
        case.chain.append("pipeline", Digest::of_json(&pipeline));
        case.chain.append("windows", windows);
        case.chain.append("residuals", residuals);
        case.chain.append("signs", signs);
        case.chain.append("masks", masks);
        case.chain.append("consensus", consensus);
        case.chain.append("candidates", runs);
        if !parameters.evidence_only {
            case.episodes = bank::admit(&case.candidates, counts.entities);
            // The candidates' link already binds what was measured in each run.
            let row = |episode: &Episode| [episode.evidence().first_row, episode.kind() as u32];
            let rows: Vec<[u32; 2]> = case.episodes.iter().map(row).collect();
            case.chain.append("episodes", Digest::of_table(&rows));
        }
        case
    }

    /// The last link, which stands for the whole case.
    pub fn digest(&self) -> Digest {
        self.chain.digest()
    }

    /// Twelve links from the input to the episodes; eleven in evidence-only mode.
    pub fn chain(&self) -> &[Link] {
        self.chain.links()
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

    /// The file's bytes: JSON whose numbers are all integers, with a line for each finding.
    pub fn to_json(&self) -> Vec<u8> {
        let mut json = Vec::with_capacity(HEAD_BYTES + self.episodes.len() * EPISODE_BYTES);
        self.write_json(&mut json).expect("plain data serialises");
        json
    }

    /// Writes those bytes in small pieces, without holding them all.
    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        lines::write_json(self, out)
    }
}

impl Serialize for CaseFile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut file = self.chain.open_file(serializer, &self.parameters, &self.counts)?;
        file.serialize_entry("entity_names", &self.entity_names)?;
        if self.parameters.evidence_only {
            file.serialize_entry("candidates", &self.candidates)?;
        } else {
            file.serialize_entry("episodes", &self.episodes)?;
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
