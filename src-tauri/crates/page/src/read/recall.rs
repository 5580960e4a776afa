//! What a ref stood for, from memory.

use crate::Engine;

impl Engine {
    /// The role and name of the element in the newest snapshot that has it. No two tabs share a ref.
    pub fn seen_as(&self, reference: &str) -> Option<String> {
        let number = reference.strip_prefix('e')?.parse().ok()?;
        self.live().iter().find_map(|tab| {
            let element = {
                let state = tab.state.lock();
                let (frame, id) = state.find_ref(number)?;
                (state.document(frame)?, Some(id))
            };
            tab.reader.lock().history.newest_first().find_map(|lines| {
                let parts = lines.parts(lines.all().iter().find(|line| (line.document, line.id) == element)?);
                Some(match parts.name {
                    "" => parts.role.into(),
                    name => format!("{} “{name}”", parts.role),
                })
            })
        })
    }
}
