//! A client's long calls, which it can look at, wait for and cancel: by the tasks extension, or by tools.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use parking_lot::Mutex;
use rmcp::model::{self, DetailedTask, TaskPayload};
use sctl_api::{
    Code, Error, Progress, Reply, Request, Result,
    ops::tasks::{self, CancelTask, GetTask, TaskListing, TaskStatus, WaitTask},
    text,
};
use serde_json::Value;
use tokio::sync::watch;

use crate::tools;

/// Of the tasks that have ended.
const KEPT: usize = 200;
const POLL_MS: u64 = 250;

/// Oldest first. Dropping it cancels them.
#[derive(Default)]
pub struct Tasks(Mutex<Vec<Arc<Task>>>);

pub struct Task {
    id: String,
    name: &'static str,
    created: Timestamp,
    state: watch::Sender<(Timestamp, State)>,
}

#[derive(Clone)]
enum State {
    Working,
    /// For the person, in these words.
    Waiting(String),
    Done(Result<Reply>),
    Cancelled,
}

impl Tasks {
    pub fn begin(&self, name: &'static str) -> Arc<Task> {
        let created = Timestamp::now();
        let state = watch::Sender::new((created, State::Working));
        let task = Arc::new(Task { id: sctl_wire::random_hex::<8>(), name, created, state });
        let mut tasks = self.0.lock();
        if tasks.len() >= KEPT
            && let Some(oldest) = tasks.iter().position(|task| task.state.borrow().1.has_ended())
        {
            tasks.remove(oldest);
        }
        tasks.push(task.clone());
        task
    }

    pub fn find(&self, id: &str) -> Result<Arc<Task>> {
        let found = self.0.lock().iter().find(|task| task.id == id).cloned();
        found.ok_or_else(|| Code::NotFound.error(format!("Unknown task: {}", text::label(id, 64))))
    }

    /// Runs one of the task tools.
    pub async fn answer(&self, request: &Request) -> Result<Reply> {
        let mut reply = if let Some(GetTask { id }) = request.get() {
            Reply::new(&self.find(id)?.view())?
        } else if let Some(CancelTask { id }) = request.get() {
            Reply::new(&self.find(id)?.cancel().view())?
        } else if let Some(WaitTask { id, timeout }) = request.get() {
            let task = self.find(id)?;
            let _ = tokio::time::timeout(Duration::from_millis((*timeout).into()), task.ended()).await;
            Reply::new(&task.cancel().view())?
        } else {
            Reply::new(&TaskListing { tasks: self.0.lock().iter().map(|task| task.view()).collect() })?
        };
        reply.add("contentTrust", "untrusted-page-content")?;
        Ok(reply)
    }
}

impl Drop for Tasks {
    fn drop(&mut self) {
        for task in self.0.get_mut() {
            task.cancel();
        }
    }
}

impl Task {
    /// Runs the call until it ends or the task is cancelled. Dropping the future cancels the task.
    pub fn drive(self: Arc<Self>, call: impl Future<Output = Result<Reply>>) -> impl Future<Output = Result<Reply>> {
        let task = CancelOnDrop(self);
        async move {
            tokio::select! {
                biased;
                () = task.0.ended() => {}
                result = call => task.0.enter(State::Done(result)),
            }
            match &task.0.state.borrow().1 {
                State::Done(result) => result.clone(),
                _ => Err(Code::OperationExpired.error("the task was cancelled; its earlier steps have happened")),
            }
        }
    }

    /// Notes the waits for the person that `progress` hears of. An empty notice ends one.
    pub fn follow(self: &Arc<Self>, progress: Progress) -> Progress {
        let task = self.clone();
        Arc::new(move |notice| {
            task.enter(if notice.is_empty() { State::Working } else { State::Waiting(notice.into()) });
            progress(notice);
        })
    }

    pub fn cancel(&self) -> &Self {
        self.enter(State::Cancelled);
        self
    }

    pub fn view(&self) -> tasks::Task {
        let (status, result, error) = match &self.state.borrow().1 {
            State::Working => (TaskStatus::Working, None, None),
            State::Waiting(_) => (TaskStatus::InputRequired, None, None),
            State::Done(Ok(reply)) => (TaskStatus::Completed, reply.output().ok(), None),
            State::Done(Err(error)) => (TaskStatus::Failed, None, Some(error.to_string())),
            State::Cancelled => (TaskStatus::Cancelled, None, None),
        };
        tasks::Task { id: self.id.clone(), name: self.name.into(), status, result, error }
    }

    /// In the extension's terms, where a tool's error is a result, and `input_required` is for what the client can
    /// answer. The person's answer is not.
    pub fn detailed(&self) -> DetailedTask {
        let (updated, state) = self.state.borrow().clone();
        let mut task =
            model::Task::new(&self.id, model::TaskStatus::Working, self.created.to_string(), updated.to_string())
                .with_poll_interval_ms(POLL_MS);
        let payload = match state {
            State::Working => TaskPayload::Working,
            State::Waiting(notice) => {
                task.status_message = Some(notice);
                TaskPayload::Working
            }
            State::Done(result) => match serde_json::to_value(tools::result(result)) {
                Ok(Value::Object(result)) => TaskPayload::Completed { result },
                _ => TaskPayload::Cancelled,
            },
            State::Cancelled => TaskPayload::Cancelled,
        };
        DetailedTask::new(task, payload)
    }

    async fn ended(&self) {
        let _ = self.state.subscribe().wait_for(|(_, state)| state.has_ended()).await;
    }

    /// A task that has ended stays as it is.
    fn enter(&self, next: State) {
        self.state.send_if_modified(|now| {
            let changes = !now.1.has_ended();
            if changes {
                *now = (Timestamp::now(), next);
            }
            changes
        });
    }
}

impl State {
    fn has_ended(&self) -> bool {
        matches!(self, Self::Done(_) | Self::Cancelled)
    }
}

struct CancelOnDrop(Arc<Task>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// Takes `background` out of a call's arguments, since the operation knows nothing of it.
pub fn take_background(arguments: &mut Value) -> Result<bool> {
    if let Some(Ok(object)) = arguments.as_str().map(serde_json::from_str) {
        *arguments = Value::Object(object);
    }
    let given = arguments.as_object_mut().and_then(|fields| fields.remove("background")).unwrap_or_default();
    match given.as_str().map_or_else(|| given.to_string(), Into::into).as_str() {
        "true" => Ok(true),
        "false" | "null" | "" => Ok(false),
        _ => Err(Error::invalid("background must be true or false")),
    }
}
