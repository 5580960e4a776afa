//! What an action is aimed at, in words for the person who is asked about it.

use std::fmt;

use super::{Chord, Label, Locator, Modifier, Spot, Target};
use crate::text;

#[derive(Debug, Clone, Copy)]
pub enum Aim<'a> {
    At(Spot<'a>),
    Key(&'a str),
}

impl<'a> Aim<'a> {
    pub fn element(locator: Locator<'a>) -> Self {
        Self::At(Spot::Element(locator))
    }

    /// None for a key that types a character, which could be part of a password.
    pub fn key(key: &'a str) -> Option<Self> {
        let chord = Chord::parse(key, false).ok()?;
        let is_shortcut = [Modifier::Control, Modifier::Alt, Modifier::Meta].into_iter().any(|held| chord.holds(held));
        (is_shortcut || chord.key.name.len() > 1).then_some(Self::Key(key))
    }

    pub fn reference(self) -> Option<&'a str> {
        match self {
            Self::At(Spot::Element(Locator::Ref(reference))) => Some(reference),
            _ => None,
        }
    }
}

impl Target {
    pub(super) fn aims(&self) -> Vec<Aim<'_>> {
        self.optional().into_iter().flatten().map(Aim::element).collect()
    }
}

impl fmt::Display for Aim<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = |words: &str| text::label(words, 80);
        match *self {
            Self::Key(key) => f.write_str(&short(key)),
            Self::At(Spot::Point(x, y)) => write!(f, "the point {x}, {y}"),
            Self::At(Spot::Element(Locator::Ref(reference))) => write!(f, "the element {}", short(reference)),
            Self::At(Spot::Element(Locator::Selector(css))) => write!(f, "the CSS selector “{}”", short(css)),
            Self::At(Spot::Element(Locator::Label(Label { name, role, near }))) => {
                write!(f, "the {} labelled “{}”", short(role.unwrap_or("control")), short(name))?;
                near.map_or(Ok(()), |near| write!(f, " near “{}”", short(near)))
            }
        }
    }
}
