//! Turns an operation's needs into wants, with the facts that only the browser and the disk have.

use sctl_api::{Code, Location, Need, Request, Result, TabId, ops::tabs::TabInfo};
use sctl_browser::tabs;
use sctl_guard::{ClosingTab, Level, Place, Preview, Verdict, Want};

use super::{CallGate, Target, never};
use crate::{handlers, logins};

/// What can be known before the debugger touches the tab.
pub async fn before_running(gate: &CallGate, request: &Request, tab: Option<&Target>) -> Result<Vec<Want>> {
    let mut wants = vec![if gate.needs == [Need::Local] { Want::Local } else { Want::Free }];
    // The page comes first: whoever may not use a site is not asked about pasting there.
    if let Some(tab) = tab.and_then(Target::id)
        && let Some(place) = place_of(gate, tab).await?
    {
        wants.extend(on_page(gate, &place)?);
    }
    let ruled = |url: &str| Want::Ruled(Place::of_url(url), Level::Read);
    for need in &gate.needs {
        match need {
            Need::Local | Need::Free | Need::Arrange(_) | Need::ArrangeGroup(_) => {}
            Need::Leave | Need::Read | Need::Act | Need::Files(_) | Need::PageCredentials | Need::Unruled => {}
            Need::Open(url) => {
                let place = gate.destination(url)?;
                require_reachable(gate, &place).await?;
                wants.push(Want::Page(place, Level::Read));
            }
            Need::Close(ids) => wants.push(closing(gate, tabs::get_all(&gate.online()?.relay, ids).await?)?),
            Need::CloseWindows(ids) => wants.push(closing(gate, tabs::in_windows(&gate.online()?.relay, ids).await?)?),
            Need::Reload(ids) => {
                wants.extend(tabs::get_all(&gate.online()?.relay, ids).await?.iter().map(|tab| ruled(&tab.url)))
            }
            Need::Mention(urls) => wants.extend(urls.iter().map(|url| ruled(url))),
            Need::Sweep(url) => wants.push(Want::Sweep(url.as_deref().map(Place::of_url))),
            Need::Personal(kind) => wants.push(Want::Personal(*kind)),
            Need::Credentials(url) => wants.push(Want::Credentials(url.as_deref().map(Place::of_url))),
            Need::DomainCredentials(domain) => wants.push(Want::Credentials(Some(Place::of_domain(domain)?))),
            Need::Destructive { action, confirmed, lines } => {
                let preview = if *confirmed { handlers::preview(request, gate).await? } else { Preview::default() };
                wants.push(Want::Destructive {
                    action,
                    confirmed: *confirmed,
                    lines: [&lines[..], &preview.lines].concat(),
                });
            }
            Need::Login(label, field) => {
                // Whoever may not act on the page learns nothing of its logins.
                if let (Some(tab), Verdict::Run(_)) = (tab.and_then(Target::id), gate.judge(&wants)) {
                    wants.push(Want::Login(logins::find(gate, tab, label, *field).await?));
                }
            }
            Need::Always => wants.push(Want::Always(exact_preview(gate, request).await?)),
        }
    }
    Ok(wants)
}

/// What the call needs of a tab that shows `place`.
pub fn on_page(gate: &CallGate, place: &Place) -> Result<Vec<Want>> {
    let mut wants = Vec::new();
    for need in &gate.needs {
        wants.push(match need {
            // A client is not trapped on a blocked site that its tab was sent to.
            Need::Leave if gate.is_on_own_tab() => Want::Free,
            Need::Leave => Want::Page(place.clone(), Level::Leave),
            Need::Read => Want::Page(place.clone(), Level::Read),
            Need::Act => Want::Page(place.clone(), Level::Act),
            Need::Open(_) if !gate.needs.contains(&Need::Leave) => Want::Page(place.clone(), Level::Read),
            Need::PageCredentials => Want::Credentials(Some(place.clone())),
            Need::Unruled => Want::Unruled(place.clone()),
            Need::Files(paths) => {
                let paths = paths.iter().map(|path| never::upload(&gate.hub.data_dir, path));
                Want::Files(paths.collect::<Result<_>>()?, place.clone())
            }
            _ => continue,
        });
    }
    Ok(wants)
}

/// None where only the debugger can tell who made a blank page, or where Chrome will refuse it anyway.
async fn place_of(gate: &CallGate, tab: TabId) -> Result<Option<Place>> {
    let browser = gate.online()?;
    browser.check_not_stopped(tab)?;
    gate.set_on_own_tab(browser.is_opened_by(tab, &gate.asker.client));
    if let Some(location) = browser.engine.location(tab) {
        return gate.place(&location).map(Some);
    }
    let place = gate.place(&Location::at(tabs::get(&browser.relay, tab).await?.url))?;
    require_reachable(gate, &place).await?;
    Ok(matches!(place, Place::Site(_) | Place::File(_)).then_some(place))
}

async fn require_reachable(gate: &CallGate, place: &Place) -> Result<()> {
    match place {
        Place::File(_) => tabs::require_file_access(&gate.online()?.relay).await,
        _ => Ok(()),
    }
}

fn closing(gate: &CallGate, tabs: Vec<TabInfo>) -> Result<Want> {
    let browser = gate.online()?;
    gate.set_closing_urls(tabs.iter().map(|tab| tab.url.clone()).collect());
    let describe = |tab: TabInfo| ClosingTab {
        place: Place::of_url(&tab.url),
        own: browser.is_opened_by(tab.tab_id, &gate.asker.client),
        title: tab.title,
    };
    Ok(Want::Close(tabs.into_iter().map(describe).collect()))
}

/// What runs is what was shown, so after the answer the preview must come out the same.
async fn exact_preview(gate: &CallGate, request: &Request) -> Result<Preview> {
    match gate.approved_preview() {
        None => handlers::preview(request, gate).await,
        // The answer was the uninstall itself.
        Some(approved) if approved.uninstall.is_some() => Ok(approved),
        Some(approved) => match handlers::preview(request, gate).await {
            Ok(now) if now == approved => Ok(now),
            Err(error) if error.code != Code::NotFound => Err(error),
            Ok(_) | Err(_) => Err(Code::Conflict.error(
                "what the person was shown changed while they decided, so nothing was done. Look again, and ask anew",
            )),
        },
    }
}
