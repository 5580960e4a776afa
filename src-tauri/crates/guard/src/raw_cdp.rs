//! Keeps raw CDP's cookie and storage commands, which reach beyond their tab, away from the sites that have a rule.

use sctl_api::{Code, Result, state::Rule};
use serde_json::{Map, Value};
use url::Url;

use crate::{Guard, Place};

/// The domains whose parameters name the site that they work on.
const ADDRESSED: [&str; 10] = [
    "Audits",
    "CacheStorage",
    "DOMStorage",
    "Database",
    "Fetch",
    "FileSystem",
    "IndexedDB",
    "Network",
    "Page",
    "Storage",
];
/// Each holds a URL, or text that begins with one.
const ADDRESSES: [&str; 9] =
    ["cacheId", "issuerOrigin", "origin", "ownerOrigin", "requestURL", "securityOrigin", "storageKey", "url", "urls"];

pub struct RawCdp<'a> {
    /// From [`Guard::rules_of`] this client.
    pub rules: &'a Guard,
    pub client: &'a str,
}

impl RawCdp<'_> {
    pub fn check(&self, method: &str, params: &Map<String, Value>) -> Result<()> {
        let (domain, command) = method.split_once('.').unwrap_or_default();
        match (domain, command) {
            // These run script in other targets, read extensions' storage, or open files in an app.
            ("Extensions" | "PWA", _)
            | ("Target", "attachToTarget" | "attachToBrowserTarget" | "autoAttachRelated" | "sendMessageToTarget")
            | ("Target", "exposeDevToolsProtocol" | "openDevTools") => {
                Err(Code::InvalidRequest.error(format!("{method} was not sent, because it reaches beyond the tab")))
            }
            _ if params.contains_key("downloadPath") => Err(Code::Blocked.error(
                "no agent may choose the folder that a page writes files to; downloads go to the browser's own",
            )),
            ("Network", "clearBrowserCookies" | "clearBrowserCache")
            | ("Storage", "clearCookies" | "getTrustTokens" | "runBounceTrackingMitigations")
            | ("Target", "closeTarget" | "getTargets" | "setDiscoverTargets")
            | ("Tracing", _) => forbid(self.any()),
            ("Target", "getTargetInfo") if params.contains_key("targetId") => forbid(self.any()),
            _ if ADDRESSED.contains(&domain) => params.iter().try_for_each(|(name, value)| self.visit(name, value)),
            _ => Ok(()),
        }
    }

    /// Takes out of a result or an event what belongs to a site with a rule.
    pub fn redact(&self, method: &str, result: &mut Value) {
        if let Some(cookies) = result.get_mut("cookies").and_then(Value::as_array_mut) {
            cookies.retain(|cookie| self.over_cookie(cookie["domain"].as_str().unwrap_or_default()).is_none());
        }
        // A cookie of a whole domain also travels to the hosts there that have no rule.
        for (list, header) in [("associatedCookies", "cookie"), ("blockedCookies", "set-cookie")] {
            let is_ruled =
                |sent: &Value| sent["cookie"]["domain"].as_str().is_some_and(|at| self.over_cookie(at).is_some());
            if let Some(cookies) =
                result.get_mut(list).and_then(Value::as_array_mut).filter(|all| all.iter().any(is_ruled))
            {
                cookies.retain(|sent| !is_ruled(sent));
                if let Some(headers) = result["headers"].as_object_mut() {
                    headers.retain(|name, _| !name.eq_ignore_ascii_case(header));
                }
            }
        }
        if method == "Page.getNavigationHistory" {
            // An entry keeps its place, which `currentIndex` counts.
            for entry in result.get_mut("entries").and_then(Value::as_array_mut).into_iter().flatten() {
                let has_rule =
                    |name: &str| self.over(&Place::of_url(entry[name].as_str().unwrap_or_default())).is_some();
                if has_rule("url") || has_rule("userTypedURL") {
                    ["url", "userTypedURL", "title"].into_iter().for_each(|name| entry[name] = "".into());
                }
            }
        }
    }

    fn visit(&self, name: &str, value: &Value) -> Result<()> {
        match value {
            Value::Array(items) => items.iter().try_for_each(|item| self.visit(name, item)),
            Value::Object(fields) if name != "headers" => {
                fields.iter().try_for_each(|(name, value)| self.visit(name, value))
            }
            Value::String(domain) if name == "domain" && !domain.is_empty() => forbid(self.over_cookie(domain)),
            Value::String(address) if ADDRESSES.contains(&name) && !address.is_empty() => self.address(address),
            _ => Ok(()),
        }
    }

    pub fn address(&self, address: &str) -> Result<()> {
        // What cannot be read here might mean any site to Chrome.
        let Ok(url) = Url::parse(address) else { return forbid(self.any()) };
        match Place::of_url(url.as_str()) {
            Place::Internal(origin) if origin.starts_with("chrome-extension:") => {
                Err(Code::Blocked.error("raw CDP reaches neither the pages nor the storage of an extension"))
            }
            place => forbid(self.over(&place)),
        }
    }

    fn any(&self) -> Option<&Rule> {
        self.rules.rules.first()
    }

    fn over(&self, place: &Place) -> Option<&Rule> {
        self.rules.rule(self.client, place)
    }

    fn over_cookie(&self, domain: &str) -> Option<&Rule> {
        self.rules.rule_over_cookie(self.client, domain)
    }
}

