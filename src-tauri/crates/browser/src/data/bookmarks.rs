//! Bookmarks. Removing them is in [`super::removal`].

use std::collections::HashMap;

use futures_util::future::try_join_all;
use sctl_api::{
    Error, Result,
    ops::data::{BookmarkKind, BookmarkNode, Limit},
};
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::json;

use super::{Data, Json, distinct, not_found, page, refusal_as, without_nulls};
use crate::result;

/// The same in every Chromium browser. The IDs and titles of the folders below it are not.
const ROOT: &str = "0";

/// A node as Chrome gives it.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    pub(super) id: String,
    pub(super) parent_id: Option<String>,
    #[serde(default)]
    pub(super) index: usize,
    pub(super) title: String,
    pub(super) url: Option<String>,
    date_added: Option<f64>,
    /// Only from `getSubTree`.
    #[serde(default)]
    pub(super) children: Vec<Node>,
    /// Set on what a policy manages.
    unmodifiable: Option<String>,
}

impl Node {
    pub(super) fn check_changeable(&self) -> Result<()> {
        match self.parent_id.as_deref() {
            None | Some(ROOT) => {
                Err(Error::invalid(format!("{} is one of the browser's own folders, which stay as they are", self.id)))
            }
            Some(_) if self.unmodifiable.is_some() => {
                Err(Error::invalid(format!("{} is managed by a policy", self.id)))
            }
            Some(_) => Ok(()),
        }
    }

    fn is_shown(&self, data: Data<'_>) -> bool {
        self.url.as_ref().is_none_or(|url| !data.screen.hides(url))
    }

    fn listed(self, child_count: usize, path: Option<Vec<String>>) -> BookmarkNode {
        let Self { id, parent_id, index, title, url, date_added, .. } = self;
        let (kind, child_count) =
            if url.is_some() { (BookmarkKind::Bookmark, None) } else { (BookmarkKind::Folder, Some(child_count)) };
        BookmarkNode {
            id,
            kind,
            title,
            url,
            parent_id,
            index,
            added_at: date_added.map(|ms| ms as i64),
            child_count,
            path,
        }
    }
}

/// The folders above some nodes.
pub(super) struct Ancestors(HashMap<String, Node>);

impl Ancestors {
    /// Takes one round trip for each level.
    pub async fn of(data: Data<'_>, nodes: &[Node]) -> Result<Self> {
        let mut known = HashMap::new();
        let mut wanted: Vec<_> = nodes.iter().filter_map(|node| node.parent_id.clone()).collect();
        loop {
            wanted.retain(|id| id != ROOT && !known.contains_key(id));
            if wanted.is_empty() {
                return Ok(Self(known));
            }
            let level: Vec<Node> = data.relay.chrome("bookmarks.get", json!([distinct(&wanted)])).await?;
            wanted = level.iter().filter_map(|node| node.parent_id.clone()).collect();
            known.extend(level.into_iter().map(|node| (node.id.clone(), node)));
        }
    }

    /// Innermost first, without the root.
    pub fn above<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = &'a Node> {
        std::iter::successors(Some(node), |node| self.0.get(node.parent_id.as_ref()?)).skip(1)
    }

    pub fn path(&self, node: &Node) -> Vec<String> {
        let mut titles: Vec<_> = self.above(node).map(|folder| folder.title.clone()).collect();
        titles.reverse();
        titles
    }
}

pub async fn list(data: Data<'_>, folder: Option<&str>, recursive: bool, limit: Option<Limit>) -> Result<Json> {
    let id = folder.unwrap_or(ROOT);
    if recursive {
        let mut pending = as_folder(look_up(data, "bookmarks.getSubTree", id).await?)?.children;
        pending.reverse();
        let mut nodes = Vec::new();
        while let Some(mut node) = pending.pop() {
            let count = node.children.len();
            pending.extend(std::mem::take(&mut node.children).into_iter().rev());
            nodes.extend(node.is_shown(data).then(|| node.listed(count, None)));
        }
        return Ok(page("nodes", nodes, usize::MAX));
    }
    let limit = Limit::of(limit);
    let children = data.first("bookmarks.getChildren", json!([id]), limit);
    let (_, children) = tokio::try_join!(biased; async { as_folder(get(data, id).await?) }, children)?;
    describe(data, children, limit, false).await
}

pub async fn search(data: Data<'_>, query: &str, limit: Option<Limit>) -> Result<Json> {
    let limit = Limit::of(limit);
    describe(data, data.first("bookmarks.search", json!([query]), limit).await?, limit, true).await
}

