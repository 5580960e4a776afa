//! Which of the person's rules holds where.

use sctl_api::state::Rule;

use super::Guard;
use crate::{Place, place::pattern_covers};

impl Guard {
    /// The strictest rule on a place for this client.
    pub fn rule(&self, client: &str, place: &Place) -> Option<&Rule> {
        self.rules_for(client).filter(|rule| pattern_covers(&rule.site, place.site())).max_by_key(|rule| rule.kind)
    }

    /// The strictest rule on a domain or on any site below it, all of which get that domain's cookies.
    pub(super) fn rule_in_domain(&self, client: &str, domain: &str) -> Option<&Rule> {
        let below = format!("*.{domain}");
        let overlaps = |rule: &&Rule| pattern_covers(&rule.site, domain) || pattern_covers(&below, &rule.site);
        self.rules_for(client).filter(overlaps).max_by_key(|rule| rule.kind)
    }

    /// The strictest rule on a site that gets the cookies of `domain`, which is spelled as Chrome does: with a leading
    /// dot if the hosts below it get them too. A domain that cannot be read might be any site.
    pub fn rule_over_cookie(&self, client: &str, domain: &str) -> Option<&Rule> {
        match Place::of_url(&format!("http://{}", domain.trim_start_matches('.'))) {
            Place::Site(site) if domain.starts_with('.') => self.rule_in_domain(client, &site),
            place @ Place::Site(_) => self.rule(client, &place),
            _ => self.rules_for(client).max_by_key(|rule| rule.kind),
        }
    }

    /// A guard that knows this client's rules and nothing else, for going through long lists.
    pub fn rules_of(&self, client: &str) -> Self {
        Self { rules: self.rules_for(client).cloned().collect(), ..Self::default() }
    }

    pub(super) fn rules_for(&self, client: &str) -> impl Iterator<Item = &Rule> {
        self.rules.iter().filter(move |rule| rule.client.as_ref().is_none_or(|only| only == client))
    }
}
