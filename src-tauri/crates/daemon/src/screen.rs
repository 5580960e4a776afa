//! What the person's rules, and filled secrets, keep out of one client's lists.

use std::{ops::RangeInclusive, sync::Arc};

use sctl_api::{Millis, state::RuleKind};
use sctl_browser::data::Screen;
use sctl_guard::{Guard, Place, Redactor};

/// The default hides nothing, which is how the person sees their browser.
#[derive(Default)]
pub struct RuleScreen {
    pub client: String,
    pub rules: Guard,
    /// The call names its site, so a rule that asks has been heard.
    pub names_its_site: bool,
    pub sealed: Sealed,
}

#[derive(Default)]
pub struct Sealed {
    pub secrets: Option<Arc<Redactor>>,
    /// Of tabs whose values a restart has lost, so that nothing from these sites can be redacted.
    pub origins: Vec<String>,
    /// When marked tabs were closed.
    pub closings: Vec<RangeInclusive<Millis>>,
}

impl Sealed {
    fn has_site(&self, is_it: impl Fn(&str) -> bool) -> bool {
        self.origins.iter().any(|origin| is_it(Place::of_url(origin).site()))
    }
}

impl RuleScreen {
    pub fn hides_place(&self, place: &Place) -> bool {
        self.rules.rule(&self.client, place).is_some_and(|rule| rule.kind == RuleKind::Blocked)
    }
}

impl Screen for RuleScreen {
    fn may_hide(&self) -> bool {
        !self.rules.rules.is_empty() || self.sealed.secrets.is_some() || !self.sealed.origins.is_empty()
    }

    fn hides(&self, url: &str) -> bool {
        self.may_hide() && {
            let place = Place::of_url(url);
            self.hides_place(&place) || self.hides_text(url) || self.sealed.has_site(|site| site == place.site())
        }
    }

    fn hides_text(&self, text: &str) -> bool {
        self.sealed.secrets.as_ref().is_some_and(|secrets| secrets.finds(text))
    }

    fn hides_closed(&self, at: Millis) -> bool {
        self.sealed.closings.iter().any(|closing| closing.contains(&at))
    }

    /// Whoever has a site's cookies can act there, so any rule hides them.
    fn hides_cookie(&self, domain: &str) -> bool {
        if !self.may_hide() {
            return false;
        }
        let rule = self.rules.rule_over_cookie(&self.client, domain);
        let place = || Place::of_url(&format!("http://{}/", domain.trim_start_matches('.')));
        rule.is_some_and(|rule| rule.kind > RuleKind::Ask || !self.names_its_site)
            || self.sealed.has_site(|site| format!(".{site}").ends_with(&format!(".{}", place().site())))
    }
}
