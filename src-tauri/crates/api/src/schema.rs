use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Map, Value};

/// The argument that chooses among a domain tool's actions.
pub(crate) const ACTION: &str = "action";

/// The part of JSON Schema that every MCP client takes, plus limits that are enforced but not published.
#[derive(Debug, Clone, PartialEq)]
pub struct Schema {
    pub kind: Kind,
    pub description: Option<String>,
    pub properties: Vec<(String, Schema)>,
    pub required: Vec<String>,
    pub items: Option<Box<Schema>>,
    pub choices: Vec<String>,
    /// For an optional list, `length(min = 1)` says that an empty one is a mistake and no placeholder.
    pub minimum: Option<f64>,
    pub maximum: Option<f64>,
    /// From `#[schemars(extend("freeText" = true))]`: an optional string in which `""` and `"null"` are values.
    pub free_text: bool,
    /// From `#[schemars(extend("unchecked" = true))]`: any JSON passes, for an operation that has messages of its own.
    pub unchecked: bool,
    /// For a domain tool, what each action takes. `properties` is then the union.
    pub actions: Vec<(String, Schema)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Object,
    Array,
    String,
    Integer,
    Number,
    Boolean,
}

impl Kind {
    const ALL: [Self; 6] = [Self::Object, Self::Array, Self::String, Self::Integer, Self::Number, Self::Boolean];

    pub fn name(self) -> &'static str {
        match self {
            Self::Object => "object",
            Self::Array => "array",
            Self::String => "string",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Boolean => "boolean",
        }
    }
}

impl Schema {
    /// The schema of a struct, or of an enum tagged by `action`, whose fields are scalars, lists, structs and enums of undocumented unit variants.
    pub fn of<T: JsonSchema>() -> Self {
        let generator = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
        let root = generator.into_generator().into_root_schema_for::<T>();
        let mut schema = Self { description: None, ..Self::narrow(root.as_value()) };
        for variant in root.get("oneOf").and_then(Value::as_array).into_iter().flatten() {
            schema
                .add_action(variant["properties"][ACTION]["const"].as_str().unwrap_or_default(), Self::narrow(variant));
        }
        schema
    }

    fn add_action(&mut self, name: &str, action: Self) {
        for (key, property) in &action.properties {
            if self.property(key).is_none() {
                let place = if key == ACTION { 0 } else { self.properties.len() };
                self.properties.insert(place, (key.clone(), property.clone()));
            }
        }
        self.properties[0].1.choices.push(name.into());
        self.required = vec![ACTION.into()];
        self.actions.push((name.into(), action));
    }

    fn narrow(full: &Value) -> Self {
        let strings = |value: &Value| -> Vec<String> {
            value.as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect()
        };
        // An optional field's type is a list that also holds "null".
        let types = full["type"].as_array().map_or(std::slice::from_ref(&full["type"]), Vec::as_slice);
        let properties = full["properties"].as_object().into_iter().flatten();
        Self {
            kind: Kind::ALL.into_iter().find(|kind| types.iter().any(|t| t == kind.name())).unwrap_or(Kind::Object),
            description: full["description"]
                .as_str()
                .filter(|text| !text.is_empty())
                .map(|text| text.replace('\n', " ")),
            properties: properties.map(|(name, property)| (name.clone(), Self::narrow(property))).collect(),
            required: strings(&full["required"]),
            items: full.get("items").map(|items| Box::new(Self::narrow(items))),
            choices: strings(&full["enum"]),
            minimum: full["minimum"].as_f64().or(full["minItems"].as_f64()),
            maximum: full["maximum"].as_f64(),
            free_text: full["freeText"] == true,
            unchecked: full["unchecked"] == true,
            actions: Vec::new(),
        }
    }

    pub fn property(&self, name: &str) -> Option<&Schema> {
        self.properties.iter().find_map(|(key, schema)| (key == name).then_some(schema))
    }

    /// As published in `tools/list`.
    pub fn to_json(&self) -> Map<String, Value> {
        let mut json = Map::new();
        json.insert("type".into(), self.kind.name().into());
        if let Some(description) = &self.description {
            json.insert("description".into(), description.as_str().into());
        }
        if self.kind == Kind::Object {
            let properties = self.properties.iter().map(|(name, schema)| (name.clone(), schema.to_json().into()));
            json.insert("properties".into(), Value::Object(properties.collect()));
        }
        if let Some(items) = &self.items {
            json.insert("items".into(), items.to_json().into());
        }
        for (key, list) in [("required", &self.required), ("enum", &self.choices)] {
            if !list.is_empty() {
                json.insert(key.into(), list.clone().into());
            }
        }
        json
    }
}
