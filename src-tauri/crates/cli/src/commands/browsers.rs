//! Paired browsers, and how other commands choose among them.

use clap::{Args, Subcommand};
use sctl_api::{
    ops::browsers::{BrowserListing, BrowsersForget, BrowsersList},
    state::BrowserInfo,
};
use serde_json::{Value, json};

use crate::{
    failure::{Failure, Outcome},
    output,
    session::Session,
    table::{self, Row},
    time,
};

#[derive(Args)]
pub struct Browsers {
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(Subcommand)]
enum Verb {
    /// List paired browsers, online or not (the default)
    List,
    /// Write the extension into the data directory, to be loaded unpacked. Needs no daemon
    Install,
    /// Delete a browser's key and disconnect it. It must then pair again
    Forget {
        /// Its exact name or full ID
        #[arg(value_name = "NAME|ID")]
        name: String,
    },
}

impl Browsers {
    pub fn run(self, session: &Session) -> Outcome {
        match self.verb.unwrap_or(Verb::List) {
            Verb::List => {
                let BrowserListing { browsers } = session.call::<BrowsersList>(Value::Null)?.output()?;
                let headings = ["NAME", "ID", "STATUS", "PRODUCT", "EXTENSION", "CONNECTED SINCE"];
                session.format.show(&browsers, || table::print("browsers", &headings, browsers.iter().map(row)))
            }
            Verb::Install => install(session),
            Verb::Forget { name } => session.run::<BrowsersForget>(json!({"browser": name}), |forgotten| {
                output::line(format!("forgot {}", forgotten.forgot))
            }),
        }
    }
}

fn install(session: &Session) -> Outcome {
    let installed = sctl_browser::bundle::install(&session.data_dir, &session.address).map_err(|error| {
        let dir = session.data_dir.extension_dir();
        Failure::local(format_args!("cannot write {}: {error}; choose another --data-dir", dir.display()))
    })?;
    session.format.show(&installed, || {
        let state = if installed.changed { "written to" } else { "up to date in" };
        output::lines([
            &format!("sctl Browser {} is {state} {}", installed.version, installed.dir.display()),
            "1. Open chrome://extensions and turn on Developer mode.",
            "2. Choose \"Load unpacked\", and pick that folder.",
            "3. With the daemon running, run `sctl connect --accept`.",
        ])
    })
}

fn row(browser: &BrowserInfo) -> Row {
    let product: Vec<_> = [&browser.product, &browser.product_version].into_iter().flatten().cloned().collect();
    vec![
        browser.name.clone(),
        browser.id.clone(),
        presence(browser).into(),
        product.join(" "),
        browser.extension_version.clone().unwrap_or_default(),
        browser.connected_at.as_ref().and_then(|at| at.parse().ok()).map(time::local).unwrap_or_default(),
    ]
}

pub fn presence(browser: &BrowserInfo) -> &'static str {
    if browser.online { "online" } else { "offline" }
}

#[derive(Args)]
pub struct BrowserFlag {
    /// Which browser, when several are online
    #[arg(long, global = true, env = "SCTL_BROWSER", value_name = "NAME|ID-PREFIX", hide_env_values = true)]
    pub browser: Option<String>,
}
