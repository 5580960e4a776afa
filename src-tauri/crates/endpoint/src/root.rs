//! The commands that are the browser's, which no extension can pass on.

use std::time::Duration;

use futures_util::future::join_all;
use sctl_api::{Result, TabId};
use sctl_browser::{
    cdp::{Link, LinkError},
    relay::Relay,
    tabs,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::{
    Bridge,
    attach::Vetted,
    bridge::State,
    forward::is_detached,
    message::{Command, Fault, Outcome},
    sessions::Session,
    windows,
};

/// A tab that takes longer to answer is announced when it does, after the reply.
const ATTACH_WITHIN: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Version {
    /// Such as `Chrome/156.0.8078.159`.
    pub product: String,
    pub user_agent: String,
}

impl Version {
    pub const PROTOCOL: &str = "1.3";

    pub async fn of(relay: &Relay) -> Result<Self> {
        relay.chrome("lending.version", json!([])).await
    }
}

/// The parameters of all Target commands.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Params {
    target_id: Option<String>,
    session_id: Option<String>,
    browser_context_id: Option<String>,
    url: String,
    background: bool,
    new_window: bool,
    discover: Option<bool>,
    auto_attach: Option<bool>,
    flatten: bool,
}

/// A page takes browser commands too, as it does in Chrome.
pub fn is_for_browser(command: &Command, to_page: bool) -> bool {
    match command.method.split_once('.').unwrap_or_default() {
        ("Target", "setAutoAttach" | "detachFromTarget") => !to_page,
        ("Target", "getTargetInfo") => !to_page || command.read().is_ok_and(|given: Params| given.target_id.is_some()),
        ("Browser" | "Target", _) | ("Page", "setDownloadBehavior") => true,
        _ => lacking(&command.method).is_some(),
    }
}

/// The feature that a method belongs to, if an extension cannot offer that.
fn lacking(method: &str) -> Option<&'static str> {
    match method.split_once('.')? {
        ("Target", "createBrowserContext" | "disposeBrowserContext") => {
            Some("new browser contexts; work in the default one, which is the person's profile")
        }
        ("Browser", "grantPermissions" | "resetPermissions" | "setPermission") => Some("permission overrides"),
        ("Security", "setIgnoreCertificateErrors" | "setOverrideCertificateErrors") => {
            Some("ignoring certificate errors")
        }
        ("ServiceWorker", _) => Some("control of service workers"),
        ("Network", "setRequestInterception") => Some("the old request interception; use the Fetch domain"),
        _ => None,
    }
}

impl Bridge {
    /// `tab` is that of the session that the command came by. What needs no browser is answered in order.
    pub(crate) fn play_browser(&self, command: Command, tab: Option<TabId>) -> Outcome<()> {
        let state = &mut *self.lock();
        let (outbox, given) = (state.outbox.clone(), command.read::<Params>()?);
        let tab = match &given.target_id {
            Some(target) if *target == state.browser_target => None,
            Some(target) => Some(state.tab_of(target)?),
            None => tab,
        };
        match state.answer_at_once(&command, &given, tab)? {
            Step::Done(result) => outbox.reply(&command.to, Ok(result)),
            Step::After(attaching) => state.spawn(|_| async move {
                let _ = timeout(ATTACH_WITHIN, join_all(attaching)).await;
                outbox.reply(&command.to, Ok(json!({})));
            }),
            Step::Later => state
                .spawn(|bridge| async move { outbox.reply(&command.to, bridge.answer(&command, given, tab).await) }),
        }
        Ok(())
    }

    async fn answer(&self, command: &Command, given: Params, tab: Option<TabId>) -> Outcome {
        let (relay, tab) = (self.relay(), tab.ok_or_else(Fault::no_target));
        match command.method.as_str() {
            "Browser.getVersion" => {
                let Version { product, user_agent } = Version::of(&relay).await?;
                Ok(json!({
                    "protocolVersion": Version::PROTOCOL, "product": product, "revision": "",
                    "userAgent": user_agent, "jsVersion": "",
                }))
            }
            "Browser.getWindowForTarget" => windows::describe(&relay, tabs::get(&relay, tab?).await?.window_id).await,
            "Browser.getWindowBounds" => windows::bounds(&relay, command.read()?).await,
            "Browser.setWindowBounds" => windows::set_bounds(&relay, command.read()?).await,
            "Browser.cancelDownload" => self.cancel_download(command.read()?).await,
            "Target.createTarget" => self.create(given).await,
            "Target.activateTarget" => Ok(tabs::bring_to_front(&relay, tab?).await.map(|_| json!({}))?),
            "Target.closeTarget" => self.close(tab?).await.map(|()| json!({"success": true})),
            "Target.attachToTarget" => {
                let tab = given.target_id.ok_or_else(Fault::no_target).and(tab)?;
                let vetted = self.lock().hold(tab)?;
                vetted.await?;
                Ok(json!({"sessionId": self.lock().open_session(tab, command.to.session.as_deref())?}))
            }
            method => Err(Fault::unsupported(method, lacking(method).unwrap_or("this command of the whole browser"))),
        }
    }

