//! Generates schema.json from the dialects. After changing a field table, run `UPDATE_SCHEMA=1 cargo test schema`.

use super::common::schema_builder::SchemaBuilder;
use super::registry::DIALECTS;

const SCHEMA_PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/schema.json");

#[test]
fn the_published_schema_matches_the_field_tables() {
    let mut builder = SchemaBuilder::default();
    for dialect in DIALECTS {
        dialect.extend_schema(&mut builder);
    }
    let expected = format!("{:#}\n", builder.build_schema());
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        std::fs::write(SCHEMA_PATH, &expected).unwrap();
    }
    let is_current = std::fs::read_to_string(SCHEMA_PATH).unwrap() == expected;
    assert!(is_current, "schema.json is outdated; run `UPDATE_SCHEMA=1 cargo test schema`");
}
