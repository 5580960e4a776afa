//! The paired and managed browsers, which of them are online, and which one a call means.

use std::{collections::HashSet, sync::Arc};

use parking_lot::Mutex;
use sctl_api::{
    Code, Error, Result,
    state::{BrowserInfo, KeyStorage},
    text,
};
use sctl_store::PairedBrowser;

use crate::{hub::Changes, online::Online};

const MAX_NAME: usize = 32;

/// Of a browser's or a ScriptCat's name.
pub fn check_spelling(name: &str) -> Result<()> {
    match (1..=MAX_NAME).contains(&name.len()) && name.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-')) {
        true => Ok(()),
        false => Err(Error::invalid(format!("a name has 1 to {MAX_NAME} lower-case letters, digits and hyphens"))),
    }
}

pub struct Browsers {
    changes: Changes,
    /// In order of name.
    known: Mutex<Vec<Known>>,
    /// Those that were told to reload their extension in this run, which happens once each.
    refreshed: Mutex<HashSet<String>>,
}

struct Known {
    paired: PairedBrowser,
    online: Option<Arc<Online>>,
    /// Why its key could not be read at its last try.
    key_trouble: Option<String>,
}

impl Known {
    fn is_managed(&self) -> bool {
        self.online.as_ref().is_some_and(|online| online.managed.is_some())
    }
}

impl Browsers {
    pub fn new(paired: Vec<PairedBrowser>, changes: Changes) -> Self {
        let browsers = Self { changes, known: Mutex::default(), refreshed: Mutex::default() };
        paired.into_iter().for_each(|paired| browsers.put(paired));
        browsers
    }

    pub fn list(&self) -> Vec<(BrowserInfo, Option<Arc<Online>>)> {
        let describe = |known @ Known { paired, online, .. }: &Known| {
            let PairedBrowser { id, name, product, product_version, extension_version, .. } = paired.clone();
            let connected_at = online.as_ref().map(|online| online.connected_at.clone());
            let info = BrowserInfo {
                id,
                name,
                online: online.is_some(),
                product,
                product_version,
                extension_version,
                connected_at,
                managed: known.is_managed().then_some(true),
            };
            (info, online.clone())
        };
        self.known.lock().iter().map(describe).collect()
    }

    pub fn infos(&self) -> Vec<BrowserInfo> {
        self.list().into_iter().map(|(info, _)| info).collect()
    }

    pub fn online(&self) -> Vec<Arc<Online>> {
        self.known.lock().iter().filter_map(|known| known.online.clone()).collect()
    }

    /// By exact name or full ID. An ID wins, since a name could be spelled like one.
    pub fn named(&self, name_or_id: &str) -> Option<PairedBrowser> {
        let known = self.known.lock();
        let paired = || known.iter().map(|known| &known.paired);
        paired()
            .find(|paired| paired.id == name_or_id)
            .or_else(|| paired().find(|paired| paired.name == name_or_id))
            .cloned()
    }

    pub fn name_of(&self, id: &str) -> String {
        self.named(id).map_or_else(|| id.into(), |paired| paired.name)
    }

    pub fn key_storage(&self) -> Option<KeyStorage> {
        self.known
            .lock()
            .iter()
            .filter(|known| !known.is_managed())
            .map(|known| known.paired.key_storage)
            .max_by_key(|storage| *storage == KeyStorage::Files)
    }

    pub fn key_trouble(&self) -> Option<String> {
        self.known.lock().iter().find_map(|known| known.key_trouble.clone())
    }

    /// The browsers that a call goes to: one, unless none is named and the operation `merges`.
    pub fn select(&self, wanted: Option<&str>, merges: bool) -> Result<Vec<Arc<Online>>> {
        let known = self.known.lock();
        let Some(wanted) = wanted else {
            // A managed browser is the default only of the client that opened it.
            let known: Vec<_> = known.iter().filter(|known| !known.is_managed()).collect();
            let online: Vec<_> = known.iter().copied().filter(|known| known.online.is_some()).collect();
            return match online.len() {
                0 if known.is_empty() => Err(Code::NoBrowserConnected.error(
                    "no browser is paired. Choose “Pair a browser” in the sctl app, or run `sctl browsers install` and \
                     then `sctl connect`. For a blank browser with no sign-ins, an agent can call browser_open",
                )),
                0 => Err(Code::NoBrowserConnected.error(offline(&known))),
                2.. if !merges => Err(ambiguous("several browsers are online", &online)),
                _ => Ok(online.iter().filter_map(|known| known.online.clone()).collect()),
            };
        };
        let mut matches: Vec<_> = known.iter().filter(|known| known.paired.name == wanted).collect();
        if matches.is_empty() {
            matches = known.iter().filter(|known| known.paired.id.starts_with(wanted)).collect();
        }
        match matches[..] {
            [] => Err(Code::BrowserNotFound.error(format!(
                "no paired browser has the name or ID prefix “{}”; paired: {}",
                text::label(wanted, 64),
                names(&known.iter().collect::<Vec<_>>())
            ))),
            [one] => one
                .online
                .clone()
                .map(|online| vec![online])
                .ok_or_else(|| Code::BrowserOffline.error(offline(&matches))),
            _ => Err(ambiguous("that ID prefix fits several browsers", &matches)),
        }
    }

