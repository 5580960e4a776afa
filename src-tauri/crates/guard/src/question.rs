//! What the person is asked, and in which words.

use std::path::PathBuf;

use sctl_api::{
    DataKind, Millis, TabId,
    state::{Answer, Choices, Privilege, Prompt},
    text,
};

use crate::{Asker, LoginUse, Preview, Want};

const MAX_QUOTED_LINES: usize = 2000;
const MAX_QUOTED_LENGTH: usize = 160;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Question {
    pub asker: Asker,
    pub topic: Topic,
    /// What raised it, so that the question can be withdrawn once something else has settled it.
    pub want: Want,
}

/// All that a prompt shows. An "Allow once" holds for an equal topic only, so what runs is what was shown.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Topic {
    /// `upgrade`: the client may read the site already.
    Site {
        site: String,
        upgrade: bool,
    },
    /// A rule has the person see each action on the site.
    Action {
        site: String,
        intent: String,
    },
    /// Any class that offers "Allow once" and "Always".
    Class {
        privileges: Vec<Privilege>,
        lines: Vec<String>,
    },
    Always {
        intent: String,
        preview: Preview,
    },
    Login(LoginUse),
    Handoff {
        tab: TabId,
        site: String,
        message: String,
        /// An agent's script has run in the page.
        scripted: bool,
    },
    /// The daemon runs under the open policy, and this browser was paired under the guarded one.
    Loosen,
}

impl Topic {
    pub(crate) fn files(paths: &[PathBuf], site: Option<&str>) -> Self {
        let mut folders: Vec<_> = paths.iter().map(|path| path.parent().unwrap_or(path)).collect();
        folders.sort();
        folders.dedup();
        let privilege =
            |folder: &std::path::Path| Privilege::Files { folder: folder.into(), site: site.map(Into::into) };
        Self::Class {
            privileges: folders.into_iter().map(privilege).collect(),
            lines: paths.iter().map(|path| path.display().to_string()).collect(),
        }
    }

    /// Whether the question outlives its caller, so that a late answer serves the retry.
    pub(crate) fn is_lasting(&self) -> bool {
        match self {
            Self::Site { .. } | Self::Loosen => true,
            Self::Class { privileges, lines } => {
                lines.is_empty() && privileges.iter().all(|p| matches!(p, Privilege::Personal { .. }))
            }
            Self::Action { .. } | Self::Always { .. } | Self::Login(_) | Self::Handoff { .. } => false,
        }
    }

    /// Whether having refused `self` is having refused `other`. Changing the details does not make a new question.
    pub(crate) fn refuses(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Site { site: a, .. }, Self::Site { site: b, .. })
            | (Self::Action { site: a, .. }, Self::Action { site: b, .. })
            | (Self::Always { intent: a, .. }, Self::Always { intent: b, .. }) => a == b,
            (Self::Class { privileges: a, .. }, Self::Class { privileges: b, .. }) => a.iter().any(|p| b.contains(p)),
            (Self::Login(a), Self::Login(b)) => a.login.id == b.login.id,
            (Self::Handoff { site: a, .. }, Self::Handoff { site: b, .. }) => a == b,
            _ => self == other,
        }
    }

    /// The ID of the extension that allowing this uninstalls.
    pub fn uninstalls(&self) -> Option<&str> {
        let Self::Always { preview, .. } = self else { return None };
        preview.uninstall.as_ref().map(|(id, _)| id.as_str())
    }

    pub(crate) fn choices(&self) -> Choices {
        match self {
            Self::Site { .. } => Choices::Site,
            Self::Class { .. } => Choices::OnceOrAlways,
            Self::Action { .. } | Self::Always { .. } => Choices::Once,
            Self::Login(_) => Choices::Lease,
            Self::Handoff { .. } => Choices::Done,
            Self::Loosen => Choices::Lasting,
        }
    }

    /// Whether the prompt has a button for this answer, other than Deny.
    pub fn is_allowed_by(&self, answer: Answer) -> bool {
        matches!(
            (self.choices(), answer),
            (Choices::Site, Answer::Site { .. })
                | (Choices::OnceOrAlways | Choices::Once | Choices::Lease | Choices::Done, Answer::Once)
                | (Choices::OnceOrAlways | Choices::Lasting, Answer::Always)
        )
    }

    /// Completes "The client asks to …". It names no page content, so an agent may hear it too.
    pub fn request(&self) -> String {
        match self {
            Self::Site { site, upgrade: false } => format!("use {site}"),
            Self::Site { site, upgrade: true } | Self::Action { site, .. } => format!("act on {site}"),
            Self::Class { privileges, .. } => match privileges.first() {
                Some(Privilege::Files { site: Some(site), .. }) => format!("send files to {site}"),
                Some(Privilege::Files { site: None, .. }) => "open a file on this computer".into(),
                other => other.map(ToString::to_string).unwrap_or_default(),
            },
            Self::Always { intent, .. } => intent.to_lowercase(),
            Self::Login(LoginUse { login, origin, .. }) => format!("use the login “{}” on {origin}", login.label),
            Self::Handoff { site, .. } => format!("hand over its tab on {site}"),
            Self::Loosen => "work without asking".into(),
        }
    }
}

