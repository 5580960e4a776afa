//! The pairing window: one code, for two minutes, for one extension.

use std::sync::Arc;

use parking_lot::Mutex;
use sctl_api::{
    Code, Error, Millis, Result,
    state::{Offer, Pairing},
};
use sctl_browser::bundle;
use sctl_store::DataDir;
use sctl_wire::{ListenAddress, PairingCode};
use tokio::sync::oneshot;

use crate::{clock, hub::Changes};

const WINDOW_TIME: Millis = 120_000;
const WRONG_CODES_A_MINUTE: usize = 5;

/// Tells one window from the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Serial(u64);

#[derive(Debug, PartialEq)]
pub enum Attempt<P> {
    Right(Serial, P),
    Wrong,
    NoWindow,
    TooMany,
}

#[derive(Clone)]
pub struct PairingDesk {
    data_dir: DataDir,
    address: ListenAddress,
    changes: Changes,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    opened: u64,
    window: Option<Window>,
    wrong_codes: Vec<Millis>,
}

struct Window {
    serial: Serial,
    code: PairingCode,
    expires_at: Millis,
    /// Browsers that wait for a click.
    offers: Vec<(Offer, oneshot::Sender<()>)>,
    /// Takes the first browser without a click, and hears its ID.
    taker: Option<oneshot::Sender<String>>,
}

impl PairingDesk {
    pub fn new(data_dir: DataDir, address: ListenAddress, changes: Changes) -> Self {
        Self { data_dir, address, changes, state: Arc::default() }
    }

    /// Opens a window with a new code, in place of any other.
    pub fn open(&self) -> Result<Pairing> {
        self.open_for(None).map(|(_, view)| view)
    }

    /// Opens a window that takes the first browser with no click, and gives that browser's ID.
    pub async fn accept_first(&self) -> Result<String> {
        let (taker, taken) = oneshot::channel();
        let (serial, _) = self.open_for(Some(taker))?;
        let _close = CloseOnDrop(self, serial);
        taken.await.map_err(|_| {
            Code::OperationExpired.error(format!(
                "the pairing window ended, and no browser came. Load {} as an unpacked extension, check that its \
                 popup shows the address {}, and run this again",
                self.data_dir.extension_dir().display(),
                self.address.local()
            ))
        })
    }

    pub fn close(&self) {
        self.take(|_| true);
    }

    pub fn view(&self) -> Option<Pairing> {
        self.state.lock().window.as_ref().map(Window::view)
    }

    /// Tries an extension's proof against the code.
    pub fn attempt<P>(&self, now: Millis, check: impl FnOnce(&PairingCode) -> Option<P>) -> Attempt<P> {
        let State { window, wrong_codes, .. } = &mut *self.state.lock();
        wrong_codes.retain(|at| now - at < 60_000);
        match window.as_ref().filter(|window| window.expires_at > now) {
            None => Attempt::NoWindow,
            Some(_) if wrong_codes.len() >= WRONG_CODES_A_MINUTE => Attempt::TooMany,
            Some(window) => match check(&window.code) {
                Some(proof) => Attempt::Right(window.serial, proof),
                None => {
                    wrong_codes.push(now);
                    Attempt::Wrong
                }
            },
        }
    }

    /// Spends the code on this browser. One that read it from the folder, and so `needs_click`, waits for the person.
    pub async fn use_up(&self, serial: Serial, offer: Offer, needs_click: bool) -> bool {
        if let Some(window) = self.take(|window| window.serial == serial && (!needs_click || window.taker.is_some())) {
            window.taker.map(|taker| taker.send(offer.id));
            return true;
        }
        let (accept, accepted) = oneshot::channel();
        if let Some(window) = self.state.lock().window.as_mut().filter(|window| window.serial == serial) {
            window.offers.retain(|(known, accept)| known.id != offer.id && !accept.is_closed());
            window.offers.push((offer, accept));
        } else {
            return false;
        }
        self.changes.announce();
        let _announce = AnnounceOnDrop(&self.changes);
        accepted.await.is_ok()
    }

    /// Spends the code on a ScriptCat. False if the window has ended.
    pub fn spend(&self, serial: Serial) -> bool {
        self.take(|window| window.serial == serial).is_some()
    }

