use futures_util::future::join_all;
use sctl_api::{
    Code, Error, Result,
    ops::data::{Cookie, Cookies, Limit},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Data, Json, not_found, page, without_nulls};
use crate::result;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    name: String,
    value: String,
    domain: String,
    host_only: bool,
    path: String,
    /// In seconds.
    expiration_date: Option<f64>,
    secure: bool,
    http_only: bool,
    same_site: String,
    session: bool,
    partition_key: Option<Value>,
}

impl Stored {
    fn listed(self) -> Cookie {
        let Self { name, value, domain, path, secure, http_only, same_site, session, .. } = self;
        let expires = self.expiration_date.map(|seconds| (seconds * 1000.0).round() as i64);
        let partition_top_level_site = self.partition_key.and_then(|key| Some(key["topLevelSite"].as_str()?.into()));
        Cookie { name, value, domain, path, expires, secure, http_only, same_site, session, partition_top_level_site }
    }

    /// Overwrites exactly this cookie with an expired one. `cookies.remove` would take its namesakes on other paths
    /// and domains with it.
    fn expiry(&self) -> Value {
        let scheme = if self.secure { "https" } else { "http" };
        without_nulls(json!({
            "url": format!("{scheme}://{}/", self.domain.trim_start_matches('.')),
            "name": self.name,
            "value": self.value,
            "domain": (!self.host_only).then_some(&self.domain),
            "path": self.path,
            "secure": self.secure,
            "httpOnly": self.http_only,
            "sameSite": self.same_site,
            "partitionKey": self.partition_key,
            "expirationDate": 1,
        }))
    }
}

pub async fn run(data: Data<'_>, operation: &Cookies) -> Result<Json> {
    match operation {
        Cookies::List { url, domain, name, limit } => {
            let limit = Limit::of(*limit);
            let found = find(data, json!({"url": url, "domain": domain, "name": name}), Some(limit)).await?;
            Ok(page("items", found.into_iter().map(Stored::listed), limit))
        }
        Cookies::Get { url, name } => Ok(result!({"cookie": get(data, url, name).await?.listed()})),
        Cookies::Set { url, name, value, domain, path, secure, http_only, same_site, expires } => {
            if domain
                .as_ref()
                .is_some_and(|domain| data.screen.hides_cookie(&format!(".{}", domain.trim_start_matches('.'))))
            {
                return Err(Code::Blocked.error("a site with a rule would get this cookie; leave out the domain"));
            }
            if expires.is_some_and(|expires| expires.0 <= jiff::Timestamp::now().as_millisecond()) {
                return Err(Error::invalid("expires, in milliseconds, is in the past; to delete a cookie, use rm"));
            }
            let details = json!({
                "url": url, "name": name, "value": value, "domain": domain, "path": path, "secure": secure,
                "httpOnly": http_only, "sameSite": same_site,
                "expirationDate": expires.map(|expires| expires.0 as f64 / 1000.0),
            });
            let set: Value = data.relay.chrome("cookies.set", json!([without_nulls(details)])).await?;
            // Chrome answers with the first cookie of that name that the URL gets, which may be another or none.
            let host = url::Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned)).unwrap_or_default();
            let is_it = |cookie: &Stored| {
                cookie.value == *value
                    && host.ends_with(cookie.domain.trim_start_matches('.'))
                    && path.as_ref().is_none_or(|path| cookie.path == *path)
            };
            let cookie = match Stored::deserialize(set).ok().filter(is_it) {
                Some(cookie) => Some(cookie),
                None => find(data, json!({"name": name}), None).await?.into_iter().rfind(is_it),
            };
            let cookie = cookie.ok_or_else(|| Error::invalid("the browser did not keep the cookie as it was given"))?;
            Ok(result!({"cookie": cookie.listed()}))
        }
        Cookies::Rm { url, name, .. } => {
            let cookie = get(data, url, name).await?;
            data.call("cookies.set", json!([cookie.expiry()])).await?;
            Ok(result!({"deleted": 1}))
        }
        Cookies::Clear { domain, .. } => {
            let cookies = find(data, json!({"domain": domain}), None).await?;
            let outcomes =
                join_all(cookies.iter().map(|cookie| data.call("cookies.set", json!([cookie.expiry()])))).await;
            let deleted = outcomes.iter().filter(|outcome| outcome.is_ok()).count();
            match outcomes.into_iter().find_map(Result::err) {
                Some(Error { code, message }) => {
                    Err(code.error(format!("only {deleted} of {} cookies were deleted: {message}", cookies.len())))
                }
                None => Ok(result!({"deleted": deleted})),
            }
        }
    }
}

async fn find(data: Data<'_>, filter: Value, limit: Option<usize>) -> Result<Vec<Stored>> {
    let mut filter = without_nulls(filter);
    // Without this, Chrome leaves out partitioned cookies.
    filter["partitionKey"] = json!({});
    let mut cookies: Vec<Stored> = match limit {
        Some(limit) => data.first("cookies.getAll", json!([filter]), limit).await?,
        None => data.relay.chrome("cookies.getAll", json!([filter])).await?,
    };
    cookies.retain(|cookie| !data.screen.hides_cookie(&cookie.domain));
    Ok(cookies)
}

/// Chrome lists the longest path first.
async fn get(data: Data<'_>, url: &str, name: &str) -> Result<Stored> {
    let namesakes = find(data, json!({"url": url, "name": name}), None).await?;
    let first = namesakes.into_iter().min_by_key(|cookie| cookie.partition_key.is_some());
    first.ok_or_else(|| not_found("cookie for that URL named", name))
}
