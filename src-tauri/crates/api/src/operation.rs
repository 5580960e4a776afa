use std::{any::Any, fmt::Debug, sync::Arc, sync::OnceLock, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::{Error, Need, Result, Schema, TabId, arguments, ops::page::Aim, schema::ACTION};

/// An operation. The implementing type is its own arguments, whose doc comments are what a model reads.
pub trait Operation: DeserializeOwned + JsonSchema + Debug + Send + Sync + 'static {
    const SPEC: Spec;
    /// Whether it can disturb tabs although its scope is a browser, and so takes `steal`.
    const ARRANGES_TABS: bool = false;
    type Output: Serialize + DeserializeOwned;

    /// Everything that the guard must allow first. Never empty.
    fn needs(&self) -> Vec<Need>;

    /// What the call is for, in the imperative ("Press a key"), for prompts and the audit log.
    /// It holds no typed text, script or URL query.
    fn intent(&self) -> String;

    /// What in the page it acts on, for the question of a rule that asks. It stays out of the audit log.
    fn aims(&self) -> Vec<Aim<'_>> {
        Vec::new()
    }

    /// Checks what the schema cannot say, such as arguments that exclude each other.
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    /// How long it waits by design, beyond the timeout of its scope.
    fn extra_time(&self) -> Duration {
        Duration::ZERO
    }

    /// Whether, with no browser named, it asks all that are online and joins their lists.
    fn merges(&self) -> bool {
        Self::SPEC.scope == Scope::Merged
    }

    /// Whether the result holds text from pages. Whatever merges is a list of such.
    fn is_untrusted(&self) -> bool {
        Self::SPEC.untrusted || (Self::SPEC.scope == Scope::Browser && self.merges())
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Spec {
    pub name: &'static str,
    /// Constant text for a model.
    pub description: &'static str,
    pub scope: Scope,
    pub effect: Effect,
    /// The tool set that lists it. `All` lists it only there; `None` makes it no MCP tool.
    pub set: Option<ToolSet>,
    /// Whether the result holds text from pages, and so carries `contentTrust`.
    pub untrusted: bool,
}

/// What an operation is addressed to, which decides its [`Common`] arguments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Daemon,
    /// One ScriptCat, or all that are online if the operation merges.
    ScriptCat,
    /// One browser.
    Browser,
    /// One browser, or all that are online with their results joined.
    Merged,
    /// One tab of one browser.
    Tab {
        timeout_ms: u32,
        activates: bool,
    },
}

impl Scope {
    /// The scope of most page tools.
    pub const PAGE: Self = Self::Tab { timeout_ms: 10_000, activates: true };
    pub const SLOW_PAGE: Self = Self::Tab { timeout_ms: 30_000, activates: true };

    fn takes(self, argument: &str, arranges_tabs: bool) -> bool {
        match self {
            Self::ScriptCat => argument == "scriptcat",
            _ if argument == "scriptcat" => false,
            Self::Daemon => false,
            Self::Browser | Self::Merged => {
                matches!(argument, "browser" | "agentId") || (arranges_tabs && argument == "steal")
            }
            Self::Tab { activates, .. } => activates || argument != "activate",
        }
    }
}

/// The source of MCP's annotations.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Changes something, and loses nothing.
    Adds,
    /// May lose something. A click can.
    MayDestroy,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ToolSet {
    Compact,
    Scripts,
    Data,
    Debug,
    Cdp,
    Flows,
    Desk,
    All,
}

/// The arguments that operations share by [`Scope`].
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Common {
    /// Name or ID prefix, when several are online
    pub browser: Option<String>,
    /// Name, if several
    pub scriptcat: Option<String>,
    /// Default: the tab you last used
    #[schemars(range(min = 1, max = 2_147_483_647))]
    pub tab_id: Option<TabId>,
    /// First make the tab active in its window
    pub activate: bool,
    #[schemars(range(min = 1, max = 2_147_483_647))]
    pub timeout_ms: Option<u32>,
    // The server's instructions explain these two, once for all tools.
    pub agent_id: Option<String>,
    pub steal: bool,
}

/// An operation in the catalogue.
pub struct Entry {
    pub spec: Spec,
    arranges_tabs: bool,
    schema: OnceLock<Schema>,
    own_schema: fn() -> Schema,
    parse: fn(Value) -> Result<Arc<dyn Arguments>>,
}

