//! The tabs of one browser: their queues, their attachment, and each call's deadline.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock, Weak},
    time::Duration,
};

use futures_util::future::join_all;
use parking_lot::Mutex;
use sctl_api::{
    Code, Gate, Interface, Location, Reply, Request, Result, TabId,
    ops::{
        page::{
            NavigateAction::{Goto, Reload},
            PageNavigate,
        },
        trace::PastAction,
    },
};
use sctl_browser::cdp::Link;
use tokio::time::{sleep, timeout};

use crate::{
    Secrecy, debug,
    fault::{self, Fault},
    flow,
    tab::{Tab, state::Status},
    tools,
    turn::{Progress, Turn},
};

/// How long a tab is kept rendering after a call, at least, and how often its idleness is looked at.
const REST_AFTER: Duration = Duration::from_secs(5);
/// Tests shorten it.
pub(crate) static DETACH_AFTER: LazyLock<Duration> = LazyLock::new(|| {
    let given = std::env::var("SCTL_TAB_IDLE_MS").ok().and_then(|ms| ms.parse().ok());
    Duration::from_millis(given.unwrap_or(u64::MAX).min(5 * 60_000))
});
/// How long to wait for the event that explains a failed command.
const NEWS_WITHIN: Duration = Duration::from_millis(20);
pub(crate) const WAS_SENT: &str = "; the action itself has been sent";

#[derive(Clone)]
pub struct Options {
    /// The window is sctl's own and on the screen, so the person's moving it is news.
    pub follows_window: bool,
    /// A number that has never been a ref.
    pub next_ref: Arc<dyn Fn() -> u64 + Send + Sync>,
    /// Hears that [`Engine::attached`] would answer differently.
    pub on_change: Arc<dyn Fn() + Send + Sync>,
    pub secrecy: Arc<dyn Secrecy>,
}

#[derive(Clone)]
pub struct Context {
    pub gate: Arc<dyn Gate>,
    /// Whose last snapshot a difference is taken from.
    pub viewer: String,
    pub interface: Interface,
    /// The tab is the active one of the window that last had the focus.
    pub in_front: bool,
    pub manner: flow::Manner,
}

#[derive(Debug)]
pub struct Done {
    pub reply: Reply,
    /// Of the document that the reply shows.
    pub location: Location,
    /// What was done, for the audit log. It holds no typed text.
    pub summary: Option<String>,
    pub opened: Option<TabId>,
    /// What it takes to save the action as a step of a flow.
    pub trace: Option<flow::Trace>,
    /// The action for the replay, and the page that it concerns.
    pub played: Option<(PastAction, Location)>,
}

#[derive(Debug, Clone)]
pub struct Attached {
    pub tab_id: TabId,
    pub title: String,
    pub location: Location,
}

type Tabs = Mutex<HashMap<TabId, Arc<Tab>>>;
type Queue = tokio::sync::Mutex<()>;

#[derive(Clone)]
pub struct Engine {
    link: Arc<dyn Link>,
    options: Options,
    tabs: Arc<Tabs>,
    queues: Arc<Mutex<HashMap<TabId, Weak<Queue>>>>,
    /// For tabs that the person has worked in, until when.
    private_until: Arc<Mutex<HashMap<TabId, f64>>>,
}

impl Engine {
    pub fn new(link: Arc<dyn Link>, options: Options) -> Self {
        Self { link, options, tabs: Arc::default(), queues: Arc::default(), private_until: Arc::default() }
    }

    /// Runs any page tool but `page_detach`, after the tab's earlier calls. Dropping the future stops it.
    pub async fn run(&self, tab: TabId, request: &Request, context: Context) -> Result<Done> {
        let progress = Arc::new(Mutex::new(Progress::default()));
        let work = Box::pin(self.run_in_turn(tab, request, context, &progress));
        timeout(request.timeout(), work).await.unwrap_or_else(|_| {
            if let Some(tab) = self.tabs.lock().get(&tab) {
                tab.state.lock().overdue = true;
            }
            let Progress { unmet, acted, .. } = &*progress.lock();
            let done = if *acted { WAS_SENT } else { "" };
            Err(Code::Timeout.error(format!("gave up after {} ms: {unmet}{done}", request.timeout().as_millis())))
        })
    }

    /// From memory, if the tab is attached.
    pub fn location(&self, tab: TabId) -> Option<Location> {
        self.live_tab(tab).map(|tab| tab.state.lock().page())
    }

    pub(crate) fn live_tab(&self, tab: TabId) -> Option<Arc<Tab>> {
        self.tabs.lock().get(&tab).cloned().filter(|tab| tab.is_live())
    }

    pub fn attached(&self) -> Vec<Attached> {
        let describe = |tab: &Arc<Tab>| {
            let state = tab.state.lock();
            Attached { tab_id: tab.id, title: state.title.clone(), location: state.page() }
        };
        self.live().iter().map(describe).collect()
    }

    pub(crate) fn live(&self) -> Vec<Arc<Tab>> {
        let mut tabs: Vec<_> = self.tabs.lock().values().filter(|tab| tab.is_live()).cloned().collect();
        tabs.sort_by_key(|tab| tab.id);
        tabs
    }

