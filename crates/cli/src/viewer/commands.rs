//! The console's language: every setting by its key, and a few verbs.

use lamplighter::Settings;
use lamplighter::scene::Scene;
use lamplighter::settings::{KEYS, Key, PRESETS};

use super::action::Action;
use crate::arguments::{parse_scale, parse_time};

/// Each verb, what follows it, and what it does.
const VERBS: &[(&str, &str, &str)] = &[
    ("help", "[KEY]", "List the commands, or describe a setting"),
    ("reset", "[KEY]", "Restore one default, or all"),
    ("preset", "NAME", "Apply a preset"),
    ("save", "[FILE]", "Save the settings to a new file for --config"),
    ("open", "SCENE", "Open a file or a demo"),
    ("camera", "NAME", "Look through one of the scene's cameras"),
    ("time", "SECONDS", "Pause at a time"),
    ("scale", "FACTOR", "Draw more or fewer pixels than the window has"),
    ("screenshot", "", "Save the picture"),
    ("pose", "", "Save the pose, for render and bench"),
    ("quit", "", "Close the viewer"),
];

/// What a typed line asks for. `KEY VALUE` and `KEY=VALUE` change a setting, and `KEY` alone describes it.
pub fn parse(line: &str, settings: &Settings) -> Result<Action, String> {
    let (word, rest) = split(line);
    let key = |name| Key::find(name).map_err(|error| error.to_string());
    Ok(match (word.to_lowercase().as_str(), rest) {
        ("help", "") => Action::Say(help()),
        ("help", name) => Action::Say(describe(key(name)?, settings)),
        ("reset", "") => Action::ResetSettings,
        ("reset", name) => key(name).map(|key| set(key, key.get(&Settings::default())))?,
        ("save", path) => Action::SaveSettings((!path.is_empty()).then(|| path.into())),
        ("screenshot", _) => Action::Screenshot,
        ("pose", _) => Action::SavePose,
        ("quit" | "exit", _) => Action::Quit,
        (verb, "") if let Some((_, needs, _)) = VERBS.iter().find(|(name, ..)| *name == verb) => {
            return Err(format!("write {verb} {needs}"));
        }
        ("preset", name) => Action::ApplyPreset(name.to_owned()),
        ("open", path) => Action::Open(path.into()),
        ("camera", name) => Action::UseCamera(name.to_owned()),
        ("time", seconds) => Action::Seek(parse_time(seconds)?),
        ("scale", factor) => Action::SetScale(parse_scale(factor)?),
        (_, "") => Action::Say(describe(key(word)?, settings)),
        (_, value) => set(key(word)?, value),
    })
}

pub fn set(key: &Key, value: impl ToString) -> Action {
    Action::Set { key: key.name, text: value.to_string() }
}

/// The whole lines that `line` could become.
pub fn completions(line: &str, scene: &Scene) -> Vec<String> {
    let keys = KEYS.iter().map(|key| key.name);
    let (word, rest) = split(line);
    let matching = |typed: &str, options: Vec<&str>| -> Vec<String> {
        let typed = typed.to_lowercase();
        options.into_iter().filter(|option| option.to_lowercase().starts_with(&typed)).map(str::to_owned).collect()
    };
    if word == line.trim_start() {
        return matching(word, keys.chain(VERBS.iter().map(|(verb, ..)| *verb)).collect());
    }
    let options = match word {
        "help" | "reset" => keys.collect(),
        "preset" => PRESETS.iter().map(|preset| preset.name).collect(),
        "open" => vec!["demo:street", "demo:forest"],
        "camera" => scene.cameras().map(|(_, name)| name).collect(),
        _ => Key::find(word).map(|key| key.kind.words().to_vec()).unwrap_or_default(),
    };
    matching(rest, options).iter().map(|option| format!("{word} {option}")).collect()
}

/// `line` as far as all of its completions agree.
pub fn complete(line: &str, scene: &Scene) -> String {
    match completions(line, scene).as_slice() {
        [] => line.to_owned(),
        [only] => format!("{only} "),
        [first, others @ ..] => {
            let mut shared = first.clone();
            while !others.iter().all(|other| other.starts_with(&shared)) {
                shared.pop();
            }
            shared
        }
    }
}

pub fn describe(key: &Key, settings: &Settings) -> String {
    let (value, default) = (key.get(settings), key.get(&Settings::default()));
    format!("{} = {value}\n  {}\n  It takes {}; the default is {default}.", key.name, key.help(), key.accepts())
}

/// The first word, and the rest without an equals sign or quotes.
fn split(line: &str) -> (&str, &str) {
    let (word, rest) = line.trim_start().split_once([' ', '=']).unwrap_or((line.trim_start(), ""));
    (word, rest.trim_start_matches([' ', '=']).trim_end().trim_matches(['"', '\'']))
}

fn help() -> String {
    let setting = ("KEY", "[VALUE]", "Change a setting, or describe it; Tab completes");
    let lines = [&setting]
        .into_iter()
        .chain(VERBS)
        .map(|(verb, needs, help)| format!("{:16}{help}", format!("{verb} {needs}")));
    lines.collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(line: &str) -> Result<Action, String> {
        parse(line, &Settings::default())
    }

    #[test]
    fn a_setting_is_changed_with_a_space_or_an_equals_sign() {
        for line in ["significance.enable false", " significance.enable=false", "Significance.Enable = \"false\" "] {
            assert_eq!(parsed(line), Ok(Action::Set { key: "significance.enable", text: "false".to_owned() }));
        }
        assert_eq!(parsed("reset aa"), Ok(Action::Set { key: "aa", text: "taa".to_owned() }));
        assert_eq!(parsed("open 'my town.glb'"), Ok(Action::Open("my town.glb".into())));
    }

    #[test]
    fn mistakes_are_explained() {
        assert!(parsed("shadow.cache off").unwrap_err().contains("shadows.cache"));
        assert_eq!(parsed("camera").unwrap_err(), "write camera NAME");
        assert!(parsed("scale 0").is_err());
    }

    #[test]
    fn every_verb_in_the_help_is_understood() {
        for (verb, ..) in VERBS {
            assert!(!parsed(verb).is_err_and(|error| error.contains("no setting")), "{verb}");
        }
    }

    #[test]
    fn tab_completes_keys_and_then_values() {
        for (typed, completed) in [
            ("signi", "significance."),
            ("significance.en", "significance.enable "),
            ("significance.enable f", "significance.enable false "),
            ("tonemap=ne", "tonemap neutral "),
            ("zzz", "zzz"),
        ] {
            assert_eq!(complete(typed, &Scene::default()), completed);
        }
    }
}
