//! The scalars that MongoDB's exports wrap, such as `{"$oid":"64b0…"}`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

/// The text of a wrapped scalar. `None` for any other value.
pub fn unwrap(value: &[u8]) -> Option<Vec<u8>> {
    if !value.starts_with(b"{") {
        return None;
    }
    let value = serde_json::from_slice(value).ok()?;
    scalar(&value).map(String::into_bytes)
}

fn scalar(value: &Value) -> Option<String> {
    let members = value.as_object().filter(|members| members.len() == 1)?;
    let (name, inner) = members.iter().next()?;
    match (name.as_str(), inner) {
        ("$oid" | "$uuid" | "$symbol" | "$date", Value::String(text)) => Some(text.clone()),
        (
            "$numberInt" | "$numberLong" | "$numberDouble" | "$numberDecimal",
            Value::String(text),
        ) => Some(text.clone()),
        ("$date" | "$numberLong", Value::Number(number)) => Some(number.to_string()),
        ("$date", Value::Object(_)) => scalar(inner),
        ("$binary", Value::Object(_)) if inner["subType"] == "04" => {
            uuid(inner["base64"].as_str()?)
        }
        _ => None,
    }
}

fn uuid(base64: &str) -> Option<String> {
    let bytes = STANDARD.decode(base64).ok()?;
    let hex = format!("{:032x}", u128::from_be_bytes(bytes.try_into().ok()?));
    Some(
        [
            &hex[..8],
            &hex[8..12],
            &hex[12..16],
            &hex[16..20],
            &hex[20..],
        ]
        .join("-"),
    )
}

/// The id inside the `ObjectId(64b0…)` of a CSV export, or else `cell` itself.
#[inline]
pub fn bare_id(cell: &str) -> &str {
    match cell
        .strip_prefix("ObjectId(")
        .and_then(|rest| rest.strip_suffix(')'))
    {
        Some(id) => id.trim_matches('"'),
        None => cell,
    }
}
