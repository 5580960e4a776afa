//! The `chrome.debugger`, `chrome.tabs` and `chrome.windows` functions that CDP has a way to do.

use std::sync::Arc;

use futures_util::future::{join_all, try_join_all};
use sctl_api::{TabId, WindowId};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    DETACHED, Direct, Outcome, UNSUPPORTED,
    targets::{Hold, Tab, TargetInfo},
};
use crate::cdp::{LinkError, Pending};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Described {
    target_info: TargetInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Placed {
    window_id: WindowId,
}

impl Direct {
    pub(super) fn call(self: &Arc<Self>, function: &str, arguments: Value) -> Pending {
        let (this, function) = (self.clone(), function.to_owned());
        let debuggee = arguments[0]["tabId"].as_u64().and_then(|tab| tab.try_into().ok()).unwrap_or_default();
        // These two take effect before the next command does. All run on tasks, since nobody may await them.
        let task = match function.as_str() {
            "debugger.attach" => tokio::spawn(self.attach(debuggee)),
            "debugger.detach" => tokio::spawn(self.detach(debuggee)),
            _ => tokio::spawn(async move { this.run_call(&function, &arguments[0], &arguments[1]).await }),
        };
        Box::pin(async {
            let result = task.await.map_err(|_| LinkError::Closed)??;
            serde_json::value::to_raw_value(&result).map_err(|cause| LinkError::Refused(cause.to_string()))
        })
    }

    async fn run_call(&self, function: &str, first: &Value, second: &Value) -> Outcome<Value> {
        match function {
            "extension.isAllowedFileSchemeAccess" => Ok(true.into()),
            "frames.evict" => Ok(0.into()),
            "debugger.getTargets" => {
                let describe = |tab: &Tab| json!({"id": tab.target, "type": "page", "tabId": tab.id});
                Ok(self.state.lock().targets.tabs.iter().map(describe).collect())
            }
            "tabs.get" => self.describe(read(first)?).await,
            "tabs.query" => {
                let fits =
                    |tab: &Value| ["windowId", "active"].iter().all(|k| first[k].is_null() || first[k] == tab[k]);
                Ok(self.describe_all().await?.into_iter().filter(fits).collect())
            }
            "tabs.create" => {
                if let Some(window) = read(&first["windowId"])? {
                    // A new tab goes to the window that is in front.
                    self.activate(self.front_of(window).await?).await?;
                }
                let tab = self.open(json!({"url": first["url"], "background": first["active"] == false})).await?;
                self.describe(tab).await
            }
            "tabs.duplicate" => {
                let url = self.describe(read(first)?).await?["url"].take();
                self.describe(self.open(json!({"url": url})).await?).await
            }
            "tabs.update" if second["active"] == true => {
                self.activate(read(first)?).await?;
                self.describe(read(first)?).await
            }
            "tabs.reload" => {
                self.aside(read(first)?, "Page.reload", json!({"ignoreCache": second["bypassCache"]})).await
            }
            "tabs.remove" => self.close(&read::<Vec<TabId>>(first)?).await,
            "windows.get" => self.window(read(first)?).await,
            "windows.getAll" => {
                let mut ids: Vec<_> =
                    self.describe_all().await?.iter().filter_map(|t| read(&t["windowId"]).ok()).collect();
                ids.sort_unstable();
                ids.dedup();
                Ok(try_join_all(ids.into_iter().map(|id| self.window(id))).await?.into())
            }
            "windows.getLastFocused" => {
                let front = self.state.lock().targets.front(None).map(|tab| tab.id).unwrap_or_default();
                self.window(self.window_of(front).await?).await
            }
            "windows.create" => self.open_window(first).await,
            "windows.update" => self.update_window(read(first)?, second).await,
            "windows.remove" => self.close(&self.tabs_of(read(first)?).await?).await,
            _ => Err(LinkError::Refused(UNSUPPORTED.into())),
        }
    }

    fn attach(self: &Arc<Self>, tab: TabId) -> impl Future<Output = Outcome<Value>> + use<> {
        let attempt = {
            let targets = &mut self.state.lock().targets;
            let attempt = targets.tick();
            targets.get(tab).and_then(|known| match known.hold {
                Hold::None => {
                    known.hold = Hold::Attaching(attempt);
                    Ok(attempt)
                }
                _ => {
                    Err(LinkError::Refused(format!("Another debugger is already attached to the tab with id: {tab}.")))
                }
            })
        };
        let this = self.clone();
        async move {
            let attempt = attempt?;
            let session = this.open_session(tab).await.inspect_err(|_| drop(this.state.lock().targets.release(tab)))?;
            if !this.state.lock().targets.hold(tab, attempt, &session) {
                this.browser::<Value>("Target.detachFromTarget", json!({"sessionId": session})).await?;
            }
            Ok(Value::Null)
        }
    }

    fn detach(&self, tab: TabId) -> impl Future<Output = Outcome<Value>> + use<> {
        let sessions = self.state.lock().targets.release(tab);
        self.abandon(&sessions, DETACHED);
        let detached = sessions.first().map(|own| self.browser("Target.detachFromTarget", json!({"sessionId": own})));
        async move {
            match detached {
                Some(detached) => detached.await,
                None => Ok(Value::Null),
            }
        }
    }

    /// Takes the parameters of `Target.createTarget`.
    pub async fn open(&self, params: Value) -> Outcome<TabId> {
        let in_front = params["background"] != true;
        // The tab is not the doing of any input.
        self.state.lock().targets.last_input = None;
        let created: TargetInfo = self.browser("Target.createTarget", params).await?;
        let tab = self.until(|targets| targets.of_target(&created.target_id).map(|tab| tab.id)).await?;
        if in_front {
            self.state.lock().targets.show(tab)?;
        }
        Ok(tab)
    }

    /// A browser ends with its last tab, so that one stays.
    pub async fn close(&self, tabs: &[TabId]) -> Outcome<Value> {
        let targets = tabs.iter().map(|tab| self.target(*tab)).collect::<Outcome<Vec<_>>>()?;
        if self.tabs().iter().all(|(tab, _)| tabs.contains(tab)) {
            return Err(LinkError::Refused(
                "a managed browser keeps its last tab; to quit it, use browser_close".into(),
            ));
        }
        let closing = targets.iter().map(|id| self.browser::<Value>("Target.closeTarget", json!({"targetId": id})));
        try_join_all(closing).await?;
        self.until(|known| targets.iter().all(|id| known.of_target(id).is_none()).then_some(Value::Null)).await
    }

    pub async fn window_of(&self, tab: TabId) -> Outcome<WindowId> {
        let placed: Placed = self.browser("Browser.getWindowForTarget", json!({"targetId": self.target(tab)?})).await?;
        self.state.lock().targets.get(tab)?.window = Some(placed.window_id);
        Ok(placed.window_id)
    }

    async fn activate(&self, tab: TabId) -> Outcome<()> {
        self.browser::<Value>("Target.activateTarget", json!({"targetId": self.target(tab)?})).await?;
        self.state.lock().targets.show(tab)
    }

    async fn describe(&self, tab: TabId) -> Outcome<Value> {
        let described = self.browser("Target.getTargetInfo", json!({"targetId": self.target(tab)?}));
        let found = tokio::try_join!(described, self.window_of(tab));
        // It may have closed meanwhile, and that has words of its own.
        self.target(tab)?;
        let (Described { target_info: TargetInfo { title, url, .. } }, window) = found?;
        let active = self.state.lock().targets.front(Some(window)).is_some_and(|front| front.id == tab);
        Ok(json!({"id": tab, "windowId": window, "active": active, "pinned": false, "title": title, "url": url}))
    }

    async fn describe_all(&self) -> Outcome<Vec<Value>> {
        // Which tab is active depends on where all of them are.
        join_all(self.tabs().into_iter().map(|(tab, _)| self.window_of(tab))).await;
        let described = join_all(self.tabs().into_iter().map(|(tab, _)| self.describe(tab))).await;
        described.into_iter().filter(|tab| !matches!(tab, Err(LinkError::Refused(_)))).collect()
    }

    /// At least one.
    async fn tabs_of(&self, window: WindowId) -> Outcome<Vec<TabId>> {
        let tabs = self.describe_all().await?.into_iter().filter(|tab| tab["windowId"] == window);
        let tabs = tabs.map(|tab| read(&tab["id"])).collect::<Outcome<Vec<_>>>()?;
        if tabs.is_empty() { Err(LinkError::Refused(format!("No window with id: {window}."))) } else { Ok(tabs) }
    }

    async fn front_of(&self, window: WindowId) -> Outcome<TabId> {
        let first = self.tabs_of(window).await?[0];
        Ok(self.state.lock().targets.front(Some(window)).map_or(first, |tab| tab.id))
    }

    async fn window(&self, id: WindowId) -> Outcome<Value> {
        let tabs: Vec<_> = self.tabs_of(id).await?.into_iter().map(|tab| json!({"id": tab})).collect();
        let placed: Value = self.browser("Browser.getWindowBounds", json!({"windowId": id})).await?;
        let focused = self.state.lock().targets.front(None).is_some_and(|tab| tab.window == Some(id));
        Ok(json!({"id": id, "focused": focused, "state": placed["bounds"]["windowState"], "tabs": tabs}))
    }

    async fn open_window(&self, properties: &Value) -> Outcome<Value> {
        let urls: Vec<String> = read::<Option<_>>(&properties["url"])?.unwrap_or_else(|| vec!["about:blank".into()]);
        let window = self.window_of(self.open(json!({"url": urls.first(), "newWindow": true})).await?).await?;
        for url in urls.iter().skip(1) {
            self.open(json!({"url": url, "background": true})).await?;
        }
        self.update_window(window, properties).await
    }

    async fn update_window(&self, id: WindowId, changes: &Value) -> Outcome<Value> {
        let front = self.front_of(id).await?;
        if changes["focused"] == true {
            self.activate(front).await?;
        }
        // CDP goes from one state to another only by way of the normal one.
        for state in changes["state"].as_str().into_iter().flat_map(|state| ["normal", state]) {
            let params = json!({"windowId": id, "bounds": {"windowState": state}});
            self.browser::<Value>("Browser.setWindowBounds", params).await?;
        }
        self.window(id).await
    }
}

fn read<T: DeserializeOwned>(argument: &Value) -> Outcome<T> {
    T::deserialize(argument).map_err(|cause| LinkError::Refused(cause.to_string()))
}
