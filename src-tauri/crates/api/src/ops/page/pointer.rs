//! Tools that use the mouse.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{ActionResult, Aim, Locator, Target, spec};
use crate::{Effect, Error, Need, Operation, Result, Spec, ToolSet};

/// Where the pointer goes.
#[derive(Debug, Clone, Copy)]
pub enum Spot<'a> {
    Element(Locator<'a>),
    /// CSS pixels from the viewport's top left corner.
    Point(f64, f64),
}

impl<'a> Spot<'a> {
    fn new(target: &'a Target, x: Option<f64>, y: Option<f64>) -> Result<Self> {
        match (target.optional()?, x, y) {
            (None, Some(x), Some(y)) => Ok(Self::Point(x, y)),
            // Some models fill every number with 0.
            (Some(locator), None | Some(0.0), None | Some(0.0)) => Ok(Self::Element(locator)),
            _ => {
                Err(Error::invalid("give exactly one of: ref (from a snapshot), name, selector (CSS), or both x and y"))
            }
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
}

// The values are CDP's modifier bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
pub enum Modifier {
    Alt = 1,
    Control = 2,
    Meta = 4,
    Shift = 8,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PageClick {
    #[serde(flatten)]
    pub target: Target,
    #[schemars(range(min = 0))]
    pub x: Option<f64>,
    #[schemars(range(min = 0))]
    pub y: Option<f64>,
    #[serde(default)]
    pub button: Button,
    #[schemars(range(min = 1, max = 10))]
    pub count: Option<u8>,
    #[serde(default)]
    pub modifiers: Vec<Modifier>,
}

impl PageClick {
    pub fn spot(&self) -> Result<Spot<'_>> {
        Spot::new(&self.target, self.x, self.y)
    }
}

impl Operation for PageClick {
    const SPEC: Spec = spec(
        "page_click",
        Effect::MayDestroy,
        ToolSet::Compact,
        "Click a ref, a label (name), a CSS selector, or x,y. Waits until it is clickable, and reports what changed.",
    );
    type Output = ActionResult;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Act]
    }

    fn intent(&self) -> String {
        "Click".into()
    }

    fn aims(&self) -> Vec<Aim<'_>> {
        self.spot().into_iter().map(Aim::At).collect()
    }

    fn validate(&self) -> Result<()> {
        match self.modifiers.iter().enumerate().find(|(index, modifier)| self.modifiers[..*index].contains(modifier)) {
            Some((_, modifier)) => Err(Error::invalid(format!("modifiers holds {modifier:?} twice"))),
            None => self.spot().map(drop),
        }
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PageHover {
    #[serde(flatten)]
    pub target: Target,
    /// CSS pixels from the viewport's left
    #[schemars(range(min = 0))]
    pub x: Option<f64>,
    #[schemars(range(min = 0))]
    pub y: Option<f64>,
}

impl PageHover {
    pub fn spot(&self) -> Result<Spot<'_>> {
        Spot::new(&self.target, self.x, self.y)
    }
}

impl Operation for PageHover {
    const SPEC: Spec =
        spec("page_hover", Effect::Adds, ToolSet::All, "Move the mouse over a snapshot ref, a CSS selector, or x,y.");
    type Output = ActionResult;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Act]
    }

    fn intent(&self) -> String {
        "Move the mouse".into()
    }

    fn aims(&self) -> Vec<Aim<'_>> {
        self.spot().into_iter().map(Aim::At).collect()
    }

    fn validate(&self) -> Result<()> {
        self.spot().map(drop)
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PageScroll {
    #[serde(flatten)]
    pub target: Target,
    /// Pixels to the right
    #[serde(default)]
    #[schemars(range(min = -10_000_000, max = 10_000_000))]
    pub dx: f64,
    /// Pixels down
    #[serde(default)]
    #[schemars(range(min = -10_000_000, max = 10_000_000))]
    pub dy: f64,
}

impl Operation for PageScroll {
    const SPEC: Spec = spec(
        "page_scroll",
        Effect::Reads,
        ToolSet::All,
        "Bring a ref or CSS selector into view, or turn the wheel by dx,dy at the viewport's center.",
    );
    type Output = ActionResult;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Read]
    }

    fn intent(&self) -> String {
        "Scroll".into()
    }

    fn validate(&self) -> Result<()> {
        if self.target.optional()?.is_some() == (self.dx != 0.0 || self.dy != 0.0) {
            return Err(Error::invalid(
                "give either an element (ref, name or selector) or a distance (dx, dy) other than 0",
            ));
        }
        Ok(())
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PageDrag {
    /// Ref or CSS selector
    pub from: String,
    /// Ref or CSS selector
    pub to: String,
}

impl Operation for PageDrag {
    const SPEC: Spec = spec(
        "page_drag",
        Effect::MayDestroy,
        ToolSet::All,
        "Drag one element onto another: HTML drag and drop, sortable lists, sliders.",
    );
    type Output = ActionResult;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Act]
    }

    fn intent(&self) -> String {
        "Drag".into()
    }

    fn aims(&self) -> Vec<Aim<'_>> {
        [&self.from, &self.to].map(|text| Aim::element(Locator::parse(text))).into()
    }

    fn validate(&self) -> Result<()> {
        if self.from.trim().is_empty() || self.to.trim().is_empty() {
            return Err(Error::invalid("from and to must each be a ref or a CSS selector"));
        }
        Ok(())
    }
}
