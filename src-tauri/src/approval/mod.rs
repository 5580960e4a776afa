//! How the daemon reaches the person.

mod notification;
pub mod question;

use futures_util::{FutureExt, future::BoxFuture};
use sctl_api::state::{Answer, Prompt};
use sctl_daemon::Person;
use tokio::sync::{Notify, oneshot};

use crate::os;

#[derive(Default)]
pub struct Desk {
    /// A second launch has asked for the window.
    pub window_wanted: Notify,
}

impl Person for Desk {
    fn ask(&self, prompt: Prompt) -> BoxFuture<'static, Option<Answer>> {
        async move {
            let (reply, answer) = oneshot::channel();
            let title = prompt.title.clone();
            os::dialog::open(prompt, reply);
            let _shown = notification::show("An agent is waiting for you", title);
            answer.await.ok()
        }
        .boxed()
    }

    fn notify(&self, title: &'static str, body: String) -> BoxFuture<'static, ()> {
        async move {
            let _shown = notification::show(title, body);
            std::future::pending().await
        }
        .boxed()
    }

    fn show(&self) {
        self.window_wanted.notify_one();
    }
}
