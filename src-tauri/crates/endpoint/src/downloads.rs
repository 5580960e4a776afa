//! Downloads. The browser saves each one as it always does, and the client gets a copy where it asked for one.
//!
//! The page says that a download began, and `chrome.downloads` says where it ended up. All they share is the URL.

use std::{
    collections::VecDeque,
    io,
    path::{Path, PathBuf},
};

use sctl_api::TabId;
use sctl_browser::relay::DownloadEnd;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::{Value, json};
use tokio::fs;

use crate::{
    Bridge, FileUse,
    bridge::State,
    message::{Fault, Outcome, raw},
};

const REMEMBERED: usize = 256;

#[derive(Default)]
pub struct Downloads {
    behavior: Behavior,
    /// The session that set the behavior.
    via: Option<String>,
    running: VecDeque<Download>,
    /// The URLs that new tabs were opened for, and their openers. Such a tab may close before it can be attached.
    popups: VecDeque<(String, TabId)>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Behavior {
    behavior: Mode,
    download_path: Option<PathBuf>,
    #[serde(default)]
    events_enabled: bool,
}

#[derive(Default, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Mode {
    #[default]
    Default,
    Deny,
    Allow,
    AllowAndName,
}

struct Download {
    url: String,
    id: Option<u32>,
    begun: Option<(TabId, Begun)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Begun {
    frame_id: String,
    guid: String,
    url: String,
    suggested_filename: String,
}

#[derive(Deserialize)]
pub struct Named {
    guid: String,
}

impl Downloads {
    pub fn set_behavior(&mut self, behavior: Behavior, via: Option<&str>) -> Outcome<()> {
        let saves = matches!(behavior.behavior, Mode::Allow | Mode::AllowAndName);
        if saves && !behavior.download_path.as_deref().is_some_and(Path::is_absolute) {
            return Err(Fault::invalid("downloadPath must be an absolute path"));
        }
        (self.behavior, self.via) = (behavior, via.map(Into::into));
        Ok(())
    }

    pub fn expect_from_popup(&mut self, opener: TabId, url: String) {
        remember(&mut self.popups, (url, opener));
    }

    pub fn note_id(&mut self, id: u32, url: String) {
        self.pair(url, |download| download.id.is_none()).id = Some(id);
    }

    /// The oldest download of this URL that `lacks` its other half, or else a new one.
    fn pair(&mut self, url: String, lacks: impl Fn(&Download) -> bool) -> &mut Download {
        let at = self.running.iter().position(|download| download.url == url && lacks(download)).unwrap_or_else(|| {
            remember(&mut self.running, Download { url, id: None, begun: None });
            self.running.len() - 1
        });
        &mut self.running[at]
    }

    fn find(&self, guid: &str) -> Option<&Download> {
        self.running.iter().find(|download| download.begun.as_ref().is_some_and(|(_, begun)| begun.guid == guid))
    }
}

fn remember<T>(list: &mut VecDeque<T>, item: T) {
    if list.len() == REMEMBERED {
        list.pop_front();
    }
    list.push_back(item);
}

impl State {
    /// Says whether the page's own event passes, as does the next.
    pub fn on_download_begun(&mut self, tab: TabId, begun: Begun) -> bool {
        if self.forbids(&begun.url) {
            return false;
        }
        self.tell_of_download("Browser.downloadWillBegin", &begun);
        let url = begun.url.clone();
        self.downloads.pair(url, |download| download.begun.is_none()).begun = Some((tab, begun));
        true
    }

    /// The end is told when the client's copy is there.
    pub fn on_download_progress(&mut self, progress: Value) -> bool {
        let download = progress["guid"].as_str().and_then(|guid| self.downloads.find(guid));
        let Some(Download { id, begun: Some((tab, _)), .. }) = download.filter(|_| progress["state"] == "inProgress")
        else {
            return false;
        };
        // In another tab it may be the person's download.
        if let (Some(id), Mode::Deny, true) = (*id, self.downloads.behavior.behavior, self.own.contains(tab)) {
            self.spawn(|bridge| async move { drop(bridge.cancel(id).await) });
        }
        self.tell_of_download("Browser.downloadProgress", &progress);
        true
    }

