use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Base, Buffer, Listing, Paging, spec};
use crate::{Effect, Error, Need, Operation, Result, Spec};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ResourceType {
    Document,
    Xhr,
    Fetch,
    Script,
    Stylesheet,
    Image,
    Font,
    Media,
    Websocket,
    #[default]
    Other,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RequestState {
    #[default]
    Pending,
    Finished,
    Redirected,
    Failed,
}

display_as_serialized!(ResourceType, RequestState);

#[derive(Debug, Deserialize, JsonSchema)]
pub struct DebugNetwork {
    /// Substring
    #[schemars(extend("freeText" = true))]
    pub url: Option<String>,
    pub method: Option<String>,
    /// Such as 404 or 4xx
    pub status: Option<String>,
    pub r#type: Option<ResourceType>,
    /// Only network failures, not 4xx or 5xx
    #[serde(default)]
    pub failed: bool,
    #[serde(flatten)]
    pub paging: Paging,
}

impl DebugNetwork {
    pub fn matches(&self, record: &RequestRecord) -> bool {
        let has_status = |wanted: &String| {
            record.status.is_some_and(|status| status.to_string().starts_with(wanted.trim_end_matches('x')))
        };
        self.url.as_ref().is_none_or(|part| record.url.contains(part))
            && self.method.as_ref().is_none_or(|method| method.eq_ignore_ascii_case(&record.method))
            && self.status.as_ref().is_none_or(has_status)
            && self.r#type.is_none_or(|kind| kind == record.r#type)
            && (!self.failed || record.state == RequestState::Failed)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestRecord {
    pub id: u64,
    pub method: String,
    pub url: String,
    pub start_time: String,
    pub r#type: ResourceType,
    pub state: RequestState,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status_text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transfer_size: Option<u64>,
    pub from_cache: bool,
    /// The `id` of the hop before this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub redirected_from: Option<u64>,
    /// The cross-origin iframe that made it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame_url: Option<String>,
    pub page_url: String,
}

impl Operation for DebugNetwork {
    const SPEC: Spec =
        spec("debug_network", Effect::Reads, "List the requests that a tab made since it was attached, oldest first.");
    type Output = Listing<RequestRecord>;

    fn needs(&self) -> Vec<Need> {
        vec![Need::Read]
    }

    fn intent(&self) -> String {
        "List the page's requests".into()
    }

    fn validate(&self) -> Result<()> {
        match self.status.as_deref().map(str::as_bytes) {
            None | Some([b'1'..=b'5', b'x', b'x'] | [b'1'..=b'5', b'0'..=b'9', b'0'..=b'9']) => {}
            Some(_) => return Err(Error::invalid("status must be a code such as 404, or a class such as 4xx")),
        }
        self.paging.cursor(Buffer::Network).map(drop)
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct DebugRequest {
    /// From debug_network
    #[schemars(range(min = 1, max = 9_007_199_254_740_991_u64))]
    pub id: u64,
    /// Add the response's first MiB
    #[serde(default)]
    pub body: bool,
}

/// A repeated header's values are on lines of their own.
pub type Headers = BTreeMap<String, String>;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestDetails {
    #[serde(flatten)]
    pub base: Base,
    #[serde(flatten)]
    pub record: RequestRecord,
    pub request_headers: Headers,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response_headers: Option<Headers>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timing: Option<Timing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remote_address: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_body: Option<Body>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response_body: Option<Body>,
}

/// The phases that a request went through, such as `dnsMs`, in their order.
pub type Timing = serde_json::Map<String, serde_json::Value>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Body {
    Present {
        body: String,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        base64_encoded: bool,
        /// Of the whole body, in bytes.
        size: usize,
        truncated: bool,
    },
    Missing {
        body: (),
        unavailable: String,
    },
}

impl Operation for DebugRequest {
    const SPEC: Spec =
        spec("debug_request", Effect::Reads, "Show a request's headers, cookies included, its timing and its bodies.");
    type Output = RequestDetails;

    fn needs(&self) -> Vec<Need> {
        vec![Need::PageCredentials]
    }

    fn intent(&self) -> String {
        "Read a request's headers and bodies".into()
    }
}
