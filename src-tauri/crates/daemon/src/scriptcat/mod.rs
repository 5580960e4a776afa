//! The paired ScriptCats, and which of them a call means.

mod arrival;
mod keys;
mod waiting;

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use jiff::Timestamp;
use parking_lot::Mutex;
use sctl_api::{
    Code, Error, Millis, Result,
    state::{AuditRow, ScriptCatInfo, ScriptCatView},
    text,
};
use sctl_scriptcat::{Event, Peer};
use sctl_store::{LEGACY_SCRIPTCAT, PairedScriptCat};

pub use self::{
    arrival::{Arrival, authenticate, serve},
    waiting::Waiting,
};
use crate::{
    clock,
    hub::{Hub, event_row},
    security::Incident,
};

/// An incognito window runs a second copy of an older ScriptCat, with the same key. If each pushed the other out, both
/// would dial for ever.
const LEGACY_SOCKETS: usize = 4;

#[derive(Default)]
pub struct ScriptCats {
    /// In order of name.
    known: Mutex<Vec<ScriptCat>>,
    /// Held while a pairing or its key changes.
    changing: Arc<tokio::sync::Mutex<()>>,
    waiting: waiting::List,
    /// Why the key of an ID could not be read at its last try.
    key_trouble: Mutex<HashMap<String, String>>,
    /// When a ScriptCat was last reported for dialling with a key that is not known.
    stranger_reported: Mutex<Option<Millis>>,
}

#[derive(Clone)]
pub struct ScriptCat {
    pub paired: PairedScriptCat,
    pub peer: Arc<Peer>,
}

impl ScriptCat {
    pub fn info(&self) -> ScriptCatInfo {
        let PairedScriptCat { id, name, product, product_version, extension_version, .. } = self.paired.clone();
        let since = self.peer.online_since().and_then(|since| Timestamp::try_from(since).ok());
        ScriptCatInfo {
            id: Some(id).filter(|id| id != LEGACY_SCRIPTCAT),
            online: since.is_some(),
            connected_at: since.map(|since| format!("{since:.3}")),
            name,
            product,
            product_version,
            extension_version,
        }
    }

    fn is_online(&self) -> bool {
        self.peer.online_since().is_some()
    }
}

impl ScriptCats {
    pub fn infos(&self) -> Vec<ScriptCatInfo> {
        self.known.lock().iter().map(ScriptCat::info).collect()
    }

    pub fn views(&self) -> Vec<ScriptCatView> {
        let view = |cat: &ScriptCat| ScriptCatView {
            info: cat.info(),
            paired_at: cat.paired.paired_at,
            waiting: self.waiting.at(&cat.paired.id),
        };
        self.known.lock().iter().map(view).collect()
    }

    pub fn key_trouble(&self) -> Option<String> {
        self.key_trouble.lock().values().next().cloned()
    }

    /// Those that a call goes to: one, unless none is named and the operation `merges`.
    pub fn select(&self, wanted: Option<&str>, merges: bool) -> Result<Vec<ScriptCat>> {
        let known = self.known.lock().clone();
        let those = |is_one: &dyn Fn(&ScriptCat) -> bool| known.iter().filter(|cat| is_one(cat)).cloned().collect();
        let found: Vec<_> = match wanted {
            None => those(&ScriptCat::is_online),
            Some(name) if known.iter().any(|cat| cat.paired.name == name) => those(&|cat| cat.paired.name == name),
            Some(prefix) => those(&|cat| cat.info().id.is_some_and(|id| id.starts_with(prefix))),
        };
        match (wanted, &found[..]) {
            (None, []) => Err(self.offline(&known)),
            (Some(wanted), []) => Err(Code::ScriptcatNotFound.error(format!(
                "no paired ScriptCat has the name or ID prefix “{}”; paired: {}",
                text::label(wanted, 64),
                names(&known)
            ))),
            (_, [one]) if !one.is_online() => Err(self.offline(&found)),
            (_, [_]) => Ok(found),
            (None, _) if merges => Ok(found),
            _ => Err(Code::ScriptcatAmbiguous
                .error(format!("several ScriptCats fit; name one with `scriptcat`: {}", names(&found)))),
        }
    }

