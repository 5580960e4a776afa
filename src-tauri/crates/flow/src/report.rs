//! What `sctl compile` and `sctl run` tell of a flow: a line of JSON, and JUnit XML.

use sctl_api::{ops::flow::Warning, text};
use serde::Serialize;

use crate::file::Place;

/// The order of the keys is part of the format.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub ok: bool,
    pub command: &'static str,
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    /// Where the file is broken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Place>,
    /// The path of a picture of the page at the failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<String>,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Failure {
    pub step: usize,
    pub action: String,
    pub message: String,
}

impl Failure {
    fn parse(error: &str) -> Option<Self> {
        let (step, rest) = error.strip_prefix("step ")?.split_once(' ')?;
        let (action, message) = rest.split_once(": ")?;
        Some(Self { step: step.parse().ok()?, action: action.into(), message: message.into() })
    }
}

impl Report {
    pub fn pass(&mut self, steps: usize) {
        (self.ok, self.steps) = (true, Some(steps));
    }

    pub fn fail(&mut self, error: String) {
        (self.ok, self.steps, self.failure) = (false, None, Failure::parse(&error));
        self.error = Some(error);
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

/// One suite, with a case for each report.
pub fn junit(reports: &[Report]) -> String {
    let case = |report: &Report| {
        let name = escape(&format!("{} {}", report.command, report.name.as_ref().unwrap_or(&report.path)));
        let start = format!("  <testcase name=\"{name}\" classname=\"{}\"", escape(&report.path));
        match report.error.as_deref().map(escape) {
            Some(error) => format!("{start}>\n    <failure message=\"{error}\">{error}</failure>\n  </testcase>\n"),
            None => format!("{start}/>\n"),
        }
    };
    let (tests, failures) = (reports.len(), reports.iter().filter(|report| !report.ok).count());
    let cases: String = reports.iter().map(case).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <testsuite name=\"sctl\" tests=\"{tests}\" failures=\"{failures}\">\n{cases}</testsuite>\n"
    )
}

/// XML cannot hold control characters or the last two of the first plane, not even as references.
fn escape(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&apos;")];
    let printable = text::printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    entities.into_iter().fold(printable, |text, (plain, entity)| text.replace(plain, entity))
}
