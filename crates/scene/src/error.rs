//! Why a scene refused a change.

/// Why a scene refused a change. The scene is then as it was before.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// The handle's object was removed.
    #[error("the {0} has been removed, or belongs to another scene")]
    Stale(&'static str),
    /// Something still refers to what was to be removed.
    #[error("the {kind} is still used by {users} other object(s); remove those first")]
    InUse {
        /// What was to be removed.
        kind: &'static str,
        /// How many references to it there are.
        users: usize,
    },
    /// A number is NaN, infinite or too large for single precision.
    #[error("{0} is not finite")]
    NotFinite(&'static str),
    /// A value is out of range, or contradicts another.
    #[error("{0}")]
    Invalid(String),
    /// Nothing has the name that was asked for.
    #[error("there is no {kind} named {name:?}; {}", alternatives(.nearest))]
    NotFound {
        /// What was looked for.
        kind: &'static str,
        /// The name asked for.
        name: String,
        /// Some names that exist, the most alike first.
        nearest: Vec<String>,
    },
}

impl SceneError {
    pub(crate) fn not_found<'a>(kind: &'static str, name: &str, names: impl Iterator<Item = &'a str>) -> Self {
        const LISTED: usize = 12;
        let named = names.filter(|other| !other.is_empty());
        let mut ranked: Vec<_> = named.map(|other| (strsim::jaro_winkler(name, other), other)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        ranked.dedup();
        let nearest = ranked.iter().take(LISTED).map(|&(_, other)| other.to_owned()).collect();
        Self::NotFound { kind, name: name.to_owned(), nearest }
    }
}

fn alternatives(names: &[String]) -> String {
    if names.is_empty() {
        return "the scene has none".into();
    }
    format!("the scene has {}", names.iter().map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", "))
}

#[inline]
pub(crate) fn finite(is_finite: bool, what: &'static str) -> Result<(), SceneError> {
    if is_finite { Ok(()) } else { Err(SceneError::NotFinite(what)) }
}

/// Returns [`SceneError::Invalid`] with the message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::SceneError::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use require;
