//! What may be done to a tab that holds a secret. Whatever is not named here may not.

use sctl_api::{
    Code, Error, Request, TabId,
    ops::debug::CdpSend,
    ops::flow::{Action, FlowStep},
    ops::page::{
        Chord, Modifier, PagePress,
        read::{Detail, PageSnapshot},
    },
};

/// These give no picture, run no script of the caller's and keep no capture, so redaction covers all that they tell.
const SAFE: &[&str] = &[
    "compile_flow",
    "debug_clear",
    "debug_status",
    "debug_stop",
    "explain",
    "flow_bind",
    "flow_step",
    "page_click",
    "page_detach",
    "page_dialog",
    "page_drag",
    "page_emulate",
    "page_fill",
    "page_handoff",
    "page_hover",
    "page_navigate",
    "page_press",
    "page_read",
    "page_scroll",
    "page_select",
    "page_snapshot",
    "page_type",
    "page_upload",
    "page_wait",
    "vault",
    "vault_entry",
    "vault_fill",
    "verify",
    "watch_until",
];

/// These reach other tabs too, by `window.opener` and by what `window.open` gave.
const SCRIPTING: &[&str] = &["page_eval", "cdp_send"];

const RECOVERY: &str = "then finish in the sctl app, or run `sctl vault --recover` as the agent that signed in. Do not \
                        delete sctl's data or restart the browser to get past this";

pub fn is_safe(request: &Request) -> bool {
    SAFE.contains(&request.spec.name)
        && request.get::<PageSnapshot>().is_none_or(|snapshot| snapshot.detail != Detail::Full)
        && request.get::<PagePress>().is_none_or(|press| !copies(&press.key))
        && request.get::<FlowStep>().is_none_or(|it| it.step.action != Action::Press || !copies(&it.press().key))
}

pub fn is_scripting(request: &Request) -> bool {
    SCRIPTING.contains(&request.spec.name)
}

/// Raw CDP that is sent to one tab and can reach any.
pub fn is_browser_wide(request: &Request) -> bool {
    let domain = request.get::<CdpSend>().and_then(|command| command.method.split('.').next());
    matches!(domain, Some("Target" | "Browser" | "Tracing"))
}

/// On any platform.
fn copies(key: &str) -> bool {
    [false, true].into_iter().filter_map(|mac| Chord::parse(key, mac).ok()).any(|chord| match chord.key.code.as_str() {
        "KeyC" | "KeyX" | "Insert" | "Numpad0" => chord.holds(Modifier::Control) || chord.holds(Modifier::Meta),
        "Delete" | "NumpadDecimal" => chord.holds(Modifier::Shift),
        _ => false,
    })
}

pub fn tainted(tab: TabId) -> Error {
    Code::TabTainted.error(format!(
        "a secret was filled into tab {tab}, so pictures, scripts, capture, copying and duplicating are off there; \
         snapshots and actions work. Finish signing in. Then a reload, or a new tab on the site, gets you going again"
    ))
}

pub fn related(tab: TabId, tainted: TabId) -> Error {
    Code::TabTainted.error(format!(
        "this call on tab {tab} could reach tab {tainted}, into which a secret was filled. Finish signing in there, or \
         close it"
    ))
}

pub fn stale(tab: TabId) -> Error {
    Code::TabTainted.error(format!(
        "a secret was filled into tab {tab} before sctl restarted, and sctl can no longer hide it. Use a new tab on the \
         site. Close this one, {RECOVERY}"
    ))
}

pub fn gate_closed(executing: bool) -> Error {
    Code::SensitivePhaseBlocked.error(match executing {
        true => "a sign-in form is being filled in; try again in a few seconds".into(),
        false => format!(
            "a password may still be in a sign-in tab, so all browser work is blocked. The person must close that tab \
             in the browser, {RECOVERY}"
        ),
    })
}
