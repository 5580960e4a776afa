//! Screenshots and scripts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ActionResult, Target, spec};
use crate::{Effect, Error, Need, Operation, Result, Scope, Spec, ToolSet};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ImageFormat {
    #[default]
    Png,
    Jpeg,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct PageScreenshot {
    #[serde(flatten)]
    pub target: Target,
    #[serde(default)]
    pub full: bool,
    #[serde(default)]
    pub format: ImageFormat,
    #[schemars(range(min = 0, max = 100))]
    pub quality: Option<u8>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Screenshot {
    #[serde(flatten)]
    pub action: ActionResult,
    pub mime_type: String,
    /// Image pixels per CSS pixel.
    pub scale: f64,
}

impl Operation for PageScreenshot {
    const SPEC: Spec = Spec {
        scope: Scope::SLOW_PAGE,
        ..spec(
            "page_screenshot",
            Effect::Reads,
            ToolSet::Compact,
            "Picture the viewport, the full page or an element. To click a pixel, divide its x,y by scale.",
        )
    };
    type Output = Screenshot;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Read]
    }

    fn intent(&self) -> String {
        "Take a screenshot".into()
    }

    fn validate(&self) -> Result<()> {
        if self.target.optional()?.is_some() && self.full {
            return Err(Error::invalid("give full or an element, not both"));
        }
        if self.quality.is_some() && self.format != ImageFormat::Jpeg {
            return Err(Error::invalid("quality needs format jpeg"));
        }
        Ok(())
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PageEval {
    pub expression: String,
    pub r#ref: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Evaluated {
    #[serde(flatten)]
    pub action: ActionResult,
    pub value: Value,
}

impl Operation for PageEval {
    const SPEC: Spec = spec(
        "page_eval",
        Effect::MayDestroy,
        ToolSet::Compact,
        "Run JavaScript in the page and return its awaited value: document.title. Only with ref, give a function: el => el.value.",
    );
    type Output = Evaluated;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Act]
    }

    fn intent(&self) -> String {
        "Run a script".into()
    }

    fn validate(&self) -> Result<()> {
        if self.expression.trim().is_empty() { Err(Error::invalid("expression is blank")) } else { Ok(()) }
    }
}
