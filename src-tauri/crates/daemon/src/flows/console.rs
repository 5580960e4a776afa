//! The person's own controls for flows.

use std::path::Path;

use sctl_api::{
    Call, Error, Interface, Operation, Result,
    ops::flow::{FlowRun, FlowsSave, RecentStep, RunFlow, SavedFlow},
};
use sctl_flow::{Flow, vars::Vars};
use sctl_store::Flows;
use sctl_wire::control::{Agent, Visitor};
use serde_json::json;

use crate::{
    Console,
    pipeline::{self, Origin},
    settings::WATCH_MODE,
};

/// No client can take this label.
const PERSON: &str = "you";

impl Console {
    pub async fn recent_steps(&self) -> Result<Vec<RecentStep>> {
        Ok(self.0.journal.recent().await)
    }

    pub async fn flows(&self) -> Result<Vec<SavedFlow>> {
        let flows = Flows::of(&self.0.data_dir);
        Ok(flows.list().iter().map(|(name, at)| Flow::describe_file(name, *at, flows.read(name))).collect())
    }

    pub async fn save_flow(&self, flow: FlowsSave) -> Result<SavedFlow> {
        let saved = super::save(&self.0, &flow).await?;
        self.0.note(FlowsSave::SPEC.name, format!("Saved the flow “{}”", saved.name)).await;
        Ok(saved)
    }

    pub async fn export_flow(&self, name: &str, path: &Path) -> Result<()> {
        let content = Flows::of(&self.0.data_dir).read(name)?;
        std::fs::write(path, content)
            .map_err(|cause| Error::invalid(format!("cannot write {}: {cause}", path.display())))
    }

    pub async fn delete_flow(&self, name: &str) -> Result<()> {
        Flows::of(&self.0.data_dir).remove(name)?;
        self.0.note("flows_remove", format!("Deleted the flow “{}”", sctl_api::text::label(name, 80))).await;
        Ok(())
    }

    /// Runs it as any client's call would be: a flow's file can be edited by whatever has a shell.
    pub async fn run_flow(&self, name: &str, browser: &str, vars: Vars) -> Result<FlowRun> {
        // A connection of this kind gets a tab of its own, rather than the one that the person is looking at.
        let visitor = Visitor {
            interface: Interface::Mcp,
            session: "sctl-app".into(),
            client: PERSON.into(),
            agent: Agent::default(),
            reached_at: Default::default(),
        };
        let (outbox, _unheard) = tokio::sync::mpsc::unbounded_channel();
        let origin = Origin { visitor: &visitor, current: Vec::new(), id: 0, outbox: &outbox };
        let arguments = json!({"flow": name, "vars": vars, "browser": browser, "activate": true});
        let call = Call { operation: RunFlow::SPEC.name.into(), arguments, client: PERSON.into() };
        pipeline::call(&self.0, origin, call).await?.output()
    }

    pub async fn set_watch_mode(&self, on: bool) -> Result<()> {
        self.0.settings.set(WATCH_MODE, on).await?;
        self.0.changes.announce();
        Ok(())
    }
}
