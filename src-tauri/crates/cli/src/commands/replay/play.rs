//! Runs flows: each in a fresh browser of its own, or in a new tab of a paired one.

use std::{env, path::Path, sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::{StreamExt, stream};
use sctl_api::{
    Call, Caller, Common, Error, Interface, Operation, Progress, Result,
    ops::{
        page::PageScreenshot,
        tabs::{OpenedTab, TabsClose, TabsOpen},
    },
    text,
};
use sctl_daemon::{Core, Launch};
use sctl_flow::{
    Flow,
    report::Report,
    run::{Runner, Secrets, timings_from_env},
    vars::{self, Vars},
};
use sctl_mcp::{GlobalFlags, note};
use sctl_wire::control::Client;
use serde_json::{Value, json};
use tokio::sync::SetOnce;

use super::{
    Run,
    outputs::{self, Outputs},
    progress,
    suite::Case,
};
use crate::{failure::Outcome, session::LABEL, signals};

const PICTURE_WITHIN: Duration = Duration::from_secs(10);

/// What the command line gives every flow.
pub struct Plan {
    vars: Vars,
    secrets: Secrets,
}

impl Plan {
    pub fn new(flags: &Run, cases: &[Case]) -> Result<Self> {
        let vars: Vars = flags.vars.iter().cloned().collect();
        vars::check_declared(&vars, cases.iter().filter_map(|case| case.flow.as_ref()))?;
        let read = |(key, variable): &((String, _), String)| match env::var(variable) {
            Ok(value) if !value.is_empty() => Ok((key.clone(), value.into())),
            // It is not quoted, in case the secret itself was given in its place.
            _ => {
                Err(Error::invalid(format!("--secret-env {}.{} names a variable that is unset or empty", key.0, key.1)))
            }
        };
        Ok(Self { vars, secrets: flags.secrets.iter().map(read).collect::<Result<_>>()? })
    }
}

enum Venue {
    Standalone(Core),
    /// With the browser's name.
    Paired(Box<Client>, String),
}

struct Stage<'a> {
    plan: Plan,
    venue: Venue,
    outputs: &'a Outputs<'a>,
    interrupted: &'a SetOnce<()>,
}

/// A report for each case, in their order, however it ends.
pub async fn all(
    flags: &Run,
    global: &GlobalFlags,
    plan: Result<Plan>,
    cases: Vec<Case>,
    outputs: &Outputs<'_>,
    several: bool,
) -> Outcome<Vec<Report>> {
    let interrupted = Arc::new(SetOnce::new());
    let (interrupt, terminate, signalled) = (signals::interrupt()?, signals::terminate()?, interrupted.clone());
    tokio::spawn(async move {
        futures_util::future::select(Box::pin(interrupt), Box::pin(terminate)).await;
        signalled.set(())
    });
    let stage =
        async { Ok(Stage { plan: plan?, venue: venue(flags, global).await?, outputs, interrupted: &interrupted }) };
    let stage: Result<_> = stage.await;
    let run = async |Case { number, mut report, flow }| {
        match (flow, &stage) {
            (None, _) => {}
            (Some(_), Err(error)) => report.fail(error.message.clone()),
            (Some(flow), Ok(stage)) => stage.run(number, &flow, &mut report).await,
        }
        progress::show("");
        outputs.print(&report, several);
        (number, report)
    };
    let mut reports: Vec<_> = stream::iter(cases).map(run).buffer_unordered(flags.jobs.into()).collect().await;
    if let Ok(Stage { venue: Venue::Standalone(core), .. }) = &stage {
        core.stop().await;
    }
    reports.sort_by_key(|(number, _)| *number);
    Ok(reports.into_iter().map(|(_, report)| report).collect())
}

async fn venue(flags: &Run, global: &GlobalFlags) -> Result<Venue> {
    let data_dir = global.data_dir().map_err(Error::internal)?;
    Ok(match flags.browser.clone() {
        Some(name) => Venue::Paired(
            Client::new(global.listen_address.clone(), data_dir.token_file(), Interface::Cli).into(),
            name,
        ),
        None => {
            let launch = Launch::from_env(flags.files.headed, flags.cdp_url.clone());
            Venue::Standalone(Core::start(data_dir, launch).await.map_err(Error::internal)?)
        }
    })
}

fn waiting() -> Progress {
    Arc::new(|notice| {
        progress::show("");
        note(text::printable(notice));
    })
}

impl Stage<'_> {
    async fn run(&self, number: usize, flow: &Flow, report: &mut Report) {
        let work = async {
            match &self.venue {
                Venue::Standalone(core) => {
                    let guest = core.guest();
                    let played = self.play(&*guest, Common::default(), number, flow, report).await;
                    guest.leave().await;
                    played
                }
                Venue::Paired(client, browser) => {
                    let call = |operation: &str, arguments: Value| {
                        client.call(Call { operation: operation.into(), arguments, client: LABEL.into() }, waiting())
                    };
                    let blank = json!({"url": "about:blank", "background": true, "browser": browser});
                    let OpenedTab { tab_id, .. } = call(TabsOpen::SPEC.name, blank).await?.output()?;
                    let common = Common { browser: Some(browser.clone()), tab_id: Some(tab_id), ..Common::default() };
                    // After a failure the tab stays, for the person to look at.
                    self.play(&**client, common, number, flow, report).await?;
                    let _ = call(TabsClose::SPEC.name, json!({"tabIds": [tab_id], "browser": browser})).await;
                    Ok(())
                }
            }
        };
        let result = tokio::select! {
            biased;
            _ = self.interrupted.wait() => Err("interrupted".into()),
            result = work => result.map_err(|error: Error| error.message),
        };
        report.warnings.iter_mut().for_each(|warning| warning.message = self.without_secrets(&warning.message));
        match result {
            Ok(()) => report.pass(flow.steps.len()),
            Err(error) => report.fail(self.without_secrets(&error)),
        }
    }

    async fn play(
        &self,
        caller: &dyn Caller,
        common: Common,
        number: usize,
        flow: &Flow,
        report: &mut Report,
    ) -> Result<()> {
        let steps = flow.resolve(&self.plan.vars)?;
        let (timings, secrets) = (timings_from_env(), &self.plan.secrets);
        let mut runner = Runner {
            caller,
            client: LABEL,
            progress: waiting(),
            common,
            timings,
            secrets,
            warnings: Vec::new(),
            notice: None,
        };
        let begin = |index: usize| {
            progress::show(&format!(
                "{} {}/{} {}",
                text::label(&flow.name, 24),
                index + 1,
                steps.len(),
                steps[index].intent()
            ));
        };
        let result = runner.run(&steps, begin).await;
        report.warnings.append(&mut runner.warnings);
        if let Some(path) = self.outputs.screenshot_path(number, &flow.name).filter(|_| result.is_err()) {
            let taken = tokio::time::timeout(PICTURE_WITHIN, picture(&mut runner, &path)).await;
            report.screenshot = taken.ok().flatten().map(|()| path.display().to_string());
        }
        result.map(drop)
    }

    fn without_secrets(&self, text: &str) -> String {
        self.plan.secrets.values().fold(text.into(), |text: String, secret| text.replace(secret.expose(), "[redacted]"))
    }
}

/// There is none of a tab that holds a secret, or of a browser that did not start.
async fn picture(runner: &mut Runner<'_>, path: &Path) -> Option<()> {
    let image = runner.reply(PageScreenshot::SPEC.name, &json!({"format": "png"})).await.ok()?.image?;
    outputs::save(path, BASE64_STANDARD.decode(image.base64).ok()?).ok()
}
