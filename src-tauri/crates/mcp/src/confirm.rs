//! `confirm_action`, by the client's own way to ask its user. The answer never comes through a tool's arguments.

use std::time::Duration;

use rmcp::{
    RoleServer,
    model::{
        CallToolRequestParams, CallToolResponse, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction,
        InputRequest, InputRequiredResult, ProtocolVersion, RequestStateCodec, SealOptions,
    },
    service::RequestContext,
};
use sctl_api::{Code, Error, Reply, Result, ops::confirm::Confirmed};
use serde::Deserialize;
use serde_json::json;

use crate::tools;

const FIELD: &str = "confirm";
const PATIENCE: Duration = Duration::from_secs(10 * 60);

/// Seals the state that a client brings back with its answer.
pub struct Confirmations(RequestStateCodec);

impl Default for Confirmations {
    fn default() -> Self {
        Self(RequestStateCodec::new_unchecked(sctl_wire::random_hex::<32>()))
    }
}

/// A client that names no mode has forms.
pub fn can_ask(context: &RequestContext<RoleServer>) -> bool {
    let elicitation = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
    elicitation.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

impl Confirmations {
    pub async fn ask(
        &self,
        (client, message): (&str, &str),
        request: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResponse> {
        if context.protocol_version().is_none_or(|version| version.as_str() < ProtocolVersion::V_2026_07_28.as_str()) {
            let answer = context.peer.create_elicitation_with_timeout(form(message)?, Some(PATIENCE)).await;
            return verdict(answer.map_err(|cause| {
                Code::OperationExpired.error(format!("the client gave no answer from the person ({cause})"))
            })?);
        }
        let subject = json!([client, message]).to_string();
        let Some(answer) = request.input_responses.as_ref().and_then(|responses| responses.get(FIELD)) else {
            let state = self.0.seal_with(&[], &SealOptions::new().associated_data(subject.as_bytes()).ttl(PATIENCE));
            let question = InputRequest::Elicitation(ElicitRequest::new(form(message)?));
            return Ok(InputRequiredResult::new(Some([(FIELD.into(), question)].into()), Some(state)).into());
        };
        self.0.open_with(request.request_state.as_deref().unwrap_or_default(), subject.as_bytes()).map_err(|_| {
            Error::invalid(
                "the answer has no requestState that was issued for this message in the last 10 minutes; ask anew",
            )
        })?;
        verdict(ElicitResult::deserialize(answer).map_err(|_| Error::invalid("the answer is no elicitation result"))?)
    }
}

fn form(message: &str) -> Result<ElicitRequestParams> {
    let schema =
        json!({"type": "object", "properties": {FIELD: {"type": "boolean", "title": "Confirm"}}, "required": [FIELD]});
    serde_json::from_value(json!({"mode": "form", "message": message, "requestedSchema": schema}))
        .map_err(Error::internal)
}

fn verdict(ElicitResult { action, content, .. }: ElicitResult) -> Result<CallToolResponse> {
    if action == ElicitationAction::Accept && content.is_some_and(|content| content[FIELD] == true) {
        return Ok(tools::result(Reply::new(&Confirmed::YES)).into());
    }
    Err(Code::UserRejected.error("the person did not confirm. Do not go ahead"))
}
