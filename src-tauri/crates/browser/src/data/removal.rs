//! Removing bookmarks: saying exactly what will go, and putting it back.

use std::collections::HashSet;

use futures_util::future::try_join_all;
use sctl_api::{Code, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Data,
    bookmarks::{Ancestors, Node, child_count, look_up},
    distinct, without_nulls,
};

/// Subtrees, none of them inside another, each with the titles of the folders above it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Removal(Vec<(Vec<String>, Node)>);

impl Removal {
    pub async fn plan(data: Data<'_>, ids: &[String]) -> Result<Self> {
        let ids = distinct(ids);
        let nodes = try_join_all(ids.iter().map(|id| look_up(data, "bookmarks.getSubTree", id))).await?;
        nodes.iter().try_for_each(Node::check_changeable)?;
        let ancestors = Ancestors::of(data, &nodes).await?;
        let listed: HashSet<_> = nodes.iter().map(|node| node.id.clone()).collect();
        let outermost = nodes.into_iter().filter(|node| !ancestors.above(node).any(|above| listed.contains(&above.id)));
        Ok(Self(outermost.map(|node| (ancestors.path(&node), node)).collect()))
    }

    /// Bookmarks and folders, contents included.
    pub fn counts(&self) -> (usize, usize) {
        let (mut bookmarks, mut folders) = (0, 0);
        self.visit(|_, node| *if node.url.is_some() { &mut bookmarks } else { &mut folders } += 1);
        (bookmarks, folders)
    }

    /// A line for each item, with its folder path.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        self.visit(|path, node| {
            lines.push(format!("{path} / {} — {}", node.title, node.url.as_deref().unwrap_or("folder")))
        });
        lines
    }

    pub async fn carry_out(&self, data: Data<'_>) -> Result<()> {
        data.call_each("bookmarks.removeTree", self.0.iter().map(|(_, node)| json!([node.id]))).await
    }

    /// Puts each subtree back in its place, or in Chrome's default folder if that place is gone. IDs and dates are new.
    pub async fn undo(mut self, data: Data<'_>) -> Result<()> {
        self.0.sort_by_key(|(_, node)| node.index);
        for (_, top) in &self.0 {
            let parent = top.parent_id.as_deref().unwrap_or_default();
            let place = match child_count(data, parent).await {
                Ok(count) => (Some(parent.to_owned()), Some(top.index.min(count))),
                Err(error) if error.code == Code::InvalidRequest => (None, None),
                Err(error) => return Err(error),
            };
            let mut pending = vec![(top, place)];
            while let Some((node, (parent, index))) = pending.pop() {
                let details = json!({"title": node.title, "url": node.url, "parentId": parent, "index": index});
                let made: Node = data.relay.chrome("bookmarks.create", json!([without_nulls(details)])).await?;
                pending.extend(node.children.iter().rev().map(|child| (child, (Some(made.id.clone()), None))));
            }
        }
        Ok(())
    }

    fn visit(&self, mut each: impl FnMut(&str, &Node)) {
        let mut pending: Vec<_> = self.0.iter().rev().map(|(path, node)| (path.join(" / "), node)).collect();
        while let Some((path, node)) = pending.pop() {
            each(&path, node);
            pending.extend(node.children.iter().rev().map(|child| (format!("{path} / {}", node.title), child)));
        }
    }
}