/// A folder, if there is no `url`.
pub async fn create(
    data: Data<'_>,
    title: &str,
    url: Option<&str>,
    folder: Option<&str>,
    index: Option<u32>,
) -> Result<Json> {
    if let Some(folder) = folder {
        destination(data, folder, index).await?;
    }
    let details = json!({"title": title, "url": url, "parentId": folder, "index": index});
    let created: Node = data.relay.chrome("bookmarks.create", json!([without_nulls(details)])).await?;
    Ok(result!({"id": created.id}))
}

pub async fn move_to(data: Data<'_>, ids: &[String], folder: &str, mut index: Option<u32>) -> Result<Json> {
    let ids = distinct(ids);
    let nodes = try_join_all(ids.iter().map(|id| get(data, id)));
    let (nodes, destination) = tokio::try_join!(biased; nodes, destination(data, folder, index))?;
    nodes.iter().try_for_each(Node::check_changeable)?;
    if nodes.iter().any(|node| node.url.is_none()) {
        let ancestors = Ancestors::of(data, std::slice::from_ref(&destination)).await?;
        if let Some(own) = ancestors.above(&destination).chain([&destination]).find(|above| ids.contains(&above.id)) {
            return Err(Error::invalid(format!(
                "the folder {} cannot move into itself or into a folder in it",
                own.id
            )));
        }
    }
    for id in &ids {
        let place = without_nulls(json!({"parentId": folder, "index": index}));
        let moved: Node = data.relay.chrome("bookmarks.move", json!([id, place])).await?;
        index = index.map(|_| moved.index as u32 + 1);
    }
    Ok(result!({"ids": ids}))
}

pub async fn edit(data: Data<'_>, id: &str, title: Option<&str>, url: Option<&str>) -> Result<Json> {
    let node = get(data, id).await?;
    node.check_changeable()?;
    if node.url.is_none() && url.is_some() {
        return Err(Error::invalid(format!("{id} is a folder, which has no URL")));
    }
    data.call("bookmarks.update", json!([id, without_nulls(json!({"title": title, "url": url}))])).await?;
    Ok(result!({"id": id}))
}

async fn describe(data: Data<'_>, mut nodes: Vec<Node>, limit: usize, with_paths: bool) -> Result<Json> {
    nodes.retain(|node| node.is_shown(data));
    nodes.truncate(limit + 1);
    let counts =
        nodes.iter().map(|node| async { if node.url.is_some() { Ok(0) } else { child_count(data, &node.id).await } });
    let (counts, ancestors) =
        tokio::try_join!(try_join_all(counts), Ancestors::of(data, if with_paths { &nodes } else { &[] }))?;
    let listed = nodes.into_iter().zip(counts).map(|(node, count)| {
        let path = with_paths.then(|| ancestors.path(&node));
        node.listed(count, path)
    });
    Ok(page("nodes", listed, limit))
}

/// Chrome's own errors for a bad place are vague.
async fn destination(data: Data<'_>, id: &str, index: Option<u32>) -> Result<Node> {
    let folder = as_folder(get(data, id).await?)?;
    if folder.parent_id.is_none() {
        return Err(Error::invalid("nothing can go directly under the root; choose one of its folders"));
    }
    if let Some(index) = index.filter(|index| *index > 0) {
        let count = child_count(data, id).await?;
        if index as usize > count {
            return Err(Error::invalid(format!("index {index} is beyond the folder's {count} items")));
        }
    }
    Ok(folder)
}

pub(super) async fn child_count(data: Data<'_>, folder: &str) -> Result<usize> {
    Ok(data.relay.chrome::<Vec<IgnoredAny>>("bookmarks.getChildren", json!([folder])).await?.len())
}

async fn get(data: Data<'_>, id: &str) -> Result<Node> {
    look_up(data, "bookmarks.get", id).await
}

pub(super) async fn look_up(data: Data<'_>, function: &str, id: &str) -> Result<Node> {
    let missing = || not_found("bookmark or folder", id);
    let found: Vec<Node> = data.relay.chrome(function, json!([id])).await.map_err(refusal_as(missing()))?;
    found.into_iter().find(|node| node.is_shown(data)).ok_or_else(missing)
}

fn as_folder(node: Node) -> Result<Node> {
    match node.url {
        Some(_) => Err(Error::invalid(format!("{} is a bookmark, not a folder", node.id))),
        None => Ok(node),
    }
}
