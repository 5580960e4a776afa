//! Tabs that an agent has handed to the person. No call reaches one, and the debugger is off it, until they are done.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use sctl_api::{Code, Result, TabId};
use sctl_browser::tabs;
use sctl_guard::{Place, Question, Topic, Want};
use sctl_wire::control::FromDaemon;
use tokio::sync::{mpsc, watch};

use crate::{
    online::Online,
    pipeline::{self, Job, Origin},
    vault,
};

type Outcome = watch::Receiver<Option<Result<()>>>;

#[derive(Default)]
pub struct Handoffs(Mutex<HashMap<(String, TabId), Handoff>>);

/// It stays after its end until a call has heard how it went, or the agent has moved on in the tab.
struct Handoff {
    message: String,
    outcome: Outcome,
    /// Chrome counts tabs up, so one above this was opened meanwhile, as a sign-in's popup is.
    newest_tab: TabId,
}

impl Handoff {
    fn is_under_way(&self) -> bool {
        self.outcome.borrow().is_none() && self.outcome.has_changed().is_ok()
    }
}

impl Handoffs {
    pub fn any_under_way(&self) -> bool {
        self.0.lock().values().any(Handoff::is_under_way)
    }

    /// Refuses a tab that the person is working in.
    pub fn check(&self, browser: &Online, tab: TabId) -> Result<()> {
        self.refuse(&browser.id, |handed, handoff| {
            handed == tab || (tab > handoff.newest_tab && !browser.tabs.lock().opened_by.contains_key(&tab))
        })
    }

    /// Refuses a browser that has such a tab.
    pub fn check_browser(&self, browser: &str) -> Result<()> {
        self.refuse(browser, |_, _| true)
    }

    fn refuse(&self, browser: &str, covers: impl Fn(TabId, &Handoff) -> bool) -> Result<()> {
        let known = self.0.lock();
        let mut under_way = known.iter().filter(|((id, _), handoff)| id == browser && handoff.is_under_way());
        match under_way.find(|((_, handed), handoff)| covers(*handed, handoff)) {
            Some(((_, handed), _)) => Err(Code::Blocked.error(format!(
                "tab {handed} has been handed to the person, and so have the tabs that they open meanwhile. Call \
                 page_handoff on it to wait until they are done"
            ))),
            None => Ok(()),
        }
    }

    /// After this, a new `page_handoff` is no retry of an earlier one.
    pub fn move_on(&self, browser: &str, tab: TabId) {
        self.0
            .lock()
            .retain(|(id, handed), handoff| handoff.is_under_way() || (id.as_str(), *handed) != (browser, tab));
    }
}

/// Starts a hand-over, or joins the one of this tab, and waits for its end.
pub async fn wait(job: &Job<'_>, tab: TabId, message: &str) -> Result<()> {
    let (browser, handoffs) = (job.browser()?, &job.hub().handoffs);
    if browser.managed.as_ref().map_or(browser.headless, |managed| !managed.headed) {
        return Err(
            Code::Blocked.error("this browser is headless, so the person cannot see the tab; use one with a window")
        );
    }
    let all = tabs::list(&browser.relay, None).await?;
    let url = all.iter().find(|info| info.tab_id == tab).map(|info| info.url.as_str()).unwrap_or_default();
    let newest_tab = all.iter().map(|info| info.tab_id).max().unwrap_or(tab);
    let (document, origin) = (browser.engine.document(tab), vault::origin_of(url).unwrap_or_default());
    let scripted = job.hub().vault.is_scripted((&browser.id, tab), document.as_deref(), &origin).await?;
    let key = (browser.id.clone(), tab);
    let mut outcome = {
        let mut known = handoffs.0.lock();
        match known.get(&key).filter(|handoff| handoff.is_under_way() || handoff.message == message) {
            Some(handoff) => handoff.outcome.clone(),
            None => {
                let topic =
                    Topic::Handoff { tab, site: Place::of_url(url).site().into(), message: message.into(), scripted };
                let outcome = begin(job, tab, topic)?;
                known.insert(key, Handoff { message: message.into(), outcome: outcome.clone(), newest_tab });
                outcome
            }
        }
    };
    let message = format!("Waiting for the person to finish in tab {tab}");
    let _ = job.origin.outbox.send(FromDaemon::Waiting { id: job.origin.id, message });
    let ended = async { outcome.wait_for(Option::is_some).await.ok().and_then(|outcome| outcome.clone()) };
    let ended = tokio::time::timeout(job.request.timeout(), ended)
        .await
        .map_err(|_| Code::Timeout.error("the person is still at it. Call page_handoff again to go on waiting"))?;
    handoffs.move_on(&browser.id, tab);
    ended.unwrap_or_else(|| Err(interrupted()))
}

/// In a task of its own, because it outlives the call.
fn begin(job: &Job<'_>, tab: TabId, topic: Topic) -> Result<Outcome> {
    let (gate, visitor, hold) = (Arc::clone(job.gate), job.origin.visitor.clone(), job.hold(tab)?);
    let (report, outcome) = watch::channel(None);
    let work = async move {
        let (_hold, browser) = (hold, gate.online()?);
        let question = Question { asker: gate.asker.clone(), want: Want::Person(topic.clone().into()), topic };
        let (outbox, _unheard) = mpsc::unbounded_channel();
        let origin = Origin { visitor: &visitor, current: Vec::new(), id: 0, outbox: &outbox };
        pipeline::ask_where(&gate.hub, Some(browser), &question)?;
        let closed = browser.relay.until_closed(tab);
        browser.engine.leave_alone(tab).await;
        tabs::bring_to_front(&browser.relay, tab).await?;
        let answer = tokio::select! {
            answer = pipeline::ask(&gate, &origin, question) => answer,
            _ = closed => return Err(Code::OperationExpired.error("the tab was closed before the person was done")),
        };
        browser.engine.leave_alone(tab).await;
        answer?.map(drop).ok_or_else(interrupted)
    };
    tokio::spawn(async move { report.send_replace(Some(work.await)) });
    Ok(outcome)
}

fn interrupted() -> sctl_api::Error {
    Code::OperationExpired.error("the hand-over ended before the person was done. Ask them what they want")
}
