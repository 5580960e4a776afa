use clap::Subcommand;
use sctl_api::ops::data::Extensions;
use serde::Serialize;

use super::{Browser, Yes};
use crate::{
    failure::Outcome,
    view::{View, field, plain},
};

const LIST: View = View::List {
    key: "items",
    noun: "extensions",
    columns: &[
        field("ID", "id"),
        field("NAME", "name"),
        field("VERSION", "version"),
        field("ENABLED", "enabled"),
        field("TYPE", "type"),
        field("INSTALL", "installType"),
        field("MAY DISABLE", "mayDisable"),
    ],
};

#[derive(Subcommand, Serialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum Verb {
    /// List extensions and apps
    List,
    /// Turn an extension on
    Enable { id: String },
    /// Turn an extension off. Turning off ScriptCat disconnects it
    Disable {
        id: String,
        #[command(flatten)]
        #[serde(flatten)]
        yes: Yes,
    },
    /// Uninstall an extension, once the person approves and then confirms in the browser's own dialog
    Uninstall { id: String },
}

impl super::Verb for Verb {
    fn run(self, browser: &Browser) -> Outcome {
        let view = match self {
            Self::List => LIST,
            Self::Enable { .. } => View::Line(|result| format!("enabled {}", plain(&result["id"]))),
            Self::Disable { .. } => View::Line(|result| format!("disabled {}", plain(&result["id"]))),
            Self::Uninstall { .. } => {
                View::Line(|result| format!("uninstalled {} ({})", plain(&result["id"]), plain(&result["name"])))
            }
        };
        browser.show::<Extensions>(self, view)
    }
}
