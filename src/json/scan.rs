//! Finds JSON objects among other text.

use serde::de::IgnoredAny;

use super::object::RawObject;

/// Returns each object that starts a line of `text`, then the object that ends `text`, which may start mid-line.
pub fn find_embedded_objects(text: &str) -> impl Iterator<Item = RawObject<'_>> {
    LineStartObjects { remaining: text }.chain(find_trailing_object(text)).filter_map(RawObject::parse)
}

/// Parses no byte more than twice, however the text is nested.
struct LineStartObjects<'a> {
    remaining: &'a str,
}

impl<'a> Iterator for LineStartObjects<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        while !self.remaining.is_empty() {
            self.remaining = self.remaining.trim_start_matches('\u{feff}');
            let mut skipped_line_count = 1;
            if self.remaining.starts_with('{') {
                let mut values = serde_json::Deserializer::from_str(self.remaining).into_iter::<IgnoredAny>();
                match values.next()? {
                    Ok(_) => {
                        let (object, remaining) = self.remaining.split_at(values.byte_offset());
                        self.remaining = remaining;
                        return Some(object);
                    }
                    Err(error) => skipped_line_count = error.line().saturating_sub(1).max(1),
                }
            }
            for _ in 0..skipped_line_count {
                self.remaining = self.remaining.split_once('\n').map_or("", |(_, remaining)| remaining);
            }
        }
        None
    }
}

/// Matches braces backwards from the end of `text`.
fn find_trailing_object(text: &str) -> Option<&str> {
    if !text.ends_with('}') {
        return None;
    }
    let bytes = text.as_bytes();
    let mut depth = 0_usize;
    let mut is_in_string = false;
    for (offset, byte) in bytes.iter().enumerate().rev() {
        match byte {
            b'"' => {
                let backslash_count = bytes[..offset].iter().rev().take_while(|byte| **byte == b'\\').count();
                is_in_string ^= backslash_count % 2 == 0;
            }
            b'}' if !is_in_string => depth += 1,
            b'{' if !is_in_string && depth == 1 => return Some(&text[offset..]),
            b'{' if !is_in_string => depth -= 1,
            _ => {}
        }
    }
    None
}
