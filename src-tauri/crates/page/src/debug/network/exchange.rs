//! One hop of a request.

use std::sync::Arc;

use jiff::Timestamp;
use sctl_api::ops::debug::{Base, Headers, RequestDetails, RequestRecord, RequestState, ResourceType, Timing};
use serde_json::{Value, value::RawValue};
use url::Url;

use super::events::{Event, Response};
use crate::debug::{origin::Origin, ring::Weigh, short_url, shorten, time};

#[derive(Clone, Copy)]
pub enum Side {
    Request,
    Response,
}

#[derive(Clone, Default)]
pub struct Exchange {
    pub record: RequestRecord,
    pub origin: Arc<Origin>,
    /// Chrome's ID, which the hops of a request share.
    pub request: String,
    /// The session that last spoke of it, which is where its bodies are.
    pub session: Option<String>,
    pub frame: Option<String>,
    /// It loads the main frame's next document.
    pub is_navigation: bool,
    /// The loader of the main document that it was made by, or that it loads.
    pub page_loader: String,
    pub has_body: bool,
    /// False once it is known to have been answered without the network.
    pub(super) on_wire: bool,
    /// By [`Side`], as JSON: the headers on the wire, and those that the page's process knows, which lack cookies.
    pub(super) wire: [Option<String>; 2],
    provisional: [Option<String>; 2],
    timing: Option<String>,
    remote_address: Option<String>,
    began: f64,
    ended: Option<f64>,
}

