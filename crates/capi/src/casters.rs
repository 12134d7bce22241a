//! Distance buckets for crowds.

use lamplighter_significance as significance;

use crate::boundary::{Status, array, guard, required, variant};
use crate::scene::{Viewer, read_viewers};

/// How much shadow a moving caster gets.
#[repr(u32)]
pub enum Bucket {
    /// Its whole shadow, every frame. A new caster starts here.
    Full,
    /// A coarse level of detail, at a lower rate.
    Coarse,
    /// No shadow.
    None,
}

const BUCKETS: [significance::Bucket; 3] =
    [significance::Bucket::Full, significance::Bucket::Coarse, significance::Bucket::None];

/// Where the buckets end, from the nearest viewer to a caster's bounding sphere.
#[repr(C)]
pub struct CasterRule {
    /// Further casters are coarse.
    pub coarse_beyond: f32,
    /// Further casters have no shadow.
    pub none_beyond: f32,
    /// A caster leaves its bucket when it is this share past the edge.
    pub hysteresis: f32,
}

/// A moving caster.
#[repr(C)]
pub struct Caster {
    /// The centre of its bounding sphere.
    pub centre: [f64; 3],
    /// The sphere's radius.
    pub radius: f32,
    /// A `LamplighterBucket`, which the host keeps from one call to the next.
    pub bucket: u32,
}

/// Updates each caster's bucket. With no viewer it leaves them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lamplighter_casters_classify(
    rule: Option<&CasterRule>,
    viewers: *const Viewer,
    viewer_count: usize,
    casters: *mut Caster,
    caster_count: usize,
) -> Status {
    guard(|| {
        let &CasterRule { coarse_beyond, none_beyond, hysteresis } = required(rule, "rule")?;
        let measure = significance::CasterMeasure::Distance { coarse_beyond, none_beyond };
        let mut watching = Vec::new();
        // SAFETY: the crate's contract.
        let given = unsafe {
            read_viewers(viewers, viewer_count, &mut watching)?;
            array(casters, caster_count, "casters")?
        };
        let next = significance::CasterRule { measure, hysteresis }.seen_by(&watching);
        let bucket = |caster: &Caster| {
            variant(caster.bucket, &BUCKETS, "bucket").map(|held| next(held, caster.centre, caster.radius))
        };
        let buckets: Result<Vec<_>, _> = given.iter().map(bucket).collect();
        for (index, bucket) in buckets?.into_iter().enumerate() {
            // SAFETY: `casters` holds as many as `buckets`, and `given` is no longer in use.
            unsafe { (*casters.add(index)).bucket = bucket as u32 };
        }
        Ok(())
    })
}
