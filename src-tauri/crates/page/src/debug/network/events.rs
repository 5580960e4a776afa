//! What is read of Chrome's Network events. Headers and timing stay unparsed until somebody asks for them.

use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Event {
    pub request_id: String,
    pub loader_id: String,
    pub frame_id: Option<String>,
    pub r#type: String,
    /// Seconds on a monotonic clock.
    pub timestamp: f64,
    /// Seconds since the Unix epoch.
    pub wall_time: Option<f64>,
    /// A WebSocket's.
    pub url: String,
    pub request: Request,
    pub response: Option<Response>,
    pub redirect_response: Option<Response>,
    pub has_extra_info: Option<bool>,
    pub redirect_has_extra_info: Option<bool>,
    pub headers: Option<Box<RawValue>>,
    pub encoded_data_length: Option<f64>,
    #[serde(alias = "errorMessage")]
    pub error_text: String,
    pub blocked_reason: Option<String>,
    pub cors_error_status: Option<CorsError>,
    pub initiator: Initiator,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Initiator {
    /// Of the request that a preflight is for.
    pub request_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CorsError {
    pub cors_error: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Request {
    pub url: String,
    pub method: String,
    pub headers: Option<Box<RawValue>>,
    pub has_post_data: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Response {
    pub status: u16,
    pub status_text: String,
    pub headers: Option<Box<RawValue>>,
    /// A WebSocket handshake's, as on the wire.
    pub request_headers: Option<Box<RawValue>>,
    pub timing: Option<Box<RawValue>>,
    #[serde(rename = "remoteIPAddress")]
    pub remote_ip_address: String,
    pub remote_port: u16,
    pub from_disk_cache: bool,
    pub from_prefetch_cache: bool,
    pub encoded_data_length: Option<f64>,
}