fn forbid(rule: Option<&Rule>) -> Result<()> {
    rule.map_or(Ok(()), |rule| {
        Err(Code::Blocked.error(format!(
            "the command could reach a site under the person's rule “{rule}”, and raw CDP reaches no such site"
        )))
    })
}

#[cfg(test)]
mod tests {
    use sctl_api::state::RuleKind;
    use serde_json::json;

    use super::*;

    fn with<T>(client: &str, work: impl FnOnce(RawCdp<'_>) -> T) -> T {
        let rule = |site: &str| Rule { site: site.into(), kind: RuleKind::Ask, client: Some("agent".into()) };
        let guard = Guard { rules: vec![rule("pay.shop.test"), rule("*.corp.test")], ..Guard::default() };
        work(RawCdp { rules: &guard.rules_of(client), client })
    }

    #[test]
    fn a_command_is_refused_if_it_could_reach_a_site_with_a_rule() {
        for (method, params, refused) in [
            ("Network.getCookies", json!({"urls": ["https://a.test", "https://PAY.shop.test/"]}), true),
            ("Network.getCookies", json!({"urls": ["https://shop.test"]}), false),
            ("Network.setCookie", json!({"name": "a", "url": "https://shop.test", "domain": ".shop.test"}), true),
            ("Network.deleteCookies", json!({"name": "a", "domain": "shop.test"}), false),
            ("Storage.setCookies", json!({"cookies": [{"domain": "mail.corp.test"}]}), true),
            ("Storage.clearDataForOrigin", json!({"origin": "*"}), true),
            ("IndexedDB.requestDatabaseNames", json!({"storageKey": "https://corp.test/^0https://a.test"}), true),
            ("DOMStorage.clear", json!({"storageId": {"securityOrigin": "https://corp.test"}}), true),
            ("CacheStorage.deleteCache", json!({"cacheId": "https://corp.test/|v1"}), true),
            ("Network.setExtraHTTPHeaders", json!({"headers": {"origin": "null"}}), false),
            ("Network.clearBrowserCookies", json!({}), true),
            ("Debugger.setBreakpointByUrl", json!({"url": "app.js"}), false),
        ] {
            let params = params.as_object().unwrap();
            assert_eq!(with("agent", |filter| filter.check(method, params)).is_err(), refused, "{method} {params:?}");
            assert_eq!(with("other", |filter| filter.check(method, params)), Ok(()), "{method} {params:?}");
        }
    }

    #[test]
    fn cookies_that_a_site_with_a_rule_gets_are_left_out() {
        let cookies =
            |domains: &[&str]| json!({"cookies": domains.iter().map(|d| json!({"domain": d})).collect::<Vec<_>>()});
        let mut result = cookies(&["shop.test", ".shop.test", "www.pay.shop.test", ".corp.test", ".myshop.test"]);
        with("agent", |filter| filter.redact("Storage.getCookies", &mut result));
        assert_eq!(result, cookies(&["shop.test", ".myshop.test"]));
    }
}
