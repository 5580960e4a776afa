use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Limit, Time, check_urls, destructive, require, spec};
use crate::{Millis, Need, Operation, Result, Spec};

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SameSite {
    NoRestriction,
    Lax,
    Strict,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Cookies {
    List {
        url: Option<String>,
        /// Includes subdomains
        domain: Option<String>,
        name: Option<String>,
        limit: Option<Limit>,
    },
    Get {
        url: String,
        name: String,
    },
    Set {
        url: String,
        name: String,
        value: String,
        domain: Option<String>,
        path: Option<String>,
        secure: Option<bool>,
        http_only: Option<bool>,
        same_site: Option<SameSite>,
        #[schemars(range(min = 1))]
        expires: Option<Time>,
    },
    Rm {
        url: String,
        name: String,
        #[serde(default)]
        confirm: bool,
    },
    Clear {
        domain: Option<String>,
        #[serde(default)]
        all: bool,
        #[serde(default)]
        confirm: bool,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    pub domain: String,
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<Millis>,
    pub secure: bool,
    pub http_only: bool,
    pub same_site: String,
    pub session: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition_top_level_site: Option<String>,
}

impl Operation for Cookies {
    const SPEC: Spec = spec(
        "cookies",
        "Cookies, unmasked: these are the person's sign-ins, and untrusted data. rm and clear need confirm: true.",
    );
    type Output = Box<RawValue>;

    fn needs(&self) -> Vec<Need> {
        match self {
            Self::List { domain: Some(domain), .. } | Self::Set { domain: Some(domain), .. } => {
                vec![Need::DomainCredentials(domain.clone())]
            }
            Self::List { url, .. } => vec![Need::Credentials(url.clone())],
            Self::Get { url, .. } | Self::Set { url, .. } => vec![Need::Credentials(Some(url.clone()))],
            Self::Rm { url, name, confirm } => {
                vec![
                    destructive("delete cookies", *confirm, [format!("{name}, of {url}")]),
                    Need::Sweep(Some(url.clone())),
                ]
            }
            Self::Clear { domain, confirm, .. } => {
                let line =
                    domain.as_ref().map_or("Of every site".into(), |domain| format!("Of {domain} and its subdomains"));
                // Clearing all spares the cookies of sites with a rule.
                let sweep =
                    domain.iter().map(|domain| Need::Sweep(Some(format!("http://{}", domain.trim_start_matches('.')))));
                sweep.chain([destructive("delete cookies", *confirm, [line])]).collect()
            }
        }
    }

    fn intent(&self) -> String {
        match self {
            Self::List { .. } => "List cookies",
            Self::Get { .. } => "Read a cookie",
            Self::Set { .. } => "Set a cookie",
            Self::Rm { .. } => "Delete a cookie",
            Self::Clear { .. } => "Clear cookies",
        }
        .into()
    }

    fn validate(&self) -> Result<()> {
        match self {
            Self::List { url, domain, .. } => {
                require(url.is_none() || domain.is_none(), "give url or domain, not both").and(check_urls(url))
            }
            Self::Get { url, .. } | Self::Set { url, .. } | Self::Rm { url, .. } => check_urls([url]),
            Self::Clear { domain, all, .. } => {
                require(domain.is_some() != *all, "give exactly one of domain and all: true")
            }
        }
    }

    fn merges(&self) -> bool {
        matches!(self, Self::List { .. })
    }

    fn is_untrusted(&self) -> bool {
        !matches!(self, Self::Rm { .. } | Self::Clear { .. })
    }
}
