//! What the person's rules keep out of one client's lists.

use sctl_api::state::RuleKind;
use sctl_browser::data::Screen;
use sctl_guard::{Guard, Place};

/// The default hides nothing, which is how the person sees their browser.
#[derive(Default)]
pub struct RuleScreen {
    pub client: String,
    pub rules: Guard,
    /// The call names its site, so a rule that asks has been heard.
    pub names_its_site: bool,
}

impl RuleScreen {
    pub fn hides_place(&self, place: &Place) -> bool {
        self.rules.rule(&self.client, place).is_some_and(|rule| rule.kind == RuleKind::Blocked)
    }
}

impl Screen for RuleScreen {
    fn may_hide(&self) -> bool {
        !self.rules.rules.is_empty()
    }

    fn hides(&self, url: &str) -> bool {
        self.may_hide() && self.hides_place(&Place::of_url(url))
    }

    /// Whoever has a site's cookies can act there, so any rule hides them.
    fn hides_cookie(&self, domain: &str) -> bool {
        if !self.may_hide() {
            return false;
        }
        let place = Place::of_url(&format!("http://{}/", domain.trim_start_matches('.')));
        let rule = match domain.starts_with('.') {
            true => self.rules.rule_in_domain(&self.client, place.site()),
            false => self.rules.rule(&self.client, &place),
        };
        rule.is_some_and(|rule| rule.kind > RuleKind::Ask || !self.names_its_site)
    }
}
