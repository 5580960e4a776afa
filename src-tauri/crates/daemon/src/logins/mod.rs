//! The daemon as broker of the person's stored logins: which of them a tab may have, and their values.

mod editing;
pub mod handoff;

use std::time::Duration;

use sctl_api::{
    Code, Result, TabId,
    ops::vault::{Field, Secret},
    state::Login,
    text,
};
use sctl_browser::tabs;
use sctl_guard::LoginUse;
use sctl_store::logins::{Safe, Totp, has_keychain, no_keychain, rules};

use crate::{clock, hub::Hub, pipeline::CallGate, settings::INSTALLATION};

/// A code with less time left would be stale before the agent has submitted it.
const FRESH_FOR: u64 = 4;

impl Hub {
    fn safe(&self, login_id: &str) -> Safe {
        Safe::of(&self.settings.get::<String>(INSTALLATION).unwrap_or_default(), login_id)
    }
}

/// The origin that a tab shows, as the browser tells it, and the logins that are stored for it.
pub async fn offered(gate: &CallGate, tab: TabId) -> Result<(String, Vec<Login>)> {
    let (hub, browser) = (&gate.hub, gate.online()?);
    let url = match browser.engine.location(tab) {
        Some(location) => location.url,
        None => tabs::get(&browser.relay, tab).await?.url,
    };
    let origin = url::Url::parse(&url).map_or_else(|_| "null".into(), |url| url.origin().ascii_serialization());
    let mut logins = hub.store.logins().await?;
    logins.retain(|login| login.origins.contains(&origin));
    if logins.is_empty() && !has_keychain().await {
        return Err(no_keychain());
    }
    Ok((origin, logins))
}

/// What the person must allow for this fill. A login of another origin is not even said to exist.
pub async fn find(gate: &CallGate, tab: TabId, label: &str, field: Field) -> Result<LoginUse> {
    let (origin, logins) = offered(gate, tab).await?;
    let login = logins.into_iter().find(|login| rules::is_same_label(&login.label, label.trim())).ok_or_else(|| {
        Code::NotFound.error(format!(
            "no login named “{}” is stored for {origin}, which the tab shows. The action list names those that are; the \
             person adds logins and their sites in the sctl app",
            text::label(label, 64)
        ))
    })?;
    if !fields(&login).contains(&field) {
        return Err(Code::NotFound
            .error(format!("the login “{}” has no {field}; page_handoff lets the person enter it", login.label)));
    }
    Ok(LoginUse { login, origin, tab })
}

pub fn fields(login: &Login) -> Vec<Field> {
    let all =
        [(Field::Username, login.has_username), (Field::Password, login.has_password), (Field::Totp, login.has_totp)];
    all.into_iter().filter_map(|(field, present)| present.then_some(field)).collect()
}

/// A field's value, and for a one-time code the Unix second at which it lapses.
pub async fn value(hub: &Hub, login: &Login, field: Field) -> Result<(Secret, Option<u64>)> {
    let secrets = hub.safe(&login.id).read().await?.ok_or_else(|| {
        let label = &login.label;
        Code::NotFound
            .error(format!("the keychain has lost the login “{label}”. The person can enter it again in the sctl app"))
    })?;
    Ok(match field {
        Field::Username => (secrets.username.into(), None),
        Field::Password => (secrets.password.into(), None),
        Field::Totp => {
            let (totp, now) = (Totp::parse(&secrets.totp)?, clock::now().unsigned_abs() / 1000);
            let (_, change) = totp.at(now);
            let time = if change - now <= FRESH_FOR { change } else { now };
            tokio::time::sleep(Duration::from_secs(time - now)).await;
            let (code, lapses) = totp.at(time);
            (code.into(), Some(lapses))
        }
    })
}
