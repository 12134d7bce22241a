//! What the mouse and the keys mean.

use egui::{InputState, Key, Modifiers, PointerButton, Response, Sense, Ui};
use glam::{Vec2, Vec3};

use super::action::Action;
use super::navigation::Motion;
use super::panels::Panel;

const RADIANS_PER_POINT: f32 = 0.005;
const DOUBLINGS_PER_POINT: f32 = 0.005;
const SPRINT: f32 = 4.0;
const STEP_S: f64 = 1.0 / 30.0;

/// The gestures that [`read`] knows, for the help.
pub const GESTURES: &[(&str, &str)] = &[
    ("Left or middle drag", "Orbit"),
    ("Shift + drag", "Pan"),
    ("Wheel, Ctrl + drag", "Move closer or away"),
    ("Right drag", "Look round; the wheel then sets the speed"),
    ("W A S D, Q E", "Fly, down and up; Shift is faster"),
    ("Click on a light", "See why it has or lacks a shadow"),
    ("Drop a file", "Open it"),
    ("Ctrl + Q", "Quit"),
];

/// Keys, what they do, and how the help puts it.
pub const SHORTCUTS: &[(&[Key], Action, &str)] = &[
    (&[Key::F, Key::Home], Action::FrameAll, "Frame everything"),
    (&[Key::C], Action::NextCamera, "The scene's next camera"),
    (&[Key::Space], Action::TogglePlay, "Play or pause"),
    (&[Key::ArrowLeft], Action::Step(-STEP_S), "One frame back"),
    (&[Key::ArrowRight], Action::Step(STEP_S), "One frame on"),
    (&[Key::P], Action::SavePose, "Save the pose, for render and bench"),
    (&[Key::F12], Action::Screenshot, "Save a screenshot"),
    (&[Key::F11], Action::Capture, "Capture a frame, under RenderDoc or Xcode"),
    (&[Key::R], Action::Reload, "Load the file again"),
    (&[Key::F1, Key::H], Action::Toggle(Panel::Help), "Help"),
    (&[Key::F2], Action::Toggle(Panel::Statistics), "Statistics"),
    (&[Key::F3], Action::Toggle(Panel::Settings), "Settings"),
    (&[Key::F4], Action::Toggle(Panel::Lights), "Lights"),
    (&[Key::F5], Action::Toggle(Panel::Audit), "Audit"),
    (&[Key::F6, Key::Backtick], Action::Toggle(Panel::Console), "Console"),
    (&[Key::T], Action::Toggle(Panel::Toolbar), "Toolbar"),
    (&[Key::Escape], Action::Escape, "Close the console, or dismiss an error"),
];

const FLIGHT_KEYS: [(Key, Vec3); 6] = [
    (Key::W, Vec3::NEG_Z),
    (Key::S, Vec3::Z),
    (Key::A, Vec3::NEG_X),
    (Key::D, Vec3::X),
    (Key::Q, Vec3::NEG_Y),
    (Key::E, Vec3::Y),
];

/// Reads the input that no panel takes. Call it before the panels are shown, so that they lie on top.
pub fn read(ui: &mut Ui, elapsed_s: f32, is_typing: bool, actions: &mut Vec<Action>) -> Motion {
    let picture = ui.interact(ui.max_rect(), egui::Id::unique("picture"), Sense::CLICK | Sense::DRAG);
    if let Some(pointer) = picture.interact_pointer_pos().filter(|_| picture.clicked()) {
        let place = (pointer - picture.rect.center()) / (picture.rect.size() / 2.0);
        actions.push(Action::PickLight(Vec2::new(place.x, -place.y)));
    }
    let mut motion = pointer_motion(&picture);
    ui.input_mut(|input| {
        read_shortcuts(input, is_typing, actions);
        if !is_typing && !input.modifiers.command {
            motion.fly = flight(input) * elapsed_s;
        }
    });
    motion
}

fn pointer_motion(picture: &Response) -> Motion {
    let (modifiers, wheel) = picture.ctx.input(|input| (input.modifiers, input.smooth_scroll_delta().y));
    let wheel = if picture.hovered() || picture.dragged() { wheel * DOUBLINGS_PER_POINT } else { 0.0 };
    let drag = Vec2::new(picture.drag_delta().x, picture.drag_delta().y);
    if picture.dragged_by(PointerButton::Secondary) {
        Motion { look: drag * RADIANS_PER_POINT, accelerate: wheel, ..Motion::default() }
    } else if modifiers.shift {
        Motion { pan: drag / picture.rect.height().max(1.0), ..Motion::default() }
    } else if modifiers.command {
        Motion { dolly: drag.y * DOUBLINGS_PER_POINT, ..Motion::default() }
    } else {
        Motion { orbit: drag * RADIANS_PER_POINT, dolly: -wheel, ..Motion::default() }
    }
}

/// The direction of flight, longer when sprinting. A tap between two slow frames counts for a frame.
fn flight(input: &InputState) -> Vec3 {
    let held = FLIGHT_KEYS.iter().filter(|(key, _)| input.key_down(*key) || input.key_pressed(*key));
    let direction = held.map(|(_, direction)| direction).sum::<Vec3>().normalize_or_zero();
    direction * if input.modifiers.shift { SPRINT } else { 1.0 }
}

fn read_shortcuts(input: &mut InputState, is_typing: bool, actions: &mut Vec<Action>) {
    if input.consume_key(Modifiers::COMMAND, Key::Q) {
        actions.push(Action::Quit);
    }
    let is_free = |key: Key| !is_typing || key == Key::Backtick || (Key::F1..=Key::F12).contains(&key);
    for (keys, action, _) in SHORTCUTS {
        let keys = keys.iter().filter(|&&key| is_free(key));
        let presses = keys.map(|&key| input.count_and_consume_key(Modifiers::NONE, key)).sum();
        actions.extend(std::iter::repeat_n(action.clone(), presses));
    }
    // The console's key is no part of a command.
    input.events.retain(|event| !matches!(event, egui::Event::Text(text) if text == "`"));
}
