//! Long calls as tasks. The MCP server keeps those and answers these tools itself, so they never reach the daemon.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::daemon_tool;
use crate::{
    Entry, Operation,
    ops::flow::{RunFlow, WatchUntil},
};

/// The tools whose every call is a task.
pub const RECORDED: [&str; 2] = [RunFlow::SPEC.name, WatchUntil::SPEC.name];
pub const TOOLS: [&str; 4] = [GetTask::SPEC.name, ListTasks::SPEC.name, CancelTask::SPEC.name, WaitTask::SPEC.name];

pub(crate) fn entries() -> Vec<Entry> {
    vec![Entry::of::<GetTask>(), Entry::of::<ListTasks>(), Entry::of::<CancelTask>(), Entry::of::<WaitTask>()]
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Task {
    pub id: String,
    /// Of the tool.
    pub name: String,
    pub status: TaskStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
    /// `CODE: message`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskStatus {
    Working,
    /// It waits for the person.
    InputRequired,
    Completed,
    Failed,
    Cancelled,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TaskListing {
    pub tasks: Vec<Task>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct GetTask {
    pub id: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ListTasks {}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct CancelTask {
    pub id: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct WaitTask {
    pub id: String,
    /// Milliseconds
    #[schemars(range(min = 0, max = 3_600_000))]
    pub timeout: u32,
}

daemon_tool!(GetTask => Task, "get_task", Reads, Flows, Local, "Look at a task", "A task's status and result.");
daemon_tool!(ListTasks => TaskListing, "list_tasks", Reads, Flows, Local, "List tasks",
    "List your run_flow and watch_until calls, as tasks.");
daemon_tool!(CancelTask => Task, "cancel_task", Adds, Flows, Local, "Cancel a task",
    "Stop a task before its next action.");
daemon_tool!(WaitTask => Task, "wait_task", Reads, Flows, Local, "Wait for a task",
    "Wait for a task to end. On timeout it is cancelled.");
