//! CDP's input events. No I/O.

use sctl_api::ops::page::{Button, Chord, Key, Modifier};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A method and its parameters.
pub type Input = (&'static str, Value);

const MOUSE: &str = "Input.dispatchMouseEvent";

/// CSS pixels from a viewport's top left corner.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Mouse {
    pub button: Button,
    pub modifiers: u8,
}

impl Mouse {
    pub fn moved(self, to: Point) -> Input {
        (MOUSE, json!({"type": "mouseMoved", "x": to.x, "y": to.y, "modifiers": self.modifiers}))
    }

    pub fn dragged(self, to: Point) -> Input {
        self.event("mouseMoved", to, 0)
    }

    pub fn pressed(self, at: Point, count: u8) -> Input {
        self.event("mousePressed", at, count)
    }

    pub fn released(self, at: Point, count: u8) -> Input {
        self.event("mouseReleased", at, count)
    }

    fn event(self, kind: &str, Point { x, y }: Point, count: u8) -> Input {
        let (button, bit) = match self.button {
            Button::Left => ("left", 1),
            Button::Right => ("right", 2),
            Button::Middle => ("middle", 4),
        };
        let (buttons, force) = if kind == "mouseReleased" { (0, 0.0) } else { (bit, 0.5) };
        let params = json!({
            "type": kind, "x": x, "y": y, "button": button, "buttons": buttons, "force": force,
            "clickCount": count, "modifiers": self.modifiers,
        });
        (MOUSE, params)
    }
}

pub fn wheel(Point { x, y }: Point, dx: f64, dy: f64) -> Input {
    (MOUSE, json!({"type": "mouseWheel", "x": x, "y": y, "deltaX": dx, "deltaY": dy}))
}

pub fn insert(text: &str) -> Input {
    ("Input.insertText", json!({"text": text}))
}

pub fn character(character: char) -> Vec<Input> {
    let text = character.to_string();
    let Some(key) = Key::find(&text) else { return vec![insert(&text)] };
    let modifiers = if key.is_shifted() { Modifier::Shift as u8 } else { 0 };
    vec![key_down(&key, modifiers, None), key_event("keyUp", &key, modifiers)]
}

pub fn chord(chord: &Chord, mac: bool) -> Vec<Input> {
    let keys = || chord.held.iter().chain([&chord.key]);
    let bit = |key: &Key| key.modifier().map_or(0, |modifier| modifier as u8);
    let mut modifiers = 0;
    let mut events = Vec::new();
    for key in keys() {
        modifiers |= bit(key);
        events.push(key_down(key, modifiers, editing_command(key, modifiers).filter(|_| mac)));
    }
    for key in keys().rev() {
        modifiers &= !bit(key);
        events.push(key_event("keyUp", key, modifiers));
    }
    events
}

fn key_down(key: &Key, modifiers: u8, command: Option<String>) -> Input {
    let text = key.text().filter(|_| modifiers & !(Modifier::Shift as u8) == 0);
    let (method, mut params) = key_event(if text.is_some() { "keyDown" } else { "rawKeyDown" }, key, modifiers);
    if let Some(text) = text {
        params["text"] = text.into();
        params["unmodifiedText"] = text.into();
    }
    if let Some(command) = command {
        params["commands"] = json!([command]);
    }
    (method, params)
}

fn key_event(kind: &str, key: &Key, modifiers: u8) -> Input {
    let side = |side| key.modifier().is_some() && key.code.ends_with(side);
    let params = json!({
        "type": kind, "key": key.name, "code": key.code, "windowsVirtualKeyCode": key.number, "modifiers": modifiers,
        "location": u8::from(side("Left")) + 2 * u8::from(side("Right")), "isKeypad": key.code.starts_with("Numpad"),
    });
    ("Input.dispatchKeyEvent", params)
}

/// On macOS it is the system that turns keys into editing commands, and CDP's keys do not pass through it.
fn editing_command(key: &Key, modifiers: u8) -> Option<String> {
    const ALT: u8 = Modifier::Alt as u8;
    const META: u8 = Modifier::Meta as u8;
    let shift = modifiers & Modifier::Shift as u8 != 0;
    let command = match (modifiers & !(Modifier::Shift as u8), key.code.as_str()) {
        (META, "KeyA") => "selectAll",
        (META, "KeyC") => "copy",
        (META, "KeyV") => "paste",
        (META, "KeyX") => "cut",
        (META, "KeyZ") if shift => "redo",
        (META, "KeyZ") => "undo",
        (META, "Backspace") => "deleteToBeginningOfLine",
        (META, "ArrowLeft") => "moveToLeftEndOfLine",
        (META, "ArrowRight") => "moveToRightEndOfLine",
        (META, "ArrowUp") => "moveToBeginningOfDocument",
        (META, "ArrowDown") => "moveToEndOfDocument",
        (ALT, "Backspace") => "deleteWordBackward",
        (ALT, "Delete") => "deleteWordForward",
        (ALT, "ArrowLeft") => "moveWordLeft",
        (ALT, "ArrowRight") => "moveWordRight",
        (ALT, "ArrowUp") => "moveToBeginningOfParagraph",
        (ALT, "ArrowDown") => "moveToEndOfParagraph",
        _ => return None,
    };
    let selecting = if shift && command.starts_with("move") { "AndModifySelection" } else { "" };
    Some(format!("{command}{selecting}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn events(text: &str, mac: bool) -> Vec<Value> {
        chord(&Chord::parse(text, mac).unwrap(), mac).into_iter().map(|(_, params)| params).collect()
    }

    #[test]
    fn keys_come_up_in_reverse_and_type_nothing_under_control() {
        let shown: Vec<_> = events("Control+Shift+a", false)
            .iter()
            .map(|event| format!("{} {} {} {}", event["type"], event["key"], event["modifiers"], event["text"]))
            .map(|line| line.replace('"', ""))
            .collect();
        let expected = [
            "rawKeyDown Control 2 null",
            "rawKeyDown Shift 10 null",
            "rawKeyDown A 10 null",
            "keyUp A 10 null",
            "keyUp Shift 2 null",
            "keyUp Control 0 null",
        ];
        assert_eq!(shown, expected);
    }

    #[test]
    fn only_a_mac_gets_editing_commands() {
        assert_eq!(events("ControlOrMeta+A", true)[1]["commands"], json!(["selectAll"]));
        assert_eq!(events("Shift+Alt+ArrowLeft", true)[2]["commands"], json!(["moveWordLeftAndModifySelection"]));
        assert_eq!(events("Meta+A", false)[1]["commands"], Value::Null);
    }
}
