//! Installing, which ScriptCat lets overwrite another script without a word.

use std::time::Duration;

use sctl_api::{
    Result,
    ops::scripts::{Fields, ScriptsInstall},
    text,
};
use sctl_guard::Place;
use sctl_scriptcat::{Header, Nature};
use serde_json::Value;

use super::{
    Job, Run,
    exchange::{Exchange, named, to_json},
    explain,
};

/// Installs take turns, so that each sees the script that the one before it added.
const TURN: &str = "install";
const NOTICE_TIME: Duration = Duration::from_secs(60);

impl Run for ScriptsInstall {
    async fn run(&self, job: &Job<'_>) -> Result<Fields> {
        let header = self.code.as_deref().map(Header::parse).transpose()?;
        let exchange = Exchange::begin(job)?;
        let install = exchange.ask(async |waiting| {
            let _turn = exchange.turn(TURN).await;
            let before = exchange.scripts().await?;
            let (wish, nature, suspects) = match &header {
                Some(header) => {
                    let verb = if header.replaces(&before)?.is_some() { "replace" } else { "install" };
                    (format!("{verb} {}", named(header.name)), Nature::Once, "the @crontab or the UserConfig block")
                }
                None => {
                    let site = text::label(Place::of_url(self.url.as_deref().unwrap_or_default()).site(), 80);
                    let wish = format!("install a userscript from {site}, which replaces any of the same name");
                    job.record.note(|row| row.site = Some(site));
                    (wish, Nature::Download, "that the browser can download the URL, and the script's header")
                }
            };
            let installed = exchange.request::<Self>(waiting, &wish, to_json(self)?, nature).await;
            let mut installed = installed.map_err(|error| explain(error, suspects))?;
            let replaced = before.into_iter().find(|old| old.get("uuid") == installed.get("uuid"));
            report(job, &mut installed, replaced);
            Ok(installed)
        });
        install.await
    }
}

/// The person hears of a replacement afterwards too: a URL does not say beforehand which script it holds, and
/// ScriptCat may be set to ask nobody.
fn report(job: &Job<'_>, installed: &mut Fields, replaced: Option<Value>) {
    let script = named(installed.get("name").and_then(Value::as_str).unwrap_or_default());
    let Some(Value::Object(mut old)) = replaced else { return job.record.summarize(format!("Install {script}")) };
    old.retain(|key, _| ["name", "namespace", "version", "updatedAt"].contains(&key.as_str()));
    installed.insert("replaced".into(), old.into());
    job.record.summarize(format!("Replace {script}"));
    if let Some(person) = &job.hub().person {
        let notice = person.notify("A userscript was replaced", format!("“{}” replaced {script}.", job.client()));
        tokio::spawn(tokio::time::timeout(NOTICE_TIME, notice));
    }
}
