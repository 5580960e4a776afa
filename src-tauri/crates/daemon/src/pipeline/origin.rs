use sctl_api::{Interface, Result, state::Owner};
use sctl_wire::control::{CurrentTab, FromDaemon, Visitor};
use tokio::sync::mpsc;

use crate::control;

/// The connection that a call came by.
pub struct Origin<'a> {
    pub visitor: &'a Visitor,
    pub current: Vec<CurrentTab>,
    pub id: u64,
    pub outbox: &'a mpsc::UnboundedSender<FromDaemon>,
}

impl Origin<'_> {
    /// Who remembers what this call shows. Each command is a process of its own, so the command line goes by its label.
    pub fn viewer(&self, client: &str) -> String {
        if self.visitor.interface == Interface::Mcp { self.visitor.session.clone() } else { client.into() }
    }

    /// The agent behind a call that gave this `agentId`.
    pub fn owner(&self, client: &str, agent_id: Option<&str>) -> Result<Owner> {
        let Visitor { agent, session, .. } = self.visitor;
        let label = agent.label.as_deref().map_or_else(|| client.into(), control::label);
        Owner::new(agent_id.or(agent.id.as_deref()).unwrap_or(session), label, agent.process)
    }
}
