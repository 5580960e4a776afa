//! The person's own controls for flows.

use std::{collections::HashMap, path::Path};

use parking_lot::Mutex;
use sctl_api::{
    Call, Error, Interface, Operation, Result,
    ops::flow::{FlowsSave, RecentStep, RunFlow, SavedFlow},
};
use sctl_flow::{Flow, vars::Vars};
use sctl_store::Flows;
use sctl_wire::control::{Agent, Visitor};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::{
    Console,
    pipeline::{self, Origin},
    settings::WATCH_MODE,
};

/// The client that the window's runs are made as.
const LABEL: &str = "sctl-app";

/// What stops the last run of each flow that the person has started.
pub type Runs = Mutex<HashMap<String, CancellationToken>>;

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
    /// Tells whether it ran to its end, rather than being stopped.
    pub async fn run_flow(&self, name: &str, browser: &str, vars: Vars) -> Result<bool> {
        // A connection of this kind gets a tab of its own, rather than the one that the person is looking at.
        let visitor = Visitor {
            interface: Interface::Mcp,
            session: LABEL.into(),
            client: LABEL.into(),
            agent: Agent::default(),
            reached_at: Default::default(),
        };
        let (outbox, _unheard) = tokio::sync::mpsc::unbounded_channel();
        let origin = Origin { visitor: &visitor, current: Vec::new(), id: 0, outbox: &outbox };
        let arguments = json!({"flow": name, "vars": vars, "browser": browser, "activate": true});
        let call = Call { operation: RunFlow::SPEC.name.into(), arguments, client: LABEL.into() };
        let stop = CancellationToken::new();
        self.0.flow_runs.lock().insert(name.into(), stop.clone()).inspect(CancellationToken::cancel);
        Ok(stop.run_until_cancelled(pipeline::call(&self.0, origin, call)).await.transpose()?.is_some())
    }

    pub async fn stop_flow(&self, name: &str) -> Result<()> {
        self.0.flow_runs.lock().remove(name).inspect(CancellationToken::cancel);
        Ok(())
    }

    pub async fn set_watch_mode(&self, on: bool) -> Result<()> {
        self.0.settings.set(WATCH_MODE, on).await?;
        self.0.changes.announce();
        Ok(())
    }
}
