//! The US keyboard, and the syntax of chords.

use std::sync::LazyLock;

use super::Modifier;
use crate::{Error, Result, text};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Key {
    /// `KeyboardEvent.key`
    pub name: String,
    /// `KeyboardEvent.code`
    pub code: String,
    /// `KeyboardEvent.keyCode`
    pub number: u8,
    /// The name while Shift is held, if that is another.
    shifted: Option<char>,
}

const NAMED: [(&str, u8); 21] = [
    ("Backspace", 8),
    ("Tab", 9),
    ("Enter", 13),
    ("Pause", 19),
    ("CapsLock", 20),
    ("Escape", 27),
    ("PageUp", 33),
    ("PageDown", 34),
    ("End", 35),
    ("Home", 36),
    ("ArrowLeft", 37),
    ("ArrowUp", 38),
    ("ArrowRight", 39),
    ("ArrowDown", 40),
    ("PrintScreen", 44),
    ("Insert", 45),
    ("Delete", 46),
    ("ContextMenu", 93),
    ("NumLock", 144),
    ("ScrollLock", 145),
    ("Clear", 12),
];

const PUNCTUATION: [(&str, u8, char, char); 11] = [
    ("Semicolon", 186, ';', ':'),
    ("Equal", 187, '=', '+'),
    ("Comma", 188, ',', '<'),
    ("Minus", 189, '-', '_'),
    ("Period", 190, '.', '>'),
    ("Slash", 191, '/', '?'),
    ("Backquote", 192, '`', '~'),
    ("BracketLeft", 219, '[', '{'),
    ("Backslash", 220, '\\', '|'),
    ("BracketRight", 221, ']', '}'),
    ("Quote", 222, '\'', '"'),
];

const OTHERS: [(&str, &str, u8); 15] = [
    (" ", "Space", 32),
    ("Shift", "ShiftLeft", 16),
    ("Shift", "ShiftRight", 16),
    ("Control", "ControlLeft", 17),
    ("Control", "ControlRight", 17),
    ("Alt", "AltLeft", 18),
    ("Alt", "AltRight", 18),
    ("Meta", "MetaLeft", 91),
    ("Meta", "MetaRight", 92),
    ("Enter", "NumpadEnter", 13),
    ("*", "NumpadMultiply", 106),
    ("+", "NumpadAdd", 107),
    ("-", "NumpadSubtract", 109),
    (".", "NumpadDecimal", 110),
    ("/", "NumpadDivide", 111),
];

/// Where two keys share a name, the first is meant.
static LAYOUT: LazyLock<Vec<Key>> = LazyLock::new(|| {
    let plain = |name: &str, code: &str, number| Key { name: name.into(), code: code.into(), number, shifted: None };
    let printing = |code: String, number, name: char, shifted| Key { name: name.into(), code, number, shifted };
    let mut keys: Vec<_> = NAMED.iter().map(|(name, number)| plain(name, name, *number)).collect();
    keys.extend((1..=12).map(|n| plain(&format!("F{n}"), &format!("F{n}"), 111 + n)));
    for upper in 'A'..='Z' {
        keys.push(printing(format!("Key{upper}"), upper as u8, upper.to_ascii_lowercase(), Some(upper)));
    }
    for (digit, sign) in ('0'..='9').zip(")!@#$%^&*(".chars()) {
        keys.push(printing(format!("Digit{digit}"), digit as u8, digit, Some(sign)));
    }
    keys.extend(PUNCTUATION.map(|(code, number, name, shifted)| printing(code.into(), number, name, Some(shifted))));
    keys.extend(OTHERS.map(|(name, code, number)| plain(name, code, number)));
    keys.extend(('0'..='9').map(|digit| printing(format!("Numpad{digit}"), digit as u8 + 48, digit, None)));
    keys
});

impl Key {
    /// By name, code or character.
    pub fn find(name: &str) -> Option<Self> {
        let name = if name == "\n" || name == "\r" {
            "Enter"
        } else if name == "\t" {
            "Tab"
        } else {
            name
        };
        LAYOUT.iter().find_map(|key| {
            if key.name == name || key.code == name {
                Some(key.clone())
            } else {
                key.shifted.is_some_and(|shifted| name.chars().eq([shifted])).then(|| key.with_shift())
            }
        })
    }

    pub fn modifier(&self) -> Option<Modifier> {
        match self.name.as_str() {
            "Alt" => Some(Modifier::Alt),
            "Control" => Some(Modifier::Control),
            "Meta" => Some(Modifier::Meta),
            "Shift" => Some(Modifier::Shift),
            _ => None,
        }
    }

