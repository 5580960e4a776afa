//! Flows, and the tools that state an intent about a page.

mod intent;
mod run;
mod saved;
mod step;

pub use intent::{Explain, ExplainKind, Explained, Verified, Verify, VerifyKind, WatchKind, WatchUntil, Watched};
pub use run::{Bindings, CompileFlow, Compiled, FlowBind, FlowRun, FlowStep, RunFlow, Stepped, Timings, Warning};
pub use saved::{FlowsRecent, FlowsSave, RecentStep, RecentSteps, SavedFlow};
pub use step::{Action, Step};

use crate::Entry;

pub(crate) fn entries() -> Vec<Entry> {
    vec![
        Entry::of::<RunFlow>(),
        Entry::of::<CompileFlow>(),
        Entry::of::<Verify>(),
        Entry::of::<WatchUntil>(),
        Entry::of::<Explain>(),
        Entry::of::<FlowBind>(),
        Entry::of::<FlowStep>(),
        Entry::of::<FlowsRecent>(),
        Entry::of::<FlowsSave>(),
    ]
}
