//! Settings as TOML.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::{Environment, KEYS, Key, Settings, SettingsError, Value};

/// Far above any real settings file; stops a scene given by mistake from being read whole.
const MAX_FILE_BYTES: u64 = 1 << 20;

impl Settings {
    /// Sets the keys that a TOML file names. An environment image is looked for beside that file.
    /// On an error nothing changes.
    pub fn apply_file(&mut self, path: impl AsRef<Path>) -> Result<(), SettingsError> {
        let path = path.as_ref();
        let folder = path.parent().unwrap_or(Path::new(""));
        read_text(path)
            .map_err(SettingsError::from)
            .and_then(|text| self.apply_toml_in(&text, folder))
            .map_err(|cause| SettingsError::InFile { path: path.to_owned(), cause: Box::new(cause) })
    }

    /// Sets the keys that TOML text names, dotted or in tables. On an error nothing changes.
    pub fn apply_toml(&mut self, text: &str) -> Result<(), SettingsError> {
        self.apply_toml_in(text, Path::new(""))
    }

    /// The settings that differ from their defaults, as TOML with a comment on each.
    pub fn to_toml(&self) -> String {
        let defaults = Self::default();
        let changed = KEYS.iter().filter(|key| key.get(self) != key.get(&defaults));
        let entries = changed.map(|key| format!("# {}\n{} = {}\n", key.help(), key.name, literal(key.get(self))));
        entries.collect::<Vec<_>>().join("\n")
    }

    fn apply_toml_in(&mut self, text: &str, folder: &Path) -> Result<(), SettingsError> {
        let table = text.parse().map_err(|error| syntax_error(text, &error))?;
        let mut changed = self.clone();
        changed.apply_table("", &table, folder)?;
        *self = changed;
        Ok(())
    }

    fn apply_table(&mut self, prefix: &str, table: &toml::Table, folder: &Path) -> Result<(), SettingsError> {
        for (name, value) in table {
            let name = format!("{prefix}{name}");
            if let toml::Value::Table(inner) = value {
                self.apply_table(&format!("{name}."), inner, folder)?;
                continue;
            }
            let key = Key::find(&name)?;
            match value {
                toml::Value::String(text) => key.set(self, text)?,
                toml::Value::Float(number) => key.set(self, &number.to_string())?,
                toml::Value::Array(_) => return Err(key.refuse(&value.to_string())),
                other => key.set(self, &other.to_string())?,
            }
            if let ("environment", Environment::File(image)) = (key.name, &mut self.environment) {
                *image = folder.join(&image);
            }
        }
        Ok(())
    }
}

fn read_text(path: &Path) -> io::Result<String> {
    let text = io::read_to_string(File::open(path)?.take(MAX_FILE_BYTES + 1)).map_err(|error| match error.kind() {
        io::ErrorKind::InvalidData => io::Error::other("this is not UTF-8 text; save it as UTF-8"),
        _ => error,
    })?;
    if text.len() as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other("this is larger than 1 MiB, so it is not a settings file"));
    }
    Ok(text)
}

fn syntax_error(text: &str, error: &toml::de::Error) -> SettingsError {
    let offset = error.span().map_or(0, |span| span.start);
    let index = text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    let start_of_line = text.lines().nth(index).unwrap_or_default().chars().take(60).collect();
    SettingsError::Syntax { line: index + 1, text: start_of_line, message: error.message().to_owned() }
}

fn literal(value: Value) -> String {
    match value {
        Value::Text(text) => toml::Value::String(text).to_string(),
        other => other.to_string(),
    }
}
