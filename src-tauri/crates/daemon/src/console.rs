//! The person's own controls. Only the process that hosts the daemon has them: no socket leads here.

use std::{path::PathBuf, sync::Arc};

use sctl_api::{
    Code, Error, Millis, Result, TabId,
    state::{
        AuditFacets, AuditQuery, AuditRow, BrowserView, ExportFormat, Overview, Policy, Privilege, Rule, WorkedTab,
    },
    text,
};
use sctl_guard::Place;
use sctl_store::PairedBrowser;
use tokio::sync::watch;

use crate::{hub::Hub, online::Online, settings::RETENTION_DAYS};

const MAX_RETENTION_DAYS: u32 = 3650;

#[derive(Clone)]
pub struct Console(pub(crate) Arc<Hub>);

impl Console {
    pub(crate) fn new(hub: Arc<Hub>) -> Self {
        Self(hub)
    }

    pub(crate) fn hub(&self) -> &Arc<Hub> {
        &self.0
    }

    pub fn overview(&self) -> Overview {
        let hub = &self.0;
        let (rules, grants) = hub.trust.permissions();
        let browsers = hub.browsers.list().into_iter().map(|(info, online)| BrowserView {
            policy: hub.trust.policy_of(&info.id),
            tabs: online.as_deref().map(worked_tabs).unwrap_or_default(),
            held: online.iter().flat_map(|online| hub.claims.held(&online.id)).collect(),
            endpoint: hub.endpoints.view(&info.id),
            info,
        });
        Overview {
            version: sctl_api::VERSION.into(),
            listen_address: hub.address.to_string(),
            data_dir: hub.data_dir.path().into(),
            extension_dir: hub.data_dir.extension_dir(),
            key_storage: hub.key_storage(),
            policy: hub.trust.policy(),
            paused: hub.trust.is_paused(),
            working: hub.presence.is_working(),
            retention_days: hub.retention_days(),
            watch_mode: hub.settings.is_on(crate::settings::WATCH_MODE),
            browsers: browsers.collect(),
            scriptcats: hub.scriptcats.views(),
            clients: hub.presence.clients(),
            prompts: hub.prompts(None),
            pairing: hub.pairing.view(),
            marked_tabs: hub.marked_tabs(),
            rules,
            grants,
        }
    }

