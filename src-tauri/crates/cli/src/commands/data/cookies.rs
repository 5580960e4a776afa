use clap::{ArgGroup, Args, Subcommand};
use sctl_api::{Millis, ops::data::Cookies};
use serde::Serialize;

use super::{Browser, Limit, Yes};
use crate::{
    failure::Outcome,
    parsers::{choices, text},
    time,
    view::{Column, View, computed, field},
};

const COLUMNS: &[Column] = &[
    field("NAME", "name"),
    field("VALUE", "value"),
    field("DOMAIN", "domain"),
    field("PATH", "path"),
    computed("EXPIRES", |cookie| cookie["expires"].as_i64().map_or("session".into(), time::local_millis)),
    field("SECURE", "secure"),
    field("HTTPONLY", "httpOnly"),
    field("SAMESITE", "sameSite"),
    field("PARTITION", "partitionTopLevelSite"),
];

#[derive(Subcommand, Serialize)]
#[serde(tag = "action", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Verb {
    /// List cookies. Their values are your sign-ins, and are not masked
    List {
        /// Only those sent to this URL
        #[arg(long, conflicts_with = "domain", value_parser = text())]
        url: Option<String>,
        /// Only those of this domain and its subdomains
        #[arg(long, value_parser = text())]
        domain: Option<String>,
        /// Only those so named
        #[arg(long, value_parser = text())]
        name: Option<String>,
        #[command(flatten)]
        #[serde(flatten)]
        limit: Limit,
    },
    /// Show one cookie
    Get(Named),
    /// Set a cookie
    Set {
        #[command(flatten)]
        #[serde(flatten)]
        cookie: Named,
        #[arg(long, allow_hyphen_values = true)]
        value: String,
        /// [default: the URL's host alone]
        #[arg(long, value_parser = text())]
        domain: Option<String>,
        /// [default: the URL's folder]
        #[arg(long, value_parser = text())]
        path: Option<String>,
        /// Send it over HTTPS only
        #[arg(long)]
        secure: bool,
        /// Hide it from scripts
        #[arg(long)]
        http_only: bool,
        #[arg(long, value_name = "MODE", value_parser = choices::<Cookies>("sameSite"))]
        same_site: Option<String>,
        /// RFC 3339 [default: at the end of the session]
        #[arg(long, value_name = "TIME", value_parser = time::parse_expiry)]
        expires: Option<Millis>,
    },
    /// Delete the cookie that `get` shows
    Rm {
        #[command(flatten)]
        #[serde(flatten)]
        cookie: Named,
        #[command(flatten)]
        #[serde(flatten)]
        yes: Yes,
    },
    /// Delete the cookies of a domain, or all
    #[command(group = ArgGroup::new("extent").required(true))]
    Clear {
        /// This domain and its subdomains
        #[arg(long, group = "extent", value_parser = text())]
        domain: Option<String>,
        /// Every site, which signs you out everywhere
        #[arg(long, group = "extent")]
        all: bool,
        #[command(flatten)]
        #[serde(flatten)]
        yes: Yes,
    },
}

#[derive(Args, Serialize)]
pub struct Named {
    /// A URL that the cookie is sent to
    #[arg(long)]
    url: String,
    #[arg(long)]
    name: String,
}

impl super::Verb for Verb {
    fn run(self, browser: &Browser) -> Outcome {
        let view = match self {
            Self::List { .. } => View::List { key: "items", noun: "cookies", columns: COLUMNS },
            Self::Get(_) | Self::Set { .. } => View::List { key: "cookie", noun: "cookies", columns: COLUMNS },
            Self::Rm { .. } | Self::Clear { .. } => {
                View::Line(|result| format!("deleted {} cookies", result["deleted"]))
            }
        };
        browser.show::<Cookies>(self, view)
    }
}
