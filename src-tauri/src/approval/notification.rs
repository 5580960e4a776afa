//! The notification that leads to a dialog. It carries no answer, because any program on the session bus could
//! forge one.

use notify_rust::{Notification, NotificationResponse};
use tokio::sync::oneshot;

use crate::os;

/// Withdraws the notification when dropped, where the system allows that.
pub struct Shown {
    _withdraw: oneshot::Sender<()>,
}

pub fn show(title: &str, question: String) -> Shown {
    let (withdraw, withdrawn) = oneshot::channel();
    let mut notification = Notification::new();
    notification.appname("sctl").summary(title);
    tokio::spawn(async move {
        if let Err(cause) = deliver(notification, &question, withdrawn).await {
            tracing::debug!("no notification was shown: {cause}");
        }
    });
    Shown { _withdraw: withdraw }
}

fn on_response(response: &NotificationResponse) {
    if response.is_default_action() {
        os::dialog::raise();
    }
}

#[cfg(target_os = "linux")]
async fn deliver(
    mut notification: Notification,
    question: &str,
    withdrawn: oneshot::Receiver<()>,
) -> notify_rust::error::Result<()> {
    // Notification servers read the body as markup.
    notification.body(&gtk::glib::markup_escape_text(question)).icon("dialog-question").action("default", "Show");
    let handle = notification.show_async().await?;
    tokio::select! {
        () = handle.wait_for_action_async(on_response) => {}
        _ = withdrawn => {}
    }
    handle.close_async().await;
    Ok(())
}

#[cfg(not(target_os = "linux"))]
async fn deliver(
    mut notification: Notification,
    question: &str,
    _withdrawn: oneshot::Receiver<()>,
) -> notify_rust::error::Result<()> {
    notification.body(question);
    // Not on the runtime's blocking pool: the wait can outlast the app.
    let (done, delivered) = oneshot::channel();
    std::thread::spawn(move || done.send(notification.show().and_then(|handle| handle.wait_for_response(on_response))));
    delivered.await.unwrap_or(Ok(()))
}
