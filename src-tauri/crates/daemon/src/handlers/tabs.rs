use sctl_api::{
    Result,
    ops::tabs::{
        ActivatedTab, ClosedTabs, OpenedTab, TabListing, TabsActivate, TabsClose, TabsList, TabsOpen, WindowListing,
        WindowsList,
    },
};
use sctl_browser::{data::distinct, tabs, targets};
use sctl_guard::Place;

use super::{Handler, Job, Run, handler};

pub fn handlers() -> Vec<Handler> {
    vec![
        handler::<TabsList>(),
        handler::<TabsOpen>(),
        handler::<TabsClose>(),
        handler::<TabsActivate>(),
        handler::<WindowsList>(),
    ]
}

impl Run for TabsList {
    async fn run(&self, job: &Job<'_>) -> Result<TabListing> {
        let browser = job.browser()?;
        let (tabs, targets) = tokio::join!(tabs::list(&browser.relay, self.window_id), targets::by_tab(&browser.relay));
        let (mut tabs, mut targets) = (tabs?, targets.unwrap_or_default());
        let mut holders = job.hub().claims.holders(&job.owner.id, &browser.id)?;
        for tab in &mut tabs {
            tab.target_id = targets.remove(&tab.tab_id);
            tab.holder = holders.remove(&tab.tab_id);
            // The debugger knows who made a blank page. The tab's own URL counts too, in case it has just moved on.
            let places = [Some(Place::of_url(&tab.url)), browser.engine.location(tab.tab_id).as_ref().map(Place::of)];
            if places.iter().flatten().any(|place| job.gate.screen().hides_place(place)) {
                (tab.title, tab.url, tab.blocked) = (String::new(), String::new(), true);
            } else if job.hub().handoffs.check(browser, tab.tab_id).is_err() {
                (tab.title, tab.url) = ("(handed to the person)".into(), String::new());
            } else if !job.gate.screen().rules.rules.is_empty() && matches!(places, [Some(Place::Blank), None]) {
                // Any site could have made it, and given it its title.
                tab.title.clone_from(&tab.url);
            }
            job.hub().vault.cover_tab(&browser.id, tab);
        }
        Ok(TabListing { tabs })
    }
}

impl Run for TabsOpen {
    async fn run(&self, job: &Job<'_>) -> Result<OpenedTab> {
        let url = sctl_guard::url_to_open(&self.url)?;
        let tab_id = tabs::open(&job.browser()?.relay, url.as_str(), self.window_id, self.background).await?;
        job.own(tab_id)?;
        job.gather(tab_id)?;
        job.make_current(tab_id, true);
        Ok(OpenedTab { tab_id, target_id: targets::of(&job.browser()?.relay, tab_id).await })
    }
}

impl Run for TabsClose {
    async fn run(&self, job: &Job<'_>) -> Result<ClosedTabs> {
        let tab_ids = distinct(&self.tab_ids);
        tabs::close(&job.browser()?.relay, &tab_ids).await?;
        job.hub().claims.forget(&job.browser()?.id, |tab| tab_ids.contains(&tab));
        job.keep_closed_tabs();
        Ok(ClosedTabs { tab_ids })
    }
}

impl Run for TabsActivate {
    async fn run(&self, job: &Job<'_>) -> Result<ActivatedTab> {
        let window_id = tabs::bring_to_front(&job.browser()?.relay, self.tab_id).await?;
        job.hold(self.tab_id)?;
        job.make_current(self.tab_id, true);
        Ok(ActivatedTab { tab_id: self.tab_id, window_id })
    }
}

impl Run for WindowsList {
    async fn run(&self, job: &Job<'_>) -> Result<WindowListing> {
        Ok(WindowListing { windows: tabs::windows(&job.browser()?.relay).await? })
    }
}