    fn offline(&self, cats: &[ScriptCat]) -> Error {
        let remedy = self.key_trouble().unwrap_or_else(|| {
            "Start its browser, and check that External Access is on, under Tools in ScriptCat's options".into()
        });
        Code::ScriptcatOffline.error(match cats {
            [] => {
                "no ScriptCat is paired. The person pairs it with the code from “Pair a browser” in the sctl app, or \
                   from `sctl connect`"
                    .into()
            }
            cats => format!("paired but offline: {}. {remedy}", names(cats)),
        })
    }

    fn find(&self, is_it: impl Fn(&PairedScriptCat) -> bool) -> Option<ScriptCat> {
        self.known.lock().iter().find(|cat| is_it(&cat.paired)).cloned()
    }

    fn with_id(&self, id: &str) -> Option<ScriptCat> {
        self.find(|paired| paired.id == id)
    }

    /// Sets or removes the pairing of an ID. Its sockets end, unless the peer stays.
    fn set(&self, id: &str, cat: Option<ScriptCat>) {
        let peer = cat.as_ref().map(|cat| Arc::as_ptr(&cat.peer));
        let mut known = self.known.lock();
        let before = known.extract_if(.., |known| known.paired.id == id).next();
        known.extend(cat);
        known.sort_by(|a, b| a.paired.name.cmp(&b.paired.name));
        drop(known);
        self.key_trouble.lock().remove(id);
        before.filter(|before| Some(Arc::as_ptr(&before.peer)) != peer).inspect(|before| before.peer.close());
    }
}

impl Hub {
    /// A `pairing.key` is a pairing by itself, as the original sctl kept no other record.
    pub async fn load_scriptcats(self: &Arc<Self>) -> Result<(), sctl_store::StoreError> {
        let mut stored = self.store.scriptcats().await?;
        if keys::is_in_file(self, LEGACY_SCRIPTCAT) && !stored.iter().any(|paired| paired.id == LEGACY_SCRIPTCAT) {
            let (id, name) = (LEGACY_SCRIPTCAT.into(), LEGACY_SCRIPTCAT.into());
            stored.push(PairedScriptCat { id, name, paired_at: clock::now(), ..PairedScriptCat::default() });
        }
        for paired in stored {
            self.scriptcats.set(&paired.id.clone(), Some(self.new_scriptcat(paired)));
        }
        Ok(())
    }

    /// Deletes a pairing by exact name or full ID, and gives the name.
    pub async fn forget_scriptcat(&self, name_or_id: &str) -> Result<String> {
        let cats = &self.scriptcats;
        let _changing = cats.changing.lock().await;
        let cat = cats.with_id(name_or_id).or_else(|| cats.find(|paired| paired.name == name_or_id));
        let unknown = "no paired ScriptCat has exactly that name or ID; `sctl scriptcats` lists them";
        let PairedScriptCat { id, name, .. } = cat.ok_or_else(|| Code::ScriptcatNotFound.error(unknown))?.paired;
        self.remove_scriptcat(&id).await?;
        Ok(name)
    }

    async fn remove_scriptcat(&self, id: &str) -> Result<()> {
        self.store.delete_scriptcat(id.into()).await?;
        self.scriptcats.set(id, None);
        self.changes.announce();
        keys::delete(self, id).await;
        Ok(())
    }

    fn new_scriptcat(self: &Arc<Self>, paired: PairedScriptCat) -> ScriptCat {
        let (hub, id) = (Arc::downgrade(self), paired.id.clone());
        let room = if id == LEGACY_SCRIPTCAT { LEGACY_SOCKETS } else { 1 };
        let peer = Peer::new(room, move |event| drop(tokio::spawn(on_event(hub.clone(), id.clone(), event))));
        ScriptCat { paired, peer }
    }
}

async fn on_event(hub: Weak<Hub>, id: String, event: Event) {
    let Some(hub) = hub.upgrade() else { return };
    hub.changes.announce();
    let name = hub.scriptcats.with_id(&id).map_or(id, |cat| cat.paired.name);
    match event {
        Event::CameOnline => hub.report(Incident::HandshakeOk, Some(&name), &format!("{name} is online")).await,
        Event::WentOffline => tracing::info!("{name} is offline"),
        Event::LateChange(change) => {
            let row = event_row("sctl", "scripts_late_change", format!("Done after its call had ended: {change}"));
            hub.store.record(AuditRow { browser: Some(name), ..row }).await;
        }
    }
}

fn names(cats: &[ScriptCat]) -> String {
    let name = |ScriptCatInfo { id, name, .. }| id.map_or(name.clone(), |id| format!("{name} ({id})"));
    let names: Vec<_> = cats.iter().map(ScriptCat::info).map(name).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
