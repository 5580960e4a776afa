//! Chrome replays a logged object without its preview. That is fetched when the console is first read.

use futures_util::future::join_all;
use sctl_api::ops::debug::Source;
use serde_json::{Value, json};

use super::{Content, Message};
use crate::{debug::sessions::briefly, tab::Tab};

/// Of the newest messages. Each object takes a command.
const MOST_MESSAGES: usize = 200;

/// A page cannot forge this by what it logs, since a quote in a string is escaped.
pub fn lacks_previews(params: &str) -> bool {
    params.contains("\"className\"") && !params.contains("\"preview\"")
}

pub async fn add_previews(tab: &Tab) {
    let due: Vec<_> = {
        let ring = &mut tab.recorder.lock().console;
        let take = |message: &mut Message| Some((message.previews_in.take()?, message.clone()));
        ring.numbers().filter_map(|seq| Some((seq, ring.update(seq, take)??))).collect()
    };
    let newest = due.into_iter().rev().take(MOST_MESSAGES);
    briefly(tab, join_all(newest.map(|(seq, (session, message))| complete(tab, seq, session, message)))).await;
}

async fn complete(tab: &Tab, seq: u64, session: Option<String>, message: Message) -> Option<()> {
    let Content::Raw(_, params) = &message.content else { return None };
    let mut params: Value = serde_json::from_str(params).ok()?;
    for argument in params["args"].as_array_mut()?.iter_mut().filter(|argument| argument["objectId"].is_string()) {
        let call = json!({
            "objectId": argument["objectId"],
            "functionDeclaration": "function(){return this}",
            "generatePreview": true,
            "silent": true,
        });
        *argument = tab.send::<Value>(session.as_deref(), "Runtime.callFunctionOn", call).await.ok()?["result"].take();
    }
    let content = Message::new(message.origin, None, Source::Console, &params.to_string())?.content;
    tab.recorder.lock().console.update(seq, |message| message.content = content)
}
