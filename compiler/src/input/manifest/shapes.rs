//! The shapes of manifest values that serde cannot derive without losing their places.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::file::At;

impl<'de, T: Deserialize<'de>> Deserialize<'de> for At<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = toml::Spanned::deserialize(deserializer)?;
        let span = spanned.span();
        let value = spanned.into_inner();
        Ok(Self { value, span })
    }
}

/// A table of entries with names of the author's choosing, in the order written.
#[derive(Clone, Debug)]
pub(crate) struct Named<T>(Vec<(At<String>, T)>);

impl<T> Named<T> {
    pub fn names(&self) -> impl Iterator<Item = &At<String>> + Clone {
        self.0.iter().map(|entry| &entry.0)
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|entry| &entry.1)
    }
}

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for Named<T> {
    type Target = [(At<String>, T)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let table =
            std::collections::BTreeMap::<toml::Spanned<String>, T>::deserialize(deserializer)?;
        let mut entries = Vec::new();
        for (name, entry) in table {
            let (span, value) = (name.span(), name.into_inner());
            entries.push((At { value, span }, entry));
        }
        entries.sort_by_key(|entry| entry.0.span.start);
        Ok(Self(entries))
    }
}

/// A string, or the longer form `T`.
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(untagged, inline)
)]
pub(crate) enum TextOr<T> {
    Text(String),
    Other(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for TextOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
            type Value = TextOr<T>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
                Ok(TextOr::Text(text.to_owned()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
                T::deserialize(SeqAccessDeserializer::new(list)).map(TextOr::Other)
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
                T::deserialize(MapAccessDeserializer::new(table)).map(TextOr::Other)
            }
        }
        deserializer.deserialize_any(Either(PhantomData))
    }
}

/// "never", or a number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DropLevel(pub Option<u32>);

impl<'de> Deserialize<'de> for DropLevel {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let level = match toml::Value::deserialize(deserializer)? {
            toml::Value::String(word) if word.eq_ignore_ascii_case("never") => Some(None),
            toml::Value::Integer(number) => u32::try_from(number).ok().map(Some),
            _ => None,
        };
        let wrong = || de::Error::custom("`drop` is \"never\" or a whole number from 0");
        level.map(Self).ok_or_else(wrong)
    }
}

/// A list, which the manifest may write as its only entry. Parsing wraps that entry beforehand.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub(crate) struct OneOrMany<T>(pub Vec<T>);

impl<T> Default for OneOrMany<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

#[cfg(feature = "schema")]
mod schema {
    use std::borrow::Cow;
    use std::collections::BTreeMap;

    use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

    use super::{At, DropLevel, Named, OneOrMany};

    macro_rules! inline_schema {
        ($(<$param:ident>)? for $shape:ty, |$generator:ident| $schema:expr) => {
            impl$(<$param: JsonSchema>)? JsonSchema for $shape {
                fn inline_schema() -> bool {
                    true
                }

                fn schema_name() -> Cow<'static, str> {
                    std::any::type_name::<Self>().into()
                }

                fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                    $schema
                }
            }
        };
    }

    inline_schema!(<T> for At<T>, |all| all.subschema_for::<T>());
    inline_schema!(<T> for Named<T>, |all| all.subschema_for::<BTreeMap<String, T>>());
    inline_schema!(<T> for OneOrMany<T>, |all| json_schema!({
        "anyOf": [all.subschema_for::<T>(), all.subschema_for::<Vec<T>>()]
    }));
    inline_schema!(for DropLevel, |all| json_schema!({
        "anyOf": [{ "const": "never" }, all.subschema_for::<u32>()]
    }));
}