    /// The browser's present name, else its brand and as much of its ID as makes that unique.
    pub fn name_for(&self, id: &str, product: Option<&str>) -> String {
        if let Some(paired) = self.named(id) {
            return paired.name;
        }
        let brand = product.and_then(|product| product.split_whitespace().last()).unwrap_or_default().to_lowercase();
        let brand: String = brand.chars().filter(char::is_ascii_alphanumeric).take(12).collect();
        let brand = if brand.is_empty() { "browser" } else { &brand };
        let candidates = (4..MAX_NAME - brand.len()).map(|digits| format!("{brand}-{}", &id[..digits]));
        candidates.into_iter().find(|name| self.named(name).is_none()).unwrap_or_else(|| id.into())
    }

    pub fn check_name(&self, id: &str, name: &str) -> Result<()> {
        check_spelling(name)?;
        if self.known.lock().iter().any(|known| known.paired.id == id && known.is_managed()) {
            return Err(Error::invalid("a managed browser keeps its name"));
        }
        match self.named(name) {
            Some(other) if other.id != id => Err(Code::Conflict.error(format!("another browser is named {name}"))),
            _ => Ok(()),
        }
    }

    /// Adds a pairing, or updates it.
    pub fn put(&self, paired: PairedBrowser) {
        let mut known = self.known.lock();
        match known.iter_mut().find(|known| known.paired.id == paired.id) {
            Some(known) => known.paired = paired,
            None => known.push(Known { paired, online: None, key_trouble: None }),
        }
        known.sort_by(|a, b| a.paired.name.cmp(&b.paired.name));
        self.changes.announce();
    }

    /// Lists a managed browser until it is removed. `product` is such as `Chrome/156.0.1.2`.
    pub fn add_managed(&self, online: &Arc<Online>, product: &str) {
        let (product, version) = product.split_once('/').unwrap_or((product, ""));
        let paired = PairedBrowser {
            id: online.id.clone(),
            name: self.name_for(&online.id, Some("managed")),
            product: Some(text::label(product.trim_start_matches("Headless"), 64)),
            product_version: Some(text::label(version, 64)),
            extension_version: None,
            key_storage: KeyStorage::Files,
        };
        self.known.lock().push(Known { paired, online: Some(online.clone()), key_trouble: None });
        self.changes.announce();
    }

    pub fn remove(&self, id: &str) {
        let removed: Vec<_> = self.known.lock().extract_if(.., |known| known.paired.id == id).collect();
        removed.iter().flat_map(|known| &known.online).for_each(|online| online.hang_up.cancel());
        self.changes.announce();
    }

    /// Replaces the browser's earlier connection. False if it was forgotten meanwhile.
    pub fn connect(&self, online: &Arc<Online>) -> bool {
        self.change(&online.id, |known| {
            known.online.replace(online.clone()).iter().for_each(|old| old.hang_up.cancel())
        })
    }

    pub fn disconnect(&self, online: &Arc<Online>) {
        self.change(&online.id, |known| drop(known.online.take_if(|current| Arc::ptr_eq(current, online))));
    }

    pub fn set_key_trouble(&self, id: &str, trouble: Option<String>) {
        self.change(id, |known| known.key_trouble = trouble);
    }

    /// True the first time in a run.
    pub fn claim_refresh(&self, id: &str) -> bool {
        self.refreshed.lock().insert(id.into())
    }

    fn change(&self, id: &str, change: impl FnOnce(&mut Known)) -> bool {
        let found = self.known.lock().iter_mut().find(|known| known.paired.id == id).map(change).is_some();
        self.changes.announce();
        found
    }
}

fn names(browsers: &[&Known]) -> String {
    let names = browsers.iter().map(|Known { paired, .. }| format!("{} ({})", paired.name, paired.id));
    names.reduce(|all, name| all + ", " + &name).unwrap_or_else(|| "none".into())
}

fn ambiguous(why: &str, browsers: &[&Known]) -> Error {
    Code::BrowserAmbiguous.error(format!("{why}; name one with `browser`: {}", names(browsers)))
}

fn offline(browsers: &[&Known]) -> String {
    let remedy = browsers.iter().find_map(|known| known.key_trouble.as_deref()).unwrap_or(
        "Start the browser, and check that its sctl Browser extension is on; the extension's popup says what is wrong",
    );
    format!("paired but offline: {}. {remedy}", names(browsers))
}
