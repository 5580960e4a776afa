//! What the dialogs of every system share: their buttons, their wording and what a press means.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use sctl_api::{
    Millis,
    state::{Answer, Choices},
};

/// How long a new dialog ignores every button but Deny, so that a click meant for another window grants nothing.
pub const ARMING_DELAY: Duration = Duration::from_millis(700);

pub const WINDOW_TITLE: &str = "sctl request";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Button {
    Deny,
    ReadOnly,
    Allow,
    Once,
    Always,
    /// Allow, where the only grant there is lasts.
    Lasting,
    Lease,
    Done,
}

/// The two choices of the site question. The default is the narrowest.
#[derive(Debug, Clone, Copy, Default)]
pub struct Scope {
    pub every_site: bool,
    pub always: bool,
}

impl Button {
    /// The buttons that stand beside Deny, from the narrowest grant to the widest.
    pub fn granting(choices: Choices) -> &'static [Self] {
        match choices {
            Choices::Site => &[Self::ReadOnly, Self::Allow],
            Choices::OnceOrAlways => &[Self::Once, Self::Always],
            Choices::Once => &[Self::Once],
            Choices::Lasting => &[Self::Lasting],
            Choices::Lease => &[Self::Lease],
            Choices::Done => &[Self::Done],
        }
    }

    /// The label, with the system's `mnemonic` marker before its access key.
    pub fn label(self, mnemonic: &str) -> String {
        let label = match self {
            Self::Deny => "_Deny",
            Self::ReadOnly => "_Read only",
            Self::Allow | Self::Lasting => "_Allow",
            Self::Once => "_Allow once",
            Self::Always => "Al_ways",
            Self::Lease => "_Allow for 2 minutes",
            Self::Done => "D_one",
        };
        label.replace('_', mnemonic)
    }

    pub fn answer(self, Scope { every_site, always }: Scope) -> Answer {
        match self {
            Self::Deny => Answer::Deny,
            Self::ReadOnly | Self::Allow => Answer::Site { read_only: self == Self::ReadOnly, every_site, always },
            Self::Once | Self::Lease | Self::Done => Answer::Once,
            Self::Always | Self::Lasting => Answer::Always,
        }
    }
}

/// What silence will do, and when.
#[cfg_attr(target_os = "macos", allow(dead_code))]
pub fn countdown(expires_at: Millis) -> String {
    let deadline = UNIX_EPOCH + Duration::from_millis(expires_at.try_into().unwrap_or(0));
    countdown_from(deadline.duration_since(SystemTime::now()).unwrap_or_default())
}

fn countdown_from(left: Duration) -> String {
    let seconds = left.as_millis().div_ceil(1000);
    format!("With no answer, this is refused in {}:{:02}.", seconds / 60, seconds % 60)
}

/// Introduces a prompt's quoted lines.
pub fn quote_caption(lines: &[String]) -> String {
    let count = if lines.len() > 1 { format!(" ({} lines)", lines.len()) } else { String::new() };
    format!("Quoted text, not sctl’s own words{count}:")
}

/// A prompt's body with its first quoted lines marked, for dialogs that take one block of text and cannot scroll.
#[cfg(any(test, not(target_os = "linux")))]
pub fn body_with_quotes(body: &str, quoted: &[String]) -> String {
    const FITTING_LINES: usize = 10;
    if quoted.is_empty() {
        return body.into();
    }
    let mut text = format!("{body}\n\n{}", quote_caption(quoted));
    text.extend(quoted.iter().take(FITTING_LINES).map(|line| format!("\n  │ “{line}”")));
    if quoted.len() > FITTING_LINES {
        text += &format!("\n\nThere are {} more. Read them all in sctl’s Activity page.", quoted.len() - FITTING_LINES);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_site_question_uses_the_scope() {
        let scope = Scope { every_site: true, always: false };
        let answers = |choices| Button::granting(choices).iter().map(|button| button.answer(scope)).collect::<Vec<_>>();
        let site = |read_only| Answer::Site { read_only, every_site: true, always: false };
        assert_eq!(answers(Choices::Site), [site(true), site(false)]);
        assert_eq!(answers(Choices::OnceOrAlways), [Answer::Once, Answer::Always]);
        assert_eq!(answers(Choices::Once), [Answer::Once]);
        assert_eq!(answers(Choices::Lasting), [Answer::Always]);
        assert_eq!(Button::Deny.answer(scope), Answer::Deny);
    }

    #[test]
    fn a_dialog_that_cannot_scroll_counts_the_lines_that_it_leaves_out() {
        let lines: Vec<String> = (1..=2000).map(|number| format!("Bookmark {number}")).collect();
        let text = body_with_quotes("Body", &lines);
        assert!(text.contains("(2000 lines)") && text.contains("“Bookmark 10”\n\nThere are 1990 more."));
        assert!(body_with_quotes("Body", &lines[..10]).ends_with("“Bookmark 10”"));
        assert_eq!(body_with_quotes("Body", &[]), "Body");
    }

    #[test]
    fn the_countdown_rounds_up_and_stops_at_zero() {
        assert!(countdown_from(Duration::from_millis(299_001)).ends_with(" 5:00."));
        assert!(countdown_from(Duration::from_secs(69)).ends_with(" 1:09."));
        assert!(countdown(-5).ends_with(" 0:00."));
    }
}
