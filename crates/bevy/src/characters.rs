//! Distance buckets for moving casters.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_light::NotShadowCaster;
use bevy_mesh::Mesh3d;
use bevy_transform::components::GlobalTransform;
use lamplighter_significance::Bucket;

use crate::ShadowSignificance;
use crate::viewers::Viewers;

/// On the root of a character or vehicle: far away, its meshes stop casting shadows, the sun's included.
#[derive(Component, Clone, Copy, Debug)]
#[require(ShadowBucket)]
pub struct Character {
    /// Of a sphere round the root that holds it, in metres.
    pub radius: f32,
}

/// A [`Character`]'s bucket. Bevy has no shadow LOD, so acting on [`Bucket::Coarse`] is left to the game.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ShadowBucket(pub Bucket);

/// Marks a mesh whose `NotShadowCaster` came from this plugin.
#[derive(Component)]
pub(crate) struct Silenced;

impl Default for Character {
    fn default() -> Self {
        Self { radius: 1.0 }
    }
}

pub(crate) fn classify(
    settings: Option<Res<ShadowSignificance>>,
    viewers: Res<Viewers>,
    mut characters: Query<(&mut ShadowBucket, Option<&Character>, &GlobalTransform)>,
) {
    let next =
        settings.filter(|settings| settings.lights.enable).map(|settings| settings.characters.seen_by(&viewers.0));
    for (mut bucket, character, transform) in &mut characters {
        let centre = transform.translation().as_dvec3().into();
        let managed = next.as_ref().zip(character);
        bucket.set_if_neq(ShadowBucket(
            managed.map_or(Bucket::Full, |(next, character)| next(bucket.0, centre, character.radius)),
        ));
    }
}

/// A character's meshes may be spawned late, or handed to another parent.
type Rearranged = Or<(Changed<ShadowBucket>, Added<Mesh3d>, Changed<ChildOf>)>;

/// Puts `NotShadowCaster` on the meshes of characters with no shadow, and takes it off the rest.
pub(crate) fn apply(
    mut commands: Commands,
    (rearranged, mut unmarked, mut orphaned): (
        Query<(), Rearranged>,
        RemovedComponents<ShadowBucket>,
        RemovedComponents<ChildOf>,
    ),
    buckets: Query<(Entity, &ShadowBucket)>,
    children: Query<&Children>,
    casters: Query<(), (With<Mesh3d>, Without<NotShadowCaster>)>,
    silenced: Query<(Entity, Ref<Silenced>, Option<Ref<NotShadowCaster>>)>,
) {
    if unmarked.read().count() + orphaned.read().count() == 0 && rearranged.is_empty() {
        return;
    }
    let roots = buckets.iter().filter(|(_, bucket)| bucket.0 == Bucket::None).map(|(root, _)| root);
    let shadowless: EntityHashSet = roots.flat_map(|root| children.iter_descendants(root).chain([root])).collect();
    for &mesh in shadowless.iter().filter(|&&entity| casters.contains(entity)) {
        commands.entity(mesh).try_insert((NotShadowCaster, Silenced));
    }
    for (mesh, mark, flag) in silenced.iter().filter(|(mesh, ..)| !shadowless.contains(mesh)) {
        commands.entity(mesh).try_remove::<Silenced>();
        // The two were inserted together, so a flag of another age is the game's own.
        if flag.is_some_and(|flag| flag.last_changed() == mark.last_changed()) {
            commands.entity(mesh).try_remove::<NotShadowCaster>();
        }
    }
}
