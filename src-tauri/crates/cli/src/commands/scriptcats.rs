//! Paired ScriptCats.

use clap::{Args, Subcommand};
use sctl_api::ops::scripts::{ScriptCatsForget, ScriptCatsList};
use serde_json::{Value, json};

use crate::{
    failure::Outcome,
    output,
    session::Session,
    time,
    view::{View, computed, field, plain},
};

const TABLE: View = View::List {
    key: "scriptcats",
    noun: "ScriptCats",
    columns: &[
        field("NAME", "name"),
        field("ID", "id"),
        computed("STATUS", |cat| if cat["online"] == true { "online" } else { "offline" }.into()),
        computed("PRODUCT", |cat| {
            format!("{} {}", plain(&cat["product"]), plain(&cat["productVersion"])).trim().into()
        }),
        field("EXTENSION", "extensionVersion"),
        computed("CONNECTED SINCE", |cat| plain(&cat["connectedAt"]).parse().map(time::local).unwrap_or_default()),
    ],
};

#[derive(Args)]
pub struct ScriptCats {
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(Subcommand)]
enum Verb {
    /// List paired ScriptCats, online or not (the default)
    List,
    /// Delete a ScriptCat's key and disconnect it. It must then pair again
    Forget {
        /// Its exact name or full ID
        #[arg(value_name = "NAME|ID")]
        name: String,
    },
}

impl ScriptCats {
    pub fn run(self, session: &Session) -> Outcome {
        match self.verb.unwrap_or(Verb::List) {
            Verb::List => {
                let listing: Value = session.call::<ScriptCatsList>(Value::Null)?.output()?;
                session.format.show(&listing["scriptcats"], || TABLE.print(&listing))
            }
            Verb::Forget { name } => session.run::<ScriptCatsForget>(json!({"scriptcat": name}), |forgotten| {
                output::line(format!("forgot {}", forgotten.forgot))
            }),
        }
    }
}
