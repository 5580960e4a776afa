//! The domain tools.

use sctl_api::{
    Error, Result,
    ops::data::{
        Bookmarks, BrowsingData, Cookies, Downloads, Extensions, History, ReadingList, RecentlyClosed, TabGroups,
        TabsManage, counted,
    },
};
use sctl_browser::data::{
    Json, arrange, bookmarks, closed, cookies, distinct, downloads, extensions, history, reading_list, removal::Removal,
};
use sctl_browser::result;
use sctl_guard::Preview;

use super::{CallGate, Handler, Job, Run, handler};

pub fn handlers() -> Vec<Handler> {
    vec![
        handler::<TabsManage>(),
        handler::<TabGroups>(),
        handler::<ReadingList>(),
        handler::<Bookmarks>(),
        handler::<History>(),
        handler::<BrowsingData>(),
        handler::<RecentlyClosed>(),
        handler::<Downloads>(),
        handler::<Cookies>(),
        handler::<Extensions>(),
    ]
}

macro_rules! run_with {
    ($($operation:ty => $run:path),+) => {$(
        impl Run for $operation {
            async fn run(&self, job: &Job<'_>) -> Result<Json> {
                $run(job.gate.data()?, self).await
            }
        }
    )+};
}

run_with!(
    TabGroups => arrange::groups,
    ReadingList => reading_list::run,
    History => history::run,
    BrowsingData => history::clear_data,
    RecentlyClosed => closed::run,
    Cookies => cookies::run
);

impl Run for TabsManage {
    async fn run(&self, job: &Job<'_>) -> Result<Json> {
        let (result, opened) = arrange::manage(job.gate.data()?, self).await?;
        opened.iter().try_for_each(|tab| job.own(*tab))?;
        opened.first().into_iter().for_each(|tab| job.make_current(*tab, true));
        job.keep_closed_tabs();
        Ok(result)
    }
}

impl Run for Bookmarks {
    async fn preview(&self, gate: &CallGate) -> Result<Preview> {
        let Self::Remove { ids } = self else { return Ok(Preview::default()) };
        let removal = Removal::plan(gate.data()?, ids).await?;
        let undo = match gate.hub.person {
            Some(_) => "You can undo this under Activity in the sctl app.",
            None => "Only the sctl app can undo this.",
        };
        let (note, lines) = (format!("It removes {}. {undo}", amount(&removal)), removal.lines());
        *gate.removal.lock() = Some(removal);
        Ok(Preview { note, lines, uninstall: None })
    }

    async fn run(&self, job: &Job<'_>) -> Result<Json> {
        let data = job.gate.data()?;
        match self {
            Self::List { folder, recursive, limit } => {
                bookmarks::list(data, folder.as_deref(), *recursive, *limit).await
            }
            Self::Search { query, limit } => bookmarks::search(data, query, *limit).await,
            Self::Add { url, title, folder, index } => {
                bookmarks::create(data, title.as_ref().unwrap_or(url), Some(url), folder.as_deref(), *index).await
            }
            Self::Mkdir { title, folder, index } => {
                bookmarks::create(data, title, None, folder.as_deref(), *index).await
            }
            Self::Move { ids, folder, index } => bookmarks::move_to(data, ids, folder, *index).await,
            Self::Edit { id, title, url } => bookmarks::edit(data, id, title.as_deref(), url.as_deref()).await,
            Self::Remove { ids } => {
                let removal = job.gate.removal.lock().take();
                let removal = removal.ok_or_else(|| Error::internal("the removal was not approved"))?;
                let undo = job.hub().keep_bookmarks(&job.browser()?.id, &removal).await?;
                job.record.note(|row| row.undo = Some(undo));
                removal.carry_out(data).await?;
                job.record.summarize(format!("Removed {}", amount(&removal)));
                let (bookmarks, folders) = removal.counts();
                Ok(result!({"ids": distinct(ids), "bookmarks": bookmarks, "folders": folders}))
            }
        }
    }
}

fn amount(removal: &Removal) -> String {
    let (bookmarks, folders) = removal.counts();
    format!("{} and {}", counted(bookmarks, "bookmark"), counted(folders, "folder"))
}

impl Run for Downloads {
    async fn preview(&self, gate: &CallGate) -> Result<Preview> {
        let items = downloads::named(gate.data()?, self).await?.into_iter();
        let lines = items.map(|item| if item.filename.is_empty() { item.url } else { item.filename }).collect();
        Ok(Preview { lines, ..Preview::default() })
    }

    async fn run(&self, job: &Job<'_>) -> Result<Json> {
        downloads::run(job.gate.data()?, self).await
    }
}

impl Run for Extensions {
    async fn preview(&self, gate: &CallGate) -> Result<Preview> {
        let (Self::Disable { id, .. } | Self::Uninstall { id }) = self else { return Ok(Preview::default()) };
        let extension = extensions::dispensable(gate.data()?, id).await?;
        Ok(Preview {
            note: "Its settings and data go with it, and that cannot be undone. The browser asks once more.".into(),
            lines: vec![format!("{} {} ({id})", extension.name, extension.version)],
            uninstall: matches!(self, Self::Uninstall { .. }).then_some((extension.id, extension.name)),
        })
    }

    async fn run(&self, job: &Job<'_>) -> Result<Json> {
        let data = job.gate.data()?;
        match self {
            Self::List {} => extensions::list(data).await,
            Self::Enable { id } => extensions::set_enabled(data, id, true).await,
            Self::Disable { id, .. } => extensions::set_enabled(data, id, false).await,
            Self::Uninstall { .. } => {
                let approved = job.gate.approved_preview().and_then(|preview| preview.uninstall);
                let (id, name) = approved.ok_or_else(|| Error::internal("the uninstall was not approved"))?;
                extensions::check_gone(data, &id).await?;
                Ok(result!({"id": id, "name": name}))
            }
        }
    }
}
