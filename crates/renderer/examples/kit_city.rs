//! Drives through an endless lamp-lit town, whose blocks are tiled from glTF pieces and come and go with the camera.
//!
//! `cargo run --release -p lamplighter --example kit_city -- OUT.png [FOLDER]`
//!
//! Every piece under FOLDER whose name says that it is a building, a car or a tree is used, whatever its scale.

use std::collections::BTreeMap;
use std::error::Error;
use std::f64::consts::{FRAC_PI_2, PI};
use std::path::{Path, PathBuf};

use lamplighter::glam::{DAffine3, DVec3, dvec3};
use lamplighter::image::RgbaImage;
use lamplighter::scene::{Camera, Node, NodeId, PrefabId, Scene, gltf};
use lamplighter::{Renderer, Settings, Viewport};

type Result<T = ()> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const KIT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/kit");
/// The side of the kit's `ground.gltf`, in metres.
const BLOCK: f64 = 36.0;
/// Blocks are kept up to this many from the camera's.
const REACH: i64 = 3;

/// A kind of piece: words in its file's name, its width in metres, and where it stands on each side of a block.
const KINDS: [(&[&str], f64, DVec3); 3] = [
    (&["building", "house"], 10.5, dvec3(5.5, 0.15, 5.5)),
    (&["car_", "vehicle-"], 4.0, dvec3(15.2, 0.0, -3.0)),
    (&["tree", "bush"], 2.0, dvec3(12.3, 0.15, 0.0)),
];

fn main() -> Result {
    let mut arguments = std::env::args().skip(1);
    let output = arguments.next().ok_or("usage: kit_city OUT.png [FOLDER]")?;
    let mut town = Town::load(Path::new(&arguments.next().unwrap_or(KIT.into())))?;
    drive(&mut town, Viewport::new(960, 540), 120, 1.0)?.save(output)?;
    let Town { scene, blocks, .. } = town;
    println!("{} blocks, {} instances, {} lights", blocks.len(), scene.instances().len(), scene.lights().len());
    Ok(())
}

/// Draws real-time frames along a road, and returns the last.
fn drive(town: &mut Town, mut viewport: Viewport, frames: u32, metres_a_frame: f64) -> Result<RgbaImage> {
    let mut renderer = Renderer::new(Settings::default())?;
    for frame in 0..frames {
        let eye = dvec3(BLOCK / 2.0, 6.0, -f64::from(frame) * metres_a_frame);
        town.stream(eye)?;
        renderer.draw(
            &mut town.scene,
            &mut viewport,
            &Camera::look_at(eye, eye + dvec3(-2.0, -1.5, -10.0)),
            1.0 / 30.0,
        )?;
    }
    Ok(renderer.read_picture(&viewport)?.wait()?)
}

struct Town {
    scene: Scene,
    ground: PrefabId,
    lamp: PrefabId,
    /// For each kind, its pieces and what brings each to the right size on the origin.
    pieces: [Vec<(PrefabId, DAffine3)>; KINDS.len()],
    blocks: BTreeMap<[i64; 2], NodeId>,
}

impl Town {
    fn load(folder: &Path) -> Result<Self> {
        let load = |path: PathBuf| gltf::load(path, &Default::default()).map(|loaded| loaded.scene);
        let mut scene = Scene::default();
        let ground = scene.add_prefab(load(Path::new(KIT).join("ground.gltf"))?)?;
        let lamp = scene.add_prefab(load(Path::new(KIT).join("lamp.gltf"))?)?;
        // Files load on other threads. A game would poll these between frames instead of waiting.
        let start = |(kind, path)| (kind, std::thread::spawn(move || load(path)));
        let loading: Vec<_> = find_pieces(folder)?.into_iter().map(start).collect();
        let mut pieces = KINDS.map(|_| Vec::new());
        for (kind, thread) in loading {
            let piece = thread.join().map_err(|_| "a loading thread panicked")??;
            let bounds = piece.bounds();
            let scale = KINDS[kind].1 / bounds.size().x.max(bounds.size().z);
            let foot = bounds.center().with_y(bounds.min.y);
            let fit = DAffine3::from_scale(DVec3::splat(scale)) * DAffine3::from_translation(-foot);
            pieces[kind].push((scene.add_prefab(piece)?, fit));
        }
        if pieces[0].is_empty() {
            return Err(format!("no glTF file under {} has `building` or `house` in its name", folder.display()).into());
        }
        Ok(Self { scene, ground, lamp, pieces, blocks: BTreeMap::new() })
    }

    /// Removes the blocks that the camera has left behind, and builds those that it nears.
    fn stream(&mut self, eye: DVec3) -> Result {
        let [x, z] = [eye.x, eye.z].map(|metres| (metres / BLOCK).floor() as i64);
        let wanted: Vec<_> = (-REACH..=REACH).flat_map(|dx| (-REACH..=REACH).map(move |dz| [x + dx, z + dz])).collect();
        for (_, block) in self.blocks.extract_if(.., |cell, _| !wanted.contains(cell)) {
            self.scene.remove_node(block)?;
        }
        for cell in wanted {
            if !self.blocks.contains_key(&cell) {
                let block = self.build(cell)?;
                self.blocks.insert(cell, block);
            }
        }
        Ok(())
    }

    /// The same cell always gets the same block.
    fn build(&mut self, [x, z]: [i64; 2]) -> Result<NodeId> {
        let mut random = fastrand::Rng::with_seed((x << 32 ^ z) as u64);
        let block = self.scene.place(self.ground, Node::new("block", dvec3(x as f64, 0.0, z as f64) * BLOCK))?;
        for side in [0.0, FRAC_PI_2, PI, -FRAC_PI_2].map(DAffine3::from_rotation_y) {
            let kerb = side * DAffine3::from_translation(dvec3(-6.0, 0.15, 13.5));
            self.scene.place(self.lamp, Node::new("lamp", kerb).under(block))?;
            for (pieces, (_, _, spot)) in self.pieces.iter().zip(KINDS) {
                if let Some(&(piece, fit)) = random.choice(pieces) {
                    self.scene
                        .place(piece, Node::new("piece", side * DAffine3::from_translation(spot) * fit).under(block))?;
                }
            }
        }
        Ok(block)
    }
}

/// The kind and path of each piece in a folder and below it, in order.
fn find_pieces(folder: &Path) -> Result<Vec<(usize, PathBuf)>> {
    let mut pieces = Vec::new();
    for entry in folder.read_dir().map_err(|error| format!("{}: {error}", folder.display()))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if entry.file_type()?.is_dir() {
            pieces.extend(find_pieces(&entry.path())?);
        } else if name.ends_with(".gltf") || name.ends_with(".glb") {
            let kind = KINDS.iter().position(|(words, ..)| words.iter().any(|word| name.contains(word)));
            pieces.extend(kind.map(|kind| (kind, entry.path())));
        }
    }
    pieces.sort();
    Ok(pieces)
}

#[test]
fn far_down_the_road_the_town_is_lit_and_no_larger() {
    let mut town = Town::load(Path::new(KIT)).unwrap();
    let picture = drive(&mut town, Viewport::new(64, 36), 12, BLOCK).unwrap();
    assert!(town.blocks.keys().all(|&[_, z]| z < -REACH), "none of the first blocks is left");
    assert_eq!((town.blocks.len(), town.scene.lights().len()), (49, 4 * 49));
    assert!(picture.pixels().filter(|pixel| pixel[0] > 60 && pixel[0] > pixel[2]).count() > 200);
}