impl Exchange {
    pub fn new(event: &Event, session: Option<&str>, origin: Arc<Origin>) -> Self {
        let (url, mut method, kind) = match event.url.as_str() {
            "" => (&event.request.url, event.request.method.clone(), resource_type(&event.r#type)),
            _ => (&event.url, "GET".into(), ResourceType::Websocket),
        };
        shorten(&mut method);
        let now = || Timestamp::now().as_millisecond() as f64;
        let start_time = time(event.wall_time.map_or_else(now, |seconds| seconds * 1000.0));
        let url = short_url(url.clone());
        Self {
            record: RequestRecord { method, url, start_time, r#type: kind, ..RequestRecord::default() },
            origin,
            request: event.request_id.clone(),
            session: session.map(Into::into),
            frame: event.frame_id.clone(),
            has_body: event.request.has_post_data,
            on_wire: true,
            provisional: [kept(&event.request.headers), None],
            began: event.timestamp,
            ..Self::default()
        }
    }

    pub(super) fn advance(&mut self, name: &str, session: Option<&str>, event: Event) {
        if self.record.state != RequestState::Pending {
            return;
        }
        self.session = session.map(Into::into);
        match (name, event.response) {
            ("requestServedFromCache", _) => self.record.from_cache = true,
            ("responseReceived", Some(response)) => {
                self.record.r#type = resource_type(&event.r#type);
                self.respond(response, event.has_extra_info);
            }
            ("loadingFinished", _) => {
                self.record.transfer_size = event.encoded_data_length.map(|bytes| bytes as u64);
                self.end(RequestState::Finished, event.timestamp);
            }
            ("webSocketWillSendHandshakeRequest", _) => {
                (self.began, self.provisional[0]) = (event.timestamp, kept(&event.request.headers));
            }
            ("webSocketHandshakeResponseReceived", Some(response)) => {
                self.wire[0] = kept(&response.request_headers).or(self.wire[0].take());
                self.respond(response, None);
                self.end(RequestState::Finished, event.timestamp);
            }
            ("loadingFailed" | "webSocketFrameError" | "webSocketClosed", _) => {
                let detail = event.cors_error_status.map(|status| format!("CORS: {}", status.cors_error));
                let detail = detail.or(event.blocked_reason.map(|reason| format!("blocked: {reason}")));
                let mut error = match (event.error_text, detail) {
                    (text, detail) if text.is_empty() => detail.unwrap_or_else(|| "closed".into()),
                    (text, Some(detail)) => format!("{text} ({detail})"),
                    (text, None) => text,
                };
                shorten(&mut error);
                self.record.error = Some(error);
                self.end(RequestState::Failed, event.timestamp);
            }
            _ => {}
        }
    }

    pub(super) fn respond(&mut self, mut response: Response, on_wire: Option<bool>) {
        shorten(&mut response.status_text);
        let record = &mut self.record;
        record.status = Some(response.status).filter(|status| *status != 0);
        record.status_text = Some(response.status_text).filter(|text| !text.is_empty());
        record.from_cache |= response.from_disk_cache || response.from_prefetch_cache;
        record.transfer_size = response.encoded_data_length.filter(|bytes| *bytes >= 0.0).map(|bytes| bytes as u64);
        self.on_wire = on_wire.unwrap_or(true);
        self.provisional[1] = kept(&response.headers);
        self.timing = kept(&response.timing);
        self.remote_address = Some(response.remote_ip_address)
            .filter(|address| !address.is_empty())
            .map(|address| format!("{address}:{}", response.remote_port));
    }

    pub(super) fn end(&mut self, state: RequestState, timestamp: f64) {
        self.record.state = state;
        self.ended = Some(timestamp);
        self.record.duration_ms = (self.began > 0.0).then(|| rounded((timestamp - self.began) * 1000.0));
    }

    pub fn summary(&self) -> RequestRecord {
        let Origin { page, frame_url, .. } = &*self.origin;
        RequestRecord { frame_url: frame_url.clone(), page_url: page.url.clone(), ..self.record.clone() }
    }

    /// All but the bodies.
    pub fn details(&self, id: u64, base: Base) -> RequestDetails {
        let parse = |json: &Option<String>| serde_json::from_str::<Headers>(json.as_ref()?).ok();
        let mut wire = self.wire.each_ref().map(parse);
        // Wire headers name no hop. Should they ever be another's, its cookies must not be shown for this site.
        if !wire[0].as_ref().is_none_or(|sent| self.was_sent_with(sent)) {
            wire = [None, None];
        }
        let [sent, received] = wire;
        RequestDetails {
            base,
            record: RequestRecord { id, ..self.summary() },
            request_headers: sent.or_else(|| parse(&self.provisional[0])).unwrap_or_default(),
            response_headers: received.or_else(|| parse(&self.provisional[1])),
            timing: self.phases(),
            remote_address: self.remote_address.clone(),
            request_body: None,
            response_body: None,
        }
    }

    fn was_sent_with(&self, headers: &Headers) -> bool {
        let host = |url: &str| Url::parse(url).ok()?.host_str().map(str::to_owned);
        let named = headers.get("Host").or_else(|| headers.get(":authority"));
        named.is_none_or(|named| host(&format!("http://{named}")) == host(&self.record.url))
    }

    /// Chrome counts milliseconds from `requestTime`, and gives -1 for what did not happen.
    fn phases(&self) -> Option<Timing> {
        let timing: Value = serde_json::from_str(self.timing.as_ref()?).ok()?;
        let mark = |name: &str| timing[name].as_f64().filter(|offset| *offset >= 0.0);
        let start = mark("requestTime")?;
        let offset = |seconds: f64| (seconds - start) * 1000.0;
        let first = ["dnsStart", "connectStart", "sendStart"].into_iter().find_map(mark);
        let finished = self.ended.filter(|_| self.record.state == RequestState::Finished);
        let phases = [
            ("queueMs", Some(offset(self.began)), first.or(Some(0.0))),
            ("dnsMs", mark("dnsStart"), mark("dnsEnd")),
            ("connectMs", mark("connectStart"), mark("connectEnd")),
            ("sslMs", mark("sslStart"), mark("sslEnd")),
            ("sendMs", mark("sendStart"), mark("sendEnd")),
            ("waitMs", mark("sendEnd"), mark("receiveHeadersEnd")),
            ("receiveMs", mark("receiveHeadersEnd"), finished.map(offset)),
        ];
        Some(
            phases
                .into_iter()
                .filter_map(|(name, from, to)| Some((name.into(), rounded(to? - from?).into())))
                .collect(),
        )
    }
}

impl Weigh for Exchange {
    fn weight(&self) -> usize {
        let RequestRecord { url, method, error, status_text, .. } = &self.record;
        let texts = self.wire.iter().chain(&self.provisional).chain([&self.timing, error, status_text]).flatten();
        size_of::<Self>() + self.origin.weight() + texts.chain([url, method]).map(String::len).sum::<usize>()
    }
}

/// A page may set headers of any size, though Chrome then fails the request. Those would push out every record.
fn kept(json: &Option<Box<RawValue>>) -> Option<String> {
    json.as_deref().map(RawValue::get).filter(|json| json.len() <= 512 * 1024).map(Into::into)
}

fn resource_type(chromes: &str) -> ResourceType {
    serde_json::from_value(chromes.to_lowercase().into()).unwrap_or_default()
}

fn rounded(millis: f64) -> f64 {
    (millis.max(0.0) * 10.0).round() / 10.0
}
