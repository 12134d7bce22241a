//! Lists GPUs and chooses one.

use lamplighter::{Renderer, Settings};
use pollster::block_on;

use crate::failure::{Failure, Result};
use crate::table::Table;
use crate::{capture, terminal};

pub fn list() -> Result<()> {
    let mut table = Table::new(5);
    table.section(&["#", "name", "kind", "API", "driver"]);
    for (index, adapter) in all(&lamplighter::instance())?.iter().enumerate() {
        let info = adapter.get_info();
        let driver = format!("{} {}", info.driver, info.driver_info);
        table.row([index.to_string(), info.name, format!("{:?}", info.device_type), info.backend.to_string(), driver]);
    }
    terminal::print(&table.to_string())
}

/// A renderer with no window, on the adapter that `--adapter` names.
pub fn renderer(wanted: Option<&str>, settings: Settings) -> Result<Renderer> {
    let instance = wgpu::Instance::new(capture::instance_descriptor());
    Ok(Renderer::on_adapter(&choose(&instance, wanted, None)?, settings)?)
}

/// The adapter with this number or this part of a name; else the fastest that can draw to `surface`.
pub fn choose(
    instance: &wgpu::Instance,
    wanted: Option<&str>,
    surface: Option<&wgpu::Surface>,
) -> Result<wgpu::Adapter> {
    let Some(wanted) = wanted else {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: surface,
            ..Default::default()
        };
        return block_on(instance.request_adapter(&options)).map_err(|_| lamplighter::Error::NoAdapter.into());
    };
    let adapters = all(instance)?;
    let names: Vec<String> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    let numbered = wanted.parse().ok().filter(|&index: &usize| index < adapters.len());
    // A short number is never matched against names, or "--adapter 2" would pick a "Radeon 7200".
    let named =
        || names.iter().position(|name| wanted.len() > 1 && name.to_lowercase().contains(&wanted.to_lowercase()));
    let index = numbered.or_else(named).ok_or_else(|| {
        let choices: Vec<_> = names.iter().enumerate().map(|(index, name)| format!("{index} ({name})")).collect();
        Failure::Usage(format!("there is no adapter {wanted:?}; the adapters are {}", choices.join(", ")))
    })?;
    Ok(adapters[index].clone())
}

fn all(instance: &wgpu::Instance) -> Result<Vec<wgpu::Adapter>> {
    let adapters = block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    if adapters.is_empty() { Err(lamplighter::Error::NoAdapter.into()) } else { Ok(adapters) }
}
