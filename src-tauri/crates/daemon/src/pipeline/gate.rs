//! One call's way to the guard: before it runs, and for each document that the page engine meets.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use parking_lot::Mutex;
use sctl_api::{Code, DataKind, Error, FrameUse, Gate, Location, Need, Request, Result};
use sctl_browser::tabs;
use sctl_guard::{Asker, ClosingTab, Level, Place, Question, Topic, Verdict, Want};

use super::{never, target::Target};
use crate::{hub::Hub, online::Online};

pub struct CallGate {
    pub hub: Arc<Hub>,
    pub browser: Option<Arc<Online>>,
    pub asker: Asker,
    pub needs: Vec<Need>,
    on_own_tab: AtomicBool,
    passes: Mutex<Vec<Topic>>,
    /// What the engine ran into.
    question: Mutex<Option<Question>>,
}

impl CallGate {
    pub fn new(hub: Arc<Hub>, browser: Option<Arc<Online>>, client: &str, request: &Request) -> Self {
        let asker = Asker {
            client: client.into(),
            browser: browser.as_ref().map(|browser| browser.id.clone()).unwrap_or_default(),
            operation: request.spec.name,
            intent: request.intent(),
            ..Asker::default()
        };
        Self {
            hub,
            browser,
            asker,
            needs: request.needs(),
            on_own_tab: false.into(),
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

    /// What can be known before the debugger touches the tab.
    pub async fn first_wants(&self, tab: Option<&Target>) -> Result<Vec<Want>> {
        let mut wants = Vec::new();
        for need in &self.needs {
            wants.push(match need {
                Need::Local => Want::Local,
                Need::Free | Need::Leave | Need::Read | Need::Act | Need::Files(_) => Want::Free,
                Need::Open(url) => Want::Page(self.destination(url).await?, Level::Read),
                Need::Close(ids) => Want::Close(self.closing(ids).await?),
                Need::Personal(kind) => Want::Personal(*kind),
                Need::Credentials(url) => Want::Credentials(url.as_deref().map(Place::of_url)),
                Need::Destructive { confirmed } => Want::Destructive { confirmed: *confirmed },
                Need::Always(lines) => Want::Always(lines.clone()),
            });
        }
        if let Some(tab) = tab.and_then(Target::id) {
            let browser = self.online()?;
            browser.check_not_stopped(tab)?;
            self.on_own_tab.store(browser.is_opened_by(tab, &self.asker.client), Ordering::Relaxed);
            let place = match browser.engine.location(tab) {
                Some(location) => Some(self.place(&location)?),
                None => match self.place(&Location::at(tabs::get(&browser.relay, tab).await?.url))? {
                    // Only the debugger can tell who made a blank page, and Chrome refuses its own pages by itself.
                    Place::Blank | Place::Unowned | Place::Internal(_) => None,
                    place @ Place::File(_) => tabs::require_file_access(&browser.relay).await.map(|()| Some(place))?,
                    place @ Place::Site(_) => Some(place),
                },
            };
            // The page comes first: whoever may not use a site is not asked about pasting there.
            wants.splice(..0, place.map(|place| self.page_wants(&place)).transpose()?.unwrap_or_default());
        }
        Ok(wants)
    }

    /// What this call needs of a tab that shows `place`.
    fn page_wants(&self, place: &Place) -> Result<Vec<Want>> {
        let mut wants = Vec::new();
        for need in &self.needs {
            wants.push(match need {
                // A client is not trapped on a blocked site that its tab was sent to.
                Need::Leave if self.on_own_tab.load(Ordering::Relaxed) => Want::Free,
                Need::Leave => Want::Page(place.clone(), Level::Leave),
                Need::Read => Want::Page(place.clone(), Level::Read),
                Need::Act => Want::Page(place.clone(), Level::Act),
                Need::Open(_) if !self.needs.contains(&Need::Leave) => Want::Page(place.clone(), Level::Read),
                Need::Files(paths) => {
                    let paths = paths.iter().map(|path| never::upload(&self.hub.data_dir, path));
                    Want::Files(paths.collect::<Result<_>>()?, place.clone())
                }
                _ => continue,
            });
        }
        Ok(wants)
    }

    async fn destination(&self, url: &str) -> Result<Place> {
        let browser = self.online()?;
        let place = Place::of_url(sctl_guard::url_to_open(url)?.as_str());
        let place = never::open(&self.hub.data_dir, browser.origin.as_deref(), place)?;
        if matches!(place, Place::File(_)) {
            tabs::require_file_access(&browser.relay).await?;
        }
        Ok(place)
    }

    async fn closing(&self, ids: &[sctl_api::TabId]) -> Result<Vec<ClosingTab>> {
        let browser = self.online()?;
        let tabs = tabs::get_all(&browser.relay, ids).await?;
        let own = |tab| browser.is_opened_by(tab, &self.asker.client);
        Ok(tabs
            .into_iter()
            .map(|tab| ClosingTab { place: Place::of_url(&tab.url), own: own(tab.tab_id), title: tab.title })
            .collect())
    }

    fn place(&self, location: &Location) -> Result<Place> {
        never::work_on(&self.hub.data_dir, Place::of(location))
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
        self.require(&self.page_wants(&self.place(page)?)?, true)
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
            FrameUse::See | FrameUse::Act if vouched || frame.is_siteless() => Want::Frame(frame, level),
            FrameUse::See | FrameUse::Act | FrameUse::Script => Want::Page(frame, level),
        };
        self.require(&[want], purpose != FrameUse::See)
    }

    fn personal(&self, kind: DataKind) -> Result<()> {
        self.require(&[Want::Personal(kind)], true)
    }
}