    /// The person clicked Pair.
    pub fn accept(&self, id: &str) -> Result<()> {
        let is_it = |(offer, accept): &(Offer, oneshot::Sender<()>)| offer.id == id && !accept.is_closed();
        let window = self.take(|window| window.offers.iter().any(is_it));
        let accepted = window.and_then(|window| window.offers.into_iter().find(is_it)?.1.send(()).ok());
        accepted.ok_or_else(|| Code::NotFound.error("that browser is no longer waiting to be paired"))
    }

    fn open_for(&self, taker: Option<oneshot::Sender<String>>) -> Result<(Serial, Pairing)> {
        let mut state = self.state.lock();
        let code = PairingCode::generate();
        bundle::install(&self.data_dir, &self.address)
            .and_then(|_| bundle::offer_code(&self.data_dir, &code))
            .map_err(|cause| Error::internal(format!("the extension's folder cannot be written: {cause}")))?;
        state.opened += 1;
        let (serial, expires_at) = (Serial(state.opened), clock::now() + WINDOW_TIME);
        let view = state.window.insert(Window { serial, code, expires_at, offers: Vec::new(), taker }).view();
        self.changes.announce();
        let desk = self.clone();
        tokio::spawn(async move {
            clock::sleep_until(expires_at).await;
            desk.take(|window| window.serial == serial);
        });
        Ok((serial, view))
    }

    fn take(&self, wanted: impl FnOnce(&mut Window) -> bool) -> Option<Window> {
        let mut state = self.state.lock();
        let window = state.window.take_if(wanted)?;
        bundle::withdraw_code(&self.data_dir);
        self.changes.announce();
        Some(window)
    }
}

impl Window {
    fn view(&self) -> Pairing {
        let offers = self.offers.iter().filter(|(_, accept)| !accept.is_closed());
        let offers = offers.map(|(offer, _)| offer.clone()).collect();
        Pairing { code: self.code.reveal(), expires_at: self.expires_at, offers }
    }
}

struct CloseOnDrop<'a>(&'a PairingDesk, Serial);

impl Drop for CloseOnDrop<'_> {
    fn drop(&mut self) {
        self.0.take(|window| window.serial == self.1);
    }
}

struct AnnounceOnDrop<'a>(&'a Changes);

impl Drop for AnnounceOnDrop<'_> {
    fn drop(&mut self) {
        self.0.announce();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn desk() -> (tempfile::TempDir, PairingDesk) {
        let folder = tempfile::tempdir().unwrap();
        let data_dir = DataDir::resolve(Some(folder.path().into())).unwrap();
        (folder, PairingDesk::new(data_dir, ListenAddress::default(), Changes::default()))
    }

    fn offer(id: &str) -> Offer {
        Offer { id: id.into(), name: id.into(), product: None, product_version: None }
    }

    #[tokio::test]
    async fn a_code_allows_five_wrong_tries_a_minute_and_lasts_two() {
        let (_folder, desk) = desk();
        let start = desk.open().unwrap().expires_at - WINDOW_TIME;
        (0..5).for_each(|_| assert_eq!(desk.attempt(start, |_| None::<()>), Attempt::Wrong));
        assert_eq!(desk.attempt(start + 59_999, |_| Some(())), Attempt::TooMany);
        assert_eq!(desk.attempt(start + 60_000, |_| Some(())), Attempt::Right(Serial(1), ()));
        assert_eq!(desk.attempt(start + WINDOW_TIME, |_| Some(())), Attempt::NoWindow);
    }

    #[tokio::test]
    async fn a_click_pairs_one_browser_and_uses_the_code_up() {
        let (folder, desk) = desk();
        desk.open().unwrap();
        let code_file = folder.path().join("browser-extension/pairing.json");
        assert!(code_file.exists());
        let click = async { desk.accept("b").unwrap() };
        let (a, b) = (desk.use_up(Serial(1), offer("a"), true), desk.use_up(Serial(1), offer("b"), true));
        assert_eq!(tokio::join!(biased; a, b, click), (false, true, ()));
        assert!(!desk.use_up(Serial(1), offer("c"), false).await && !code_file.exists());
    }
}
