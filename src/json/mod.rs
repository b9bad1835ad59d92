//! JSON handled as text, one nesting level at a time.
//!
//! `serde_json::Value` rejects lone surrogates and deep nesting, and rounds large integers. Models and hooks produce
//! all three, and a parse error would make a guard fail, so values stay raw text until they are needed.

mod format;
mod literal;
mod object;
mod outline;
mod scan;
mod value;
mod writer;

pub use format::{Layout, format_json};
pub use literal::{join_json_parts, serialize_string};
pub use object::{OwnedObject, RawObject};
pub use outline::Outline;
pub use scan::find_embedded_objects;
pub use value::{is_valid, parse_string, serialize_value, unquote_value};
pub use writer::JsonWriter;
