//! Checks each link between an AI client and a browser, in the order in which they depend on one another.

use std::{fmt, sync::Arc};

use sctl_api::{
    Call, Caller, Interface, Operation, VERSION,
    ops::lifecycle::{DaemonStatus, Status},
    state::{BrowserInfo, KeyStorage},
};
use sctl_store::DataDir;
use sctl_wire::{
    ListenAddress,
    control::{Client, ConnectError},
};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::{ClientStatus, Clients};

const LABEL: &str = "sctl-doctor";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Check {
    /// `daemon`, `token`, `keychain`, `extension`, `browsers` or `clients`.
    pub id: String,
    pub title: String,
    pub state: CheckState,
    /// What was found.
    pub detail: String,
    /// What to do about a warning or a failure.
    pub remedy: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum CheckState {
    Ok,
    Warning,
    Failed,
    /// An earlier check failed, so this one could not be made.
    Skipped,
}

impl fmt::Display for CheckState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Each `String` pair is what was found, and what to do about it.
enum Finding {
    Ok(String),
    Warning(String, String),
    Failed(String, String),
    Skipped,
}

pub async fn doctor(data_dir: &DataDir, address: &ListenAddress) -> Vec<Check> {
    let (daemon, token, status) = reach(data_dir, address).await;
    let given = |check: &dyn Fn(&DaemonStatus) -> Finding| status.as_ref().map_or(Finding::Skipped, check);
    let clients = match Clients::new(data_dir, address) {
        Ok(clients) => configurations(&clients.list()),
        Err(error) => Finding::Failed("the AI clients cannot be found".into(), error.to_string()),
    };
    let findings = [
        ("daemon", "Daemon", daemon),
        ("token", "Control token", token),
        ("keychain", "Keychain", given(&keychain)),
        ("extension", "Extension", given(&|status| extension(status, data_dir, address))),
        ("browsers", "Browsers", given(&browsers)),
        ("clients", "AI clients", clients),
    ];
    let check = |(id, title, finding): (&str, &str, Finding)| {
        let (state, detail, remedy) = match finding {
            Finding::Ok(detail) => (CheckState::Ok, detail, None),
            Finding::Warning(detail, remedy) => (CheckState::Warning, detail, Some(remedy)),
            Finding::Failed(detail, remedy) => (CheckState::Failed, detail, Some(remedy)),
            Finding::Skipped => (CheckState::Skipped, "needs the daemon".into(), None),
        };
        Check { id: id.into(), title: title.into(), state, detail, remedy }
    };
    findings.into_iter().map(check).collect()
}

/// The findings on the daemon and on the token, and the status if both let it through.
async fn reach(data_dir: &DataDir, address: &ListenAddress) -> (Finding, Finding, Option<DaemonStatus>) {
    let client = Client::new(address.clone(), data_dir.token_file(), Interface::Cli);
    let token_file = data_dir.token_file().display().to_string();
    if let Err(error) = client.connect(LABEL).await {
        let failed = |detail| Finding::Failed(detail, error.to_string());
        let (daemon, token) = match error {
            ConnectError::NotRunning { .. } => (failed(format!("not running at {address}")), Finding::Skipped),
            ConnectError::NotSctl { .. } => (failed(format!("another program is at {address}")), Finding::Skipped),
            ConnectError::TokenRefused { .. } => {
                (Finding::Ok(format!("running at {address}")), failed(format!("{token_file} is not that daemon's")))
            }
        };
        return (daemon, token, None);
    }
    let token = Finding::Ok(format!("{token_file} is accepted"));
    let call = Call { operation: Status::SPEC.name.into(), arguments: Value::Null, client: LABEL.into() };
    match client.call(call, Arc::new(|_| ())).await.and_then(|reply| reply.output()) {
        Ok(status) => (daemon(&status, address), token, Some(status)),
        Err(error) => (Finding::Failed(error.to_string(), "restart the app, or `sctl serve`".into()), token, None),
    }
}

fn daemon(status: &DaemonStatus, address: &ListenAddress) -> Finding {
    let host = if status.app { "the app" } else { "sctl serve" };
    let detail = format!("{host} {} is running at {address}", status.daemon_version);
    if status.paused {
        Finding::Failed(
            format!("{detail}, with agents paused"),
            "resume them in the app or the extension's popup".into(),
        )
    } else if status.daemon_version != VERSION {
        Finding::Warning(format!("{detail}, but this program is {VERSION}"), format!("update both, and restart {host}"))
    } else {
        Finding::Ok(detail)
    }
}

fn keychain(status: &DaemonStatus) -> Finding {
    match (&status.key_trouble, status.key_storage) {
        (Some(trouble), _) => Finding::Failed(trouble.clone(), "unlock the keychain, or pair the browser again".into()),
        (None, Some(KeyStorage::Keychain)) => Finding::Ok("keys are in the system's keychain".into()),
        (None, Some(KeyStorage::Files) | None) => Finding::Warning(
            "there is no keychain, so keys are in owner-only files".into(),
            "nothing to do on a server; on a desktop, start a keychain such as GNOME Keyring and pair again".into(),
        ),
    }
}

fn extension(status: &DaemonStatus, data_dir: &DataDir, address: &ListenAddress) -> Finding {
    let (folder, wanted) = (data_dir.extension_dir().display().to_string(), &status.daemon_version);
    let mut online = status.browsers.iter().filter(|browser| browser.online).peekable();
    if online.peek().is_none() {
        return if sctl_browser::bundle::is_current(data_dir, address) {
            Finding::Ok(format!("version {VERSION} is ready in {folder}"))
        } else {
            let detail = format!("{folder} is missing, outdated or set up for another address");
            Finding::Warning(detail, "run `sctl browsers install`, and load or reload the extension".into())
        };
    }
    match online.find(|browser| browser.extension_version.as_ref() != Some(wanted)) {
        Some(BrowserInfo { name, extension_version, .. }) => Finding::Warning(
            format!(
                "{name} runs version {}, and the daemon {wanted}",
                extension_version.as_deref().unwrap_or("unknown")
            ),
            format!("load the extension from {folder}, which sctl keeps up to date"),
        ),
        None => Finding::Ok(format!("every online browser runs version {wanted}")),
    }
}

fn browsers(status: &DaemonStatus) -> Finding {
    let names = |online: bool| {
        let browsers = status.browsers.iter().filter(|browser| browser.online == online);
        let scriptcats = status.scriptcats.iter().filter(|cat| cat.online == online);
        let scriptcats = scriptcats.map(|cat| format!("{} (ScriptCat)", cat.name));
        browsers.map(|browser| browser.name.clone()).chain(scriptcats).collect::<Vec<_>>().join(", ")
    };
    match (names(true).as_str(), names(false).as_str()) {
        ("", "") => Finding::Failed(
            "no browser is paired".into(),
            "choose \"Pair a browser\" in the app, or run `sctl browsers install` and follow its steps".into(),
        ),
        ("", offline) if status.browsers.is_empty() => Finding::Failed(
            format!("offline: {offline}"),
            "start the browser, and check that External Access is turned on in ScriptCat".into(),
        ),
        ("", offline) => Finding::Failed(
            format!("offline: {offline}"),
            "start the browser, and check that sctl Browser is turned on in chrome://extensions".into(),
        ),
        (online, "") => Finding::Ok(format!("online: {online}")),
        (online, offline) => Finding::Ok(format!("online: {online}; offline: {offline}")),
    }
}

fn configurations(clients: &[ClientStatus]) -> Finding {
    let again = |id| format!("add it again on the app's Clients page, or run `sctl clients add {id}`");
    if let Some((client, why)) = clients.iter().find_map(|client| Some((client, client.stale.as_ref()?))) {
        return Finding::Failed(format!("the entry in {} is stale: {why}", client.name), again(&client.id));
    }
    if let Some((client, why)) = clients.iter().find_map(|client| Some((client, client.unreadable.as_ref()?))) {
        let detail = format!("the configuration of {} cannot be read", client.name);
        return Finding::Warning(detail, format!("{}: {why}", client.file.display()));
    }
    let configured: Vec<_> =
        clients.iter().filter(|client| client.configured).map(|client| client.name.as_str()).collect();
    if configured.is_empty() {
        let remedy = "add it on the app's Clients page, or see `sctl clients`";
        Finding::Warning("no AI client that sctl knows has it in its configuration".into(), remedy.into())
    } else {
        Finding::Ok(format!("configured: {}", configured.join(", ")))
    }
}
