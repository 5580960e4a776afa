//! The guard and the audit log, as a connected script meets them.

use std::{
    collections::{BTreeSet, HashSet},
    path::{Path, PathBuf},
    sync::{Arc, Weak},
};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use sctl_api::{
    Result, TabId,
    state::{AuditRow, Rule},
    text,
};
use sctl_endpoint::{FileUse, Warden};
use sctl_guard::{Asker, Guard, Level, Place, Topic, Verdict, Want};

use super::Endpoint;
use crate::{
    hub::{Hub, event_row},
    online::Online,
    pipeline::{ask_where, never},
};

/// Stands for a script whose URL the person took from the app, in grants, rules and the audit log.
const PERSONS_SCRIPT: &str = "cdp-script";

pub struct Keeper {
    pub hub: Arc<Hub>,
    pub browser: Arc<Online>,
    this: Weak<Self>,
    asker: Asker,
    /// The files that the person has let it open once. That lasts while it is connected.
    passes: Mutex<Vec<Topic>>,
    /// All that have held the URLs, which `cdp_close` forgets a moment before the script has gone.
    bound_by: Mutex<BTreeSet<String>>,
    sites: Mutex<HashSet<String>>,
}

impl Keeper {
    pub fn new(hub: Arc<Hub>, browser: Arc<Online>, endpoint: &Endpoint) -> Arc<Self> {
        let asker = Asker {
            client: endpoint.opened_by.as_ref().map_or(PERSONS_SCRIPT, |(client, _)| client).into(),
            browser: browser.id.clone(),
            ..Asker::default()
        };
        let (passes, sites, bound_by) = (Mutex::default(), Mutex::default(), Mutex::new([asker.client.clone()].into()));
        Arc::new_cyclic(|this| Self { hub, browser, this: this.clone(), asker, passes, bound_by, sites })
    }

    pub fn row(&self, operation: &str, summary: String) -> AuditRow {
        let browser = Some(self.hub.browsers.name_of(&self.browser.id));
        AuditRow { browser, ..event_row(&self.asker.client, operation, text::label(&summary, 200)) }
    }

    pub fn record(&self, row: AuditRow) {
        let store = self.hub.store.clone();
        tokio::spawn(async move { store.record(row).await });
    }

    fn to_open(&self, file: PathBuf) -> Result<Want> {
        Ok(Want::Page(never::open(&self.hub.data_dir, None, Place::File(file))?, Level::Read))
    }

    fn want(&self, purpose: FileUse) -> Result<Want> {
        let data_dir = &self.hub.data_dir;
        Ok(match purpose {
            FileUse::Open(file) => self.to_open(file)?,
            FileUse::Upload(files, place) => {
                Want::Files(files.iter().map(|file| never::upload(data_dir, file)).collect::<Result<_>>()?, place)
            }
            FileUse::Save { path, named } => match never::outside(data_dir, &path)? {
                // Where Playwright keeps downloads. Nothing runs a file of a random name from there.
                path if !named && path.starts_with(never::outside(data_dir, &std::env::temp_dir())?) => Want::Free,
                path => Want::Destructive {
                    action: "put downloaded files in any folder",
                    confirmed: true,
                    lines: vec![path.display().to_string()],
                },
            },
        })
    }

    async fn obtain(&self, want: Want) -> Result<()> {
        let mut passes = self.passes.lock().clone();
        loop {
            match self.hub.trust.judge(&self.asker, std::slice::from_ref(&want), &passes) {
                Verdict::Run(_) => return Ok(()),
                Verdict::Refuse(error) => return Err(error),
                Verdict::Ask(question) => {
                    ask_where(&self.hub, Some(&*self.browser), &question)?;
                    let pass = self.hub.trust.ask(*question, || {}).await?;
                    self.passes.lock().extend(pass.clone().filter(|_| matches!(want, Want::Page(..))));
                    passes.extend(pass);
                }
            }
        }
    }
}

impl Warden for Keeper {
    fn rules(&self) -> Guard {
        let holders = self.hub.endpoints.get(&self.browser.id).map(|endpoint| endpoint.holders).unwrap_or_default();
        let mut clients = self.bound_by.lock();
        clients.extend(holders);
        let mut rules = Vec::new();
        for rule in clients.iter().flat_map(|client| self.hub.trust.rules_of(client).rules) {
            let rule = Rule { client: None, ..rule };
            rules.extend((!rules.contains(&rule)).then_some(rule));
        }
        Guard { rules, ..Guard::default() }
    }

    fn shows(&self, file: &Path) -> bool {
        let judge = |want| self.hub.trust.judge(&self.asker, &[want], &self.passes.lock());
        matches!(self.to_open(file.into()).map(judge), Ok(Verdict::Run(_)))
    }

    fn allow(&self, purpose: FileUse) -> BoxFuture<'static, Result<()>> {
        let this = self.this.clone();
        Box::pin(async move {
            let this = this.upgrade().ok_or_else(|| sctl_api::Error::internal("the script has left"))?;
            let (summary, site) = match &purpose {
                FileUse::Open(_) => ("Open a local file", None),
                FileUse::Upload(_, place) => ("Upload files", site_of(place)),
                FileUse::Save { .. } => ("Take a copy of a download", None),
            };
            let allowed = async { this.obtain(this.want(purpose)?).await }.await;
            let outcome = allowed.as_ref().map_or_else(|error| error.code.to_string(), |()| "ok".into());
            this.record(AuditRow { site, outcome, ..this.row("cdp_file", summary.into()) });
            allowed
        })
    }

    fn visited(&self, tab: TabId, place: &Place) {
        if let Some(site) = site_of(place).filter(|site| self.sites.lock().insert(site.clone())) {
            let row = self.row("cdp_visit", "A script sent commands to this site".into());
            self.record(AuditRow { tab_id: Some(tab), site: Some(site), ..row });
        }
    }

    fn changed(&self) {
        self.hub.changes.announce();
    }
}

fn site_of(place: &Place) -> Option<String> {
    (!place.is_siteless()).then(|| text::label(place.site(), 253))
}
