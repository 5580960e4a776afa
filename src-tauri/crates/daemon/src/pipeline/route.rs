//! Which browsers a call goes to, and what stops or ends it on all of them.

use std::sync::Arc;

use futures_util::future::join_all;
use sctl_api::{Need, Reply, Request, Result, Scope};
use serde_json::json;

use super::{CallGate, Origin, Record, guarded::veiled, merge::merge};
use crate::{
    desk::{self, Chosen},
    hub::Hub,
    online::Online,
};

pub async fn route(
    hub: &Arc<Hub>,
    origin: &Origin<'_>,
    client: &str,
    request: &Request,
    record: &Record<'_>,
) -> Result<Reply> {
    let on = |browser: Option<Arc<Online>>| {
        let gate = CallGate::new(hub.clone(), browser, client, request);
        async move { veiled(origin, request, record, Arc::new(gate)).await }
    };
    if request.needs() == [Need::Local] {
        return on(None).await;
    }
    let _working = hub.presence.work();
    hub.lifecycle.admit()?;
    hub.vault.check_gate()?;
    hub.store.check_audit().await?;
    let work = async {
        if matches!(request.spec.scope, Scope::Daemon | Scope::ScriptCat) {
            return on(None).await;
        }
        if request.common.browser.is_none()
            && let Some(Chosen { online, relaunched }) = hub.desk.default_of(hub, origin).await?
        {
            record.note(|row| row.browser = Some(hub.browsers.name_of(&online.id)));
            let result = on(Some(online)).await;
            return if relaunched { desk::tell_of_relaunch(result) } else { result };
        }
        let browsers = hub.browsers.select(request.common.browser.as_deref(), request.merges())?;
        if let [browser] = &browsers[..] {
            record.note(|row| row.browser = Some(hub.browsers.name_of(&browser.id)));
            return tokio::select! {
                biased;
                taken = hub.endpoints.until_taken(&browser.id), if matches!(request.spec.scope, Scope::Tab { .. }) => Err(taken),
                result = on(Some(browser.clone())) => result,
            };
        }
        let results = join_all(browsers.iter().map(|browser| on(Some(browser.clone())))).await;
        let tags = browsers.iter().map(|browser| json!({"id": browser.id, "name": hub.browsers.name_of(&browser.id)}));
        merge(tags.zip(results))
    };
    tokio::select! {
        biased;
        () = hub.trust.until_paused() => Err(sctl_guard::paused()),
        result = work => result,
    }
}
