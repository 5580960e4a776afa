//! Putting the guard's questions to the person, and bringing the answers to the calls that wait.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use futures_util::future::BoxFuture;
use sctl_api::{
    Code, Error, Result,
    state::{Answer, AuditRow, Choices, Policy, Prompt},
};
use sctl_guard::{Question, Topic, Waiting};
use tokio::sync::watch;

use super::Trust;
use crate::{
    clock,
    hub::{Hub, event_row},
};

/// The app, as the daemon reaches it.
pub trait Person: Send + Sync {
    /// Shows a dialog, one at a time. Dropping the future closes it. `None` means that it could not be shown.
    fn ask(&self, prompt: Prompt) -> BoxFuture<'static, Option<Answer>>;

    /// Shows a notification, until the future is dropped. It never ends by itself.
    fn notify(&self, title: &'static str, body: String) -> BoxFuture<'static, ()>;

    /// Brings up the app's window.
    fn show(&self);
}

/// Reaches the calls that wait on one question. If it is dropped with nothing said, they go back to the guard.
#[derive(Default)]
pub struct Callers {
    outcome: watch::Sender<Option<Result<Answer>>>,
    /// "Allow once" serves one call, however many shared the prompt.
    once_spent: Arc<AtomicBool>,
}

impl Trust {
    /// Waits for the person, after which the call must be judged again. Gives the topic if it was allowed once.
    pub async fn ask(&self, question: Question, began: impl FnOnce()) -> Result<Option<Topic>> {
        let topic = question.topic.clone();
        let (id, mut outcome, once_spent) = {
            let mut state = self.state.lock();
            let Waiting { id, callers, .. } = state.approvals.join(question, clock::now())?;
            (*id, callers.outcome.subscribe(), callers.once_spent.clone())
        };
        let _leave = LeaveOnDrop(self, id);
        self.changes.announce();
        began();

        let outcome = outcome.wait_for(Option::is_some).await.ok().and_then(|outcome| outcome.clone());
        match outcome.transpose()? {
            // Declining to loosen a browser leaves the call to the usual questions.
            Some(answer) if topic != Topic::Loosen && !topic.is_allowed_by(answer) => Err(Code::UserRejected.error(
                format!("the person refused to let this client {}. Do not try to get around that", topic.request()),
            )),
            Some(Answer::Once) if !once_spent.swap(true, Ordering::Relaxed) => Ok(Some(topic)),
            Some(_) | None => Ok(None),
        }
    }

    /// Ends questions that nobody has answered, and their calls with `error`.
    pub fn void(&self, unwanted: impl FnMut(&Waiting<Callers>) -> bool, error: &Error) {
        let voided = self.state.lock().approvals.withdraw(unwanted);
        for waiting in &voided {
            waiting.callers.outcome.send_replace(Some(Err(error.clone())));
            self.changes.announce();
        }
    }
}

impl Hub {
    /// In arrival order, for one browser or for all. Hand-overs take long, and so come last.
    pub fn prompts(&self, browser: Option<&str>) -> Vec<Prompt> {
        let state = self.trust.state.lock();
        let waiting = state.approvals.waiting().iter().map(|waiting| (waiting, &waiting.question.asker.browser));
        let concerned = waiting.filter(|(_, id)| browser.is_none_or(|browser| browser == *id));
        let mut prompts: Vec<_> = concerned.map(|(waiting, id)| waiting.prompt(&self.browsers.name_of(id))).collect();
        prompts.sort_by_key(|prompt| prompt.choices == Choices::Done);
        prompts
    }

    /// The person's answer, from the app's dialog or from a browser's approval window and from nowhere else.
    pub async fn answer(&self, prompt: u32, answer: Answer) {
        let now = clock::now();
        let Some(Waiting { question, callers, .. }) = self.trust.change(|state| {
            let waiting = state.approvals.answer(prompt, answer, now)?;
            let Question { asker, topic, .. } = &waiting.question;
            state.guard.learn(&waiting.question, answer, now, clock::tonight());
            if *topic == Topic::Loosen && topic.is_allowed_by(answer) {
                state.browser_policies.insert(asker.browser.clone(), Policy::Open);
            } else if *topic == Topic::Loosen {
                state.kept_guarded.insert(asker.browser.clone());
            }
            Some(waiting)
        }) else {
            return;
        };

        let Question { asker, topic, .. } = &question;
        let stored = match (topic, topic.is_allowed_by(answer)) {
            (Topic::Loosen, true) => self.store.set_browser_policy(asker.browser.clone(), Policy::Open).await,
            (_, true) if answer != Answer::Once => self.trust.save_grants().await,
            _ => Ok(()),
        };
        if let Err(cause) = stored {
            tracing::error!("the answer holds until sctl stops, because it could not be stored: {cause}");
        }
        let site = match topic {
            Topic::Site { site, .. } | Topic::Action { site, .. } | Topic::Handoff { site, .. } => Some(site.clone()),
            Topic::Class { .. } | Topic::Always { .. } | Topic::Login(_) | Topic::Loosen => None,
        };
        let row = event_row("you", "answer", summary(&question, answer));
        self.store.record(AuditRow { browser: Some(self.browsers.name_of(&asker.browser)), site, ..row }).await;
        callers.outcome.send_replace(Some(Ok(answer)));
    }
}

fn summary(Question { asker, topic, .. }: &Question, answer: Answer) -> String {
    let (client, request) = (&asker.client, topic.request());
    match answer {
        _ if !topic.is_allowed_by(answer) => format!("Refused to let “{client}” {request}"),
        Answer::Site { read_only, every_site, always } => format!(
            "Let “{client}” {}{} {}",
            if every_site { "use every site" } else { &request },
            if read_only { ", read only," } else { "" },
            if always { "always" } else { "today" }
        ),
        Answer::Once if matches!(topic, Topic::Login(_)) => format!("Let “{client}” {request} for 2 minutes"),
        Answer::Once if matches!(topic, Topic::Handoff { .. }) => format!("Handed a tab back to “{client}”"),
        Answer::Always => format!("Let “{client}” {request} always"),
        Answer::Once | Answer::Deny => format!("Let “{client}” {request} once"),
    }
}

/// Has the app show the oldest question, and ends each question at its time.
pub async fn present(hub: Arc<Hub>) {
    let oldest = || hub.prompts(None).into_iter().next();
    loop {
        let prompt = hub.changes.until(oldest).await;
        let (id, expires_at) = (prompt.id, prompt.expires_at);
        let dialog = async {
            match &hub.person {
                Some(person) if prompt.uninstall.is_none() => person.ask(prompt).await,
                Some(_) | None => std::future::pending().await,
            }
        };
        let why = tokio::select! {
            answer = dialog => match answer {
                Some(answer) => {
                    hub.answer(id, answer).await;
                    "the person's answer came too late"
                }
                None => "the sctl app could not show its question",
            },
            () = clock::sleep_until(expires_at) => "the person did not answer in time",
            () = hub.changes.until(|| oldest().is_none_or(|oldest| oldest.id != id).then_some(())) => continue,
        };
        let error =
            Code::OperationExpired.error(format!("{why}, so nothing was done. Ask them to look, and try again"));
        hub.trust.void(|waiting| waiting.id == id, &error);
    }
}

struct LeaveOnDrop<'a>(&'a Trust, u32);

impl Drop for LeaveOnDrop<'_> {
    fn drop(&mut self) {
        self.0.state.lock().approvals.leave(self.1);
        self.0.changes.announce();
    }
}
