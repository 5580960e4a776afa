//! Parsers for flags' values.
//!
//! The daemon takes an empty string, or a zero where none can be, for a model's way of leaving an argument out. In a
//! script it is an unset variable, and leaving `--tab` or `--domain` out would widen the call, so these refuse both.

use std::ffi::OsStr;

use clap::{
    Arg, Command,
    builder::{NonEmptyStringValueParser, PossibleValue, PossibleValuesParser, RangedI64ValueParser, TypedValueParser},
};
use sctl_api::{Operation, catalogue};

pub fn text() -> NonEmptyStringValueParser {
    NonEmptyStringValueParser::new()
}

pub fn positive() -> RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(1..)
}

/// The values that the catalogue allows for an argument, or for each of its items.
pub fn choices<O: Operation>(argument: &'static str) -> Choices {
    Choices { operation: O::SPEC.name, argument }
}

/// It looks the schema up only when it is used, so that a command does not pay for the schemas of all the others.
#[derive(Clone)]
pub struct Choices {
    operation: &'static str,
    argument: &'static str,
}

impl Choices {
    fn values(&self) -> impl Iterator<Item = &'static str> {
        let schema = catalogue::find(self.operation).and_then(|entry| entry.schema().property(self.argument));
        schema.into_iter().flat_map(|schema| &schema.items.as_deref().unwrap_or(schema).choices).map(String::as_str)
    }
}

impl TypedValueParser for Choices {
    type Value = String;

    fn parse_ref(&self, command: &Command, arg: Option<&Arg>, value: &OsStr) -> Result<String, clap::Error> {
        PossibleValuesParser::new(self.values()).parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.values().map(PossibleValue::new)))
    }
}
