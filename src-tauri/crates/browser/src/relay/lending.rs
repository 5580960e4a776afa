//! The relay's part in the CDP endpoint, whose client needs answers and events in exactly the browser's order.

use std::{path::PathBuf, sync::Arc};

use sctl_api::{Result, TabId};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{json, value::RawValue};

use super::{MAX_UNSENT_BYTES, Part, Relay, STUCK, frames::Command};
use crate::cdp::{LinkError, Pending};

/// Called on the link's own task, before any later event is told. It is dropped if the browser goes away.
pub(super) type Then = Box<dyn FnOnce(Result<&RawValue, LinkError>) + Send>;
pub(super) type Borrower = Arc<dyn Fn(News) + Send + Sync>;

/// What the extension reports only while it is lent.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum News {
    TabChanged { tab_id: TabId, url: String, title: String },
    TabSpawned { tab_id: TabId, opener_tab_id: TabId, url: String },
    TabGone { tab_id: TabId },
    FrameLoaded { tab_id: TabId, url: String, from_history: bool },
    DownloadBegan { id: u32, url: String },
    DownloadEnded(DownloadEnd),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DownloadEnd {
    pub id: u32,
    /// Before any redirect.
    pub first_url: String,
    /// None if it failed or was cancelled.
    pub path: Option<PathBuf>,
    pub bytes: u64,
}

impl Relay {
    /// Until it is taken back, the extension leaves events whole, keeps idle tabs attached, and reports [`News`].
    pub async fn lend(&self, borrower: impl Fn(News) + Send + Sync + 'static) -> Result<()> {
        self.0.state.lock().borrower = Some(Arc::new(borrower));
        self.chrome::<IgnoredAny>("lending.set", json!([true])).await.map(drop)
    }

    pub fn take_back(&self) -> Pending {
        self.0.state.lock().borrower = None;
        self.call("lending.set", json!([false]))
    }

    pub fn send_then(
        &self,
        tab_id: TabId,
        session_id: Option<&str>,
        method: &str,
        params: &RawValue,
        then: impl FnOnce(Result<&RawValue, LinkError>) + Send + 'static,
    ) -> Result<(), LinkError> {
        self.request_then(|id| Command::RawCdp { id, tab_id, session_id, method, params }, Box::new(then))
    }

    /// For one of the extension's calls that takes no arguments.
    pub fn call_then(
        &self,
        call: &str,
        then: impl FnOnce(Result<&RawValue, LinkError>) + Send + 'static,
    ) -> Result<(), LinkError> {
        self.request_then(|id| Command::Call { id, call, args: json!([]), part: Part::default() }, Box::new(then))
    }

    fn request_then<'a>(&self, command: impl FnOnce(u64) -> Command<'a>, then: Then) -> Result<(), LinkError> {
        let mut state = self.0.state.lock();
        if state.closed {
            return Err(LinkError::Closed);
        }
        if state.unsent.len() > MAX_UNSENT_BYTES {
            return Err(LinkError::Refused(STUCK.into()));
        }
        state.last_id += 1;
        let id = state.last_id;
        state.thens.insert(id, then);
        self.queue(&mut state, &command(id));
        Ok(())
    }
}