    async fn create(&self, Params { url, background, new_window, .. }: Params) -> Outcome {
        let url = self.may_load(if url.is_empty() { "about:blank" } else { &url }).await?;
        let relay = self.relay();
        let id = match new_window {
            true => windows::open(&relay, url.as_str(), background).await?,
            false => tabs::open(&relay, url.as_str(), None, background).await?,
        };
        self.lock().own.insert(id);
        if !self.lock().tabs.contains_key(&id) {
            self.scan().await?;
        }
        let attaching = self.lock().offer(id);
        let _ = timeout(ATTACH_WITHIN, join_all(attaching)).await;
        let target = self.lock().tabs.get(&id).map(|tab| json!({"targetId": tab.info.target_id}));
        target.ok_or_else(|| {
            tabs::discard(&relay, id);
            Fault::failed("that page is out of this client's reach, so its tab was closed again")
        })
    }

    /// `chrome.tabs` would let the page ask whether to leave, which CDP does not.
    async fn close(&self, id: TabId) -> Outcome<()> {
        let target = self.lock().tabs.get_mut(&id).and_then(|tab| {
            tab.hold.as_mut()?.closing = true;
            Some(tab.info.target_id.clone())
        });
        let relay = self.relay();
        let Some(target) = target else { return Ok(tabs::close(&relay, &[id]).await?) };
        match relay.send(id, None, "Target.closeTarget", json!({"targetId": target})).await {
            Err(LinkError::Refused(reason)) if !is_detached(&reason) => Ok(tabs::close(&relay, &[id]).await?),
            _ => Ok(()),
        }
    }
}

enum Step {
    Done(Value),
    /// Done, once these tabs are attached.
    After(Vec<Vetted>),
    /// It needs the browser.
    Later,
}

impl State {
    fn answer_at_once(&mut self, command: &Command, given: &Params, tab: Option<TabId>) -> Outcome<Step> {
        let (method, via) = (command.method.as_str(), command.to.session.as_deref());
        let required = |flag: Option<bool>, name| flag.ok_or_else(|| Fault::invalid(format!("{name} is required")));
        let ids = || self.tabs.keys().copied().collect::<Vec<_>>();
        Ok(Step::Done(match method {
            "Target.setDiscoverTargets" | "Target.setAutoAttach" if via.is_some() => {
                return Err(Fault::unsupported(method, "this on a session; send it without one"));
            }
            "Target.setAutoAttach" | "Target.attachToTarget" if !given.flatten && given.auto_attach != Some(false) => {
                return Err(Fault::invalid("sctl's endpoint has flat sessions only; pass flatten: true"));
            }
            "Target.createTarget" if given.browser_context_id.is_some() => {
                return Err(Fault::unsupported(method, "tabs in another browser context"));
            }
            "Target.setDiscoverTargets" => {
                let known = ids();
                if !std::mem::replace(&mut self.discovers, required(given.discover, "discover")?) {
                    known.into_iter().for_each(|id| self.announce(id, "Target.targetCreated"));
                }
                json!({})
            }
            "Target.setAutoAttach" => {
                let known = ids();
                self.auto_attaches = required(given.auto_attach, "autoAttach")?;
                return Ok(Step::After(known.into_iter().filter_map(|id| self.offer(id)).collect()));
            }
            "Target.getTargets" => json!({"targetInfos": self.tabs.values().map(|tab| &tab.info).collect::<Vec<_>>()}),
            "Target.getTargetInfo" => match tab {
                Some(tab) => json!({"targetInfo": self.tabs.get(&tab).ok_or_else(Fault::no_target)?.info}),
                None => json!({"targetInfo": self.browser_info()}),
            },
            "Target.getBrowserContexts" => json!({"browserContextIds": []}),
            // Playwright's newCDPSession goes this way.
            "Target.attachToBrowserTarget" => {
                let session = Session::new(None, &self.browser_target, via);
                json!({"sessionId": self.add_session(session, self.browser_info())})
            }
            "Target.detachFromTarget" => {
                let is_ours = |id: &&String| self.sessions.get(*id).is_some_and(|session| !session.is_child);
                let session = given.session_id.as_ref().filter(is_ours);
                self.end_session(session.ok_or_else(|| Fault::invalid("No session with given id"))?);
                json!({})
            }
            "Browser.setDownloadBehavior" | "Page.setDownloadBehavior" => {
                self.downloads.set_behavior(command.read()?, via)?;
                json!({})
            }
            _ => return Ok(Step::Later),
        }))
    }

    fn browser_info(&self) -> Value {
        json!({
            "targetId": self.browser_target, "type": "browser", "title": "", "url": "",
            "attached": true, "canAccessOpener": false,
        })
    }
}
