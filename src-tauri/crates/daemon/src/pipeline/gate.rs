//! One call's way to the guard: before it runs, and for each document that the page engine meets.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicBool, Ordering},
};

use parking_lot::Mutex;
use sctl_api::{Code, DataKind, Error, FrameUse, Gate, Location, Need, Request, Result, ops::page::Aim};
use sctl_browser::data::{Data, removal::Removal};
use sctl_guard::{Asker, Level, Place, Preview, Question, Topic, Verdict, Want};

use super::{never, wants};
use crate::{hub::Hub, online::Online, screen::RuleScreen};

pub struct CallGate {
    pub hub: Arc<Hub>,
    pub browser: Option<Arc<Online>>,
    pub asker: Asker,
    pub needs: Vec<Need>,
    /// The bookmarks of the latest preview, which are the ones that the person has approved when the call runs.
    pub removal: Mutex<Option<Removal>>,
    request: Request,
    on_own_tab: AtomicBool,
    closing_urls: Mutex<Vec<String>>,
    screen: OnceLock<RuleScreen>,
    passes: Mutex<Vec<Topic>>,
    /// What the engine ran into.
    question: Mutex<Option<Question>>,
}

impl CallGate {
    pub fn new(hub: Arc<Hub>, browser: Option<Arc<Online>>, client: &str, request: &Request) -> Self {
        let managed = browser.as_ref().and_then(|browser| browser.managed.as_ref());
        let asker = Asker {
            client: client.into(),
            browser: browser.as_ref().map(|browser| browser.id.clone()).unwrap_or_default(),
            managed: managed.is_some(),
            free_folder: managed.and_then(|managed| managed.free_folder.clone()),
            intent: request.aimed_intent(),
            ..Asker::default()
        };
        Self {
            hub,
            browser,
            asker,
            needs: request.needs(),
            removal: Mutex::default(),
            request: request.clone(),
            on_own_tab: false.into(),
            closing_urls: Mutex::default(),
            screen: OnceLock::new(),
            passes: Mutex::default(),
            question: Mutex::default(),
        }
    }

    pub fn online(&self) -> Result<&Arc<Online>> {
        self.browser.as_ref().ok_or_else(|| Error::internal("the operation is not declared as needing a browser"))
    }

    pub fn judge(&self, wants: &[Want]) -> Verdict {
        self.hub.trust.judge(&self.asker, wants, &self.passes.lock())
    }

    pub fn add_pass(&self, pass: Option<Topic>) {
        self.passes.lock().extend(pass);
    }

    pub fn take_question(&self) -> Option<Question> {
        self.question.lock().take()
    }

    /// What the person allowed of a call that always asks.
    pub fn approved_preview(&self) -> Option<Preview> {
        self.passes.lock().iter().find_map(|pass| match pass {
            Topic::Always { preview, .. } => Some(preview.clone()),
            _ => None,
        })
    }

    /// The rules as they stand when this is first called.
    pub fn screen(&self) -> &RuleScreen {
        self.screen.get_or_init(|| RuleScreen {
            client: self.asker.client.clone(),
            rules: self.hub.trust.rules_of(&self.asker.client),
            sealed: self.hub.vault.sealed(&self.asker.browser),
            names_its_site: self.needs.iter().any(|need| matches!(need, Need::Credentials(Some(_)))),
        })
    }

    /// The browser's data, as this client may see it.
    pub fn data(&self) -> Result<Data<'_>> {
        Ok(Data { relay: &self.online()?.relay, screen: self.screen() })
    }

    /// A ref means nothing to the person, so this says what a snapshot showed there.
    pub(super) fn seen_as(&self) -> Vec<String> {
        let describe = |reference| {
            let seen = self.browser.as_ref()?.engine.seen_as(reference)?;
            Some(format!("In the latest snapshot, {reference} was: {seen}"))
        };
        self.request.aims().into_iter().filter_map(Aim::reference).filter_map(describe).collect()
    }

    pub(super) fn is_on_own_tab(&self) -> bool {
        self.on_own_tab.load(Ordering::Relaxed)
    }

    pub(super) fn set_on_own_tab(&self, own: bool) {
        self.on_own_tab.store(own, Ordering::Relaxed);
    }

    pub(super) fn set_closing_urls(&self, urls: Vec<String>) {
        *self.closing_urls.lock() = urls;
    }

    pub(super) fn take_closing_urls(&self) -> Vec<String> {
        std::mem::take(&mut self.closing_urls.lock())
    }

    /// Where a URL that the client wants loaded leads.
    pub(super) fn destination(&self, url: &str) -> Result<Place> {
        let place = Place::of_url(sctl_guard::url_to_open(url)?.as_str());
        never::open(&self.hub.data_dir, self.online()?.origin.as_deref(), never::internal(self.asker.managed, place)?)
    }

    pub(super) fn place(&self, location: &Location) -> Result<Place> {
        never::work_on(&self.hub.data_dir, never::internal(self.asker.managed, Place::of(location))?)
    }

    /// A question becomes a refusal, which the pipeline turns back into the question.
    fn require(&self, wants: &[Want], may_ask: bool) -> Result<()> {
        match self.judge(wants) {
            Verdict::Run(_) => Ok(()),
            Verdict::Refuse(error) => Err(error),
            Verdict::Ask(question) => {
                let error = Code::Blocked.error(format!("this client may not yet {}", question.topic.request()));
                if may_ask {
                    *self.question.lock() = Some(*question);
                }
                Err(error)
            }
        }
    }
}

impl Gate for CallGate {
    fn page(&self, page: &Location) -> Result<()> {
        self.require(&wants::on_page(self, &self.place(page)?)?, true)
    }

    fn shows(&self, page: &Location) -> bool {
        self.place(page).and_then(|place| self.require(&[Want::Page(place, Level::Read)], false)).is_ok()
    }

    fn frame(&self, page: &Location, frame: &Location, purpose: FrameUse) -> Result<()> {
        let (page, frame) = (Place::of(page), self.place(frame)?);
        let level = if purpose == FrameUse::See { Level::Read } else { Level::Act };
        // An agent can write a page with no site, or a file, itself. So those vouch for no frame, and no page does
        // for a file.
        let vouched = matches!(page, Place::Site(_)) && !matches!(frame, Place::File(_));
        let want = match purpose {
            FrameUse::See | FrameUse::Act if vouched || frame.is_siteless() => Want::Ruled(frame, level),
            FrameUse::See | FrameUse::Act | FrameUse::Script => Want::Page(frame, level),
        };
        self.require(&[want], purpose != FrameUse::See)
    }

    fn has_rule(&self, location: &Location) -> bool {
        self.screen().rules.rule(&self.asker.client, &Place::of(location)).is_some()
    }

    fn url(&self, url: &str) -> Result<()> {
        self.require(&[Want::Page(self.destination(url)?, Level::Read)], true)
    }

    fn personal(&self, kind: DataKind) -> Result<()> {
        self.require(&[Want::Personal(kind)], true)
    }
}
