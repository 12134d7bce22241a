//! Moving casters' buckets.

use lamplighter_significance::{Bucket, CasterMeasure, CasterRule, Projection};

use crate::*;

#[test]
fn buckets_change_only_past_their_margins() {
    let mut held = Bucket::Full;
    let walk = [
        (43.0, Bucket::Full),
        (45.0, Bucket::Coarse),
        (131.0, Bucket::Coarse),
        (133.0, Bucket::None),
        (109.0, Bucket::None),
        (107.0, Bucket::Coarse),
        (37.0, Bucket::Coarse),
        (35.0, Bucket::Full),
        (500.0, Bucket::None),
    ];
    for (distance, bucket) in walk {
        held = CasterRule::default().seen_by(&from(distance))(held, [0.0; 3], 0.0);
        assert_eq!(held, bucket, "at {distance} m");
    }
}

#[test]
fn size_and_zoom_count_when_measuring_pixels() {
    let rule = CasterRule { measure: CasterMeasure::Pixels { coarse_below: 30.0, none_below: 4.0 }, hysteresis: 0.1 };
    let wide = from(200.0)[0];
    let zoomed = Viewer { projection: Projection::Perspective { yfov: 0.1 }, ..wide };
    let bucket = |viewers: &[Viewer], radius| rule.seen_by(viewers)(Bucket::Full, [0.0; 3], radius);
    assert_eq!([0.2, 1.0, 5.0].map(|radius| bucket(&[wide], radius)), [Bucket::None, Bucket::Coarse, Bucket::Full]);
    assert_eq!(bucket(&[wide, zoomed], 1.0), Bucket::Full);
}

#[test]
fn without_a_viewer_a_bucket_is_kept() {
    assert_eq!(CasterRule::default().seen_by(&[])(Bucket::Coarse, [0.0; 3], 1.0), Bucket::Coarse);
}
