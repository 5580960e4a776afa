//! A call's wait for the person, or its refusal where nobody can be asked.

use sctl_api::{Code, Result};
use sctl_guard::{Question, Topic};
use sctl_wire::control::FromDaemon;

use super::{CallGate, Origin};
use crate::{hub::Hub, online::Online};

/// Gives the topic if the person allowed it once.
pub async fn ask(gate: &CallGate, origin: &Origin<'_>, mut question: Question) -> Result<Option<Topic>> {
    question.asker.seen_as = gate.seen_as();
    let place = ask_where(&gate.hub, gate.browser.as_deref(), &question)?;
    let message = format!("Waiting for the person to let this client {}, in {place}", question.topic.request());
    let tell = |message| drop(origin.outbox.send(FromDaemon::Waiting { id: origin.id, message }));
    gate.hub.trust.ask(question, || tell(message)).await.inspect(|_| tell(String::new()))
}

/// Where the person would be asked.
pub fn ask_where(hub: &Hub, online: Option<&Online>, question: &Question) -> Result<String> {
    let browser = hub.browsers.name_of(&question.asker.browser);
    let in_app = hub.person.is_some() && question.topic.uninstalls().is_none();
    if !in_app && question.asker.managed {
        let remedy = match &question.asker.free_folder {
            Some(folder) => format!("Here only files under {} may be used", folder.display()),
            None => "That needs the sctl app".into(),
        };
        return Err(Code::Blocked.error(format!(
            "the person must be asked to let this client {}, and a managed browser cannot ask. {remedy}",
            question.topic.request()
        )));
    }
    if !in_app && online.is_none_or(|browser| browser.headless) {
        let remedy = match question.topic {
            Topic::Loosen => {
                "It was paired under the guarded policy, so --policy open needs the person's consent. \
                 Start it once with a window, or pair a new browser profile under --policy open"
            }
            Topic::Site { .. } | Topic::Class { .. } => {
                "For a browser that nobody watches, start `sctl serve --policy open` \
                 and pair a new browser profile with it"
            }
            Topic::Action { .. } | Topic::Always { .. } | Topic::Login(_) | Topic::Handoff { .. } => {
                "Not even --policy open waives this; use a browser with a window"
            }
        };
        return Err(Code::Blocked.error(format!(
            "the person must be asked to let this client {}, but {browser} is headless and cannot ask. {remedy}",
            question.topic.request()
        )));
    }
    Ok(if in_app { "the sctl app's dialog".into() } else { format!("the approval window of {browser}") })
}
