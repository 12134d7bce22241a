//! What a light is given.

/// The smallest tile's side in texels.
pub const MIN_TILE_SIZE: u32 = 16;
/// The largest tile's side in texels.
pub const MAX_TILE_SIZE: u32 = 2048;
/// Tiles from this size up count as [`Rung::Full`].
const FULL_TILE_SIZE: u32 = 512;

/// The shadow that a light may have.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Grant {
    /// Each tile's side in texels: a power of two from [`MIN_TILE_SIZE`] to [`MAX_TILE_SIZE`], or 0 for no shadow.
    pub tile_size: u32,
    /// How many tiles: 1, 6, or 0 for no shadow.
    pub faces: u32,
    /// How long a stale tile may wait for its redraw. 0 means every frame.
    pub update_period: f32,
    /// How dark the shadow is, from 0 to 1.
    pub strength: f32,
}

/// A step on the ladder that a light descends as it loses significance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rung {
    /// Tiles of 512 texels or more, redrawn as soon as they are stale.
    Full,
    /// Smaller tiles.
    ReducedResolution,
    /// Redrawn less often too.
    ReducedRate,
    /// On its way off, or back.
    Fading,
    /// No shadow.
    Off,
}

/// Why a light has a shadow or lacks one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// Its author gave it none.
    AuthoredOff,
    /// It is stationary, static or tagged.
    Exempt,
    /// Significance is disabled, or has not adopted it yet.
    Unmanaged,
    /// Its score is high enough, or it is within [`Settings::keep_within`](crate::Settings::keep_within).
    Significant,
    /// Its score is too low.
    BelowThreshold,
    /// Others fill [`Settings::max_lights`](crate::Settings::max_lights).
    OverBudget,
    /// Others fill [`Settings::capacity`](crate::Settings::capacity), even with the smallest tiles.
    NoRoom,
}

/// A light whose grant differs from the one last reported.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change {
    /// The light.
    pub id: u32,
    /// What it had. A new light had [`Grant::NONE`].
    pub before: Grant,
    /// What it has now.
    pub after: Grant,
}

impl Grant {
    /// No shadow.
    pub const NONE: Self = Self { tile_size: 0, faces: 0, update_period: 0.0, strength: 0.0 };

    /// Whether there is a shadow to draw, however faint.
    pub fn has_shadow(&self) -> bool {
        self.tile_size > 0
    }

    /// The area of all its tiles.
    pub fn texels(&self) -> u64 {
        u64::from(self.faces) * u64::from(self.tile_size).pow(2)
    }

    /// The lowest rung that it has reached.
    pub fn rung(&self) -> Rung {
        if !self.has_shadow() {
            Rung::Off
        } else if self.strength < 1.0 {
            Rung::Fading
        } else if self.update_period > 0.0 {
            Rung::ReducedRate
        } else if self.tile_size < FULL_TILE_SIZE {
            Rung::ReducedResolution
        } else {
            Rung::Full
        }
    }
}

impl Rung {
    /// Its name for people.
    pub fn name(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::ReducedResolution => "reduced resolution",
            Self::ReducedRate => "reduced rate",
            Self::Fading => "fading",
            Self::Off => "off",
        }
    }
}

impl Reason {
    /// A phrase for people.
    pub fn describe(self) -> &'static str {
        match self {
            Self::AuthoredOff => "authored without a shadow",
            Self::Exempt => "exempt: stationary, static or tagged",
            Self::Unmanaged => "not managed",
            Self::Significant => "significant",
            Self::BelowThreshold => "coverage below the threshold",
            Self::OverBudget => "outranked in the budget of lights",
            Self::NoRoom => "no room in the atlas",
        }
    }
}
