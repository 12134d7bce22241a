//! The `render` command: settled frames, and the layers that simulators want beside them.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use image::{DynamicImage, Rgb, Rgb32FImage, RgbImage};
use lamplighter::scene::{InstanceId, Scene};
use lamplighter::{Renderer, Viewport};

use crate::arguments::RenderArguments;
use crate::failure::{Failure, Result};
use crate::output::{self, Pattern};
use crate::{adapters, pictures, settings, terminal};

/// The largest number that the three bytes of a pixel hold.
const MAX_INSTANCE_NUMBER: usize = (1 << 24) - 1;

#[derive(Clone, Copy)]
enum Layer {
    Picture,
    Depth,
    Normals,
    Ids,
}

pub fn run(arguments: &RenderArguments) -> Result<()> {
    let RenderArguments { shot, fps, .. } = arguments;
    let mut settings = arguments.settings.resolve()?;
    settings.output.instances |= arguments.ids.is_some();
    let layers = layers(arguments)?;
    let frames = u64::from(arguments.first)..u64::from(arguments.first) + u64::from(arguments.frames);

    let loaded = arguments.source.load_in_terminal(&arguments.scene)?;
    let outputs = layers.iter().flat_map(|(_, pattern)| frames.clone().map(|frame| pattern.path(frame)));
    let inputs = loaded.files.iter().chain(&arguments.settings.config).chain(&shot.pose);
    output::check(outputs.chain(arguments.id_names.clone()), inputs.chain(settings::environment_file(&settings)))?;
    let mut scene = loaded.scene;
    let viewpoint = shot.set_up(&mut scene)?;

    let mut renderer = adapters::renderer(shot.adapter.as_deref(), settings)?;
    let mut viewport = Viewport::new(shot.size.x, shot.size.y);
    let bar = terminal::progress_bar("rendering", arguments.frames.into());
    for frame in frames {
        bar.tick();
        renderer.draw_settled_at(&mut scene, &mut viewport, shot.time_of(frame, *fps), |at| viewpoint.camera(at))?;
        for (layer, pattern) in &layers {
            let path = pattern.path(frame);
            pictures::save(&layer.read(&mut renderer, &viewport, &scene, &path)?, &path)?;
        }
        bar.suspend(|| terminal::tell_notes(renderer.take_notes()));
        bar.inc(1);
    }
    arguments.id_names.as_deref().map_or(Ok(()), |path| save_id_names(&scene, path))
}

fn layers(arguments: &RenderArguments) -> Result<Vec<(Layer, Pattern)>> {
    let offered: [(_, _, _, &[&str]); 4] = [
        (Layer::Picture, "-o", Some(&arguments.output), pictures::EXTENSIONS),
        (Layer::Depth, "--depth", arguments.depth.as_ref(), &["exr"]),
        (Layer::Normals, "--normals", arguments.normals.as_ref(), &["exr"]),
        (Layer::Ids, "--ids", arguments.ids.as_ref(), &["png"]),
    ];
    let mut layers = Vec::new();
    for (layer, flag, path, extensions) in offered {
        let Some(path) = path else { continue };
        let pattern = Pattern::new(flag, path, extensions)?;
        if arguments.frames > 1 && !pattern.is_numbered() {
            let fix = "each frame would overwrite the last; put #### in the name";
            return Err(Failure::Usage(format!("{flag} {}: {fix}", path.display())));
        }
        layers.push((layer, pattern));
    }
    Ok(layers)
}

impl Layer {
    fn read(self, renderer: &mut Renderer, viewport: &Viewport, scene: &Scene, path: &Path) -> Result<DynamicImage> {
        Ok(match self {
            Self::Picture => pictures::read(renderer, viewport, path)?,
            Self::Depth => {
                let depth = renderer.read_depth(viewport)?.wait()?;
                Rgb32FImage::from_fn(depth.width(), depth.height(), |x, y| Rgb([depth[(x, y)][0]; 3])).into()
            }
            Self::Normals => renderer.read_normals(viewport)?.wait()?.into(),
            Self::Ids => id_image(&renderer.read_instances(viewport)?.wait()?, viewport, scene)?.into(),
        })
    }
}

/// Instances are numbered from 1 in the scene's order, which is the same in every frame and every run.
fn numbered_instances(scene: &Scene) -> impl Iterator<Item = (InstanceId, u32)> {
    scene.instances().map(|(id, _)| id).zip(1..)
}

fn id_image(pixels: &[Option<InstanceId>], viewport: &Viewport, scene: &Scene) -> Result<RgbImage> {
    let numbers: HashMap<InstanceId, u32> = numbered_instances(scene).collect();
    if numbers.len() > MAX_INSTANCE_NUMBER {
        return Err(Failure::Usage(format!("--ids can tell at most {MAX_INSTANCE_NUMBER} instances apart")));
    }
    let mut image = RgbImage::new(viewport.size().x, viewport.size().y);
    for (pixel, id) in image.pixels_mut().zip(pixels) {
        let [red, green, blue, _] = id.and_then(|id| numbers.get(&id)).unwrap_or(&0).to_le_bytes();
        *pixel = Rgb([red, green, blue]);
    }
    Ok(image)
}

fn save_id_names(scene: &Scene, path: &Path) -> Result<()> {
    let names = numbered_instances(scene).map(|(id, number)| (number, scene.instance_name(id)));
    output::write(path, terminal::to_json(&names.collect::<BTreeMap<_, _>>()).as_bytes())
}