    /// Changes whenever the overview may have.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.0.changes.subscribe()
    }

    /// Changes whenever the audit log has.
    pub fn activity(&self) -> watch::Receiver<()> {
        self.0.store.audit_changes()
    }

    /// Opens a pairing window with a new code.
    pub async fn open_pairing(&self) -> Result<()> {
        self.0.pairing.open().map(drop)
    }

    pub async fn close_pairing(&self) -> Result<()> {
        self.0.pairing.close();
        Ok(())
    }

    pub async fn accept_offer(&self, id: &str) -> Result<()> {
        self.0.pairing.accept(id)
    }

    pub async fn rename_browser(&self, id: &str, name: &str) -> Result<()> {
        let hub = &self.0;
        let before = hub.browsers.named(id).ok_or_else(|| Code::BrowserNotFound.error("that browser is not paired"))?;
        hub.browsers.check_name(id, name)?;
        let renamed = PairedBrowser { name: name.into(), ..before.clone() };
        hub.store.save_browser(renamed.clone()).await?;
        hub.browsers.put(renamed);
        self.note("browsers_rename", format!("Renamed {} to {name}", before.name)).await
    }

    pub async fn forget_browser(&self, id: &str) -> Result<()> {
        let name = self.0.forget(id).await?;
        self.note("browsers_forget", format!("Forgot {name}")).await
    }

    pub async fn forget_scriptcat(&self, name: &str) -> Result<()> {
        let name = self.0.forget_scriptcat(name).await?;
        self.note("scriptcats_forget", format!("Forgot the ScriptCat named {name}")).await
    }

    /// Ends the calls on a tab, and keeps agents off it for a minute.
    pub async fn stop_tab(&self, browser_id: &str, tab: TabId) -> Result<()> {
        for browser in self.0.browsers.online().iter().filter(|browser| browser.id == browser_id) {
            browser.stop(tab).await;
            self.0.claims.forget(browser_id, |held| held == tab);
        }
        self.note("page_detach", format!("Stopped the work on tab {tab}")).await
    }

    /// Ends a claim, whoever holds it.
    pub async fn release_tab(&self, browser_id: &str, tab: TabId) -> Result<()> {
        self.0.claims.forget(browser_id, |held| held == tab);
        self.note("tabs_release", format!("Released tab {tab}")).await
    }

    pub async fn set_paused(&self, paused: bool) -> Result<()> {
        self.0.switch_pause(paused).await
    }

    pub async fn set_policy(&self, policy: Policy) -> Result<()> {
        self.0.trust.set_policy(policy).await?;
        self.note("policy", format!("Chose the {policy} policy")).await
    }

    pub async fn add_rule(&self, rule: Rule) -> Result<()> {
        let rule = self.0.trust.add_rule(rule).await?;
        self.note("rules_add", format!("Added the rule “{rule}”")).await
    }

    pub async fn remove_rule(&self, rule: Rule) -> Result<()> {
        self.0.trust.remove_rule(&rule).await?;
        self.note("rules_remove", format!("Removed the rule “{rule}”")).await
    }

    pub async fn revoke(&self, client: &str, privilege: Privilege) -> Result<()> {
        self.0.trust.revoke(client, &privilege).await?;
        self.note("revoke", format!("No longer let “{client}” {privilege}")).await
    }

    /// Older rows are deleted at once.
    pub async fn set_retention(&self, days: u32) -> Result<()> {
        if !(1..=MAX_RETENTION_DAYS).contains(&days) {
            return Err(Error::invalid(format!("the log is kept for 1 to {MAX_RETENTION_DAYS} days")));
        }
        self.0.settings.set(RETENTION_DAYS, days).await?;
        self.0.changes.announce();
        self.0.prune_audit().await?;
        self.note("retention", format!("Chose to keep the log for {days} days")).await
    }

    pub async fn audit(&self, query: AuditQuery) -> Result<Vec<AuditRow>> {
        let mut rows = self.0.store.audit(query).await?;
        self.0.mark_undoable(&mut rows).await?;
        Ok(rows)
    }

    /// Brings back the tabs or bookmarks of the audit row with this `undo`.
    pub async fn undo(&self, id: i64) -> Result<()> {
        let done = self.0.undo(id).await?;
        self.note("undo", done.into()).await
    }

    pub async fn audit_facets(&self) -> Result<AuditFacets> {
        Ok(self.0.store.audit_facets().await?)
    }

    pub async fn audit_chart(&self, from: Millis, step: Millis, buckets: u32) -> Result<Vec<u32>> {
        Ok(self.0.store.audit_chart(from, step, buckets).await?)
    }

    pub async fn export_audit(&self, query: AuditQuery, format: ExportFormat, path: PathBuf) -> Result<u64> {
        Ok(self.0.store.export_audit(query, format, path).await?)
    }

    pub async fn clear_audit(&self) -> Result<()> {
        self.0.store.clear_audit().await?;
        self.0.journal.clear();
        self.note("audit_clear", "Cleared the log".into()).await
    }

    /// One of the host's own settings.
    pub async fn setting(&self, key: &str) -> Result<Option<String>> {
        Ok(self.0.settings.get(&format!("app.{key}")))
    }

    pub async fn set_setting(&self, key: &str, value: &str) -> Result<()> {
        Ok(self.0.settings.set(&format!("app.{key}"), value).await?)
    }

    async fn note(&self, operation: &str, summary: String) -> Result<()> {
        self.0.note(operation, text::printable(&summary)).await;
        Ok(())
    }
}

fn worked_tabs(browser: &Online) -> Vec<WorkedTab> {
    let attached = browser.engine.attached();
    let notes = browser.tabs.lock();
    let describe = |tab: sctl_page::Attached| WorkedTab {
        tab_id: tab.tab_id,
        client: notes.last_used_by.get(&tab.tab_id).cloned().unwrap_or_default(),
        title: text::label(&tab.title, 200),
        site: Some(Place::of(&tab.location)).filter(|place| !place.is_siteless()).map(|place| place.site().into()),
    };
    attached.into_iter().map(describe).collect()
}
