use sctl_api::{
    Code, Result,
    ops::trust::{AuditListing, Pause, Paused, Permissions, RemovedRules, Resume, RulesAdd, RulesList, RulesRemove},
    state::{AuditQuery, Rule},
};

use super::{Handler, Job, Run, handler};

pub fn handlers() -> Vec<Handler> {
    vec![
        handler::<RulesList>(),
        handler::<RulesAdd>(),
        handler::<RulesRemove>(),
        handler::<Pause>(),
        handler::<Resume>(),
        handler::<AuditQuery>(),
    ]
}

/// An agent with a shell has the control channel too, so it loosens nothing that a person relies on.
fn may_loosen(job: &Job<'_>, remedy: &str) -> Result<()> {
    match job.hub().trust.is_person_in_charge() {
        true => Err(Code::Blocked.error(format!("only the person can do this: {remedy}"))),
        false => Ok(()),
    }
}

impl Run for RulesList {
    async fn run(&self, job: &Job<'_>) -> Result<Permissions> {
        let (rules, grants) = job.hub().trust.permissions();
        Ok(Permissions { rules, grants })
    }
}

impl Run for RulesAdd {
    async fn run(&self, job: &Job<'_>) -> Result<Rule> {
        let rule = Rule { site: self.site.clone(), kind: self.kind, client: self.client.clone() };
        let rule = job.hub().trust.add_rule(rule).await?;
        job.record.summarize(format!("Added the rule “{rule}”"));
        Ok(rule)
    }
}

impl Run for RulesRemove {
    async fn run(&self, job: &Job<'_>) -> Result<RemovedRules> {
        may_loosen(job, "remove the rule in the sctl app, under Permissions")?;
        let site = sctl_guard::rule_pattern(&self.site)?;
        let (mut removed, _) = job.hub().trust.permissions();
        removed.retain(|rule| rule.site == site && rule.client == self.client);
        if removed.is_empty() {
            return Err(Code::NotFound.error(format!("there is no such rule for {site}; `sctl rules` lists them")));
        }
        for rule in &removed {
            job.hub().trust.remove_rule(rule).await?;
        }
        job.record.summarize(format!("Removed the rules for {site}"));
        Ok(RemovedRules { removed })
    }
}

impl Run for Pause {
    async fn run(&self, job: &Job<'_>) -> Result<Paused> {
        job.hub().set_paused(true).await.map(|()| Paused { paused: true })
    }
}

impl Run for Resume {
    async fn run(&self, job: &Job<'_>) -> Result<Paused> {
        may_loosen(job, "resume in the sctl app, or in the extension's popup")?;
        job.hub().set_paused(false).await.map(|()| Paused { paused: false })
    }
}

impl Run for AuditQuery {
    async fn run(&self, job: &Job<'_>) -> Result<AuditListing> {
        // People type a site as they would in a rule.
        let site = self.site.as_ref().map(|site| sctl_guard::rule_pattern(site).unwrap_or_else(|_| site.clone()));
        Ok(AuditListing { rows: job.hub().store.audit(AuditQuery { site, ..self.clone() }).await? })
    }
}
