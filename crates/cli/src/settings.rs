//! Settings from the command line, and the `settings` command.

use std::collections::BTreeMap;
use std::path::PathBuf;

use lamplighter::Settings;
use lamplighter::settings::{Environment, KEYS};

use crate::arguments::{Assignment, SettingsArguments, SettingsOptions};
use crate::failure::Result;
use crate::table::Table;
use crate::terminal;

pub fn run(arguments: &SettingsArguments) -> Result<()> {
    let settings = arguments.settings.resolve()?;
    if arguments.json {
        return terminal::print_json(
            &KEYS.iter().map(|key| (key.name, key.get(&settings))).collect::<BTreeMap<_, _>>(),
        );
    }
    if arguments.toml {
        return terminal::print(&settings.to_toml());
    }
    let mut table = Table::new(3);
    for key in KEYS {
        table.row([key.name, &key.get(&settings).to_string(), key.help()]);
    }
    terminal::print(&table.to_string())
}

impl SettingsOptions {
    /// The defaults, then the presets, then the files, then each `--set`.
    pub fn resolve(&self) -> Result<Settings> {
        let mut settings = Settings::default();
        self.preset.iter().try_for_each(|name| settings.apply_preset(name))?;
        self.config.iter().try_for_each(|path| settings.apply_file(path))?;
        with_changes(settings, &self.set)
    }
}

pub fn with_changes(mut settings: Settings, changes: &[Assignment]) -> Result<Settings> {
    changes.iter().try_for_each(|(key, value)| settings.set(key, value))?;
    Ok(settings)
}

/// The image that `settings` make the renderer read.
pub fn environment_file(settings: &Settings) -> Option<&PathBuf> {
    match &settings.environment {
        Environment::File(path) => Some(path),
        Environment::Auto | Environment::None => None,
    }
}
