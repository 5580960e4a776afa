use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};
use ts_rs::TS;

use crate::{Error, Result};

/// The most that one result may hold, as serialized.
pub const MAX_RESULT_BYTES: usize = 4 * 1024 * 1024;

/// Makes calls. Dropping the future cancels the call, and voids a request that awaits approval.
pub trait Caller: Send + Sync {
    fn call(&self, call: Call, progress: Progress) -> BoxFuture<'_, Result<Reply>>;
}

/// Hears, in a sentence, that the call has begun to wait for the person. An empty one ends the wait.
pub type Progress = Arc<dyn Fn(&str) + Send + Sync>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Call {
    pub operation: String,
    /// An object, or null for none.
    pub arguments: Value,
    /// Names the client in prompts, grants and the audit log. It proves nothing.
    pub client: String,
}

/// The way a call came in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Interface {
    Mcp,
    Cli,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Reply {
    /// The operation's `Output`, an object. It is written once, and reaches an MCP client without being taken apart.
    json: Box<RawValue>,
    /// A snapshot or a page's content, which travels beside the JSON so that it needs no escaping.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<Image>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    pub mime_type: String,
    pub base64: String,
}

impl Reply {
    pub fn new(output: &impl Serialize) -> Result<Self> {
        Ok(Self { json: serde_json::value::to_raw_value(output).map_err(Error::internal)?, text: None, image: None })
    }

    /// Compact.
    pub fn json(&self) -> &str {
        self.json.get()
    }

    pub fn output<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(self.json()).map_err(Error::internal)
    }

    /// Adds a field that the output does not have.
    pub fn add(&mut self, name: &str, value: impl Into<Value>) -> Result<()> {
        let fields = self.json().strip_suffix('}').ok_or_else(|| Error::internal("the result is not an object"))?;
        let comma = if fields == "{" { "" } else { "," };
        let json = format!("{fields}{comma}{}:{}}}", Value::from(name), value.into());
        self.json = RawValue::from_string(json).map_err(Error::internal)?;
        Ok(())
    }

    /// The bytes that a client receives.
    pub fn size(&self) -> usize {
        self.json().len()
            + self.text.as_ref().map_or(0, String::len)
            + self.image.as_ref().map_or(0, |image| image.base64.len())
    }
}
