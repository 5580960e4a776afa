//! One `tools/call`: to the pipeline, unless it is about the server's own tasks or the client can ask its user.

use std::{sync::Arc, time::Duration};

use rmcp::{
    RoleServer,
    model::{CallToolRequestParams, CallToolResponse, CreateTaskResult, ProgressNotificationParam},
    service::RequestContext,
};
use sctl_api::{
    Code, Operation, Progress, Reply, Result,
    ops::{confirm::ConfirmAction, desk::BrowserOpen, tasks},
};
use serde_json::Value;
use tokio::sync::watch;

use crate::{Host, confirm, gateway, tasks::take_background, tools, visit::Visit};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(10);

pub struct Calling<'a> {
    pub host: &'a Host,
    pub visit: &'a Visit,
    pub context: &'a RequestContext<RoleServer>,
}

impl Calling<'_> {
    pub async fn run(&self, request: CallToolRequestParams) -> CallToolResponse {
        let (notices, waiting) = watch::channel(String::new());
        let progress: Progress = Arc::new(move |notice| drop(notices.send_replace(notice.into())));
        let response = tokio::select! {
            biased;
            () = self.context.ct.cancelled() => Err(Code::OperationExpired.error("the client cancelled the call")),
            response = self.route(request, progress) => response,
            () = self.accompany_wait(waiting) => {
                Err(Code::OperationExpired.error("the client left while the person was being asked"))
            }
        };
        response.unwrap_or_else(|error| tools::result(Err(error)).into())
    }

    async fn route(&self, mut request: CallToolRequestParams, progress: Progress) -> Result<CallToolResponse> {
        let arguments = Value::Object(request.arguments.take().unwrap_or_default());
        let (entry, mut arguments) = match &*request.name {
            gateway::NAME => match gateway::route(arguments, &self.host.sets)? {
                gateway::Route::Answer(reply) => return Ok(success(reply)),
                gateway::Route::Call(entry, arguments) => (entry, arguments),
            },
            name => (tools::find(name)?, arguments),
        };
        let name = entry.spec.name;
        if tasks::RECORDED.contains(&name) {
            if !take_background(&mut arguments)? {
                let task = self.visit.tasks.begin(name);
                let call = self.visit.call(name, arguments, task.follow(progress));
                return task.drive(call).await.map(success);
            }
            entry.decode(arguments.clone())?;
            return self.in_background(name, arguments);
        }
        if tasks::TOOLS.contains(&name) {
            let request = entry.decode(arguments)?;
            return self.while_there(self.visit.tasks.answer(&request)).await.map(success);
        }
        if name == ConfirmAction::SPEC.name
            && confirm::can_ask(self.context)
            && let Some(ConfirmAction { message }) = entry.decode(arguments.clone())?.get()
        {
            return self
                .while_there(self.host.confirmations.ask((&self.visit.label, message), &request, self.context))
                .await;
        }
        if name == BrowserOpen::SPEC.name
            && let Some(BrowserOpen { headed: None }) = entry.decode(arguments.clone())?.get()
        {
            arguments = serde_json::json!({"headed": self.host.headed});
        }
        self.visit.call(name, arguments, progress).await.map(success)
    }

    fn in_background(&self, name: &'static str, arguments: Value) -> Result<CallToolResponse> {
        let task = self.visit.tasks.begin(name);
        let response = match self.context.client_capabilities().is_some_and(|client| client.supports_tasks()) {
            true => CreateTaskResult::new(task.detailed().task).into(),
            false => success(Reply::new(&task.view())?),
        };
        let call = self.visit.call(name, arguments, task.follow(Arc::new(|_| {})));
        tokio::spawn(task.drive(call));
        Ok(response)
    }

    async fn while_there<T>(&self, wait: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            result = wait => result,
            _ = self.host.client_gone.wait() => Err(Code::OperationExpired.error("the client left")),
        }
    }

    /// Reports progress while a call waits for the person. Returns only if the client then leaves: other calls may
    /// still finish after stdin has closed, but nobody should approve a request that has no caller.
    async fn accompany_wait(&self, mut waiting: watch::Receiver<String>) {
        for count in 1u32.. {
            let Ok(notice) = waiting.wait_for(|notice| !notice.is_empty()).await.map(|notice| notice.clone()) else {
                return std::future::pending().await;
            };
            if let Some(token) = self.context.meta.get_progress_token() {
                let progress = ProgressNotificationParam::new(token, count.into()).with_message(notice);
                let _ = self.context.peer.notify_progress(progress).await;
            }
            tokio::select! {
                _ = self.host.client_gone.wait() => return,
                () = tokio::time::sleep(PROGRESS_INTERVAL) => {}
                Ok(()) = waiting.changed() => {}
            }
        }
    }
}

fn success(reply: Reply) -> CallToolResponse {
    tools::result(Ok(reply)).into()
}
