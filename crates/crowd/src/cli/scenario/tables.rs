//! The keys of the scenario file.

use crowd::{CollisionFreeSpeed, Distribution, Point, SocialForce};
use serde::Deserialize;
use toml::Spanned;

/// WKT, or the name of a file of it.
pub(super) type Shape = Spanned<String>;
type Tables<T> = Vec<Spanned<T>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    pub(super) version: Option<Spanned<u32>>,
    pub(super) geometry: Option<Shape>,
    #[serde(default)]
    pub(super) floors: Tables<FloorTable>,
    #[serde(default)]
    pub(super) model: ModelName,
    pub(super) parameters: Option<Spanned<Parameters>>,
    pub(super) time_step: Option<f64>,
    pub(super) collision_free_speed: Option<Spanned<SpeedTable>>,
    pub(super) social_force: Option<Spanned<SocialForce>>,
    pub(super) exits: Tables<AreaTable>,
    pub(super) groups: Tables<GroupTable>,
    #[serde(default)]
    pub(super) waypoints: Tables<AreaTable>,
    #[serde(default)]
    pub(super) lines: Tables<LineTable>,
    #[serde(default)]
    pub(super) doors: Tables<DoorTable>,
    #[serde(default)]
    pub(super) zones: Tables<ZoneTable>,
    #[serde(default)]
    pub(super) stairs: Tables<StairTable>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum ModelName {
    #[default]
    CollisionFreeSpeed,
    SocialForce,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Parameters {
    Experiment,
    Imo,
}

/// Changes to a parameter set.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SpeedTable {
    time_gap: Option<f64>,
    lane: Option<f64>,
    strength: Option<f64>,
    range: Option<f64>,
    wall_strength: Option<f64>,
    wall_range: Option<f64>,
}

impl SpeedTable {
    pub(super) fn over(&self, base: CollisionFreeSpeed) -> CollisionFreeSpeed {
        CollisionFreeSpeed {
            time_gap: self.time_gap.unwrap_or(base.time_gap),
            lane: self.lane.unwrap_or(base.lane),
            strength: self.strength.unwrap_or(base.strength),
            range: self.range.unwrap_or(base.range),
            wall_strength: self.wall_strength.unwrap_or(base.wall_strength),
            wall_range: self.wall_range.unwrap_or(base.wall_range),
            ..base
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FloorTable {
    pub(super) name: String,
    pub(super) geometry: Shape,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AreaTable {
    pub(super) name: String,
    pub(super) floor: Option<String>,
    pub(super) area: Shape,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct GroupTable {
    pub(super) floor: Option<String>,
    pub(super) count: Option<usize>,
    pub(super) area: Option<Shape>,
    pub(super) positions: Option<Vec<Pair>>,
    pub(super) rate: Option<f64>,
    pub(super) start: Option<f64>,
    pub(super) desired_speed: Option<Distribution>,
    pub(super) radius: Option<Distribution>,
    pub(super) pre_movement: Option<Distribution>,
    pub(super) exit: Option<String>,
    #[serde(default)]
    pub(super) via: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LineTable {
    pub(super) name: String,
    pub(super) floor: Option<String>,
    pub(super) from: Pair,
    pub(super) to: Pair,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct DoorTable {
    pub(super) name: String,
    pub(super) floor: Option<String>,
    pub(super) from: Pair,
    pub(super) to: Pair,
    #[serde(default)]
    pub(super) shut: bool,
    #[serde(default)]
    pub(super) changes_at: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ZoneTable {
    pub(super) name: String,
    pub(super) floor: Option<String>,
    pub(super) area: Shape,
    pub(super) speed_factor: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StairTable {
    pub(super) name: String,
    pub(super) from: String,
    pub(super) to: String,
    pub(super) flight: Shape,
    pub(super) landing: Shape,
    pub(super) speed_factor: Option<f64>,
}

/// Exactly two numbers. A plain array would drop any more, and so misread decimal commas.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Vec<f64>")]
pub(super) struct Pair(pub(super) Point);

impl TryFrom<Vec<f64>> for Pair {
    type Error = &'static str;

    fn try_from(values: Vec<f64>) -> Result<Self, Self::Error> {
        values.try_into().map(Self).map_err(|_| "expected two numbers, [x, y]")
    }
}
