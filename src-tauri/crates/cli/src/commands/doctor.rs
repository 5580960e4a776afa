use sctl_clients::{Check, CheckState};
use serde_json::json;

use crate::{
    failure::{Failure, Outcome},
    output,
    session::Session,
    table,
};

pub fn run(session: &Session) -> Outcome {
    let checks = session.block_on(sctl_clients::doctor(&session.data_dir, &session.address));
    let broken = checks.iter().find(|check| check.state == CheckState::Failed);
    session.format.show(&json!({"ok": broken.is_none(), "checks": checks}), || {
        let row = |check: &Check| vec![check.title.clone(), check.state.to_string(), check.detail.clone()];
        table::print("checks", &["CHECK", "STATE", "DETAIL"], checks.iter().map(row))?;
        let warnings = checks.iter().filter(|check| check.state == CheckState::Warning);
        output::lines(warnings.filter_map(|check| Some(format!("{}: {}", check.title, check.remedy.as_ref()?))))
    })?;
    match broken {
        Some(Check { title, remedy, detail, .. }) => {
            Err(Failure::local(format_args!("{title}: {}", remedy.as_ref().unwrap_or(detail))))
        }
        None => Ok(()),
    }
}