    /// Whether the tab was attached. Its running call ends with `DEBUGGER_DETACHED`.
    pub async fn detach(&self, tab: TabId) -> bool {
        let Some(tab) = self.tabs.lock().remove(&tab) else { return false };
        let attached = matches!(tab.state.lock().status, Status::Attaching | Status::Live);
        tab.release(fault::detached("sctl was told to let go of it")).await;
        attached
    }

    /// Lets go of a tab after its earlier calls, and never records what its console said until now.
    pub async fn leave_alone(&self, tab: TabId) {
        let queue = self.queue(tab);
        let _place = queue.lock().await;
        self.private_until.lock().insert(tab, jiff::Timestamp::now().as_microsecond() as f64 / 1000.0);
        self.detach(tab).await;
    }

    pub async fn detach_all(&self) -> Vec<TabId> {
        let mut tabs: Vec<_> = self.tabs.lock().keys().copied().collect();
        tabs.sort_unstable();
        let detached = join_all(tabs.iter().map(|tab| self.detach(*tab))).await;
        tabs.into_iter().zip(detached).filter_map(|(tab, detached)| detached.then_some(tab)).collect()
    }

    async fn run_in_turn(
        &self,
        id: TabId,
        request: &Request,
        context: Context,
        progress: &Arc<Mutex<Progress>>,
    ) -> Result<Done> {
        progress.lock().unmet = "earlier calls on this tab are still running".into();
        let queue = self.queue(id);
        let _place = queue.lock().await;
        self.options.secrecy.admit(id, request)?;

        progress.lock().unmet = "the page does not answer".into();
        if request.common.activate
            && let Err(Fault::Failed(error)) = self.link.activate(id).await.map_err(Fault::from)
        {
            return Err(error);
        }
        let mut tab = self.tab(id);
        if let Some(PageNavigate { action: action @ (Goto | Reload), .. }) = request.get()
            && tab.is_stuck().await
        {
            tab.release(fault::detached("its page did not answer")).await;
            let bare = Tab::new(id, self.link.clone(), self.options.clone());
            drop(tokio::spawn(bare.rescue(*action == Reload)).await);
            tab = self.tab(id);
        }

        let turn = Turn::begin(tab, context, request.timeout(), progress.clone());
        loop {
            match tools::run(&turn, request).await {
                Ok(done) => {
                    let played = flow::played(&turn, request, &done);
                    return Ok(Done { trace: flow::trace(&turn, request, &done), played, ..done });
                }
                Err(Fault::Failed(error)) => return Err(error),
                Err(fault) => recover(&turn.tab, fault).await,
            }
        }
    }

    pub(crate) fn queue(&self, tab: TabId) -> Arc<Queue> {
        let mut queues = self.queues.lock();
        queues.get(&tab).and_then(Weak::upgrade).unwrap_or_else(|| {
            let queue = Arc::default();
            queues.retain(|_, queue| queue.strong_count() > 0);
            queues.insert(tab, Arc::downgrade(&queue));
            queue
        })
    }

    /// The tab, which is attached or on its way there.
    pub(crate) fn tab(&self, id: TabId) -> Arc<Tab> {
        let known = self.tabs.lock().get(&id).cloned();
        if let Some(tab) = known.filter(|tab| !matches!(tab.state.lock().status, Status::Ended(_))) {
            return tab;
        }
        let tab = Tab::new(id, self.link.clone(), self.options.clone());
        tab.recorder.lock().private_until = self.private_until.lock().get(&id).copied().unwrap_or_default();
        self.tabs.lock().insert(id, tab.clone());
        tab.begin_attaching();
        tokio::spawn(keep(Arc::downgrade(&tab), Arc::downgrade(&self.tabs)));
        tab
    }
}

/// Readies a tab for another attempt, after its document or its debugger has gone.
pub(crate) async fn recover(tab: &Arc<Tab>, fault: Fault) {
    if matches!(fault, Fault::Lost) {
        let told = tab.until(|state| (!matches!(state.status, Status::Live)).then_some(()));
        drop(timeout(NEWS_WITHIN, told).await);
        tab.begin_attaching();
    } else {
        drop(timeout(NEWS_WITHIN, tab.next_event()).await);
    }
}

/// Lets an idle tab rest, then lets go of it.
async fn keep(tab: Weak<Tab>, tabs: Weak<Tabs>) {
    loop {
        sleep(REST_AFTER).await;
        let (Some(tab), Some(tabs)) = (tab.upgrade(), tabs.upgrade()) else { return };
        let recording = debug::holds(&tab);
        let (idle, ended) = {
            let state = tab.state.lock();
            (
                state.idle_since.map(|since| since.elapsed()).unwrap_or_default(),
                matches!(state.status, Status::Ended(_)),
            )
        };
        if ended || (idle >= *DETACH_AFTER && !recording) {
            if !ended {
                tab.release(fault::detached("it was idle")).await;
            }
            tabs.lock().retain(|_, other| !Arc::ptr_eq(other, &tab));
            return;
        }
        if idle >= REST_AFTER {
            tab.rest();
        }
    }
}
