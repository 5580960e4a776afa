//! One client's hold on one browser.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::{Arc, Weak},
    time::Duration,
};

use futures_util::future::join_all;
use parking_lot::{Mutex, MutexGuard};
use sctl_api::{
    Result, TabId,
    state::{EndpointActivity, EndpointTab},
    text,
};
use sctl_browser::{cdp::Link, relay::Relay};
use sctl_guard::{Guard, Place, RawCdp};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::{Tally, Warden, activity::Activity, downloads::Downloads, outbox::Outbox, sessions::Session, targets::Tab};

/// A browser that takes longer lets go by itself once it loses the daemon, or its tabs sit idle.
const RELEASE_WITHIN: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Bridge(Arc<Mutex<State>>);

/// The browser's messages are handled under its lock as they arrive, which is what keeps them in order.
pub(crate) struct State {
    this: Weak<Mutex<State>>,
    pub relay: Relay,
    pub warden: Arc<dyn Warden>,
    pub outbox: Arc<Outbox>,
    pub ended: CancellationToken,
    pub rules: Guard,
    /// The tabs that the client can see.
    pub tabs: BTreeMap<TabId, Tab>,
    /// Tabs that were taken from the client, until they leave this URL.
    pub shunned: HashMap<TabId, String>,
    /// Tabs that the client opened, and those that they opened.
    pub own: HashSet<TabId>,
    pub sessions: HashMap<String, Session>,
    pub discovers: bool,
    pub auto_attaches: bool,
    /// Tabs that the person or the client took the debugger off. They are not attached again unasked.
    pub declined: HashSet<TabId>,
    pub browser_target: String,
    pub unanswered: usize,
    pub downloads: Downloads,
    pub activity: Activity,
}

/// For what the relay keeps, which must not keep the bridge.
#[derive(Clone)]
pub(crate) struct Handle(Weak<Mutex<State>>);

impl Handle {
    pub fn with(&self, work: impl FnOnce(&mut State)) {
        if let Some(state) = self.0.upgrade() {
            let mut state = state.lock();
            if !state.ended.is_cancelled() {
                work(&mut state);
            }
        }
    }
}

impl Bridge {
    pub fn new(relay: Relay, warden: Arc<dyn Warden>) -> Self {
        Self(Arc::new_cyclic(|this| {
            Mutex::new(State {
                this: this.clone(),
                rules: warden.rules(),
                relay,
                warden,
                outbox: Arc::default(),
                ended: CancellationToken::new(),
                tabs: BTreeMap::new(),
                shunned: HashMap::new(),
                own: HashSet::new(),
                sessions: HashMap::new(),
                discovers: false,
                auto_attaches: false,
                declined: HashSet::new(),
                browser_target: sctl_wire::random_hex::<16>(),
                unanswered: 0,
                downloads: Downloads::default(),
                activity: Activity::default(),
            })
        }))
    }

    /// Has the extension report its tabs and leave events whole. No other debugger of ours may be on a tab.
    pub async fn begin(&self) -> Result<()> {
        let (relay, handle) = (self.relay(), self.lock().handle());
        relay.lend(move |news| handle.with(|state| state.on_news(news))).await?;
        self.scan().await
    }

    /// Lets go of every tab, and closes none.
    pub fn end(&self) -> impl Future<Output = ()> + use<> {
        let released = {
            let state = &mut *self.lock();
            state.ended.cancel();
            let held = std::mem::take(&mut state.tabs).into_iter().filter(|(_, tab)| tab.hold.is_some());
            join_all(held.map(|(id, _)| state.relay.detach(id)).chain([state.relay.take_back()]))
        };
        async { drop(tokio::time::timeout(RELEASE_WITHIN, released).await) }
    }

    /// Applies the rules anew, if they have changed.
    pub fn reconsider(&self) {
        let state = &mut *self.lock();
        let rules = state.warden.rules();
        if rules.rules != state.rules.rules {
            state.rules = rules;
            state.shunned.clear();
            state.vet_all();
            state.spawn(|bridge| async move { drop(bridge.scan().await) });
        }
    }

    pub fn view(&self) -> EndpointActivity {
        let state = self.lock();
        let describe = |(id, tab): (&TabId, &Tab)| EndpointTab {
            tab_id: *id,
            title: text::label(&tab.info.title, 200),
            site: (!tab.place.is_siteless()).then(|| tab.place.site().into()),
        };
        EndpointActivity {
            tabs: state.tabs.iter().filter(|(_, tab)| tab.info.attached).map(describe).collect(),
            commands_per_second: state.activity.per_second,
            latest_methods: state.activity.latest.iter().cloned().collect(),
        }
    }

    pub fn tally(&self) -> Tally {
        self.lock().activity.tally()
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock()
    }

    pub(crate) fn relay(&self) -> Relay {
        self.lock().relay.clone()
    }
}

impl State {
    pub fn handle(&self) -> Handle {
        Handle(self.this.clone())
    }

    /// Runs until the client leaves, at most.
    pub fn spawn<F: Future<Output = ()> + Send + 'static>(&self, work: impl FnOnce(Bridge) -> F) {
        if let Some(bridge) = self.this.upgrade().map(Bridge) {
            tokio::spawn(self.ended.clone().run_until_cancelled_owned(work(bridge)));
        }
    }

    /// Sends a command of our own, whose answer does not matter.
    pub fn post(&self, tab: TabId, child: Option<&str>, method: &str, params: Value) {
        drop(self.relay.send(tab, child, method, params));
    }

    pub fn has_rules(&self) -> bool {
        !self.rules.rules.is_empty()
    }

    pub fn filter(&self) -> RawCdp<'_> {
        RawCdp { rules: &self.rules, client: "" }
    }

    pub fn is_ruled(&self, place: &Place) -> bool {
        self.rules.rule("", place).is_some()
    }

    /// Whether the client may be in a document of this place.
    pub fn reaches(&self, place: &Place) -> bool {
        match place {
            Place::Site(_) => !self.is_ruled(place),
            Place::File(path) => self.warden.shows(path),
            Place::Internal(_) => false,
            Place::Blank | Place::Unowned => true,
        }
    }

    /// Whether the client must be kept from this URL by us. Chrome itself keeps it from its own and extensions' pages.
    pub fn forbids(&self, url: &str) -> bool {
        let place = Place::of_url(url);
        !matches!(place, Place::Internal(_)) && !self.reaches(&place)
    }
}