impl Entry {
    pub fn of<O: Operation>() -> Self {
        Self {
            spec: O::SPEC,
            arranges_tabs: O::ARRANGES_TABS,
            schema: OnceLock::new(),
            own_schema: Schema::of::<O>,
            parse: |value| {
                let operation: O = serde_json::from_value(value).map_err(|cause| Error::invalid(cause.to_string()))?;
                operation.validate()?;
                Ok(Arc::new(operation))
            },
        }
    }

    /// The description, and for a domain tool which action takes which arguments.
    pub fn description(&self) -> String {
        let signature = |(action, schema): &(String, Schema)| {
            let names = schema.properties.iter().map(|(name, _)| name).filter(|name| *name != ACTION);
            let names: Vec<_> =
                names.map(|name| format!("{name}{}", if schema.required.contains(name) { "" } else { "?" })).collect();
            format!(" {action}({})", names.join(","))
        };
        self.schema().actions.iter().map(signature).fold(self.spec.description.into(), |all, one| all + &one)
    }

    /// Its own arguments, then the common ones.
    pub fn schema(&self) -> &Schema {
        self.schema.get_or_init(|| {
            let mut schema = (self.own_schema)();
            schema.properties.extend(self.common_properties().cloned());
            schema
        })
    }

    pub fn decode(&'static self, arguments: Value) -> Result<Request> {
        let mut own = arguments::conform(self.schema(), arguments)?;
        let common: Map<_, _> = self.common_properties().filter_map(|(name, _)| own.remove_entry(name)).collect();
        Ok(Request {
            spec: &self.spec,
            common: serde_json::from_value(common.into()).map_err(Error::internal)?,
            arguments: (self.parse)(own.into())?,
        })
    }

    fn common_properties(&self) -> impl Iterator<Item = &'static (String, Schema)> {
        static COMMON: OnceLock<Schema> = OnceLock::new();
        let (scope, arranges_tabs) = (self.spec.scope, self.arranges_tabs);
        COMMON
            .get_or_init(Schema::of::<Common>)
            .properties
            .iter()
            .filter(move |(name, _)| scope.takes(name, arranges_tabs))
    }
}

/// A call whose arguments have passed every check that needs no browser.
#[derive(Debug, Clone)]
pub struct Request {
    pub spec: &'static Spec,
    pub common: Common,
    arguments: Arc<dyn Arguments>,
}

impl Request {
    /// The arguments, if this is a request for `O`.
    pub fn get<O: Operation>(&self) -> Option<&O> {
        (&*self.arguments as &dyn Any).downcast_ref()
    }

    pub fn needs(&self) -> Vec<Need> {
        self.arguments.needs()
    }

    pub fn intent(&self) -> String {
        self.arguments.intent()
    }

    pub fn aims(&self) -> Vec<Aim<'_>> {
        self.arguments.aims()
    }

    /// The intent with its aims, such as "Press a key: Enter".
    pub fn aimed_intent(&self) -> String {
        let joints = [": ", " to "].into_iter();
        joints.zip(self.aims()).fold(self.intent(), |words, (joint, aim)| format!("{words}{joint}{aim}"))
    }

    pub fn merges(&self) -> bool {
        self.arguments.merges()
    }

    pub fn is_untrusted(&self) -> bool {
        self.arguments.is_untrusted()
    }

    /// How long the call may take, not counting a wait for the person.
    pub fn timeout(&self) -> Duration {
        let default = match self.spec.scope {
            Scope::Tab { timeout_ms, .. } => timeout_ms,
            Scope::Daemon | Scope::ScriptCat | Scope::Browser | Scope::Merged => 30_000,
        };
        Duration::from_millis(self.common.timeout_ms.unwrap_or(default).into()) + self.arguments.extra_time()
    }
}

trait Arguments: Any + Debug + Send + Sync {
    fn needs(&self) -> Vec<Need>;
    fn intent(&self) -> String;
    fn aims(&self) -> Vec<Aim<'_>>;
    fn extra_time(&self) -> Duration;
    fn merges(&self) -> bool;
    fn is_untrusted(&self) -> bool;
}

impl<O: Operation> Arguments for O {
    fn needs(&self) -> Vec<Need> {
        Operation::needs(self)
    }

    fn intent(&self) -> String {
        Operation::intent(self)
    }

    fn aims(&self) -> Vec<Aim<'_>> {
        Operation::aims(self)
    }

    fn extra_time(&self) -> Duration {
        Operation::extra_time(self)
    }

    fn merges(&self) -> bool {
        Operation::merges(self)
    }

    fn is_untrusted(&self) -> bool {
        Operation::is_untrusted(self)
    }
}