impl Question {
    pub(crate) fn prompt(&self, id: u32, expires_at: Millis, browser: &str) -> Prompt {
        let client = text::label(&self.asker.client, 40);
        let (worded, action);
        let (meaning, lines): (&str, &[String]) = match &self.topic {
            Topic::Site { upgrade: false, .. } => {
                ("Allow lets it read, click and type there, signed in as you. Read only lets it just look.", &[])
            }
            Topic::Site { upgrade: true, .. } => {
                ("So far it may only read there. Allow lets it click and type too, signed in as you.", &[])
            }
            Topic::Action { intent, .. } => {
                action = [std::slice::from_ref(intent), &self.asker.seen_as].concat();
                ("Your rule for this site asks before every action. This one is:", &action)
            }
            Topic::Class { privileges, lines } => (class_meaning(privileges.first()), lines),
            Topic::Always { preview, .. } => (&preview.note, &preview.lines),
            Topic::Login(LoginUse { login, origin, .. }) => {
                let others = login.origins.iter().filter(|other| *other != origin);
                let also = others.fold(String::new(), |all, other| {
                    format!("{all}{} {other}", if all.is_empty() { ", there and on" } else { "," })
                });
                worded = format!(
                    "For 2 minutes it can have the login filled into this one tab{also}. It never sees the values."
                );
                (&worded, &[])
            }
            Topic::Handoff { site, message, scripted, .. } => {
                let warning = match scripted {
                    true => " An agent’s script has run in this page and could see what you type: reload it first.",
                    false => "",
                };
                return Prompt {
                    id,
                    title: format!("“{client}” needs you on {}", text::printable(site)),
                    body: format!(
                        "Its tab is now in front, in the browser {browser}. No agent can read it while this question is \
                         open. Press Done when you have finished. The client’s name is not verified.{warning}"
                    ),
                    quoted: vec![text::printable(&message.split_whitespace().collect::<Vec<_>>().join(" "))],
                    uninstall: None,
                    choices: self.topic.choices(),
                    expires_at,
                };
            }
            Topic::Loosen => {
                return Prompt {
                    id,
                    title: format!("Let all agents use {browser} without asking?"),
                    body: "sctl was started with --policy open, and this browser was paired under the guarded policy. \
                           If you allow it, any agent can read and act on any site, signed in as you. If you did not \
                           start sctl that way, deny."
                        .into(),
                    quoted: Vec::new(),
                    uninstall: None,
                    choices: self.topic.choices(),
                    expires_at,
                };
            }
        };
        let place = if browser.is_empty() { String::new() } else { format!("in the browser {browser}, ") };
        let mut quoted: Vec<_> = lines.iter().take(MAX_QUOTED_LINES).map(|line| shorten(line)).collect();
        if lines.len() > MAX_QUOTED_LINES {
            quoted.push(format!("… and {} more", lines.len() - MAX_QUOTED_LINES));
        }
        Prompt {
            id,
            title: format!("Let “{client}” {}?", text::printable(&self.topic.request())),
            body: format!("This is {place}from a client whose name is not verified. {meaning}"),
            quoted,
            uninstall: self.topic.uninstalls().map(Into::into),
            choices: self.topic.choices(),
            expires_at,
        }
    }
}

fn class_meaning(privilege: Option<&Privilege>) -> &'static str {
    match privilege {
        Some(Privilege::Files { .. }) => "Always also covers the other files in the same folder.",
        Some(Privilege::Personal { data: DataKind::Tabs }) => {
            "It did not open these tabs. Always covers any of your tabs."
        }
        Some(Privilege::Personal { data: DataKind::Clipboard }) => "It will see whatever you copied last.",
        Some(Privilege::Personal { .. }) => "Sites that you have blocked stay out of its reach.",
        Some(Privilege::Credentials { .. }) => "With these, it can pass for you outside this browser too.",
        _ => "This cannot be undone from sctl.",
    }
}

/// Cuts from the middle, because the end of a path is what tells files apart.
fn shorten(line: &str) -> String {
    let length = line.chars().count();
    if length <= MAX_QUOTED_LENGTH {
        return text::printable(line);
    }
    let half = MAX_QUOTED_LENGTH / 2;
    text::label(line, half) + &text::printable(&line.chars().skip(length - half).collect::<String>())
}