    pub fn on_download_ended(&mut self, ended: DownloadEnd) {
        let running = &mut self.downloads.running;
        let download =
            running.iter().position(|download| download.id == Some(ended.id)).and_then(|at| running.remove(at));
        let Some((tab, begun)) =
            download.and_then(|download| download.begun.or_else(|| self.begin_late(download.url, &ended)))
        else {
            return;
        };
        let Behavior { behavior, download_path, .. } = &self.downloads.behavior;
        let name = match behavior {
            Mode::Allow => Path::new(&begun.suggested_filename).file_name(),
            Mode::AllowAndName => Path::new(&begun.guid).file_name(),
            Mode::Default | Mode::Deny => None,
        };
        let copy = download_path.as_ref().zip(name).map(|(folder, name)| (folder.join(name), *behavior == Mode::Allow));
        let saved = ended.path.filter(|_| *behavior != Mode::Deny);
        self.spawn(|bridge| async move {
            let path = match (saved, copy) {
                (Some(saved), Some((path, named))) if saved != path => bridge.deliver(&saved, path, named).await,
                (saved, _) => saved,
            };
            let mut end = json!({
                "guid": begun.guid, "totalBytes": ended.bytes, "receivedBytes": ended.bytes,
                "state": if path.is_some() { "completed" } else { "canceled" },
            });
            let state = bridge.lock();
            state.broadcast(tab, None, "Page.downloadProgress", &raw(&end));
            path.into_iter().for_each(|path| end["filePath"] = path.to_string_lossy().into());
            state.tell_of_download("Browser.downloadProgress", &end);
        });
    }

    /// For a download that no page told of. It counts as its opener's if a new tab was opened for it.
    fn begin_late(&mut self, url: String, ended: &DownloadEnd) -> Option<(TabId, Begun)> {
        let popups = &mut self.downloads.popups;
        let (_, tab) = popups.remove(popups.iter().rposition(|(opened_for, _)| *opened_for == ended.first_url)?)?;
        let opener = self.tabs.get(&tab).filter(|tab| tab.info.attached && !self.forbids(&url))?;
        let begun = Begun {
            frame_id: opener.info.target_id.clone(),
            guid: sctl_wire::random_hex::<16>(),
            suggested_filename: ended.path.as_ref()?.file_name()?.to_string_lossy().into(),
            url,
        };
        self.tell_of_download("Browser.downloadWillBegin", &begun);
        Some((tab, begun))
    }

    fn tell_of_download(&self, event: &str, params: &impl Serialize) {
        if self.downloads.behavior.events_enabled {
            self.outbox.event(self.downloads.via.as_deref(), event, params);
        }
    }
}

impl Bridge {
    pub(crate) async fn cancel_download(&self, Named { guid }: Named) -> Outcome {
        let id = self.lock().downloads.find(&guid).and_then(|download| download.id);
        // One that has ended is past cancelling, which is no error in Chrome either.
        if let Some(id) = id {
            self.cancel(id).await?;
        }
        Ok(json!({}))
    }

    async fn cancel(&self, id: u32) -> sctl_api::Result<IgnoredAny> {
        self.relay().chrome("downloads.cancel", json!([id])).await
    }

    async fn deliver(&self, saved: &Path, path: PathBuf, named: bool) -> Option<PathBuf> {
        self.allow(FileUse::Save { path: path.clone(), named }).await.ok()?;
        copy(saved, &path).await.ok()
    }
}

/// Never replaces a file: the copy is numbered instead, as the browser would number it.
async fn copy(from: &Path, to: &Path) -> io::Result<PathBuf> {
    let mut source = fs::File::open(from).await?.into_std().await;
    fs::create_dir_all(to.parent().unwrap_or(to)).await?;
    let mut path = to.to_owned();
    for number in 1.. {
        match fs::File::create_new(&path).await {
            Ok(file) => {
                let mut file = file.into_std().await;
                tokio::task::spawn_blocking(move || io::copy(&mut source, &mut file)).await??;
                break;
            }
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
                let stem = to.file_stem().unwrap_or_default().display();
                path = to
                    .with_file_name(format!("{stem} ({number})"))
                    .with_added_extension(to.extension().unwrap_or_default());
            }
            Err(cause) => return Err(cause),
        }
    }
    Ok(path)
}
