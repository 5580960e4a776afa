//! The requests that brokers write, and the calls that they become.

use std::{collections::BTreeMap, time::Duration};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Field, FormField, Secret, VaultEntry, VaultFill, VaultRecover, check_id, check_origin};
use crate::Operation;

/// In seconds.
const FORM_DEADLINE: f64 = 300.0;
const FIELD_DEADLINE: f64 = 120.0;
const PATIENCE: f64 = 45.0;
const LEEWAY: f64 = 5.0;

pub struct Request {
    pub kind: Kind,
    pub operation: &'static str,
    pub arguments: Value,
    /// How long the daemon gets to answer.
    pub patience: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Form,
    Field,
    Recovery,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Form {
    version: u8,
    request_id: String,
    deadline: f64,
    destination: FormDestination,
    fields: BTreeMap<Field, Secret>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FormDestination {
    browser: String,
    tab_id: String,
    origin: String,
    fields: BTreeMap<Field, String>,
    submit: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OneField {
    version: u8,
    request_id: String,
    deadline: f64,
    destination: FieldDestination,
    field: Field,
    value: Secret,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FieldDestination {
    browser: String,
    origins: Vec<String>,
    tab_id: String,
    element: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Recovery {
    version: u8,
    destination: ClosedDestination,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ClosedDestination {
    browser: String,
    tab_id: String,
    origin: String,
}

impl Request {
    /// `now` is in Unix seconds. Why input is invalid is not told, since the reason could quote a value.
    pub fn parse(input: &[u8], recover: bool, now: f64) -> Option<Self> {
        // PowerShell puts one in front of what it pipes.
        let input = input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(input);
        // Serde would also take a list for a struct.
        serde_json::from_slice::<Value>(input).ok().filter(|json| json["destination"].is_object())?;
        match recover {
            true => recovery(serde_json::from_slice(input).ok()?),
            false => match serde_json::from_slice(input) {
                Ok(request) => form(request, now),
                Err(_) => one_field(serde_json::from_slice(input).ok()?, now),
            },
        }
    }

    fn of<O: Operation + Serialize>(kind: Kind, operation: &O, browser: String, patience: f64) -> Option<Self> {
        // The daemon would take either for no browser at all, and pick one.
        (operation.validate().is_ok() && !["", "null"].contains(&browser.as_str())).then_some(())?;
        let mut arguments = serde_json::to_value(operation).ok()?;
        arguments["browser"] = browser.into();
        Some(Self { kind, operation: O::SPEC.name, arguments, patience: Duration::from_secs_f64(patience) })
    }
}

fn form(Form { version, request_id, deadline, destination, fields }: Form, now: f64) -> Option<Request> {
    let FormDestination { browser, tab_id: target_id, origin, fields: selectors, submit } = destination;
    (version == 1 && is_within(deadline - now, FORM_DEADLINE) && fields.keys().eq(selectors.keys())).then_some(())?;
    let pairs = fields.into_iter().zip(selectors.into_values());
    let fields = pairs.map(|((field, value), selector)| FormField { field, selector, value }).collect();
    Request::of(Kind::Form, &VaultEntry { origin, fields, submit, deadline, request_id, target_id }, browser, PATIENCE)
}

fn one_field(
    OneField { version, request_id, deadline, destination, field, value }: OneField,
    now: f64,
) -> Option<Request> {
    let FieldDestination { browser, origins, tab_id, element } = destination;
    (version == 2 && is_within(deadline - now, FIELD_DEADLINE)).then_some(())?;
    let patience = (deadline - now + LEEWAY).min(PATIENCE);
    let (deadline, request_id, target_id) = (Some(deadline), Some(request_id), Some(tab_id));
    let fill = VaultFill { origins, element, field, value, deadline, request_id, target_id };
    Request::of(Kind::Field, &fill, browser, patience)
}

fn recovery(Recovery { version, destination }: Recovery) -> Option<Request> {
    let ClosedDestination { browser, tab_id: target_id, origin } = destination;
    (version == 1 && check_id(&target_id, 8).and(check_origin(&origin)).is_ok()).then_some(())?;
    Request::of(Kind::Recovery, &VaultRecover { browser: browser.clone(), target_id, origin }, browser, PATIENCE)
}

fn is_within(seconds: f64, most: f64) -> bool {
    seconds > 0.0 && seconds <= most
}