    /// What the key types, if anything.
    pub fn text(&self) -> Option<&str> {
        match self.name.as_str() {
            "Enter" => Some("\r"),
            name => (name.len() == 1).then_some(name),
        }
    }

    /// Whether a person would hold Shift to type it.
    pub fn is_shifted(&self) -> bool {
        self.shifted.is_some_and(|shifted| self.name.chars().eq([shifted]))
    }

    fn with_shift(&self) -> Self {
        Self { name: self.shifted.map_or_else(|| self.name.clone(), String::from), ..self.clone() }
    }
}

/// Modifier keys in the order in which they go down, then one key.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chord {
    pub held: Vec<Key>,
    pub key: Key,
}

impl Chord {
    /// `mac` is about the browser's platform, and decides what `ControlOrMeta` is.
    pub fn parse(chord: &str, mac: bool) -> Result<Self> {
        let refuse = |problem: &str, part: &str| {
            Error::invalid(format!(
                "\"{}\" {problem}; keys are case-sensitive and look like Enter, ArrowDown, a, KeyA or Control+Shift+Tab",
                text::label(part, 40)
            ))
        };
        let mut held: Vec<Key> = Vec::new();
        let mut rest = chord;
        loop {
            // A part has at least one character, so that "+" can be the key.
            let end = rest.char_indices().skip(1).find_map(|(index, c)| (c == '+').then_some(index));
            let part = &rest[..end.unwrap_or(rest.len())];
            let name = if part != "ControlOrMeta" {
                part
            } else if mac {
                "Meta"
            } else {
                "Control"
            };
            let key = Key::find(name).ok_or_else(|| refuse("is not a key", part))?;
            if held.iter().any(|other| other.name == key.name) {
                return Err(refuse("repeats a modifier", part));
            }
            let Some(end) = end else {
                let shift = held.iter().any(|key| key.modifier() == Some(Modifier::Shift));
                return Ok(Self { key: if shift { key.with_shift() } else { key }, held });
            };
            if key.modifier().is_none() {
                return Err(refuse("is not a modifier", part));
            }
            held.push(key);
            rest = &rest[end + 1..];
        }
    }

    pub fn holds(&self, modifier: Modifier) -> bool {
        self.held.iter().any(|key| key.modifier() == Some(modifier))
    }

    /// Whether it pastes on any platform.
    pub fn pastes(&self) -> bool {
        match self.key.code.as_str() {
            "KeyV" => self.holds(Modifier::Control) || self.holds(Modifier::Meta),
            "Insert" => self.holds(Modifier::Shift),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn codes(chord: &str, mac: bool) -> Option<String> {
        let Chord { held, key } = Chord::parse(chord, mac).ok()?;
        Some(held.iter().map(|key| format!("{} ", key.code)).collect::<String>() + &key.code + "=" + &key.name)
    }

    #[test]
    fn chords_are_read_as_playwright_reads_them() {
        for (chord, keys) in [
            ("Control++", "ControlLeft Equal=+"),
            ("+", "Equal=+"),
            ("Shift+KeyA", "ShiftLeft KeyA=A"),
            ("ShiftRight+1", "ShiftRight Digit1=!"),
            ("ControlOrMeta+Alt+Space", "ControlLeft AltLeft Space= "),
            ("Meta", "MetaLeft=Meta"),
        ] {
            assert_eq!(codes(chord, false).as_deref(), Some(keys));
        }
        assert_eq!(codes("ControlOrMeta+a", true).as_deref(), Some("MetaLeft KeyA=a"));
        for chord in ["", "enter", "a+b", "Control+", "Shift+ShiftRight+a", "Alt+Alt", "é", "++"] {
            assert_eq!(codes(chord, false), None, "{chord}");
        }
    }

    #[test]
    fn every_spelling_of_paste_is_known() {
        let pastes = |chord| Chord::parse(chord, false).unwrap().pastes();
        assert!(["Control+v", "MetaRight+V", "Shift+ControlOrMeta+KeyV", "ShiftLeft+Insert"].into_iter().all(pastes));
        assert!(!["v", "Shift+V", "Control+Insert"].into_iter().any(pastes));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_printable_character_types_itself(character in "[ -~]", prefix in "(Control\\+)?(Alt\\+)?") {
            let chord = Chord::parse(&format!("{prefix}{character}"), false).unwrap();
            prop_assert_eq!(chord.key.text(), Some(character.as_str()));
        }

        #[test]
        fn only_modifiers_are_held(chord in "(Shift|Meta|\\+|a|é|🦀){0,6}") {
            if let Ok(chord) = Chord::parse(&chord, true) {
                prop_assert!(chord.held.iter().all(|key| key.modifier().is_some()));
            }
        }
    }
}
