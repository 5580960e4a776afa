//! Makes a flow of what an agent did.

use sctl_api::{
    Error, Result, TabId,
    ops::{
        flow::{Action, Step, Warning},
        page::ActionResult,
    },
};
use url::Url;

use crate::{Flow, fold};

const LONGEST_EXPECTED_WORDS: usize = 8;

/// Something that an agent did to a page.
#[derive(Debug, Clone)]
pub struct Deed {
    /// Or why no step does the same.
    pub step: std::result::Result<Step, &'static str>,
    /// What the person should know about the step.
    pub doubt: Option<String>,
    /// The page's URL before it.
    pub from: String,
}

/// A deed among the recent ones.
pub struct Entry {
    pub id: u32,
    /// With the browser's ID.
    pub tab: (String, TabId),
    pub deed: Deed,
}

/// Fails rather than leave out a deed, without which the flow would do something else.
pub fn assemble(name: &str, entries: &[Entry]) -> Result<(Flow, Vec<Warning>)> {
    let (mut steps, mut warnings) = (Vec::new(), Vec::new());
    let mut place = None;
    for Entry { id, tab, deed } in entries {
        let refuse = |cause| Error::invalid(format!("recent step {id} cannot be saved: {cause}. Leave it out"));
        let step = deed.step.clone().map_err(refuse)?;
        let moved = place.replace(tab) != Some(tab);
        if moved && step.action != Action::Navigate && !deed.from.starts_with("about:") {
            let (url, expect_url) = (Some(deed.from.clone()), Some(anchor(&deed.from)));
            steps.push(Step { action: Action::Navigate, url, expect_url, ..Step::default() });
        }
        steps.push(step);
        warnings.extend(deed.doubt.clone().map(|message| Warning { step: steps.len(), message }));
    }
    let first_url = steps.iter().find_map(|step| Url::parse(step.url.as_ref()?).ok());
    let origin = first_url.map(|url| url.origin()).filter(url::Origin::is_tuple);
    let origin = origin.map(|origin| origin.ascii_serialization());
    Ok((Flow { name: name.into(), origin, steps, ..Flow::default() }, warnings))
}

/// Gives a step that has no expectation one from its result, without the numbers that another run would not repeat.
pub fn expect(step: &mut Step, from: &str, result: &ActionResult) {
    if step.has_expectation() || !(step.action.ends_prefix() || result.navigated) {
        return;
    }
    let route = steady_route(&result.url).filter(|route| step.action == Action::Navigate || !from.contains(route));
    if result.navigated && route.is_some() {
        step.expect_url = route;
        return;
    }
    let appeared = result.changes.as_deref().and_then(news);
    step.expect_text = appeared.or_else(|| result.navigated.then(|| steady_phrase(&result.title)).flatten());
    if step.expect_text.is_none() && matches!(step.action, Action::Click | Action::Navigate) {
        step.expect_url = Some(anchor(&result.url));
    }
}

/// The label under which a password for this page is looked for.
pub fn login_for(url: &str) -> String {
    host(url).map_or("site".into(), |host| host.trim_start_matches("www.").into())
}

fn host(url: &str) -> Option<String> {
    Some(Url::parse(url).ok()?.host_str()?.into())
}

/// A part of the URL that another run will also see.
fn anchor(url: &str) -> String {
    steady_route(url).or_else(|| host(url)).unwrap_or_else(|| url.split(':').next().unwrap_or_default().into())
}

/// The path, or a single-page app's route, up to the first part that looks like an ID.
fn steady_route(url: &str) -> Option<String> {
    let url = Url::parse(url).ok().filter(|url| !url.cannot_be_a_base())?;
    let route = url.fragment().filter(|fragment| fragment.starts_with(['/', '!'])).unwrap_or(url.path());
    let route = route.split(['?', ';']).next().unwrap_or_default();
    let is_id = |part: &str| {
        part.matches(|c: char| c.is_ascii_digit()).count() > 1 || part.trim_end_matches('/').parse::<u8>().is_ok()
    };
    let steady: String = route.split_inclusive('/').take_while(|part| !is_id(part)).collect();
    steady.contains(char::is_alphabetic).then_some(steady)
}

/// The most telling text among the lines that `changes` marks as new.
fn news(changes: &str) -> Option<String> {
    let lines = |mark: &'static str| changes.lines().filter_map(move |line| line.trim_start().strip_prefix(mark));
    let gone: Vec<_> = lines("- ").map(fold).collect();
    let phrases = lines("+ ").filter_map(|line| {
        let role = line.split([' ', ':']).next()?;
        let rest = &line[role.len()..];
        let text = match rest.strip_prefix(" \"") {
            Some(name) => name.split('"').next()?,
            None => rest.split_once(": ")?.1.split(" | ").next()?.trim_matches('"'),
        };
        // "Saving…" is on its way out.
        let phrase = steady_phrase(text).filter(|_| !text.ends_with('…') && !text.ends_with("..."))?;
        let rank = [["alert", "status"], ["heading", "dialog"], ["text", "paragraph"]]
            .iter()
            .position(|roles| roles.contains(&role));
        (!gone.iter().any(|line| line.contains(&fold(&phrase)))).then_some((rank.unwrap_or(usize::MAX), phrase))
    });
    phrases.min_by_key(|(rank, _)| *rank).map(|(_, phrase)| phrase)
}

/// The longest run of words with no digit, escape or mask in it.
fn steady_phrase(text: &str) -> Option<String> {
    let words: Vec<_> = text.split(' ').collect();
    let runs = words.split(|word| word.contains(|c: char| c.is_numeric() || matches!(c, '\\' | '•' | '[' | ']')));
    let phrases = runs.map(|run| run[..run.len().min(LONGEST_EXPECTED_WORDS)].join(" "));
    let phrases = phrases.map(|phrase| phrase.trim_matches(|c: char| !c.is_alphabetic()).to_owned());
    phrases.rev().max_by_key(String::len).filter(|phrase| phrase.len() >= 3)
}
