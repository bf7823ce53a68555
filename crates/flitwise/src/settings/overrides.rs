//! Changing a config before it is read.

use serde_json::{Map, Value, json};

use super::{ConfigError, registry};

/// Sets the dotted `key` of `config`.
///
/// Tables merge, but a new `kind` drops the keys that only the old kind had. A single value that
/// a table by link kind refines becomes that table's `default`. A table replaces a list, unless
/// that holds one model, which it refines. Null removes the key.
pub fn set(config: &mut Value, key: &str, value: Value) -> Result<(), ConfigError> {
    let names: Vec<&str> = key.split('.').map(str::trim).collect();
    if names.contains(&"") || names.len() > 16 {
        let fix = "write names with single dots between them, such as jobs.main.load";
        return Err(ConfigError::new(key, "this is not a key", fix));
    }
    if let Some((list, rest)) = key.split_once('[')
        && rest.starts_with(|c: char| c.is_ascii_digit())
    {
        let fix = format!("set all of `{list}`, with its entries between [ and ]");
        return Err(ConfigError::new(key, "an entry of a list cannot be set alone", fix));
    }
    merge("", config, names.into_iter().rev().fold(value, |inner, name| json!({ name: inner })));
    Ok(())
}

fn merge(name: &str, old: &mut Value, new: Value) {
    let new = match new {
        Value::String(kind) if old.get("kind").is_some() => {
            Map::from_iter([("kind".into(), kind.into())])
        }
        Value::Object(table) => table,
        plain => return *old = plain,
    };
    let old_value = match old.take() {
        Value::Array(mut list) if list.len() == 1 && !list[0].is_number() => list.remove(0),
        Value::Array(_) => Value::Null,
        other => other,
    };
    let mut table = match old_value {
        Value::Object(table) => table,
        Value::Null => Map::new(),
        Value::String(kind) if registry::is_kind(&kind) => {
            Map::from_iter([("kind".into(), kind.into())])
        }
        _ if registry::has_fixed_keys(name) => Map::new(),
        single => Map::from_iter([("default".into(), single)]),
    };
    if let (Some(Value::String(from)), Some(Value::String(to))) =
        (table.get("kind").cloned(), new.get("kind"))
    {
        table.retain(|key, _| !registry::only_old_kind_has(&from, to, key));
    }
    table.retain(|key, _| !new.get(key).is_some_and(Value::is_null));
    for (key, value) in new.into_iter().filter(|(_, value)| !value.is_null()) {
        merge(&key, table.entry(&key).or_insert(Value::Null), value);
    }
    *old = Value::Object(table);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(mut config: Value, key: &str, value: Value) -> Value {
        set(&mut config, key, value).unwrap();
        config
    }

    #[test]
    fn a_new_kind_keeps_shared_keys_and_typos() {
        let tiled = json!({"switch": {"kind": "tiled", "rows": 4, "speedup": 1.3, "rws": 1}});
        let expected = json!({"switch": {"kind": "input_queued", "speedup": 1.3, "rws": 1}});
        assert_eq!(after(tiled.clone(), "switch.kind", json!("input_queued")), expected);
        assert_eq!(after(tiled, "switch", json!("input_queued")), expected);
    }

    #[test]
    fn a_range_of_sizes_replaces_a_single_one() {
        let range = json!({ "min": "1 B", "max": "2 B" });
        assert_eq!(after(json!({ "message": "1 KB" }), "message", range.clone())["message"], range);
    }

    #[test]
    fn a_table_replaces_a_list_but_refines_its_only_model() {
        let refined =
            |list: Value| after(json!({ "use": list }), "use.after", json!("1 us"))["use"].clone();
        assert_eq!(refined(json!(["srp", "congestion"])), json!({ "after": "1 us" }));
        assert_eq!(refined(json!([7])), json!({ "after": "1 us" }));
        assert_eq!(
            refined(json!(["deadlock_recovery"])),
            json!({ "kind": "deadlock_recovery", "after": "1 us" })
        );
    }

    #[test]
    fn a_string_grows_into_its_table() {
        assert_eq!(
            after(json!({"routing": "par"}), "routing.threshold", json!("9 flits")),
            json!({"routing": {"kind": "par", "threshold": "9 flits"}})
        );
        assert_eq!(
            after(json!({"rate": "1 GB/s"}), "rate.global", json!("2 GB/s")),
            json!({"rate": {"default": "1 GB/s", "global": "2 GB/s"}})
        );
    }

    #[test]
    fn null_removes_and_empty_names_are_refused() {
        assert_eq!(
            after(json!({"a": {"b": 1, "c": 2}}), "a.b", Value::Null),
            json!({"a": {"c": 2}})
        );
        assert!(set(&mut json!({}), "a..b", json!(1)).is_err());
    }

    #[test]
    fn an_entry_of_a_list_is_refused_with_the_list_to_set() {
        let error = set(&mut json!({}), "stash.use[1].after", json!("1 us")).unwrap_err();
        assert!(error.to_string().contains("set all of `stash.use`"), "{error}");
    }
}
