//! What the audit reports, and in which words.

use std::fmt::{self, Display};

use glam::DVec3;
use serde::Serialize;

use crate::Object;

/// Declares the kinds of finding, each with its name, severity, summary, unit of cost and remedy.
macro_rules! kinds {
    ($($kind:ident $name:literal $severity:ident, $summary:literal, $unit:literal, $remedy:literal;)*) => {
        /// The kinds of finding. Each is serialised as its [name](Self::name).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[doc = $summary] #[serde(rename = $name)] $kind,)*
        }

        impl Kind {
            fn wording(self) -> Wording {
                match self {
                    $(Self::$kind => Wording {
                        name: $name,
                        severity: Severity::$severity,
                        summary: $summary,
                        unit: $unit,
                        remedy: $remedy,
                    },)*
                }
            }
        }
    };
}

kinds! {
    EnclosedLight "enclosed-light" High,
        "Lights shut inside their own bulb or fixture", "candela that never get out",
        "Set cast_shadows to false on the fixture, or move the light out of it.";
    CrowdedLights "crowded-lights" Medium,
        "Places where very many lights overlap", "lights to shade with",
        "Merge neighbouring lights, or shorten their ranges.";
    NoRange "no-range" Medium,
        "Lights with no range", "casters within reach",
        "Give each a range (in Blender, Custom Distance) that ends with the area that it is meant to light.";
    ExcessRange "excess-range" Medium,
        "Lights whose range is far beyond their visible reach", "casters within range but beyond reach",
        "Shorten each range to the light's visible reach.";
    AlwaysShadowOveruse "always-shadow-overuse" Medium,
        "Many lights tagged LightSig_AlwaysShadow", "shadow views that are never given up",
        "Keep the tag for the few lights whose shadow matters at any distance, and look for it on parent nodes.";
    TinyCaster "tiny-caster" Low,
        "Tiny shadow casters", "triangles in each shadow view that holds them",
        "Set cast_shadows to false on them.";
    DuplicateMesh "duplicate-mesh" Low,
        "Meshes that repeat another", "bytes to store and load",
        "Use one mesh for all (in Blender, Link Object Data). lamplighter draws them as one either way.";
    CouldBeStatic "could-be-static" Hint,
        "Movable lights that never move, and that no mover comes near", "shadow views",
        "Set mobility to static. That matters to engines that cache shadows by label, and little to lamplighter, \
         which caches whatever is still.";
    CouldBeStationary "could-be-stationary" Hint,
        "Movable lights that never move, with movers in reach", "shadow views",
        "Set mobility to stationary. That matters to engines that cache shadows by label, and little to lamplighter, \
         where it only keeps the shadow from ever being switched off.";
}

struct Wording {
    name: &'static str,
    severity: Severity,
    summary: &'static str,
    unit: &'static str,
    remedy: &'static str,
}

impl Kind {
    /// A stable name for scripts, such as `no-range`.
    pub fn name(self) -> &'static str {
        self.wording().name
    }
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It matters to other engines.
    Hint,
    /// It costs a little.
    Low,
    /// It costs frame time.
    Medium,
    /// It spoils the picture.
    High,
}

impl Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

/// What a finding costs, summed over its subjects. It displays as the amount and the unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Cost {
    /// How many.
    pub amount: u64,
    /// Of what.
    pub unit: &'static str,
}

impl Display for Cost {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.amount, self.unit)
    }
}

/// One light, instance or place that a finding is about.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Subject {
    /// Its node's name, as the file has it: escape it for a terminal.
    pub name: String,
    /// Where it is in the world, in metres.
    pub position: [f64; 3],
    /// Its part of the finding's cost.
    pub cost: u64,
    /// What is particular to it; it may be empty.
    pub detail: String,
    /// The light or instance.
    #[serde(skip)]
    pub object: Object,
    /// The other party: the fixture round a light, or an instance of the mesh that a duplicate repeats.
    #[serde(skip)]
    pub related: Option<Object>,
}

impl Subject {
    pub(super) fn new(object: Object, name: &str, position: DVec3, cost: u64) -> Self {
        Self { name: name.into(), position: position.into(), cost, detail: String::new(), object, related: None }
    }
}

/// All occurrences of one kind of fault.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// Which fault.
    pub kind: Kind,
    /// How much it matters.
    pub severity: Severity,
    /// The fault in a few words.
    pub summary: String,
    /// What it costs.
    pub cost: Cost,
    /// What to do.
    pub remedy: String,
    /// Where the worst subject is, to fly to.
    pub position: [f64; 3],
    /// Every occurrence, the costliest first. There is at least one.
    pub subjects: Vec<Subject>,
}

impl Finding {
    pub(super) fn of(kind: Kind, mut subjects: Vec<Subject>) -> Option<Self> {
        subjects.sort_by_key(|subject| std::cmp::Reverse(subject.cost));
        let Wording { severity, summary, unit, remedy, .. } = kind.wording();
        let cost = Cost { amount: subjects.iter().map(|subject| subject.cost).fold(0, u64::saturating_add), unit };
        let position = subjects.first()?.position;
        Some(Self { kind, severity, summary: summary.into(), cost, remedy: remedy.into(), position, subjects })
    }
}
