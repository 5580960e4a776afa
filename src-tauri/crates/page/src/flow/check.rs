//! What flows ask of a page without touching it: that steps bind, and that expectations hold.

use sctl_api::{
    Code, Error,
    ops::{
        flow::{Action, Bindings, CompileFlow, Compiled, FlowBind, Step},
        page::Label,
    },
    text,
};
use sctl_flow::{
    fold,
    steps::{self, BadStep, Source},
};
use serde_json::json;

use super::aim::{self, Patience};
use crate::{
    Done,
    fault::{Fault, Result},
    read::outline::{self, Depth},
    tools::aftermath,
    turn::Turn,
};

/// The ref of each step that has a target, or the index of the first step that does not bind.
type Refs = std::result::Result<Vec<Option<String>>, (usize, Error)>;

pub async fn bind_ahead(turn: &Turn, FlowBind { steps, .. }: &FlowBind) -> Result<Done> {
    let mut patience = Patience::of(turn);
    let (refs, failure) = loop {
        match refs(turn, steps).await? {
            Ok(refs) => break (refs, None),
            Err((_, error)) if error.code != Code::StaleRef && patience.bear(turn, error.clone()).await.is_ok() => {}
            Err(failure) => break (Vec::new(), Some(failure)),
        }
    };
    let location = turn.page();
    let page_origin = url::Url::parse(&location.url).map_err(Error::internal)?.origin().ascii_serialization();
    turn.done(&Bindings { tab_id: turn.tab.id, page_origin, refs, failure }, location)
}

pub async fn compile(turn: &Turn, arguments: &CompileFlow) -> Result<Done> {
    let source = Source::Inline { require_expect: arguments.require_expect.unwrap_or(true) };
    let failed = |index, error| Compiled::Failed { ok: false, error, index };
    turn.main().await?;
    let compiled = match steps::parse(steps::list(&arguments.steps)?, source) {
        Err(BadStep { index, message, .. }) => failed(index, message),
        Ok((mut steps, warnings)) => match refs(turn, steps::prefix(&steps)).await? {
            Err((index, error)) => failed(index, error.message),
            Ok(refs) => {
                let bound = refs.len();
                steps.iter_mut().zip(refs).for_each(|(step, uid)| step.uid = uid);
                Compiled::Bound { ok: true, bound, steps, warnings }
            }
        },
    };
    turn.done(&compiled, turn.page())
}

async fn refs(turn: &Turn, steps: &[Step]) -> Result<Refs> {
    let targeted = || steps.iter().enumerate().filter(|(_, step)| step.action.has_target());
    let mut refs = vec![None; steps.len()];
    for (index, uid) in targeted().filter_map(|(index, step)| Some((index, step.uid.as_ref()?))) {
        let live = async {
            let (frame, element) = turn.resolve(uid, sctl_api::FrameUse::See).await?;
            frame.call::<u32>("identify", json!([element])).await
        };
        match live.await {
            Err(Fault::Failed(error)) if error.code == Code::StaleRef => return Ok(Err((index, error))),
            live => refs[index] = live.map(|_| Some(uid.clone()))?,
        }
    }
    let named: Vec<_> = targeted().filter(|(_, step)| step.uid.is_none()).collect();
    if named.is_empty() {
        return Ok(Ok(refs));
    }
    let verbs: Vec<_> = named.iter().map(|(_, step)| step.action.to_string()).collect();
    let labels: Vec<_> =
        named.iter().zip(&verbs).map(|((_, step), verb)| (step.action, &**verb, label(step))).collect();
    let (page, elements) = match aim::find_all(turn, &labels).await? {
        Ok(found) => found,
        Err((place, error)) => return Ok(Err((named[place].0, error))),
    };
    for ((index, _), element) in named.iter().zip(elements) {
        refs[*index] = Some(page.reference(element)?);
    }
    Ok(Ok(refs))
}

fn label(step: &Step) -> Label<'_> {
    Label { name: step.name.as_deref().unwrap_or_default(), role: step.role.as_deref(), near: step.near.as_deref() }
}

/// Waits until both expectations hold in one look at the page.
pub async fn expect(turn: &Turn, step: &Step, after: Action) -> Result<Done> {
    let mut patience = Patience::of(turn);
    loop {
        let main = turn.main().await?;
        let (page, title) = match &step.expect_text {
            Some(_) => (Some(outline::observe(turn, Depth::Quick).await?), turn.tab.state.lock().title.clone()),
            None => (None, main.call("title", json!([])).await?),
        };
        turn.allow(&main, sctl_api::FrameUse::See)?;
        let url = turn.tab.redact(&main.location().url).to_string();
        let shows = |text: &str| {
            let in_title = !fold(text).is_empty() && fold(&title).contains(&fold(text));
            in_title || page.as_ref().is_some_and(|page| page.outline.mentions(text))
        };
        let unmet = match (&step.expect_url, &step.expect_text) {
            (Some(want), _) if !url.contains(want) => {
                format!(
                    "expectUrl failed after {after} want={} got={}",
                    text::label(want, 500),
                    text::label(&url, 2000)
                )
            }
            (_, Some(want)) if !shows(want) => {
                format!("expectText failed after {after} want={}", text::label(want, 500))
            }
            _ => {
                let (result, location) = aftermath::describe(turn, title).await;
                return turn.done(&result, location);
            }
        };
        patience.bear(turn, Code::Timeout.error(unmet)).await?;
    }
}
